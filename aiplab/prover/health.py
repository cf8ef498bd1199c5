"""Is a KB consistent, and does it need all its statements?"""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aiplab.clock import TimeUp
from aiplab.logic.clause_form import ClauseForm, clause_form
from aiplab.logic.definitions import Names
from aiplab.logic.proof import Line, Proof
from aiplab.logic.shown import Shown
from aiplab.logic.source import Statement
from aiplab.logic.syntax import Formula
from aiplab.logic.typos import Slip
from aiplab.prover.answers import proof_json
from aiplab.prover.conflicts import WORK, attempt, core, used
from aiplab.prover.countermodel import Interpretation, readable_model
from aiplab.prover.facts import FactIndex
from aiplab.prover.large import consistency
from aiplab.prover.problem import Problem
from aiplab.prover.schedule import Schedule
from aiplab.prover.shortest import shorten
from aiplab.prover.store import LARGE
from aiplab.prover.verdict import settle, why_open

# In a larger KB, only a repeated statement is found redundant.
MAX_TESTED = 300


class Redundancy(NamedTuple):
    """With no `reasons`, the statement is true in every world."""

    statement: Statement
    reasons: list[Statement]


@dataclass(repr=False)
class Health(Shown):
    """`verdict` is "consistent", "inconsistent" or "unknown"."""

    size: int
    verdict: str = "unknown"
    model: Interpretation | None = None
    # Statements that contradict each other. If `minimal`, none can be left out.
    conflict: list[Statement] = field(default_factory=list)
    minimal: bool = False
    proof: Proof | None = None
    inputs: list[Line] = field(default_factory=list)
    # These can all be removed together.
    redundant: list[Redundancy] = field(default_factory=list)
    # How many statements were shown neither redundant nor needed.
    undecided: int = 0
    typos: list[Slip] = field(default_factory=list)
    limit: str = ""

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "statements": self.size,
            "model": self.model.to_json() if self.model else None,
            "conflict": [statement.label for statement in self.conflict],
            "minimal": self.minimal if self.conflict else None,
            **(proof_json(self.proof) if self.proof else {"clauses": [], "steps": []}),
            "redundant": [
                {"label": statement.label, "follows_from": [one.label for one in reasons]}
                for statement, reasons in self.redundant
            ],
            "undecided": self.undecided,
            "typos": [
                {"kind": kind, "label": statement.label or "goal", "message": message}
                for kind, statement, message in self.typos
            ],
            "limit": self.limit or None,
        }


def examine(forms: list[ClauseForm], names: Names, index: FactIndex, health: Health) -> None:
    """Fill in the record, which holds the best findings so far should time run out."""
    finding = consistency(forms, index)[0] if len(forms) > LARGE else None
    problem = None
    if finding is None:
        problem = Problem(forms)
        schedule = Schedule(problem)
        try:
            finding = settle(schedule, 1, lambda _: None)
        finally:
            schedule.close()
        if finding is None:
            health.limit = why_open(schedule)
            return
    if finding.proof is not None:
        _conflict(forms, finding.proof, health)
        return
    health.verdict, health.undecided = "consistent", len(forms)
    with suppress(TimeUp):
        health.model = readable_model(problem, finding.model) if problem else None
        _redundancies(forms, names, health)


def _conflict(forms: list[ClauseForm], proof: Proof, health: Health) -> None:
    health.verdict, health.proof = "inconsistent", proof
    health.conflict = [form.statement for form in used(forms, proof)]
    with suppress(TimeUp):
        needed = core([], forms, proof)
        # Once more on these alone, so that the clauses are numbered from 1.
        problem = Problem(needed.forms)
        finding = attempt(needed.forms, work=4 * WORK)
        found = finding.proof if finding and finding.proof else None
        health.proof = shorten(problem, found) if found else needed.proof
        health.conflict = [form.statement for form in needed.forms]
        health.minimal = needed.minimal


def _redundancies(forms: list[ClauseForm], names: Names, health: Health) -> None:
    """Later statements go first, and none is a reason once it has gone."""
    first: dict[Formula, ClauseForm] = {}
    for form in forms:
        if (twin := first.setdefault(form.formula, form)) is not form:
            health.redundant.append(Redundancy(form.statement, [twin.statement]))
            health.undecided -= 1
    kept = list(first.values())
    pending = kept[::-1] if len(kept) <= MAX_TESTED else []
    # A quick round first, so that one hard statement cannot use up the time of the rest.
    for work in (WORK // 10, WORK):
        for form in pending[:]:
            others = [other for other in kept if other is not form]
            denial = clause_form(form.statement, names.branch(), True)
            finding = attempt(others, denial, work)
            if finding is None:
                continue
            pending.remove(form)
            if finding.proof is not None:
                reasons = core([denial], others, finding.proof).forms
                health.redundant.append(Redundancy(form.statement, [f.statement for f in reasons]))
                kept = others
            health.undecided -= 1
