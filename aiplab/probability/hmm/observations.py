"""Reading observations: a list of words or numbers, a column of a table, or an endless stream."""

import codecs
import csv
import io
import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from aiplab.errors import InputError, Place, did_you_mean
from aiplab.probability.hmm.emissions import LARGEST, Encoded
from aiplab.probability.names import Names, distinct, fold, listed
from aiplab.table import Table, is_legend, is_missing, parse_table

HEADERS = ("observation", "observations", "obs")
ARGUMENTS = "<observations>"  # in place of a file name
_BLOCK = 2**16  # characters
_AS_TABLE = "If this is a table, name the column with --column."


class Data(NamedTuple):
    sequences: list[Encoded]
    paths: list[list[str]] | None = None  # from a `state` column
    notes: Sequence[str] = ()


class Reader:
    """Reads the names in `symbols` or, without them, numbers."""

    def __init__(self, symbols: Names | None, file: str, column: str | None = None) -> None:
        self.symbols = symbols
        self.file = file
        self.column = column
        used = "".join(symbols.all) if symbols else ""
        self._gaps = "\n\r\t" + "".join(c for c in " \u00a0,;|\"'[]" if c not in used)
        self._to_lines = str.maketrans(dict.fromkeys(self._gaps, "\n"))
        self._comments = "#" not in used
        self._letters = symbols is not None and len(used) == len(symbols)

    def _value(self, word: str) -> float | None:
        if self.symbols and (code := self.symbols.find(word)) is not None:
            return code
        if is_missing(word.strip()):
            return -1 if self.symbols else math.nan
        with suppress(ValueError):
            if not self.symbols and abs(number := float(word.replace("−", "-"))) <= LARGEST:
                return number
        return None

    def _encode(self, words: Sequence[str], place: Callable[[int], Place]) -> Encoded:
        known: dict[str, Any] = {word: self._value(word) for word in dict.fromkeys(words)}
        for word, value in known.items():
            if value is None and self.symbols:
                error = self.symbols.unknown(word, spot := place(words.index(word)))
                header = spot.line == 1 and spot.file != ARGUMENTS
                raise InputError(error.cause, spot, error.fix + f" {_AS_TABLE}" * header)
            if value is None:
                cause = f"{word[:40]!r} is not a number that the model can observe"
                raise InputError(cause, place(words.index(word)))
        kind = np.int64 if self.symbols else np.float64
        return np.fromiter(map(known.__getitem__, words), kind, len(words))

    def _bare(self, text: str) -> str:
        return re.sub("#.*", "", text) if self._comments and "#" in text else text

    def words(self, text: str) -> list[str]:
        return list(filter(None, self._bare(text).translate(self._to_lines).split("\n")))

    def listing(self, text: str, line: int = 1) -> Encoded:
        """Observations in a row, in a column or both. `text` begins on line `line`."""
        text, words = self._bare(text), self.words(text)
        pattern = f"[^{re.escape(self._gaps)}]+"

        def at(offset: int) -> Place:
            place = Place.at(self.file, text, offset)
            return place._replace(line=place.line + line - 1)

        if self._letters and None in map(self._value, set(words)):  # run together, as in GATTACA
            words, pattern = list("".join(words)), pattern[:-1]
        if "," in self._gaps and (gap := re.search(r"([,;]) *\1[,; ]*+[^\s,;]", text)):
            raise InputError("a cell is empty", at(gap.start() + 1), "Write ? for a missing one.")
        if not self.symbols and "." not in text:
            comma = re.search(r"(?<![\d,])\d+,\d+(?![\d,])", text)
            if comma and not re.search(r"\d,-?\d+,", text):
                fix = f"Write decimal points, or a space between numbers. {_AS_TABLE}"
                raise InputError(f"{comma[0]} could be one number or two", at(comma.start()), fix)
        matches = re.finditer(pattern, text)
        return self._encode(words, lambda k: at(next(itertools.islice(matches, k, None)).start()))

    def arguments(self, words: Sequence[str]) -> Encoded:
        if self.symbols and all(word in self.symbols.codes for word in words):
            return self._encode(words, lambda _: Place(self.file))
        return self.listing(("," if " " not in self._gaps else " ").join(words))

    def read(self, text: str, several: bool = False) -> Data:
        """A whole file. With `several`, a list is split into sequences at its empty lines or, if
        its lines hold more than one observation, at every line.
        """
        if (table := self.table(text)) is not None:
            return self._from_table(table, several)
        if not several:
            blocks = self._blocks(text[lo : lo + _BLOCK] for lo in range(0, len(text), _BLOCK))
            return Data([np.concatenate([self.listing(*block) for block in blocks])])
        lines = text.split("\n")
        if max(len(self.listing(line, n)) for n, line in enumerate(lines[:100], 1)) > 1:
            found = [self.listing(line, n) for n, line in enumerate(lines, 1)]
        else:
            found = list(self._paragraphs(lines))
        found = [sequence for sequence in found if len(sequence)]
        if found and max(map(len, found)) == 1:  # a double-spaced column
            found = [np.concatenate(found)]
        return Data(found)

    def _paragraphs(self, lines: list[str]) -> Iterator[Encoded]:
        line = 1
        for _, group in itertools.groupby(lines, lambda text: not text.strip(self._gaps)):
            paragraph = list(group)
            yield self.listing("\n".join(paragraph), line)
            line += len(paragraph)

    def table(self, text: str) -> Table | None:
        """The text as a table, if it has a header and is not just a list."""
        known = [*HEADERS, "state", "sequence", *filter(None, [self.column])]
        if self.column is not None:
            return parse_table(text, self.file, known=known)
        rows = [words for line in text[:_BLOCK].split("\n")[:50] if (words := self.words(line))]
        if not rows or any(self._fits(word) for word in rows[0]):
            self._refuse_numbered(rows)
            return None
        named = any(fold(word) in HEADERS for row in rows[:10] for word in row)
        if named or (len(rows) > 1 and not self._is_slip(rows[0])):
            return parse_table(text, self.file, header=True, known=known)
        return None

    def _fits(self, word: str) -> bool:
        if self._value(word) is not None:
            return True
        return self._letters and sum(self._value(c) is not None for c in word) > 0.9 * len(word)

    def _is_slip(self, words: list[str]) -> bool:
        """Whether a first line may be a mistyped observation rather than a header."""
        if self.symbols:
            return len(words) == 1 or any(did_you_mean(word, self.symbols.all) for word in words)
        return any(re.match(r"[-+]?\.?\d|(?i:inf)", word) for word in words)

    def _refuse_numbered(self, rows: list[list[str]]) -> None:
        """A table of numbers with no header must not be read as one long list."""
        if len(rows) < 3 or len(rows[0]) < 2 or len(set(map(len, rows[:-1]))) > 1:
            return
        try:
            steps = np.diff([float(row[0]) for row in rows[:10]])
        except ValueError:
            return
        if steps[0] > 0 and np.allclose(steps, steps[0]):
            raise InputError("the first column counts the rows", Place(self.file), _AS_TABLE)

    def _from_table(self, table: Table, several: bool) -> Data:
        column, notes = observed_column(table, self.column), table.notes
        if column is None:
            fitting = [
                k
                for k, cells in enumerate(table.columns)
                if (self._fits(cells[0]) if self.symbols else table.is_numeric(k))
            ]
            if len(fitting) != 1:
                fix = f"Name one of {listed(table.names)} with --column."
                cause = "it is not clear which column holds observations of the model"
                raise InputError(cause, Place(self.file), fix)
            column = fitting[0]
            notes.append(f"read the observations from the column {table.names[column]}")
        if self.symbols:
            values = self._encode(table.columns[column], lambda row: table.place(row, column))
        else:
            values = table.numbers(column)
        for row in np.flatnonzero(values < 0 if self.symbols else values != values).tolist():
            if table.columns[column][row] != "?":
                notes.append(
                    f"line {table.lines[row]}, and any like it, is a step with nothing seen"
                )
                break
        cuts: list[int] = []
        if (numbering := table.find("sequence")) not in (None, column):
            cells = table.columns[numbering or 0]
            cuts = [row for row in range(1, len(cells)) if cells[row] != cells[row - 1]]
        if cuts and not several:
            cause = (
                f"this table holds {len(cuts) + 1} sequences, and only `hmm learn` takes several"
            )
            raise InputError(cause, table.place(cuts[0], numbering or 0))
        paths = None
        if several and (labels := table.find("state")) not in (None, column):
            ends = itertools.pairwise([0, *cuts, len(values)])
            paths = [list(table.columns[labels or 0][lo:hi]) for lo, hi in ends]
        return Data(np.split(values, cuts), paths, notes)

    def _blocks(
        self, pieces: Iterator[str], whole_lines: bool = False
    ) -> Iterator[tuple[str, int]]:
        """Text cut where no word or comment is, with the line on which each block begins."""
        rest, line = "", 1
        for piece in pieces:
            rest += piece
            cut = rest.rfind("\n") + 1
            if not cut and not whole_lines and "#" not in rest and len(rest) > 200:
                cut = len(rest) if self._letters else max(map(rest.rfind, self._gaps)) + 1
            if cut:
                yield rest[:cut], line
                rest, line = rest[cut:], line + rest.count("\n", 0, cut)
            elif len(rest) > 16 * _BLOCK:
                raise InputError("a word or a comment is too long", Place(self.file, line))
        yield rest, line

    def stream(self, source: io.BufferedIOBase) -> Iterator[Encoded]:
        """Observations as they arrive: a list, or CSV whose first line is its header."""
        pieces = decoded(source, self.file)
        head = ""
        while "\n" not in head and len(head) < _BLOCK and (piece := next(pieces, None)) is not None:
            head += piece
        title = head.partition("\n")[0]
        separator = max(",;\t", key=title.count)
        names = [fold(name) for name in next(csv.reader([title[:4096]], delimiter=separator), [])]
        wanted = [fold(self.column)] if self.column else [h for h in HEADERS if not self._fits(h)]
        column = next((names.index(name) for name in wanted if name in names), None)
        if column is None and self.column:
            raise InputError(f"the first line has no column {self.column}", Place(self.file, 1))
        for text, line in self._blocks(itertools.chain([head], pieces), column is not None):
            if column is None:
                if line == 1:
                    self._refuse_numbered([*filter(None, map(self.words, text.split("\n")[:50]))])
                yield self.listing(text, line)
            else:
                yield self._cells(text, line, separator, column)

    def _names_one(self, cells: list[str]) -> bool:
        return any(self.symbols and self.symbols.find(cell) is not None for cell in cells)

    def _cells(self, text: str, line: int, separator: str, column: int) -> Encoded:
        numbers, cells = [], []
        reader = csv.reader(text.split("\n"), delimiter=separator, skipinitialspace=True)
        try:
            for number, row in enumerate(reader, line):
                if number == 2 and is_legend(row) and not self._names_one(row[column:][:1]):
                    continue
                if number > 1 and any(row):
                    cells.append(row[column])
                    numbers.append(number)
        except (IndexError, csv.Error):
            place = Place(self.file, line + reader.line_num - 1)
            raise InputError("this row does not match the header", place) from None
        return self._encode(cells, lambda k: Place(self.file, numbers[k]))


def decoded(source: io.BufferedIOBase, file: str) -> Iterator[str]:
    """Whatever text has arrived, without waiting for more."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")(), True)
    try:
        while data := source.read1(_BLOCK):
            yield decoder.decode(data)
        yield decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text", Place(file)) from None


def observed_column(table: Table, name: str | None) -> int | None:
    if name is not None:
        return table.index(name)
    return next((k for k in map(table.find, HEADERS) if k is not None), None)


def vocabulary(texts: dict[str, str], column: str | None) -> list[str] | None:
    """With no model to say: the symbols in these files, or None if they hold decimal numbers."""
    found: dict[str, None] = {}
    for file, text in texts.items():
        words = Reader(None, file).words(text)
        if column or any(fold(word) in HEADERS for word in words[:100]):
            table = parse_table(text, file, known=[*HEADERS, column or ""])
            words = list(table.columns[observed_column(table, column) or 0])
        found |= dict.fromkeys(words)
    symbols = distinct(found)
    if not symbols:
        raise InputError("there are no observations to learn from")
    decimals = sum(bool(re.fullmatch(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?", word)) for word in symbols)
    return None if 2 * decimals > len(symbols) else symbols
