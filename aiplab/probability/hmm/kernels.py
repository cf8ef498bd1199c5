"""The loops over time. Each covers steps `lo` up to `hi`, and carries its message in an array.

The likelihood of the observation at step t in state j is `table[rows[t], j]`. `first[t]` marks a
step at which another sequence begins. `unroll` is a tuple with an entry for each state, or empty:
its length is part of its type, so Numba can unroll the loops of a small model. Matrices come
padded with zeros, to fill whole vector registers.
"""

import math

import numpy as np
from numpy.typing import NDArray

from aiplab.jit import kernel
from aiplab.probability.distributions import Flags, Floats, Ints

Unroll = tuple[int, ...]
Pointers = NDArray[np.uint16]

# Next to a probability above this, whatever underflowed is far below rounding error.
SAFE = 1e-100
# A weight below this is rounded off, before it can sink into subnormal numbers, which are slow.
FLOOR = 1e-180
_DYING = 1e-55  # next to a probability above this, FLOOR / SAFE is below rounding error
EXACT, ROUNDED, FAILED = range(3)
_FAST = {"reassoc", "contract", "nsz", "nnan"}  # but not "ninf": ln 0 is −∞


@kernel(inline="always")
def sum_product(unroll: Unroll, vector: Floats, matrix: Floats, out: Floats) -> None:
    """out[j] = Σ vector[i] matrix[i, j], a block of rows at a time."""
    block = len(unroll) or 4
    for top in range(0, len(unroll) or len(matrix), block):
        for j in range(len(unroll) if 0 < len(unroll) <= 4 else len(matrix)):
            total = out[j] if top else 0.0
            for i in range(block):
                total += vector[top + i] * matrix[top + i, j]
            out[j] = total


@kernel(inline="always")
def max_sum(unroll: Unroll, vector: Floats, matrix: Floats, out: Floats, origins: Ints) -> None:
    """out[j] = max vector[i] + matrix[i, j], and origins[j] is the first i that gives it."""
    block = len(unroll) or 4
    for top in range(0, len(unroll) or len(matrix), block):
        for j in range(len(unroll) if 0 < len(unroll) <= 4 else len(matrix)):
            best, origin = (out[j], origins[j]) if top else (-math.inf, 0)
            for i in range(block):
                through = vector[top + i] + matrix[top + i, j]
                origin = top + i if through > best else origin
                best = through if through > best else best
            out[j], origins[j] = best, origin


@kernel(fastmath=_FAST, error_model="numpy")
def forward(
    unroll: Unroll, transition: Floats, table: Floats, rows: Ints, first: Flags, start: Floats,
    mixes: bool, faint: bool, rounded: float, carried: Floats, beliefs: Floats, scales: Floats,
    lo: int, hi: int,
) -> int:  # fmt: skip
    """f(t) = α O(t) Tᵀ f(t − 1), keeping each α in `scales`.

    Unless the chain `mixes`, weights below FLOOR become `rounded`. The result is ROUNDED if that,
    or a `faint` move, left some state with next to no probability; FAILED if all were so left.
    A pass that rounds up gives only `scales`.
    """
    states, result = len(unroll) or len(carried), EXACT
    predicted, weighted = np.zeros(len(transition)), np.zeros(len(transition))
    for j in range(states):
        predicted[j] = carried[j]
    for t in range(max(lo, 0), hi):  # `max` spares each index a test for being negative
        if first[t]:
            for j in range(states):
                predicted[j] = start[j]
        row, total, lossy = rows[t], 0.0, faint
        for j in range(states):
            weighted[j] = predicted[j] * table[row, j]
            total += weighted[j]
        if total < SAFE:
            return FAILED
        if not mixes:
            if result == EXACT:
                for j in range(states):
                    lossy |= (weighted[j] < FLOOR) & (predicted[j] > 0) & (table[row, j] > 0)
            for j in range(states):
                weighted[j] = rounded if weighted[j] < FLOOR else weighted[j]
        scales[t] = scale = 1 / total
        sum_product(unroll, weighted, transition, predicted)
        for j in range(states):
            predicted[j] *= scale
        if not rounded:
            for j in range(states):
                beliefs[t, j] = weighted[j] * scale
        if lossy and result == EXACT:
            for j in range(states):
                if predicted[j] < _DYING:
                    result = ROUNDED
    for j in range(states):
        carried[j] = predicted[j]
    return result


@kernel(fastmath=_FAST)
def backward(
    unroll: Unroll, transposed: Floats, table: Floats, rows: Ints, first: Flags, scales: Floats,
    carried: Floats, beliefs: Floats, kept: Floats, lo: int, hi: int,
) -> None:  # fmt: skip
    """b(t − 1) = α T O(t) b(t); `beliefs` turn from f into f × b.

    Unless `kept` is empty, its row t − lo takes α O(t) b(t), from which moves can be counted.
    """
    states = len(unroll) or len(carried)
    message, weighted = np.zeros(len(transposed)), np.zeros(len(transposed))
    for j in range(states):
        message[j] = carried[j]
    for t in range(hi - 1, lo - 1, -1):
        row, scale = rows[t], scales[t]
        for j in range(states):
            # For a state that cannot be reached, the message may grow without bound.
            weight = table[row, j] * scale * message[j]
            weighted[j] = weight if (beliefs[t, j] > 0) & (weight > FLOOR) else 0.0
        for j in range(states):
            beliefs[t, j] *= message[j]
        if t == 0 or first[t]:
            for i in range(states):
                message[i] = 1.0
            continue
        sum_product(unroll, weighted, transposed, message)
        if len(kept):
            for j in range(states):
                kept[t - lo, j] = weighted[j]
    for j in range(states):
        carried[j] = message[j]


@kernel(inline="always")
def predict_in_logs(moves: Ints, log_transition: Floats, belief: Floats, out: Floats) -> None:
    """ln Σ P(j | i) f(i), over the possible `moves` (i, j)."""
    for j in range(len(out)):
        out[j] = -math.inf
    for move in range(len(moves)):
        i, j = moves[move, 0], moves[move, 1]
        out[j] = log_add(out[j], belief[i] + log_transition[i, j])


@kernel
def log_add(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return high if low <= high - 40 else high + math.log1p(math.exp(low - high))


@kernel
def forward_in_logs(
    moves: Ints, log_transition: Floats, logs: Floats, rows: Ints, first: Flags, start: Floats,
    predicted: Floats, beliefs: Floats, totals: Floats, lo: int, hi: int,
) -> int:  # fmt: skip
    """`forward`, slower but with no underflow. Returns an impossible step, or −1."""
    for t in range(lo, hi):
        total = -math.inf
        for j in range(len(start)):
            beliefs[t, j] = (start[j] if first[t] else predicted[j]) + logs[rows[t], j]
            total = log_add(total, beliefs[t, j])
        if total == -math.inf:
            return t
        totals[t] = total
        for j in range(len(start)):
            beliefs[t, j] -= total
        predict_in_logs(moves, log_transition, beliefs[t], predicted)
    return -1


@kernel
def backward_from_logs(
    moves: Ints, log_transition: Floats, first: Flags, beliefs: Floats, counts: Floats,
    lo: int, hi: int,
) -> None:  # fmt: skip
    """P(i at t, j at t + 1 | all) = P(i at t | j at t + 1, the past) P(j at t + 1 | all).

    `beliefs` turn from ln f into smoothed probabilities, and `counts` gathers these terms.
    """
    states = len(log_transition)
    predicted, smoothed = np.empty(states), np.empty(states)
    for t in range(hi - 1, lo - 1, -1):
        last = t + 1 == len(beliefs) or first[t + 1]
        for i in range(states):
            smoothed[i] = math.exp(beliefs[t, i]) if last else 0.0
        if not last:
            predict_in_logs(moves, log_transition, beliefs[t], predicted)
            for move in range(len(moves)):
                i, j = moves[move, 0], moves[move, 1]
                if beliefs[t + 1, j] > 1e-300:
                    share = beliefs[t, i] + log_transition[i, j] - predicted[j]
                    origin = 1.0 if share == 0 else 0.0 if share < -690 else math.exp(share)
                    smoothed[i] += origin * beliefs[t + 1, j]
                    counts[i, j] += origin * beliefs[t + 1, j]
        total = 0.0
        for i in range(states):
            total += smoothed[i]
        for i in range(states):
            beliefs[t, i] = smoothed[i] / total


@kernel
def viterbi(
    unroll: Unroll, log_transition: Floats, logs: Floats, rows: Ints, carried: Floats,
    scores: Floats, pointers: Pointers, lo: int, hi: int,
) -> None:  # fmt: skip
    """m(t, j) = P(e(t) | j) max P(j | i) m(t − 1, i), in logs. `scores` takes the last m.

    `pointers[t, j]` is the best state to be in at step t, for being in j at the next.
    """
    states, padded = len(unroll) or len(carried), len(log_transition)
    best, current, origins = (
        np.empty(padded),
        np.full(padded, -math.inf),
        np.empty(padded, np.int64),
    )
    for j in range(states):
        best[j] = carried[j]
    for t in range(max(lo, 0), hi):
        row = rows[t]
        for j in range(states):
            current[j] = best[j] + logs[row, j]
        max_sum(unroll, current, log_transition, best, origins)
        for j in range(states):
            pointers[t, j] = origins[j]
    for j in range(states):
        carried[j], scores[j] = best[j], current[j]


@kernel
def backtrack(pointers: Pointers, path: Ints) -> None:
    state = path[-1]
    for t in range(len(path) - 2, -1, -1):
        path[t] = state = pointers[t, state]


@kernel
def tally(rows: Ints, beliefs: Floats, counts: Floats) -> None:
    """The expected count of each observation in each state."""
    for t in range(len(rows)):
        row = rows[t]
        for j in range(beliefs.shape[1]):
            counts[row, j] += beliefs[t, j]


@kernel(fastmath=_FAST)
def moments(values: Floats, beliefs: Floats, centres: Floats, sums: Floats) -> None:
    """Σ γ, Σ γ (x − c) and Σ γ (x − c)² for each state, in the rows of `sums`."""
    for t in range(len(values)):
        for j in range(len(centres)):
            belief, gap = beliefs[t, j], values[t] - centres[j]
            sums[0, j] += belief
            sums[1, j] += belief * gap
            sums[2, j] += belief * gap * gap


@kernel(fastmath=_FAST)
def log_densities(values: Floats, mean: Floats, sd: Floats, logs: Floats) -> float:
    """ln N(x; μ, σ), less the largest at each step. Returns the sum of what was taken off."""
    shift = 0.0
    heights, narrowness = -np.log(sd * math.sqrt(2 * math.pi)), 1 / sd
    for t in range(len(values)):
        peak = -math.inf
        for j in range(len(mean)):
            z = (values[t] - mean[j]) * narrowness[j]
            logs[t, j] = density = heights[j] - 0.5 * z * z
            peak = density if density > peak else peak
        for j in range(len(mean)):
            logs[t, j] -= peak
        shift += peak
    return shift


@kernel
def walk(thresholds: Floats, draws: Floats, state: int, path: Ints) -> None:
    """Run the chain on from `state`. `thresholds` are the running sums of its rows."""
    for t in range(len(draws)):
        following = 0
        while thresholds[state, following] <= draws[t]:
            following += 1
        path[t] = state = following
