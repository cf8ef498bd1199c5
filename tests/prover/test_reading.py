import random

import pytest
from random_logic import random_formula

from aiplab import InputError, KnowledgeBase
from aiplab.logic.reader import read, read_formula
from aiplab.logic.tptp import read_tptp
from aiplab.logic.tptp_writer import tptp_formula


def formulas(text, **options):
    return [str(statement.formula) for statement in read(text, **options).statements]


SPELLINGS = {
    "¬P": ["{} P", r"¬ ~ ! - not \neg \lnot NOT"],
    "P ∧ Q": ["P {} Q", r"∧ & && ^ /\ and \land \wedge AND"],
    "P ∨ Q": ["P {} Q", r"∨ | || \/ or v \lor \vee Or"],
    "P ⊕ Q": ["P {} Q", "⊕ xor"],
    "P → Q": ["P {} Q", r"→ ⇒ ⊃ -> => ==> implies \to \rightarrow \implies"],
    "Q → P": ["P {} Q", "← <- :-"],
    "P ↔ Q": ["P {} Q", r"↔ ⇔ ≡ <-> <=> iff \leftrightarrow \iff"],
    "∀x P(x)": ["{} x P(x)", r"∀ forall all \forall"],
    "∃x P(x)": ["{} x. P(x)", r"∃ exists \exists"],
    "A ≠ B": ["A {} B", "!= ≠"],
}


@pytest.mark.parametrize("meaning", SPELLINGS)
def test_spellings(meaning):
    pattern, spellings = SPELLINGS[meaning]
    for spelling in spellings.split():
        assert formulas(pattern.format(spelling)) == [meaning], spelling


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("~A & B | C -> D <-> E", ["((¬A ∧ B) ∨ C → D) ↔ E"]),
        ("A | B xor C", ["(A ∨ B) ⊕ C"]),
        ("P->Q<->R", ["(P → Q) ↔ R"]),
        ("forall a, b: R(a, b)", ["∀a ∀b R(a, b)"]),
        ("forall u v w R(u, v, w)", ["∀u ∀v ∀w R(u, v, w)"]),
        ("∀x, P(x)", ["∀x P(x)"]),
        ("∀x:-P(x)", ["∀x ¬P(x)"]),
        ("A & forall x P(x) -> Q(x)", ["A ∧ ∀x (P(x) → Q(x))"]),
        ("~exists x P(x) & Q(x)", ["¬∃x (P(x) ∧ Q(x))"]),
        ("forall x (exists x P(x) -> Q(x))", ["∀x (∃x P(x) → Q(x))"]),
        ("(forall x P(x) -> Q(x)) & A", ["∀x (P(x) → Q(x)) ∧ A"]),
        ("P(x1, x')", ["∀x1 ∀x' P(x1, x')"]),
        ("A\n-B", ["A", "¬B"]),
        ("A &\nB\n\n| C\nD", ["(A ∧ B) ∨ C", "D"]),
        ("A\nv B", ["A ∨ B"]),
        ("A\nv(B)", ["A", "v(B)"]),
        ("A. B; C.\r\nD\rE", ["A", "B", "C", "D", "E"]),
        ("Facts:\nF1: A\n(2) B", ["A", "B"]),
        ("Likes(all, not)", ["Likes('all', 'not')"]),
        ("Visits('mr.smith', 'x')", ["Visits('mr.smith', 'x')"]),
        ("P(007) & A<-1", ["P(7) ∧ A < -1"]),
        ("Likes(Zoe\u0308, बिल्ली)", ["Likes(Zoë, बिल्ली)"]),
        ("{}", ["false"]),
        ("p(X) :- q(X, _), r(_).", ["∀X ∀_2 ∀_3 (q(X, _2) ∧ r(_3) → p(X))"]),
    ],
)
def test_readings(text, meaning):
    assert formulas(text) == meaning


@pytest.mark.parametrize("text", ["P([])", "P([A, [B] | C])", "P([(1 + 2)])", "[A] = [B, C]"])
def test_lists_print_back(text):
    assert formulas(text) == [text]


def test_in_prolog_only_capitals_are_variables():
    assert formulas("on(x, Y).", prolog=True) == ["∀Y on('x', Y)"]


@pytest.mark.parametrize(
    ("text", "noted"),
    [
        ("forall x P(x) -> A", True),
        ("~forall x P(x) & A", True),
        ("forall x (P(x)) -> Q(x)", True),
        ("forall x P(x) & A", False),
        ("forall x (P(x)) -> A", False),
        ("forall x P(x) -> Q(x)", False),
    ],
)
def test_a_note_shows_a_reading_that_matters(text, noted):
    assert bool(read(text).notes) == noted


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("A &", "1:4", "ends too soon"),
        ("A\nP(B, )", "2:6", "expected a term"),
        ("(A]", "1:3", "1:1"),
        ("My knowledge base\nA", "1:4", "opens with #"),
        ("A, B", "1:2", "comma"),
        ("A ? B", "1:3", "no meaning"),
        ("P(1.5)", "1:3", "not an integer"),
        ("mr.smith = A", "1:3", "dot"),
        ("forall (P)", "1:1", "no variable"),
        ("forall x x(A)", "1:10", "variable"),
        ("P(x) -> P(x-1)", "1:11", "subtraction"),
        ("5-3 = 2", "1:1", "subtraction"),
        ("-x < 3", "1:2", "negate"),
        ("A <- B <- C", "1:8", "two readings"),
        ("p :- q; r.", "1:7", "could mean"),
        ("Likes(Ava, x) :- Fruit(x).", "1:1", "Ava is a variable"),
        ("F1:", "1:1", "no formula"),
        ("(" * 10_000 + "A" + ")" * 10_000, "1:1001", "limit"),
        ("~" * 10_000 + "A", "1:1", "limit"),
        (" -> ".join(["A"] * 10_000), "1:3", "limit"),
        ("P(" + " + ".join(["1"] * 10_000) + ")", "1:1", "limit"),
        ("∃!x " * 50 + "P(x)", "1:33", "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_place_and_cause(text, place, words):
    with pytest.raises(InputError) as caught:
        read(text, "kb.fol")
    assert str(caught.value).startswith(f"kb.fol:{place}")
    assert words in str(caught.value)


def test_nesting_just_below_the_limit_works():
    deep = "f(" * 990 + "A" + ")" * 990
    kb = KnowledgeBase.parse(f"P({deep})\n" + "~(" * 490 + "Q" + ")" * 490)
    assert kb.prove(f"P({deep}) & Q", timeout=60).verdict == "proved"


def test_formulas_print_back_in_both_languages():
    rng = random.Random(1)
    for _ in range(400):
        formula = random_formula(rng, 5)
        assert read_formula(str(formula)) == formula
        text = tptp_formula(formula)
        assert tptp_formula(read_tptp(f"fof(a, axiom, {text}).").statements[0].formula) == text


def test_scrambled_text_is_read_or_refused():
    rng = random.Random(2)
    tokens = "P Q(x) x y A ( ) [ ] { } , . : ; \n & | v -> <- :- ~ - = < + 1 ∀ ∃ ! all goal ' #"
    refused = 0
    for _ in range(3000):
        text = " ".join(rng.choices(tokens.split(" "), k=rng.randint(1, 7)))
        try:
            statements = read(text).statements
        except InputError as error:
            refused += 1
            assert error.place.line >= 1
        else:
            assert all(read_formula(str(one.formula)) == one.formula for one in statements), text
    assert 0 < refused < 3000


def test_tptp_connectives_and_names():
    reading = read_tptp(
        "fof('a b', axiom, (p <= q) & (p <~> q) & (p ~| q) & (p ~& 'q'), file('x', y), [a:b]).\n"
        "/* note */ cnf(2, negated_conjecture, ~ 'R s'(X) | X != \"o\" | $false).\n"
        "fof(c, conjecture, ? [X, Y] : X = Y)."
    )
    assert [str(one) for one in reading.statements + reading.goals] == [
        "'a b': (q → p) ∧ (p ⊕ q) ∧ ¬(p ∨ q) ∧ ¬(p ∧ q)",
        "2: ∀X (¬'R s'(X) ∨ X ≠ \"o\" ∨ false)",
        "c: ∃X ∃Y (X = Y)",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("tff(a, type, p: $o).", "1:1: tff is a typed dialect"),
        ("fof(a, axiom, p(X)).", "1:17: no quantifier binds X"),
        ("fof(a, axiom, p & q | r).", "needs brackets"),
        ("fof(a, axiom, $less(1, 2)).", "typed dialects"),
        ("fof(a, wish, p).", "role wish"),
        ("fof(a, axiom, p", "not finished"),
        ("include('nowhere.ax').", "cannot find"),
        ("fof(a, axiom, " + "(" * 10_000 + "~" * 10_000 + "p" + ")" * 10_000 + ").", "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_tptp_errors(text, words):
    with pytest.raises(InputError) as caught:
        read_tptp(text)
    assert words in str(caught.value)


def test_includes(tmp_path, monkeypatch):
    (tmp_path / "library").mkdir()
    (tmp_path / "library" / "far.ax").write_text("fof(a, axiom, a). fof(b, axiom, b).")
    (tmp_path / "near.ax").write_text("include('far.ax', [b]).")
    (tmp_path / "main.p").write_text("include('near.ax'). include('near.ax').")
    monkeypatch.setenv("TPTP", str(tmp_path / "library"))
    assert [one.label for one in KnowledgeBase.load(tmp_path / "main.p").statements] == ["b"]
    (tmp_path / "near.ax").write_text("include('main.p').")
    with pytest.raises(InputError, match=r"cycle: main\.p → near\.ax → main\.p"):
        KnowledgeBase.load(tmp_path / "main.p")


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("(∀x)(∃y) Loves(x,y)", "∀x ∃y Loves(x, y)"),
        ("∀x∃yLoves(x,y)", "∀x ∃y Loves(x, y)"),
        ("∀xP(x)", "∀x P(x)"),
        ("∀xPos(Left(xPos))", "∀xPos Left(xPos)"),
        ("exists(x)(P(x))", "∃x P(x)"),
        ("for all x, there exists y R(x, y)", "∀x ∃y R(x, y)"),
        ("∀x, man(x) → mortal(x)", "∀x (man(x) → mortal(x))"),
        ("∀a,b(a = b)", "∀a ∀b (a = b)"),
        ("∀ m c Mother(c) = m", "∀m ∀c (Mother(c) = m)"),
        ("forall a b (P(a, b))", "∀a ∀b P(a, b)"),
        ("∀x p (x)", "∀x p(x)"),
        ("∄x P(x)", "¬∃x P(x)"),
        ("(a) A V Rain()", "A ∨ Rain"),
        ("(A) V B", "A ∨ B"),
        ("{{P, Q}, {~P}}", "(P ∨ Q) ∧ ¬P"),
        ("Likes(_, Ann)", "∀_1 Likes(_1, Ann)"),
        ("P([1 + 2] * 3)", "P((1 + 2) * 3)"),
        ("Member(A, '[|]'(A, '[]'))", "Member(A, [A])"),
    ],
)
def test_other_notations(text, meaning):
    assert formulas(text) == [meaning]
    assert formulas(meaning) == [meaning]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        (":- dynamic p/1.\np(X) :- a(X), b ; c(X).", "∀X ((a(X) ∧ b) ∨ c(X) → p(X))"),
        ("p(X) :- a(X), (b ; fail).", "∀X (a(X) ∧ (b ∨ false) → p(X))"),
        ("p(N, M) :- M is N-1, M =\\= 2.", "∀N ∀M (M = N - 1 ∧ M ≠ 2 → p(N, M))"),
        ("p(X) :- X \\= a, dif(X, b).", "∀X (X ≠ a ∧ X ≠ b → p(X))"),
        ("m(X, [a, X|T]).", "∀X ∀T m(X, [a, X | T])"),
    ],
)
def test_prolog(text, meaning):
    assert formulas(text, prolog=True) == [meaning]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("∀x (Fx → Gx)", "F(x)"),
        ("ForAll(x, Implies(P(x), Q(x)))", "no quantifier"),
        ("{P, {Q}}", "both clauses and literals"),
        ("Goals:\nP\nQ", "taken as true"),
        ("p(N) :- q(N-1).", "subtraction"),
        ("p :- q, !.", "cut"),
        ("p(X) :- X.", "is a variable"),
        ("p :- \\+ q.", "negation as failure"),
        ("[~P, Q]", "comma"),
        ("P(())", "one term"),
    ],
)
def test_what_would_be_misread_is_refused(text, words):
    with pytest.raises(InputError) as caught:
        read(text)
    assert words in str(caught.value)


@pytest.mark.parametrize("label", ["Query:", "Conclusion:", "prove:", "goal2:", "?-"])
def test_a_goal_under_another_name_is_no_premise(label):
    kb = KnowledgeBase.parse(f"a -> b\n{label} b")
    assert kb.prove("b").verdict == kb.prove().verdict == "independent"


def test_such_a_label_stays_a_premise_through_convert():
    kb = KnowledgeBase.parse("fof(conclusion, axiom, p).", language="tptp")
    assert len(KnowledgeBase.parse(kb.convert("fol"))) == 1


@pytest.mark.parametrize("text", ["∀x (∃y Owns(x,y) ∧ Dog(y) → Happy(x))", "- P", "p :- a \\= b."])
def test_a_likely_misreading_gets_a_note(text):
    assert read(text).notes
