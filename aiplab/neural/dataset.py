"""From a table of text to examples: targets, text columns, empty cells and the hold-out."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from aiplab.errors import InputError, Place, did_you_mean
from aiplab.files import locate
from aiplab.neural.backprop import Array
from aiplab.neural.coding import SMALL_TABLE, choose_task, hold_out, is_exercise
from aiplab.seeds import generator
from aiplab.table import MAX_CELLS, Table, is_missing, parse_table, read_table

HOLD_OUT = 0.2
MAX_LEVELS = 200  # of a text column; rarer values count as unknown

GATES: dict[str, tuple[int, Callable[[Sequence[int]], bool]]] = {
    "and": (2, all),
    "or": (2, any),
    "not": (1, lambda x: not x[0]),
    "nand": (2, lambda x: not all(x)),
    "nor": (2, lambda x: not any(x)),
    "xor": (2, lambda x: x[0] != x[1]),
    "xnor": (2, lambda x: x[0] == x[1]),
    "majority": (3, lambda x: sum(x) >= 2),
    "parity": (3, lambda x: sum(x) % 2 == 1),
}


def open_table(data: str, header: bool | None = None, known: Collection[str] = ()) -> Table:
    """A table file, a shipped sample, or the truth table of a gate."""
    path = locate(data)
    if data.lower() in GATES and not os.path.isfile(path):
        count, function = GATES[data.lower()]
        rows = [[f"x{i + 1}" for i in range(count)] + ["t"]]
        rows += [list(map(str, [*x, int(function(x))])) for x in product((0, 1), repeat=count)]
        return parse_table("\n".join(map(",".join, rows)), data.lower())
    if data.isalpha() and not os.path.exists(path):
        fix = did_you_mean(data, GATES) or f"The gates are {', '.join(GATES)}."
        raise InputError(f"{data} is neither a file nor a gate", fix=fix)
    table = read_table(path, header, known)
    table.file = data
    return table


class Feature(NamedTuple):
    """A column of numbers, with the value for its empty cells; or of text, with its values.

    Text with two values is one input, 0 or 1. With more, each value has an input of its own.
    """

    name: str
    fill: float = 0.0
    levels: tuple[str, ...] = ()

    @property
    def inputs(self) -> list[str]:
        levels = self.levels[1:] if len(self.levels) == 2 else self.levels
        return [f"{self.name}={level}" for level in levels] or [self.name]

    def encode(self, table: Table, column: int, notes: list[str], values: Array | None) -> Array:
        if not self.levels:
            values = table.numbers(column) if values is None else values
            if empty := int(np.isnan(values).sum()):
                mean = f"the training mean, {self.fill:.4g}"
                notes.append(f"{self.name}: filled {_count(empty, 'empty cell')} with {mean}")
            return np.where(np.isnan(values), self.fill, values)[:, None]
        places = {level.casefold(): i for i, level in enumerate(self.levels)}
        codes = np.array([places.get(cell.casefold(), -1) for cell in table.columns[column]])
        if unknown := int((codes < 0).sum()):
            cells = _count(unknown, "empty or unfamiliar cell")
            notes.append(f"{self.name}: treated {cells} as none of its values")
        if len(self.levels) == 2:
            return np.where(codes < 0, 0.5, codes)[:, None]
        return np.asarray(codes[:, None] == np.arange(len(self.levels)))


class Layout(NamedTuple):
    """The columns of the table that a network learnt from."""

    columns: tuple[str, ...]
    features: tuple[Feature, ...]
    targets: tuple[str, ...]
    named: bool

    @property
    def inputs(self) -> list[str]:
        return [name for feature in self.features for name in feature.inputs]

    def match(self, table: Table) -> dict[str, int]:
        """Where this layout's columns are in another table: by name, or else by position."""
        used = [feature.name for feature in self.features]
        if self.named and table.has_header:
            found = {name: table.find(name) for name in self.targets}
            present = {name: column for name, column in found.items() if column is not None}
            for name in used:
                if (column := table.find(name)) is None:
                    fix = did_you_mean(name, table.names)
                    raise InputError(f"the network needs a column {name}", Place(table.file), fix)
                present[name] = column
            return present
        without_targets = [name for name in self.columns if name not in self.targets]
        for names in (self.columns, without_targets, used):
            if len(names) == len(table.names):
                return {name: column for column, name in enumerate(names)}
        cause = f"the network needs {_count(len(used), 'column')}, but there are {len(table.names)}"
        listed = ", ".join(used[:12]) + ", …" * (len(used) > 12)
        raise InputError(cause, Place(table.file), f"They are {listed}.")

    def encode(self, table: Table, notes: list[str], parsed: dict[str, Array]) -> Array:
        """The inputs for each row. `parsed` holds the columns of numbers that were read before."""
        if len(table) * len(self.inputs) > 2 * MAX_CELLS:
            cause = f"its text columns take this table over the limit of {2 * MAX_CELLS:,} inputs"
            raise InputError(cause, Place(table.file), "Leave some out with --ignore.")
        places = self.match(table)
        said: list[str] = []
        blocks = [f.encode(table, places[f.name], said, parsed.get(f.name)) for f in self.features]
        notes += said if len(said) < 8 else [*said[:6], f"and so for {len(said) - 6} more columns"]
        return np.hstack(blocks, dtype=np.float64)


def open_rows(data: str, layout: Layout, header: bool | None = None) -> Table:
    """Rows for a trained network: a table, or a single row written out."""
    written = (
        "," in data
        or ";" in data
        or (
            len(layout.features) == 1
            and data.lower() not in GATES
            and not re.search(r"\.[a-zA-Z]+$", data)
        )
    )
    if written and not os.path.exists(locate(data)):
        return parse_table(data, "<row>", header=False)
    table = open_table(data, header, layout.columns if layout.named else ())
    levels = {level.casefold() for feature in layout.features for level in feature.levels}
    titles = {name.casefold() for name in table.names}
    if header is None and titles & levels and all(table.find(n) is None for n in layout.columns):
        return open_table(data, header=False)  # what looked like a header is a row of text
    return table


class Dataset(NamedTuple):
    """Examples, of which `train` and `test` list the rows."""

    name: str
    layout: Layout
    x: Array
    y: Array
    task: str
    train: Array
    test: Array
    notes: list[str]

    @property
    def training(self) -> tuple[Array, Array]:
        return (self.x[self.train], self.y[self.train]) if len(self.test) else (self.x, self.y)

    @property
    def held_out(self) -> tuple[Array, Array] | None:
        return (self.x[self.test], self.y[self.test]) if len(self.test) else None


def make_dataset(
    table: Table,
    target: str | None = None,
    ignore: str | None = None,
    task: str | None = None,
    share: float | None = None,
    seed: int = 0,
    layout: Layout | None = None,
) -> Dataset:
    """`target` and `ignore` list columns. A `layout` from an earlier run replaces both."""
    table = table.without_units()
    if len(table) == 1 and not any(map(table.is_numeric, range(len(table.names)))):
        raise InputError("this table has a header but no rows", Place(table.file))
    notes = list(table.notes)
    if layout:
        places = layout.match(table)
        targets = [places[t] if t in places else table.index(t) for t in layout.targets]
    else:
        targets = _columns(table, target) or [len(table.names) - 1]
    y, filled = read_targets(table, targets)
    if not filled.any():
        raise InputError(f"the target {table.names[targets[0]]} is empty", Place(table.file))
    if not filled.all():
        names = ", ".join(table.names[column] for column in targets)
        notes.append(f"left out {_count(int((~filled).sum()), 'row')} with no {names}")
        table, y = table.select(np.flatnonzero(filled).tolist()), y[filled]
    kind = choose_task(y, task)
    if kind != "values" and y.dtype.kind == "f" and (y == y.round()).all() and abs(y).max() < 1e15:
        y = y.astype(np.int64)
    if kind == "classes" and not task:
        _check_classes(table, targets[0], y, notes)

    skipped = {*targets, *_columns(table, ignore)}
    columns = [] if layout else [c for c in range(len(table.names)) if c not in skipped]
    parsed = {table.names[c]: table.numbers(c) for c in columns if table.is_numeric(c)}
    columns = [c for c in columns if _is_input(table, c, parsed, len(columns) > 1, notes)]

    def split(share: float) -> tuple[Array, Array]:
        return hold_out(y, share, kind == "classes", generator(seed, 1))

    def examples(rows: Array, notes: list[str]) -> tuple[Layout, Array]:
        used = layout or _fit_layout(table, columns, targets, parsed, rows)
        return used, used.encode(table, notes, parsed)

    if share is None:
        maybe = len(y) < SMALL_TABLE or len(y).bit_count() == 1  # a truth table has 2ⁿ rows
        share = 0 if maybe and is_exercise(examples(np.arange(len(y)), [])[1]) else HOLD_OUT
    train, test = split(share)
    used, x = examples(train, notes)
    return Dataset(table.file, used, x, y, kind, train, test, notes)


def read_targets(table: Table, columns: list[int], as_text: bool = False) -> tuple[Array, Array]:
    """The targets, and which rows have them. Labels that differ only in case are one class."""
    if not as_text and all(map(table.is_numeric, columns)):
        y = np.column_stack([table.numbers(column) for column in columns])
        return y[:, 0] if len(columns) == 1 else y, np.asarray(~np.isnan(y).any(axis=1))
    if len(columns) > 1:
        raise InputError("several targets must all be numbers", Place(table.file))
    cells = table.columns[columns[0]]
    spelling = _spellings(cells)
    y = np.array([spelling.get(cell.casefold(), "") for cell in cells], dtype=object)
    if max(map(len, spelling.values()), default=0) > 200:
        cause = f"the target {table.names[columns[0]]} holds long text, not classes"
        raise InputError(cause, Place(table.file), "Name the target with --target.")
    return y.astype(str), y != ""


def _check_classes(table: Table, column: int, y: Array, notes: list[str]) -> None:
    name, classes = table.names[column], len(np.unique(y))
    if len(y) >= SMALL_TABLE and classes > len(y) / 2:
        cause = f"the target {name} has {classes} different values in {len(y)} rows"
        raise InputError(cause, Place(table.file), "Name the column to predict with --target.")
    if classes > 2 and y.dtype.kind == "i":
        notes.append(f"took {name} as {classes} classes; --task regress takes it as a quantity")


def _columns(table: Table, names: str | None) -> list[int]:
    if not names:
        return []
    parts = [names] if table.find(names) is not None else names.split(",")
    return list(dict.fromkeys(table.index(part.strip()) for part in parts))


def _spellings(cells: Sequence[str]) -> dict[str, str]:
    """Each value's most usual spelling, the most common values first."""
    spelling: dict[str, str] = {}
    for cell, _ in Counter(cells).most_common():
        if not is_missing(cell):
            spelling.setdefault(cell.casefold(), cell)
    return spelling


def _is_input(
    table: Table, column: int, parsed: dict[str, Array], others: bool, notes: list[str]
) -> bool:
    """Names and row numbers teach nothing, and in a sorted table they give the class away."""
    name, cells = table.names[column], table.columns[column]
    values = parsed.get(name)
    if values is None:
        different = len(_spellings(cells))
        names_rows = len(cells) >= SMALL_TABLE and different > len(cells) / 2
        why = "it is empty" if not different else "its text differs from row to row" * names_rows
    else:
        titled = re.fullmatch(
            r"(?i:(.*[ _.-])?id|index|idx|row(id)?|no\.?|nr|#|unnamed: 0)|.*[a-z]I[dD]", name
        )
        untitled = column == 0 and name == "column 1" and table.has_header
        numbering = (titled or untitled) and others and len(np.unique(values)) == len(values) > 2
        why = "it numbers the rows" if numbering and (values == values.round()).all() else ""
    if why:
        notes.append(f"left out the column {name}: {why}")
    return not why


def _fit_layout(
    table: Table, columns: list[int], targets: list[int], parsed: dict[str, Array], rows: Array
) -> Layout:
    """Fill values and text values come from the training rows alone."""
    features = []
    for column in columns:
        name = table.names[column]
        if name in parsed:
            values = parsed[name][rows]
            values = values[~np.isnan(values)]
            features.append(Feature(name, float((values / max(1, len(values))).sum())))
        elif spelling := _spellings([table.columns[column][row] for row in rows.tolist()]):
            levels = sorted(list(spelling.values())[:MAX_LEVELS], key=str.casefold)
            features.append(Feature(name, levels=tuple(levels)))
    if not features:
        fix = "Separate the inputs and the target with commas, semicolons or tabs."
        raise InputError("this table has no column to learn from", Place(table.file), fix)
    names = tuple(table.names[column] for column in targets)
    return Layout(tuple(table.names), tuple(features), names, table.has_header)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
