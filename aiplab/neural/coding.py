"""Between users' values and a network's: scaled inputs, coded targets, held-out rows."""

from typing import Any, NamedTuple

import numpy as np

from aiplab.errors import InputError
from aiplab.neural.backprop import Array

SMALL_TABLE = 20  # below this many rows, none can be spared for testing
MAX_CLASSES = 2000
_BLOCK = 2**16  # values at a time, so that no second copy of a large table is made


def is_truth_table(x: Array) -> bool:
    """Whether the rows are every combination of two-valued inputs, once each."""
    complete = x.shape[1] < 24 and len(x) == 2 ** x.shape[1] and _is_boolean(x)
    return complete and len(np.unique(x, axis=0)) == len(x)


def is_exercise(x: Array) -> bool:
    """Whether this is a table to learn by heart, with no rows held out."""
    return len(x) < SMALL_TABLE or is_truth_table(x)


def _is_boolean(values: Array) -> bool:
    ones = values == 1
    return bool((ones | (values == 0)).all() or (ones | (values == -1)).all())


class Scaling(NamedTuple):
    """z = (x − mean) / spread, by column."""

    mean: Array
    spread: Array

    @classmethod
    def none(cls, columns: int) -> "Scaling":
        return cls(np.zeros(columns), np.ones(columns))

    @classmethod
    def fit(cls, x: Array) -> "Scaling":
        """Standardise every column but those that hold only 0 and 1."""
        mean, squares = x.mean(axis=0, dtype=np.float64), np.zeros(x.shape[1])
        with np.errstate(over="ignore"):
            for rows in _blocks(x):
                centred = x[rows] - mean
                squares += np.einsum("ij,ij->j", centred, centred)
        spread = np.sqrt(squares / len(x))
        if not np.isfinite(spread).all():
            raise InputError("the data hold numbers too large to scale", fix="Keep below 1e150.")
        constant = spread <= 1e-13 * abs(mean)
        # Values in {0, 1} have variance p (1 − p): only such columns need a closer look.
        for column in np.flatnonzero(abs(spread**2 - mean * (1 - mean)) < 1e-9):
            if _is_boolean(x[:, column]):
                mean[column], constant[column] = 0, True
        return cls(mean, np.where(constant, 1, spread))

    @property
    def changes(self) -> bool:
        return bool(self.mean.any() or (self.spread != 1).any())

    def apply(self, x: Array, precision: Any = np.float64) -> Array:
        z, factor = np.empty(x.shape, precision), 1 / self.spread
        with np.errstate(over="ignore"):
            for rows in _blocks(x):
                np.multiply(x[rows] - self.mean, factor, out=z[rows], casting="same_kind")
        return z


def _blocks(x: Array) -> list[slice]:
    rows = _BLOCK // x.shape[1] + 1
    return [slice(start, start + rows) for start in range(0, len(x), rows)]


def choose_task(y: Array, task: str | None) -> str:
    """`classes`, `values`, or `flags` for several yes-or-no targets."""
    if task not in (None, "classify", "regress"):
        raise InputError(f"there is no task {task}", fix="Choose classify or regress.")
    numeric = y.dtype.kind in "biuf"
    if not numeric and (task == "regress" or y.ndim == 2):
        raise InputError("regression, and several targets at once, need targets that are numbers")
    if y.ndim == 2:
        if task == "classify" and not _is_boolean(y):
            raise InputError("several targets can be classified only if each is 0 or 1")
        return "flags" if task != "regress" and _is_boolean(y) else "values"
    if task or not numeric:
        return "values" if task == "regress" else "classes"
    found = np.unique(y).astype(np.float64)
    few = len(found) <= 2 or (len(found) <= 20 and len(y) >= 3 * len(found))
    codes = found[0] in (0, 1) and np.ptp(found) < len(found) <= min(len(y) / 5, MAX_CLASSES)
    return "classes" if (found == found.round()).all() and (few or codes) else "values"


class Targets(NamedTuple):
    """Two classes share one output unit; more have one each. Off is `low`, and on is 1."""

    task: str
    labels: Array
    scaling: Scaling
    low: float = 0.0

    @classmethod
    def fit(cls, y: Array, task: str, scale: bool, low: float = 0.0) -> "Targets":
        width = 1 if y.ndim == 1 else y.shape[1]
        if task == "values":
            scaling = Scaling.fit(y.reshape(-1, width)) if scale else Scaling.none(width)
            return cls(task, np.empty(0), scaling)
        labels = np.unique(y)
        if len(labels) == 1 and y.dtype.kind in "biuf" and _is_boolean(labels):
            labels = np.array([min(0, labels[0]), 1], y.dtype)
        if len(labels) == 1:
            raise InputError(f"every row has the class {labels[0]}, so there is nothing to learn")
        if len(labels) > MAX_CLASSES:
            cause = f"the target has {len(labels):,} classes, over the limit of {MAX_CLASSES:,}"
            raise InputError(cause, fix="Is it the right column?")
        return cls(task, labels, Scaling.none(width), low)

    @property
    def units(self) -> int:
        return len(self.labels) if len(self.labels) > 2 else len(self.scaling.mean)

    def codes(self, y: Array) -> Array:
        """Each label's place in `labels`."""
        codes = np.searchsorted(self.labels, y).clip(max=len(self.labels) - 1)
        if (strange := self.labels[codes] != y).any():
            raise InputError(f"the network has no class {y[strange][0]}")
        return codes

    def encode(self, y: Array, precision: Any = np.float64) -> Array:
        if self.task == "values":
            return self.scaling.apply(y.reshape(len(y), -1), precision)
        codes = self.codes(y).reshape(len(y), -1)
        on = codes == (np.arange(self.units) if len(self.labels) > 2 else 1)
        return np.where(on, 1, self.low).astype(precision)

    def decode(self, outputs: Array) -> Array:
        if len(self.labels) > 2:
            return np.asarray(self.labels[outputs.argmax(axis=1)])
        if self.task == "values":
            y = outputs * self.scaling.spread + self.scaling.mean
        else:
            y = self.labels[(outputs >= (1 + self.low) / 2).astype(int)]
        return np.asarray(y[:, 0] if y.shape[1] == 1 else y)


def hold_out(
    y: Array, share: float, stratify: bool, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The rows to train on and to test on. Each class gives its share, and keeps a row."""
    if not 0 <= share < 1:
        raise InputError("the share of rows to hold out must be at least 0 and below 1")
    groups = np.unique(y, return_inverse=True)[1] if stratify else np.zeros(len(y), int)
    order = rng.permutation(len(y))
    order = order[np.argsort(groups[order], kind="stable")]
    sizes = np.bincount(groups)
    ends = np.cumsum(sizes)
    # Rounding the running total keeps both the whole and each class within a row of its share.
    quotas = np.minimum(np.diff(np.floor(ends * share + 0.5), prepend=0), sizes - 1)
    held = np.arange(len(y)) < np.repeat(ends - sizes + quotas, sizes)
    return np.sort(order[~held]), np.sort(order[held])


class Score(NamedTuple):
    """Accuracy for classes and flags; root mean squared error and R² for values."""

    rows: int
    accuracy: float | None = None
    rmse: float | None = None
    r2: float | None = None

    @classmethod
    def of(cls, task: str, y: Array, predicted: Array) -> "Score":
        if task != "values":
            return cls(len(y), float((y == predicted).reshape(len(y), -1).all(axis=1).mean()))
        squared, variance = np.mean((y - predicted) ** 2), np.mean((y - y.mean(axis=0)) ** 2)
        r2 = float(1 - squared / variance) if variance else None
        return cls(len(y), None, float(np.sqrt(squared)), r2)
