"""From searches to a verdict: refute the negated goal, or the goal, or the KB alone."""

import os
from collections.abc import Callable
from contextlib import suppress

from aiplab.clock import TimeUp
from aiplab.logic.clause_form import ClauseForm, clause_form
from aiplab.logic.definitions import Names
from aiplab.logic.proof import NEGATED_GOAL, Proof
from aiplab.logic.source import Statement
from aiplab.logic.syntax import Truth
from aiplab.prover.countermodel import merged_names, readable_model
from aiplab.prover.problem import Problem
from aiplab.prover.result import (
    DISPROVED,
    INCONSISTENT,
    INDEPENDENT,
    NOT_ENTAILED,
    PROVED,
    Result,
)
from aiplab.prover.saturation import SATURATED
from aiplab.prover.schedule import MAX_MEMORY, Finding, Schedule
from aiplab.prover.shortest import WORK, shorten

# Work before other processes join in, and before the goal's negation gets a share.
FIRST_STAGE = 2_000_000
# Work spent on the KB alone after a proof is found, and more for each clause.
CONSISTENCY_WORK = 8_000_000
CONSISTENCY_WORK_EACH = 400

Progress = Callable[[str], None]


def _nothing(_: str) -> None:
    pass


def settle(
    schedule: Schedule, jobs: int, progress: Progress, aside: Callable[[], bool] = bool
) -> Finding | None:
    """Run a schedule to its end, or until `aside`, called between slices, returns true."""
    team = None
    try:
        while not schedule.exhausted or (team and team.workers):
            finding = schedule.advance() or (team.poll() if team else None)
            if finding is not None or aside():
                return finding
            if schedule.work > FIRST_STAGE:
                progress(f"{schedule.generated:,} clauses")
                if team is None and jobs > 1 and hasattr(os, "fork"):
                    from aiplab.prover.parallel import Team

                    team = Team(schedule, jobs)
        return None
    finally:
        if team:
            team.close()


def why_open(schedule: Schedule) -> str:
    if schedule.out_of_memory:
        return f"the memory limit of {MAX_MEMORY >> 30} GiB was reached"
    if schedule.problem.arithmetic:
        return "the answer turns on arithmetic beyond evaluating + - * and comparisons of integers"
    return "the limit on the size of terms and of models was reached"


def contradiction(forms: list[ClauseForm]) -> tuple[Problem, Proof | None]:
    """A short effort to refute the KB alone."""
    problem = Problem(forms)
    # Where every clause has a positive literal, the world in which all is true is a model.
    if not (problem.arithmetic or problem.values) and all(
        any(literal.positive for literal in line.clause) for line in problem.needed
    ):
        return problem, None
    schedule = Schedule(problem)
    try:
        finding = schedule.run(CONSISTENCY_WORK + CONSISTENCY_WORK_EACH * len(problem.needed))
    finally:
        schedule.close()
    return problem, finding.proof if finding else None


class Trial:
    """Decides one goal. The result holds the best verdict so far, should time run out."""

    def __init__(
        self, forms: list[ClauseForm], names: Names, result: Result, jobs: int = 1,
        progress: Progress | None = None,
    ) -> None:  # fmt: skip
        self.forms = forms
        self.names = names
        self.result = result
        self.jobs = jobs
        self.progress = progress or _nothing
        self.schedules: dict[bool, Schedule] = {}
        self.converse: Finding | None = None

    def schedule(self, negated: bool) -> Schedule:
        """For the KB with the negated goal, or with the goal itself."""
        if negated not in self.schedules:
            goal = clause_form(self.result.goal, self.names.branch(), negated)
            self.schedules[negated] = Schedule(Problem(self.forms, goal))
        return self.schedules[negated]

    def close(self) -> None:
        for schedule in self.schedules.values():
            schedule.close()

    def try_converse(self) -> bool:
        """Give the goal's negation a fifth of the work. True once it is proved."""
        due = (self.schedule(True).work - FIRST_STAGE) // 4
        if due > 0 and self.converse is None:
            self.schedule(True).max_memory = min(
                self.schedule(True).max_memory, MAX_MEMORY * 3 // 4
            )
            self.schedule(False).max_memory = MAX_MEMORY // 4
            self.converse = self.schedule(False).run(due)
        return self.converse is not None and self.converse.proof is not None

    def fails_backwards(self, problem: Problem) -> Finding | None:
        """Rules that compute never end forwards, but often do from the goal, as in Prolog."""
        if not problem.arithmetic:
            return None
        from aiplab.prover.facts import Backward, FactIndex

        backward = Backward(self.forms, problem.goal, FactIndex())
        ends = backward.search.complete and backward.run(FIRST_STAGE) == SATURATED
        return Finding() if ends else None

    def decide(self) -> None:
        result, main = self.result, self.schedule(True)
        finding = self.fails_backwards(main.problem) or settle(
            main, self.jobs, self.progress, self.try_converse
        )
        main.close()
        if finding is not None and finding.proof is not None:
            self.accept(
                PROVED,
                main.problem,
                finding.proof,
                self.converse is not None and not self.converse.proof,
            )
            return
        if finding is not None:
            result.verdict = NOT_ENTAILED
            result.countermodel = readable_model(main.problem, finding.model)
        other = self.schedule(False)
        converse = self.converse or settle(other, self.jobs, self.progress)
        if converse is not None and converse.proof is not None:
            self.accept(DISPROVED, other.problem, converse.proof, finding is not None)
        elif finding is not None and converse is not None:
            result.verdict = INDEPENDENT
            result.notes += merged_names(main.problem, result.countermodel)
        else:
            result.limit = why_open(other if finding else main)

    def accept(self, verdict: str, problem: Problem, proof: Proof, consistent: bool) -> None:
        """Take a refutation as the verdict, unless the KB turns out to contradict itself."""
        self.record(verdict, problem, proof)
        if not consistent and self.result.verdict != INCONSISTENT:
            alone, conflict = contradiction(self.forms)
            if conflict is not None:
                problem, proof = alone, conflict
                self.record(verdict, problem, proof)
        self.record(verdict, problem, shorten(problem, proof))

    def record(self, verdict: str, problem: Problem, proof: Proof) -> None:
        uses_goal = any(line.rule == NEGATED_GOAL for line in proof.premises)
        self.result.verdict = verdict if uses_goal else INCONSISTENT
        self.result.proof, self.result.inputs = proof, problem.lines

    def decide_conjecture(self, announce: Progress) -> None:
        """A TPTP problem asks only whether its conjecture follows."""
        result, main = self.result, self.schedule(True)
        finding = settle(main, self.jobs, self.progress)
        if finding is None:
            result.limit = why_open(main)
            result.status = "MemoryOut" if main.out_of_memory else "GaveUp"
            return
        statuses = ("Theorem", "CounterSatisfiable")
        if result.goal.source is None and isinstance(result.goal.formula, Truth):
            statuses = ("Unsatisfiable", "Satisfiable")
        result.status = statuses[finding.proof is None]
        result.verdict = PROVED if finding.proof else NOT_ENTAILED
        announce(result.status)
        easy = main.work < FIRST_STAGE
        if finding.proof:
            result.proof, result.inputs = finding.proof, main.problem.lines
            result.proof = shorten(main.problem, finding.proof, WORK if easy else WORK // 20)
        elif finding.model or easy:
            with suppress(TimeUp):
                result.countermodel = readable_model(main.problem, finding.model, easy)


def no_conjecture() -> Statement:
    """Clauses with no conjecture are unsatisfiable exactly when `false` follows from them."""
    return Statement("", Truth(False))
