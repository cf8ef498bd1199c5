"""What every command shares: `--json`, `--seed`, `--timeout` and the exit status.

A command is a function with Typer annotations that returns an `Outcome`, under `@command`.
"""

import functools
import inspect
import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import typer

from aiplab.cli import session
from aiplab.errors import InputError, LimitError

MAX_SECONDS = 10**7


class Status(IntEnum):
    YES = 0
    NO = 1
    BAD_INPUT = 2
    LIMIT = 3
    INCONSISTENT = 4
    INTERRUPTED = 130


class Outcome(NamedTuple):
    """A result in both forms. Only the one that is asked for gets made."""

    data: Callable[[], dict[str, Any]]
    show: Callable[[], object]
    status: Status = Status.YES


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Seed = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Seed for anything random.")
]
Timeout = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="Time limit for the whole command.")
]
_SHARED = {"as_json": (AsJson, False), "seed": (Seed, 0), "timeout": (Timeout, None)}


def command(function: Callable[..., Outcome]) -> Callable[..., Status]:
    """Add the shared options. A function that names one as a parameter is handed its value.

    One that names `timeout` keeps to it by itself; any other is stopped by a `LimitError`.
    """
    signature = inspect.signature(function)
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=default)
        for name, (kind, default) in _SHARED.items()
        if name not in signature.parameters
    ]

    @functools.wraps(function)
    def run(**options: Any) -> Status:
        seconds = options["timeout"]
        if seconds is not None and not 0 < seconds <= MAX_SECONDS:
            raise InputError(f"--timeout must be above 0 and at most {MAX_SECONDS:,} seconds")
        with time_limit(None if "timeout" in signature.parameters else seconds):
            outcome = function(**{name: options[name] for name in signature.parameters})
            session.current().last = outcome.data
            try:
                if options["as_json"]:
                    print(json.dumps(outcome.data(), allow_nan=False))
                else:
                    outcome.show()
            except BrokenPipeError:
                # As after `| head`. Typer would exit with 1, which here means "no".
                silence_stdout()
        return outcome.status

    parameters = [*signature.parameters.values(), *added]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def group(summary: str | None = None, **settings: Any) -> typer.Typer:
    """A Typer app with aiplab's settings, for a command that has subcommands."""
    return typer.Typer(
        help=summary,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        **settings,
    )


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raise `LimitError` in the block once the time is up. Compiled loops must run in slices."""
    if seconds is None or threading.current_thread() is not threading.main_thread():
        yield
        return

    def expire(*_: object) -> None:
        raise LimitError(f"stopped at the time limit of {seconds:g} s; --timeout raises it")

    # A real signal also ends a blocked read. Windows has none to spare for that.
    number = signal.SIGABRT if sys.platform == "win32" else signal.SIGUSR1
    timer = threading.Timer(seconds, _interrupt_main, [number])
    previous = signal.signal(number, expire)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        signal.signal(number, previous)


def _interrupt_main(number: int) -> None:
    if sys.platform == "win32":
        signal.raise_signal(number)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, number)


def silence_stdout() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def note(text: str) -> None:
    """Tell the user something that is not the result."""
    print(f"note: {text}", file=sys.stderr)
