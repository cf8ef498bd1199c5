"""Where actions can lead, whatever they pay. At discount 1 this decides what is bounded.

A set of actions is a mask with a row for each state and a column for each action.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from aiplab.jit import fastest, kernel
from aiplab.rl.arrays import NONE, Floats, Indices, Ints, Mask, Policy

F = TypeVar("F", bound=Callable[..., Any])

_PASSES = 30  # about how often one job goes over the outcomes


class Graph:
    def __init__(self, first: Indices, target: Indices, probability: Floats, actions: int) -> None:
        self.first = first
        self.target = target
        self.probability = probability
        self.shape = ((len(first) - 1) // actions, actions)

    def sized(self, function: F) -> F:
        """A kernel that goes over the outcomes, in the form that suits their number."""
        return fastest(function, _PASSES * len(self.target))

    def some(self, actions: Mask) -> Mask:
        """The states that have one of these actions: `any(axis=1)`, but quick on short rows."""
        found = np.zeros(len(actions), np.bool_)
        for column in actions.T:
            found |= column
        return found

    def expect(self, values: Floats) -> Floats:
        """Each action's mean of a value that is given for each outcome."""
        means = np.zeros(self.shape)
        self.sized(_expect)(self.first, self.probability, values, means.ravel())
        return means

    def risks(self, states: Mask) -> Mask:
        """The actions that can lead into one of these states."""
        return self.expect(states[self.target].astype(np.float64)) > 0

    def distances(self, goals: Mask, allowed: Mask) -> Ints:
        """The fewest moves that can take each state to a goal, or NONE."""
        distance = np.where(goals, 0, NONE)
        self.sized(_search)(*self._reverse, allowed.ravel(), self.shape[1], distance)
        return distance

    def reaches(self, goals: Mask, allowed: Mask) -> Mask:
        return self.distances(goals, allowed) > NONE

    def toward(self, goals: Mask, allowed: Mask) -> Policy:
        """For each state that can reach a goal, the action most likely to take it nearer."""
        distance = self.distances(goals, allowed)
        return self.sized(_descend)(self.first, self.target, self.probability, allowed, distance)

    def surely(self, goals: Mask, allowed: Mask) -> Mask:
        """The actions after which a goal can still be reached with probability 1."""
        while not (hopeful := self.reaches(goals, allowed)).all():
            safe = allowed & ~self.risks(~hopeful)
            if np.array_equal(safe, allowed):
                break
            allowed = safe
        return allowed

    def lasting(self, allowed: Mask) -> Mask:
        """The actions after which one can be sure to take allowed actions for ever."""
        kept = allowed.copy()
        if kept.any():
            self.sized(_prune)(*self._reverse, kept.ravel(), self.shape[1], kept.sum(axis=1))
        return kept

    def recurring(self, allowed: Mask) -> Mask:
        """The actions that can be taken again and again for ever: the end components."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        rows = np.repeat(np.arange(allowed.size), np.diff(self.first))
        source = rows // self.shape[1]
        while True:
            allowed = self.lasting(allowed)
            used = allowed.ravel()[rows]
            edges = (np.ones(used.sum()), (source[used], self.target[used]))
            links = csr_array(edges, shape=(len(allowed), len(allowed)))
            part = connected_components(links, connection="strong")[1]
            leaving = rows[used & (part[source] != part[self.target])]
            if not len(leaving):
                return allowed
            allowed.ravel()[leaving] = False

    @cached_property
    def _reverse(self) -> tuple[Indices, Indices]:
        return self.sized(_invert)(self.first, self.target, self.shape[0])


@kernel
def _expect(first: Indices, probability: Floats, values: Floats, means: Floats) -> None:
    for row in range(len(means)):
        total = size = 0.0
        for k in range(first[row], first[row + 1]):
            total += probability[k] * values[k]
            size += probability[k] * abs(values[k])
        # What is left of terms that cancel is rounding, and must not look like a gain.
        means[row] = total if abs(total) > 1e-14 * size else 0.0


@kernel
def _invert(first: Indices, target: Indices, states: int) -> tuple[Indices, Indices]:
    """The rows that lead into state s are into[begin[s]] up to into[begin[s + 1]]."""
    begin = np.zeros(states + 1, np.uint32)
    for s in target:
        begin[s] += 1
    for s in range(states):
        begin[s + 1] += begin[s]
    into = np.zeros(len(target), np.uint32)
    for row in range(len(first) - 1):
        for k in range(first[row], first[row + 1]):
            begin[target[k]] -= 1
            into[begin[target[k]]] = row
    return begin, into


@kernel
def _search(begin: Indices, into: Indices, allowed: Mask, actions: int, distance: Ints) -> None:
    queue = [s for s in range(len(distance)) if distance[s] == 0]
    for reached in queue:
        for k in range(begin[reached], begin[reached + 1]):
            if allowed[into[k]]:
                s = int(into[k]) // actions
                if distance[s] == NONE:
                    distance[s] = distance[reached] + 1
                    queue.append(s)


@kernel
def _descend(
    first: Indices, target: Indices, probability: Floats, allowed: Mask, distance: Ints
) -> Policy:
    states, actions = allowed.shape
    policy = np.full(states, NONE)
    for s in range(states):
        best = 0.0
        for a in range(actions):
            if allowed[s, a]:
                chance = 0.0
                for k in range(first[s * actions + a], first[s * actions + a + 1]):
                    if 0 <= distance[target[k]] < distance[s]:
                        chance += probability[k]
                if chance > best:
                    best, policy[s] = chance, a
    return policy


@kernel
def _prune(begin: Indices, into: Indices, kept: Mask, actions: int, left: Ints) -> None:
    queue = [s for s in range(len(left)) if left[s] == 0]
    for lost in queue:
        for k in range(begin[lost], begin[lost + 1]):
            if kept[into[k]]:
                kept[into[k]] = False
                s = int(into[k]) // actions
                left[s] -= 1
                if left[s] == 0:
                    queue.append(s)
