"""Policy files: arrows drawn like the map for a grid, else a table from state to action."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from aiplab.errors import did_you_mean
from aiplab.files import locate, write_atomic
from aiplab.rl.arrays import NONE, Policy
from aiplab.rl.drawing import Drawing
from aiplab.rl.model import World
from aiplab.toml_file import TomlFile, load_toml

_MARKS = {"up": "^↑u", "right": ">→r", "down": "v↓d", "left": "<←l"}


def save_policy(world: World, policy: Sequence[int] | Policy, path: str | Path) -> Path:
    actions = world.checked(policy).tolist()
    if world.cells is None:
        import tomli_w

        table = {world.states[s]: world.actions[a] for s, a in enumerate(actions) if a != NONE}
        return write_atomic(path, tomli_w.dumps({"version": 1, "policy": table}))
    marks = ["." if a == NONE else _MARKS[world.actions[a]][0] for a in actions]
    rows = [" ".join("#" if s == NONE else marks[s] for s in row) for row in world.cells.tolist()]
    return write_atomic(path, "\n".join(["version = 1", 'policy = """', *rows, '"""\n']))


def load_policy(world: World, path: str | Path) -> Policy:
    file = load_toml(locate(path))
    file.check_version()
    if "policy" not in file.data:
        raise file.error("this is not a policy file", fix="`--save` writes one.")
    file.check_keys(("policy", "version"))
    return (_read_table if world.cells is None else _read_arrows)(world, file)


def _read_arrows(world: World, file: TomlFile) -> Policy:
    assert world.cells is not None
    drawing = Drawing(file, "policy")
    if drawing.shape != world.cells.shape:
        sizes = ["{1}×{0}".format(*shape) for shape in (drawing.shape, world.cells.shape)]
        raise file.error(f"this policy is {sizes[0]}, and {world.name} is {sizes[1]}", "policy")
    actions = {mark: a for a, name in enumerate(world.actions) for mark in (name, *_MARKS[name])}
    policy = np.full(len(world), NONE)
    for state, (row, column) in enumerate(world.positions.tolist()):
        if not world.terminal[state]:
            mark = drawing.rows[row][column].lower()
            if mark not in actions:
                cause = f"this cell is open in {world.name}, so it needs an arrow"
                raise drawing.error(cause, row, column, "The arrows are ^ > v <.")
            policy[state] = actions[mark]
    return policy


def _read_table(world: World, file: TomlFile) -> Policy:
    table = file.data["policy"]
    if not isinstance(table, dict):
        fix = 'Under [policy], write STATE = "ACTION".'
        raise file.error(f"{world.name} is not a grid, so it needs a table", "policy", fix=fix)
    states = {name: s for s, name in enumerate(world.states) if not world.terminal[s]}
    policy = np.full(len(world), NONE)
    for name, action in table.items():
        if name not in states:
            cause, fix = f"{world.name} has no state {name} to act in", did_you_mean(name, states)
            raise file.error(cause, "policy", name, fix=fix, key=True)
        legal = [world.actions[a] for a in np.flatnonzero(world.legal[states[name]])]
        if action not in legal:
            fix = f"Its actions are {', '.join(legal)}."
            raise file.error(f"state {name} has no action {action!r}", "policy", name, fix=fix)
        policy[states[name]] = world.actions.index(action)
    for name in states:
        if name not in table:
            raise file.error(f"the policy has no action for state {name}", "policy", key=True)
    return policy
