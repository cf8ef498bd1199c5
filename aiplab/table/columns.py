"""A table that has been read: its columns, as text or as numbers."""

import io
import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from aiplab.errors import InputError, Place, did_you_mean
from aiplab.table.cells import fold, is_missing, is_number, parse_number

SAMPLE = 200  # rows that decide the layout, and what a column holds
_QUANTITY = re.compile(r"([-+−]?[\d.,]+) ?((?:[^\W\d]|°)[^\d\s]{0,7})")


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
        near = [i for i, other in enumerate(self.names) if fold(other) == fold(name)]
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
        text = line_of(self.source, line)
        start = 0
        for cells in self.columns[:column]:
            start = max(start, text.find(cells[row], start)) + len(cells[row]) + 1
        start = max(start, text.find(self.columns[column][row], start))
        return Place(self.file, line, min(start, len(text)) + 1, text)

    def is_numeric(self, column: int) -> bool:
        """Whether most filled cells hold numbers. `numbers` then points at any that does not."""
        cells = self.columns[column]
        sample = Counter(cells[:: len(cells) // SAMPLE + 1])
        if all(map(is_missing, sample)):
            sample = Counter(cells)
        votes = sum(n if is_number(c) else -n for c, n in sample.items() if not is_missing(c))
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
            for cell in set(cells[:: len(cells) // SAMPLE + 1]):
                if "," in cell or "." in cell:
                    fits = [mark for mark in ".," if parse_number(cell, mark) is not None]
                    votes.update(fits if len(fits) == 1 else [])
                    commas |= "," in cell and bool(fits)
            if votes.total() > SAMPLE:
                break
        if votes:
            return votes.most_common(1)[0][0]
        return "," if commas and self.separator == ";" else None


def line_of(text: str, number: int) -> str:
    return next(islice(io.StringIO(text), number - 1, None), "").rstrip("\r\n")
