import random
from itertools import product

import pytest

from aiplab import KnowledgeBase
from aiplab.files import locate


def check(text):
    return KnowledgeBase.parse(text).check()


def test_model_and_redundancy(cli):
    run = cli("check", "ava.fol", "--json")
    assert (run.status, run.json["verdict"]) == (0, "consistent")
    assert run.json["model"]["predicates"]["Likes"] == [["Ava", "Watermelon"]]
    assert run.json["redundant"] == [{"label": "F2", "follows_from": ["F3", "F4", "F5"]}]


def test_conflict(cli, tmp_path):
    path = tmp_path / "birds.fol"
    path.write_text(
        "fly: Bird(x) -> Flies(x)\nCat(Tom)\nkind: Penguin(x) -> Bird(x)\n"
        "walk: Penguin(x) -> ~Flies(x)\npingu: Penguin(Pingu)\nBird(Tweety)"
    )
    run = cli("check", path, "--json")
    assert (run.status, run.json["conflict"]) == (4, ["fly", "kind", "walk", "pingu"])
    assert run.json["minimal"] and run.json["steps"][-1]["clause"] == "□"
    assert cli("check", path, "--without", "fly").status == 0


def test_only_one_of_two_equivalent_statements_is_redundant():
    found = check("a: P -> Q; b: ~Q -> ~P; c: R | ~R").to_json()["redundant"]
    assert {one["label"]: one["follows_from"] for one in found} == {"b": ["a"], "c": []}


@pytest.mark.parametrize("seed", range(20))
def test_against_truth_tables(seed):
    rng = random.Random(seed)
    clauses = {
        f"L{k}": [(rng.random() < 0.5, i) for i in rng.sample(range(4), rng.randint(1, 2))]
        for k in range(7)
    }

    def models(labels):
        rows = product([False, True], repeat=4)
        return [r for r in rows if all(any(r[i] == s for s, i in clauses[m]) for m in labels)]

    lines = [m + ": " + "|".join(f"{'~' * (not s)}P{i}" for s, i in c) for m, c in clauses.items()]
    data = check("\n".join(lines)).to_json()
    assert (data["verdict"] == "consistent") == bool(models(clauses))
    if conflict := set(data["conflict"]):
        assert not models(conflict)
        assert all(models(conflict - {label}) for label in conflict)
    else:
        kept = set(clauses) - {one["label"] for one in data["redundant"]}
        assert models(kept) == models(clauses)
        assert all(models(kept - {label}) != models(kept) for label in kept)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Likes(Ava, Tea); Likes(Bob, Tea); Liks(Cy, Tea)", "spelling"),
        ("Man(Socrates); Wise(Socrates); Old(Socartes)", "spelling"),
        ("Man(Socrates); Wise(socrates)", "spelling"),
        ("Man(Plato); Human(x) -> Mortal(x)", "never-true"),
        ("exists x (Cat(x) -> Black(x))", "exists-implies"),
        ("forall x y (Cat(x) | Dog(x))", "unused-variable"),
        ("Cat(Tom); Cat(x) -> Pet(y)", "loose-variable"),
    ],
)
def test_typos(text, kind):
    assert [slip.kind for slip in check(text).typos] == [kind]


@pytest.mark.parametrize("name", ["ava", "curiosity", "kinship", "marcus", "west", "wumpus"])
def test_samples_have_no_typos(name):
    assert KnowledgeBase.load(locate(f"{name}.fol")).check(timeout=0.3).typos == []


def test_only_infinite_models():
    kb = KnowledgeBase.parse(
        "L(x, y) & L(y, z) -> L(x, z); ~L(x, x); forall x exists y L(x, y)",
    )
    assert kb.check(timeout=0.5).verdict in ("unknown", "consistent")
    assert kb.prove("Rich(Ann)", timeout=0.5).verdict in ("unknown", "not-entailed", "independent")
    assert kb.ask("Rich(x)", timeout=0.5).answers == []
