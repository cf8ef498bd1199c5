"""`aiplab run`."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from aiplab.cli.command import MAX_SECONDS, AsJson, Outcome, Status, Timeout, command
from aiplab.errors import InputError, LimitError

if TYPE_CHECKING:
    from aiplab.cli.batch.report import Report, Summary
    from aiplab.cli.batch.workers import Progress


@command
def run(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE|FOLDER", help=".aip scripts, .fol files with goals, TPTP, JSON Lines."
        ),
    ],
    jobs: Annotated[int, typer.Option(min=1, max=1024, metavar="N", help="Local processes.")] = 1,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use this Dask scheduler's workers.")
    ] = None,
    junit: Annotated[str | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    results: Annotated[
        str | None,
        typer.Option(
            "--results", "--jsonl", metavar="FILE", help="Stream JSON Lines; - is standard output."
        ),
    ] = None,
    output: Annotated[
        str, typer.Option(metavar="FOLDER", help="Where the files that scripts write go.")
    ] = "aiplab-out",
    item_timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="For one item. [default: 60, and 10 for a goal]"),
    ] = None,
    memory: Annotated[int, typer.Option(min=512, metavar="MIB", help="For one item.")] = 4096,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Show every item, and what scripts print.")
    ] = False,
    timeout: Timeout = None,
    as_json: AsJson = False,
) -> Outcome:
    """Run scripts and problems, each with fresh state, and report for CI.

    The exit status is 0 only if every item checked something and passed.

    \b
    Example:
      aiplab run tour.aip curiosity.fol --junit report.xml
    """
    from aiplab.cli.batch.items import SCRIPT, find_items, kind_of, roots
    from aiplab.cli.batch.record import Limits
    from aiplab.cli.batch.report import Report
    from aiplab.cli.batch.workers import judge_locally

    if item_timeout is not None and not 0 < item_timeout <= MAX_SECONDS:
        raise InputError(f"--item-timeout must be above 0 and at most {MAX_SECONDS:,} seconds")
    if as_json and results == "-":
        raise InputError("--json and --results - both need standard output", fix="Name a file.")
    named = roots(paths)
    lone_script = len(paths) == 1 and kind_of(paths[0]) == SCRIPT
    verbose = verbose or (lone_script and not as_json and results != "-")
    prose = sys.stderr if as_json or results == "-" else sys.stdout
    limits = Limits(item_timeout, memory, verbose)
    own = [os.path.abspath(path) for path in (output, results) if path]
    # Counting reads every file once more, so it is done only where a bar can show.
    with_bar = sys.stderr.isatty() and not verbose and not (results == "-" and sys.stdout.isatty())
    regular = all(os.path.isfile(path) or os.path.isdir(path) for path in named)
    total = sum(1 for _ in find_items(named, own)) if with_bar and regular else None
    if cluster is None:
        work = judge_locally(find_items(named, own), limits, jobs)
    else:
        from aiplab.cli.batch.cluster import judge_on_cluster

        work = judge_on_cluster(find_items(named, own), limits, cluster)
    with Report(paths, output, prose if verbose else None) as report:
        report.open(results, junit)
        summary = _follow(work, report, total, timeout)
    return Outcome(summary.to_json, lambda: print(summary.text(output), file=prose), summary.status)


@contextmanager
def _interrupt_held() -> Iterator[None]:
    """So that a record reaches every report or none. A second Ctrl-C does not wait."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or usual is None:
        yield
        return

    def hold(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)

    signal.signal(signal.SIGINT, hold)
    try:
        yield
    finally:
        if signal.signal(signal.SIGINT, usual) is not hold:
            signal.raise_signal(signal.SIGINT)


def _follow(
    work: "Progress", report: "Report", total: int | None, limit: float | None
) -> "Summary":
    """A run that is cut short still reports what it finished."""
    from aiplab.display.progress import progress

    done = 0
    try:
        with closing(work), progress("Running", total) as bar:
            for finished in work:
                if finished:
                    with _interrupt_held():
                        report.add(*finished)
                    done += 1
                if total:
                    bar(done, f"of {total:,}: {report.summary.counts()}")
                if limit and time.monotonic() - report.began > limit:
                    raise LimitError(f"the time limit of {limit:g} s was reached")
    except LimitError as error:
        return report.finish(Status.LIMIT, f"the run is incomplete: {error}")
    except KeyboardInterrupt:
        return report.finish(Status.INTERRUPTED, "the run is incomplete: it was interrupted")
    return report.finish()
