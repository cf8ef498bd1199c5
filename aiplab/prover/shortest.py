"""Look for a shorter proof, by plain resolution with A* on the number of steps."""

from contextlib import suppress

from aiplab.clock import TimeUp
from aiplab.logic.checker import check_proof
from aiplab.logic.proof import Line, Proof
from aiplab.prover.explain import explain
from aiplab.prover.problem import Problem, is_goal
from aiplab.prover.saturation import REFUTED, RUNNING, Search
from aiplab.prover.strategy import CLASSROOM

MAX_STEPS = 60
WORK = 3_000_000
_MAX_CLAUSES = 2000


def shorten(problem: Problem, proof: Proof, work: int = WORK) -> Proof:
    """At equal length, a proof that works back from the goal wins: it is easier to follow."""
    if not 1 < len(proof.steps) <= MAX_STEPS:
        return proof
    from_goal = any(is_goal(line) for line in proof.premises)
    everything = [line for line in problem.needed if from_goal or not is_goal(line)]
    with suppress(TimeUp):
        for support in (True, False) if from_goal else (False,):
            used = [line for line in proof.premises if line.form is not None]
            for lines in (everything, used) if len(used) < len(everything) else (used,):
                finished, found = _attempt(
                    problem, lines, support, len(proof.steps) + support, work
                )
                if found is not None and len(found.steps) < len(proof.steps) + support:
                    check_proof(found, problem.lines)
                    proof = found
                if finished:
                    break
    return proof


def _attempt(
    problem: Problem, lines: list[Line], support: bool, bound: int, work: int
) -> tuple[bool, Proof | None]:
    if len(lines) > _MAX_CLAUSES:
        return False, None
    search = Search(problem, CLASSROOM._replace(support=support), lines)
    search.bound = bound
    status = search.run(work)
    return status != RUNNING, explain(search) if status == REFUTED else None
