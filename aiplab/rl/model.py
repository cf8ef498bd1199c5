"""The one sparse model that grids, explicit MDPs and Gymnasium's environments all become.

U(s) = max_a Σ P(s′ | s, a) [R(s, a, s′) + γ U(s′)],    U(terminal) = its payoff
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aiplab.errors import InputError, Place, did_you_mean
from aiplab.rl.arrays import NONE, Floats, Indices, Ints, Mask, Policy
from aiplab.rl.graph import Graph

MAX_REWARD = 1e15
ARROWS = {"up": "↑", "right": "→", "down": "↓", "left": "←"}


class Outcomes(NamedTuple):
    """With A actions, those of (s, a) are at first[s·A + a] up to first[s·A + a + 1]."""

    first: Indices
    target: Indices
    probability: Floats
    reward: Floats

    @classmethod
    def pack(cls, rows: Mapping[int, Sequence[tuple[float, int, float]]], count: int) -> "Outcomes":
        """From the (probability, target, reward) triples of each row that has any."""
        sizes = np.zeros(count + 1, np.uint32)
        triples = []
        for row in sorted(rows):
            possible = [triple for triple in rows[row] if triple[0] > 0]
            sizes[row + 1] = len(possible)
            triples += possible
        probability, target, reward = np.array(triples, np.float64).reshape(-1, 3).T.copy()
        return cls(sizes.cumsum(dtype=np.uint32), target.astype(np.uint32), probability, reward)


@dataclass(frozen=True, eq=False, repr=False)
class World:
    """A Markov decision process. States and actions are numbered from 0."""

    name: str
    actions: tuple[str, ...]
    outcomes: Outcomes
    payoff: Floats  # the utility of each terminal state, and 0 elsewhere
    start: Floats  # the probability that an episode begins in each state
    goal: Mask  # the best of the terminal states
    discount: float
    step: float = 0.0  # the part of the reward that every move has
    states: tuple[str, ...] = ()  # names, unless the cells of a grid name the states
    cells: Ints | None = None  # the state in each cell, in rows from the top; NONE at a wall
    max_steps: int | None = None  # where the world itself cuts its episodes
    gymnasium: str = ""  # the id of the environment that this is a model of

    def __post_init__(self) -> None:
        if not 0 <= self.discount <= 1:
            raise InputError(f"the discount must be from 0 to 1, not {self.discount:g}")
        if not abs(self.step) <= MAX_REWARD:
            raise InputError(f"the step reward must be a number within ±{MAX_REWARD:g}")

    def __len__(self) -> int:
        return len(self.payoff)

    def __repr__(self) -> str:
        return f"<World {self.name}: {len(self)} states, {len(self.actions)} actions>"

    def changed(self, *, discount: float | None = None, step: float | None = None) -> "World":
        """The same world with another discount or step reward."""
        world = self if discount is None else replace(self, discount=float(discount))
        if step is None:
            return world
        reward = self.outcomes.reward - self.step + step
        return replace(world, step=float(step), outcomes=self.outcomes._replace(reward=reward))

    @cached_property
    def legal(self) -> Mask:
        """Whether each action can be taken in each state."""
        return (np.diff(self.outcomes.first) > 0).reshape(len(self), len(self.actions))

    @cached_property
    def terminal(self) -> Mask:
        return ~self.graph.some(self.legal)

    @cached_property
    def graph(self) -> Graph:
        return Graph(*self.outcomes[:3], len(self.actions))

    @cached_property
    def reward(self) -> Floats:
        """The expected reward of each action in each state."""
        return self.graph.expect(self.outcomes.reward)

    @property
    def choices(self) -> dict[int, int]:
        """How many states have each number of actions."""
        counts = np.bincount(self.legal.sum(axis=1)).tolist()
        return {actions: states for actions, states in enumerate(counts) if actions and states}

    @property
    def policy_count(self) -> int | None:
        """The number of policies, if it is below 10¹⁵."""
        choices = self.choices.items()
        if sum(states * math.log10(actions) for actions, states in choices) >= 15:
            return None
        return math.prod(actions**states for actions, states in choices)

    @cached_property
    def positions(self) -> Ints:
        """The row and column of each state that is on the grid."""
        assert self.cells is not None
        return np.argwhere(self.cells != NONE)

    def state_name(self, state: int) -> str:
        """A cell is called (x,y), counted from 1 at the bottom left."""
        if self.states:
            return self.states[state]
        assert self.cells is not None
        row, column = self.positions[state]
        return f"({column + 1},{len(self.cells) - row})"

    def state(self, name: str) -> int:
        """The number of the state with this name."""
        names = [self.state_name(state) for state in range(len(self))]
        if name not in names:
            raise InputError(f"{self.name} has no state {name}", fix=did_you_mean(name, names))
        return names.index(name)

    def at_start(self, utilities: Floats) -> float:
        """The expected utility of the state in which an episode begins."""
        starts = self.start > 0
        return float(self.start[starts] @ utilities[starts])

    def taken_by(self, policy: Policy) -> Mask:
        """The actions that a policy takes, in the shape of `legal`."""
        taken: Mask = policy[:, None] == np.arange(len(self.actions))
        return taken

    def checked(self, policy: Sequence[int] | Policy) -> Policy:
        """A caller's policy, if it has a legal action for each state that needs one."""
        actions = np.asarray(policy)
        if actions.shape != (len(self),) or actions.dtype.kind not in "iu":
            raise InputError(f"a policy for {self.name} is a list of {len(self)} action numbers")
        actions = np.where(self.terminal, NONE, actions.astype(np.int64))
        wrong = ~(self.terminal | self.graph.some(self.taken_by(actions) & self.legal))
        if wrong.any():
            state = self.state_name(int(wrong.argmax()))
            raise InputError(f"the policy has no legal action for state {state}")
        return actions

    def error(self, cause: str, fix: str = "") -> InputError:
        return InputError(cause, Place(self.name), fix)
