"""When a job, or a run of them, is worth compiling for.

A program that uses the library tends to go on asking, so it pays for Numba in its first call, and
not in the middle of a loop. A command runs once, so Numba must win back its own loading time.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

from aiplab.jit import BREAK_EVEN, F, compiled, fastest

_EXERCISE = 1000  # work that a person could do by hand
_COMPILING = 2000 * BREAK_EVEN  # compiled work that takes as long as compiling a kernel does

_done: Counter[Callable[..., Any]] = Counter()
_one_off = False


def expect_one_job() -> None:
    """Say that this process runs commands."""
    global _one_off
    _one_off = True


def warmed(function: F, work: int) -> F:
    """A kernel, compiled if this job and those before it add up to enough."""
    _done[function] += work
    if not _one_off and _done[function] > _EXERCISE:
        return compiled(function)
    return fastest(function, _done[function])


def repays_tailoring(work: int) -> bool:
    """Whether to compile a kernel for one size of model, rather than use the one for all sizes."""
    return not _one_off or work > _COMPILING
