"""Gymnasium's discrete environments: read as worlds, and played for real."""

from typing import Any

import numpy as np

from aiplab.errors import InputError, did_you_mean
from aiplab.rl.arrays import Floats, Policy
from aiplab.rl.model import Outcomes, World

DISCOUNT = 0.99  # an environment has none of its own
MAX_STEPS = 1000  # for one that never cuts an episode

_ACTIONS = {
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "TaxiEnv": ("south", "north", "east", "west", "pickup", "dropoff"),
}


def make(name: str) -> Any:
    """The environment with this id. Without a version, the newest."""
    try:
        import gymnasium
    except ImportError:
        fix = "Install it with: pip install 'aiplab[gym]'"
        raise InputError(f"{name} needs Gymnasium", fix=fix) from None
    # Only registered ids get through, as `gymnasium.make` would import the x of "x:y".
    known = sorted(
        key
        for key, spec in gymnasium.registry.items()
        if str(spec.entry_point).endswith(tuple(_ACTIONS))
    )
    matches = [key for key in known if name.lower() in (key.lower(), key.lower().split("-")[0])]
    if not matches:
        fix = did_you_mean(name, known) or f"There are {', '.join(known)}."
        raise InputError(f"Gymnasium has no environment {name} with a transition table", fix=fix)
    return gymnasium.make(matches[-1])


def from_gymnasium(env: Any, discount: float = DISCOUNT) -> World:
    """The world of an environment that has a transition table `P`, with the same numbering."""
    inner = env.unwrapped
    name = env.spec.id if env.spec else type(inner).__name__
    if not hasattr(inner, "P") or not hasattr(inner, "initial_state_distrib"):
        raise InputError(f"{name} has no transition table and start distribution")
    if getattr(inner, "fickle_passenger", False):
        raise InputError(f"the transition table of {name} leaves out the fickle passenger")
    table, count, width = inner.P, len(inner.P), len(inner.P[0])

    # Gymnasium ends an episode on a move, not in a state. Where play can also go on from the
    # state that such a move enters, the move leads to one more state, "end", instead.
    playing = set(np.flatnonzero(inner.initial_state_distrib).tolist())
    queue = list(playing)
    for state in queue:
        onward = {int(t) for row in table[state].values() for p, t, _, end in row if p and not end}
        queue += onward - playing
        playing |= onward
    endings = [
        (int(t), r) for s in table for row in table[s].values() for p, t, r, end in row if p and end
    ]
    terminal = {t for t, _ in endings} - playing
    rows = {
        s * width + a: [(p, count if end and t in playing else t, r) for p, t, r, end in row]
        for s in table
        if s not in terminal
        for a, row in table[s].items()
    }
    names = [str(state) for state in range(count)] + ["end"] * any(t in playing for t, _ in endings)
    goal, start = np.zeros(len(names), np.bool_), np.zeros(len(names))
    best = max((r for _, r in endings), default=0)
    goal[[count if t in playing else t for t, r in endings if r == best]] = True
    start[:count] = inner.initial_state_distrib
    shape = (inner.nrow, inner.ncol) if hasattr(inner, "nrow") else getattr(inner, "shape", None)
    actions = _ACTIONS.get(type(inner).__name__, tuple(map(str, range(width))))
    on_grid = shape is not None and "up" in actions and len(names) == count
    return World(
        name,
        actions,
        Outcomes.pack(rows, len(names) * width),
        np.zeros(len(names)),
        start,
        goal,
        float(discount),
        states=tuple(names),
        cells=np.arange(count).reshape(shape) if shape and on_grid else None,
        max_steps=env.spec.max_episode_steps if env.spec else None,
        gymnasium=name,
    )


def play(env: Any, policy: Policy, episodes: int = 1000, seed: int = 0) -> Floats:
    """Each episode's score, undiscounted, in the real environment. Episode i has seed + i."""
    limit = (env.spec and env.spec.max_episode_steps) or MAX_STEPS
    actions = np.asarray(policy).tolist()
    scores = np.zeros(episodes)
    for episode in range(episodes):
        state, _ = env.reset(seed=seed + episode)
        for _ in range(limit):
            state, reward, ended, cut, _ = env.step(actions[state])
            scores[episode] += reward
            if ended or cut:
                break
    return scores
