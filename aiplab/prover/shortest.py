"""Look for a shorter proof, by plain resolution with A* on the number of steps."""

from contextlib import suppress

from aiplab.clock import TimeUp
from aiplab.logic.checker import check_proof
from aiplab.logic.proof import Proof
from aiplab.prover.explain import explain
from aiplab.prover.problem import Problem, is_goal
from aiplab.prover.saturation import REFUTED, RUNNING, Search
from aiplab.prover.strategy import CLASSROOM

MAX_STEPS = 40
WORK = 2_000_000
_MAX_CLAUSES = 2000


def shorten(problem: Problem, proof: Proof, work: int = WORK) -> Proof:
    """At equal length, a proof that works back from the goal wins: it is easier to follow.

    The searches widen, from the clauses that the proof uses to all of them, and stop with the
    first that does not finish within `work`.
    """
    if not 1 < len(proof.steps) <= MAX_STEPS:
        return proof
    from_goal = any(is_goal(line) for line in proof.premises)
    used = [line for line in proof.premises if line.form is not None]
    everything = [line for line in problem.needed if from_goal or not is_goal(line)]
    attempts = [(used, from_goal), (everything, from_goal), (used, False), (everything, False)]
    tried: set[tuple[int, bool]] = set()
    with suppress(TimeUp):
        for lines, support in attempts:
            if len(lines) > _MAX_CLAUSES or (len(lines), support) in tried:
                continue
            search = Search(problem, CLASSROOM._replace(support=support), lines)
            search.bound = len(proof.steps) + (not tried)
            tried.add((len(lines), support))
            if search.run(work) == RUNNING:
                break
            if search.status == REFUTED and len((found := explain(search)).steps) < search.bound:
                check_proof(found, problem.lines)
                proof = found
    return proof
