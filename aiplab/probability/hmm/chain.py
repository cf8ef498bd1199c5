"""The passes over a sequence: forward, backward and Viterbi's.

Forward and backward run on scaled probabilities, which is fast. Where a state has all but died out,
as in a left-to-right model, forward runs twice: with the tiny weights rounded down, and rounded up.
The truth lies between. If the two differ, such a state came back, and logarithms take over.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aiplab.errors import InputError, LimitError
from aiplab.probability.distributions import Flags, Floats, Ints, cumulative, log
from aiplab.probability.hmm import kernels
from aiplab.probability.hmm.emissions import Likelihoods
from aiplab.probability.warm import repays_tailoring, warmed

MAX_CELLS = 2**28  # steps × states, in a pass that keeps every step
_MAX_UNROLLED = 8  # beyond this, loops for one size gain little
_UNTHREADED = 2**18  # the most multiplications that BLAS does on one thread
_CACHED = 2**15  # numbers that fit in the processor's cache
_SLICE = 10**8  # passes of the inner loop between looks at Ctrl-C


class ImpossibleObservation(InputError):
    """`step` counts from 1."""

    def __init__(self, step: int) -> None:
        cause = f"step {step}: the model cannot emit this observation here (probability zero)"
        super().__init__(cause, fix="Check the zeros in the model, or write ? for this step.")
        self.step = step

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return type(self), (self.step,)


class Forward(NamedTuple):
    values: Floats  # the beliefs or, where `scales` is None, their logarithms
    log_likelihood: float
    log_predicted: Floats  # for the step after the last
    scales: Floats | None = None
    table: Floats | None = None

    @property
    def beliefs(self) -> Floats:
        return np.exp(self.values) if self.scales is None else self.values


class Smoothed(NamedTuple):
    beliefs: Floats
    log_likelihood: float
    moves: Floats  # the expected count of each, if it was asked for


class Decoded(NamedTuple):
    path: Ints
    log_probability: float
    pointers: kernels.Pointers


def check_size(steps: int, states: int) -> None:
    if steps * states > MAX_CELLS:
        raise LimitError(
            f"{steps:,} steps of {states} states are over the limit of {MAX_CELLS:,} in product; "
            "filtering a stream has no limit"
        )


def _padded(matrix: Floats) -> Floats:
    states = len(matrix)
    padded = np.zeros((states + -states % (4 if states <= 4 else 8),) * 2)
    padded[:states, :states] = matrix
    return padded


def _add_products(left: Floats, right: Floats, total: Floats) -> None:
    """total += leftᵀ right. On a busy machine, waking threads for this costs a hundredfold."""
    rows = _UNTHREADED // total.size if len(total) <= 128 else len(left) + 1
    for top in range(0, len(left), rows):
        total += left[top : top + rows].T @ right[top : top + rows]


class Chain:
    """A transition matrix, in the forms that the passes need."""

    def __init__(self, transition: Floats) -> None:
        self.transition = transition
        self.states = len(transition)
        self._padded, self._transposed = _padded(transition), _padded(transition.T)
        self._logs = log(transition)
        self._cost = 2 * self.states**2 + 12 * self.states + 20  # of one step
        self.mixes = bool(transition.min() >= kernels.SAFE)  # then no state can die out
        self._faint = bool(transition[transition > 0].min() < kernels.SAFE)

    @cached_property
    def _moves(self) -> Ints:
        return np.ascontiguousarray(np.argwhere(self.transition), np.int64)

    def _unroll(self, steps: int) -> kernels.Unroll:
        tailored = self.states <= _MAX_UNROLLED and repays_tailoring(steps * self._cost)
        return (0,) * self.states if tailored else ()

    def _slices(
        self, steps: int, slowness: int = 1, most: int = _SLICE
    ) -> Iterator[tuple[int, int]]:
        size = min(_SLICE // (self._cost * slowness), most) + 1
        return ((lo, min(lo + size, steps)) for lo in range(0, steps, size))

    def forward(
        self, log_start: Floats, seen: Likelihoods, first: Flags | None = None, more: bool = False
    ) -> Forward:
        """`more` says that further observations may follow, which any state could yet explain."""
        steps = len(seen.rows)
        first = np.zeros(steps, np.bool_) if first is None else first
        beliefs, scales = np.empty((steps, self.states)), np.empty(steps)
        if log_start[log_start > -np.inf].min() > -600:
            start, table = np.exp(log_start), seen.table()
            run = warmed(kernels.forward, steps * self._cost)
            given = self._unroll(steps), self._padded, table, seen.rows, first, start
            kind = self.mixes, self._faint

            def scaled(rounded: float, predicted: Floats, scales: Floats) -> int:
                worst = kernels.EXACT
                for lo, hi in self._slices(steps):
                    if worst != kernels.FAILED:
                        found = run(*given, *kind, rounded, predicted, beliefs, scales, lo, hi)
                        worst = max(worst, found)
                return worst

            predicted = start.copy()
            result = scaled(0.0, predicted, scales)
            if result == kernels.ROUNDED and not more:
                upper = np.empty(steps)
                if scaled(kernels.FLOOR, start.copy(), upper) != kernels.FAILED:
                    result = kernels.EXACT if np.array_equal(scales, upper) else result
            if result == kernels.EXACT:
                total = seen.shift - float(np.log(scales).sum())
                return Forward(beliefs, total, log(predicted), scales, table)
        predicted = log_start.copy()
        run_in_logs = warmed(kernels.forward_in_logs, steps * self._cost)
        in_logs = self._moves, self._logs, seen.logs, seen.rows, first, log_start
        for lo, hi in self._slices(steps, slowness=10):
            if (step := run_in_logs(*in_logs, predicted, beliefs, scales, lo, hi)) >= 0:
                raise ImpossibleObservation(step + 1)
        return Forward(beliefs, seen.shift + float(scales.sum()), predicted)

    def smooth(
        self, log_start: Floats, seen: Likelihoods, first: Flags | None = None, count: bool = False
    ) -> Smoothed:
        steps = len(seen.rows)
        first = np.zeros(steps, np.bool_) if first is None else first
        beliefs, log_likelihood, _, scales, table = self.forward(log_start, seen, first)
        moves = np.zeros((self.states, self.states))
        if scales is None or table is None:
            run_in_logs = warmed(kernels.backward_from_logs, steps * self._cost)
            for lo, hi in reversed([*self._slices(steps, slowness=20)]):
                run_in_logs(self._moves, self._logs, first, beliefs, moves, lo, hi)
            return Smoothed(beliefs, log_likelihood, moves)
        run = warmed(kernels.backward, steps * self._cost)
        given = self._unroll(steps), self._transposed, table, seen.rows, first, scales
        message = np.ones(self.states)
        for lo, hi in reversed([*self._slices(steps, most=_CACHED // self.states)]):
            # The move i → j at step t has probability f(t − 1, i) T(i, j) kept(t, j).
            before = beliefs[max(lo - 1, 0) : hi - 1 if count else 0].copy()
            kept = np.zeros((hi - lo if count else 0, self.states))
            run(*given, message, beliefs, kept, lo, hi)
            if count:
                _add_products(before, kept[lo == 0 :], moves)
        return Smoothed(beliefs, log_likelihood, moves * self.transition)

    def viterbi(
        self, log_start: Floats, seen: Likelihoods, trellis: Floats | None = None
    ) -> Decoded:
        """The most likely path. A `trellis`, if given, takes the scores of every step."""
        steps = len(seen.rows)
        pointers, path = np.empty((steps, self.states), np.uint16), np.empty(steps, np.int64)
        if not steps:
            return Decoded(path, 0.0, pointers)
        run = warmed(kernels.viterbi, steps * self._cost)
        given = self._unroll(steps), _padded(self._logs), seen.logs, seen.rows
        best, scores = log_start.copy(), np.empty(self.states)
        for lo, hi in self._slices(steps, most=_SLICE if trellis is None else 0):
            run(*given, best, scores, pointers, lo, hi)
            if trellis is not None:
                trellis[lo] = scores
        path[-1] = scores.argmax()
        if scores[path[-1]] == -np.inf:
            self.forward(log_start, seen)  # which fails too, and names the step
        warmed(kernels.backtrack, steps * self._cost)(pointers, path)
        return Decoded(path, float(scores[path[-1]]) + seen.shift, pointers)

    def walk(self, start: Floats, steps: int, random: np.random.Generator) -> Ints:
        thresholds = cumulative(np.vstack([self.transition, start]))
        path = np.empty(steps, np.int64)
        run = warmed(kernels.walk, steps * (4 + self.states))
        for lo, hi in self._slices(steps):
            state = int(path[lo - 1]) if lo else self.states  # the extra row is `start`
            run(thresholds, random.random(hi - lo), state, path[lo:hi])
        return path
