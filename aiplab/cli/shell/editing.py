"""The commands that change, show and save the loaded KB."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from aiplab.cli.command import Outcome, command, note
from aiplab.cli.shell import desk
from aiplab.cli.shell.document import Document
from aiplab.display.page import Page
from aiplab.errors import InputError, Place
from aiplab.files import locate, read_text
from aiplab.logic.source import Statement
from aiplab.prover.store import language_of

_LAB_FILES = {
    ".bif": "Name it in a command, such as `bayes show {}`; it is kept from then on.",
    ".toml": "Name it in a `bayes`, `hmm` or `rl` command; it is kept from then on.",
    ".json": "Name it in a command, such as `predict {} DATA`; it is kept from then on.",
    ".csv": "Name it in a command, such as `backprop {}`.",
    ".aip": "It is a script: `run {}`.",
}


def _count(number: int, noun: str = "statement") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _records(statements: list[Statement]) -> list[dict[str, str]]:
    return [{"label": one.label, "formula": str(one.formula)} for one in statements]


def _show(statements: list[Statement], before: str = "") -> None:
    page = Page()
    for one in statements:
        label = "goal" if one.role == "conjecture" else one.label
        page.add(before, (f"{label}: ", "cyan"), str(one.formula))
    page.show()


def _said(data: dict[str, Any], sentence: str) -> Outcome:
    return Outcome(lambda: data, lambda: print(sentence))


def _not_in_practice(here: desk.Desk) -> None:
    if here.practice and not here.practice.held(()):
        raise InputError("the KB cannot change during a proof", fix="`done` ends the practice.")


@command
def load(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A .fol, .pl or TPTP file.")],
    add: Annotated[bool, typer.Option("--add", help="Add it to the loaded KB.")] = False,
) -> Outcome:
    """Load a KB in place of the present one.

    \b
    Example:
      load ava.fol
    """
    here = desk.current()
    _not_in_practice(here)
    if advice := _LAB_FILES.get(Path(file).suffix.lower()):
        raise InputError("this file is not a KB", Place(file), advice.format(file))
    path = locate(file)
    if add and here.document.log:
        if not language_of(path) == here.document.kb.language != "tptp":
            cause = "only a .fol file adds to a .fol KB, and a .pl file to a .pl KB"
            raise InputError(cause, Place(file), "`convert` changes a file's language.")
        document = here.document.tell(read_text(path), str(path))
        here.unexamined = True
    else:
        document = Document.load(path, file)
        if here.unsaved:
            note("this replaces a KB that was not saved; `undo` brings it back")
        here.stored = document
        here.seen[os.path.realpath(path)] = document.log[0].text
    here.change(f"load {file}", document)
    for remark in document.kb.notes:
        note(remark)
    size, goals = len(document.kb), len(document.kb.goals)
    told = _count(size) + (f" and {_count(goals, 'goal')}" if goals else "")
    return _said({"file": file, "size": size, "goals": goals}, f"Loaded {file}: {told}.")


@command
def tell(
    statement: Annotated[
        str, typer.Argument(metavar="STATEMENT", help="One formula, or several with ; between.")
    ],
) -> Outcome:
    """Add a statement to the KB, and show how it was read.

    \b
    Example:
      tell Cat(Tom)
      tell pets: forall x (Cat(x) -> Pet(x))
    """
    here = desk.current()
    _not_in_practice(here)
    document = here.document.tell(statement, "<statement>", here.comment)
    told = document.log[-1].statements
    if not told or told[0].source is None:
        raise InputError("the statement is empty", fix="Give one, such as Cat(Tom).")
    # A later message that points back here names the statement.
    told[0].source.file = f"<{told[0].label or 'goal'}>"
    here.change(f"tell {statement}", document)
    here.unexamined = True
    for remark in document.kb.notes:
        if ": read as " not in remark:
            note(remark.split(": ", 1)[-1])

    def data() -> dict[str, Any]:
        conflict = [one.label for one in here.conflict()]
        return {"statements": _records(told), "size": len(document.kb), "conflict": conflict}

    return Outcome(data, lambda: _show(told))


@command
def retract(
    statement: Annotated[
        str, typer.Argument(metavar="LABEL|FORMULA", help="Labels, or the statement itself.")
    ],
) -> Outcome:
    """Remove statements from the KB.

    \b
    Example:
      load ava.fol
      retract F2
      retract Fruit(Apple)
    """
    here = desk.current()
    _not_in_practice(here)
    words = list(dict.fromkeys(statement.replace(",", " ").split()))
    labels = {one.label for one in here.document.kb.statements}
    document, gone = here.document.retract(
        words if words and labels.issuperset(words) else [statement]
    )
    here.change(f"retract {statement}", document)
    data = {"statements": _records(gone), "size": len(document.kb)}
    return Outcome(lambda: data, lambda: _show(gone, "Retracted "))


@command
def list_() -> Outcome:
    """Show the KB, or the clauses of the proof that you are doing.

    \b
    Example:
      load ava.fol
      list
    """
    here = desk.current()
    if here.practice:
        from aiplab.cli.shell.steps import standing

        return standing(here.practice)
    kb = here.document.kb
    goals = [str(one.formula) for one in kb.goals]

    def show() -> None:
        _show(kb.statements + kb.goals)
        if not (kb.statements or goals):
            print("The KB is empty. `tell FORMULA` adds to it, and `load FILE` reads one.")

    return Outcome(
        lambda: {"statements": _records(kb.statements), "goals": goals, "size": len(kb)}, show
    )


@command
def undo() -> Outcome:
    """Take back the last change to the KB, or the last step of your proof.

    \b
    Example:
      tell Cat(Tom)
      undo
    """
    here = desk.current()
    words = f"step {here.practice.undo().id}" if here.practice else here.undo()
    return _said({"undone": words, "size": len(here.document.kb)}, f"Undone: {words}")


@command
def reset() -> Outcome:
    """Empty the KB, and forget the labs' networks, models and beliefs.

    \b
    Example:
      reset
    """
    here = desk.current()
    here.change("reset", Document.empty(), forget=True)
    return _said({"size": 0}, "The KB is empty. `undo` brings it back.")


@command
def save(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="By default, the file that was loaded.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a file that was not loaded here.")
    ] = False,
) -> Outcome:
    """Save the KB with its labels and comments, or your proof for `verify`.

    \b
    Example:
      tell Cat(Tom)  # a first fact
      save pets.fol
    """
    here = desk.current()
    if here.practice:
        from aiplab.cli.shell.steps import save_proof

        return save_proof(here, file, force)
    file = file or here.document.file
    if not file:
        raise InputError("this KB has no file yet", fix="Name one: save my.fol")
    here.write(file, here.document.text(file), force)
    here.document = here.stored = here.document._replace(file=file)
    size = len(here.document.kb)
    return _said({"file": file, "size": size}, f"Saved {_count(size)} to {file}.")
