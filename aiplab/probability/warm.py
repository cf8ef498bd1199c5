"""When a run of small jobs is worth compiling for."""

from collections.abc import Callable
from typing import Any

from aiplab.jit import F, fastest

_EAGERNESS = 20  # a program that has asked several times is likely to go on asking

_PATIENCE = 3  # calls: one command may make this many

_done: dict[Callable[..., Any], tuple[int, float]] = {}


def warmed(function: F, work: float) -> F:
    """A kernel, compiled if this job is large or the jobs before it add up."""
    calls, before = _done.get(function, (0, 0.0))
    _done[function] = calls + 1, before + work
    return fastest(function, work + before * (_EAGERNESS if calls >= _PATIENCE else 1))
