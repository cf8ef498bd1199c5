"""A progress bar on standard error, which appears only in a terminal and on a long run."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from aiplab.display.console import console

if TYPE_CHECKING:
    from rich.progress import Progress

DELAY = 0.5  # seconds before the bar appears
_REDRAW = 0.1


class Bar:
    """Call it with the work done so far and, if you like, a few words on how it is going."""

    def __init__(self, label: str, total: float | None) -> None:
        self._label = label
        self._total = total
        self._due = time.monotonic() + DELAY if sys.stderr.isatty() else float("inf")
        self._shown: Progress | None = None

    def __call__(self, done: float, detail: str = "") -> None:
        if time.monotonic() < self._due:
            return
        if self._shown is None:
            self._shown = self._open()
        self._shown.update(self._shown.task_ids[0], completed=done, detail=detail, refresh=True)
        self._due = time.monotonic() + _REDRAW

    def _open(self) -> "Progress":
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

        shown = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=24),
            TaskProgressColumn(),
            TextColumn("{task.fields[detail]}", markup=False),
            console=console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        shown.add_task(self._label, total=self._total, detail="")
        shown.start()
        return shown

    def close(self) -> None:
        if self._shown is not None:
            self._shown.stop()


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Bar]:
    """`with progress("training", epochs) as report: ...; report(epoch, "loss 0.12")`"""
    bar = Bar(label, total)
    try:
        yield bar
    finally:
        bar.close()
