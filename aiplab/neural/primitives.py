"""What the primitives of `backprop.py` mean to Numba. Importing this module imports Numba."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic, overload

from aiplab.neural import backprop

Body = Callable[..., Any]


def _each(n: Any) -> Body:
    """Unsigned, so that no index needs the test for a negative that stops vectorising."""
    return lambda n: range(np.uintp(n))


def _product(a: Any, b: Any, out: Any) -> Body:
    """BLAS, except for one pattern at a time, where calling it costs more than the sums."""

    def by_units(a: Any, b: Any, out: Any) -> None:
        if a.shape[0] > 1:
            np.dot(a, b, out)
            return
        for j in range(b.shape[1]):
            total = out.dtype.type(0)
            for i in range(b.shape[0]):
                total += a[0, i] * b[i, j]
            out[0, j] = total

    def by_rows(a: Any, b: Any, out: Any) -> None:
        if a.shape[0] > 1 and a.shape[1] > 1:
            np.dot(a, b, out)
            return
        for r in range(a.shape[0]):
            factor = a[r, 0]
            for j in range(b.shape[1]):
                out[r, j] = factor * b[0, j]
            for i in range(1, a.shape[1]):
                factor = a[r, i]
                for j in range(b.shape[1]):
                    out[r, j] += factor * b[i, j]

    return by_units if b.layout == "F" else by_rows


def _exp(x: Any) -> Body:
    """In single precision, 2ⁿ times a Taylor series, which vectorises where libm does not."""
    f = np.float32

    def series(x: Any) -> Any:
        x = f(-40) if x < f(-40) else f(40) if x > f(40) else x
        n = np.floor(x * f(1.442695041) + f(0.5))
        r = x - n * f(0.693147181)
        tail = f(1 / 6) + r * (f(1 / 24) + r * (f(1 / 120) + r * f(1 / 720)))
        power = np.int32((np.int32(n) + 127) << 23).view(np.float32)
        return (f(1) + r * (f(1) + r * (f(0.5) + r * tail))) * power

    return series if x == numba.float32 else lambda x: np.exp(x)


def _instruction(context: Any, x: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        root = builder.module.declare_intrinsic("llvm.sqrt", [arguments[0].type])
        return builder.call(root, arguments)

    return x(x), emit


def _sqrt(x: Any) -> Body:
    """The processor's own square root, which vectorises where libm's does not."""
    root = intrinsic(_instruction)
    return lambda x: root(x)


def _tanh(x: Any) -> Body:
    f = np.float32
    if x == numba.float32:
        return lambda x: f(1) - f(2) / (backprop.exp(x + x) + f(1))
    return lambda x: np.tanh(x)


for _plain, _meaning in (
    (backprop.each, _each),
    (backprop.product, _product),
    (backprop.exp, _exp),
    (backprop.sqrt, _sqrt),
    (backprop.tanh, _tanh),
):
    overload(_plain, jit_options=backprop.OPTIONS, strict=False)(_meaning)
