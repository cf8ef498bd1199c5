"""Learning an HMM: by counting where the states are known, by Baum-Welch where they are not.

Baum-Welch is EM. Smoothing gives the expected count of each start, move and emission, and the
next model is those counts, normalised. Without pseudocounts the likelihood never falls.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from aiplab.errors import InputError, LimitError
from aiplab.probability.distributions import Flags, Floats, check_pseudocount, log, normalised
from aiplab.probability.hmm.chain import Chain, check_size
from aiplab.probability.hmm.emissions import Discrete, Encoded, Gaussian, Observations, Sensor
from aiplab.probability.hmm.model import HMM
from aiplab.seeds import generator

MAX_STATES = 2048


class Fit(NamedTuple):
    model: HMM
    history: list[float]  # ln P(data) under the first guess, and after each iteration
    converged: bool
    runs: list[float]  # where each start ended
    collapsed: bool  # a Gaussian has shrunk onto one value

    @property
    def log_likelihood(self) -> float:
        return self.history[-1]


class _Guess(NamedTuple):
    start: Floats
    transition: Floats
    sensor: Sensor

    @property
    def collapsed(self) -> bool:
        return isinstance(self.sensor, Gaussian) and self.sensor.collapsed

    def model(self, states: Sequence[str]) -> HMM:
        sensor = self.sensor.parameters()
        return HMM(states=states, start=self.start, transition=self.transition, **sensor)


def blank(states: Sequence[str], observations: Sequence[str] | None = None) -> HMM:
    """A model that knows nothing yet. Without names of observations, it is Gaussian."""
    size = len(states)
    if size > MAX_STATES:
        raise LimitError(f"a learned model can have at most {MAX_STATES:,} states")
    moves = np.full((size, size), 1 / size)
    if observations is None:
        zeros = np.zeros(size)
        return HMM(states=states, start=moves[0], transition=moves, mean=zeros, sd=zeros + 1)
    emission = np.full((size, len(observations)), 1 / len(observations))
    return HMM(
        states=states, start=moves[0], transition=moves, emission=emission,
        observations=observations,
    )  # fmt: skip


def count(
    model: HMM,
    sequences: Iterable[Observations],
    paths: Iterable[Observations],
    pseudocount: float = 0.0,
) -> Fit:
    """The most likely model, given the state at every step. `model` supplies the names.

    A row that the data says nothing about stays as it is in `model`.
    """
    check_pseudocount(pseudocount)
    sequences, size = [model.sensor.encode(sequence) for sequence in sequences], len(model.states)
    labels = [Discrete(np.eye(size), model.names).encode(path) for path in paths]
    lengths = [len(sequence) for sequence in sequences]
    if [len(path) for path in labels] != lengths or any((path < 0).any() for path in labels):
        raise InputError("counting needs a state for every observation")
    data, first = _joined(model, sequences)
    path = np.concatenate(labels)
    moves = np.bincount((path[:-1] * size + path[1:])[~first[1:]], minlength=size * size)
    starts = np.bincount(path[first], minlength=size)
    guess = _Guess(
        normalised(starts.astype(np.float64) + pseudocount),
        normalised(moves.reshape(size, size).astype(np.float64) + pseudocount, model.transition),
        model.sensor.fitted(data, np.eye(size)[path], pseudocount),
    )
    fitted = guess.model(model.states)
    total = fitted.chain.forward(fitted.log_start, fitted.likelihoods(data), first).log_likelihood
    return Fit(fitted, [total], True, [total], guess.collapsed)


def baum_welch(
    model: HMM,
    sequences: Iterable[Observations],
    restarts: int = 0,
    iterations: int = 500,
    tolerance: float = 1e-7,
    pseudocount: float = 0.0,
    seed: int = 0,
    report: Callable[[int, float], object] = lambda run, log_likelihood: None,
) -> Fit:
    """The best of a run from `model` and `restarts` runs from random guesses with its zeros.

    A run ends when an iteration changes ln P(data) by less than `tolerance` per step.
    """
    check_pseudocount(pseudocount)
    if restarts < 0 or iterations < 1 or not tolerance >= 0:
        raise InputError("learning needs an iteration or more, and no setting can be negative")
    data, first = _joined(model, [model.sensor.encode(sequence) for sequence in sequences])
    given = _Guess(model.start, model.transition, model.sensor)
    starts, runs = np.flatnonzero(first), []
    for run in range(restarts + 1):
        guess = _shuffled(given, data, generator(seed, run)) if run or _is_blank(model) else given
        history: list[float] = []
        while True:
            seen = guess.sensor.likelihoods(data)
            expected = Chain(guess.transition).smooth(log(guess.start), seen, first, count=True)
            history.append(expected.log_likelihood)
            report(run, history[-1])
            converged = len(history) > 1 and abs(history[-1] - history[-2]) < tolerance * len(data)
            if converged or len(history) > iterations:
                break
            moves = expected.moves + pseudocount * (given.transition > 0)
            guess = _Guess(
                normalised(expected.beliefs[starts].sum(axis=0) + pseudocount * (given.start > 0)),
                normalised(moves, guess.transition),
                guess.sensor.fitted(data, expected.beliefs, pseudocount),
            )
        runs.append((guess, history, converged))
    # A Gaussian that has shrunk onto one value has an unbounded likelihood, and is no fit.
    ranked = [run for run in runs if not run[0].collapsed] or runs
    # Runs that reach one peak differ in which state is which. The user's guess has that right.
    best = max(history[-1] for _, history, _ in ranked) - 100 * tolerance * len(data)
    guess, history, converged = next(run for run in ranked if run[1][-1] >= best)
    ends = [run[1][-1] for run in runs]
    return Fit(guess.model(model.states), history, converged, ends, guess.collapsed)


def _joined(model: HMM, sequences: list[Encoded]) -> tuple[Encoded, Flags]:
    """The sequences end to end, and the steps at which one begins."""
    sequences = [sequence for sequence in sequences if len(sequence)]
    data = np.concatenate(sequences) if sequences else np.empty(0)
    if not (data == data if data.dtype.kind == "f" else data >= 0).any():
        raise InputError("there are no observations to learn from")
    check_size(len(data), len(model.states))
    first = np.zeros(len(data), np.bool_)
    first[np.cumsum([0, *map(len, sequences[:-1])])] = True
    return data, first


def _is_blank(model: HMM) -> bool:
    """Whether all states are alike: EM could never tell them apart."""
    sensor = model.sensor
    parts = [sensor.table] if isinstance(sensor, Discrete) else [sensor.mean, sensor.sd]
    return all((part == part[0]).all() for part in [*parts, model.start, model.transition])


def _shuffled(guess: _Guess, data: Encoded, random: np.random.Generator) -> _Guess:
    size = len(guess.start)
    stay = random.uniform(0, 3 * size) * np.eye(size)  # hidden states tend to persist
    moves = (random.exponential(size=(size, size)) + stay) * (guess.transition > 0)
    start = normalised((guess.start > 0).astype(np.float64))
    return _Guess(start, normalised(moves), guess.sensor.shuffled(data, random))
