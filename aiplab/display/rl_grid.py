"""Utilities and a policy, laid out like the world: a coloured grid, or else a table."""

import math
import sys
from collections.abc import Callable

import numpy as np
from rich.table import Table
from rich.text import Text

from aiplab.display.console import console, shows_unicode
from aiplab.rl.arrays import NONE, Floats, Policy
from aiplab.rl.model import ARROWS, World

MAX_ROWS = 60

_ASCII = {"up": "^", "right": ">", "down": "v", "left": "<"}
_RED, _YELLOW, _GREEN = (244, 140, 130), (250, 235, 160), (130, 210, 140)


def number(value: float, places: int = 4) -> str:
    """A figure with fixed decimals. NaN is something that the agent never saw."""
    if math.isnan(value):
        return "?"
    if math.isinf(value):
        return ("-" if value < 0 else "") + ("∞" if shows_unicode(sys.stdout) else "inf")
    if abs(value) >= 1e9 or (places == 4 and 1e-12 < abs(value) < 5e-5):
        return f"{value:.2e}"
    return f"{round(value, places) + 0.0:.{places}f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def action_mark(world: World, action: int) -> str:
    """An arrow on a grid, one character wide in any encoding, and elsewhere the action's name."""
    if world.cells is None:
        return world.actions[action]
    return (ARROWS if shows_unicode(sys.stdout) else _ASCII)[world.actions[action]]


def exit_mark(world: World, state: int) -> str:
    """A terminal cell's payoff or, where the reward comes with the move, G for the goal."""
    if world.gymnasium:
        return "G" if world.goal[state] else "x"
    return f"{world.payoff[state]:+g}" if world.payoff[state] else "0"


def show_world(
    world: World, policy: Policy, utilities: Floats | None = None, exact: Floats | None = None
) -> None:
    """As much as fits: a grid gives up decimals, then utilities. Only a table shows `exact`."""
    out = console()
    if world.cells is None:
        out.print(_table(world, policy, utilities, exact))
        if len(world) > MAX_ROWS:
            out.print(f"… and {len(world) - 20:,} more states; --json gives them all.")
        return
    height, width = world.cells.shape
    if height <= MAX_ROWS and width <= out.width:
        large = utilities is not None and bool((abs(utilities[~world.terminal]) > 5).any())
        for places in (4, 3, 2, 1, *[0] * large, None):
            lines = _grid(world, policy, utilities, places)
            if len(lines[0]) <= out.width:
                out.print(*lines, sep="\n", no_wrap=True)
                return
    out.print(f"The {width}×{height} grid is too large to draw here; --json gives all of it.")


def draw(world: World, cell: Callable[[int], tuple[str, str]], pad: str = " ") -> list[Text]:
    """The grid, in columns. `cell` gives the text and the style of a state."""
    assert world.cells is not None
    rows = [[None if s == NONE else cell(s) for s in row] for row in world.cells.tolist()]
    widths = [
        max((len(c[0]) for c in column if c), default=1) for column in zip(*rows, strict=True)
    ]
    lines = []
    for row in rows:
        line = Text()
        for content, width in zip(row, widths, strict=True):
            text, style = content or ("#" * width, "grey50 on grey23")
            line.append(f" {text:>{width}}{pad}", style)
        lines.append(line)
    return lines


def _grid(world: World, policy: Policy, utilities: Floats | None, places: int | None) -> list[Text]:
    known = np.empty(0) if utilities is None else utilities[np.isfinite(utilities)]
    levels = np.unique(known.round(6))
    whole = bool((abs(known - known.round()) < 1e-9).all())
    roomy = world.cells is not None and world.cells.shape[1] <= 8
    no_arrow = "  " * (roomy and utilities is not None and places is not None)

    def cell(state: int) -> tuple[str, str]:
        style = "" if utilities is None else _shade(utilities[state], levels)
        if world.terminal[state]:
            return exit_mark(world, state) + no_arrow, f"bold {style}"
        arrow = action_mark(world, policy[state])
        if utilities is None or places is None:
            return arrow, style
        return f"{number(utilities[state], 0 if whole else places)} {arrow}", style

    return draw(world, cell, " " * roomy)


def _shade(value: float, levels: Floats) -> str:
    """Red to green by rank, so that one deep pit does not make all other cells look alike."""
    if math.isnan(value):
        return "dim"
    rank = 2 * np.searchsorted(levels, round(value, 6)) / max(1, len(levels) - 1)
    red, green, blue = (
        round(np.interp(rank, [0, 1, 2], channel))
        for channel in zip(_RED, _YELLOW, _GREEN, strict=True)
    )
    return f"black on rgb({red},{green},{blue})"


def _table(world: World, policy: Policy, utilities: Floats | None, exact: Floats | None) -> Table:
    columns = {name: u for name, u in (("utility", utilities), ("exact", exact)) if u is not None}
    table = Table(box=None)
    table.add_column("state", overflow="fold")
    for name in columns:
        table.add_column(name, justify="right")
    table.add_column("action", overflow="fold")
    states = np.arange(len(world))
    if len(world) > MAX_ROWS:
        states = np.argsort(world.start == 0, kind="stable")[:20]
    for state in states.tolist():
        action = "(terminal)" if policy[state] == NONE else world.actions[policy[state]]
        figures = [number(values[state]) for values in columns.values()]
        table.add_row(*map(Text, [world.state_name(state), *figures, action]))
    return table
