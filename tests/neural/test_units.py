"""Single neurons, gates and the single-layer rules."""

import math
import random
from itertools import product

import numpy as np
import pytest

from aiplab.jit import compiled
from aiplab.neural import perceptron
from aiplab.neural.gates import circuit_for


@pytest.mark.parametrize(
    ("activation", "output"),
    [
        ("step", 0),
        ("sign", -1),
        ("linear", -0.5),
        ("sigmoid", 1 / (1 + math.exp(0.5))),
        ("tanh", math.tanh(-0.5)),
        ("ReLU", 0),
    ],
)
def test_one_neuron(cli, activation, output):
    words = ["neuron", "-x", "1,2", "-w", "0.5,-1", "--bias", 1, "--activation", activation]
    result = cli(*words, "--json").json
    assert (result["net"], result["output"]) == (-0.5, pytest.approx(output))
    assert "0.5 × 1 + (-1) × 2 + 1" in cli(*words).out


def test_a_net_that_is_zero_by_hand_fires(cli):
    result = cli("neuron", "-x", "1,1", "-w", "-0.1,-0.2", "--threshold", -0.3, "--json").json
    assert (result["net"], result["output"]) == (0, 1)


@pytest.mark.parametrize(
    ("gate", "outputs"),
    [("and", "0001"), ("OR", "0111"), ("not", "10"), ("nand", "1110"), ("nor", "1000"),
     ("xor", "0110"), ("xnor", "1001"), ("majority", "00010111"), ("parity", "01101001"),
     ("A", "01"), ("true", "1"), ("A & false", "00"), ("x -> y", "1101")],
)  # fmt: skip
def test_gates(cli, gate, outputs):
    table = cli("neuron", gate, "--json").json["truth_table"]
    assert "".join(str(row["output"]) for row in table) == outputs


def test_any_formula_has_a_circuit():
    rng = random.Random(0)
    meanings = {
        "&": lambda a, b: a and b,
        "|": lambda a, b: a or b,
        "->": lambda a, b: not a or b,
        "<->": lambda a, b: a == b,
        "xor": lambda a, b: a != b,
    }

    def formula(depth):
        if not depth:
            name = rng.choice("ABCD")
            return name, lambda values: values[name]
        (left, f), (right, g) = formula(rng.randrange(depth)), formula(depth - 1)
        if rng.random() < 0.2:
            return f"~{right}", lambda values: not g(values)
        word = rng.choice(list(meanings))
        return f"({left} {word} {right})", lambda values: meanings[word](f(values), g(values))

    for _ in range(150):
        text, truth = formula(4)
        circuit = circuit_for(text)
        rows = product([False, True], repeat=len(circuit.inputs))
        expected = [truth(dict(zip(circuit.inputs, row, strict=True))) for row in rows]
        assert circuit.run(circuit.all_rows())[0][:, -1].tolist() == expected, text


@pytest.mark.parametrize("rule", ["perceptron", "delta", "sigmoid", "hebb"])
@pytest.mark.parametrize("gate", ["and", "or", "nand", "majority"])
def test_separable_gates_converge(cli, gate, rule):
    run = cli("perceptron", gate, "--rule", rule, "--json")
    assert (run.status, run.json["converged"], run.json["accuracy"]) == (0, True, 1)
    assert "test_accuracy" not in run.json


@pytest.mark.parametrize("rule", perceptron.RULES)
def test_xor_does_not_converge(cli, rule):
    run = cli("perceptron", "xor", "--rule", rule, "--epochs", 200, "--json")
    assert (run.status, run.json["converged"], run.json["epochs"]) == (1, False, 200)


def test_slow_is_not_inseparable(cli):
    result = cli("perceptron", "slow.csv", "--rate", 1, "--json").json
    assert (result["epochs"], result["weights"], result["bias"]) == (123, [1], -11)
    capped = cli("perceptron", "slow.csv", "--epochs", 100)
    assert capped.status == 1 and "Not converged" in capped.out
    assert "separable" not in capped.out and "would not help" not in capped.out


@pytest.mark.parametrize("rule", ["delta", "sigmoid"])
def test_gradient_rules_follow_their_formulas(cli, rule):
    words = ["--rule", rule, "--rate", 0.2, "--weights", "0.3,-0.1", "--bias", 0.05, "--epochs", 2]
    trace = cli("perceptron", "xor", *words, "--trace", "--json").json["trace"]
    w = np.array([0.3, -0.1, 0.05])
    assert len(trace) == 8
    for line in trace:
        x = np.array([*line["x"], 1])
        y = w @ x if rule == "delta" else 1 / (1 + math.exp(-w @ x))
        change = 0.2 * (line["t"] - y) * x * (1 if rule == "delta" else y * (1 - y))
        w += change
        assert [line["y"], *line["change"], *line["w"]] == pytest.approx([y, *change, *w])


def test_hebb_learns_bipolar_and_in_one_pass(cli):
    result = cli("perceptron", "and", "--rule", "hebb", "--json").json
    assert (result["weights"], result["bias"], result["epochs"]) == ([2, 2], -2, 1)


@pytest.mark.parametrize("gate", ["and", "nand", "majority"])
def test_rounding_does_not_change_the_table(cli, gate):
    whole, tenth = (
        cli("perceptron", gate, "--rate", r, "--trace", "--json").json for r in (1, 0.1)
    )
    assert [line["y"] for line in tenth["trace"]] == [line["y"] for line in whole["trace"]]


def test_trace_and_boundary_are_shown(cli):
    out = cli("perceptron", "and", "--trace").out
    assert " ".join(out.split()[:12]) == "epoch x1 x2 t net y Δw1 Δw2 Δb w1 w2 b"
    assert "Decision boundary" in out and "2 x1 + x2 - 3 = 0" in out
    assert "| 1 | 1 | 1 | 1 | -1 | 0 |" in cli("perceptron", "and", "--format", "markdown").out


def test_delta_rule_finds_a_line(cli, tmp_path):
    (tmp_path / "line.csv").write_text("".join(f"{x},{2.5 * x - 1}\n" for x in range(5)))
    result = cli("perceptron", tmp_path / "line.csv", "--rule", "delta", "--json").json
    assert [*result["weights"], result["bias"]] == pytest.approx([2.5, -1], abs=1e-3)


def test_divergence_gives_advice(cli):
    run = cli("perceptron", "slow.csv", "--rule", "delta", "--rate", 1, "--trace", "--json")
    assert (run.status, run.json["stop"]) == (1, "diverged") and "lower" in run.json["advice"]


def test_a_unit_for_each_class(cli):
    result = cli("perceptron", "fruit.csv", "--rule", "sigmoid", "--epochs", 30, "--json").json
    assert len(result["weights"]) == 3 and result["test_accuracy"] > 0.8


@pytest.mark.parametrize("rule", range(4))
def test_compiled_rules_agree(rule):
    rng = np.random.default_rng(rule)
    x, t = rng.normal(size=(30, 4)), rng.integers(2, size=(30, 2)).astype(float)
    weights = np.zeros((2, 2, 4))
    for form, w in zip((perceptron.present, compiled(perceptron.present)), weights, strict=True):
        form(x, t, np.arange(30), w, rule, 0.05, 0.0, np.zeros((2, 3)))
    assert weights[0].any() and weights[0] == pytest.approx(weights[1], rel=1e-12)
