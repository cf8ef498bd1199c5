"""Finding the table in a text: its separator, its header, and what stands around it."""

import csv
import gc
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, pairwise
from pathlib import Path

from aiplab.errors import InputError, Place
from aiplab.files import read_text
from aiplab.table.cells import fold, is_missing, is_number, parse_number
from aiplab.table.columns import SAMPLE, Table, line_of

MAX_CELLS = 60_000_000

_SEPARATORS = "\t;,| "  # on a tie the earlier wins: commas may be decimal
_TOTALS = {"total", "totals", "grand total", "sum", "average", "mean"}
_RULE = re.compile(r"^(?=[^\w\n]*?[-=_─━═]{3})[-=_:+|,;\t \u2500-\u257f]{4,}(?=\r?$)", re.MULTILINE)
_LEGEND = re.compile(r":?[-–—=_]*:?|\(\D.*\)|\[\D.*\]")
_UNIT = re.compile(r"(?!(?i:inf|none))(1/)?[^\d.+−-].{0,15}")

Row = tuple[int, list[str]]  # the line on which it starts, and its cells


def read_table(
    path: str | Path,
    header: bool | None = None,
    known: Collection[str] = (),
    decimal: str | None = None,
) -> Table:
    """Read a table file. See `parse_table`."""
    if Path(path).suffix.lower() in {".xlsx", ".xls", ".ods", ".numbers"}:
        raise InputError("this is a spreadsheet, not text", Place(str(path)), "Save it as CSV.")
    return parse_table(read_text(path), str(path), header, known, decimal)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and searching them for some takes three times as long as reading."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_collector_paused()
def parse_table(
    text: str,
    file: str = "<table>",
    header: bool | None = None,
    known: Collection[str] = (),
    decimal: str | None = None,
) -> Table:
    """Read a table. `header` and `decimal` are worked out unless given.

    `known` are column names that the caller expects: a first row with one of them is a header.
    """
    text = unicodedata.normalize("NFC", text.lstrip("\ufeff"))
    if any(3 * stroke in text for stroke in "-=_─━═"):
        text = _RULE.sub("", text)
    hint = re.match(r'"?sep=(.)"?\r?\n', text)  # Excel's
    separator = hint[1] if hint else _find_separator(text)
    if separator and text.count(separator) > MAX_CELLS:
        raise InputError(f"this table is over the limit of {MAX_CELLS:,} cells", Place(file))
    rows = list(_rows(text, separator, file))[bool(hint) :]
    if not rows:
        raise InputError("this table is empty", Place(file))
    notes: list[str] = []
    width = _usual_width(rows[:SAMPLE])
    rows = _without_margins(rows, width, notes)
    rows[0][1][0] = rows[0][1][0].removeprefix("# ")  # NumPy writes its header as a comment
    if header is None:
        header = _has_header([cells for _, cells in rows[:SAMPLE]], known)
    titles = rows.pop(0)[1] if header else []
    rows = [row for row in rows if row[1] != titles]  # pasted tables repeat their header
    if header and len(rows) > 1 and _is_subtitle(rows[0][1], [r for _, r in rows[1:SAMPLE]]):
        notes.append(f"skipped line {rows.pop(0)[0]}, of dashes or units, under the header")
    if not rows:
        raise InputError("this table has a header but no rows", Place(file))
    for line, cells in rows:
        if len(cells) < width or any(cells[width:]):
            raise InputError(
                f"this row has {len(cells)} cells, but the others have {width}",
                Place(file, line, 0, line_of(text, line)),
                f"Give every row the same columns, and quote any cell that holds {separator!r}.",
            )
    if separator == " " and len(titles) == width - 1:
        titles.insert(0, "")  # R leaves its row names without a title
    if any(titles[width:]):
        cause = f"the header names {len(titles)} columns, but the rows have {width}"
        raise InputError(cause, Place(file, rows[0][0], 0, line_of(text, rows[0][0])))
    titles += [""] * width
    columns = zip(titles, zip(*(cells for _, cells in rows), strict=False), strict=False)
    kept = [(title, cells) for title, cells in columns if title or any(cells)]
    return Table(
        file,
        _unique([" ".join(title.split()) for title, _ in kept]),
        [cells for _, cells in kept],
        [line for line, _ in rows],
        header,
        notes,
        text,
        separator,
        decimal,
    )


def _rows(text: str, separator: str, file: str) -> Iterator[Row]:
    """The rows that are not empty. With no separator, each line is one cell."""
    lines: Iterator[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator or "\x1f", skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and _line_count(cells) > 20:
                raise csv.Error
            cells = list(map(str.strip, cells))
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        place = Place(file, line, 0, line_of(text, line))
        raise InputError("a cell is too long, or a quote is never closed", place) from None


def _line_count(cells: list[str]) -> int:
    return max(cell.count("\n") for cell in cells)


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    # A table may have more lines of title than rows.
    if len(widths) > 1 and len(rows[-1][1]) > 1 and widths[len(rows[-1][1])] > 1:
        widths.pop(1, None)
    last = len(rows[-1][1])
    return max(widths, key=lambda width: (widths[width], width == last))


def _find_separator(text: str) -> str:
    """The separator that splits the most rows into the same number of cells."""
    head = "".join(islice(io.StringIO(text), SAMPLE))
    best, most = "", 0.0
    for separator in _SEPARATORS:
        if separator not in head or (separator == " " and best):
            continue
        try:
            rows = list(_rows(head, separator, ""))
        except InputError:
            rows = list(_rows(head.replace('"', ""), separator, ""))
        width = _usual_width(rows) if rows else 0
        fitting = sum(len(cells) == width for _, cells in rows)
        if width > 1 and fitting > most * 1.1 and fitting >= len(rows) / 3:
            best, most = separator, fitting
    return best


def _without_margins(rows: list[Row], width: int, notes: list[str]) -> list[Row]:
    """Drop comments, titles above the table, and footnotes and totals below it."""
    rows = [r for r in rows if not (r[1][0].startswith("#") and len(r[1]) != width)] or rows
    used = max(sum(map(bool, cells)) for _, cells in rows[:SAMPLE])

    def is_data(cells: list[str]) -> bool:
        """Whether a sparse row's first value is one that its column holds elsewhere."""
        at = next(i for i, cell in enumerate(cells) if cell)
        return any(r is not cells and r[at : at + 1] == [cells[at]] for _, r in rows[:SAMPLE])

    def is_remark(cells: list[str]) -> bool:
        filled = [cell for cell in cells if cell]
        if used < 2 or is_number(filled[0]):
            return False
        if len(cells) >= width and is_data(cells):
            return False
        if len(filled) == 1:
            return bool(cells[0]) or used > 2
        return len(filled) == 2 and used > 3 and not any(cells[2:])

    first, last = 0, len(rows) - 1
    # A title may hold the separator: any short rows of words above a whole header are titles.
    whole = next(i for i, (_, cells) in enumerate(rows) if len(cells) >= width or i == last)
    if not any(map(is_number, [*rows[whole][1], *(cells[0] for _, cells in rows[:whole])])):
        first = (
            whole if _has_header([cells for _, cells in rows[whole : whole + SAMPLE]], ()) else 0
        )
    while first < last and is_remark(rows[first][1]):
        first += 1
    while last > first and (is_remark(rows[last][1]) or _is_total(rows[last][1], rows[:last])):
        last -= 1
    for skipped, where in ((rows[:first], "above"), (rows[last + 1 :], "below")):
        if skipped:
            line, cells = skipped[0]
            more = f" and {len(skipped) - 1} more" * (len(skipped) > 1)
            notes.append(
                f"skipped line {line} ({max(cells, key=len)[:40]!r}){more} {where} the table"
            )
    return rows[first : last + 1]


def is_legend(cells: Sequence[str]) -> bool:
    """Whether a row holds only dashes and units in brackets. A lone short dash is a gap."""
    filled = [cell for cell in cells if cell]
    enough = bool(filled) and (len(cells) > 1 or not is_missing(cells[0]))
    return enough and all(map(_LEGEND.fullmatch, filled))


def _is_subtitle(cells: list[str], below: list[list[str]]) -> bool:
    """Whether the row under the header is a rule, or gives the columns' units."""
    columns = list(zip(cells, zip(*below, strict=False), strict=False))
    if is_legend(cells):  # but in a table of + and -, dashes are values
        return any(cell and not {cell, "+"} & set(column) for cell, column in columns)
    words = [(cell, column) for cell, column in columns if not is_missing(cell)]
    return (
        len(cells) > 1
        and bool(words)
        and all(
            _LEGEND.fullmatch(cell)
            or (
                _UNIT.fullmatch(cell)
                and not is_number(cell)
                and 2 * sum(map(is_number, column)) > len(column)
            )
            for cell, column in words
        )
    )


def _is_total(cells: list[str], above: list[Row]) -> bool:
    return (
        cells[0].casefold().rstrip(":") in _TOTALS
        and any(map(is_number, cells))
        and all(other[0] != cells[0] for _, other in above)
    )


def _has_header(rows: list[list[str]], known: Collection[str]) -> bool:
    first, *body = rows
    expected = set(map(fold, known))
    if any(fold(cell) in expected and not is_number(cell) for cell in first):
        return True
    if len(first) > 3 and [cell for cell in first if cell] == list(
        map(str, range(len(first) - (not first[0])))
    ):
        return True  # pandas numbers the columns that have no names
    titles = 0  # words above numbers
    words = []  # for each word in the first row: does it come again, and do the others?
    for i, cell in enumerate(first):
        if is_missing(cell) or is_number(cell):
            continue
        below = [row[i].casefold() for row in body if i < len(row) and not is_missing(row[i])]
        if 2 * sum(map(is_number, below)) > len(below):
            titles += 1
        else:
            words.append((cell.casefold() in below, len(below) >= 10 * max(1, len(set(below)))))
    numbers = [n for cell in first if (n := parse_number(cell.replace(",", "."))) is not None]
    if titles > len(numbers):
        return True
    if not body or not (words or titles) or any(again for again, _ in words):
        return False
    if not numbers:
        return True
    # Years and wavelengths are titles, but a first row of data can hold a slip or a rare class.
    rising = all(a < b for a, b in pairwise(numbers))
    regular = rising and (len(numbers) > 5 or all(n.is_integer() for n in numbers))
    fresh = not any(a == b for row in body for a, b in zip(first, row, strict=False))
    return regular and (titles > 0 or (fresh and all(repeats for _, repeats in words)))


def _unique(titles: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, title in enumerate(titles, 1):
        name = title or f"column {number}"
        while name in names:
            name += f" ({number})"
        names[name] = None
    return list(names)
