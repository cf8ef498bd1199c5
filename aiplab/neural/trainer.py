"""The trainer: it owns the arrays that `backprop.present` works in, and can copy them out."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

import numpy as np

from aiplab.errors import InputError
from aiplab.jit import compiled
from aiplab.neural import backprop
from aiplab.neural.backprop import ACTIVATIONS, Array, Arrays
from aiplab.neural.network import Network
from aiplab.neural.threads import threads_for

MAX_BATCH_VALUES = 200_000_000
_SLICE = 200_000_000  # weights times patterns in one call, so that Ctrl-C is heard


class Rule(NamedTuple):
    """How the weights move."""

    optimiser: str
    rate: float
    batch: int
    loss: str
    momentum: float = 0.0
    decay: float = 0.0


class Step(NamedTuple):
    """One update, copied from the trainer's own arrays. Lists run from the input layer on."""

    epoch: int
    rows: Array
    targets: Array
    nets: list[Array]
    outputs: list[Array]
    deltas: list[Array]
    error: float
    before: Array
    sums: Array  # Σ δ input over the batch
    previous_mean: Array  # momentum's last move, or Adam's running mean of the gradient
    previous_square: Array
    mean: Array
    square: Array  # Adam's running mean of the squared gradient
    number: int
    after: Array


class Trainer:
    """Moves a network's weights in place. The first `trace` updates are kept in `steps`."""

    def __init__(self, network: Network, rule: Rule, precision: str, trace: int = 0) -> None:
        self.network = network
        self.rule = rule
        self.steps: list[Step] = []
        self.updates = 0
        self._trace = trace
        self._present: Callable[..., float] = backprop.present
        width = sum(network.sizes)
        if rule.batch * width > MAX_BATCH_VALUES:
            raise InputError("this batch is too large for this network", fix="Lower the batch.")
        self._state = _aligned(5, len(network.weights), precision)
        self._state[0][: len(network.weights)] = network.weights
        network.weights = self._state[0][: len(network.weights)]
        for weights, _ in network.layers(self._state[4]):
            weights[:] = rule.decay  # biases do not decay
        self._test_batch = max(1, min(256, 2**22 // width))
        self._work = _aligned(2, max(rule.batch, self._test_batch) * width, precision)
        self._sizes = np.array(network.sizes)
        self._largest = int((self._sizes[:-1] * self._sizes[1:]).max())
        self._rule = np.array([rule.rate, rule.momentum, rule.decay], dtype=np.float64)
        self._no_nets = np.empty(0, precision)
        self._no_answers = np.empty((0, 0), precision)

    def compile(self) -> None:
        """From now on, run the kernel through Numba."""
        import_module("aiplab.neural.primitives")
        self._present = compiled(backprop.present)

    def plain_seconds(self, rows: int) -> float:
        """A rough cost of one uncompiled epoch. It depends on the job alone, so runs repeat."""
        count = len(self.network.weights)
        per_step = 2e-5 * len(self._sizes) + 3e-6 * self.network.sizes[-1] + 3e-9 * count
        return -(-rows // self.rule.batch) * per_step + 1e-10 * rows * count

    def penalty(self) -> float:
        """½ λ Σ w², which weight decay adds to the mean loss."""
        weights, decay = self._state[0], self._state[4]
        return 0.5 * float((decay * weights * weights).sum()) if self.rule.decay else 0.0

    def learn(self, x: Array, t: Array, order: Array, epoch: int = 1) -> float:
        """Learn from the rows in `order`, and return the sum of their errors."""
        error, batch = 0.0, self.rule.batch
        while len(self.steps) < self._trace and len(order):
            error += self._traced(x, t, order[:batch], epoch)
            order = order[batch:]
        return error + self._run(x, t, order, batch, self._no_nets, self._no_answers)

    def test(self, x: Array, t: Array) -> tuple[float, Array]:
        """The sum of the rows' errors, and their outputs. No weight moves."""
        answers = np.empty_like(t)
        error = self._run(x, t, np.arange(len(x)), self._test_batch, self._no_nets, answers)
        return error, answers

    def _run(
        self, x: Array, t: Array, order: Array, batch: int, nets: Array, answers: Array
    ) -> float:
        network, error, start = self.network, 0.0, 0
        longest = max(1, _SLICE // (batch * len(network.weights)))
        with np.errstate(all="ignore"), threads_for(batch * self._largest):
            while start < len(order):
                batch = min(batch, len(order) - start)
                batches = min(longest, (len(order) - start) // batch)
                error += self._present(
                    x,
                    t,
                    order[start : start + batches * batch],
                    batch,
                    self._sizes,
                    ACTIVATIONS.index(network.activation),
                    ACTIVATIONS.index(network.output),
                    self.rule.loss == "cross-entropy",
                    self._state,
                    self._work,
                    nets,
                    self._rule,
                    self.rule.optimiser == "adam",
                    self.updates,
                    answers,
                )
                start += batches * batch
                self.updates += 0 if len(answers) else batches
        return float(error)

    def _traced(self, x: Array, t: Array, rows: Array, epoch: int) -> float:
        count = len(self.network.weights)
        before, _, previous_mean, previous_square = (
            part[:count].copy() for part in self._state[:4]
        )
        nets = np.zeros(len(rows) * sum(self.network.sizes), x.dtype)
        error = self._run(x, t, rows, len(rows), nets, self._no_answers)
        after, sums, mean, square = (part[:count].copy() for part in self._state[:4])
        outputs, deltas = (part[: len(nets)].copy() for part in self._work)
        if not np.isfinite([error, abs(after).max(), square.max()]).all():
            self._trace = 0  # it has diverged, and has no more numbers to show
            return error
        self.steps.append(
            Step(
                epoch,
                rows,
                t[rows],
                backprop.layers(nets, self._sizes, len(rows)),
                backprop.layers(outputs, self._sizes, len(rows)),
                backprop.layers(deltas, self._sizes, len(rows)),
                error,
                before,
                sums,
                previous_mean,
                previous_square,
                mean,
                square,
                self.updates,
                after,
            )
        )
        return error


def _aligned(rows: int, length: int, precision: str) -> Arrays:
    """Zeros in rows of at least `length`, each of which starts on a cache line."""
    length = -(-length // 16) * 16
    block = np.zeros(rows * length + 16, precision)
    start = -block.ctypes.data % 64 // block.itemsize
    return tuple(block[start : start + rows * length].reshape(rows, length))
