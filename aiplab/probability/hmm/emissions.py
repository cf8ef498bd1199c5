"""Sensor models: P(observation | state), for named symbols or for numbers."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aiplab.errors import InputError
from aiplab.probability.distributions import Floats, Ints, cumulative, log, normalised
from aiplab.probability.hmm import kernels
from aiplab.probability.names import Names
from aiplab.probability.warm import warmed

MISSING = "?"
LARGEST = 1e50  # beyond this, and below its inverse for a deviation, z² could overflow

Observations = Iterable[Any]
Encoded = NDArray[Any]  # codes, with −1 where one is missing; or numbers, with NaN


class Likelihoods(NamedTuple):
    """ln P(e(t) | j) is `logs[rows[t], j]`, but for terms that are alike in all states.

    Those add up to `shift`.
    """

    logs: Floats
    rows: Ints
    shift: float = 0.0
    exact: Floats | None = None

    def table(self) -> Floats:
        if self.exact is not None:
            return self.exact
        table = np.maximum(self.logs, -690.0)  # unlikely must not turn into impossible
        np.exp(table, out=table)
        return table


def _flat(observations: Observations) -> NDArray[Any]:
    if isinstance(observations, str):
        observations = observations.replace(",", " ").split()
    try:
        array = np.asarray(observations if hasattr(observations, "shape") else list(observations))
    except (TypeError, ValueError):
        array = np.empty(())
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise InputError("the observations must be one sequence, with one value at each step")
    return array.ravel()


class Discrete:
    """`table[state, symbol]`."""

    def __init__(self, table: Floats, symbols: Names) -> None:
        self.table = table
        self.symbols = symbols

    def encode(self, observations: Observations) -> Encoded:
        """Strings are names and integers are codes. `?`, None and −1 stand for a missing one."""
        if isinstance(observations, list | tuple) and str in set(map(type, observations)):
            array = np.array(observations, dtype=object)  # or NumPy would make names of codes
        else:
            array = _flat(observations)
        if array.dtype.kind not in "biu":
            items = array.tolist()
            codes = {item: self._code(item, items) for item in dict.fromkeys(items)}
            array = np.fromiter(map(codes.__getitem__, items), np.int64, len(items))
        if len(array) and not -1 <= int(array.min()) <= int(array.max()) < len(self.symbols):
            step = int(((array < -1) | (array >= len(self.symbols))).argmax())
            cause = f"step {step + 1}: {array[step]} is not the code of an observation"
            fix = f"Codes run from 0 to {len(self.symbols) - 1}. Give names as strings."
            raise InputError(cause, fix=fix)
        return np.ascontiguousarray(array, np.int64)

    def _code(self, item: Any, items: list[Any]) -> int:
        if item is None or item == MISSING or item != item:
            return -1
        if isinstance(item, int | float | np.integer) and -1e18 < item < 1e18 and item % 1 == 0:
            return int(item)
        code = self.symbols.find(str(item))
        if code is None:
            error = self.symbols.unknown(str(item))
            raise InputError(f"step {items.index(item) + 1}: {error.cause}", fix=error.fix)
        return code

    def decode(self, codes: Encoded) -> list[Any]:
        names = (*self.symbols.all, MISSING)
        return [names[code] for code in codes.tolist()]

    def likelihoods(self, codes: Encoded) -> Likelihoods:
        return Likelihoods(self._by_symbol[1], codes, exact=self._by_symbol[0])

    @cached_property
    def _by_symbol(self) -> tuple[Floats, Floats]:
        table = np.ones((len(self.symbols) + 1, len(self.table)))  # row −1: nothing was seen
        table[:-1] = self.table.T
        return table, log(table)

    def sample(self, path: Ints, random: np.random.Generator) -> Encoded:
        codes = np.empty(len(path), np.int64)
        for state, thresholds in enumerate(cumulative(self.table)):
            steps = np.flatnonzero(path == state)
            codes[steps] = thresholds.searchsorted(random.random(len(steps)), side="right")
        return codes

    def expected(self, beliefs: Floats) -> dict[str, Floats]:
        """The distribution of the observation, for each row of beliefs."""
        return dict(zip(self.symbols.all, (beliefs @ self.table).T, strict=True))

    def fitted(self, codes: Encoded, beliefs: Floats, pseudocount: float) -> "Discrete":
        counts = np.full((len(self.symbols) + 1, len(self.table)), float(pseudocount))
        warmed(kernels.tally, 4 * beliefs.size)(codes, beliefs, counts)
        return Discrete(normalised(counts[:-1].T, self.table), self.symbols)

    def shuffled(self, codes: Encoded, random: np.random.Generator) -> "Discrete":
        """A random guess that keeps this model's zeros."""
        weights = random.exponential(size=self.table.shape) * (self.table > 0)
        return Discrete(normalised(weights), self.symbols)

    def parameters(self) -> dict[str, Any]:
        return {"observations": list(self.symbols.all), "emission": self.table.tolist()}


class Gaussian:
    """In each state, a number from a normal distribution."""

    def __init__(self, mean: Floats, sd: Floats, collapsed: bool = False) -> None:
        self.mean = mean
        self.sd = sd
        self.collapsed = collapsed  # learning has shrunk a state onto a single value

    def encode(self, observations: Observations) -> Encoded:
        """`?`, None and NaN stand for a missing number."""
        array = _flat(observations)
        if array.dtype.kind not in "biuf":
            array = np.array([self._number(item, t) for t, item in enumerate(array.tolist(), 1)])
        values = np.ascontiguousarray(array, np.float64)
        if (huge := abs(values) > LARGEST).any():
            raise InputError(f"step {huge.argmax() + 1}: {values[huge][0]:g} is too large")
        return values

    @staticmethod
    def _number(item: Any, step: int) -> float:
        try:
            return np.nan if item is None or item == MISSING else float(item)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"step {step}: {str(item)[:40]!r} is not a number") from None

    def decode(self, values: Encoded) -> list[Any]:
        return [value if value == value else MISSING for value in values.tolist()]

    def likelihoods(self, values: Encoded) -> Likelihoods:
        seen = values == values
        known = values[seen]
        logs = np.zeros((len(known) + 1, len(self.mean)))  # row −1: nothing was seen
        shift = warmed(kernels.log_densities, 8 * logs.size)(known, self.mean, self.sd, logs)
        rows = np.full(len(values), -1, np.int64)
        rows[seen] = np.arange(len(known))
        return Likelihoods(logs, rows, float(shift))

    def sample(self, path: Ints, random: np.random.Generator) -> Encoded:
        return self.mean[path] + self.sd[path] * random.standard_normal(len(path))

    def expected(self, beliefs: Floats) -> dict[str, Floats]:
        """The mean and the deviation of the observation, for each row of beliefs."""
        mean = beliefs @ self.mean
        variance = (beliefs * (self.sd**2 + (self.mean - mean[:, None]) ** 2)).sum(axis=1)
        return {"mean": mean, "sd": np.sqrt(variance)}

    def fitted(self, values: Encoded, beliefs: Floats, pseudocount: float) -> "Gaussian":
        if not (seen := values == values).all():
            values, beliefs = values[seen], beliefs[seen]

        def moments(centres: Floats) -> Floats:
            sums = np.zeros((3, len(centres)))
            warmed(kernels.moments, 8 * beliefs.size)(values, beliefs, centres, sums)
            return sums

        weights, totals, _ = moments(np.zeros_like(self.mean))
        used = weights > 0
        mean = np.divide(totals, weights, out=self.mean.copy(), where=used)
        sd = np.sqrt(np.divide(moments(mean)[2], weights, out=self.sd**2, where=used))
        least = max(1e-9 * float(abs(values).max()), 1 / LARGEST)
        return Gaussian(mean, np.maximum(sd, least), bool((sd <= least).any()))

    def shuffled(self, values: Encoded, random: np.random.Generator) -> "Gaussian":
        """A random guess, with means drawn from the data."""
        known, states = values[values == values], len(self.mean)
        spread = max(float(known.std()), 1 / LARGEST)
        mean = random.choice(known, states) + random.normal(0, spread / 100, states)
        return Gaussian(np.sort(mean), np.full(states, spread))

    def parameters(self) -> dict[str, Any]:
        return {"mean": self.mean.tolist(), "sd": self.sd.tolist()}


Sensor = Discrete | Gaussian
