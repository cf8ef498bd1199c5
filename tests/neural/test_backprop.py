"""The trainer, against finite differences, scikit-learn and its own printed working."""

import math
import re
from itertools import product

import numpy as np
import pytest

from aiplab import MLP, InputError
from aiplab.neural.network import Network
from aiplab.neural.settings import HIDDEN
from aiplab.neural.trainer import Rule, Trainer

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
HEADS = [*product(HIDDEN, ["squared"]), ("sigmoid", "cross-entropy"), ("softmax", "cross-entropy")]
FUNCTIONS = {
    "linear": lambda z: z,
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": np.tanh,
    "relu": lambda z: np.where(z > 0, z, 0),
    "softmax": lambda z: np.exp(z) / np.exp(z).sum(axis=1, keepdims=True),
}


def problem(hidden, output, rows=6):
    rng = np.random.default_rng(1)
    network = Network.random((3, 5, 4, 3), hidden, output, rng)
    return network, rng.normal(size=(rows, 3)), np.eye(3)[rng.integers(3, size=rows)]


def mean_loss(network, flat, x, t, loss, decay=0.0):
    layers = network.layers(flat)
    for depth, (w, b) in enumerate(layers, 1):
        x = FUNCTIONS[network.output if depth == len(layers) else network.activation](x @ w.T + b)
    if loss == "squared":
        errors = 0.5 * (t - x) ** 2
    else:
        errors = -t * np.log(x) - (0 if network.output == "softmax" else (1 - t) * np.log(1 - x))
    return errors.sum() / len(x) + 0.5 * decay * sum((w**2).sum() for w, _ in layers)


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize("rows", [1, 6])
@pytest.mark.parametrize("hidden", HIDDEN)
@pytest.mark.parametrize(("output", "loss"), HEADS)
def test_gradients_match_finite_differences(hidden, output, loss, rows, compile):
    network, x, t = problem(hidden, output, rows)
    start = network.weights.copy()
    slopes = [
        mean_loss(network, start + nudge, x, t, loss, 0.1)
        - mean_loss(network, start - nudge, x, t, loss, 0.1)
        for nudge in 1e-6 * np.eye(len(start))
    ]
    # Compiled, this is the single precision that real tables use, with its own exp and tanh.
    precision, near = ("float32", 1e-5) if compile else ("float64", 1e-7)
    trainer = Trainer(network, Rule("sgd", 1, rows, loss, decay=0.1), precision)
    if compile:
        trainer.compile()
    error = trainer.learn(x.astype(precision), t.astype(precision), np.arange(rows))
    assert error / rows == pytest.approx(mean_loss(network, start, x, t, loss), abs=near)
    assert start - network.weights == pytest.approx(np.array(slopes) / 2e-6, abs=near)


@pytest.mark.filterwarnings("ignore:Stochastic")
@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize(("solver", "momentum"), [("sgd", 0), ("sgd", 0.9), ("adam", 0)])
def test_optimisers_move_as_scikit_learns_do(solver, momentum, compile):
    peer = pytest.importorskip("sklearn.neural_network").MLPClassifier(
        (5, 4), "tanh", solver=solver, alpha=0, batch_size=8, learning_rate_init=0.02,
        momentum=momentum, nesterovs_momentum=False, shuffle=False, warm_start=True, max_iter=3,
    )  # fmt: skip
    network, x, t = problem("tanh", "softmax", 20)
    peer.fit(x, t.argmax(axis=1))
    peer.coefs_ = [w.T.copy() for w, _ in network.layers()]
    peer.intercepts_ = [b.copy() for _, b in network.layers()]
    peer.fit(x, t.argmax(axis=1))
    trainer = Trainer(network, Rule(solver, 0.02, 8, "cross-entropy", momentum), "float32")
    if compile:
        trainer.compile()
    for _ in range(3):
        trainer.learn(x.astype("float32"), t.astype("float32"), np.arange(20))
    assert network(x) == pytest.approx(peer.predict_proba(x), abs=1e-4)


def test_the_one_step_example(cli):
    words = ["one_step.csv", "--init", "one_step.weights", "--rate", 1, "--epochs", 1]
    hidden, output = cli("backprop", *words, "--json").json["layers"]
    assert hidden == {"weights": [[0.0625]], "biases": [0.0625]}
    assert output == {"weights": [[2.0625]], "biases": [-0.875]}
    assert "w(h1→o1) = 2 + 1 × 0.125 × 0.5 = 2.0625" in cli("backprop", *words, "--trace").out
    latex = cli("backprop", *words, "--format", "latex").out
    assert r"\delta (h_{1}) &= (0.125 \times  2)" in latex and latex.isascii()


@pytest.mark.parametrize(
    "words",
    [
        "xor",
        "xor --activation tanh --momentum 0.5 --decay 0.01",
        "majority --activation relu --output linear --batch 3",
        "xor --loss cross-entropy --optimiser adam",
        "fruit.csv --batch 1",
        "wave.csv",
    ],
)
def test_every_printed_equation_is_true(cli, words):
    options = ["--hidden", "3,2", "--epochs", 2, "--format", "markdown", "--trace-steps", 3]
    names = {"σ": FUNCTIONS["sigmoid"], "ReLU": FUNCTIONS["relu"], "ln": math.log} | vars(math)
    equations = re.findall(
        r"^- (?!x =)\S+ = (.*) = (\S+)$", cli("backprop", *words.split(), *options).out, re.M
    )
    assert len(equations) > 100
    for sum_, value in equations:
        source = sum_.translate(str.maketrans({"×": "*", "²": "**2", "½": "0.5", "^": "**"}))
        assert eval(source, names) == pytest.approx(float(value), rel=1e-4, abs=3e-5), sum_


@pytest.mark.parametrize("data", ["xor", "fruit.csv"])
def test_tracing_does_not_change_the_run(cli, data):
    words = ["backprop", data, "--hidden", 3, "--epochs", 3, "--json"]
    plain, traced = cli(*words).json, cli(*words, "--trace-steps", 100).json
    assert plain["layers"] == traced["layers"] == traced["trace"][-1]["layers"]


def test_xor_is_learnt_on_98_of_100_seeds():
    runs = [MLP(seed=seed).fit(*XOR, plain_seconds=0) for seed in range(100)]
    assert sum(run.history.converged and run.score(*XOR) == 1 for run in runs) >= 98


def test_a_2_2_1_network_learns_xor(cli):
    run = cli("backprop", "xor", "--hidden", 2, "--json")
    assert (run.status, run.json["accuracy"], run.json["sizes"]) == (0, 1, [2, 2, 1])
    assert run.json["errors"][-1] < 0.01 <= run.json["errors"][-2]


def test_the_same_seed_gives_the_same_weights():
    x = np.random.default_rng(0).normal(size=(200, 5))

    def weights(seed, epochs):
        return MLP([8], epochs=epochs, seed=seed).fit(x, x[:, 0] > 0).fitted.network.weights

    small, large = weights(1, 2), weights(1, 50)
    np.random.seed(7)
    assert not np.array_equal(weights(2, 50), large)
    assert np.array_equal(weights(1, 2), small) and np.array_equal(weights(1, 50), large)


def test_early_stopping_keeps_the_best_weights():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 10))
    y = x[:, 0] + rng.normal(size=200) > 0
    stopped = MLP(early_stopping=True, patience=5, decay=0).fit(x, y)
    history = stopped.history
    assert (history.stop, history.epochs) == ("early", history.best_epoch + 5)
    assert history.best_epoch == np.argmin(history.validation_loss) + 1
    cut = MLP(early_stopping=True, patience=5, decay=0, epochs=history.best_epoch).fit(x, y)
    assert stopped.predict_proba(x) == pytest.approx(cut.predict_proba(x), abs=1e-4)


def test_regression_and_several_targets():
    x = np.random.default_rng(0).uniform(-3, 3, (400, 2))
    y = np.column_stack([1e6 + 1e3 * x[:, 0] * x[:, 1], 1e3 * np.sin(x[:, 0])])
    assert MLP().fit(x[:300], y[:300]).score(x[300:], y[300:]) > 0.97
    assert MLP().fit(x[:300], x[:300] > 0).score(x[300:], x[300:] > 0) > 0.9


def test_a_stuck_network_has_not_converged():
    x = np.random.default_rng(0).normal(size=(400, 2))
    assert MLP([4], decay=100).fit(x, x[:, 0] > 0).history.stop == "stalled"


@pytest.mark.parametrize("rate", [10, 1e20])
def test_divergence_stops_with_advice(cli, tmp_path, rate):
    words = [
        "backprop",
        "wave.csv",
        "--rate",
        rate,
        "--save",
        tmp_path / "m.json",
        "--trace-steps",
        9,
    ]
    run = cli(*words)
    assert run.status == 1 and "lower rate" in run.out and not re.search(r"\b(nan|inf)\b", run.out)
    assert cli(*words, "--json").json["stop"] == "diverged" and not list(tmp_path.iterdir())
    x = np.arange(60.0)[:, None]
    with pytest.raises(InputError, match="diverged"):
        MLP(rate=rate).fit(x, x / 7)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: MLP(hidden=[0]), "whole number"),
        (lambda: MLP(rate=float("nan")), "rate"),
        (lambda: MLP(activation="step"), "slope"),
        (lambda: MLP(optimiser="adma"), "Did you mean adam"),
        (lambda: MLP([10**5, 10**5]).fit(*XOR), "limit"),
        (lambda: MLP().predict([[1]]), "not been trained"),
        (lambda: MLP().fit([[1], [2, 3]], [0, 1]), "one length"),
        (lambda: MLP().fit([[1], [math.nan]], [0, 1]), r"X\[1, 0\]"),
        (lambda: MLP().fit([[1], [2]], ["a", None]), "missing"),
        (lambda: MLP().fit([[1], [2]], ["a", "a"]), "nothing to learn"),
        (lambda: MLP().fit([[1], [2]], [0]), "2 rows"),
        (lambda: MLP(epochs=1).fit(*XOR).predict([[1]]), "2 inputs"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_digits_are_read_as_well_as_scikit_learn_reads_them():
    x, y = pytest.importorskip("sklearn.datasets").load_digits(return_X_y=True)
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    peer = make_pipeline(StandardScaler(), MLPClassifier(random_state=0))
    ours, theirs = (m.fit(x[::2], y[::2]).score(x[1::2], y[1::2]) for m in (MLP(), peer))
    assert ours >= theirs - 0.01


def test_settings_may_be_numpy_numbers():
    x = np.random.default_rng(0).normal(size=(40, 3))
    plain = MLP([8], rate=0.5, batch=8, epochs=3)
    typed = MLP(iter([np.int16(8)]), rate=np.float32(0.5), batch=np.int32(8), epochs=np.uint8(3))
    assert typed.fit(x, x[:, 0] > 0).history.loss == plain.fit(x, x[:, 0] > 0).history.loss


def test_only_large_products_get_threads():
    from threadpoolctl import threadpool_info, threadpool_limits

    from aiplab.neural.threads import threads_for

    def most(size):
        with threads_for(size):
            return max(p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas")

    with threadpool_limits(2):
        assert [most(256 * 64 * 512), most(10**9)] == [1, 2]
