"""PEGASUS: policy search on a fixed set of random scenarios.

A scenario is a start and a list of random numbers. With those fixed, a policy's mean return is an
ordinary function of the policy, and hill climbing can compare two policies without noise. The
scenarios start from every state in turn, so that each choice has an effect to climb on.
"""

from collections.abc import Iterator

import numpy as np

from aiplab.errors import InputError, LimitError
from aiplab.jit import fastest, kernel
from aiplab.rl.arrays import NONE, Floats, Ints, Mask, Policy
from aiplab.rl.learner import Estimate, Tally
from aiplab.rl.model import World
from aiplab.rl.settings import Settings
from aiplab.rl.simulator import Simulator, move
from aiplab.seeds import generator

MAX_STATES = 2500
MAX_NUMBERS = 5 * 10**7  # scenarios × steps, and scenarios × states
_STEPS = 10**9


@kernel(_nrt=False)
def replay(
    simulator: Simulator,
    policy: Policy,
    discount: float,
    starts: Ints,
    luck: Floats,
    chosen: Ints,
    returns: Floats,
    visited: Mask,
) -> tuple[int, int, int, float]:
    """Fill in the return of each chosen scenario, and the states it passes. Gives a tally."""
    steps = endings = goals = 0
    scores = 0.0
    for i, scenario in enumerate(chosen):
        s, weight, G = starts[scenario], 1.0, 0.0
        for t in range(luck.shape[1]):
            visited[i, s] = True
            s, r = move(simulator, s, policy[s], luck[scenario, t])
            G += weight * r
            weight *= discount
            scores += r
            steps += 1
            if simulator.terminal[s]:
                G += weight * simulator.payoff[s]
                scores += simulator.payoff[s]
                endings += 1
                goals += int(simulator.goal[s])
                break
        returns[i] = G
    return steps, endings, goals, scores


class Pegasus:
    """Changes one action at a time, and keeps a change if the scenarios' mean return rises."""

    def __init__(self, world: World, settings: Settings, seed: int) -> None:
        if len(world) > MAX_STATES:
            raise LimitError(f"PEGASUS takes up to {MAX_STATES:,} states, not {len(world):,}")
        acting = np.flatnonzero(~world.terminal)
        horizon = settings.max_steps or world.max_steps or max(200, len(world) // 2)
        # Each trial replays the scenarios, so a small budget must leave room for two rounds.
        budget = settings.episodes or (settings.steps and settings.steps // horizon + 1)
        affordable = max(len(acting), budget // (2 * int(world.legal.sum()))) if budget else None
        usual = max(4000, 2 * len(acting))
        count = settings.scenarios or min(usual, affordable or usual)
        if count * max(horizon, len(world)) > MAX_NUMBERS:
            cause = f"{count:,} scenarios of {horizon:,} steps are too many to keep"
            raise InputError(cause, fix="Lower --scenarios or --max-steps.")
        rng = generator(seed)
        self._episodes = settings.episodes or np.inf
        self._steps = np.inf if settings.episodes else settings.steps or _STEPS
        self._simulator, self._discount = Simulator.of(world), float(world.discount)
        self._legal = world.legal
        likeliest_first = acting[np.argsort(-world.start[acting], kind="stable")]
        self._starts = np.resize(likeliest_first, count)
        self._luck = rng.random((count, horizon))
        self._policy = (rng.random(world.legal.shape) + world.legal).argmax(axis=1)
        self._policy[world.terminal] = NONE
        self.tally, self.progress = Tally(), 0.0
        self._returns, self._visited = self._replay(np.arange(count))
        self._climb = self._climbing(acting, rng)

    def advance(self, until: float) -> None:
        """Try one change."""
        done = next(self._climb, 1.0)
        spent = max(self.tally.steps / self._steps, self.tally.episodes / self._episodes)
        self.progress = min(1.0, max(done, spent))

    def estimate(self) -> Estimate:
        size, terminal = len(self._policy), self._simulator.terminal
        counts = np.bincount(self._starts, minlength=size)
        means = np.bincount(self._starts, self._returns, size) / np.where(counts, counts, np.nan)
        return Estimate(
            np.where(terminal, self._simulator.payoff, means), self._policy.copy(), None
        )

    def _climbing(self, acting: Ints, rng: np.random.Generator) -> Iterator[float]:
        """Yields after each trial a guess at the progress, as the number of rounds is unknown."""
        trials, size, improved = 0, int(self._legal.sum()), True
        while improved:
            improved = False
            for s in rng.permutation(acting).tolist():
                # Only the scenarios that pass through s can come out differently.
                chosen = np.flatnonzero(self._visited[:, s])
                for a in np.flatnonzero(self._legal[s]).tolist():
                    trials += 1
                    if a != self._policy[s] and len(chosen):
                        improved |= self._try(s, a, chosen)
                        yield trials / (trials + 3 * size)

    def _try(self, s: int, a: int, chosen: Ints) -> bool:
        before, self._policy[s] = self._policy[s], a
        returns, visited = self._replay(chosen)
        if (returns - self._returns[chosen]).sum() <= 1e-12 * abs(returns).sum():
            self._policy[s] = before
            return False
        self._returns[chosen], self._visited[chosen] = returns, visited
        return True

    def _replay(self, chosen: Ints) -> tuple[Floats, Mask]:
        returns = np.zeros(len(chosen))
        visited = np.zeros((len(chosen), len(self._policy)), np.bool_)
        steps, endings, goals, scores = fastest(replay, self._luck.size * self._legal.size)(
            self._simulator, self._policy, self._discount, self._starts, self._luck,
            chosen, returns, visited,
        )  # fmt: skip
        added = (steps, len(chosen), endings, goals, float(scores))
        self.tally = Tally._make(old + new for old, new in zip(self.tally, added, strict=True))
        return returns, visited
