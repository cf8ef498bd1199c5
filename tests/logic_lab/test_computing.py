"""Rules that test and compute, as Prolog programs do."""

import random
from itertools import product

import pytest
from random_logic import random_clauses

from aiplab import KnowledgeBase
from aiplab.logic.clause_form import clause_form
from aiplab.prover.conflicts import attempt
from aiplab.prover.facts import Backward, FactIndex
from aiplab.prover.saturation import SATURATED

PROGRAM = r"""
fib(0, 0). fib(1, 1).
fib(N, F) :- N > 1, A is N-1, B is N-2, fib(A, X), fib(B, Y), F is X+Y.
gcd(X, X, X).
gcd(X, Y, G) :- X > Y, Z is X-Y, gcd(Z, Y, G).
gcd(X, Y, G) :- X < Y, gcd(Y, X, G).
pick(X, [X|T], T).
pick(X, [H|T], [H|R]) :- pick(X, T, R).
order([], []).
order(L, [H|T]) :- pick(H, L, R), order(R, T).
spares(_, [], _).
spares(Q, [H|T], D) :- Q =\= H+D, Q =\= H-D, E is D+1, spares(Q, T, E).
safe([]).
safe([Q|T]) :- spares(Q, T, 1), safe(T).
"""


@pytest.mark.parametrize(
    ("query", "answers"),
    [
        ("fib(9, X)", ["34"]),
        ("gcd(48, 18, X)", ["6"]),
        ("order([a, b], X)", ["[a, b]", "[b, a]"]),
        ("order([1, 2, 3, 4], X), safe(X)", ["[2, 4, 1, 3]", "[3, 1, 4, 2]"]),
        ("order([1, 2, 3], X), safe(X)", []),
    ],
)
def test_a_question_that_ends_in_prolog_gets_a_complete_list(query, answers):
    result = KnowledgeBase.parse(PROGRAM, language="prolog").ask(query)
    assert (sorted(one["X"] for one in result.answers), result.complete) == (answers, True)


def test_a_wrong_value_does_not_follow():
    kb = KnowledgeBase.parse(PROGRAM, language="prolog")
    assert [kb.prove(f"fib(6, {n})").verdict for n in (8, 9)] == ["proved", "independent"]


CONDITIONS = {
    "{} < {}": lambda a, b: a < b,
    "~({} < {})": lambda a, b: a >= b,
    "{} != {}": lambda a, b: a != b,
    "{} = {}": lambda a, b: a == b,
    "{} = {} + 1": lambda a, b: a == b + 1,
    "{} != {} * 2": lambda a, b: a != b * 2,
}


def random_program(rng):
    """Its text, and its least model by naive iteration."""
    facts = {(rng.choice("PQ"), rng.randrange(4), rng.randrange(4)) for _ in range(7)}
    lines = ["{}({}, {})".format(*fact) for fact in sorted(facts)]
    rules = []
    for _ in range(4):
        body = [(rng.choice("PPQR"), *rng.choices("xyz", k=2)) for _ in range(rng.randint(1, 2))]
        bound = [name for atom in body for name in atom[1:]]
        test, sides = rng.choice(list(CONDITIONS)), rng.choices(bound, k=2)
        head = (rng.choice("QR"), *rng.choices(bound, k=2))
        rules.append((body, CONDITIONS[test], sides, head))
        conditions = ["{}({}, {})".format(*atom) for atom in body] + [test.format(*sides)]
        lines.append(" & ".join(conditions) + " -> {}({}, {})".format(*head))
    size = 0
    while size < len(facts):
        size = len(facts)
        for (body, test, sides, head), row in product(rules, product(range(4), repeat=3)):
            at = dict(zip("xyz", row, strict=True))
            if test(*map(at.get, sides)) and all((p, at[a], at[b]) in facts for p, a, b in body):
                facts.add((head[0], at[head[1]], at[head[2]]))
    return "\n".join(lines), facts


@pytest.mark.parametrize("seed", range(4))
def test_answers_and_verdicts_are_those_of_the_least_model(seed):
    rng = random.Random(seed)
    for _ in range(8):
        text, facts = random_program(rng)
        kb = KnowledgeBase.parse(text)
        result = kb.ask("R(x, y)")
        found = {("R", int(one["x"]), int(one["y"])) for one in result.answers}
        assert (found, result.complete) == ({one for one in facts if one[0] == "R"}, True), text
        for i in range(4):
            expected = "proved" if ("Q", 1, i) in facts else "independent"
            assert kb.prove(f"Q(1, {i})").verdict == expected, text


@pytest.mark.parametrize("seed", range(4))
def test_a_backward_search_runs_dry_only_where_there_is_a_model(seed):
    rng = random.Random(seed)
    dry = 0
    for _ in range(150):
        kb = KnowledgeBase.parse("\n".join(random_clauses(rng).splitlines()[:5]) + "\nP(a); Q(b)")
        forms, names = kb.clause_forms()
        goal = clause_form(kb.read_goal(rng.choice(["P(b)", "R(a, b)"]))[0], names, True)
        alone = attempt(forms, work=300_000)
        aside = alone is not None and alone.proof is None and rng.random() < 0.5
        if Backward(forms, goal, FactIndex(), aside).run(20_000) == SATURATED:
            dry += 1
            finding = attempt(forms, goal, 300_000)
            assert finding is None or finding.proof is None, kb.statements
    assert dry > 15
