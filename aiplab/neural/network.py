"""A layered network's shape and weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from aiplab.errors import InputError
from aiplab.neural import backprop
from aiplab.neural.backprop import ACTIVATIONS, Array

MAX_WEIGHTS = 50_000_000
MAX_LAYERS = 100


def count_weights(sizes: Sequence[int]) -> int:
    count = sum((inputs + 1) * units for inputs, units in pairwise(sizes))
    if count > MAX_WEIGHTS or len(sizes) > MAX_LAYERS:
        limits = f"{MAX_WEIGHTS:,} weights and {MAX_LAYERS} layers"
        raise InputError(f"this network is over the limits of {limits}", fix="Make it smaller.")
    return count


@dataclass
class Network:
    """`weights` is flat: for each layer, a row of weights per unit and then the biases."""

    sizes: tuple[int, ...]
    activation: str
    output: str
    weights: Array

    @classmethod
    def random(
        cls,
        sizes: Sequence[int],
        activation: str,
        output: str,
        rng: np.random.Generator,
        spread: float | None = None,
    ) -> "Network":
        """Weights uniform in ±`spread` or, by default, in Glorot and Bengio's range."""
        network = cls(tuple(sizes), activation, output, rng.uniform(-1, 1, count_weights(sizes)))
        for weights, biases in network.layers():
            limit = spread or np.sqrt(6 / sum(weights.shape))
            weights *= limit
            biases *= limit
        return network

    @classmethod
    def from_units(
        cls, sizes: Sequence[int], activation: str, output: str, values: Sequence[float]
    ) -> "Network":
        """From the order in which people write them: each unit's weights, then its bias."""
        count = count_weights(sizes)
        if len(values) != count:
            shape = "-".join(map(str, sizes))
            raise InputError(
                f"a {shape} network has {count} weights and biases, but {len(values)} were given",
                fix="Give each unit's weights and then its bias, layer by layer.",
            )
        network = cls(tuple(sizes), activation, output, np.empty(count))
        rest = np.array(values, dtype=np.float64)
        for weights, biases in network.layers():
            units, rest = np.split(rest, [weights.size + biases.size])
            units = units.reshape(len(biases), -1)
            weights[:], biases[:] = units[:, :-1], units[:, -1]
        return network

    def layers(self, flat: Array | None = None) -> list[tuple[Array, Array]]:
        """Views of each layer's weights and biases, or of `flat` in the same layout."""
        views = backprop.matrices(self.weights if flat is None else flat, np.array(self.sizes))
        return [(w, b[0]) for w, b in zip(views[::2], views[1::2], strict=True)]

    def places(self) -> Array:
        """Each weight's index, to pass to `layers`."""
        return np.arange(len(self.weights))

    def __call__(self, x: Array) -> Array:
        """The outputs for each row of `x`."""
        sizes = np.array(self.sizes)
        kinds = ACTIVATIONS.index(self.activation), ACTIVATIONS.index(self.output)
        w = backprop.matrices(self.weights, sizes)
        block = max(1, min(len(x), 2**18 // sum(self.sizes)))
        work = np.empty(block * sum(self.sizes), self.weights.dtype)
        outputs = np.empty((len(x), self.sizes[-1]))
        with np.errstate(all="ignore"):
            for start in range(0, len(x), block):
                rows = x[start : start + block]
                o = backprop.layers(work, sizes, len(rows))
                o[0][:] = rows
                backprop.forward(w, o, backprop.layers(work, sizes, 0), *kinds)
                outputs[start : start + block] = o[-1]
        return outputs
