"""Short efforts at refutation, and the fewest statements that a refutation needs."""

from typing import NamedTuple

from aiplab.logic.clause_form import ClauseForm
from aiplab.logic.proof import Proof
from aiplab.prover.problem import Problem
from aiplab.prover.schedule import Finding, Schedule

WORK = 3_000_000


def attempt(
    forms: list[ClauseForm], goal: ClauseForm | None = None, work: int = WORK
) -> Finding | None:
    """None if this much work settles nothing."""
    schedule = Schedule(Problem(forms, goal))
    try:
        return schedule.run(work)
    finally:
        schedule.close()


def used(forms: list[ClauseForm], proof: Proof) -> list[ClauseForm]:
    sources = {line.form for line in proof.premises}
    return [form for form in forms if form in sources]


class Core(NamedTuple):
    """It is `minimal` if each statement was shown to be needed."""

    forms: list[ClauseForm]
    proof: Proof
    minimal: bool


def core(fixed: list[ClauseForm], optional: list[ClauseForm], proof: Proof) -> Core:
    """Leave out each optional statement in turn, for good if the rest are still refuted."""
    kept, minimal = used(optional, proof), True
    for form in kept[::-1]:
        if form in kept:
            rest = [other for other in kept if other is not form]
            finding = attempt(fixed + rest)
            minimal = minimal and finding is not None
            if finding and finding.proof:
                kept, proof = used(rest, finding.proof), finding.proof
    return Core(kept, proof, minimal)
