"""Options and steps that the neural lab's commands share."""

import os
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aiplab.cli.command import note
from aiplab.display.escape import plain
from aiplab.errors import InputError, Place

if TYPE_CHECKING:
    from aiplab.display.plot import Plot
    from aiplab.neural.coding import Score
    from aiplab.neural.dataset import Dataset, Layout


class Form(StrEnum):
    text = "text"
    markdown = "markdown"
    latex = "latex"


def option(metavar: str, text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False, **settings)


def switch(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, show_default=False)


Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="A table file, or a gate: and, or, not, nand, nor, xor, xnor, majority, parity.",
    ),
]
Target = Annotated[
    str | None, option("COLUMNS", "What to predict, by name or number; else the last.")
]
Ignore = Annotated[str | None, option("COLUMNS", "Columns to leave out.")]
Header = Annotated[
    bool | None, switch("Whether the first row names the columns.", "--header/--no-header")
]
HoldOut = Annotated[
    float | None,
    option("SHARE", "Rows kept for testing: 0.2 of a real table, none of a truth table."),
]
Task = Annotated[str | None, option("classify|regress", "How to take a target that is a number.")]
Scale = Annotated[
    bool | None, switch("Standardise the inputs; real tables are.", "--scale/--no-scale")
]
Rate = Annotated[float | None, option("R", "The learning rate η.")]
Epochs = Annotated[int | None, option("N", "The most passes over the training rows.")]
Tolerance = Annotated[float | None, option("E", "Stop when an epoch's error is below this.")]
Trace = Annotated[bool, switch("Show the working.", "--trace")]
TraceSteps = Annotated[int | None, option("N", "How many updates to trace.", min=1, max=10_000)]
Format = Annotated[
    Form, typer.Option("--format", case_sensitive=False, help="The form of the trace.")
]
PlotFile = Annotated[str | None, option("FILE", "Save the plot as .png or .svg.")]


def dataset(
    data: str,
    target: str | None,
    ignore: str | None,
    header: bool | None,
    task: str | None,
    hold_out: float | None,
    seed: int,
    layout: "Layout | None" = None,
) -> "Dataset":
    from aiplab.neural.dataset import make_dataset, open_table

    loaded = make_dataset(open_table(data, header), target, ignore, task, hold_out, seed, layout)
    tell(loaded.notes)
    return loaded


def tell(notes: list[str]) -> None:
    for text in notes:
        note(plain(text))


def numbers(text: str | None, name: str) -> list[float] | None:
    from aiplab.neural.model_file import parse_numbers

    return None if text is None else parse_numbers(text, name)


def layer_sizes(text: str | None) -> list[int] | None:
    """`8,4` is two hidden layers, and `0` none."""
    if text is None:
        return None
    words = text.replace(",", " ").replace("x", " ").split()
    if not words or not all(word.isdecimal() and len(word) < 12 for word in words):
        raise InputError(f"--hidden needs layer sizes such as 8 or 8,4, not {text!r}")
    return [] if words == ["0"] else list(map(int, words))


def check_outputs(data: str, plot: str | None, save: str | None = None) -> None:
    """Refuse now what would fail, or do harm, after a long run."""
    if plot:
        from aiplab.display.plot import check_plot_file

        check_plot_file(plot)
    for path in filter(None, (plot, save)):
        if os.path.exists(path) and os.path.exists(data) and os.path.samefile(path, data):
            raise InputError("this would overwrite the data", Place(path), "Choose another name.")


def write_plot(plots: "Plot | list[Plot]", path: str) -> None:
    from aiplab.display.plot import save_plot

    save_plot(plots, path)
    note(f"saved the plot to {path}")


def scores(train: "Score | None", test: "Score | None") -> dict[str, Any]:
    """The JSON of both scores. `accuracy` is always there, and null for a quantity."""
    fields: dict[str, Any] = {"accuracy": None}
    for prefix, score in (("", train), ("test_", test)):
        if score:
            fields |= {prefix + k: v for k, v in score._asdict().items() if v is not None}
    return fields
