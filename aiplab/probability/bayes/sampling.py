"""Approximate inference: rejection sampling, likelihood weighting and Gibbs sampling.

Samples are drawn side by side: `world[v]` holds the state of variable v in each of them.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from aiplab.errors import InputError, LimitError
from aiplab.probability.bayes.elimination import ImpossibleEvidence
from aiplab.probability.bayes.network import BayesNet, Evidence
from aiplab.probability.bayes.planning import TooLarge
from aiplab.probability.bayes.separation import ancestors
from aiplab.probability.distributions import Floats, Ints, cumulative, log
from aiplab.seeds import generator

METHODS = ("rejection", "weighting", "gibbs")
MAX_CELLS = 10**8  # in a table of prior samples
_BATCH = 2**21  # cells
_CANDIDATES = 500  # weighted samples, from which a Gibbs chain picks its start


class Estimate(NamedTuple):
    """Flat over the targets' states, the last varying fastest."""

    probabilities: Floats
    errors: Floats  # standard errors
    effective: float  # how many independent samples these are worth


class _Sampler:
    def __init__(self, net: BayesNet, targets: Sequence[int], observed: Ints, seed: int) -> None:
        needed = ancestors(net.parents, [*targets, *np.flatnonzero(observed >= 0).tolist()])
        self.net = net
        self.targets = targets
        self.observed = observed
        self.order = [v for v in net.order if v in needed]
        self.random = generator(seed)
        rows = {v: net.tables[v].reshape(-1, len(net.states[v])) for v in self.order}
        self.logs = {v: log(table) for v, table in rows.items()}
        self.thresholds = {v: cumulative(table).T.copy() for v, table in rows.items()}

    def batches(self, count: int) -> Iterator[int]:
        size = min(_BATCH // len(self.observed) + 1, 2**15)
        return (min(size, count - done) for done in range(0, count, size))

    def index(self, variables: Sequence[int], world: Ints) -> Ints:
        """The number of the combination of states that `variables` have in each sample."""
        index = np.zeros(world.shape[1], np.int64)
        for v in variables:
            index *= len(self.net.states[v])
            index += world[v]
        return index

    def draw(self, count: int, clamp: bool) -> tuple[Ints, Floats]:
        """Sample parents first. With `clamp`, evidence is fixed and gives the ln of a weight."""
        world, weights = np.zeros((len(self.observed), count), np.int64), np.zeros(count)
        for v in self.order:
            row = self.index(self.net.parents[v], world)
            if clamp and self.observed[v] >= 0:
                world[v] = self.observed[v]
                weights += self.logs[v][row, self.observed[v]]
            else:
                draws = self.random.random(count)
                for thresholds in self.thresholds[v][:-1]:
                    world[v] += draws >= thresholds[row]
        return world, weights

    def weigh(self, count: int, size: int, clamp: bool) -> Estimate | None:
        """Likelihood weighting or, without `clamp`, rejection: weights of 1 and 0."""
        sums, squares, scale = np.zeros(size), np.zeros(size), -math.inf
        seen = np.flatnonzero(self.observed >= 0)
        for batch in self.batches(count):
            world, logs = self.draw(batch, clamp)
            logs[(world[seen] != self.observed[seen, None]).any(axis=0)] = -math.inf
            peak = max(scale, float(logs.max()))
            if peak > -math.inf:
                index, weights = self.index(self.targets, world), np.exp(logs - peak)
                shrink, scale = math.exp(scale - peak), peak
                sums = sums * shrink + np.bincount(index, weights, size)
                squares = squares * shrink**2 + np.bincount(index, weights**2, size)
        if not (total := sums.sum()):
            return None
        p = sums / total
        variance = (squares * (1 - p) ** 2 + (squares.sum() - squares) * p**2) / total**2
        return _estimate(p, variance, float(total**2 / squares.sum()))

    def gibbs(self, count: int, size: int) -> Estimate | None:
        """Redraw each variable given its Markov blanket, in chains whose spread gives the error.

        Zeros in the tables can wall a chain in. So each sweep also proposes a jump to a fresh
        weighted sample, which Metropolis's rule accepts with probability w′ / w.
        """
        chains = min(max(count // 200, 32), 1000, max(_BATCH // size, 8))
        sweeps = -(-count // chains)
        world, weights = self.draw(chains, clamp=True)
        for chain in range(chains):
            candidates, logs = self.draw(_CANDIDATES, clamp=True)
            pick = (logs + self.random.gumbel(size=_CANDIDATES)).argmax()
            world[:, chain], weights[chain] = candidates[:, pick], logs[pick]
        if not len(possible := np.flatnonzero(weights > -math.inf)):
            return None
        world = world[:, np.resize(possible, chains)]
        counts = np.zeros((chains, size))
        for sweep in range(-max(50, sweeps // 4), sweeps):  # the first are burn-in
            for v in self.order:
                if self.observed[v] < 0:
                    self._redraw(v, world)
            fresh, logs = self.draw(chains, clamp=True)
            jump = logs - self._weights(world) > -self.random.exponential(size=chains)
            world[:, jump] = fresh[:, jump]
            if sweep >= 0:
                counts[np.arange(chains), self.index(self.targets, world)] += 1
        shares = counts / sweeps
        # Chains that had to share a start are not independent.
        p, variance = shares.mean(axis=0), shares.var(axis=0, ddof=1) / len(possible)
        worth = (p * (1 - p)).sum() / variance.sum() if variance.any() else len(possible)
        return _estimate(p, variance, min(float(worth), chains * sweeps))

    def _redraw(self, v: int, world: Ints) -> None:
        """P(x | blanket) = α P(x | parents) Π P(child | its parents)."""
        world[v] = 0
        logs = self.logs[v][self.index(self.net.parents[v], world)]
        for child in self.net.children[v]:
            if child in self.logs:
                parents = self.net.parents[child]
                stride = math.prod(len(self.net.states[u]) for u in parents[parents.index(v) + 1 :])
                rows = self.index(parents, world)[:, None] + stride * np.arange(logs.shape[1])
                logs += self.logs[child][rows, world[child, :, None]]
        world[v] = (logs + self.random.gumbel(size=logs.shape)).argmax(axis=1)

    def _weights(self, world: Ints) -> Floats:
        weights = np.zeros(world.shape[1])
        for v in np.flatnonzero(self.observed >= 0).tolist():
            weights += self.logs[v][self.index(self.net.parents[v], world), world[v]]
        return weights


def _estimate(p: Floats, variance: Floats, effective: float) -> Estimate:
    # Never having drawn a state does not show that it is impossible.
    return Estimate(p, np.maximum(np.sqrt(variance.clip(0)), 1 / (effective + 1)), effective)


def estimate(
    net: BayesNet, targets: Sequence[int], evidence: Evidence, method: str, samples: int, seed: int
) -> Estimate:
    if method not in METHODS:
        raise InputError(f"there is no method {method}", fix=f"Choose from {', '.join(METHODS)}.")
    if samples < 1:
        raise InputError("an estimate needs at least 1 sample")
    size, sampler = (
        net.layout.check_size(targets),
        _Sampler(net, targets, net.observe(evidence), seed),
    )
    if method == "gibbs":
        result = sampler.gibbs(samples, size)
    else:
        result = sampler.weigh(samples, size, clamp=method == "weighting")
    if result is not None:
        return result
    with suppress(TooLarge):
        if net.log_probability(evidence) == -math.inf:
            raise ImpossibleEvidence
    raise LimitError("no sample agreed with the evidence: draw more, or try another method")


def prior_samples(net: BayesNet, count: int, seed: int) -> Ints:
    if count < 1:
        raise InputError("draw at least 1 sample")
    if count * len(net.variables) > MAX_CELLS:
        raise LimitError(f"a table of samples can have at most {MAX_CELLS:,} cells")
    sampler = _Sampler(net, range(len(net.variables)), net.observe({}), seed)
    return np.concatenate([sampler.draw(n, clamp=False)[0] for n in sampler.batches(count)], 1).T
