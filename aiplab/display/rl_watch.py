"""The robot in its world, as it behaves early in a run, later, and at the end."""

import time

from rich.console import Group
from rich.live import Live
from rich.text import Text

from aiplab.display.console import console
from aiplab.display.rl_grid import action_mark, counted, draw, exit_mark
from aiplab.rl import Episode, Run, World

_FRAME = 0.15  # seconds; less where an episode would otherwise outlast _EPISODE
_EPISODE = 4.0


def watch(run: Run) -> None:
    """Animate each replay. Into a pipe or a file, only the last frame of each is written."""
    out = console()
    for steps, episode in run.replays:
        title = f"The policy after {counted(steps, 'step')}" if steps else "The first episode"
        out.print(title, style="bold")
        length = len(episode.actions)
        if out.is_terminal and not out.is_dumb_terminal:
            with Live(console=out, auto_refresh=False, transient=True) as live:
                for t in range(length + 1):
                    live.update(_frame(run.world, episode, t), refresh=True)
                    time.sleep(min(_FRAME, _EPISODE / length))
        out.print(_frame(run.world, episode, length))
        ending = "Still going" if episode.payoff is None else "Ended"
        out.print(
            f"{ending} after {counted(length, 'move')}, with a return of {episode.total:.5g}\n"
        )


def _frame(world: World, episode: Episode, t: int) -> Group:
    here, out = episode.states[t], console()
    status = Text(f"move {t}: the robot (@) is in {world.state_name(here)}")
    if world.cells is None or len(world.cells) > out.height or 2 * world.cells.shape[1] > out.width:
        moves = list(zip(episode.states, episode.actions[:t], strict=False))[-8:]
        return Group(
            *(Text(f" {world.state_name(s)}: {world.actions[a]}") for s, a in moves), status
        )
    trail = dict(zip(episode.states, episode.actions[:t], strict=False))

    def cell(state: int) -> tuple[str, str]:
        if world.terminal[state]:
            mark, colour = exit_mark(world, state), "green" if world.goal[state] else "red"
            return ("@".rjust(len(mark)) if state == here else mark), f"bold {colour}"
        if state == here:
            return "@", "bold yellow"
        return (action_mark(world, trail[state]), "cyan") if state in trail else (".", "dim")

    return Group(*draw(world, cell, ""), status)
