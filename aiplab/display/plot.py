"""Plots of named series: in the terminal, or as PNG and SVG through matplotlib.

A command calls `check_plot_file` before its long run, and `show_plot` or `save_plot` after it.
"""

import io
import sys
import warnings
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aiplab.display.console import console, shows_unicode
from aiplab.display.escape import plain
from aiplab.errors import InputError, Place
from aiplab.files import write_atomic

Floats = NDArray[np.float64]

_COLOURS = ["cyan", "magenta", "yellow", "green", "blue", "red", "bright_cyan", "bright_black"]
_MARKERS = "*o+x#@%=&~"
_BRAILLE = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])


class Series(NamedTuple):
    """One curve, or with `points` a scatter. `x` defaults to 1, 2, 3, …; NaN leaves a gap."""

    name: str
    y: ArrayLike
    x: ArrayLike | None = None
    points: bool = False
    marker: str = ""

    def coordinates(self) -> tuple[Floats, Floats]:
        y = np.asarray(self.y, dtype=np.float64)
        return np.arange(1.0, len(y) + 1) if self.x is None else np.asarray(self.x, np.float64), y


class Plot(NamedTuple):
    title: str
    series: Sequence[Series]
    x_label: str = ""
    y_label: str = ""
    log_y: bool = False
    y_range: tuple[float, float] | None = None
    x_range: tuple[float, float] | None = None


def show_plot(plot: Plot, height: int = 12) -> None:
    """Draw on standard output. Without colour or Unicode, each series has its own character."""
    from rich.text import Text

    out = console()
    curves = [series.coordinates() for series in plot.series]
    y_range = plot.y_range
    if plot.log_y:
        curves = [(x, np.log10(np.where(y > 0, y, np.nan))) for x, y in curves]
        y_range = y_range and (np.log10(y_range[0]), np.log10(y_range[1]))
    left, right = plot.x_range or _extent([x for x, _ in curves])
    low, high = y_range or _extent([y for _, y in curves])
    ticks = {
        row: _tick(10**value if plot.log_y else value)
        for row in (0, height // 2, height - 1)
        for value in [high + (low - high) * row / (height - 1)]
    }
    margin = max(map(len, ticks.values()))
    width = max(10, min(out.width, 100) - margin - 3)
    unicode = shows_unicode(sys.stdout)
    coloured = out.color_system is not None and not out.no_color
    fine = unicode and (coloured or sum(not series.points for series in plot.series) == 1)

    glyphs = np.full((height, width), ord(" "))
    owners = np.zeros((height, width), dtype=int)
    legend = [Text(" " * (margin - 1))]
    for number, (series, (x, y)) in enumerate(zip(plot.series, curves, strict=True)):
        across, down = (x - left) / (right - left), (high - y) / (high - low)
        marker = series.marker or _MARKERS[number % len(_MARKERS)]
        if fine and not series.points:
            marker = "⠒⠒"
            rows, columns = _rasterise(across, down, 2 * width, 4 * height, joined=True)
            dots = _BRAILLE[rows % 4, columns % 2]
            rows, columns = rows // 4, columns // 2
            glyphs[rows, columns] = np.maximum(glyphs[rows, columns], 0x2800)
            np.bitwise_or.at(glyphs, (rows, columns), dots)
        else:
            rows, columns = _rasterise(across, down, width, height, joined=not series.points)
            glyphs[rows, columns] = ord(marker)
        owners[rows, columns] = number
        key = Text.assemble(
            "   ", (marker, _COLOURS[number % len(_COLOURS)]), " ", plain(series.name)
        )
        if number and legend[-1].cell_len + key.cell_len > out.width:
            legend.append(Text(" " * (margin - 1)))
        legend[-1].append(key)

    scale = ", ".join(filter(None, [plain(plot.y_label), "log scale" * plot.log_y]))
    out.print(Text(plain(plot.title), "bold") + Text(f" ({scale})" if scale else "", "not bold"))
    for row in range(height):
        line = Text(f"{ticks.get(row, ''):>{margin}} {'┤' if row in ticks else '│'}")
        for glyph, owner in zip(glyphs[row].tolist(), owners[row].tolist(), strict=True):
            line.append(chr(glyph), _COLOURS[owner % len(_COLOURS)] if glyph != 32 else None)
        line.rstrip()
        out.print(line, no_wrap=True)
    out.print(" " * (margin + 1) + ("└" if unicode else "+") + "─" * width, no_wrap=True)
    first, last = _tick(left), _tick(right)
    middle = plain(plot.x_label).center(width - len(first) - len(last))
    out.print(" " * (margin + 2) + first + middle + last, no_wrap=True)
    if len(plot.series) > 1:
        out.print(Text("\n").join(legend))


def _tick(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value + 0.0:.3g}"


def _extent(arrays: list[Floats]) -> tuple[float, float]:
    values = np.concatenate([np.empty(0), *arrays])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    pad = 0.0 if high > low else max(0.5, abs(low) / 100)
    return low - pad, high + pad


def _rasterise(
    across: Floats, down: Floats, width: int, height: int, joined: bool
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and columns that a series covers. Its coordinates run from 0 to 1."""
    x, y = across * (width - 1), down * (height - 1)
    if joined and len(x) > 1:
        with np.errstate(invalid="ignore"):
            lengths = np.nan_to_num(np.maximum(abs(np.diff(x)), abs(np.diff(y))))
        steps = np.ceil(lengths.clip(1, 4 * (width + height)))
        along = np.concatenate([[0], np.cumsum(steps)])
        x, y = (np.interp(np.arange(along[-1] + 1), along, values) for values in (x, y))
    x, y = x.round(), y.round()
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    return y[inside].astype(np.intp), x[inside].astype(np.intp)


def check_plot_file(path: str | Path) -> Literal["png", "svg"]:
    """The format that a file name asks for. Fails if the plot could not be made."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".png", ".svg"):
        raise InputError("a plot's file name must end in .png or .svg", Place(str(path)))
    if find_spec("matplotlib") is None:
        fix = "Install it with: pip install 'aiplab[plot]'"
        raise InputError("saving a plot needs matplotlib", fix=fix)
    return "png" if suffix == ".png" else "svg"


def save_plot(plots: Plot | Sequence[Plot], path: str | Path) -> Path:
    """Write one plot, or several above one another, and return where the file went."""
    kind = check_plot_file(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    panels = [plots] if isinstance(plots, Plot) else plots
    image = io.BytesIO()
    # The same run gives the same bytes.
    with rc_context({"svg.hashsalt": "aiplab"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Data has no positive")
        figure = Figure(figsize=(7, 4 * len(panels)), layout="constrained")
        for number, plot in enumerate(panels, 1):
            axes = figure.add_subplot(len(panels), 1, number)
            lines = [
                axes.plot(*series.coordinates(), "o" if series.points else "-")[0]
                for series in plot.series
            ]
            axes.set_title(plain(plot.title), parse_math=False)
            axes.set_xlabel(plain(plot.x_label), parse_math=False)
            axes.set_ylabel(plain(plot.y_label), parse_math=False)
            axes.set_yscale("log" if plot.log_y else "linear")
            axes.set_xlim(plot.x_range or axes.get_xlim())
            axes.set_ylim(plot.y_range or axes.get_ylim())
            axes.grid(alpha=0.3)
            if len(lines) > 1:
                legend = axes.legend(lines, [plain(series.name) for series in plot.series])
                for text in legend.get_texts():
                    text.set_parse_math(False)
        figure.savefig(image, format=kind, dpi=150, metadata={"Date": None})
    return write_atomic(path, image.getvalue())
