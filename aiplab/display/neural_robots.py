"""The two robots: a picture of each, their scores, and a replay in the terminal."""

import time
from collections.abc import Iterable

import numpy as np

from aiplab.display.console import console
from aiplab.display.neural_text import print_table, print_wrapped
from aiplab.display.plot import Plot, Series
from aiplab.neural import alvinn, bumper
from aiplab.neural.backprop import Array

FRAME_SECONDS = 0.04
_SHADES = np.array(list(" .:-=+*#%@"))
_WIDTH, _HEIGHT = 64, 20


def _shade(values: Array) -> str:
    """A character for each value from 0 to 1."""
    return "".join(_SHADES[(values * len(_SHADES)).astype(int).clip(0, len(_SHADES) - 1)])


def _play(frames: Iterable[str]) -> None:
    from rich.live import Live
    from rich.text import Text

    with Live(console=console(), auto_refresh=False, transient=True) as live:
        for frame in frames:
            live.update(Text(frame, no_wrap=True), refresh=True)
            time.sleep(FRAME_SECONDS)


def room_frame(room: bumper.Room, drive: bumper.Drive, step: int, title: str) -> str:
    """The room from above, with the robot's track (.) and its bumps (X) up to `step`."""
    scale = np.array([_WIDTH, _HEIGHT]) / bumper.SIZE
    middles = (np.indices((_WIDTH, _HEIGHT)).reshape(2, -1).T + 0.5) / scale
    grid = np.where(room.clearance(middles) < 0, "#", " ").reshape(_WIDTH, _HEIGHT)
    cells, bumped = (drive.path[: step + 1] * scale).astype(int), drive.bumped[: step + 1]
    grid[tuple(cells.T)] = "."
    grid[tuple(cells[bumped].T)] = "X"
    grid[tuple(cells[-1])] = ">^<v"[round(drive.headings[step] / (np.pi / 2)) % 4]
    wall = "+" + "-" * _WIDTH + "+"
    left, right = drive.motors[step]
    status = f"sensors [{_shade(drive.sensors[step])}]  wheels {left:+.2f} {right:+.2f}"
    rows = [f"|{''.join(row)}|" for row in grid.T[::-1]]
    return "\n".join(
        [f"{title}: step {step + 1}, bumps {bumped.sum()}  {status}", wall, *rows, wall]
    )


def bump_curve(result: bumper.BumpResult) -> Plot:
    return Plot(
        "Bumps while learning", [Series("bumps", result.bumps_by_round)], "round", "per 1,000 steps"
    )


def show_bumper(result: bumper.BumpResult, watch: bool) -> None:
    drives = {"Before": result.before, "After": result.after}
    if watch:
        _play(
            room_frame(result.room, drive, step, title)
            for title, drive in drives.items()
            for step in range(0, bumper.TEST_STEPS, 2 if title == "After" else 4)
        )
    print(room_frame(result.room, result.after, bumper.TEST_STEPS - 1, "After"))
    shape = "-".join(map(str, result.sizes))
    print_wrapped(
        f"\nA {shape} network learnt from its own bumps for {len(result.bumps_by_round)} rounds. "
        f"In an unseen room, over {bumper.FLEET} drives of {bumper.TEST_STEPS} steps:"
    )
    rows = [
        [title, f"{drive.bumps:.1f}", f"{drive.distance:.0f}", f"{drive.explored:.0%}"]
        for title, drive in drives.items()
    ]
    print_table(["", "bumps per 1,000 steps", "distance per 1,000", "floor explored"], rows, left=1)


def road_frame(journey: alvinn.Journey, metre: int, title: str) -> str:
    """The retina, two of its rows to a line, over the 30 steering outputs and the car's place."""
    image = journey.retinas[metre].reshape(-1, 2, alvinn.COLUMNS).mean(axis=1) + 0.4
    lane = [" "] * (2 * alvinn.COLUMNS)
    across = (journey.offsets[metre] / alvinn.HALF_WIDTH + 1) / 2
    lane[int(np.clip(across * len(lane), 0, len(lane) - 1))] = "A"
    return "\n".join(
        [
            f"{title}: {metre + 1} m, left the road {journey.left_road[: metre + 1].sum()} times",
            *(f"|{_shade(row.repeat(2))}|" for row in image),
            f"  [{_shade(journey.outputs[metre].repeat(2))}]   steering",
            f"|{''.join(lane)}| car on road",
        ]
    )


def drive_curve(result: alvinn.DriveResult) -> Plot:
    return Plot("Learning curve", [Series("training", result.loss)], "epoch", "loss")


def show_alvinn(result: alvinn.DriveResult, watch: bool) -> None:
    if watch:
        _play(
            road_frame(journey, metre, title)
            for title, journey, metres in (
                ("Before", result.before, 200),
                ("After", result.after, 500),
            )
            for metre in range(0, metres, 2)
        )
    print(road_frame(result.after, alvinn.LENGTH - 1, "After"))
    print_wrapped(
        f"\nA network with a {alvinn.ROWS}×{alvinn.COLUMNS} retina, {alvinn.HIDDEN} hidden units "
        f"and {alvinn.OUTPUTS} steering outputs learnt from {alvinn.VIEWS:,} views of a simulated "
        f"driver's road. On {alvinn.LENGTH:,} m of another road:"
    )
    journeys = {"Before": result.before, "After": result.after, "The driver": result.teacher}
    rows = [
        [
            title,
            str(j.departures),
            f"{j.first_departure} m" if j.departures else "never",
            f"{j.mean_offset:.2f} m",
        ]
        for title, j in journeys.items()
    ]
    print_table(["", "times off the road", "first at", "mean distance from centre"], rows, left=1)
