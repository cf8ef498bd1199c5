"""`aiplab practice`."""

from typing import Annotated

import typer

from aiplab.cli import session
from aiplab.cli.command import AsJson, Outcome, Status, command, note
from aiplab.cli.kb import KbArgument, open_kb


@command
def practice(
    kb: KbArgument,
    goal: Annotated[
        str | None, typer.Argument(metavar="[GOAL]", help="By default, the goal in the file.")
    ] = None,
    as_json: AsJson = False,
) -> Outcome:
    """Do a resolution proof yourself, with each step checked, and hints.

    \b
    Example:
      aiplab practice ava.fol "Likes(Ava, Watermelon)"
    """
    from aiplab.cli.repl import open_repl
    from aiplab.cli.shell.desk import Desk
    from aiplab.cli.shell.steps import standing
    from aiplab.prover.practice import Practice

    here = session.current()
    if not isinstance(here, Desk):
        flags = ["--json"] * as_json
        begin = ["practice", *flags, "--", "_", *([goal] if goal else [])]
        raise typer.Exit(Status(open_repl([["load", *flags, "--", kb], begin])))
    base = open_kb(kb)
    statement, notes = base.read_goal(goal)
    for remark in notes:
        note(remark)
    here.practice = Practice(base, statement)
    return standing(here.practice)
