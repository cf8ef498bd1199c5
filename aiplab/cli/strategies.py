"""`aiplab strategies`."""

from typing import Annotated

import typer

from aiplab.cli.command import Outcome, Status, Timeout, command, note
from aiplab.cli.kb import KbArgument, Without, open_kb, shows
from aiplab.clock import deadline


@command
def strategies(
    kb: KbArgument,
    goal: Annotated[
        str | None, typer.Argument(metavar="[GOAL]", help="By default, the goal in the file.")
    ] = None,
    without: Without = None,
    timeout: Timeout = 30,
) -> Outcome:
    """Compare the textbook's search strategies on one goal, in a table.

    \b
    Example:
      aiplab strategies west.fol
    """
    with deadline(timeout):
        comparison = open_kb(kb).compare(goal, timeout=None, without=without or ())
    for remark in comparison.notes:
        note(remark)
    verdicts = {result.verdict for result in comparison.results.values() if result}
    status = Status.NO if "not-entailed" in verdicts else Status.LIMIT
    if comparison.inconsistent or "inconsistent" in verdicts:
        status = Status.INCONSISTENT
    elif "proved" in verdicts:
        status = Status.YES
    return Outcome(comparison.to_json, shows(comparison), status)
