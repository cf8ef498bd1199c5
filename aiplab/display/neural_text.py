"""Numbers, sums and tables, as the neural lab prints them."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

from aiplab.display.console import console
from aiplab.display.escape import plain


def number(value: Any, digits: int = 6) -> str:
    """Six significant digits, with no negative zero and no rounding dust."""
    return "0" if abs(value) < 1e-15 else f"{value:.{digits}g}"


def factor(value: Any) -> str:
    text = number(value)
    return f"({text})" if text.startswith("-") else text


def products(left: Iterable[Any], right: Iterable[Any]) -> list[str]:
    return [f"{factor(a)} × {factor(b)}" for a, b in zip(left, right, strict=True)]


def print_wrapped(text: str, indent: int = 0, style: str = "") -> None:
    """Print a line, breaking it between terms where it is too long."""
    out = console()
    if text.startswith("\n"):
        print()
    glued = (
        plain(text.lstrip("\n")).replace(" × ", "\0×\0").replace("= ", "=\0").replace("+ ", "+\0")
    )
    hang = " " * (indent + 4 if indent else 0)
    lines = textwrap.wrap(
        glued,
        out.width,
        initial_indent=" " * indent,
        subsequent_indent=hang,
        break_on_hyphens=False,
    )
    out.print("\n".join(lines).replace("\0", " "), style=style, soft_wrap=True)


def print_table(head: Sequence[str], rows: Sequence[Sequence[str]], left: int = 0) -> None:
    """Aligned columns, the first `left` of them flush left. No cell is ever cut or folded."""
    from rich.cells import cell_len

    table = [list(map(plain, row)) for row in (head, *rows)]
    widths = [max(map(cell_len, set(column))) for column in zip_longest(*table, fillvalue="")]
    out = console()
    gap = "  " if sum(widths) + 2 * len(widths) <= out.width + 2 else " "

    def line(row: list[str]) -> str:
        cells = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=False)):
            padding = " " * (width - (len(cell) if cell.isascii() else cell_len(cell)))
            cells.append(cell + padding if column < left else padding + cell)
        return gap.join(cells).rstrip()

    out.print(line(table[0]), style="bold", soft_wrap=True)
    print("\n".join(map(line, table[1:])))
