"""A hidden Markov model: P(X₁), P(Xₜ | Xₜ₋₁) and P(Eₜ | Xₜ).

>>> weather = HMM(prior=[0.5, 0.5], transition=[[0.7, 0.3], [0.3, 0.7]],
...               emission=[[0.9, 0.1], [0.2, 0.8]], observations=["umbrella", "none"])
>>> weather.filter(["umbrella", "umbrella"]).round(3).tolist()
[[0.818, 0.182], [0.883, 0.117]]
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from aiplab.errors import InputError, LimitError, Place
from aiplab.probability.distributions import Floats, Ints, as_floats, checked, log
from aiplab.probability.hmm.chain import Chain, ImpossibleObservation, check_size
from aiplab.probability.hmm.emissions import (
    LARGEST,
    MISSING,
    Discrete,
    Encoded,
    Gaussian,
    Likelihoods,
    Observations,
    Sensor,
)
from aiplab.probability.names import Names
from aiplab.seeds import generator

if TYPE_CHECKING:
    from aiplab.probability.hmm.learning import Fit

MAX_AHEAD = 1_000_000
_BLOCK = 2**18  # steps × states that a filter takes at a time
_WHOLE = 2**25  # steps × states that a likelihood may keep in memory

Locate = Callable[..., Place | None]  # from a parameter's name and perhaps a row number


class HMM:
    """Give `start`, at the first observation, or `prior`, one step before it.

    Row i of `transition` and of `emission` belongs to state i. For observations that are numbers,
    give each state's `mean` and `sd` in place of `emission`.
    """

    def __init__(
        self,
        *,
        transition: ArrayLike,
        start: ArrayLike | None = None,
        prior: ArrayLike | None = None,
        emission: ArrayLike | None = None,
        mean: ArrayLike | None = None,
        sd: ArrayLike | None = None,
        states: Sequence[str] | None = None,
        observations: Sequence[str] | None = None,
        locate: Locate = lambda *_: None,
    ) -> None:
        if (start is None) == (prior is None):
            fix = "`start` holds at the first observation, and `prior` one step before it."
            raise InputError("a model needs either start or prior", locate("prior"), fix)
        if (emission is None) == (mean is None) or (mean is None) != (sd is None):
            raise InputError("a model needs either emission, or mean and sd", locate("mean"))
        size = len(np.atleast_1d(as_floats(transition, "transition")))
        self.names = Names(range(size) if states is None else states, "a state of the model")
        self.states = self.names.all
        size = len(self.states)

        def array(key: str, values: Any, *shape: int) -> Floats:
            found = as_floats(values, key)
            if found.shape != shape:
                sizes = [" × ".join(map(str, each)) or "1" for each in (shape, found.shape)]
                raise InputError(f"{key} needs {sizes[0]} numbers, but has {sizes[1]}", locate(key))
            return found

        def distributions(key: str, values: Any, *shape: int) -> Floats:
            def describe(row: int) -> tuple[str, Place | None]:
                if len(shape) == 1:
                    return key, locate(key)
                return f"the {key} row of {self.states[row]}", locate(key, row)

            return checked(array(key, values, *shape), describe)

        self.transition = distributions("transition", transition, size, size)
        self.prior = None if prior is None else distributions("prior", prior, size)
        if self.prior is None:
            self.start = distributions("start", start, size)
        else:
            self.start = self.prior @ self.transition
        self.sensor: Sensor
        if emission is not None:
            width = np.atleast_1d(as_floats(emission, "emission")).shape[-1]
            kind = "an observation of the model"
            symbols = Names(range(width) if observations is None else observations, kind)
            if MISSING in symbols.codes:
                raise InputError("? marks a missing observation", locate("observations"))
            self.sensor = Discrete(distributions("emission", emission, size, len(symbols)), symbols)
        else:
            self.sensor = Gaussian(array("mean", mean, size), array("sd", sd, size))
            if not (abs(self.sensor.mean) <= LARGEST).all():
                raise InputError(f"each mean must lie within ±{LARGEST:g}", locate("mean"))
            if not ((self.sensor.sd >= 1 / LARGEST) & (self.sensor.sd <= LARGEST)).all():
                raise InputError("each sd must be above 0, and finite", locate("sd"))
        self.chain = Chain(self.transition)
        self.log_start = log(self.start)

    @classmethod
    def load(cls, path: str | Path) -> "HMM":
        from aiplab.probability.hmm.model_file import read_model

        return read_model(path)

    def save(self, path: str | Path) -> Path:
        from aiplab.probability.hmm.model_file import write_model

        return write_model(self, path)

    def parameters(self) -> dict[str, Any]:
        """The arguments that make this model, as plain lists."""
        first = ("start", self.start) if self.prior is None else ("prior", self.prior)
        chain = {first[0]: first[1].tolist(), "transition": self.transition.tolist()}
        return {"states": list(self.states), **chain, **self.sensor.parameters()}

    def likelihoods(self, observations: Observations) -> Likelihoods:
        encoded = self.sensor.encode(observations)
        check_size(len(encoded), len(self.states))
        return self.sensor.likelihoods(encoded)

    def filter(self, observations: Observations) -> Floats:
        """P(Xₜ | e₁ … eₜ), with a row for each step."""
        return self.chain.forward(self.log_start, self.likelihoods(observations)).beliefs

    def smooth(self, observations: Observations) -> Floats:
        """P(Xₜ | all the observations), with a row for each step."""
        return self.chain.smooth(self.log_start, self.likelihoods(observations)).beliefs

    def viterbi(self, observations: Observations) -> tuple[Ints, float]:
        """The most likely path, as codes of states, and ln P(path, observations)."""
        return self.chain.viterbi(self.log_start, self.likelihoods(observations))[:2]

    def log_likelihood(self, observations: Observations) -> float:
        """ln P(observations), which is −∞ if they are impossible."""
        encoded = self.sensor.encode(observations)
        try:
            # A stream must track dying states exactly, which a whole sequence is spared.
            if self.chain.mixes or len(encoded) * len(self.states) > _WHOLE:
                return Filter(self).skim(encoded).log_likelihood
            return self.chain.forward(self.log_start, self.likelihoods(encoded)).log_likelihood
        except ImpossibleObservation:
            return -np.inf

    def predict(self, observations: Observations = (), steps: int = 1) -> Floats:
        """P(Xₜ₊ₖ | e₁ … eₜ), with a row for each k from 1 to `steps`."""
        return Filter(self).skim(observations).predict(steps)

    def stream(self) -> "Filter":
        """A filter that takes its observations a few at a time."""
        return Filter(self)

    def sample(self, steps: int, seed: int = 0) -> tuple[Ints, Encoded]:
        """A path, and what is observed along it."""
        if not isinstance(steps, int | np.integer) or steps < 0:
            raise InputError(f"the number of steps must be whole and not negative, not {steps!r}")
        check_size(steps, len(self.states))
        random = generator(seed)
        path = self.chain.walk(self.start, steps, random)
        return path, self.sensor.sample(path, random)

    def learn(self, sequences: Iterable[Observations], **settings: Any) -> "Fit":
        """Baum-Welch from this model. The settings are those of `learning.baum_welch`.

        Single observations, in a row or in a column, are one sequence.
        """
        from aiplab.probability.hmm.learning import baum_welch

        return baum_welch(self, self._sequences(sequences), **settings)

    def _sequences(self, given: Iterable[Any]) -> list[Encoded]:
        shape = getattr(given, "shape", ())
        if isinstance(given, str) or len(shape) == 1 or shape[1:] == (1,):
            return [self.sensor.encode(given)]
        items = list(given)
        if not all(isinstance(item, Iterable) for item in items):
            return [self.sensor.encode(items)]
        found = [self.sensor.encode(item) for item in items]
        return [np.concatenate(found)] if set(map(len, found)) == {1} else found


class Filter:
    """The belief after the observations so far, kept in constant memory."""

    def __init__(self, model: HMM) -> None:
        self.model = model
        self.steps = 0
        self.log_likelihood = 0.0
        self.belief = model.prior
        self.log_predicted = model.log_start

    def update(self, observations: Observations) -> Floats:
        """Take in more observations, and return the belief after each. An error changes nothing."""
        seen = self.model.likelihoods(observations)
        try:
            result = self.model.chain.forward(self.log_predicted, seen, more=True)
        except ImpossibleObservation as error:
            raise ImpossibleObservation(self.steps + error.step) from None
        beliefs = result.beliefs
        if len(beliefs):
            self.belief = beliefs[-1].copy()
        self.steps += len(beliefs)
        self.log_likelihood += result.log_likelihood
        self.log_predicted = result.log_predicted
        return beliefs

    def skim(self, observations: Observations) -> "Filter":
        """`update`, keeping only the last belief."""
        encoded = self.model.sensor.encode(observations)
        size = _BLOCK // len(self.model.states) + 1
        for lo in range(0, len(encoded), size):
            self.update(encoded[lo : lo + size])
        return self

    def predict(self, steps: int = 1) -> Floats:
        if not isinstance(steps, int | np.integer) or steps < 1:
            raise InputError("a prediction looks a whole number of steps ahead, and at least 1")
        if steps > MAX_AHEAD:
            raise LimitError(f"a prediction looks at most {MAX_AHEAD:,} steps ahead")
        check_size(steps, len(self.model.states))
        beliefs = np.empty((steps, len(self.model.states)))
        beliefs[0] = np.exp(self.log_predicted)
        for k in range(1, steps):
            np.dot(beliefs[k - 1], self.model.transition, out=beliefs[k])
        return beliefs
