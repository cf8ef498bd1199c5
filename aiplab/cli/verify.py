"""`aiplab verify`."""

import sys
from typing import Annotated

import typer

from aiplab.cli.command import Outcome, Status, command, note
from aiplab.cli.kb import KbArgument, open_kb, shows
from aiplab.errors import InputError, Place
from aiplab.files import locate, read_text


@command
def verify(
    kb: KbArgument,
    goal: Annotated[
        str, typer.Argument(metavar="[GOAL]", help="By default, the goal in the file.")
    ],
    proof: Annotated[
        str | None, typer.Argument(metavar="PROOF", help="A text file, or - for standard input.")
    ] = None,
) -> Outcome:
    """Check a written resolution proof, and explain its first wrong step.

    \b
    Example:
      aiplab verify ava.fol "Likes(Ava, Watermelon)" ava.proof
    """
    base = open_kb(kb)
    path = goal if proof is None else proof
    try:
        text = sys.stdin.read() if path == "-" else read_text(locate(path))
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text", Place("<stdin>")) from None
    result = base.verify(None if proof is None else goal, text, "<stdin>" if path == "-" else path)
    for remark in result.notes:
        note(remark)
    return Outcome(result.to_json, shows(result), Status.YES if result.valid else Status.NO)
