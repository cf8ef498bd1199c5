"""`aiplab prove`."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aiplab.cli.command import AsJson, Outcome, Status, Timeout, command, note
from aiplab.cli.kb import KbArgument, Without, open_kb
from aiplab.clock import TimeUp, deadline

if TYPE_CHECKING:
    from aiplab.prover.result import Result

STATUSES = {"proved": Status.YES, "unknown": Status.LIMIT, "inconsistent": Status.INCONSISTENT}
# Over several goals, the last of these that occurs is the verdict.
_SEVERITY = ["proved", "not-entailed", "independent", "disproved", "unknown", "inconsistent"]


class Format(StrEnum):
    TEXT = "text"
    TREE = "tree"
    MARKDOWN = "markdown"
    LATEX = "latex"
    DOT = "dot"
    TSTP = "tstp"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@command
def prove(
    kb: KbArgument,
    goal: Annotated[
        str | None, typer.Argument(metavar="[GOAL]", help="By default, the goals in the file.")
    ] = None,
    form: Annotated[Format, typer.Option("--format", help="How to print it.")] = Format.TEXT,
    without: Without = None,
    strategy: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Search as a textbook does: breadth-first, set-of-support, unit-preference, "
            "input, forward, backward, shortest or ordered.",
        ),
    ] = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show each turn of the search.")] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes for a hard search. [default: all cores]")
    ] = None,
    timeout: Timeout = 10,
    as_json: AsJson = False,
) -> Outcome:
    """Prove a goal by resolution, or show why it does not follow.

    \b
    Example:
      aiplab prove ava.fol "Likes(Ava, Watermelon)"
      aiplab prove west.fol --strategy backward
      aiplab prove curiosity.fol --format tree
    """
    from aiplab.display.search_status import search_status
    from aiplab.logic.tptp import SUFFIXES
    from aiplab.prover.result import Result
    from aiplab.prover.verdict import no_conjecture

    name = "".join(c if c.isprintable() else "?" for c in Path(kb).stem) or "kb"
    announced = []
    with deadline(timeout), search_status(timeout or 0) as progress:

        def announce(status: str) -> None:
            progress("")
            announced.append(status)
            document = form in (Format.MARKDOWN, Format.DOT)
            stream = sys.stderr if as_json or document else sys.stdout
            print(f"% SZS status {status} for {name}", file=stream, flush=True)

        try:
            base = open_kb(kb)
            several = goal is None and base.language != "tptp" and len(base.goals) > 1
            results = [
                base.prove(
                    one, timeout=None, without=without or (), jobs=jobs or cores(),
                    strategy=strategy, trace=trace, progress=progress, announce=announce,
                )
                for one in (base.goals if several else [goal])
            ]  # fmt: skip
        except TimeUp as error:
            results = [Result(no_conjecture())]
            results[0].limit = f"{error} while reading"
            results[0].status = "Timeout" if Path(kb).suffix.lower() in SUFFIXES else ""
        if results[0].status and not announced:
            announce(results[0].status)
    for result in results:
        for remark in result.notes:
            note(remark)
    worst = max(results, key=lambda result: _SEVERITY.index(result.verdict))

    def data() -> dict[str, Any]:
        each = {"goals": [result.to_json() for result in results]} if len(results) > 1 else {}
        return worst.to_json() | each

    return Outcome(data, lambda: _show(results, form, name), STATUSES.get(worst.verdict, Status.NO))


def _show(results: list["Result"], form: Format, name: str) -> None:
    if form not in (Format.TEXT, Format.TSTP):
        from aiplab.display.render import show

        show(results, form)
        return
    from aiplab.display.proof import result_page
    from aiplab.display.tstp import status_line, szs_status, tstp

    for i, result in enumerate(results):
        if i:
            print()
        if form is Format.TEXT:
            result_page(result).show()
            continue
        if not result.status:
            print(status_line(szs_status(result), name))
        print(tstp(result, name))
