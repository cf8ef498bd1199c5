"""The Bellman update, U(s) ← max_a Q(s, a), where Q(s, a) = R(s, a) + γ Σ P(s′ | s, a) U(s′)."""

from typing import NamedTuple

import numpy as np

from aiplab.jit import kernel
from aiplab.rl.arrays import Floats, Indices, Ints, Mask
from aiplab.rl.model import World


class Equations(NamedTuple):
    """The Bellman equations of a world. A row is a pair (s, a), numbered s·A + a."""

    first: Indices
    target: Indices
    probability: Floats
    reward: Floats  # by row; −∞ for an action that must not be taken
    floor: Floats  # by state: what it is worth without acting; −∞ if it must act
    actions: int
    discount: float
    unit: float  # the smallest reward, against which a change near 0 is measured


@kernel(forceinline=True, _nrt=False)
def q_value(mdp: Equations, U: Floats, row: int) -> float:
    future = 0.0
    for k in range(mdp.first[row], mdp.first[row + 1]):
        future += mdp.probability[k] * U[mdp.target[k]]
    q: float = mdp.reward[row] + mdp.discount * future
    return q


@kernel(_nrt=False)
def update_all(mdp: Equations, old: Floats, new: Floats) -> float:
    """One sweep, which is in place if `new` is `old`. Gives the largest relative change."""
    change = 0.0
    for s in range(len(old)):
        best = mdp.floor[s]
        for a in range(mdp.actions):
            best = max(best, q_value(mdp, old, s * mdp.actions + a))
        change = max(change, abs(best - old[s]) / (abs(best) + mdp.unit))
        new[s] = best
    return change


@kernel
def renumbered(mdp: Equations, order: Ints) -> Equations:
    """The same equations with state order[i] as state i, so that a sweep reads memory in turn."""
    number = np.empty(len(order), np.uint32)
    for i, s in enumerate(order):
        number[s] = i
    first, reward = np.zeros_like(mdp.first), np.empty_like(mdp.reward)
    target, probability = np.empty_like(mdp.target), np.empty_like(mdp.probability)
    floor = np.empty_like(mdp.floor)
    row = filled = 0
    for i, s in enumerate(order):
        floor[i] = mdp.floor[s]
        for source in range(s * mdp.actions, (s + 1) * mdp.actions):
            for k in range(mdp.first[source], mdp.first[source + 1]):
                target[filled], probability[filled] = number[mdp.target[k]], mdp.probability[k]
                filled += 1
            reward[row], first[row + 1] = mdp.reward[source], filled
            row += 1
    return Equations(first, target, probability, reward, floor, mdp.actions, mdp.discount, mdp.unit)


@kernel
def best_actions(mdp: Equations, U: Floats, tie: float) -> tuple[Mask, Mask]:
    """The actions that are best to within a relative `tie`, and the states where the floor is."""
    best = np.zeros((len(U), mdp.actions), np.bool_)
    resting = np.zeros(len(U), np.bool_)
    Q = np.zeros(mdp.actions)
    for s in range(len(U)):
        top, size = mdp.floor[s], 0.0
        for a in range(mdp.actions):
            Q[a] = q_value(mdp, U, s * mdp.actions + a)
            if Q[a] > top:
                top, size = Q[a], abs(mdp.reward[s * mdp.actions + a])
        enough = top - tie * (abs(top) + size + mdp.unit)
        for a in range(mdp.actions):
            best[s, a] = Q[a] >= enough
        resting[s] = mdp.floor[s] >= enough
    return best, resting


class Choice(NamedTuple):
    action: int
    reward: float
    terms: list[tuple[float, float]]  # P(s′ | s, a) and U(s′)
    value: float


class Backup(NamedTuple):
    """One Bellman update, with its numbers."""

    state: int
    choices: list[Choice]
    best: Choice


def explain(world: World, mdp: Equations, U: Floats, state: int) -> Backup:
    choices = []
    for action in np.flatnonzero(world.legal[state]).tolist():
        row = state * mdp.actions + action
        if mdp.reward[row] > -np.inf:
            span = slice(mdp.first[row], mdp.first[row + 1])
            terms = zip(mdp.probability[span].tolist(), U[mdp.target[span]].tolist(), strict=True)
            value = float(q_value(mdp, U, row))
            choices.append(Choice(action, float(mdp.reward[row]), list(terms), value))
    return Backup(state, choices, max(choices, key=lambda choice: round(choice.value, 12)))
