"""Back-propagation itself. Every network in the lab, traced or not, runs this code.

    net = Σ w x + b          o = g(net)
    δk = (t − o) g′(net)     at an output unit; with cross-entropy, δk = t − o
    δj = g′(net) Σ δk wkj    at a hidden unit
    w += η δ input           averaged over a batch

The same source runs two ways. Plain, `for i in each(n)` makes one pass with `i` a slice, so
NumPy does the loop. Compiled (see `primitives.py`), it is an ordinary loop that Numba fuses.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aiplab.jit import kernel

Array = NDArray[Any]
Arrays = tuple[Array, ...]

# Sums may be reordered, but NaN and infinity keep their meaning: divergence must be seen.
OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}

ACTIVATIONS = ("linear", "sigmoid", "tanh", "relu", "softmax", "step", "sign")
LINEAR, SIGMOID, TANH, RELU, SOFTMAX, STEP, SIGN = range(len(ACTIVATIONS))
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8  # Adam's constants, from Kingma and Ba


def each(n: int) -> Iterable[Any]:
    return (slice(0, n),)


def product(a: Array, b: Array, out: Array) -> None:
    np.dot(a, b, out)


def exp(x: Any) -> Any:
    return np.exp(x)


def sqrt(x: Any) -> Any:
    return np.sqrt(x)


def tanh(x: Any) -> Any:
    return np.tanh(x)


@kernel(**OPTIONS)
def activate(kind: int, units: Array) -> None:
    """Turn each net into g(net), in place. A row is a pattern."""
    z = units.reshape(units.size)
    zero, one = z.dtype.type(0), z.dtype.type(1)
    if kind == SIGMOID:
        for i in each(len(z)):
            z[i] = one / (one + exp(-z[i]))
    elif kind == TANH:
        for i in each(len(z)):
            z[i] = tanh(z[i])
    elif kind == RELU:
        for i in each(len(z)):
            z[i] = np.maximum(z[i], zero)
    elif kind == SOFTMAX:
        softmax(units)


@kernel(**OPTIONS)
def scale_by_slope(kind: int, outputs: Array, deltas: Array) -> None:
    """Multiply each δ by g′(net), which each of these functions can tell from its output."""
    o, d = outputs.reshape(outputs.size), deltas.reshape(deltas.size)
    zero, one = o.dtype.type(0), o.dtype.type(1)
    if kind == SIGMOID:
        for i in each(len(o)):
            d[i] *= o[i] * (one - o[i])
    elif kind == TANH:
        for i in each(len(o)):
            d[i] *= one - o[i] * o[i]
    elif kind == RELU:
        for i in each(len(o)):
            d[i] *= o[i] > zero


@kernel(**OPTIONS)
def softmax(z: Array) -> None:
    rows, classes = z.shape
    for r in each(rows):
        top = z[r, 0]
        for k in range(1, classes):
            top = np.maximum(top, z[r, k])
        for k in range(classes - 1, -1, -1):  # downwards, as `top` may be a view of column 0
            z[r, k] -= top
    flat = z.reshape(z.size)
    for i in each(len(flat)):
        flat[i] = exp(flat[i])
    for r in each(rows):
        total = z.dtype.type(0)
        for k in range(classes):
            total = total + z[r, k]
        for k in range(classes):
            z[r, k] /= total


@kernel(**OPTIONS)
def matrices(flat: Array, sizes: Array) -> list[Array]:
    """Views of each layer's weights (a row per unit) and then its biases (one row)."""
    views = []
    start = 0
    for layer in range(1, len(sizes)):
        units, inputs = sizes[layer], sizes[layer - 1]
        middle = start + units * inputs
        views.append(flat[start:middle].reshape((units, inputs)))
        views.append(flat[middle : middle + units].reshape((1, units)))
        start = middle + units
    return views


@kernel(**OPTIONS)
def layers(flat: Array, sizes: Array, rows: int) -> list[Array]:
    """Views of a work area, one for each layer from the input on, with a row per pattern."""
    views = []
    start = 0
    for units in sizes:
        views.append(flat[start : start + rows * units].reshape((rows, units)))
        start += rows * units
    return views


@kernel(**OPTIONS)
def copy_row(source: Array, row: int, target: Array, to: int) -> None:
    for j in each(source.shape[1]):
        target[to, j] = source[row, j]


@kernel(**OPTIONS)
def forward(w: list[Array], o: list[Array], nets: list[Array], hidden: int, output: int) -> None:
    for layer in range(1, len(o)):
        z, bias, kept = o[layer], w[2 * layer - 1], nets[layer]
        product(o[layer - 1], w[2 * layer - 2].T, z)
        for r in each(len(z)):
            for j in each(z.shape[1]):
                z[r, j] += bias[0, j]
        for r in range(len(kept)):  # no rows, unless the run is traced
            copy_row(z, r, kept, r)
        activate(output if layer == len(o) - 1 else hidden, z)


@kernel(**OPTIONS)
def compare(t: Array, o: Array, d: Array, errors: Array, output: int, entropy: bool) -> None:
    """Set δ = t − o, and add each pattern's error E to `errors`."""
    floor = np.finfo(o.dtype).tiny
    for r in each(len(o)):
        chance = 0.0  # that a softmax gives to the right class
        for k in range(o.shape[1]):
            d[r, k] = t[r, k] - o[r, k]
            if not entropy:
                errors[r] += 0.5 * d[r, k] * d[r, k]
            elif output == SOFTMAX:
                chance = chance + t[r, k] * o[r, k]
            else:
                errors[r] -= t[r, k] * np.log(np.maximum(o[r, k], floor))
                errors[r] -= (1 - t[r, k]) * np.log(np.maximum(1 - o[r, k], floor))
        if entropy and output == SOFTMAX:
            errors[r] -= np.log(np.maximum(chance, floor))


@kernel(**OPTIONS)
def backward(
    w: list[Array], o: list[Array], d: list[Array], sums: list[Array], ones: Array, hidden: int
) -> None:
    """Pass δ back, and put Σ δ input over the batch in `sums`. No weight changes yet."""
    for layer in range(len(o) - 1, 0, -1):
        product(d[layer].T, o[layer - 1], sums[2 * layer - 2])
        product(ones, d[layer], sums[2 * layer - 1])
        if layer > 1:
            product(d[layer], w[2 * layer - 2], d[layer - 1])
            scale_by_slope(hidden, o[layer - 1], d[layer - 1])


@kernel(**OPTIONS)
def update(state: Arrays, rows: int, rule: Array, adam: bool, step: int) -> None:
    """Move every weight. `state` holds weights, Σ δ input, two running means, and decays."""
    w, sums, m, v, decay = state
    real = w.dtype.type
    rate, momentum, share = real(rule[0]), real(rule[1]), real(1 / rows)
    # Without this, an idle unit's running means sink into subnormal numbers, which are slow.
    hum = real(1e-15 if w.itemsize == 4 else 1e-100)
    if adam:
        correction = np.sqrt(1 - BETA2 ** float(step))
        rate = real(rule[0] * correction / (1 - BETA1 ** float(step)))
        fast, slow, epsilon = real(1 - BETA1), real(1 - BETA2), real(EPSILON * correction)
        for i in each(len(w)):
            downhill = share * sums[i] - decay[i] * w[i] + hum
            m[i] += fast * (downhill - m[i])
            v[i] += slow * (downhill * downhill - v[i])
        for i in each(len(w)):
            w[i] += rate * m[i] / (sqrt(v[i]) + epsilon)
    elif momentum > 0 or rule[2] > 0:
        for i in each(len(w)):
            m[i] = momentum * m[i] + rate * (share * sums[i] - decay[i] * w[i]) + hum
            w[i] += m[i]
    else:
        for i in each(len(w)):
            w[i] += rate * share * sums[i]


@kernel(**OPTIONS)
def present(
    x: Array,
    t: Array,
    order: Array,
    batch: int,
    sizes: Array,
    hidden: int,
    output: int,
    entropy: bool,
    state: Arrays,
    work: Arrays,
    nets: Array,
    rule: Array,
    adam: bool,
    step: int,
    answers: Array,
) -> float:
    """Present the rows in `order`, a whole number of batches, and return their total error.

    If `answers` has rows, it receives the outputs and nothing is learnt. Otherwise the weights
    move after each batch by `rule` (rate, momentum, decay); `step` counts earlier batches.
    """
    w, sums = matrices(state[0], sizes), matrices(state[1], sizes)
    o, d = layers(work[0], sizes, batch), layers(work[1], sizes, batch)
    kept = layers(nets, sizes, batch if len(nets) else 0)
    inputs, outputs, wanted = o[0], o[-1], np.empty((batch, t.shape[1]), t.dtype)
    ones, errors = np.ones((1, batch), t.dtype), np.zeros(batch)
    for start in range(0, len(order), batch):
        for r in each(batch):
            copy_row(x, order[start:][r], inputs, r)
            copy_row(t, order[start:][r], wanted, r)
        forward(w, o, kept, hidden, output)
        compare(wanted, outputs, d[-1], errors, output, entropy)
        if len(answers):
            for r in each(batch):
                copy_row(outputs, r, answers, order[start:][r])
            continue
        if not entropy:  # cross-entropy's own slope cancels that of the output unit
            scale_by_slope(output, outputs, d[-1])
        backward(w, o, d, sums, ones, hidden)
        step += 1
        update(state, batch, rule, adam, step)
    total = 0.0
    for r in range(batch):
        total += errors[r]
    return total
