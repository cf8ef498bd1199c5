"""The KB argument of the logic commands."""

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
