"""Where the results of the `hmm` commands go: the working, CSV, a plot or a stream."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from aiplab.cli import session
from aiplab.cli.command import note
from aiplab.errors import LimitError
from aiplab.files import write_atomic

if TYPE_CHECKING:
    from aiplab.display.plot import Plot
    from aiplab.probability.distributions import Floats, Ints
    from aiplab.probability.hmm.emissions import Encoded
    from aiplab.probability.hmm.model import HMM, Filter

MAX_TRACE = 1000


def stream(tracker: "Filter", column: str | None, quiet: bool) -> None:
    from aiplab.cli import hmm_input
    from aiplab.display import hmm as display
    from aiplab.probability.hmm.chain import ImpossibleObservation

    model, first = tracker.model, tracker.steps

    def take(seen: "Encoded") -> None:
        if quiet or not len(seen):
            tracker.skim(seen)
            return
        before, beliefs = tracker.steps, tracker.update(seen)
        sys.stdout.write(display.csv_header(model) if before == first else "")
        sys.stdout.writelines(display.csv_rows(model, seen, beliefs, before))
        sys.stdout.flush()

    for seen in hmm_input.reader(model, hmm_input.STDIN, column).stream(hmm_input.standard_input()):
        try:
            take(seen)
        except ImpossibleObservation as error:
            if not quiet:  # the steps before it still have their beliefs
                take(seen[: error.step - tracker.steps - 1])
            raise
    if tracker.steps == first:
        raise hmm_input.no_observations()
    session.current().kept["hmm belief"] = tracker


def shows_working(model: "HMM", seen: "Encoded", trace: bool) -> bool:
    from aiplab.display.hmm import FEW, SHORT

    if trace and len(seen) > MAX_TRACE:
        raise LimitError(f"--trace shows at most {MAX_TRACE:,} steps; --csv writes any number")
    return trace or (len(seen) <= SHORT and len(model.states) <= FEW)


def csv_lines(
    model: "HMM", seen: "Encoded | None", result: "Floats | Ints", before: int = 0
) -> Iterable[str]:
    from aiplab.display.hmm import csv_header, csv_rows

    yield csv_header(model, path=result.ndim == 1, observed=seen is not None)
    yield from csv_rows(model, seen, result, before)


def export(
    rows: Iterable[str],
    csv: str | None,
    picture: "Callable[[], Plot] | None" = None,
    plot: Path | None = None,
) -> Callable[[], None] | None:
    """Write the files asked for. Where CSV is to take the report's place, returns its printer."""
    from aiplab.display.plot import save_plot

    if plot and picture:
        note(f"saved the plot as {save_plot(picture(), plot)}")
    if csv == "-":
        return lambda: sys.stdout.writelines(rows)
    if csv is not None:
        note(f"saved every step in {write_atomic(csv, ''.join(rows))}")
    return None
