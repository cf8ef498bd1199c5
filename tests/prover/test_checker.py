import random

import pytest
from random_logic import has_model, random_clauses

from aiplab import KnowledgeBase
from aiplab.files import shipped
from aiplab.logic.checker import ProofError, check_proof, step_follows
from aiplab.logic.proof import DEFINITION, Case, Line, Proof, clause_formula
from aiplab.logic.syntax import Literal, Not, Term, variable
from aiplab.prover.explain import explain
from aiplab.prover.problem import Problem
from aiplab.prover.saturation import REFUTED, Search
from aiplab.prover.strategy import Strategy

STRANGER = Literal(True, Term("Stranger"))


def corruptions(line):
    yield "clause", (*line.clause, STRANGER)
    if line.clause:
        yield "clause", line.clause[1:]
        yield "clause", (line.clause[0].negated(), *line.clause[1:])
    if line.unifier:
        yield "unifier", {}
    if line.parents:
        yield "parents", ()
        yield "parents", (line, *line.parents[1:])
        yield "rule", "factoring" if line.rule != "factoring" else "reflexivity"
    if line.marked:
        yield "marked", (99,) * len(line.marked)


@pytest.mark.parametrize("name", ["curiosity", "dreadbury", "barber", "group", "marcus"])
def test_every_corruption_of_every_step_is_caught(name):
    kb = KnowledgeBase.load(shipped("sample_kbs") / f"{name}.fol")
    result = kb.prove(kb.goals[-1], timeout=60)
    check_proof(result.proof, result.inputs)
    for line in result.steps:
        for field, wrong in list(corruptions(line)):
            right = getattr(line, field)
            setattr(line, field, wrong)
            with pytest.raises(ProofError):
                check_proof(result.proof, result.inputs)
            setattr(line, field, right)
    with pytest.raises(ProofError):
        check_proof(result.proof, [one for one in result.inputs if one is not result.clauses[0]])
    result.proof.conclusion = result.steps[-2]
    with pytest.raises(ProofError, match="stops"):
        check_proof(result.proof, result.inputs)


def test_any_step_that_is_accepted_is_sound():
    rng = random.Random(3)
    rules, rejected = set(), 0
    for _ in range(120):
        problem = Problem(KnowledgeBase.parse(random_clauses(rng)).clause_forms()[0])
        search = Search(problem, Strategy())
        for line in explain(search).steps if search.run(20_000) == REFUTED else []:
            if rng.random() < 0.4:
                pool = [*line.clause, *line.parents[0].clause, *line.parents[-1].clause]
                line.clause = tuple(rng.sample(pool, min(len(pool), len(line.clause))))
            if not step_follows(line):
                rejected += 1
                continue
            rules.add(line.rule)
            parents = [clause_formula(parent.clause) for parent in line.parents]
            assert not has_model([*parents, Not(clause_formula(line.clause))], 2)
    assert rejected and rules >= {"resolution", "paramodulation", "reflexivity"}


@pytest.mark.parametrize(
    ("name", "witnesses", "sound"),
    [
        ("Case1", {"x": Term("c1")}, True),
        ("Rain", {"x": Term("c1")}, False),
        ("Case1", {"x": Term("A")}, False),
        ("Case1", {"x": Term("7")}, False),
        ("Case1", {"x": variable("x")}, False),
        ("Case1", {}, False),
    ],
)
def test_a_case_needs_new_names(name, witnesses, sound):
    inputs = Problem(KnowledgeBase.parse("P(A); Rain").clause_forms()[0]).lines
    case = Case(name, (Literal(True, Term("P", (variable("x"),))),), witnesses)
    denial = Literal(False, Term("P", (witnesses.get("x", variable("x")),)))
    line = Line(DEFINITION, (case.literal(True), denial))
    line.case = case
    try:
        check_proof(Proof(line, 3), inputs, line.clause)
    except ProofError:
        assert not sound
    else:
        assert sound
