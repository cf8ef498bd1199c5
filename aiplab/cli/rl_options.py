"""The arguments that the `rl` commands share, and what they keep for one another."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from aiplab.cli import session
from aiplab.errors import InputError, Place

if TYPE_CHECKING:
    from aiplab.rl import World
    from aiplab.rl.arrays import Policy


def _option(metavar: str, text: str, **limits: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, **limits)


WorldName = Annotated[
    str,
    typer.Argument(
        metavar="WORLD",
        help="A TOML file, a Gymnasium id such as gym:Taxi, or _ for the last one used.",
        show_default=False,
    ),
]
Discount = Annotated[float | None, _option("G", "Use this discount, not the world's.")]
StepReward = Annotated[float | None, _option("R", "Use this step reward, not the world's.")]
PolicyName = Annotated[
    str | None, _option("FILE", "A saved policy, or _ for the last one made. Default: the best.")
]
Save = Annotated[Path | None, _option("FILE", "Save the policy.")]
Trace = Annotated[bool, typer.Option("--trace", help="Show updates with the numbers put in.")]
TraceLength = Annotated[int, _option("N", "How much --trace shows.", min=1, max=10_000)]
Watch = Annotated[bool, typer.Option("--watch", help="Animate the robot.")]
PlotFile = Annotated[Path | None, _option("FILE", "Save the learning curves as PNG or SVG.")]
Seeds = Annotated[int, _option("N", "Run N seeds, from --seed on, and compare.", min=1, max=1000)]
Episodes = Annotated[int | None, _option("N", "Stop after N episodes.")]
Steps = Annotated[int | None, _option("N", "Stop after N steps. Default: by the world's size.")]
MaxSteps = Annotated[int | None, _option("N", "Cut an episode after N steps.")]
RandomStarts = Annotated[bool, typer.Option("--random-starts", help="Start episodes anywhere.")]
Rate = Annotated[float | None, _option("A", "A fixed step size, in place of one that decays.")]
Decay = Annotated[float, _option("C", "The step size is C / (C - 1 + visits).")]
Explore = Annotated[
    Literal["epsilon", "optimistic"] | None,
    typer.Option(case_sensitive=False, help="Default: optimistic for adp, else epsilon."),
]
Epsilon = Annotated[float, _option("E", "What the chance of a random action decays to.")]
Tries = Annotated[
    int | None,
    _option("N", "Optimism lasts for N tries of an action; epsilon halves in N visits to a state."),
]
BestReward = Annotated[float | None, _option("R", "What an optimist expects of the untried.")]
Scenarios = Annotated[int | None, _option("N", "The number of scenarios for pegasus.")]


def open_world(name: str, discount: float | None = None, step: float | None = None) -> "World":
    from aiplab.rl import load

    kept = session.current().kept
    if name != "_":
        kept["rl.world"] = load(name)
    elif "rl.world" not in kept:
        raise InputError("no world is given", fix="Name one, such as grid4x3.toml.")
    world: World = kept["rl.world"]
    return world.changed(discount=discount, step=step)


def open_policy(world: "World", name: str) -> "Policy":
    from aiplab.rl import load_policy

    if name != "_":
        return load_policy(world, name)
    if "rl.policy" not in session.current().kept:
        raise InputError("no policy has been made yet", fix="Name a file that --save wrote.")
    home, policy = session.current().kept["rl.policy"]
    if _layout(home) != _layout(world):
        raise InputError(f"the last policy is for {home.name}, which is laid out differently")
    return world.checked(policy)


def _layout(world: "World") -> object:
    return world.states, world.actions, None if world.cells is None else world.cells.tolist()


def check_save(world: "World", path: Path | None) -> None:
    """Before the work is done, refuse to put a policy in the place of its own world."""
    if path and os.path.isfile(path) and os.path.isfile(world.name) and path.samefile(world.name):
        cause = "saving the policy here would overwrite the world"
        raise InputError(cause, Place(str(path)), "Choose another name.")


def keep_policy(world: "World", policy: "Policy", path: Path | None) -> None:
    from aiplab.cli.command import note
    from aiplab.rl import save_policy

    session.current().kept["rl.policy"] = (world, policy)
    if path:
        save_policy(world, policy, path)
        note(f"saved the policy to {path}")
