"""`aiplab repl`, which is also what bare `aiplab` runs."""

import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from aiplab.cli import app, session
from aiplab.cli.command import Status
from aiplab.errors import InputError, Place


def repl(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="A KB to start with.")
    ] = None,
) -> int:
    """Open the REPL. Lines that are piped in run as a script.

    \b
    Example:
      aiplab repl ava.fol
    """
    return open_repl([] if file is None else [["load", "--", file]])


def open_repl(opening: Sequence[Sequence[str]]) -> int:
    """Run these commands in a new session, and then the user's."""
    from aiplab.cli.shell import catalogue
    from aiplab.cli.shell.desk import Desk
    from aiplab.cli.shell.interpreter import Interpreter

    desk = Desk()
    with session.using(desk):
        for name, *arguments in opening:
            if status := app.invoke(catalogue.find(name), name, arguments):
                return status
    desk.changes.clear()
    if sys.stdin is None:
        return Status.YES
    if sys.stdin.isatty():
        from aiplab.cli.shell.prompt import converse

        converse(desk)
        return Status.YES
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="strict", newline=None)
    # A command that reads standard input must not eat the rest of the script.
    script, sys.stdin = sys.stdin, io.StringIO()
    try:
        return Interpreter(desk, "<stdin>").run(script)
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text", Place("<stdin>"), "Save it as UTF-8.") from None
    finally:
        sys.stdin = script
