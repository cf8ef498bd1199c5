"""Run a plan of strategies on one problem, a slice at a time, until one of them settles it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from aiplab.logic.checker import check_proof
from aiplab.logic.model import Model
from aiplab.logic.proof import Proof
from aiplab.prover.explain import explain
from aiplab.prover.finder import Finder
from aiplab.prover.plans import Plan, plan_for
from aiplab.prover.problem import Problem
from aiplab.prover.saturation import EXHAUSTED, REFUTED, RUNNING, Search
from aiplab.prover.strategy import Strategy

MAX_MEMORY = 2 * 2**30
_MANY_OBJECTS = 200_000
_USUAL_CLAUSES = 1500
_SLICE = 200_000


class Finding(NamedTuple):
    """A checked refutation, a checked model, or neither if saturation showed there is a model."""

    proof: Proof | None = None
    model: Model | None = None


@contextmanager
def collector_paused() -> Iterator[None]:
    """The search makes millions of objects and no garbage cycles, so collecting only costs."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
                # Makes them all old at once, or the collector would walk them three times.
                gc.freeze()
                gc.unfreeze()
            gc.enable()


def checked(problem: Problem, finding: Finding) -> Finding:
    if finding.proof is not None:
        check_proof(finding.proof, problem.lines)
    holds = finding.model is None or finding.model.satisfies(problem.formulas)
    if holds is None:
        return Finding()  # clause form drops x < 3 → x < 3, which no finite check can settle
    if not holds:
        raise AssertionError("a model of the clauses is no model of the formulas")
    return finding


def outcome(attempt: Search | Finder) -> Finding:
    """What an attempt has found, not yet checked."""
    if isinstance(attempt, Finder):
        return Finding(model=attempt.model)
    return Finding(explain(attempt) if attempt.status == REFUTED else None)


class Schedule:
    """Each round gives every unfinished strategy four times the work of the round before.

    After the first round a search is dropped when its turn ends. Starting it again costs a
    quarter more, but memory stays small, and freeing it does not hold up a timeout or Ctrl-C.
    """

    def __init__(self, problem: Problem, plan: Plan | None = None) -> None:
        self.problem = problem
        self.plan = plan_for(problem) if plan is None else plan
        self.attempts: dict[Strategy | None, Search | Finder] = {}
        self.finished: set[Strategy | None] = set()
        self.max_memory = MAX_MEMORY
        self.out_of_memory = False
        self.position = 0
        self.rounds = 0
        # Merely taking in a large KB would use up the budgets.
        self.scale = max(1, len(problem.needed) // _USUAL_CLAUSES)
        self.spent = 0
        self.work = 0
        self.generated = 0

    @property
    def exhausted(self) -> bool:
        return all(strategy in self.finished for strategy, _ in self.plan)

    def advance(self) -> Finding | None:
        """Work for a few milliseconds."""
        if self.exhausted:
            return None
        while True:
            strategy, budget = self.plan[self.position]
            if strategy not in self.finished and self.spent < budget * self.scale:
                break
            self.next_turn()
        if strategy not in self.attempts:
            problem = self.problem
            self.attempts[strategy] = Search(problem, strategy) if strategy else Finder(problem)
        attempt = self.attempts[strategy]
        before, generated = attempt.work, attempt.generated
        status = attempt.run(min(_SLICE, budget * self.scale - self.spent))
        self.spent += attempt.work - before
        self.work += attempt.work - before
        self.generated += attempt.generated - generated
        if status == RUNNING:
            self.keep_within_memory()
            return None
        self.finish(strategy)
        return None if status == EXHAUSTED else checked(self.problem, outcome(attempt))

    def next_turn(self) -> None:
        strategy = self.plan[self.position][0]
        if self.rounds and strategy is not None:
            self.attempts.pop(strategy, None)
        self.spent = 0
        self.position += 1
        if self.position == len(self.plan):
            totals: dict[Strategy | None, int] = {}
            for strategy, budget in self.plan:
                totals[strategy] = totals.get(strategy, 0) + budget
            self.plan = list(totals.items())
            self.position, self.rounds, self.scale = 0, self.rounds + 1, self.scale * 4

    def finish(self, strategy: Strategy | None) -> None:
        self.finished.add(strategy)
        attempt = self.attempts.pop(strategy, None)
        if isinstance(attempt, Finder):
            attempt.close()

    def keep_within_memory(self) -> None:
        if sum(attempt.memory for attempt in self.attempts.values()) > self.max_memory:
            self.out_of_memory = True
            self.finish(max(self.attempts, key=lambda strategy: self.attempts[strategy].memory))

    def run(self, work: int) -> Finding | None:
        """Advance until something is found, or this much work is done in all."""
        finding = None
        while finding is None and self.work < work and not self.exhausted:
            finding = self.advance()
        return finding

    def close(self) -> None:
        for strategy in list(self.attempts):
            self.finish(strategy)
