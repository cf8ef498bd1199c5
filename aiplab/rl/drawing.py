"""A grid drawn as text inside a TOML file, cut into cells that know where they stand."""

import re
from collections import Counter

from aiplab.errors import InputError, Place
from aiplab.toml_file import TomlFile

MAX_CELLS = 1500 * 1500

_SPACED = re.compile(r"\S+")
_PACKED = re.compile(r"[+−–-]?\d+|\S")


class Drawing:
    """Cells stand apart (`S . +1`) or, if no row has a space in it, side by side (`S.+1`)."""

    def __init__(self, file: TomlFile, key: str) -> None:
        self._file, self._key = file, key
        text = file.data[key]
        if isinstance(text, list) and all(isinstance(row, str) for row in text):
            text = "\n".join(text)
        if not isinstance(text, str):
            raise file.error(f"{key} must be text", key, fix='Draw it between """ and """.')
        self._lines = [line.strip() for line in text.split("\n") if line.strip()]
        if not self._lines:
            raise file.error(f"the {key} is empty", key)
        if len(text) > 16 * MAX_CELLS:
            raise self._too_large()
        self._cell = _SPACED
        self.rows = [line.split() for line in self._lines]
        # One column of cells with a decimal number in it looks packed, but is not.
        if all(len(row) == 1 for row in self.rows) and not re.search(r"\d[.,eE]-?\d", text):
            self._cell = _PACKED
            self.rows = [_PACKED.findall(line) for line in self._lines]
        if sum(map(len, self.rows)) > MAX_CELLS:
            raise self._too_large()
        width = Counter(map(len, self.rows)).most_common(1)[0][0]
        for number, row in enumerate(self.rows):
            if len(row) != width:
                cause = f"the {key} is ragged: this row is {len(row)} cells wide, not {width}"
                fix = "Give every row as many cells, with spaces between them."
                raise self.error(cause, number, min(width, len(row) - 1), fix)
        self.shape = (len(self.rows), width)

    def error(self, cause: str, row: int, column: int, fix: str = "") -> InputError:
        """An error to raise about one cell."""
        source, opening = self._file.source, self._file.place(self._key)
        end = sum(len(line) + 1 for line in source.split("\n")[: opening.line - 1]) + opening.column
        for line in self._lines[: row + 1]:
            found = source.find(line, end)
            if found < 0:  # the row is spelt with escapes
                return InputError(f"row {row + 1}: {cause}", opening, fix)
            end = found + len(line)
        cell = list(self._cell.finditer(self._lines[row]))[column]
        return InputError(cause, Place.at(self._file.file, source, found + cell.start()), fix)

    def _too_large(self) -> InputError:
        return self._file.error(f"the {self._key} is over the limit of {MAX_CELLS:,} cells")
