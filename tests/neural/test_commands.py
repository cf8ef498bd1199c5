"""Saving and predicting, comparisons, robots, plots and start-up."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from aiplab import MLP
from aiplab.cli import session
from aiplab.display import neural_robots, progress
from aiplab.display.plot import Plot, Series, save_plot, show_plot


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def fruit(cli):
    return cli(
        "backprop", "fruit.csv", "--hidden", 8, "--epochs", 40, "--save", "m.json", "--json"
    ).json


def test_a_saved_network_scores_as_it_did(cli, fruit):
    right = fruit["accuracy"] * fruit["rows"] + fruit["test_accuracy"] * fruit["test_rows"]
    assert cli("predict", "m.json", "fruit.csv", "--json").json["accuracy"] == pytest.approx(
        right / 90
    )
    assert np.trace(fruit["confusion"]) == round(fruit["test_accuracy"] * 18)


@pytest.mark.parametrize(
    "text",
    [
        "150,6.1,8,yellow",
        "150,6.1,8,yellow,lemon",
        "Colour;extra;height cm;width_cm;mass_g\nYELLOW;z;8;6,1;150",
    ],
)
def test_columns_are_matched(cli, fruit, tmp_path, text):
    (tmp_path / "new.csv").write_text(text)
    expected = cli("predict", "m.json", "150,6.1,8,yellow", "--json").json["probabilities"]
    assert cli("predict", "m.json", "new.csv", "--json").json["probabilities"] == expected


def test_a_damaged_model_is_refused(cli, fruit, tmp_path):
    text = (tmp_path / "m.json").read_text()
    record = json.loads(text)
    damaged = [text[:200], "[]", "[" * 10**5]
    for key in record:
        damaged.append(json.dumps({k: v for k, v in record.items() if k != key}))
        damaged += [json.dumps(record | {key: value}) for value in (None, 99, [], [{}])]
    for content in damaged:
        (tmp_path / "bad.json").write_text(content)
        run = cli("predict", "bad.json", "fruit.csv")
        assert run.status == 2 and "bad.json" in run.err, content[:300]


def test_training_goes_on_from_a_saved_network(cli):
    whole = cli("backprop", "xor", "--epochs", 20, "--json").json
    cli("backprop", "xor", "--epochs", 10, "--save", "m.json")
    assert (
        cli("backprop", "xor", "--epochs", 10, "--init", "m.json", "--json").json["layers"]
        == whole["layers"]
    )


def test_the_library_saves_and_loads(cli):
    x = np.random.default_rng(0).normal(5, 2, (50, 2))
    mlp = MLP([4], epochs=5).fit(x, x[:, 0] > 5)
    mlp.save("m.json")
    assert np.array_equal(MLP.load("m.json").predict_proba(x), mlp.predict_proba(x))
    assert (
        cli("predict", "m.json", "9,5", "--json").json["predictions"]
        == mlp.predict([[9, 5]]).tolist()
    )


def test_a_session_keeps_the_network(cli):
    with session.using(session.Session()):
        cli("backprop", "or")
        assert cli("predict", "_", "or", "--json").json["predictions"] == [0, 1, 1, 1]
        assert cli("predict", "0,0", "--csv").out.split("\n")[1].startswith("1,0,")
    assert cli("predict", "0,0").status == 2


def test_the_data_are_never_overwritten(cli, tmp_path):
    (tmp_path / "d.csv").write_text("0,1\n1,0\n")
    assert cli("backprop", "d.csv", "--save", "./d.csv").status == 2
    assert (tmp_path / "d.csv").read_text() == "0,1\n1,0\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("backprop xorr", "Did you mean xor"),
        ("backprop fruit.csv --target frut", "Did you mean fruit"),
        ("backprop xor --hidden two", "layer sizes"),
        ("backprop xor --hidden 2 --weights 1,2", "has 9 weights"),
        ("backprop xor --output softmax", "three or more"),
        ("backprop xor --plot p.gif", ".png or .svg"),
        ("backprop moons.csv --hold-out 1", "below 1"),
        ("perceptron wave.csv", "--rule delta"),
        ("perceptron and --weights 1,x,3", "--weights:1:3"),
        ("neuron -x 1,2 -w 1", "2 inputs but 1"),
        ("compare and --rule delta --hidden 2", "single layers"),
    ],
)
def test_bad_input(cli, words, cause):
    run = cli(*words.split())
    assert run.status == 2 and cause in run.err


def test_comparisons_show_rates_and_overfitting(cli):
    runs = cli("compare", "and", "--rule", "perceptron,delta", "--rate", "0.1,5", "--json").json[
        "runs"
    ]
    assert [run["diverged"] for run in runs] == [False, False, False, True]
    words = ["compare", "moons.csv", "--hidden", 3, "--hidden", "64,64", "--epochs", 300]
    small, large = cli(*words, "--json").json["runs"]
    assert large["errors"][-1] < small["errors"][-1]
    assert large["test_errors"][-1] > max(small["test_errors"][-1], 1.5 * min(large["test_errors"]))


@pytest.mark.parametrize("seed", [0, 1])
def test_the_robots_learn(cli, seed):
    avoid = cli("robot", "avoid", "--seed", seed, "--json").json
    before, after = avoid["before"], avoid["after"]
    assert after["bumps"] < before["bumps"] / 10 and after["explored"] > 0.8 * before["explored"]
    drive = cli("robot", "drive", "--seed", seed, "--json").json
    assert drive["sizes"] == [960, 5, 30]
    assert drive["before"]["departures"] > 10 and drive["after"]["departures"] == 0


@pytest.mark.parametrize("words", ["avoid --rounds 1", "drive --epochs 1"])
def test_the_robots_can_be_watched(cli, monkeypatch, words):
    frames = []
    monkeypatch.setattr(neural_robots, "_play", frames.extend)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert cli("robot", *words.split(), "--watch").status == 0
    assert frames[0].startswith("Before") and frames[-1].startswith("After")
    assert len(set(frames)) == len(frames)
    assert max(len(line) for frame in frames for line in frame.split("\n")) <= 80


def test_terminal_plots(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    show_plot(Plot("[b]t", [Series("up", [0, 1]), Series("gap", [1, np.nan])]), 5)
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "[b]t" and max(map(len, lines)) <= 40
    assert (
        lines[1].startswith("  1 ┤o") and lines[1].endswith("*") and lines[5].startswith("  0 ┤*")
    )
    for values in ([], [0], [2, 2]):
        show_plot(Plot("flat", [Series("s", values)], log_y=True))
        assert "nan" not in capsys.readouterr().out


def test_plot_files(cli, tmp_path):
    pytest.importorskip("matplotlib")
    cli("perceptron", "and", "--plot", "p.png")
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    save_plot(Plot(r"$\oops$", [Series("<a>--$\\x$", [1, 2]), Series("b", [2, 1])]), "p.svg")
    assert ElementTree.parse("p.svg").getroot().tag.endswith("svg")


def test_progress_is_for_terminals(capsys, monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0)
    for terminal in (False, True):
        monkeypatch.setattr(sys.stderr, "isatty", lambda terminal=terminal: terminal)
        monkeypatch.setenv("TERM", "xterm")
        with progress.progress("training", 4) as report:
            report(1, "loss 3")
        out, err = capsys.readouterr()
        assert (out, "loss 3" in err) == ("", terminal)


def test_gates_answer_without_numba():
    script = (
        "import sys; from aiplab.cli.app import execute\n"
        "for words in ('neuron xor', 'perceptron xor', 'backprop xor', 'backprop majority'):\n"
        "    execute(words.split())\n"
        "print('numba' in sys.modules)"
    )
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert out.split()[-1] == b"False"
