"""Tables as people save them: any usual separator, decimal commas, titles, empty cells.

`read_table` finds the layout and keeps every cell as text. `Table.numbers` converts a column.
Whatever was skipped or assumed on the way is in `Table.notes`, for the command to pass on.
"""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aiplab.errors import InputError, Place, did_you_mean
from aiplab.files import read_text

MAX_CELLS = 60_000_000

_SAMPLE = 200  # rows that decide the layout
_SEPARATORS = "\t;,| "  # on a tie the earlier wins: commas may be decimal
_MISSING = {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "#n/a", "nan", "null"}
_TOTALS = {"total", "totals", "grand total", "sum", "average", "mean"}
_DECORATION = str.maketrans({"−": "-"} | dict.fromkeys("$€£¥ \u00a0\u202f'’"))


def _number_pattern(point: str, group: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][+-]?\d+)?%?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_QUANTITY = re.compile(r"([-+−]?[\d.,]+) ?((?:[^\W\d]|°)[^\d\s]{0,7})")

Row = tuple[int, list[str]]  # the line on which it starts, and its cells


def is_missing(cell: str) -> bool:
    """Whether a cell is empty or holds one of the usual marks for "no value"."""
    return cell.casefold() in _MISSING


def parse_number(cell: str, decimal: str = ".") -> float | None:
    """The value of a cell as a spreadsheet shows it, such as `1,234.5`, `$3` or `12%`."""
    plain = cell.translate(_DECORATION)
    if plain[:1] == "(" and plain[-1:] == ")":
        plain = "-" + plain[1:-1]
    if not _NUMBER[decimal].fullmatch(plain):
        return None
    value = float(plain.rstrip("%").replace("," if decimal == "." else ".", "").replace(",", "."))
    return value / 100 if plain.endswith("%") else value


def _is_number(cell: str) -> bool:
    return parse_number(cell, ".") is not None or parse_number(cell, ",") is not None


@dataclass
class Table:
    """Cells as stripped text, by column. With no header, columns are named `column 1`, …"""

    file: str
    names: list[str]
    columns: list[Sequence[str]]
    lines: Sequence[int]
    has_header: bool = True
    notes: list[str] = field(default_factory=list)
    source: str = ""
    separator: str = ","
    decimal: str | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> int | None:
        """The index of the column with this name, in any letter case."""
        if name in self.names:
            return self.names.index(name)
        near = [i for i, other in enumerate(self.names) if _fold(other) == _fold(name)]
        return near[0] if len(near) == 1 else None

    def index(self, name: str) -> int:
        """The index of a column that the user gave by name, or by number from 1."""
        found = self.find(name)
        if found is not None:
            return found
        if re.fullmatch(r"[0-9]{1,9}", name) and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        listed = ", ".join(self.names[:12]) + ", …" * (len(self.names) > 12)
        fix = did_you_mean(name, self.names) or f"The columns are {listed}."
        raise InputError(f"there is no column {name}", Place(self.file), fix)

    def select(self, rows: Sequence[int]) -> "Table":
        """The table with these rows only."""
        columns: list[Sequence[str]] = [[cells[row] for row in rows] for cells in self.columns]
        return replace(self, columns=columns, lines=[self.lines[row] for row in rows])

    def without_units(self, keep: Collection[int] = ()) -> "Table":
        """The table with bare numbers in each column whose cells all end in one unit: `3 kg`."""
        columns, notes = list(self.columns), list(self.notes)
        for column, cells in enumerate(self.columns):
            filled = (cell for cell in cells if not is_missing(cell))
            first = _QUANTITY.fullmatch(next(filled, ""))
            if column in keep or not first:
                continue
            if all((m := _QUANTITY.fullmatch(c)) and m[2] == first[2] for c in filled):
                unit = first[2]
                columns[column] = [
                    c if is_missing(c) else c.removesuffix(unit).strip() for c in cells
                ]
                notes.append(f"{self.names[column]}: read as numbers in {unit}")
        return replace(self, columns=columns, notes=notes)

    def place(self, row: int, column: int) -> Place:
        """Where a cell stands in the file."""
        line = self.lines[row]
        text = _line(self.source, line)
        start = 0
        for cells in self.columns[:column]:
            start = max(start, text.find(cells[row], start)) + len(cells[row]) + 1
        start = max(start, text.find(self.columns[column][row], start))
        return Place(self.file, line, min(start, len(text)) + 1, text)

    def is_numeric(self, column: int) -> bool:
        """Whether most filled cells hold numbers. `numbers` then points at any that does not."""
        cells = self.columns[column]
        sample = Counter(cells[:: len(cells) // _SAMPLE + 1])
        if all(map(is_missing, sample)):
            sample = Counter(cells)
        votes = sum(n if _is_number(c) else -n for c, n in sample.items() if not is_missing(c))
        return votes > 0

    def numbers(self, column: int) -> NDArray[np.float64]:
        """A column's values, with NaN where a cell is missing."""
        cells = self.columns[column]
        joined = "".join(cells)
        commas = ("." in joined or "," in joined) and self._decimal_mark == ","
        if "_" not in joined and not (commas and "." in joined):
            plain = (cell.replace(",", ".") for cell in cells) if commas else cells
            try:
                values = np.fromiter(map(float, plain), np.float64, len(cells))
                if not np.isinf(values).any():
                    return values
            except ValueError:
                pass  # some cell needs the careful reading below
        known = {cell: self._number(cell, column) for cell in dict.fromkeys(cells)}
        return np.fromiter(map(known.__getitem__, cells), np.float64, len(cells))

    def _number(self, cell: str, column: int) -> float:
        if is_missing(cell) or cell.casefold() == "none":
            return math.nan
        mark = self._decimal_mark
        value = parse_number(cell, mark or ".")
        other = parse_number(cell, "." if mark == "," else ",")
        if value is None and other is not None:
            return other  # it can be read in one way only
        if value is None or math.isinf(value):
            cause = f"{cell[:40]!r} is not a finite number, but {self.names[column]} holds numbers"
            fix = "Correct the cell, or leave it empty."
        elif mark is None and "," in cell and other not in (None, value):
            cause = f"{cell!r} could be {other:g} or {value:g}"
            fix = "Save the numbers without thousands separators and with decimal points."
        else:
            return value
        raise InputError(cause, self.place(self.columns[column].index(cell), column), fix)

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The mark that the unambiguous numbers use, or None if they do not tell."""
        if self.decimal:
            return self.decimal
        votes: Counter[str] = Counter()
        commas = False
        for cells in self.columns:
            for cell in set(cells[:: len(cells) // _SAMPLE + 1]):
                if "," in cell or "." in cell:
                    fits = [mark for mark in ".," if parse_number(cell, mark) is not None]
                    votes.update(fits if len(fits) == 1 else [])
                    commas |= "," in cell and bool(fits)
            if votes.total() > _SAMPLE:
                break
        if votes:
            return votes.most_common(1)[0][0]
        return "," if commas and self.separator == ";" else None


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
    hint = re.match(r'"?sep=(.)"?\r?\n', text)  # Excel's
    separator = hint[1] if hint else _find_separator(text)
    if separator and text.count(separator) > MAX_CELLS:
        raise InputError(f"this table is over the limit of {MAX_CELLS:,} cells", Place(file))
    rows = list(_rows(text, separator, file))[bool(hint) :]
    if not rows:
        raise InputError("this table is empty", Place(file))
    notes: list[str] = []
    width = _usual_width(rows[:_SAMPLE])
    rows = _without_margins(rows, width, notes)
    rows[0][1][0] = rows[0][1][0].removeprefix("# ")  # NumPy writes its header as a comment
    if header is None:
        header = _has_header([cells for _, cells in rows[:_SAMPLE]], known)
    titles = rows.pop(0)[1] if header else []
    rows = [row for row in rows if row[1] != titles]  # pasted tables repeat their header
    if not rows:
        raise InputError("this table has a header but no rows", Place(file))
    for line, cells in rows:
        if len(cells) < width or any(cells[width:]):
            raise InputError(
                f"this row has {len(cells)} cells, but the others have {width}",
                Place(file, line, 0, _line(text, line)),
                f"Give every row the same columns, and quote any cell that holds {separator!r}.",
            )
    if separator == " " and len(titles) == width - 1:
        titles.insert(0, "")  # R leaves its row names without a title
    if any(titles[width:]):
        cause = f"the header names {len(titles)} columns, but the rows have {width}"
        raise InputError(cause, Place(file, rows[0][0], 0, _line(text, rows[0][0])))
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


def _fold(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.strip().casefold())


def _line(text: str, number: int) -> str:
    return next(islice(io.StringIO(text), number - 1, None), "").rstrip("\r\n")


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
        place = Place(file, line, 0, _line(text, line))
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
    head = "".join(islice(io.StringIO(text), _SAMPLE))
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
    used = max(sum(map(bool, cells)) for _, cells in rows[:_SAMPLE])

    def is_data(cells: list[str]) -> bool:
        """Whether a sparse row's first value is one that its column holds elsewhere."""
        at = next(i for i, cell in enumerate(cells) if cell)
        return any(r is not cells and r[at : at + 1] == [cells[at]] for _, r in rows[:_SAMPLE])

    def is_remark(cells: list[str]) -> bool:
        filled = [cell for cell in cells if cell]
        if used < 2 or _is_number(filled[0]):
            return False
        if len(cells) >= width and is_data(cells):
            return False
        if len(filled) == 1:
            return bool(cells[0]) or used > 2
        return len(filled) == 2 and used > 3 and not any(cells[2:])

    first, last = 0, len(rows) - 1
    # A title may hold the separator: any short rows of words above a whole header are titles.
    whole = next(i for i, (_, cells) in enumerate(rows) if len(cells) >= width or i == last)
    if not any(map(_is_number, [*rows[whole][1], *(cells[0] for _, cells in rows[:whole])])):
        first = (
            whole if _has_header([cells for _, cells in rows[whole : whole + _SAMPLE]], ()) else 0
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


def _is_total(cells: list[str], above: list[Row]) -> bool:
    return (
        cells[0].casefold().rstrip(":") in _TOTALS
        and any(map(_is_number, cells))
        and all(other[0] != cells[0] for _, other in above)
    )


def _has_header(rows: list[list[str]], known: Collection[str]) -> bool:
    first, *body = rows
    expected = set(map(_fold, known))
    if any(_fold(cell) in expected and not _is_number(cell) for cell in first):
        return True
    if len(first) > 3 and [cell for cell in first if cell] == list(
        map(str, range(len(first) - (not first[0])))
    ):
        return True  # pandas numbers the columns that have no names
    titles = 0  # words above numbers
    words = []  # for each word in the first row: does it come again, and do the others?
    for i, cell in enumerate(first):
        if is_missing(cell) or _is_number(cell):
            continue
        below = [row[i].casefold() for row in body if i < len(row) and not is_missing(row[i])]
        if 2 * sum(map(_is_number, below)) > len(below):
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
