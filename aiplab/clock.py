"""Deadlines for compiled code.

This module stays interpreted on purpose: Python handles Ctrl-C and other signals only in
interpreted code, so compiled loops call `pulse` now and then.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

from aiplab.errors import InputError, LimitError

_deadline: ContextVar[tuple[float, float]] = ContextVar("deadline", default=(inf, inf))


class TimeUp(LimitError):
    """The deadline has passed."""


@contextmanager
def deadline(seconds: float | None) -> Iterator[None]:
    """Within the block, `pulse` raises `TimeUp` after this long, or at an earlier deadline."""
    if seconds is not None and not seconds > 0:
        raise InputError("the timeout must be above 0 seconds")
    limit = (inf, inf) if seconds is None else (monotonic() + seconds, seconds)
    token = _deadline.set(min(limit, _deadline.get()))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    return _deadline.get()[0] - monotonic()


def pulse() -> None:
    end, seconds = _deadline.get()
    if monotonic() > end:
        raise TimeUp(f"the time limit of {seconds:g} s was reached")
