"""An MDP that is written out, with named states and actions."""

from typing import Any

import numpy as np

from aiplab.errors import did_you_mean
from aiplab.rl.fields import read_fraction, read_reward
from aiplab.rl.model import Outcomes, World
from aiplab.toml_file import TomlFile

KEYS = ("states", "terminals", "start", "step", "discount", "version")
MAX_PAIRS = 10**7

_ACTION = 'Under [states.NAME], write ACTION = { to = "NEXT", reward = 1 }.'
_ROUNDING = 0.005  # lets 0.333, 0.333, 0.333 pass


def read_explicit(file: TomlFile) -> World:
    file.check_keys(KEYS)
    choices = _table(file, "states", fix=_ACTION)
    ends = {}
    if file.get("terminals"):
        ends = _table(file, "terminals", fix="Under [terminals], write NAME = UTILITY.")
    for name in ends:
        if name in choices:
            raise file.error(f"{name} is terminal, yet has actions", "terminals", name, key=True)
    states = {name: number for number, name in enumerate([*choices, *ends])}
    actions: dict[str, int] = {}
    for name in choices:
        for action in _table(file, "states", name, fix=_ACTION):
            actions.setdefault(action, len(actions))
    if len(states) * len(actions) > MAX_PAIRS:
        raise file.error(f"states × action names is over the limit of {MAX_PAIRS:,}")

    step = read_reward(file, "step")
    rows = {
        states[name] * len(actions) + actions[action]: _action(file, states, step, name, action)
        for name in choices
        for action in choices[name]
    }
    payoff = np.array([0.0] * len(choices) + [read_reward(file, "terminals", end) for end in ends])
    terminal = np.arange(len(states)) >= len(choices)
    start = ~terminal / len(choices)
    if "start" in file.data:
        start = np.zeros(len(states))
        for name, chance in _distribution(file, states, "start").items():
            if name in ends:
                raise file.error(f"an episode cannot start in the terminal state {name}", "start")
            start[states[name]] = chance
    return World(
        file.file,
        tuple(actions),
        Outcomes.pack(rows, len(states) * len(actions)),
        payoff,
        start,
        goal=terminal & (payoff == payoff[terminal].max(initial=-np.inf)),
        discount=read_fraction(file, "discount", 1),
        step=step,
        states=tuple(states),
    )


def _table(file: TomlFile, *path: str, fix: str) -> dict[str, Any]:
    table = file.get(*path)
    if not isinstance(table, dict) or not table:
        raise file.error(f"{path[-1]} must be a table with something in it", *path, fix=fix)
    for name in table:
        if not name.strip() or not name.isprintable():
            raise file.error("a name must be printable text", *path, name, key=True)
    return table


def _action(
    file: TomlFile, states: dict[str, int], step: float, state: str, action: str
) -> list[tuple[float, int, float]]:
    path = ("states", state, action)
    entry = _table(file, *path, fix=_ACTION)
    file.check_keys(("to", "reward"), *path)
    chances = _distribution(file, states, *path, "to")
    by_target = isinstance(entry.get("reward"), dict)
    for name in entry["reward"] if by_target else ():
        if name not in chances:
            cause, fix = f"{action} does not lead to {name}", did_you_mean(name, chances)
            raise file.error(cause, *path, "reward", name, fix=fix, key=True)
    return [
        (chance, states[name], step + read_reward(file, *path, "reward", *[name] * by_target))
        for name, chance in chances.items()
    ]


def _distribution(file: TomlFile, states: dict[str, int], *path: str) -> dict[str, float]:
    """One state's name, or a table of states and their probabilities."""
    given = file.get(*path)
    if isinstance(given, str):
        chances = {given: 1.0}
    elif isinstance(given, dict):
        chances = {name: file.number(*path, name) for name in given}
    else:
        cause = f"{path[-1]} must name a state, or give probabilities as in {{ a = 0.7, b = 0.3 }}"
        raise file.error(cause, *path)
    for name, chance in chances.items():
        at = (*path, name) if isinstance(given, dict) else path
        if name not in states:
            fix = did_you_mean(name, states) or "Give it actions, or list it under [terminals]."
            raise file.error(f"unknown state {name}", *at, fix=fix, key=at != path)
        if not 0 <= chance <= 1:
            raise file.error(f"a probability must be from 0 to 1, not {chance:g}", *at)
    total = sum(chances.values())
    if abs(total - 1) > _ROUNDING:
        raise file.error(f"these probabilities sum to {total:g}, not 1", *path)
    return {name: chance / total for name, chance in chances.items()}
