"""`aiplab robot`."""

import sys
from typing import Annotated, Any

import typer

from aiplab.cli import neural_options as shared
from aiplab.cli.command import Outcome, Seed, command, group, note

robot = group("Two robots that learn: one to avoid bumps, one to drive.")

Watch = Annotated[bool, shared.switch("Replay it before and after learning.", "--watch")]


@robot.command()
@command
def avoid(
    rounds: Annotated[int, typer.Option(min=1, max=10_000, help="Drives to learn from.")] = 30,
    watch: Watch = False,
    plot: shared.PlotFile = None,
    seed: Seed = 0,
) -> Outcome:
    """Learn to avoid bumps, from five range sensors.

    \b
    Example:
      aiplab robot avoid --watch
    """
    from aiplab.display.neural_robots import bump_curve, show_bumper
    from aiplab.display.progress import progress
    from aiplab.neural.bumper import learn_to_avoid

    shared.check_outputs("", plot)
    with progress("learning", 1) as report:
        result = learn_to_avoid(rounds, seed, report)
    if plot:
        shared.write_plot(bump_curve(result), plot)
    return Outcome(
        lambda: _record(result, ["before", "after"], ["bumps", "distance", "explored"]),
        lambda: show_bumper(result, _can_watch(watch)),
    )


@robot.command()
@command
def drive(
    epochs: Annotated[int, typer.Option(min=1, max=100_000, help="Passes over the views.")] = 20,
    watch: Watch = False,
    plot: shared.PlotFile = None,
    seed: Seed = 0,
) -> Outcome:
    """Learn to steer from a 30×32 retina, after ALVINN.

    \b
    Example:
      aiplab robot drive --watch
    """
    from aiplab.display.neural_robots import drive_curve, show_alvinn
    from aiplab.display.progress import progress
    from aiplab.neural.alvinn import learn_to_drive

    shared.check_outputs("", plot)
    with progress("learning", 1) as report:
        result = learn_to_drive(epochs, seed, report)
    if plot:
        shared.write_plot(drive_curve(result), plot)
    scores = ["departures", "first_departure", "mean_offset"]
    return Outcome(
        lambda: _record(result, ["before", "after", "teacher"], scores),
        lambda: show_alvinn(result, _can_watch(watch)),
    )


def _record(result: Any, tests: list[str], scores: list[str]) -> dict[str, Any]:
    record = {
        test: {name: getattr(getattr(result, test), name) for name in scores} for test in tests
    }
    return {"sizes": result.sizes, **record}


def _can_watch(watch: bool) -> bool:
    if watch and not sys.stdout.isatty():
        note("--watch needs a terminal, so only the last frame is shown")
    return watch and sys.stdout.isatty()
