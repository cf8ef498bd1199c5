import random
from itertools import product

import pytest

from aiplab.logic.model import Model, Table
from aiplab.logic.stages import cnf
from aiplab.logic.substitution import free_variables, substitute, unify
from aiplab.logic.syntax import FORALL, Term, quantify, variable
from aiplab.logic.unifier import unification


def test_unifier_of_the_worked_example(cli):
    run = cli("unify", "R(x,y,z)", "R(G(y),H(z),B)", "--json")
    assert (run.status, run.json["unifier"]) == (0, {"x": "G(H(B))", "y": "H(B)", "z": "B"})


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        ("P(x)", "P(F(x))", "occurs check"),
        ("x", "F(x)", "occurs check"),
        ("P(x, x)", "P(A, B)", "A and B are different"),
        ("P(x)", "P(x, y)", "numbers of arguments differ"),
    ],
)
def test_reasons_for_failure(cli, a, b, reason):
    run = cli("unify", a, b)
    assert run.status == 1 and reason in run.out


def test_shared_variable_gets_a_note(cli):
    assert "Knows(x2, Liz)" in cli("unify", "Knows(John, x)", "Knows(x, Liz)").err


def test_exponential_unifier_is_refused(cli):
    left = ", ".join(f"x{i + 1}" for i in range(40))
    right = ", ".join(f"F(x{i}, x{i})" for i in range(40))
    assert cli("unify", f"P({left})", f"P({right})").status == 3


def test_steps_agree_with_the_prover():
    rng = random.Random(0)

    def term(depth):
        if depth == 0 or rng.random() < 0.4:
            return rng.choice([variable("x"), variable("y"), variable("z"), Term("A")])
        return Term("F", (term(depth - 1), term(depth - 1)))

    for _ in range(300):
        s, t, theta = term(3), term(3), {}
        result = unification(s, t)
        assert (result.unifier is not None) == unify(s, t, theta)
        if result.unifier is not None:
            assert result.instance == substitute(t, result.unifier)
            assert result.instance.size == substitute(s, theta).size


def test_clauses_of_the_worked_example(cli):
    data = cli("cnf", "P | (Q | (R | (S & (T | M))))", "--json").json
    assert data["clauses"] == ["P ∨ Q ∨ R ∨ S", "P ∨ Q ∨ R ∨ T ∨ M"]
    assert [one["stage"] for one in data["statements"][0]["stages"]] == ["Distribute ∨ over ∧"]


def test_every_stage(cli):
    loved = cli("cnf", "curiosity.fol", "--json").json["statements"][0]
    assert [one["stage"].split()[0] for one in loved["stages"]] == [
        "Remove", "Move", "Rename", "Skolemise", "Drop", "Distribute",
    ]  # fmt: skip
    assert loved["clauses"][0] == "Animal(sk1(x)) ∨ Loves(sk2(x), x)"


def test_a_missing_file_is_not_read_as_a_formula(cli):
    assert "cannot read" in cli("cnf", "nowhere.fol").err


def random_formula(rng, depth, bound):
    if depth == 0:
        return f"{rng.choice('PQ')}({rng.choice(bound)})"
    kind = rng.choice(["&", "|", "->", "<->", "xor", "~", "forall", "exists"])
    if kind in ("forall", "exists"):
        name = rng.choice("xy")
        return f"({kind} {name} ({random_formula(rng, depth - 1, [*bound, name, name])}))"
    first = "" if kind == "~" else random_formula(rng, depth - 1, bound)
    return f"({first} {kind} {random_formula(rng, rng.randrange(depth), bound)})"


def symbols(formula):
    from aiplab.logic.substitution import collect_atoms

    terms = []
    collect_atoms(formula, terms)
    for term in terms:
        terms.extend(term.args)
    return {(t.name, len(t.args)) for t in terms if t.name[:2] in ("sk", "de")}


@pytest.mark.parametrize("seed", range(40))
def test_each_stage_keeps_the_models(seed):
    """In each world of two objects, a stage can be made true just when the formula is true."""
    conversion = cnf(random_formula(random.Random(seed), 3, ["A"])).statements[0]
    for p, q in product(product([0, 1], repeat=2), repeat=2):
        given = {("P", 1): Table([2], list(p)), ("Q", 1): Table([2], list(q))}
        wanted = Model(2, {}, given).satisfies([conversion.formula])
        for stage in conversion.stages:
            closed = quantify(FORALL, list(free_variables(stage.formula)), stage.formula)
            made = sorted(symbols(closed))
            worlds = (
                {s: Table([2] * s[1], list(cells)) for s, cells in zip(made, tables, strict=True)}
                for tables in product(*[product([0, 1], repeat=2**arity) for _, arity in made])
            )
            assert any(Model(2, w, given | w).satisfies([closed]) for w in worlds) == wanted


def test_unify_takes_prolog_terms(cli):
    assert cli("unify", "p(X, a)", "p(b, Y)", "--json").json["unifier"] == {"X": "b", "Y": "a"}
    assert cli("unify", "p(X, y)", "p(b, a)").status == 2
