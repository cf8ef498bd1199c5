"""Random numbers that repeat."""

from numbers import Integral

import numpy as np

from aiplab.errors import InputError


def generator(seed: int | None, stream: int = 0) -> np.random.Generator:
    """Streams of one seed are independent of each other. With None, no run repeats."""
    if seed is None:
        return np.random.default_rng()
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"a seed must be a whole number from 0 on, not {seed!r}")
    return np.random.default_rng([seed, stream] if stream else seed)
