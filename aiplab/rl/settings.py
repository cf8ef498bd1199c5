"""What a run of a learning agent can be told, and what it assumes when it is not."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from aiplab.errors import InputError
from aiplab.rl.model import MAX_REWARD, World

Exploration = Literal["epsilon", "optimistic"]

_COUNTS = {
    "episodes": 10**12,
    "steps": 10**15,
    "max_steps": 10**7,
    "tries": 10**12,
    "scenarios": 10**6,
}


@dataclass(frozen=True)
class Settings:
    """None leaves a value to be fitted to the world and the agent."""

    episodes: int | None = None
    steps: int | None = None
    max_steps: int | None = None  # after which an episode is cut
    random_starts: bool = False
    rate: float | None = None  # a fixed step size α
    decay: float = 60.0  # otherwise α = decay / (decay − 1 + n) at the n-th update
    explore: Exploration | None = None
    epsilon: float = 0.1  # what ε decays to
    tries: int | None = None  # Nₑ, or the visits to a state that take ε halfway down
    best_reward: float | None = None  # R⁺
    scenarios: int | None = None  # for PEGASUS

    def __post_init__(self) -> None:
        for name, most in _COUNTS.items():
            count = getattr(self, name)
            whole = isinstance(count, int | np.integer)
            if count is not None and not (whole and 1 <= count <= most):
                label = name.replace("_", "-")
                raise InputError(f"{label} must be a whole number from 1 to {most:,}")
        if self.episodes and self.steps:
            raise InputError("give a number of episodes or of steps, not both")
        if self.rate is not None and not 0 < self.rate <= 1:
            raise InputError("rate must be above 0 and at most 1")
        if not 1 <= self.decay < math.inf:
            raise InputError("decay must be a number of at least 1")
        if not 0 <= self.epsilon <= 1:
            raise InputError("epsilon must be from 0 to 1")
        if self.explore not in (None, "epsilon", "optimistic"):
            raise InputError(f"explore must be epsilon or optimistic, not {self.explore}")
        if not abs(self.best_reward or 0) <= MAX_REWARD:
            raise InputError(f"best-reward must be a number within ±{MAX_REWARD:g}")


def default_steps(world: World, agent: str) -> int:
    steps = min(max(25_000 * int(world.legal.sum()), 10**6), 10**7)
    return steps // 4 if agent == "adp" else steps


def best_reward(world: World) -> float:
    """R⁺, a bound on any utility. It is all that an optimistic agent is told of the rewards."""
    _, target, _, reward = world.outcomes
    ends = world.terminal[target]
    last = (reward + world.discount * world.payoff[target])[ends].max(initial=-np.inf)
    usual = reward[~ends].max(initial=-np.inf)
    if world.discount < 1:
        return float(max(last, usual / (1 - world.discount)))
    return float(max(last, 0) + len(world) * max(usual, 0))
