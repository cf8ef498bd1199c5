"""Arrays whose last axis is a probability distribution."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aiplab.errors import InputError, Place
from aiplab.probability.rule import fraction
from aiplab.toml_file import Key, TomlFile

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


def as_floats(values: ArrayLike, what: str, place: Place | None = None) -> Floats:
    try:
        return np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{what} must hold numbers, in rows of equal length", place) from None


def checked(table: Floats, describe: Callable[[int], tuple[str, Place | None]]) -> Floats:
    """A read-only copy whose rows sum to 1. They may be off by rounding to three decimals.

    `describe` gives the name and the place of a row, by its number.
    """
    rows = table.reshape(-1, table.shape[-1])
    tolerance = min(0.0005 * rows.shape[1], 0.01) + 1e-9
    proper = (rows >= 0) & (rows <= 1 + 1e-9)
    if not proper.all():
        row, column = np.argwhere(~proper)[0]
        name, place = describe(int(row))
        raise InputError(f"{name} holds {rows[row, column]:g}, which is not a probability", place)
    sums = rows.sum(axis=1)
    wrong = abs(sums - 1) > tolerance
    if wrong.any():
        row = wrong.argmax()
        name, place = describe(int(row))
        fix = "Give more decimals." if abs(sums[row] - 1) < 0.025 else ""
        raise InputError(f"{name} sums to {sums[row]:.6g}, not 1", place, fix)
    sums[abs(sums - 1) < 1e-14] = 1  # so that saving and loading changes nothing
    result: Floats = (rows / sums[:, None]).reshape(table.shape)
    result.flags.writeable = False
    return result


def normalised(counts: Floats, otherwise: Floats | None = None) -> Floats:
    """Counts as distributions. A row with no counts is taken from `otherwise`, or is uniform."""
    sums = counts.sum(axis=-1, keepdims=True)
    result: Floats = (
        np.full(counts.shape, 1 / counts.shape[-1]) if otherwise is None else otherwise.copy()
    )
    np.divide(counts, sums, out=result, where=sums > 0)
    return result


def log(values: Floats) -> Floats:
    """ln, with ln 0 = −∞ and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(values)


def log_sum(logs: Floats, axis: int | tuple[int, ...] | None = None) -> Floats:
    """ln Σ exp, without underflow."""
    peak = np.maximum(logs.max(axis=axis, keepdims=True), -1e300)
    terms = np.asarray(logs - peak)
    sums = np.exp(terms, out=terms).sum(axis=axis)
    return np.asarray(log(sums) + peak.reshape(np.shape(sums)))


def cumulative(table: Floats) -> Floats:
    """Running sums that end at exactly 1, so that a draw never picks an impossible value."""
    sums: Floats = table.cumsum(axis=-1)
    return sums / sums[..., -1:]


def check_pseudocount(pseudocount: float) -> None:
    if not 0 <= pseudocount < 1e100:
        raise InputError("the pseudocount must be a finite number, 0 or more")


def read_numbers(file: TomlFile, *path: Key) -> list[float]:
    """The list at `path` in a TOML file. Its numbers may be written as "1/6" or "5%"."""
    values: Any = file.get(*path)
    if not isinstance(values, list):
        raise file.error("a list of numbers, in square brackets, is needed here", *path)
    return [v if type(v) is float else read_number(file, *path, i) for i, v in enumerate(values)]


def read_number(file: TomlFile, *path: Key) -> float:
    value = file.get(*path)
    try:
        return value if type(value) is float else float(fraction(str(value)))
    except InputError as error:
        raise file.error(error.cause, *path, fix='Write it as 0.02, "1/50" or "2%".') from None
