"""Solving U = R + W U for a sparse W.

SuperLU hears no signals, and cannot be abandoned on a thread. So a large system goes to a child
process, which runs this file and is ended by Ctrl-C or a time limit.
"""

import io
import subprocess
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

APART = 300_000  # states: about two seconds of factoring on an open grid


def solve(weights: Array, rows: Array, columns: Array, rewards: Array, grid: bool) -> Array:
    """Raises `RuntimeError` if the system is singular."""
    if len(rewards) < APART:
        return _factor_and_solve(weights, rows, columns, rewards, grid)
    given = io.BytesIO()
    np.savez(given, weights=weights, rows=rows, columns=columns, rewards=rewards, grid=grid)
    child = subprocess.run(
        [sys.executable, "-P", __file__], input=given.getvalue(), capture_output=True, check=False
    )
    if child.returncode < 0 or b"MemoryError" in child.stderr:
        raise MemoryError
    if child.returncode:
        raise RuntimeError(child.stderr.decode(errors="replace"))
    return np.frombuffer(child.stdout).copy()


def _factor_and_solve(
    weights: Array, rows: Array, columns: Array, rewards: Array, grid: bool
) -> Array:
    from scipy.sparse import csc_array, eye_array
    from scipy.sparse.linalg import splu

    size = len(rewards)
    matrix = eye_array(size, format="csc") - csc_array((weights, (rows, columns)), (size, size))
    # The diagonal dominates, so no pivoting is needed. A grid's links mostly run both ways, and
    # an ordering that knows it halves the factors.
    order = "MMD_AT_PLUS_A" if grid else "COLAMD"
    factors = splu(matrix, order, 0, relax=1, panel_size=4, options={"SymmetricMode": bool(grid)})
    return np.asarray(factors.solve(rewards))


if __name__ == "__main__":
    sys.stdout.buffer.write(_factor_and_solve(**np.load(io.BytesIO(sys.stdin.buffer.read()))).data)
