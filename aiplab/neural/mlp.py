"""The multi-layer perceptron as a library: `MLP(...).fit(X, y).predict(X)`."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from aiplab.errors import InputError
from aiplab.neural.backprop import Array
from aiplab.neural.coding import (
    SMALL_TABLE,
    Scaling,
    Score,
    Targets,
    choose_task,
    hold_out,
    is_exercise,
)
from aiplab.neural.network import Network
from aiplab.neural.settings import Plan, Settings
from aiplab.neural.trainer import Trainer
from aiplab.neural.training import Diverged, History, Patterns, Report, train
from aiplab.seeds import generator

VALIDATION = 0.15  # the share of the training rows that early stopping sets aside


class Fitted(NamedTuple):
    """All that a prediction needs."""

    scaling: Scaling
    network: Network
    targets: Targets

    def outputs(self, x: Array) -> Array:
        if x.shape[1] != self.network.sizes[0]:
            raise InputError(f"the network has {self.network.sizes[0]} inputs, not {x.shape[1]}")
        outputs = self.network(self.scaling.apply(x, self.network.weights.dtype))
        if not np.isfinite(outputs).all():
            raise InputError("some inputs are too large for this network to give an answer")
        return outputs

    def predict(self, x: Array) -> Array:
        return self.targets.decode(self.outputs(x))

    def score(self, x: Array, y: Array) -> Score:
        return Score.of(self.targets.task, y, self.predict(x))

    @property
    def gives_probabilities(self) -> bool:
        return self.targets.task != "values" and self.network.output in ("sigmoid", "softmax")

    def probabilities(self, outputs: Array) -> Array:
        if self.targets.task == "flags":
            return outputs
        if outputs.shape[1] == 1:
            return np.hstack([1 - outputs, outputs])
        outputs = outputs + 1e-300
        return np.asarray(outputs / outputs.sum(axis=1, keepdims=True))


@dataclass
class MLP(Settings):
    """A network for classes or for values. It scales its inputs by itself.

    >>> xor = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> MLP().fit(xor, [0, 1, 1, 0]).predict(xor).tolist()
    [0, 1, 1, 0]
    """

    history: History = field(default_factory=History, init=False, repr=False, compare=False)
    plan_used: Plan | None = field(default=None, init=False, repr=False, compare=False)
    _fitted: Fitted | None = field(default=None, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        self.check()

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        test: tuple[ArrayLike, ArrayLike] | None = None,
        start: Fitted | None = None,
        trace: int = 0,
        report: Report | None = None,
        plain_seconds: float | None = None,
    ) -> Self:
        """Learn afresh, or go on from `start`. Raises `InputError` if training diverges.

        `history` then holds the loss by epoch, also on `test`, and the first `trace` updates.
        """
        self.check()
        x, y = _examples(X, y)
        if plain_seconds is None:  # a program tends to fit again, so its first fit loads Numba
            plain_seconds = 0.01 if len(x) < SMALL_TABLE else 0.0
        rng = generator(self.seed)
        task = start.targets.task if start else choose_task(y, self.task)
        aside = None
        if self.early_stopping:
            kept, held = hold_out(y, VALIDATION, task == "classes", rng)
            if not len(held):
                raise InputError("there are too few rows to set some aside for early stopping")
            x, y, aside = x[kept], y[kept], (x[held], y[held])
        plan, fitted = self._resume(x, y, start) if start else self._begin(x, y, task, rng)

        def patterns(x: Array, y: Array) -> Patterns:
            if x.shape[1] != plan.sizes[0] or y[0].size != len(fitted.targets.scaling.mean):
                raise InputError("these rows do not have the columns that the network has")
            return fitted.scaling.apply(x, plan.precision), fitted.targets.encode(y, plan.precision)

        data = patterns(x, y)
        if plan.rule.loss == "cross-entropy" and not 0 <= data[1].min() <= data[1].max() <= 1:
            raise InputError("cross-entropy needs targets from 0 to 1", fix="Use squared error.")
        self.plan_used, self._fitted = plan, None
        self.history = train(
            Trainer(fitted.network, plan.rule, plan.precision, trace),
            plan,
            data,
            rng,
            test=patterns(*_examples(*test)) if test else None,
            validation=patterns(*aside) if aside else None,
            patience=self.patience,
            plain_seconds=plain_seconds,
            report=report,
        )
        if self.history.stop == "diverged":
            scaled = fitted.scaling.changes or abs(x).max() <= 1
            raise Diverged.at(self.history.epochs, plan.rule.rate, scaled)
        self._fitted = fitted
        return self

    def _is_textbook(self, x: Array, y: Array, task: str) -> bool:
        if self.textbook is not None or self.weights is not None:
            return self.textbook is not False
        small = len(x) <= 64 and is_exercise(x) and abs(x).max() <= 1
        return bool(small and (task != "values" or abs(y).max() <= 1))

    def _begin(
        self, x: Array, y: Array, task: str, rng: np.random.Generator
    ) -> tuple[Plan, Fitted]:
        textbook = self._is_textbook(x, y, task)
        as_given = self.weights is not None or (textbook and is_exercise(x) and abs(x).max() <= 1)
        scale = not as_given if self.scale is None else self.scale
        floor = -1 if self.activation == "tanh" else 0
        in_range = task == "values" and bool(floor <= y.min() and y.max() <= 1)
        classes = len(np.unique(y)) if task == "classes" else 0
        output = self.output_units(textbook, task, classes, in_range)
        targets = Targets.fit(
            y, task, scale and output == "linear", -1.0 if output == "tanh" else 0.0
        )
        plan = self.plan(textbook, len(x), x.shape[1], targets.units, task, output)
        if self.weights is None:
            spread = min(1, 2 / np.sqrt(x.shape[1])) if textbook else None
            network = Network.random(plan.sizes, plan.activation, output, rng, spread)
        else:
            network = Network.from_units(plan.sizes, plan.activation, output, self.weights)
        return plan, Fitted(Scaling.fit(x) if scale else Scaling.none(x.shape[1]), network, targets)

    def _resume(self, x: Array, y: Array, start: Fitted) -> tuple[Plan, Fitted]:
        network, task = start.network, start.targets.task
        inputs, *hidden, outputs = network.sizes
        for name, given, own in (
            ("hidden layers", self.hidden_sizes(), tuple(hidden)),
            ("activation", self.activation, network.activation),
            ("output", self.output, network.output),
        ):
            if given not in (None, own):
                raise InputError(f"the starting network has {name} {own}, not {given}")
        plan = replace(self, hidden=hidden, activation=network.activation).plan(
            self._is_textbook(x, y, task), len(x), inputs, outputs, task, network.output
        )
        return plan, start._replace(network=replace(network))

    @property
    def fitted(self) -> Fitted:
        if self._fitted is None:
            raise InputError("this network has not been trained", fix="Call fit(X, y) first.")
        return self._fitted

    @property
    def classes(self) -> Array:
        return self.fitted.targets.labels

    def predict(self, X: ArrayLike) -> Array:
        """A label or a value for each row."""
        return self.fitted.predict(_inputs(X))

    def predict_proba(self, X: ArrayLike) -> Array:
        """For each row, the probability of each of `classes`."""
        if not self.fitted.gives_probabilities:
            raise InputError("only a classifier with sigmoid or softmax output has probabilities")
        return self.fitted.probabilities(self.fitted.outputs(_inputs(X)))

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Accuracy, or R² for values."""
        score = self.fitted.score(*_examples(X, y))
        return score.r2 or 0.0 if score.accuracy is None else score.accuracy

    def save(self, path: str | Path) -> None:
        """Write a model file, which `MLP.load` and `aiplab predict` read."""
        from aiplab.neural.model_file import save_model, unnamed

        save_model(unnamed(self.fitted), path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        from aiplab.neural.model_file import load_model

        fitted = load_model(path).fitted
        mlp = cls(fitted.network.sizes[1:-1], fitted.network.activation)
        mlp._fitted = fitted
        return mlp


def _array(values: ArrayLike, name: str, kind: Any = None) -> Array:
    try:
        return np.asarray(values, kind)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers, in rows of one length") from None


def _inputs(X: ArrayLike) -> Array:
    x = _array(X, "X")
    x = x if x.dtype.kind in "iuf" else _array(x, "X", np.float64)
    if x.ndim != 2 or not x.size:
        raise InputError(f"X must have a row per example and a column per input, not {x.shape}")
    if not (np.isfinite(x.min()) and np.isfinite(x.max())):
        row, column = np.argwhere(~np.isfinite(x))[0]
        raise InputError(f"X[{row}, {column}] is {x[row, column]}", fix="Fill it or drop the row.")
    return x


def _examples(X: ArrayLike, labels: ArrayLike) -> tuple[Array, Array]:
    x, y = _inputs(X), _array(labels, "y")
    if y.dtype == object:
        if any(label is None or label != label for label in y.flat):
            raise InputError("y has missing values", fix="Drop those rows.")
        y = _array(y.tolist(), "y")
    if y.ndim not in (1, 2) or len(y) != len(x) or not y.size:
        raise InputError(f"X has {len(x)} rows, but y has the shape {y.shape}")
    if y.dtype.kind == "f" and not np.isfinite(y).all():
        raise InputError("y holds NaN or infinity", fix="Drop those rows.")
    return x, y[:, 0] if y.shape[1:] == (1,) else y
