"""The world as an agent meets it: one random outcome at a time."""

from typing import NamedTuple

import numpy as np

from aiplab.jit import kernel
from aiplab.rl.arrays import Floats, Indices, Ints, Mask, Policy
from aiplab.rl.model import World
from aiplab.seeds import generator


class Simulator(NamedTuple):
    first: Indices
    target: Indices
    probability: Floats
    reward: Floats
    terminal: Mask
    payoff: Floats
    goal: Mask
    starts: Ints
    start_odds: Floats  # cumulative
    actions: int

    @classmethod
    def of(cls, world: World, random_starts: bool = False) -> "Simulator":
        chances = ~world.terminal / (~world.terminal).sum() if random_starts else world.start
        starts = np.flatnonzero(chances)
        ends = (world.terminal, world.payoff, world.goal)
        return cls(*world.outcomes, *ends, starts, chances[starts].cumsum(), len(world.actions))


@kernel(forceinline=True, _nrt=False)
def begin(simulator: Simulator, luck: float) -> int:
    """The start that a random number from 0 to 1 picks."""
    low, high = 0, len(simulator.starts) - 1
    while low < high:
        middle = (low + high) // 2
        if luck < simulator.start_odds[middle]:
            high = middle
        else:
            low = middle + 1
    return int(simulator.starts[low])


@kernel(forceinline=True, _nrt=False)
def move(simulator: Simulator, s: int, a: int, luck: float) -> tuple[int, float]:
    """The next state and the reward that a random number from 0 to 1 picks."""
    row = s * simulator.actions + a
    k, last = np.int64(simulator.first[row]), simulator.first[row + 1] - 1
    while k < last and luck >= simulator.probability[k]:
        luck -= simulator.probability[k]
        k += 1
    return np.int64(simulator.target[k]), simulator.reward[k]  # type: ignore[return-value]


class Episode(NamedTuple):
    states: list[int]  # one more than there are actions
    actions: list[int]
    rewards: list[float]
    payoff: float | None  # of the terminal state; None if the episode was cut
    discount: float

    @property
    def terms(self) -> list[float]:
        """r₁, r₂, …, and last the payoff if there is one."""
        return self.rewards + ([self.payoff] if self.payoff else [])

    @property
    def total(self) -> float:
        """The return, G = r₁ + γ r₂ + γ² r₃ + …"""
        return sum(self.discount**t * reward for t, reward in enumerate(self.terms))


def episode(world: World, policy: Policy, seed: int = 0, max_steps: int = 200) -> Episode:
    """One episode under a policy."""
    simulator, rng, policy = Simulator.of(world), generator(seed), world.checked(policy)
    states = [begin(simulator, rng.random())]
    rewards: list[float] = []
    while len(rewards) < max_steps and not world.terminal[states[-1]]:
        state, reward = move(simulator, states[-1], policy[states[-1]], rng.random())
        states.append(int(state))
        rewards.append(float(reward))
    payoff = float(world.payoff[states[-1]]) if world.terminal[states[-1]] else None
    return Episode(states, policy[states[:-1]].tolist(), rewards, payoff, world.discount)
