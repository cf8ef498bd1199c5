import re

import pytest

from aiplab import InputError, KnowledgeBase
from aiplab.display.proof import result_page
from aiplab.files import locate
from aiplab.logic.clause_form import clause_form
from aiplab.prover.explain import explain
from aiplab.prover.problem import Problem
from aiplab.prover.result import Result
from aiplab.prover.saturation import Search
from aiplab.prover.strategy import Strategy

GOAL = "Likes(Ava, Watermelon)"
FIRST = "¬Loves(Ava, Watermelon) ∨ Likes(Ava, Watermelon)"
REST = "\nResolve C8 and C4\nResult C9: Likes(Ava, Watermelon)\nResolve C9 and C7\nResult C10: □"


def sample(name):
    return KnowledgeBase.load(locate(f"{name}.fol"))


def test_the_worked_example():
    result = sample("ava").prove(GOAL)
    assert [line.id for line in result.clauses] == ["C3", "C4", "C6", "C7"]
    assert [line.id for line in result.steps] == ["C8", "C9", "C10"]
    without = sample("ava").prove("Fruit(Watermelon)", without="F2")
    assert len(without.steps) == 3
    assert "F5" in [line.form.statement.label for line in without.clauses]


@pytest.mark.parametrize(
    "name", ["ava", "barber", "curiosity", "dreadbury", "group", "kinship", "knights", "marcus"]
)
def test_takes_what_prove_prints(name, monkeypatch):
    kb = sample(name)
    results = [kb.prove(goal, timeout=60) for goal in kb.goals]
    for width in ("40", "57", "80"):
        monkeypatch.setenv("COLUMNS", width)
        text = "\n".join(map(str, results))
        for spelt in (text, text.encode("ascii", "aiplab").decode()):
            for result in results:
                marked = kb.verify(str(result.goal.formula), spelt)
                assert (marked.mistake, marked.notes) == (None, [])
                assert len(marked.steps) == len(result.steps)


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("P(x) | Q(y); ~P(A) | ~R; ~Q(B) | ~R; R | S; ~S | T; ~S | ~T", "false"),
        ("Age(Zoë, 1) ; forall x (x = 1 | x = 2); Big(2) & Big(1)", "Big(3)"),
        ("(A1 & B1) | (A2 & B2) | (A3 & B3) | (A4 & B4) | (A5 & B5)", "A1 | A2 | A3 | A4 | A5"),
        (f"factorial_0: P(A); {'long_' * 9}label: P(x) -> Q(x)", "Q(A)"),
        (f"exists {', '.join(f'W{i}' for i in range(12))} R(W0, W11)", "exists x y R(x, y)"),
        ("'a # b'('x', \"100%\"); 'a # b'(y, z) -> Q(y)", "Q('x')"),
    ],
)
def test_takes_cases_definitions_and_odd_names(text, goal, monkeypatch):
    monkeypatch.setenv("COLUMNS", "44")
    kb = KnowledgeBase.parse(text)
    result = Result(kb.read_goal(goal)[0], "proved")
    forms, names = kb.clause_forms(result.goal)
    problem = Problem(forms, clause_form(result.goal, names.branch(), True))
    search = Search(problem, Strategy(split="made"))
    search.run(10**7)
    result.proof, result.inputs = explain(search), problem.lines
    printed = str(result_page(result))
    for spelt in (printed, printed.encode("ascii", "aiplab").decode()):
        assert kb.verify(goal, spelt).mistake is None


@pytest.mark.parametrize(
    "step",
    [
        f"Resolve C6 and C3\nResult C8: {FIRST}",
        f"Step 1: Resolve C6 and C3\nUnifier: {{x=Ava, y=Watermelon}}\nResult C8: {FIRST}",
        f"resolve c3 with c6\nθ = {{x/Ava, y/Watermelon}}\nc8: {FIRST}",
        f"1. Resolve 6, 3 using {{Ava/x, Watermelon/y}} to get 8: {FIRST}",
        f"C6+C3 with {{x=Ava, y=Watermelon}} gives C8: {FIRST}",
        f"Resolve C6 and C3, unifier x=Ava, y=Watermelon, result C8: {FIRST}",
        f"Resolve C6 and C3: {FIRST}",
        f"Step 1:\n  Resolving clause 6 with clause 3 (as in class)\n  Result (C8): {FIRST}",
        f"8) {FIRST}   Res. 3,6",
        f"Resolve C6 and C3 -> C8: {FIRST}",
        f"Resolving F6 and F3 gives {FIRST}.",
        f"8. {FIRST}   (6, 3) {{x ↦ Ava, y ↦ Watermelon}}",
        f"(8) {FIRST} [Resolve 6 and 3]",
        f"C8: {FIRST} from C6, C3",
        f"C8: {FIRST}  # resolve C6 and C3",
        f"C8: {FIRST}\t6,3",
        "- **Resolve C6 and C3**\n- Result C8: `{Likes(Ava,Watermelon), ~Loves(Ava,Watermelon)}`",
        "Resolve C6 and C3\nResult C8: Loves(Ava, Watermelon) -> Likes(Ava, Watermelon)",
        "Resolve C6 and C3\nResult C8: -Loves(Ava, Watermelon) v\nLikes(Ava, Watermelon)",
        f"C6: Likes(a,b) | ~Eats(a,b) | ~Loves(a,b)\nResolve C6 and C3 {{a=Ava, b=Watermelon}}\n"
        f"Result C8: {FIRST}",
        f"My homework\nStudent: Ann Lee\n\nF6: ∀x ∀y [Eats(x,y) ∧ Loves(x,y) → Likes(x,y)]\n"
        f"Resolve C6 and C3\r\nResult C8: {FIRST}",
    ],
)
def test_looser_forms(step):
    marked = sample("ava").verify(GOAL, step + REST)
    assert (marked.mistake, len(marked.steps)) == (None, 3)


@pytest.mark.parametrize(
    "empty", ["[]", "{}", "NIL", "empty clause", "⊥", "false", "□ (empty clause)"]
)
def test_spellings_of_the_empty_clause(empty):
    kb = KnowledgeBase.parse("P")
    assert kb.verify("P", f"Resolve C1 and C2\nResult C3: {empty}").valid
    assert kb.verify("P", f"Resolve C1 and C2 gives {empty}").valid
    assert kb.verify("P", f"1. P\n2. ~P\n3. {empty}  (1, 2)").valid


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        ("Resolve C6 and C3\nResult C8: Likes(Ava, Watermelon)", "drops ¬Loves(Ava, Watermelon)"),
        ("Resolve C6 and C3\nResult C8: ~Loves(x, y) | Likes(x, y)", "must be applied"),
        ("Resolve C6 and C3\nResult C8: Loves(Ava, Watermelon) | Likes(Ava, Watermelon)", "sign"),
        ("Resolve C6 and C3\nResult C8: ~Loves(Ava, Apple) | Likes(Ava, Apple)", "arguments"),
        ("Resolve C6 and C3\nResult C8: ~Loves(Ava, Watermelom)", "Did you mean Watermelon"),
        (f"Resolve C6 and C3\nUnifier: {{x=Ava, y=Apple}}\nResult C8: {FIRST}", "stated unifier"),
        (f"Resolve C6 and C3\nUnifier: {{x=Ava}}\nResult C8: {FIRST}", "stated unifier"),
        (f"Resolve C6 and C1\nResult C8: {FIRST}", "no predicate in common"),
        (f"Resolve C1 and C2\nResult C8: {FIRST}", "same sign"),
        (f"Resolve C6 and C9\nResult C8: {FIRST}", "no clause C9"),
        (f"Resolve C6 and C3\nC3: Eats(Ava, Apple)\nResult C8: {FIRST}", ""),
        ("Resolve C6 and C3", "no result"),
    ],
)
def test_names_the_first_wrong_step(step, reason):
    mistake = sample("ava").verify(GOAL, step + REST).mistake
    assert mistake.place.line in (1, 2) and reason in mistake.reason


def test_report(cli, tmp_path):
    path = tmp_path / "proof.txt"
    path.write_text(f"Resolve C6 and C3\nResult C8: {FIRST}\nResolve C8 and C4\nResult C9: []")
    run = cli("verify", "ava.fol", GOAL, path, "--json")
    mistake = run.json["mistake"]
    assert (run.status, mistake["step"], mistake["line"], mistake["gives"]) == (1, 2, 3, [GOAL])
    assert f"They give: {GOAL}" in cli("verify", "ava.fol", path).out
    assert cli("verify", "ava.fol", GOAL, "ava.proof").status == 0


@pytest.mark.parametrize(
    ("text", "goal", "proof", "reason"),
    [
        ("P | Q", "~(~P | ~Q)", "Resolve C1 and C2 gives []", "two pairs"),
        ("P(x, x)", "exists y P(y, F(y))", "Resolve C1 and C2 gives []", "occurs check"),
        ("P(A)", "P(B)", "Resolve C1 and C2 gives []", "A and B are different"),
        ("P(A)", "P(B)", "1. P(x)\n2. ~P(B)\n3. []  (1, 2)", "neither the KB nor"),
        ("Q", "P", "1. P\n2. ~P\n3. []  (1, 2)", "the goal itself"),
        ("Q", "P", "1. []", "neither the KB nor"),
        ("P -> Q; P", "Q", "Resolve C1 and C2 gives Q", "none reaches"),
        # A Skolem name must be new, must mean one thing, and must keep its arguments.
        ("exists x P(x)", "P(A)", "1. P(A)\n2. ~P(A)\n3. []  (1, 2)", "neither"),
        ("exists x P(x)", "forall x P(x)", "1. P(K)\n2. ~P(K)\n3. []  (1, 2)", "neither"),
        ("exists x P(x)", "forall x P(x)", "1. P(sk2)\n3. []  (1, 2)", "write out"),
        (
            "forall x exists y L(x, y)", "exists y forall x L(x, y)",
            "1. L(x, K)\n2. ~L(G(y), y)\n3. []  (1, 2)", "neither",
        ),
        ("Q", "P", "Define: P <-> Q\n3. P | ~Q\n4. P  (3, 1)\n5. []  (4, 2)", "neither"),
        (
            "P(A)", "P(B)",
            "Define: K <-> forall x P(x)\nSkolemise its denial: {x=A}\n3. K | ~P(A)\n"
            "4. ~K | P(x)\n5. K  (3, 1)\n6. P(x)  (4, 5)\n7. []  (6, 2)", "not new",
        ),
    ],
)  # fmt: skip
def test_refuses(text, goal, proof, reason):
    assert reason in KnowledgeBase.parse(text).verify(goal, proof).mistake.reason


@pytest.mark.parametrize(
    ("text", "goal", "proof"),
    [
        ("exists x P(x)", "exists y P(y)", "1. P(M1)\n2. ~P(z)\n3. []  (1, 2) {z/M1}"),
        ("exists x (P(x) & Q(x))", "exists y Q(y)", "1. P(Thing)\nResolve 2 and 3 gives []"),
        (
            "forall x z exists y L(x, y)", "exists y L(A, y)",
            "1. L(x, F(x, z))\n2. ~L(A, y)\n3. []  (1, 2)",
        ),
        ("P(x) | P(y)", "exists x y (P(x) & P(y))", "Resolve C1 and C2 gives []"),
        ("P(x) | P(A) ; ~P(A)", "Q", "Resolve C1 and C2 {x=A} gives 7: P(A)\n8. []  (7, 2)"),
        ("P(x, A)", "exists x P(B, x)", "Resolve C1 and C2 with {x=B, x'=A} gives []"),
        ("P(x, F(x))", "exists y P(A, y)", "Resolve C1 and C2 with {y=F(x), x=A} gives []"),
        ("A = B; R(A, A)", "R(A, B)", "Paramodulate C1 into C2 gives R(A, B)\n5. []  (4, 3)"),
    ],
)  # fmt: skip
def test_accepts(text, goal, proof):
    assert KnowledgeBase.parse(text).verify(goal, proof).mistake is None


@pytest.mark.parametrize("trace", [False, True])
def test_takes_the_proof_of_one_strategy(trace):
    kb = sample("curiosity")
    assert kb.verify(None, str(kb.prove(strategy="set-of-support", trace=trace))).valid


def test_no_changed_result_gets_through():
    kb = sample("curiosity")
    lines = str(kb.prove()).splitlines()
    results = [i for i, line in enumerate(lines) if "Result" in line][:-1]
    for number, i in enumerate(results, 1):
        wrong = re.sub(r": (¬?)", lambda sign: ": " if sign[1] else ": ¬", lines[i], count=1)
        text = "\n".join([*lines[:i], wrong, *lines[i + 1 :]])
        assert kb.verify(None, text).mistake.step == number


def test_bad_text_has_a_place():
    with pytest.raises(InputError, match=r"p\.txt:2:17: this bracket is never closed"):
        sample("ava").verify(GOAL, "Resolve C6 and C3\nResult C8: Likes(Ava", "p.txt")
    with pytest.raises(InputError, match="no step"):
        sample("ava").verify(GOAL, "It is obvious.")


SOCRATES = "Man(Soc); forall x (Man(x) -> Mortal(x))"
LISTED = "1. ~Man(x) v Mortal(x)\n2. Man(Soc)\n3. ~Mortal(Soc)\n"


@pytest.mark.parametrize(
    "proof",
    [
        LISTED + "4. Mortal(Soc) [1, 2, x=Soc]\n5. False [3,4]",
        LISTED + "4. Mortal(Soc)   R[1a,2]{x=Soc}\n5. ()  R[3,4]",
        LISTED + "4. Mortal(Soc) (resolving 1 with 2, putting Soc for x)\n5. F -- 3,4",
        LISTED + "4. [1,2] Mortal(Soc)\n5 []  (3)+(4)",
        LISTED + "From 1 and 2: Mortal(Soc) (4)\nFrom 3 and 4: empty clause",
        LISTED + "Resolving (1) and (2) with x/Soc gives (4) Mortal(Soc).\n5. [] 3,4",
        "a. {~Man(x), Mortal(x)} Premise 2\nb. Man(Soc) (from S1)\n1c. ~Mortal(Soc)\n"
        "d. Mortal(Soc) (a, b; x/Soc)\ne. [] (1c,d)",
        "| # | Clause | From |\n|---|---|---|\n| 1 | ~Man(x) \\| Mortal(x) | KB |\n"
        "| 2 | Man(Soc) | KB |\n| 3 | ~Mortal(Soc) | |\n| 4 | Mortal(Soc) | 1, 2 x=Soc |\n"
        "| 5 | □ | 3, 4 |",
    ],
)
def test_reasons_in_the_writers_own_words(proof):
    kb = KnowledgeBase.parse(SOCRATES)
    assert kb.verify("Mortal(Soc)", proof).valid
    assert not kb.verify("Mortal(Bob)", proof).valid
    slip = re.sub(r"(?<=x[=/])Soc|Soc(?= for)", "Man", proof)
    assert slip == proof or not kb.verify("Mortal(Soc)", slip).valid


@pytest.mark.parametrize("term", ["P(B - A)", "C = B - A", "P(B - 1) | C < B - A"])
def test_a_subtraction_is_no_reason(term):
    kb = KnowledgeBase.parse(f"Q | {term}; ~({term})")
    assert kb.verify("Q", str(kb.prove("Q"))).valid
