"""Write a numeric loop once; run it as plain Python, or compiled by Numba.

    @kernel
    def square(x: float) -> float:
        return x * x

    @kernel(fastmath=True)
    def norm(xs: Floats) -> float:
        total = 0.0
        for x in xs:
            total += square(x)
        return math.sqrt(total)

    norm(xs)                                  # plain: Numba is never imported
    compiled(norm)(xs)                        # `square` is compiled too; both are cached on disk
    fastest(norm, work=len(xs))(xs)           # whichever of the two ends sooner

A kernel is a module-level function, and calls other kernels by their bare names. Its module must
stay out of mypyc, as Numba reads bytecode. Compiled code sees no signals, so call it in slices.
"""

import os
import zlib
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any, TypeVar, cast, overload

F = TypeVar("F", bound=Callable[..., Any])

# The inner-loop passes that plain Python makes in the time that Numba takes to load.
BREAK_EVEN = 500_000

_options: dict[Callable[..., Any], dict[str, Any]] = {}
_dispatchers: dict[Callable[..., Any], Any] = {}


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: F | None = None, /, **options: Any) -> F | Callable[[F], F]:
    """Mark a function as compilable, with options for `numba.njit`. It is returned unchanged."""

    def mark(function: F) -> F:
        _options[function] = options
        return function

    return mark if function is None else mark(function)


def fastest(function: F, work: float) -> F:
    """A kernel in the form that suits a job of about `work` passes of its innermost loop."""
    return compiled(function) if work > BREAK_EVEN or function in _dispatchers else function


def compiled(function: F) -> F:
    """A kernel as machine code, which its first call compiles or reads from the disk cache."""
    if function not in _dispatchers:
        import numba

        plain = cast(FunctionType, function)
        # A twin with globals of its own, in which each kernel's name means its compiled form.
        names = dict(plain.__globals__)
        twin = FunctionType(plain.__code__, names, None, plain.__defaults__, plain.__closure__)
        twin.__qualname__ = plain.__qualname__ + _stamp(plain)
        # Numba would hand a caller's `fastmath` down to a kernel that did not ask for it.
        options = {"fastmath": False, **_options[function]}
        try:
            _dispatchers[function] = numba.njit(cache=True, **options)(twin)
        except RuntimeError:  # no folder for the cache can be written to
            _dispatchers[function] = numba.njit(**options)(twin)
        names.update({name: compiled(callee) for name, callee in _callees(plain, plain.__code__)})
    return cast(F, _dispatchers[function])


def _callees(function: FunctionType, code: CodeType) -> Iterator[tuple[str, FunctionType]]:
    for name in code.co_names:
        value = function.__globals__.get(name)
        if isinstance(value, FunctionType) and value in _options:
            yield name, value
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _callees(function, inner)


def _stamp(function: FunctionType) -> str:
    """A suffix that changes with the callees' files: Numba's cache watches only the caller's."""
    reached = [function]
    for caller in reached:
        reached += {callee for _, callee in _callees(caller, caller.__code__)} - set(reached)
    files = {callee.__code__.co_filename for callee in reached} - {function.__code__.co_filename}
    times = [os.stat(file).st_mtime_ns for file in sorted(files) if os.path.exists(file)]
    return f"_{zlib.crc32(repr(times).encode()):08x}" if times else ""
