"""One layer of units, and the four classic rules. The bias is a weight whose input is 1.

hebb         Δw = η t x
perceptron   Δw = η (t − y) x              y = step(net)
delta        Δw = η (t − y) x              y = net
sigmoid      Δw = η (t − y) y (1 − y) x    y = σ(net)
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from aiplab.errors import InputError
from aiplab.jit import compiled, kernel
from aiplab.neural.backprop import Array
from aiplab.neural.coding import Scaling, Score, Targets, is_exercise
from aiplab.neural.dataset import Dataset
from aiplab.neural.neuron import ROUNDING
from aiplab.neural.settings import check_count, check_number, choice
from aiplab.neural.training import HUGE, Report
from aiplab.seeds import generator

RULES = ("hebb", "perceptron", "delta", "sigmoid")
HEBB, PERCEPTRON, DELTA, SIGMOID = range(len(RULES))
_PLAIN_WORK = 1_000_000  # weights visited before Numba is worth loading
_SLICE = 50_000_000


@kernel
def present(
    x: Array, t: Array, order: Array, w: Array, rule: int, rate: float, low: float, seen: Array
) -> tuple[float, int]:
    """Present rows to each unit. Returns E = ½ Σ (t − y)², and how many rows moved a weight.

    `seen` receives each unit's net, y, and Δw for an input of 1, on the last row.
    """
    error, moved = 0.0, 0
    for row in order:
        changed = False
        for unit in range(len(w)):
            net, size = 0.0, 0.0
            for i in range(x.shape[1]):
                term = w[unit, i] * x[row, i]
                net += term
                size += abs(term)
            if abs(net) <= ROUNDING * max(size, rate):
                net = 0.0
            target = t[row, unit]
            if rule == DELTA:
                y = net
            elif rule == SIGMOID:
                y = 1 / (1 + np.exp(-net))
            else:
                y = 1.0 if net >= 0 else low
            change = rate * (target if rule == HEBB else target - y)
            if rule == SIGMOID:
                change *= y * (1 - y)
            if change != 0:
                changed = True
                for i in range(x.shape[1]):
                    w[unit, i] += change * x[row, i]
            error += 0.5 * (target - y) * (target - y)
            seen[unit, 0], seen[unit, 1], seen[unit, 2] = net, y, change
        moved += changed
    return error, moved


class Line(NamedTuple):
    """A line of the table that a student fills in."""

    epoch: int
    unit: int
    x: Array
    t: float
    net: float
    y: float
    change: Array
    w: Array


@dataclass
class Perceptron:
    """A row of `weights` per unit, the bias last. `stop` says why training ended."""

    rule: str
    rate: float
    weights: Array
    scaling: Scaling
    targets: Targets
    bipolar_inputs: bool
    start: Array
    stop: str = "limit"
    errors: list[float] = field(default_factory=list)
    wrong: list[float] = field(default_factory=list)  # the share of rows, after each epoch
    repeats: tuple[int, int] | None = None  # two epochs that ended with the same weights
    trace: list[Line] = field(default_factory=list)

    @property
    def converged(self) -> bool:
        return self.stop in ("clean", "correct", "tolerance", "settled")

    @property
    def epochs(self) -> int:
        return len(self.errors) + (self.stop == "diverged")

    @property
    def threshold(self) -> float:
        """The net at which the answer changes: the delta rule aims its net at the targets."""
        return (1 + self.targets.low) / 2 if self.rule == "delta" else 0.0

    def inputs(self, x: Array) -> Array:
        return np.hstack([self.scaling.apply(x), np.ones((len(x), 1))])

    def answer(self, inputs: Array) -> Array:
        nets = inputs @ self.weights.T
        size = np.maximum(abs(inputs) @ abs(self.weights.T), self.rate)
        if self.targets.task == "values":
            return self.targets.decode(1 / (1 + np.exp(-nets)) if self.rule == "sigmoid" else nets)
        margins = nets - self.threshold
        margins[abs(margins) <= ROUNDING * size] = 0
        several = len(self.targets.labels) > 2
        return self.targets.decode(margins if several else np.where(margins >= 0, 1, -1))

    def score(self, x: Array, y: Array) -> Score:
        with np.errstate(over="ignore"):
            return Score.of(self.targets.task, y, self.answer(self.inputs(x)))

    def boundaries(self) -> Array:
        """For each unit (a1, …, an, c), with a·x + c = 0 where its answer changes.

        x is in the table's own units, unless the inputs were made bipolar.
        """
        scaling = Scaling.none(len(self.scaling.mean)) if self.bipolar_inputs else self.scaling
        slopes = self.weights[:, :-1] / scaling.spread
        offsets = self.weights[:, -1] - self.threshold - slopes @ scaling.mean
        return np.column_stack([slopes, offsets])


def train_perceptron(
    data: Dataset,
    rule: str = "perceptron",
    rate: float | None = None,
    epochs: int | None = None,
    weights: Sequence[float] | None = None,
    bipolar: bool | None = None,
    scale: bool | None = None,
    tolerance: float | None = None,
    seed: int = 0,
    trace: int = 0,
    report: Report | None = None,
    stop_early: bool = True,
) -> Perceptron:
    """Train from zero or given weights, keeping the first `trace` rows presented."""
    check_count("epochs", epochs)
    check_number("tolerance", tolerance, 0)
    rows, y = data.training
    model = _untrained(data, choice("rule", rule, RULES), rate, weights, bipolar, scale)
    x, t = model.inputs(rows), model.targets.encode(y)
    hebb = model.rule == "hebb"
    epochs = epochs or (1 if hebb else 1000)
    rng = None if is_exercise(data.x) or weights is not None else generator(seed)
    seen, order = np.zeros((len(model.weights), 3)), np.arange(len(x))
    work, longest = len(x) * (model.weights.size + 4), _SLICE // model.weights.size + 1
    ends: dict[bytes, int] = {}
    settings = model.weights, RULES.index(model.rule), model.rate, model.targets.low, seen

    with np.errstate(all="ignore"):
        for epoch in range(1, epochs + 1):
            # Both forms give the same bits, so the change-over does not show.
            run = compiled(present) if work * min(epochs, 4 * epoch) > _PLAIN_WORK else present
            order = rng.permutation(len(x)) if rng else order
            error, moved, start = 0.0, 0, 0
            while start < len(x):
                traced = len(model.trace) < trace * len(seen)
                part = order[start : start + (1 if traced else longest)]
                part_error, part_moved = run(x, t, part, *settings)
                error, moved, start = error + part_error, moved + part_moved, start + len(part)
                traced = traced and bool(np.isfinite(model.weights).all())
                for unit, (net, output, change) in enumerate(seen.tolist() if traced else ()):
                    row, after = part[0], model.weights[unit].copy()
                    line = x[row], t[row, unit], net, output, change * x[row], after
                    model.trace.append(Line(epoch, unit, *line))
            bound = HUGE * (1 + (t * t).sum() + model.errors[0] if model.errors else HUGE)
            if not (error < bound and np.isfinite(model.weights).all()):
                model.stop = "diverged"
                break
            model.errors.append(float(error))
            if data.task != "values":
                model.wrong.append(1 - (Score.of(data.task, y, model.answer(x)).accuracy or 0))
            if not rng and model.repeats is None and len(ends) < 10_000:
                earlier = ends.setdefault(model.weights.tobytes(), epoch)
                model.repeats = (earlier, epoch) if earlier < epoch and moved else None
            if report:
                report(epoch / epochs, f"epoch {epoch}, E = {error:.4g}")
            model.stop = _verdict(model, moved, tolerance)
            if model.converged and stop_early:
                break
    return model


def _verdict(model: Perceptron, moved: int, tolerance: float | None) -> str:
    if model.rule == "perceptron":
        return "limit" if moved else "clean"
    if tolerance:
        return "tolerance" if model.errors[-1] < tolerance else "limit"
    if model.wrong:
        return "limit" if model.wrong[-1] else "correct"
    errors = model.errors
    if errors[-1] < 1e-10:
        return "tolerance"
    flat = len(errors) > 20 and abs(sum(errors[-10:]) / sum(errors[-20:-10]) - 1) < 1e-3
    return "settled" if flat else "limit"


def _untrained(
    data: Dataset,
    rule: str,
    rate: float | None,
    weights: Sequence[float] | None,
    bipolar: bool | None,
    scale: bool | None,
) -> Perceptron:
    check_number("rate", rate, 0, 1e30)
    x, y = data.training
    values = data.task == "values"
    if values and (
        rule in ("hebb", "perceptron") or (rule == "sigmoid" and abs(y - 0.5).max() > 0.5)
    ):
        cause = f"the {rule} rule cannot fit {', '.join(data.layout.targets)}, which is a quantity"
        raise InputError(cause, fix="Use --rule delta, or name another column with --target.")
    if bipolar and rule == "sigmoid":
        raise InputError("a sigmoid cannot reach −1", fix="Leave out --bipolar.")
    signed = rule != "sigmoid" and set(np.unique(y).tolist()) in ({-1, 1}, {-1})
    # With targets of 0, Hebb's rule learns nothing from half of the table.
    convert = rule == "hebb" if bipolar is None else bipolar
    low = -1.0 if convert or (signed and bipolar is None) else 0.0
    scale = not is_exercise(data.x) and weights is None if scale is None else scale
    as_written = bipolar is None and signed
    bipolar_inputs = convert and not as_written and bool(np.isin(data.x, (0, 1)).all())
    halves = np.full(x.shape[1], 0.5)
    scaling = Scaling.fit(x) if scale else Scaling.none(x.shape[1])
    scaling = Scaling(halves, halves) if bipolar_inputs else scaling
    targets = Targets.fit(y, data.task, scale and rule == "delta", low)

    start = np.zeros((targets.units, x.shape[1] + 1))
    if weights is not None:
        if len(weights) != start.size:
            listed = ", ".join(data.layout.inputs[:8]) + ", …" * (x.shape[1] > 8)
            each = f", for each of {len(start)} units" * (len(start) > 1)
            cause = f"{start.size} starting weights are needed, but {len(weights)} were given"
            raise InputError(cause, fix=f"Give the weights of {listed} and then the bias{each}.")
        start[:] = np.reshape(weights, start.shape)
        if not np.isfinite(start).all():
            raise InputError("the starting weights must be finite numbers")
    if rate is None and rule == "delta":
        # The rule is stable while η ‖x‖² stays below 2.
        longest = 1 + np.square(scaling.apply(x)).sum(axis=1).max()
        rate = min(0.1, float(f"{(0.1 if scale else 0.5) / longest:.1g}"))
    rate = rate or (0.1 if rule == "sigmoid" and scale else 1.0)
    return Perceptron(rule, float(rate), start.copy(), scaling, targets, bipolar_inputs, start)
