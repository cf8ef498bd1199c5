"""A grid world: a map, a step reward, and moves that may slip to either side."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aiplab.rl.arrays import NONE, Floats, Ints
from aiplab.rl.drawing import Drawing
from aiplab.rl.fields import read_fraction, read_reward
from aiplab.rl.model import ARROWS, MAX_REWARD, Outcomes, World
from aiplab.toml_file import TomlFile

KEYS = ("map", "step", "slip", "discount", "bump", "closer", "farther", "version")

_OPEN, _WALL, _START, _EXIT, _UNKNOWN = range(5)
_KINDS = {".": _OPEN, "#": _WALL, "S": _START, "s": _START}
_NUMBER = re.compile(r"[+−–-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")


def read_grid(file: TomlFile) -> World:
    file.check_keys(KEYS)
    step, bump, closer, farther = (
        read_reward(file, key) for key in ("step", "bump", "closer", "farther")
    )
    slip, discount = read_fraction(file, "slip", 0), read_fraction(file, "discount", 1)
    kinds, payoffs = _read_map(file)
    floor = kinds != _WALL
    cells = np.where(floor, floor.cumsum().reshape(floor.shape) - 1, NONE)
    kinds, payoff = kinds[floor], payoffs[floor]
    terminal = kinds == _EXIT
    if terminal.all():
        raise file.error("the map has no cell to stand on", "map", fix="Add a . or an S.")
    start = kinds == _START if _START in kinds else ~terminal
    goal = terminal & (payoff == payoff[terminal].max(initial=-np.inf))

    # An action goes ahead, or a quarter turn to the left or to the right.
    chances = {0: 1 - slip, -1: slip / 2, 1: slip / 2}
    turns = [turn for turn, chance in chances.items() if chance > 0]
    headings = (np.arange(4)[:, None] + turns) % 4
    moves, here = _moves(cells), np.arange(len(kinds))[:, None]

    def by_outcome(by_move: NDArray[Any]) -> NDArray[Any]:
        return np.take(by_move[~terminal], headings, axis=1).ravel()

    sizes = np.repeat(np.where(terminal, 0, len(turns)), 4)
    rewards = step + bump * (moves == here)
    outcomes = Outcomes(
        first=np.concatenate([[0], sizes.cumsum()]).astype(np.uint32),
        target=by_outcome(moves).astype(np.uint32),
        probability=np.tile([chances[turn] for turn in turns], 4 * int((~terminal).sum())),
        reward=by_outcome(rewards),
    )
    world = World(
        file.file, tuple(ARROWS), outcomes, payoff, start / start.sum(), goal, discount, step,
        cells=cells,
    )  # fmt: skip
    if not (closer or farther):
        return world
    distance = world.graph.distances(goal, world.legal).astype(np.float64)
    distance[distance == NONE] = np.inf
    # No way to the best exit leads through another exit, but that one lies somewhere too.
    others = terminal & ~goal
    distance[others] = distance[moves[others]].min(axis=1) + 1
    rewards += closer * (distance[moves] < distance[here])
    rewards += farther * (distance[moves] > distance[here])
    return replace(world, outcomes=outcomes._replace(reward=by_outcome(rewards)))


def _read_map(file: TomlFile) -> tuple[Ints, Floats]:
    """The kind and the payoff of each cell."""
    drawing = Drawing(file, "map")
    kinds = np.array([[_KINDS.get(cell, _UNKNOWN) for cell in row] for row in drawing.rows])
    payoffs = np.zeros(drawing.shape)
    for row, column in np.argwhere(kinds == _UNKNOWN).tolist():
        cell = drawing.rows[row][column]
        if not _NUMBER.fullmatch(cell):
            fix = "A cell is . (open), # (wall), S (start) or a number such as +1 or -0.5 (exit),"
            fix += "\n  with spaces between cells."
            raise drawing.error(f"unknown cell {cell[:20]!r}", row, column, fix)
        payoff = float(cell.replace("−", "-").replace("–", "-"))
        if abs(payoff) > MAX_REWARD:
            raise drawing.error(f"a payoff must be within ±{MAX_REWARD:g}", row, column)
        kinds[row, column], payoffs[row, column] = _EXIT, payoff
    return kinds, payoffs


def _moves(cells: Ints) -> Ints:
    """Where a move up, right, down or left takes each state. A wall leaves it in place."""
    walled = np.pad(cells, 1, constant_values=NONE)
    sides = [walled[:-2, 1:-1], walled[1:-1, 2:], walled[2:, 1:-1], walled[1:-1, :-2]]
    return np.stack([np.where(side == NONE, cells, side)[cells != NONE] for side in sides], axis=1)
