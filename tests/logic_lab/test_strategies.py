import pytest

from aiplab import InputError, KnowledgeBase
from aiplab.files import locate
from aiplab.prover.classroom import LESSONS

# Unsatisfiable, but with no input refutation.
SQUARE = "P | Q; ~P | Q; P | ~Q"


def west(strategy, **options):
    return KnowledgeBase.load(locate("west.fol")).prove(strategy=strategy, **options)


@pytest.mark.parametrize("name", LESSONS)
def test_each_proves_west_and_its_trace_agrees(name):
    result = west(name, trace=True)
    assert result.verdict == "proved"
    traced = {line.id: line.clause for turn in result.trace for line in turn.new}
    assert traced[result.steps[0].id] == result.steps[0].clause
    assert all(traced.get(line.id, line.clause) == line.clause for line in result.steps)
    assert result.effort == west(name).effort


def test_each_keeps_its_own_restriction():
    assert all(any(not p.parents for p in step.parents) for step in west("input").steps)
    for name in ("set-of-support", "backward"):
        result = west(name)
        supported = {line for line in result.clauses if line.rule == "negated-goal"}
        for step in result.steps:
            assert supported & set(step.parents)
            supported.add(step)
    for step in west("forward").steps:
        assert any(len(p.clause) == 1 and p.clause[0].positive for p in step.parents)


def test_running_dry():
    kb = KnowledgeBase.parse(SQUARE)
    assert kb.prove("P & Q", strategy="input").verdict == "unknown"
    assert kb.prove("P & Q", strategy="breadth-first").verdict == "proved"
    assert kb.prove("R", strategy="set-of-support").verdict == "unknown"
    assert kb.prove("R", strategy="breadth-first").verdict == "not-entailed"


@pytest.mark.parametrize("name", ["forward", "backward"])
def test_derivation_tree(name):
    nodes = {node["fact"]: node for node in west(name).to_json()["derivation"]}
    assert nodes["Criminal(West)"]["from"] == [
        "American(West)", "Weapon(sk1)", "Sells(West, sk1, Nono)", "Hostile(Nono)",
    ]  # fmt: skip
    assert nodes["Hostile(Nono)"]["by"] == "enemies"
    assert "└─ Enemy(Nono, America)" in str(west(name))
    assumed = KnowledgeBase.parse("P -> Q; Q -> R").prove("P -> R", strategy=name)
    assert assumed.derivation is not None


def test_chaining_needs_horn_clauses(cli):
    run = cli("prove", "curiosity.fol", "--strategy", "forward")
    assert run.status == 2 and "loved gives" in run.err
    with pytest.raises(InputError, match="Did you mean backward"):
        west("backwards")


def test_a_contradiction_is_no_proof():
    kb = KnowledgeBase.parse("P; Q; ~Q")
    assert kb.prove("P", strategy="set-of-support").verdict == "inconsistent"


def test_a_tptp_problem_gets_its_status(cli, tmp_path):
    (tmp_path / "a.p").write_text("cnf(a, axiom, p). cnf(b, negated_conjecture, ~p).")
    run = cli("prove", tmp_path / "a.p", "--strategy", "set-of-support")
    assert (run.status, run.out.splitlines()[0]) == (0, "% SZS status Unsatisfiable for a")


def test_table(cli, tmp_path):
    (tmp_path / "kb.fol").write_text(SQUARE)
    run = cli("strategies", tmp_path / "kb.fol", "P & Q", "--json")
    verdicts = {row["strategy"]: row["verdict"] for row in run.json["strategies"]}
    assert run.status == 0
    assert [verdicts[k] for k in ("input", "forward", "shortest")] == [
        "unknown",
        "not-horn",
        "proved",
    ]
    assert "ran dry" in cli("strategies", tmp_path / "kb.fol", "P & Q").out
