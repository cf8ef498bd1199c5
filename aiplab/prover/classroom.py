"""The strategies of the textbook, each a setting of the one engine, with a trace of the search."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aiplab.clock import TimeUp, deadline, seconds_left
from aiplab.errors import InputError, did_you_mean
from aiplab.logic.checker import check_proof
from aiplab.logic.clause_form import ClauseForm, clause_form
from aiplab.logic.definitions import Names
from aiplab.logic.derivation import derivation
from aiplab.logic.proof import NEGATED_GOAL, Line, Proof, ancestry
from aiplab.logic.shown import Shown
from aiplab.logic.source import Statement
from aiplab.logic.syntax import clause_text
from aiplab.prover import clauses
from aiplab.prover.countermodel import readable_model
from aiplab.prover.explain import Explainer
from aiplab.prover.facts import backward_search, heads
from aiplab.prover.problem import Problem, is_goal
from aiplab.prover.result import INCONSISTENT, NOT_ENTAILED, PROVED, Effort, Result, Turn
from aiplab.prover.saturation import REFUTED, RUNNING, SATURATED, Search
from aiplab.prover.schedule import MAX_MEMORY
from aiplab.prover.strategy import CLASSROOM, Strategy
from aiplab.prover.verdict import contradiction

MAX_TURNS = 200
MAX_NEW = 20
# The work that each strategy gets in a comparison.
COMPARISON_WORK = 5_000_000
_SLICE = 200_000
_LEVELS = (("level", 1),)


class Lesson(NamedTuple):
    strategy: Strategy
    # Whether it is for Horn clauses only.
    chains: bool = False


LESSONS = {
    "breadth-first": Lesson(Strategy(ordered=False, queues=_LEVELS)),
    "set-of-support": Lesson(Strategy(ordered=False, support=True, queues=_LEVELS)),
    "unit-preference": Lesson(Strategy(ordered=False, queues=(("short", 1),))),
    "input": Lesson(Strategy(ordered=False, input_only=True, queues=_LEVELS)),
    # With a condition selected in every rule, a rule resolves with facts only.
    "forward": Lesson(Strategy(selection="specific", queues=_LEVELS), True),
    "backward": Lesson(Strategy(support=True, selection="specific", queues=_LEVELS), True),
    "shortest": Lesson(CLASSROOM),
    "ordered": Lesson(Strategy()),
}
_ALIASES = {"bfs": "breadth-first", "sos": "set-of-support", "support": "set-of-support"}
_ALIASES |= {"unit": "unit-preference", "input-resolution": "input"}
_ALIASES |= {"forward-chaining": "forward", "backward-chaining": "backward"}


def lesson_name(name: str) -> str:
    name = name.strip().lower().replace("_", "-").replace(" ", "-")
    name = _ALIASES.get(name, name)
    if name not in LESSONS:
        fix = f"{did_you_mean(name, LESSONS)} The strategies are {', '.join(LESSONS)}.".strip()
        raise InputError(f"there is no strategy {name}", fix=fix)
    return name


def _not_horn(problem: Problem) -> Line | None:
    for line in problem.lines:
        equations = sum(one.positive and one.is_equation for one in line.clause)
        if heads(line.clause) > 1 or equations:
            return line
    return None


class _Tracer:
    """Numbers each clause as the search keeps it, so that the trace and the proof agree."""

    def __init__(self, search: Search, turns: list[Turn]) -> None:
        self.search = search
        self.turns = turns
        self.explainer = Explainer(search)
        self.number = search.problem.next_number

    def line(self, clause: clauses.Clause) -> tuple[Line, list[Line]]:
        """Its line, and the lines that are new with it."""
        line = self.explainer.line(clause)
        new = [] if line.id else [one for one in ancestry(line) if not one.id]
        for one in new:
            one.id, self.number = f"C{self.number}", self.number + 1
        return line, new

    def step(self) -> None:
        search = self.search
        before = len(search.passive.clauses)
        given = search.step()
        if given is not None:
            chosen, new = self.line(given)
            kept = search.passive.clauses[before:]
            for clause in kept[:MAX_NEW] + ([search.empty] if search.empty else []):
                new += self.line(clause)[1]
            self.turns.append(Turn(chosen, new, max(0, len(kept) - MAX_NEW)))
        elif search.empty is not None:
            chosen, new = self.line(search.empty)
            if self.turns:
                self.turns[-1].new.extend(new)
            else:
                self.turns.append(Turn(chosen, new, 0))

    def proof(self) -> Proof:
        assert self.search.empty is not None
        if not self.turns:
            return Proof(self.explainer.line(self.search.empty), self.number)
        conclusion = self.line(self.search.empty)[0]
        numbers = {line: line.id for line in ancestry(conclusion)}
        proof = Proof(conclusion, self.number)
        proof.steps.sort(key=lambda line: int(numbers[line][1:]))
        for line, number in numbers.items():
            line.id = number
        return proof


def study(
    forms: list[ClauseForm], names: Names, result: Result, name: str, trace: bool = False,
    work: int | None = None,
) -> None:  # fmt: skip
    """Run one strategy on the negated goal, and fill in the result."""
    goal = clause_form(result.goal, names.branch(), True)
    problem, lesson = Problem(forms, goal), LESSONS[name]
    problem.needed = problem.lines  # a student's search has every clause
    if lesson.chains and (line := _not_horn(problem)) and line.form:
        label = line.form.statement.label or "the negated goal"
        cause = f"{name} chaining needs Horn clauses without equations, but {label} gives "
        fix = "Try --strategy set-of-support, or leave the statement out with --without."
        raise InputError(cause + clause_text(line.clause), line.form.statement.place, fix)
    if name == "backward":
        # What the goal assumes, as P in P → Q, is a fact to chain back to, and no subgoal.
        subgoals = {line for line in problem.lines if is_goal(line) and not heads(line.clause)}
        search = backward_search(problem, lesson.strategy, subgoals)
    else:
        search = Search(problem, lesson.strategy)
        # Subsumption resolution would take steps that forward chaining never does.
        search.subsumption.cuts = name == "ordered"
    result.strategy, result.inputs = name, problem.lines
    tracer = _Tracer(search, result.trace)
    try:
        while search.status == RUNNING and not result.limit:
            if trace and len(result.trace) < MAX_TURNS:
                tracer.step()
            elif search.run(_SLICE) == RUNNING and search.memory > MAX_MEMORY:
                result.limit = f"the memory limit of {MAX_MEMORY >> 30} GiB was reached"
            elif search.status == RUNNING and work is not None and search.work > work:
                result.limit = "its share of work ran out"
    finally:
        made = search.generated - search.loaded
        idle = sum(not is_goal(line) for line in problem.lines) if lesson.strategy.support else 0
        result.effort = Effort(max(0, search.chosen - idle), max(0, made))
    if search.status == REFUTED:
        proof = tracer.proof()
        check_proof(proof, problem.lines)
        uses_goal = any(line.rule == NEGATED_GOAL for line in proof.premises)
        result.verdict, result.proof = PROVED if uses_goal else INCONSISTENT, proof
        result.derivation = derivation(proof) if lesson.chains else None
    elif search.status == SATURATED:
        result.verdict = NOT_ENTAILED
    elif search.status != RUNNING:
        result.limit = f"the {name} strategy ran dry, and it can miss a proof"


def conclude(forms: list[ClauseForm], names: Names, result: Result, is_problem: bool) -> None:
    """What `prove` adds to any one search: an SZS status, a test of the KB alone, or a model."""
    if is_problem and result.limit:
        result.status = "GaveUp"
    elif is_problem:
        has_conjecture = result.goal.source is not None
        statuses = (
            ("Theorem", "CounterSatisfiable")
            if has_conjecture
            else ("Unsatisfiable", "Satisfiable")
        )
        result.status = statuses[result.proof is None]
        result.verdict = PROVED if result.proof else NOT_ENTAILED
    elif result.verdict == PROVED:
        problem, conflict = contradiction(forms)
        if conflict is not None:
            result.verdict, result.proof, result.inputs = INCONSISTENT, conflict, problem.lines
            result.derivation, result.trace = None, []
    elif result.verdict == NOT_ENTAILED:
        goal = clause_form(result.goal, names.branch(), True)
        result.countermodel = readable_model(Problem(forms, goal))


@dataclass(repr=False)
class Comparison(Shown):
    """A strategy that does not apply has None."""

    goal: Statement
    results: dict[str, Result | None] = field(default_factory=dict)
    # Whether the KB alone turned out to be contradictory.
    inconsistent: bool = False
    notes: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        rows = [
            {
                "strategy": name,
                "verdict": result.verdict if result else "not-horn",
                "steps": len(result.steps) if result and result.proof else None,
                "chosen": result.effort.chosen if result and result.effort else None,
                "generated": result.effort.generated if result and result.effort else None,
                "limit": (result.limit or None) if result else None,
            }
            for name, result in self.results.items()
        ]
        goal = str(self.goal.formula)
        return {"goal": goal, "strategies": rows, "inconsistent": self.inconsistent}


def compare(forms: list[ClauseForm], names: Names, comparison: Comparison) -> None:
    """Each strategy gets the same work, so the table repeats unless time runs out."""
    horn = not _not_horn(Problem(forms, clause_form(comparison.goal, names.branch(), True)))
    for k, (name, lesson) in enumerate(LESSONS.items()):
        result = comparison.results[name] = Result(comparison.goal)
        share = seconds_left() / (len(LESSONS) - k + 1)
        try:
            with deadline(max(share, 1e-9) if share < 1e9 else None):
                if horn or not lesson.chains:
                    study(forms, names, result, name, work=COMPARISON_WORK)
                else:
                    comparison.results[name] = None
        except TimeUp:
            result.limit = "its share of time ran out"
    try:
        comparison.inconsistent = contradiction(forms)[1] is not None
    except TimeUp:
        comparison.notes.append("there was no time to test the KB alone for a contradiction")
