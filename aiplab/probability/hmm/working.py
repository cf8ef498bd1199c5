"""The result of a pass over a sequence, with the working that a textbook would show."""

from typing import NamedTuple

import numpy as np

from aiplab.probability.distributions import Floats, Ints, log, log_sum
from aiplab.probability.hmm.emissions import Discrete, Encoded, Gaussian
from aiplab.probability.hmm.model import HMM


class Working(NamedTuple):
    """Each has a row for each step."""

    predicted: Floats
    likelihoods: Floats
    weighted: Floats
    filtered: Floats
    backward: Floats  # P(what follows | state); normalised, if that would be too small to read


class Trellis(NamedTuple):
    logs: Floats  # ln P of the best path that ends in each state at each step
    origins: Ints  # that path's state a step earlier; row 0 is unused


class Occupancy(NamedTuple):
    shares: Floats  # of the steps, for each state
    leading: Ints  # the most likely state at each step
    changes: int


def working(model: HMM, observations: Encoded, log_start: Floats) -> Working:
    seen = model.sensor.likelihoods(observations)
    filtered = model.chain.forward(log_start, seen).beliefs
    predicted = np.vstack([np.exp(log_start), filtered[:-1] @ model.transition])
    logs = _full_logs(model.sensor, observations)
    backward, log_transition = np.zeros_like(filtered), log(model.transition)
    for t in reversed(range(len(filtered) - 1)):
        backward[t] = log_sum(log_transition + logs[t + 1] + backward[t + 1], axis=1)
    if abs(backward.max(axis=1)).max() > 7:
        backward -= log_sum(backward, axis=1)[:, None]
    likelihoods = np.exp(logs)
    return Working(predicted, likelihoods, predicted * likelihoods, filtered, np.exp(backward))


def trellis(model: HMM, observations: Encoded) -> Trellis:
    seen = model.sensor.likelihoods(observations)
    seen = seen._replace(
        logs=_full_logs(model.sensor, observations), rows=np.arange(len(seen.rows))
    )
    logs = np.empty_like(seen.logs)
    pointers = model.chain.viterbi(model.log_start, seen, logs).pointers
    return Trellis(logs, np.roll(pointers, 1, axis=0).astype(np.int64))


def _full_logs(sensor: Discrete | Gaussian, observations: Encoded) -> Floats:
    """ln P(observation | state), with nothing taken off."""
    steps = (sensor.likelihoods(observations[t : t + 1]) for t in range(len(observations)))
    return np.array([seen.logs[seen.rows[0]] + seen.shift for seen in steps])


def occupancy(result: Floats | Ints, states: int) -> Occupancy:
    """A summary of beliefs, or of a path."""
    if result.ndim == 1:
        leading = result.astype(np.int64)
        shares = np.bincount(leading, minlength=states) / len(leading)
    else:
        leading, shares = result.argmax(axis=1), np.ones(len(result)) @ result / len(result)
    return Occupancy(shares, leading, int(np.count_nonzero(np.diff(leading))))
