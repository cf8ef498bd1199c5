"""`aiplab convert`."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from aiplab.cli.command import Outcome, command
from aiplab.cli.kb import KbArgument, open_kb
from aiplab.errors import InputError, Place
from aiplab.files import write_atomic


class Language(StrEnum):
    FOL = "fol"
    TPTP = "tptp"


@command
def convert(
    kb: KbArgument,
    output: Annotated[
        str | None, typer.Argument(metavar="[OUTPUT]", help="By default, standard output.")
    ] = None,
    to: Annotated[
        Language | None,
        typer.Option(help="By default, what OUTPUT's suffix says, or else the other language."),
    ] = None,
    goal: Annotated[
        str | None, typer.Option(metavar="FORMULA", help="Write this goal, not the file's.")
    ] = None,
    uninterpreted: Annotated[
        bool, typer.Option("--uninterpreted", help="Write + - * < <= as plain TPTP symbols.")
    ] = False,
) -> Outcome:
    """Convert a KB and its goals between .fol and TPTP.

    \b
    Example:
      aiplab convert curiosity.fol curiosity.p
      aiplab convert ava.fol --to tptp
    """
    from aiplab.logic.tptp import SUFFIXES

    base = open_kb(kb)
    if output and os.path.exists(output) and os.path.exists(kb) and os.path.samefile(kb, output):
        raise InputError("this would overwrite the KB itself", Place(output), "Name another file.")
    if goal is not None:
        base = base.copy()
        base.goals = [base.read_goal(goal)[0]]
    suffix = Path(output or "").suffix.lower()
    writes_fol = suffix == ".fol" or (base.language == "tptp" and suffix not in SUFFIXES)
    language = (to or (Language.FOL if writes_fol else Language.TPTP)).value
    text = base.convert(language, uninterpreted=uninterpreted)
    if output:
        write_atomic(output, text)

    def show() -> None:
        from aiplab.display.render import write_utf8

        write_utf8(f"Wrote {output}.\n" if output else text)

    data = {"language": language, "output": output, "text": None if output else text}
    return Outcome(lambda: data, show)
