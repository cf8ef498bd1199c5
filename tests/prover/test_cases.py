import tomllib
from pathlib import Path

import pytest

from aiplab import KnowledgeBase
from aiplab.files import shipped

CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text("utf-8"))["case"]
STATUS = {"proved": 0, "disproved": 1, "independent": 1, "inconsistent": 4}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, cli, tmp_path):
    (tmp_path / "kb.fol").write_text(case["kb"], "utf-8")
    run = cli("prove", tmp_path / "kb.fol", case["goal"], "--json")
    if "error" in case:
        assert run.status == 2
        assert all(part in run.err for part in case["error"]), run.err
        return
    assert (run.json["verdict"], run.status) == (case["verdict"], STATUS[case["verdict"]])
    if "steps" in case:
        assert len(run.json["steps"]) == case["steps"]
    assert (run.json["countermodel"] is not None) == (run.status == 1)


def test_ava_as_in_the_book(cli):
    result = cli("prove", "ava.fol", "Likes(Ava,Watermelon)", "--json").json
    assert [one["id"] for one in result["clauses"]] == ["C3", "C4", "C6", "C7"]
    assert result["clauses"][-1]["clause"] == "¬Likes(Ava, Watermelon)"
    assert [one["id"] for one in result["steps"]] == ["C8", "C9", "C10"]
    assert result["steps"][0]["unifier"] == {"x": "Ava", "y": "Watermelon"}
    assert result["steps"][-1]["clause"] == "□"


def test_ava_without_the_fact_goes_through_the_rule(cli):
    result = cli("prove", "ava.fol", "Fruit(Watermelon)", "--without", "F2", "--json").json
    assert len(result["steps"]) == 3
    assert "F5" in [one["label"] for one in result["clauses"]]


def test_an_order_with_no_maximum_proves_nothing():
    kb = KnowledgeBase.parse(
        "Less(x,y) & Less(y,z) -> Less(x,z); ~Less(x,x); forall x exists y Less(x,y)"
    )
    assert kb.prove("Rich(Ann)", timeout=0.3).verdict in ("unknown", "independent", "not-entailed")


SAMPLES = "barber curiosity dreadbury group kinship knights marcus steamroller west wumpus zebra"


@pytest.mark.parametrize("name", SAMPLES.split())
def test_sample_goals_follow(name):
    kb = KnowledgeBase.load(shipped("sample_kbs") / f"{name}.fol")
    assert {kb.prove(goal, timeout=60).verdict for goal in kb.goals} == {"proved"}


def test_two_sets_are_shown_equal_by_their_members():
    kb = KnowledgeBase.parse("""
        forall a b (Within(a, b) <-> forall x (In(x, a) -> In(x, b)))
        forall a b (a = b <-> Within(a, b) & Within(b, a))
        In(x, Cup(y, z)) <-> In(x, y) | In(x, z)
        In(x, Cap(y, z)) <-> In(x, y) & In(x, z)
    """)
    goal = "forall a b c Cap(a, Cup(b, c)) = Cup(Cap(a, b), Cap(a, c))"
    assert kb.prove(goal, timeout=60).verdict == "proved"


def test_a_countermodel_merges_only_the_names_that_it_must():
    rule = "Parent(z, x) & Parent(z, y) & x != y -> Sibling(x, y)"
    kb = KnowledgeBase.parse(f"Parent(Tom, Bob); Parent(Tom, Liz); Cat(Kit); {rule}")
    result = kb.prove("Sibling(Bob, Liz)")
    assert result.countermodel.constants == {"Tom": "Tom", "Bob": "Bob", "Liz": "Bob", "Kit": "Kit"}
    assert "distinct(Bob, Liz)" in result.notes[0]
    assert KnowledgeBase.parse("Clark = Superman; P(Lois); Q(Lois)").prove("P(Clark)").notes == []


def test_a_number_is_an_object_of_its_own_in_a_model():
    model = KnowledgeBase.parse("Age(Bob) = 15; Age(x) >= 18 -> Adult(x)").check().model
    assert sorted(model.objects) == ["15", "18", "Bob"]


def test_a_group_need_not_be_commutative():
    kb = KnowledgeBase.load(shipped("sample_kbs") / "group.fol")
    result = kb.prove("forall x y (times(x, y) = times(y, x))", timeout=60)
    assert (result.verdict, len(result.countermodel.objects)) == ("independent", 6)


@pytest.mark.parametrize(
    ("text", "goal", "verdict"),
    [
        ("", "2 + 2 = 4", "proved"),
        ("", "2 * 3 < -1", "disproved"),
        ("", "1 = 2", "disproved"),
        ("", "10 - 3 - 2 = 5 & 1 + 2 * 3 = 7 & 3 >= 3", "proved"),
        ("Age(Ada) = 36", "Age(Ada) + 1 > 36", "proved"),
        ("Age(Ada) = 36", "Age(Ada) = 37", "disproved"),
        ("Age(Ada, 36)", "Age(Ada, 37)", "independent"),
        ("A = 1; A = 2", "P", "inconsistent"),
        ("forall x x = A; P(1); P(2)", "Q", "inconsistent"),
        ("N(0); N(x) -> N(x + 1)", "N(5)", "proved"),
        ("Born(Ada, 1990); Born(x, y) & y < 1900 -> Dead(x)", "Dead(Ada)", "independent"),
        ("Age(Ada) = 15; Age(x) >= 18 -> Adult(x)", "Adult(Ada)", "independent"),
        ("Died(Ada, 52); Died(x, y) & z > y -> Dead(x, z)", "Dead(Ada, 40)", "independent"),
        ("N(0); x > 0 & N(x - 1) -> N(x)", "N(-2)", "independent"),
        ("x < 3 -> x < 3; forall x exists y R(x, y)", "P", "independent"),
        # All true of the integers, so no countermodel may be offered.
        ("", "forall x (x < x + 1)", "unknown"),
        ("", "forall x y (x + y = y + x)", "unknown"),
        ("A < 3", "A < 4", "unknown"),
        ("P(x) -> x < 3; P(A)", "A < 4", "unknown"),
        ("", "exists x (x * x = 49)", "unknown"),
        ("x > 3 -> Big(x); x <= 3 -> Small(x)", "Big(A) | Small(A)", "unknown"),
        ("A <= 3; A >= 3; P(3)", "P(A)", "unknown"),
    ],
)
def test_arithmetic(text, goal, verdict):
    assert KnowledgeBase.parse(text).prove(goal, timeout=2).verdict == verdict
