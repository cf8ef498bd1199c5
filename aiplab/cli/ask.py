"""`aiplab ask`."""

from typing import Annotated

import typer

from aiplab.cli.command import Outcome, Status, Timeout, command, note
from aiplab.cli.kb import Export, ExportOption, KbArgument, Without, open_kb, shows
from aiplab.clock import deadline

_STATUSES = {"answered": Status.YES, "none": Status.NO, "inconsistent": Status.INCONSISTENT}


@command
def ask(
    kb: KbArgument,
    query: Annotated[
        str | None,
        typer.Argument(metavar="[QUERY]", help="By default, the goal in the file."),
    ] = None,
    limit: Annotated[int, typer.Option(min=0, help="The most answers to give; 0 for all.")] = 100,
    proof: Annotated[bool, typer.Option("--proof", help="Show the proof of each.")] = False,
    form: ExportOption = Export.TEXT,
    without: Without = None,
    timeout: Timeout = 10,
) -> Outcome:
    """Find the values of a question's variables for which it follows.

    \b
    Example:
      aiplab ask ava.fol "Likes(Ava, x)" --proof
      aiplab ask kinship.fol "Ancestor(x, Ivy)"
    """
    proofs = proof or form in (Export.TREE, Export.DOT)
    with deadline(timeout):
        result = open_kb(kb).ask(
            query, limit=limit or None, timeout=None, without=without or (), proofs=proofs
        )
    for remark in result.notes:
        note(remark)
    return Outcome(result.to_json, shows(result, form), _STATUSES.get(result.verdict, Status.LIMIT))
