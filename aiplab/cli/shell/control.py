"""`expect`, `help` and `quit`. They leave the last result as it is."""

import json
from typing import Annotated, Any

import typer

from aiplab.cli import app
from aiplab.cli.command import Status
from aiplab.cli.shell import catalogue, desk
from aiplab.cli.shell.expectation import VERDICTS, Expectation, look_up, shown
from aiplab.display.page import Page
from aiplab.errors import InputError, did_you_mean


class Unmet(InputError):
    """An expectation that does not hold."""

    status = Status.NO


def expect(
    expectation: Annotated[
        str, typer.Argument(metavar="EXPECTATION", help="A verdict, or FIELD RELATION VALUE.")
    ],
) -> None:
    """Check the last result: its verdict, or any field of its JSON.

    The relations are = != < <= > >= and contains. After = or !=, ± or `within` gives a
    tolerance. `expect error` holds if the last command was refused.

    \b
    Example:
      prove ava.fol Likes(Ava, Watermelon)
      expect proved
      expect steps.length <= 3
      expect steps[0].rule = resolution
    """
    here = desk.current()
    if here.last is None:
        raise InputError("there is no result to check yet", fix="Put `expect` after a command.")
    data = json.loads(json.dumps(here.last()))
    claim = Expectation.read(expectation, data)
    here.tally.checks += 1
    refused = list(data) == ["error"]
    if refused != (claim.field == "error") and claim.field not in data:
        ending = "failed" if refused else "did not fail"
        raise _unmet(f"expected {expectation}, but the last command {ending}", here)
    actual = look_up(data, claim.field)
    if not claim.holds(actual):
        unmet = _unmet(f"expected {expectation}, but {claim.field} is {shown(actual)}", here)
        if claim.field == "verdict":
            here.tally.pending = None
            unmet.status = Status.LIMIT if actual == "unknown" else Status.NO
        raise unmet
    if here.tally.pending and _foresees(claim, here.tally.pending[0], data):
        here.tally.pending = None
    print(f"✓ {expectation}")


def _unmet(message: str, here: desk.Desk) -> Unmet:
    unmet = Unmet(message)
    if here.tally.pending and here.tally.pending[0] == Status.LIMIT:
        unmet.status = Status.LIMIT
    return unmet


def _foresees(claim: Expectation, status: Status, data: dict[str, Any]) -> bool:
    """Whether a claim that holds shows that the script's author meant the command to end so.

    `steps.length <= 5` holds of a goal that was not proved, and must not excuse that.
    """
    if status in (Status.LIMIT, Status.BAD_INPUT):
        return claim.field in ("verdict", "error") and claim.relation != "!="
    return data.get("verdict") not in VERDICTS or claim.field == "verdict"


def help_(
    words: Annotated[list[str] | None, typer.Argument(metavar="[COMMAND]")] = None,
) -> None:
    """List the commands, or explain one.

    \b
    Example:
      help tell
    """
    if words:
        name = catalogue.ALIASES.get(words[0], words[0])
        if name not in catalogue.NAMES:
            fix = did_you_mean(name, catalogue.NAMES) or "`help` lists the commands."
            raise InputError(f"there is no command {name}", fix=fix)
        app.invoke(catalogue.find(name), name, [*words[1:], "--help"])
        return
    page = Page()
    for title, names in _sections().items():
        page.add((title, "bold"))
        for name in names:
            summary = catalogue.summary(catalogue.find(name))
            page.add((f"{name:<14}", "cyan"), summary, indent=2, hang=14)
        page.blank()
    page.add("`help COMMAND` shows an example. Formulas need no quotes, and commands", hang=0)
    page.add("use the loaded KB. Tab completes, and turns \\forall into ∀.", hang=0)
    page.show()


def _sections() -> dict[str, list[str]]:
    def own(module: str) -> list[str]:
        return [name for name, (home, _) in catalogue.OWN.items() if home == module]

    shared = [name for name in catalogue.NAMES if name not in catalogue.OWN and name != "practice"]
    return {
        "The knowledge base": own("editing"),
        "As in the shell": shared,
        "Do a proof yourself": ["practice", *own("steps")],
        "Other": own("control"),
    }


def quit_() -> None:
    """Leave the REPL, or end the script. So do `exit` and Ctrl-D.

    \b
    Example:
      quit
    """
    desk.current().finished = True
