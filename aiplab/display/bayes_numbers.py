"""Probabilities as text: figures, vectors, bars and columns."""

import math
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

_BAR = 24


def figure(p: float, digits: int = 4) -> str:
    """Rounding never makes the possible look impossible, or the likely certain."""
    if p in (0, 1):
        return str(int(p))
    if p < 0.001:
        return f"{p:.5g}"
    while p < 1 and round(p, digits) == 1 and digits < 12:
        digits += 1
    return f"{p:.{digits}f}"


def from_log(logarithm: float, digits: int = 4) -> str:
    """A number that may be beyond the range of a float, from its logarithm."""
    if abs(logarithm) < 690 or logarithm == -math.inf:
        return f"{math.exp(logarithm):.{digits}g}"
    exponent, rest = divmod(logarithm / math.log(10), 1)
    return f"{10**rest:.{digits}g}e{exponent:.0f}"


def vector(values: Iterable[float]) -> str:
    """⟨0.45, 0.10⟩: three decimals, less the zeros that all the entries end in."""
    values = list(values)
    usual = [value for value in values if value >= 0.001]
    places = next((n for n in range(3) if all(abs(v - round(v, n)) < 1e-9 for v in usual)), 3)
    return f"⟨{', '.join(f'{v:.{places}f}' if v >= 0.001 else f'{v:.2g}' for v in values)}⟩"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def print_columns(rows: Sequence[Sequence[str]], indent: int = 2) -> None:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (w - cell_len(cell)) for cell, w in zip(row, widths, strict=True))
        print((" " * indent + "  ".join(cells)).rstrip())


def print_bars(
    labels: Iterable[str], probabilities: Sequence[float], errors: Sequence[float] = ()
) -> None:
    spreads = [f" ± {error:.2g}" for error in errors] or [""] * len(probabilities)
    print_columns(
        [
            [label, figure(p) + spread, "█" * round(p * _BAR)]
            for label, p, spread in zip(labels, probabilities, spreads, strict=True)
        ]
    )
