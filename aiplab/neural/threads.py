"""When BLAS may use its threads.

For a product that takes under a millisecond they gain little. Where another process wants a core,
each product waits for the scheduler, and training takes a hundred times as long.
"""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib import import_module
from typing import Any

_UNTHREADED = 2**18  # multiplications, up to which BLAS keeps to one thread by itself
_WORTH_THREADS = 2**25


def threads_for(multiplications: int) -> AbstractContextManager[object]:
    """A block in which the largest matrix product is of this size."""
    if _UNTHREADED < multiplications < _WORTH_THREADS:
        pools = _pools("numba" in sys.modules)
        limit: AbstractContextManager[object] = pools.limit(limits=1, user_api="blas")
        return limit
    return nullcontext()


@cache
def _pools(compiled: bool) -> Any:
    from threadpoolctl import ThreadpoolController

    if compiled:
        import_module("scipy.linalg.cython_blas")  # Numba calls SciPy's BLAS, not NumPy's
    return ThreadpoolController()
