"""Decide a goal on a KB of many facts without loading them all into a search."""

from aiplab.logic.checker import check_proof
from aiplab.logic.clause_form import ClauseForm, clause_form
from aiplab.logic.definitions import Names
from aiplab.logic.proof import NEGATED_GOAL, Line, clause_formula
from aiplab.logic.source import Statement
from aiplab.logic.syntax import all_distinct
from aiplab.prover.conflicts import attempt
from aiplab.prover.explain import explain
from aiplab.prover.facts import Backward, FactIndex, heads
from aiplab.prover.naming import constants
from aiplab.prover.problem import Problem
from aiplab.prover.result import DISPROVED, INCONSISTENT, INDEPENDENT, PROVED, Result
from aiplab.prover.saturation import REFUTED, RUNNING, SATURATED
from aiplab.prover.schedule import Finding
from aiplab.prover.verdict import CONSISTENCY_WORK_EACH, contradiction

WORK = 4_000_000
WORK_EACH = 40
MAX_UNIQUE = 150


def _refute_few(
    forms: list[ClauseForm], goal: ClauseForm | None, work: int
) -> tuple[Finding | None, list[Line]]:
    """The whole prover on the facts in demand. Only a model with unique names covers the rest."""
    problem = Problem(forms, goal)
    finding = attempt(forms, goal, work)
    if finding is None or finding.proof is not None:
        return finding, problem.lines
    if problem.has_equations:
        clauses = [clause_formula(line.clause) for line in problem.lines]
        names = tuple(constants(clauses))
        if len(names) > MAX_UNIQUE:
            return None, []
        unique = clause_form(Statement("", all_distinct(names)), Names(set()))
        finding = attempt([*forms, unique], goal, work)
    return Finding() if finding and finding.proof is None else None, []


def _refute(
    forms: list[ClauseForm], goal: ClauseForm | None, index: FactIndex, consistent: bool, work: int
) -> tuple[Finding | None, list[Line]]:
    others = index.others(forms) + ([goal] if goal else [])
    if all(heads(clause) for form in others for clause in form.clauses):
        return Finding(), []  # the world in which every fact is true is a model
    backward = Backward(forms, goal, index, consistent)
    search, status = backward.search, backward.run(work // 8)
    if status != REFUTED and not backward.horn and (few := backward.in_demand()) is not None:
        finding, lines = _refute_few(few, goal, work)
        if finding is not None:
            return finding, lines
    if status == RUNNING and (forward := backward.forward()):
        search, status = forward, forward.run(work)
    if status == RUNNING:
        search, status = backward.search, backward.run(work)
    if status != REFUTED:
        return Finding() if status == SATURATED else None, []
    proof = explain(search)
    check_proof(proof, backward.lines)
    return Finding(proof), backward.lines


def consistency(forms: list[ClauseForm], index: FactIndex) -> tuple[Finding | None, list[Line]]:
    """A refutation of the KB alone with its inputs, an empty finding if it has a model, or None."""
    work = CONSISTENCY_WORK_EACH * len(forms)
    return _refute(forms, None, index, False, work)


def decide_backwards(
    forms: list[ClauseForm], names: Names, index: FactIndex, result: Result
) -> bool:
    """Fill in the result, or return False if the goal needs the whole prover."""
    if len(index.others(forms)) > len(forms) // 2:
        return False
    for negated, verdict in [(True, PROVED), (False, DISPROVED)]:
        goal = clause_form(result.goal, names.branch(), negated)
        # The goal comes first, so that there is a verdict should time run out.
        finding, lines = _refute(forms, goal, index, True, WORK + WORK_EACH * len(forms))
        if finding is None:
            return False
        if finding.proof is not None:
            uses_goal = any(line.rule == NEGATED_GOAL for line in finding.proof.premises)
            result.verdict = verdict if uses_goal else INCONSISTENT
            result.proof, result.inputs = finding.proof, lines
            break
    alone, lines = consistency(forms, index)
    if alone is None and result.proof is None:
        return False
    conflict = alone.proof if alone else None
    if alone is None:
        problem, conflict = contradiction(forms)
        lines = problem.lines
    if conflict is not None:
        result.verdict, result.proof, result.inputs = INCONSISTENT, conflict, lines
    elif result.proof is None:
        result.verdict = INDEPENDENT
    return True
