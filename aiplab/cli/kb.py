"""The KB argument of the logic commands."""

from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from aiplab.cli import session
from aiplab.cli.command import note
from aiplab.errors import InputError
from aiplab.files import locate

if TYPE_CHECKING:
    from aiplab.prover.knowledge import KnowledgeBase

# The REPL and scripts pass this for a command's first argument when that is named `kb`.
LOADED = "_"

KbArgument = Annotated[str, typer.Argument(metavar="KB", help="A .fol, .pl or TPTP file.")]
Without = Annotated[list[str] | None, typer.Option(metavar="LABEL", help="Leave out a statement.")]


class Export(StrEnum):
    TEXT = "text"
    TREE = "tree"
    MARKDOWN = "markdown"
    LATEX = "latex"
    DOT = "dot"


ExportOption = Annotated[Export, typer.Option("--format", help="How to print it.")]


def open_kb(argument: str) -> "KnowledgeBase":
    from aiplab.prover.knowledge import KnowledgeBase

    if argument == LOADED:
        kb = session.current().kb
        if kb is None:
            raise InputError("no KB is loaded", fix="Name a file.")
        return kb
    kb = KnowledgeBase.load(locate(argument))
    for remark in kb.notes:
        note(remark)
    return kb


def shows(record: object, form: str = "text") -> Callable[[], None]:
    """What prints a result of the logic lab."""

    def show() -> None:
        from aiplab.display import render

        render.show([record], form)

    return show
