import pytest

from aiplab import InputError, KnowledgeBase
from aiplab.files import shipped
from aiplab.logic.clause_form import clause_form
from aiplab.prover.problem import Problem
from aiplab.prover.saturation import REFUTED, RUNNING, Search
from aiplab.prover.schedule import Schedule
from aiplab.prover.strategy import Strategy


def test_tell_and_retract():
    kb = KnowledgeBase.parse("rule: Cat(x) -> Pet(x)")
    assert kb.prove("Pet(Tom)").verdict == "independent"
    kb.tell("Cat(Tom)")
    assert kb.prove("Pet(Tom)").verdict == "proved"
    before = kb.copy()
    kb.retract("rule")
    assert kb.prove("Pet(Tom)").verdict == "independent"
    kb.retract("Cat(Tom)")
    assert (len(kb), before.prove("Pet(Tom)").verdict) == (0, "proved")
    assert kb.tell("Cat(Tom, Kit)")


def test_a_failed_tell_changes_nothing():
    kb = KnowledgeBase.parse("Cat(Tom)")
    with pytest.raises(InputError):
        kb.tell("Dog(Rex); Cat(Tom, Kit)")
    assert len(kb) == 1 and "Dog" not in kb.symbols


def test_made_up_names_give_way_to_the_users():
    kb = KnowledgeBase.parse("exists x Red(x)")
    assert kb.prove("exists y Red(y)").verdict == "proved"
    assert kb.prove("Red(sk1)").verdict == "independent"
    kb.tell("~Red(sk2); ~Red(sk3)")
    assert kb.prove("exists y Red(y)").verdict == "proved"


def test_a_variable_and_a_constant_of_one_name_stay_apart():
    result = KnowledgeBase.parse("forall a P(a, b); Q(a)").prove("P(c, b)")
    assert [str(literal) for literal in result.clauses[0].clause] == ["P(a2, b)"]


def test_notes_on_likely_slips():
    kb = KnowledgeBase.parse("Likes(Ava, Tom); Cat(tom)")
    assert "Did you mean Tom?" in kb.notes[0]
    assert "Did you mean Likes?" in kb.prove("Like(Ava, Tom)").notes[0]


def test_a_contradiction_that_the_proof_does_not_touch_is_reported():
    assert KnowledgeBase.parse("A; P(x) -> Q(x); P(B); ~Q(B)").prove("A").verdict == "inconsistent"


def test_a_search_stops_at_its_memory_limit():
    text = "T(i(x, y)) & T(x) -> T(y); T(i(i(i(x, y), z), i(i(z, x), i(u, x))));"
    text += "~T(i(i(A, B), i(i(B, C), i(A, C))))"
    schedule = Schedule(Problem(KnowledgeBase.parse(text).clause_forms()[0]))
    schedule.max_memory = 20_000
    assert schedule.run(10**12) is None
    assert schedule.exhausted and schedule.out_of_memory


def test_a_unifier_of_exponential_size_is_given_up():
    left = ", ".join(f"x{i + 1}" for i in range(60))
    right = ", ".join(f"f(x{i}, x{i})" for i in range(60))
    kb = KnowledgeBase.parse(f"Same(y, y); Same(g({left}), g({right})) -> Big(x60)")
    assert kb.prove("exists x Big(x)", timeout=1).verdict in ("unknown", "proved")


def test_set_of_support_may_use_any_literal_of_an_axiom():
    kb = KnowledgeBase.load(shipped("sample_kbs") / "west.fol")
    forms, names = kb.clause_forms(kb.goals[0])
    problem = Problem(forms, clause_form(kb.goals[0], names, negated=True))
    assert Search(problem, Strategy(support=True)).run(10**6) == REFUTED


@pytest.mark.parametrize(("holes", "status"), [(6, REFUTED), (13, RUNNING)])
def test_hard_case_splits_keep_to_their_budget(holes, status):
    birds = range(holes + 1)
    lines = [" | ".join(f"P{b}_{h}" for h in range(holes)) for b in birds]
    lines += [f"~P{a}_{h} | ~P{b}_{h}" for b in birds for a in range(b) for h in range(holes)]
    problem = Problem(KnowledgeBase.parse("\n".join(lines)).clause_forms()[0])
    search = Search(problem, Strategy(split="made"))
    assert search.run(1_500_000) == status and search.work < 2_000_000
