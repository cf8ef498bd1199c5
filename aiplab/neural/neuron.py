"""One neuron: net = Σ w x + b, and y = g(net)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aiplab.errors import InputError
from aiplab.neural import backprop
from aiplab.neural.backprop import ACTIVATIONS, Array
from aiplab.neural.settings import choice

KINDS = ("step", "sign", "linear", "sigmoid", "tanh", "relu")
# By hand, 0.1 + 0.2 − 0.3 is 0 and the unit fires. A net this small beside its terms is 0.
ROUNDING = 1e-12


class Firing(NamedTuple):
    inputs: Sequence[float]
    weights: Sequence[float]
    bias: float
    terms: list[float]
    net: float
    activation: str
    output: float


def activation(kind: str, nets: Array) -> Array:
    """g(net). The step and the sign fire at net ≥ 0."""
    if kind in ("step", "sign"):
        return np.where(nets >= 0, 1.0, 0.0 if kind == "step" else -1.0)
    outputs = np.array(nets, dtype=np.float64)
    with np.errstate(over="ignore"):
        backprop.activate(ACTIVATIONS.index(kind), outputs)
    return outputs


def fire(inputs: Sequence[float], weights: Sequence[float], bias: float, kind: str) -> Firing:
    """
    >>> fire([1, 0], [0.5, 2], -0.5, "sigmoid").output
    0.5
    """
    kind = choice("activation", kind, KINDS)
    if len(inputs) != len(weights):
        cause = f"there are {len(inputs)} inputs but {len(weights)} weights"
        raise InputError(cause, fix="Give one weight per input, and the bias with --bias.")
    terms = [w * x for w, x in zip(weights, inputs, strict=True)]
    size = sum(map(abs, terms)) + abs(bias)
    if not math.isfinite(size):
        raise InputError("the net is not a finite number")
    net = math.fsum([*terms, bias])
    net = 0.0 if abs(net) <= ROUNDING * size else net
    return Firing(
        inputs, weights, bias, terms, net, kind, float(activation(kind, np.array([net]))[0])
    )
