"""The language of the REPL and of scripts, through a pipe."""

import json
import random
from pathlib import Path

import pytest

from aiplab import KnowledgeBase
from aiplab.cli.shell import catalogue
from aiplab.cli.shell.arguments import arrange
from aiplab.cli.shell.desk import Desk
from aiplab.cli.shell.expectation import Expectation, look_up
from aiplab.cli.shell.interpreter import Interpreter
from aiplab.cli.shell.words import split
from aiplab.errors import InputError
from aiplab.files import shipped


def last(done):
    return json.loads(done.out.splitlines()[-1])


@pytest.mark.parametrize(
    ("line", "flags", "values"),
    [
        ("prove P(a, b) -> Q --json", ["--json"], ["_", "P(a, b) -> Q"]),
        ("prove --timeout 2 -P | Q", ["--timeout", "2"], ["_", "-P | Q"]),
        ("prove P --json & Q", ["--json"], ["_", "P        & Q"]),
        ('prove ava.fol "P(a)"  # why (', [], ["ava.fol", "P(a)"]),
        ('prove "my kb (1).fol" P', [], ["my kb (1).fol", "P"]),
        ("prove forall x.P(x')", [], ["_", "forall x.P(x')"]),
        ("prove 'mr.smith' = \"a # b\"", [], ["_", "'mr.smith' = \"a # b\""]),
        (r"prove \forall x P(x)", [], ["_", r"\forall x P(x)"]),
        ("verify P or Q proof.txt", [], ["_", "P or Q", "proof.txt"]),
        ("verify proof.txt", [], ["_", "proof.txt"]),
        ("convert new.p", [], ["_", "new.p"]),
        ("convert ava.fol --to tptp", ["--to", "tptp"], ["ava.fol"]),
        ("check rules", [], ["rules"]),
        ("unify P(x, y), P(A, B)", [], ["P(x, y)", "P(A, B)"]),
        ("unify x + 1 2 + y", [], ["x + 1", "2 + y"]),
        ("neuron --weights 1, -1 --bias -1", ["--weights", "1, -1", "--bias", "-1"], []),
        ("bayes query P(A | B, C)", [], ["P(A | B, C)"]),
        ("bayes query n.bif A --given B = yes", ["--given", "B = yes"], ["n.bif", "A"]),
        ("hmm filter m.toml + - +", [], ["m.toml", "+", "-", "+"]),
    ],
)
def test_formulas_need_no_quotes(line, flags, values):
    words = split(line)
    command, used = catalogue.descend([word.text for word in words])
    assert arrange(command, line, words[used:]) == (flags, values)


def test_a_pipe_shows_no_prompts_and_reads_windows_text(pipe):
    done = pipe("\ufefftell p: (P &\r", "  Q)\r", "\r", "% note\r", "PROVE Q\r", "expect proved\r")
    assert done.status == 0 and done.out.startswith("p: P ∧ Q\n") and "aiplab>" not in done.out


@pytest.mark.parametrize(
    "bad",
    [
        "tell R; P(a, b)", "tell R &", "tell R(", "retract nothing", "load missing.fol",
        "load ./ava.fol", "load umbrella.toml", "prove --timeout", "prove P(x)", "!ls", "repl",
        "save /", "hint", "tell",
    ],
)  # fmt: skip
def test_an_error_is_located_and_changes_nothing(pipe, bad):
    done = pipe("tell P(a)", bad, "list --json")
    assert done.status == 2 and done.err.startswith("error: <stdin>:2")
    assert last(done)["statements"] == [{"label": "S1", "formula": "P(a)"}]


def test_the_column_is_the_scripts_own(pipe):
    assert "<stdin>:3:7: expected a formula" in pipe("", "tell (P &", "  Q & & R)").err
    assert "<stdin>:1:18: expected a formula" in pipe("prove --json P & & Q").err


def test_tell_warns_of_a_contradiction(pipe):
    done = pipe("tell a: P", "tell R", "tell b: P -> Q", "list", "tell c: ~Q")
    assert done.err.count("warning") == 1 and "through a, b, c" in done.err
    assert last(pipe("tell P", "tell ~P --json"))["conflict"] == ["S1", "S2"]


def test_undo_walks_back_through_every_change(pipe):
    changes = ["tell P", "load ava.fol", "retract F1, F2", "load west.fol --add", "reset"]
    states = [last(pipe(*changes[:n], "list --json")) for n in range(len(changes))]
    assert [state["size"] for state in states[:4]] == [0, 1, 6, 4]
    for n, state in enumerate(states):
        assert last(pipe(*changes, *["undo"] * (len(changes) - n), "list --json")) == state


def test_the_labs_keep_their_state_until_reset(pipe):
    done = pipe(
        "hmm filter umbrella.toml umbrella", "backprop xor", "reset", "predict 1,0",
        "expect error", "undo", "predict 1,0", "expect predictions.length = 1",
        "hmm filter _ umbrella --resume", "expect posterior.rain = 0.883 ± 0.001",
    )  # fmt: skip
    assert done.status == 0, done.err


def test_save_keeps_labels_comments_and_layout(pipe, write):
    kb = write(
        "kb.fol", "# Title", "Facts:", "a: P   # why a", "b: Q; c: R; d: S", "",
        "e: (P &  # half", "    Q)", "1. forall x T(x)", "goal: Q",
    )  # fmt: skip
    before = kb.read_text()
    assert pipe("load kb.fol", "save").status == 0 and kb.read_text() == before
    done = pipe("load kb.fol", "retract a c e", "tell new: U -> Q  # mine", "save")
    assert done.status == 0, done.err
    assert kb.read_text().splitlines() == [
        "# Title", "# Facts:", "# why a", "b: Q;  d: S", "", "# half", "1. forall x T(x)",
        "goal: Q", "new: U -> Q  # mine",
    ]  # fmt: skip


@pytest.mark.parametrize(
    "sample", sorted(shipped("sample_kbs").glob("*.fol")), ids=lambda p: p.name
)
def test_a_saved_kb_reads_back_without_what_was_retracted(pipe, sample):
    statements = KnowledgeBase.load(sample).statements
    gone = {one.label for one in random.Random(1).sample(statements, (len(statements) + 1) // 2)}
    original = sample.read_text()
    assert pipe(f"load {sample.name}", "retract " + " ".join(gone), "save").status == 0
    saved = KnowledgeBase.load(sample.name).statements
    assert [one.formula for one in saved] == [s.formula for s in statements if s.label not in gone]
    assert sample.read_text() == original


def test_save_respells_other_languages(pipe, write):
    write("a.pl", "% pets", "cat(tom).", "likes(X, fish).", "pet(X) :- cat(X).")
    write("a.p", "fof(a, axiom, ![X]: p(X)). fof(c, conjecture, p(b)).")
    done = pipe(
        "load a.pl", "save b.fol", "load b.fol", "prove pet(tom) & likes(tom, fish)",
        "load a.p", "save", "expect error", "save c.fol", "load c.fol", "prove",
    )  # fmt: skip
    assert done.status == 0, done.err
    assert Path("b.fol").read_text().startswith("% pets\n")


def test_save_spares_a_file_that_was_not_loaded(pipe, write):
    kb = write("kb.fol", "Precious &")
    assert "already there" in pipe("load kb.fol", "tell P", "save kb.fol").err
    assert kb.read_text() == "Precious &\n"
    assert pipe("tell P", "save kb.fol --force").status == 0 and kb.read_text() == "P\n"


def test_a_failed_save_leaves_the_old_file(pipe, write, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    kb = write("kb.fol", "P")
    monkeypatch.setattr("os.fsync", full)
    assert "No space" in pipe("load kb.fol", "tell Q", "save").err
    assert kb.read_text() == "P\n" and list(Path().iterdir()) == [Path("kb.fol")]


DATA = {
    "verdict": "independent", "p": {"yes": 0.284, "very high": 0.5}, "rows": [[0.1, 0.9], [1, 0]],
    "ok": True, "n": 1, "none": None, "answers": [{"x": "Kit"}], "clause": "P(a, b)", "id": "7",
}  # fmt: skip


def holds(text):
    claim = Expectation.read(text, DATA)
    return claim.holds(look_up(DATA, claim.field))


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("independent", "proved"), ("not-entailed", "disproved"), ("ok", "n"),
        ("verdict != proved", "verdict != independent"), ("p.yes = 0.284", "p.yes = 0.2841"),
        ("p.yes=.28 ± 0.005", "p.yes = 0.28 +- 0.003"), ("n = 1.0", "n = true"),
        ("p.yes = 0.28 within 2%", "p.yes = 0.28 +/- 1 %"), ("n >= 1", "n > 1"),
        ('p."very high" ≤ 0.5', 'p["very high"] < 0.5'), ("rows[-1][0] = 1", "rows.0.0 = 1"),
        ("rows[0] = [0.11, 0.9] ± 0.02", "rows[0] = [0.1] ± 1"), ("ok = true", "ok = 1"),
        ("none = null", "none = 0"), ("answers.length = 1", "answers.length != 1"),
        ("answers contains {x: Kit}", "answers contains {x: Tom}"), ("id = 7", "id = 8"),
        ('answers = [{"x": "Kit"}]', "answers = []"), ("clause = P(a, b)", 'clause = "P(a)"'),
    ],
)  # fmt: skip
def test_expectations(true, false):
    assert holds(true) and not holds(false)


@pytest.mark.parametrize(
    "text",
    [
        "p.no != 1", "rows[2] = 1", "n =", "n != 0,5", "n < x", "rows > 1", "n > 0 ± 1", "n ≈ 1",
        "verdict != provd", "n 1", "n != nan", "n = __import__('os')",
    ],
)  # fmt: skip
def test_an_unclear_expectation_is_an_error(text):
    with pytest.raises(InputError):
        holds(text)


@pytest.mark.parametrize(
    ("lines", "status"),
    [
        (["prove P"], 0),
        (["prove Q"], 1),
        (["prove Q", "expect independent"], 0),
        (["prove Q", "expect steps.length <= 5"], 1),
        (["prove Q", "expect proved", "prove P", "expect proved"], 1),
        (["prove P", "prove P(", "expect proved"], 2),
        (["prove P &", "expect error"], 0),
        (["prove P", "expect error"], 1),
        (["tell ~P", "prove Q"], 4),
        (["perceptron xor", "expect converged = false"], 0),
        (["quit", "prove Q"], 0),
        (["tell forall x (f(x) > x)", "prove Q --timeout 0.05"], 3),
        (["tell forall x (f(x) > x)", "prove Q --timeout 0.05", "expect verdict != proved"], 3),
        (["tell forall x (f(x) > x)", "prove Q --timeout 0.05", "expect unknown"], 0),
    ],
)
def test_exit_status(pipe, lines, status):
    assert pipe("tell P", *lines).status == status


def test_help_lists_every_command(pipe):
    listed = {line.split()[0] for line in pipe("help").out.splitlines() if line[:2] == "  "}
    assert listed >= set(catalogue.NAMES)
    assert "Example:" in pipe("help bayes query").out


def test_undo_takes_back_each_tell_with_its_names():
    desk = Desk()
    lines = ["tell P(A)", "tell Q(A); goal: Q(A)", "tell R(A)", "undo", "undo", "tell Q(A, B)"]
    assert not Interpreter(desk).run([*lines, "retract S1", "tell P", "undo", "undo"])
    assert [str(one) for one in desk.kb.statements] == ["S1: P(A)", "S2: Q(A, B)"]
    assert not desk.kb.goals and desk.document.text("kb.fol") == "P(A)\nQ(A, B)\n"


def test_a_line_runs_on_after_a_connective():
    desk = Desk()
    lines = ["tell g(X) :-  # a rule", "  p(X),", "  q(X).", "tell p(a) &", "q(a)", "?- g(x)"]
    assert not Interpreter(desk).run(lines)
    assert desk.last()["answers"] == [{"x": "a"}]
