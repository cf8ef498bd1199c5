"""`aiplab cnf` and `aiplab unify`."""

import os
import re
from typing import Annotated

import typer

from aiplab.cli.command import Outcome, Status, command, note
from aiplab.cli.kb import LOADED, open_kb, shows
from aiplab.files import locate

_FILE_NAME = re.compile(r"[^()]*[^\s.]\.(?:fol|pl|p|ax|tptp|txt)", re.IGNORECASE)


@command
def cnf(
    source: Annotated[
        str, typer.Argument(metavar="KB|FORMULA", help="A file, or a formula.", show_default=False)
    ] = LOADED,
    goal: Annotated[
        str | None, typer.Option(metavar="FORMULA", help="Also convert this goal's negation.")
    ] = None,
) -> Outcome:
    """Show each stage of the way to clause form.

    \b
    Example:
      aiplab cnf "forall x (Person(x) -> exists y Loves(x, y))"
      aiplab cnf curiosity.fol
    """
    from aiplab.logic.reader import only_goal, read
    from aiplab.logic.stages import read_formulas, stages

    if source == LOADED or _FILE_NAME.fullmatch(source) or os.path.isfile(locate(source)):
        result = open_kb(source).cnf(goal)
    else:
        reading = read_formulas(source)
        for remark in reading.notes:
            note(remark)
        asked = goal and read(goal, "<goal>", known=reading.symbols, questions=True)
        result = stages(reading.statements, only_goal(asked) if asked else None)
    return Outcome(result.to_json, shows(result))


@command
def unify(
    a: Annotated[str, typer.Argument(metavar="A", help="A term or an atom.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Another.")],
) -> Outcome:
    """Find the most general unifier step by step, or the reason that there is none.

    \b
    Example:
      aiplab unify "R(x, y, z)" "R(G(y), H(z), B)"
    """
    from aiplab.logic import unifier

    result = unifier.unify(a, b)
    for remark in result.notes:
        note(remark)
    return Outcome(result.to_json, shows(result), Status.NO if result.reason else Status.YES)
