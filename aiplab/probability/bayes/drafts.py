"""A network as a reader finds it: rows in any order, by their labels, each with its place."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import numpy as np

from aiplab.errors import InputError, Place
from aiplab.probability.bayes.network import MAX_PARENTS, BayesNet, Variable, row_name
from aiplab.probability.distributions import Floats
from aiplab.probability.names import Names, listed

MAX_NUMBERS = 2**25  # in all the tables of a file

Spot = TypeVar("Spot")  # whatever a reader can turn into a place, should it come to an error


class Draft(Generic[Spot]):
    def __init__(self, states: dict[str, Names], place: Callable[[Spot], Place]) -> None:
        self.states = states
        self.names = Names(states, "a variable of the network")
        self.place = place
        self.tables: dict[str, DraftTable[Spot]] = {}
        self._numbers = 0

    def variable(self, name: str, spot: Spot) -> str:
        code = self.names.find(name)
        if code is None:
            raise self.names.unknown(name, self.place(spot))
        return self.names.all[code]

    def table(self, name: str, parents: list[str], spot: Spot) -> "DraftTable[Spot]":
        if name in self.tables:
            raise InputError(f"{name} has a second table", self.place(spot))
        self._numbers += math.prod(len(self.states[v]) for v in [name, *parents[:MAX_PARENTS]])
        if self._numbers > MAX_NUMBERS or len(parents) > MAX_PARENTS:
            cause = f"the limits are {MAX_PARENTS} parents, and {MAX_NUMBERS:,} numbers in all"
            raise InputError(f"the table of {name} is too large: {cause}", self.place(spot))
        self.tables[name] = DraftTable(self, name, parents, spot)
        return self.tables[name]

    def network(self, title: str) -> BayesNet:
        def locate(name: str, row: int | None) -> Place:
            table = self.tables[name]
            return self.place(table.spot if row is None else table.spot_of(row))

        variables = [
            Variable(name, states.all, self.tables[name].parents, self.tables[name].numbers())
            for name, states in self.states.items()
        ]
        return BayesNet(variables, title, locate)


class DraftTable(Generic[Spot]):
    def __init__(self, draft: Draft[Spot], name: str, parents: list[str], spot: Spot) -> None:
        self.name = name
        self.parents = parents
        self.spot = spot
        self.states = draft.states[name]
        self.parent_states = [draft.states[parent] for parent in parents]
        self.height = math.prod(map(len, self.parent_states))
        self._width = len(self.states)
        self._place = draft.place
        self._rows: dict[int, Sequence[float]] = {}  # −1 is the default row
        self._spots: dict[int, Spot] = {}

    def spot_of(self, row: int) -> Spot:
        return self._spots[row if row in self._spots else -1]

    def add(self, labels: Sequence[str], numbers: Sequence[float], spot: Spot) -> None:
        if len(labels) != len(self.parents):
            cause = (
                f"a row of {self.name} needs a state for each of its {len(self.parents)} parents"
            )
            raise InputError(cause, self._place(spot), listed(self.parents))
        row = 0
        for label, states in zip(labels, self.parent_states):  # noqa: B905
            code = states.find(label)
            if code is None:
                raise states.unknown(label, self._place(spot))
            row = row * len(states.all) + code
        self.put(row, numbers, spot)

    def put(self, row: int, numbers: Sequence[float], spot: Spot) -> None:
        if row in self._rows:
            raise InputError(f"{self._title(row)} is given twice", self._place(spot))
        if len(numbers) != self._width:
            cause = f"{self._title(row)} needs {self._width} numbers, but has {len(numbers)}"
            raise InputError(cause, self._place(spot), f"The states are {listed(self.states.all)}.")
        self._rows[row], self._spots[row] = numbers, spot

    def numbers(self) -> Floats | list[Sequence[float]]:
        if -1 in self._rows:
            table = np.tile(self._rows[-1], (self.height, 1))
            for row in self._rows.keys() - {-1}:
                table[row] = self._rows[row]
            return table
        if len(self._rows) < self.height:
            missing = next(row for row in range(self.height) if row not in self._rows)
            fix = "Add it, or a default row." if self.parents else ""
            raise InputError(f"{self._title(missing)} is missing", self._place(self.spot), fix)
        return [self._rows[row] for row in range(self.height)]

    def _title(self, row: int) -> str:
        if row < 0:
            return f"the default row of {self.name}"
        rows = itertools.product(*(states.all for states in self.parent_states))
        labels = next(itertools.islice(rows, row, None))
        return f"the row {row_name(self.name, self.parents, labels)}"
