import itertools
import random
import re

import pytest
from random_logic import has_model, holds, random_clauses, random_formula, world_of

from aiplab import KnowledgeBase
from aiplab.logic import checker
from aiplab.logic.clause_form import clause_form
from aiplab.logic.definitions import Names
from aiplab.logic.proof import clause_formula
from aiplab.logic.source import Statement
from aiplab.logic.syntax import Atom, Compound, Not, Term
from aiplab.prover.conflicts import attempt
from aiplab.prover.explain import explain
from aiplab.prover.finder import Finder
from aiplab.prover.ordering import PRECEDENCES, WEIGHTS
from aiplab.prover.passive import QUEUES
from aiplab.prover.problem import Problem
from aiplab.prover.saturation import REFUTED, SATURATED, Search
from aiplab.prover.selection import SELECTIONS
from aiplab.prover.strategy import Strategy


def small_model(*formulas):
    return any(has_model(formulas, size) for size in (1, 2))


@pytest.mark.parametrize("seed", range(4))
def test_verdicts_agree_with_brute_force(seed):
    rng = random.Random(seed)
    seen = set()
    for _ in range(60):
        facts = [random_formula(rng, 3) for _ in range(3)]
        goal = random_formula(rng, 2)
        result = KnowledgeBase.parse("\n".join(map(str, facts))).prove(str(goal), timeout=1)
        seen.add(result.verdict)
        if result.verdict in ("proved", "inconsistent"):
            assert not small_model(*facts, Not(goal))
        if result.verdict in ("disproved", "inconsistent"):
            assert not small_model(*facts, goal)
        if small_model(*facts, goal) and small_model(*facts, Not(goal)):
            assert result.verdict == "independent"
        if result.countermodel:
            assert all(holds(one, *world_of(result.countermodel)) for one in [*facts, Not(goal)])
    assert seen >= {"proved", "disproved", "independent", "inconsistent"}


def clauses_of(formula):
    form = clause_form(Statement("", formula), Names({"a", "b", "f"}))
    return form, [clause_formula(clause) for clause in form.clauses]


def test_clause_form_keeps_the_sizes_of_models():
    rng = random.Random(5)
    for _ in range(300):
        formula = Compound("∧", tuple(random_formula(rng, 3) for _ in range(3)))
        for size in (1, 2):
            assert has_model([formula], size) == has_model(clauses_of(formula)[1], size), formula


def test_definitions_keep_every_row_of_the_truth_table():
    rng = random.Random(6)
    atoms = [Atom(Term(name)) for name in "ABCD"]

    def grow(depth):
        if depth == 0:
            return rng.choice(atoms)
        formula = Compound(rng.choice("∧∨→↔⊕"), (grow(depth - 1), grow(depth - 1)))
        return Not(formula) if rng.random() < 0.3 else formula

    defined = 0
    for _ in range(40):
        formula = grow(4)
        form, clauses = clauses_of(formula)
        defined += bool(form.definitions)
        for signs in itertools.product([True, False], repeat=4):
            row = [atom if sign else Not(atom) for atom, sign in zip(atoms, signs, strict=True)]
            assert has_model([*row, formula], 1) == has_model(row + clauses, 1)
    assert defined > 20


def random_strategy(rng):
    return Strategy(
        ordered=rng.random() < 0.9,
        ordering=rng.choice(["kbo", "lpo"]),
        precedence=rng.choice(PRECEDENCES),
        weights=rng.choice(WEIGHTS),
        predicates_first=rng.random() < 0.5,
        selection=rng.choice(SELECTIONS),
        queues=(("age", 1), (rng.choice(QUEUES[:-1]), 3)),
        eager=rng.random() < 0.5,
        split=rng.choice(["never", "chosen", "made"]),
        split_horn=rng.random() < 0.7,
        case_order=rng.choice(["first", "smallest", "negative"]),
        bind_eagerly=rng.random() < 0.2,
    )


@pytest.mark.parametrize("seed", range(4))
def test_strategies_and_the_model_finder_never_disagree(seed):
    rng = random.Random(seed)
    seen = set()
    for _ in range(50):
        text = random_clauses(rng, equality=rng.random() < 0.7)
        problem = Problem(KnowledgeBase.parse(text).clause_forms()[0])
        finder = Finder(problem)
        outcomes = {finder.run(50_000)}
        assert finder.model is None or finder.model.satisfies(problem.formulas), text
        for _ in range(5):
            search = Search(problem, random_strategy(rng))
            outcomes.add(search.run(30_000))
            if search.status == REFUTED:
                checker.check_proof(explain(search), problem.lines)
        assert not {REFUTED, SATURATED} <= outcomes, text
        seen |= outcomes
    assert {REFUTED, SATURATED} <= seen


def random_cnf(rng, atoms, count, widths):
    return [
        frozenset(
            n * rng.choice([1, -1]) for n in rng.sample(range(1, atoms + 1), rng.choice(widths))
        )
        for _ in range(count)
    ]


def cnf_text(clauses):
    return "\n".join(" | ".join(f"{'~' * (n < 0)}P{abs(n)}" for n in one) for one in clauses)


def test_case_splits_agree_with_a_sat_solver():
    from pysat.solvers import Minisat22

    rng = random.Random(7)
    seen = set()
    for _ in range(25):
        clauses = random_cnf(rng, 18, 80, [3])
        problem = Problem(KnowledgeBase.parse(cnf_text(clauses)).clause_forms()[0])
        search = Search(problem, Strategy(split="made"))
        seen.add(search.run(10**8))
        satisfiable = Minisat22(bootstrap_with=[list(one) for one in clauses]).solve()
        assert search.status == (SATURATED if satisfiable else REFUTED)
        if not satisfiable:
            checker.check_proof(explain(search), problem.lines)
    assert len(seen) == 2


def refutable_within(clauses, steps):
    resolvents = {
        (a - {n}) | (b - {-n}) for a in clauses for b in clauses for n in a if n > 0 and -n in b
    }
    useful = [one for one in resolvents - clauses if len(one) < steps]
    return any(not one or refutable_within(clauses | {one}, steps - 1) for one in useful)


def test_classroom_proofs_are_shortest():
    rng = random.Random(8)
    lengths = set()
    for _ in range(150):
        clauses = random_cnf(rng, 5, 8, [1, 2, 2, 2, 2, 3])
        result = KnowledgeBase.parse(cnf_text(clauses)).prove("P1")
        if result.verdict == "proved" and len(result.steps) <= 5:
            lengths.add(len(result.steps))
            assert not refutable_within({*clauses, frozenset([-1])}, len(result.steps) - 1)
    assert max(lengths) >= 4


def test_grounding_over_listed_objects_refutes_just_what_has_no_model():
    rng = random.Random(9)
    seen = set()
    for _ in range(60):
        kb = KnowledgeBase.parse("x = a | x = b\n" + random_clauses(rng))
        problem = Problem(kb.clause_forms()[0])
        search = Search(problem, Strategy(ground=True, split="made"))
        refuted = search.run(10**7) == REFUTED
        assert refuted != small_model(*problem.formulas)
        if refuted:
            checker.check_proof(explain(search), problem.lines)
        seen.add(refuted)
    assert len(seen) == 2


def test_pure_clauses_change_no_size_of_model():
    rng = random.Random(10)
    dropped = 0
    for _ in range(150):
        text = "\n".join(random_clauses(rng, equality=rng.random() < 0.5).splitlines()[:7])
        problem = Problem(KnowledgeBase.parse(text).clause_forms()[0])
        needed = [clause_formula(line.clause) for line in problem.needed]
        dropped += len(needed) < len(problem.lines)
        for size in (1, 2):
            assert has_model(needed, size) == has_model(problem.formulas, size), text
    assert dropped > 50


def test_a_recursive_rule_that_nothing_uses_is_left_out():
    kb = KnowledgeBase.parse("P(A, B); P(x, y) -> R(x, y); R(x, y) & P(y, z) -> R(x, z); ~P(x, A)")
    needed = Problem(kb.clause_forms()[0]).needed
    assert [line.id for line in needed] == ["C1", "C4"]


def clauses_with_numbers(rng):
    terms = ["1", "2", "3", "a", "b", "x", "y", *rng.choice([[], ["f(x)", "f(1)"]])]
    lines = []
    for _ in range(rng.randint(4, 9)):
        atoms = rng.choices(["P({})", "R({}, {})", "({} = {})"], k=rng.choice([1, 1, 2, 2, 3]))
        literals = [rng.choice(["", "~"]) + one.format(*rng.choices(terms, k=2)) for one in atoms]
        lines.append(" | ".join(literals))
    if rng.random() < 0.4:
        lines.append("R(x, y) & x < y -> " + rng.choice(["P(x)", "x = a", "a = b", "~P(y)"]))
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(4))
def test_numbers_behave_as_names_that_are_said_to_differ(seed):
    rng = random.Random(seed)
    order = [f"{'~' * (i >= j)}Less(N{i}, N{j})" for i in (1, 2, 3) for j in (1, 2, 3)]
    seen = set()
    for _ in range(60):
        text = clauses_with_numbers(rng) + "\nUsed(1, 2, 3)"
        spelt = re.sub(r"\d", r"N\g<0>", text).replace("x < y", "Less(x, y)")
        spelt = "\n".join([spelt, "distinct(N1, N2, N3)", *order])
        expected = attempt(KnowledgeBase.parse(spelt).clause_forms()[0], work=1_000_000)
        problem = Problem(KnowledgeBase.parse(text).clause_forms()[0])
        for _ in range(3):
            search = Search(problem, random_strategy(rng))
            if search.run(30_000) in (REFUTED, SATURATED) and expected is not None:
                assert (search.status == REFUTED) == (expected.proof is not None), text
                seen.add((search.status, problem.has_equations, problem.arithmetic))
    assert {(REFUTED, True, True), (SATURATED, True, False), (SATURATED, True, True)} <= seen
