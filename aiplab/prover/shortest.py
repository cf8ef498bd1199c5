"""Look for a shorter proof, by plain resolution with A* on the number of steps."""

from collections.abc import Iterator
from contextlib import suppress

from aiplab.clock import TimeUp
from aiplab.logic.checker import check_proof
from aiplab.logic.proof import Line, Proof
from aiplab.prover.domain import domain_clause
from aiplab.prover.explain import explain
from aiplab.prover.problem import Problem, is_goal
from aiplab.prover.saturation import REFUTED, RUNNING, Search
from aiplab.prover.strategy import CLASSROOM, Strategy

MAX_STEPS = 40
WORK = 2_000_000
_MAX_CLAUSES = 2000
_UNSPLIT = [Strategy(), Strategy(selection="none"), Strategy(selection="fewest", eager=True)]
_UNSPLIT_GROUND = [Strategy(ground=True, selection="none", eager=True, queues=(("short", 1),))]


def shorten(problem: Problem, proof: Proof, work: int = WORK) -> Proof:
    """The best proof to be had from searches of this much work each."""
    with suppress(TimeUp):
        if any(line.case for line in proof.premises):
            proof = _without_cases(problem, proof, work)
        if 1 < len(proof.steps) <= MAX_STEPS:
            for better in _shorter(problem, proof, work):
                proof = better
    return proof


def _used(proof: Proof) -> list[Line]:
    return [line for line in proof.premises if line.form is not None]


def _proof_from(search: Search, bound: int) -> Proof | None:
    found = explain(search) if search.status == REFUTED else None
    if found is None or len(found.steps) >= bound:
        return None
    check_proof(found, search.problem.lines)
    return found


def _without_cases(problem: Problem, proof: Proof, work: int) -> Proof:
    """Once it is known which clauses matter, a search can often do without case splits."""
    used = _used(proof)
    for strategy in _UNSPLIT_GROUND if domain_clause(used) else _UNSPLIT:
        search = Search(problem, strategy, used)
        search.run(work // 2 + 500 * len(used))
        if found := _proof_from(search, len(proof.steps) + len(proof.premises)):
            return found
    return proof


def _shorter(problem: Problem, proof: Proof, work: int) -> Iterator[Proof]:
    """Ever better proofs. At equal length, one that works back from the goal is easier to follow.

    The searches widen, from the clauses that the proof uses to all of them, and stop with the
    first that does not finish.
    """
    from_goal = any(is_goal(line) for line in proof.premises)
    used = _used(proof)
    everything = [line for line in problem.needed if from_goal or not is_goal(line)]
    attempts = [(used, from_goal), (everything, from_goal), (used, False), (everything, False)]
    tried: set[tuple[int, bool]] = set()
    for lines, support in attempts:
        if len(lines) > _MAX_CLAUSES or (len(lines), support) in tried:
            continue
        search = Search(problem, CLASSROOM._replace(support=support), lines)
        search.bound = len(proof.steps) + (not tried)
        tried.add((len(lines), support))
        if search.run(work) == RUNNING:
            return
        proof = _proof_from(search, search.bound) or proof
        yield proof
