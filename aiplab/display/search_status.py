"""A line on the terminal that says how a long search is going."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic

from aiplab.display.console import console

_PERIOD = 0.2


@contextmanager
def search_status(limit: float) -> Iterator[Callable[[str], None]]:
    """Gives the function that reports progress. A quick search, or one in a pipe, shows nothing.

    An empty report takes the line away.
    """
    start = shown = monotonic()
    live = None
    with ExitStack() as stack:

        def report(text: str) -> None:
            nonlocal live, shown
            if not text:
                stack.close()
            elif monotonic() - shown > _PERIOD and sys.stderr.isatty():
                if live is None:
                    from rich.live import Live

                    # No refresh thread, since the search may fork.
                    live = Live(
                        console=console(True),
                        auto_refresh=False,
                        transient=True,
                        redirect_stdout=False,
                    )
                    stack.enter_context(live)
                shown = monotonic()
                line = f"Searching: {shown - start:.1f} of {limit:g} s, {text}. Ctrl-C stops."
                live.update(line, refresh=True)

        yield report
