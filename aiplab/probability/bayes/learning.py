"""Learning a network from a table of cases: its tables by counting, its arrows by search.

The search starts from the Chow-Liu tree, the tree that makes the data most likely. It then adds,
removes or reverses one arrow at a time, while that raises BIC = ln P(data) − ½ k ln n.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from aiplab.errors import InputError, LimitError, Place, did_you_mean
from aiplab.probability.bayes.network import BayesNet, Variable
from aiplab.probability.bayes.separation import ancestors
from aiplab.probability.distributions import Floats, Ints, check_pseudocount, log, normalised
from aiplab.probability.names import Names, distinct, fold
from aiplab.table import Table, is_missing

MAX_STATES = 100
MAX_COLUMNS = 500  # for a search
_MAX_FAMILY = 2**22  # entries of one table

Parents = list[tuple[int, ...]]


class Cases(NamedTuple):
    variables: Sequence[str]
    states: list[Names]
    codes: Ints  # a row for each variable and a column for each case, with −1 for a missing value

    def counts(self, family: Sequence[int], complete: bool = False) -> Floats:
        """How often each combination occurs, among the cases that have the whole family."""
        shape = [len(self.states[v]) for v in family]
        index = self.codes[family[0]].copy()
        for v, size in zip(family[1:], shape[1:], strict=True):
            index *= size
            index += self.codes[v]
        if not complete:
            index = index[(self.codes[list(family)] >= 0).all(axis=0)]
        return np.bincount(index, minlength=math.prod(shape)).reshape(shape).astype(np.float64)


class Learned(NamedTuple):
    network: BayesNet
    log_likelihood: float
    bic: float
    unseen: int  # rows of tables that no case bears on


def read_cases(table: Table, like: BayesNet | None = None, ignore: Sequence[int] = ()) -> Cases:
    """The columns of a table as variables or, with `like`, those that a network names."""
    if like is None:
        columns = [column for column in range(len(table.names)) if column not in ignore]
        if not columns:
            raise InputError("no column is left to learn from", Place(table.file))
        if len(table) == 1:
            fix = "Put each case on a line, under a row of names."
            raise InputError("one row is too few to learn a structure from", Place(table.file), fix)
        names = [table.names[column] for column in columns]
        states = [_states(table, column) for column in columns]
    else:
        names, states = list(like.variables), like.states
        columns = [_column(table, name) for name in names]
    codes = np.empty((len(names), len(table)), np.int64)
    for v, column in enumerate(columns):
        cells, known = table.columns[column], {}
        for cell in dict.fromkeys(cells):
            code = states[v].find(cell)
            if code is None and not is_missing(cell):
                raise states[v].unknown(cell, table.place(cells.index(cell), column))
            known[cell] = -1 if code is None else code
        codes[v] = np.fromiter(map(known.__getitem__, cells), np.int64, len(cells))
    return Cases(names, states, codes)


def _column(table: Table, name: str) -> int:
    column = table.find(name)
    if column is None:
        joined = [fold(title).replace(" ", "") for title in table.names]  # Wet Grass is WetGrass
        if joined.count(fold(name)) == 1:
            return joined.index(fold(name))
        fix = did_you_mean(name, table.names) or "The first row must name every variable."
        raise InputError(f"there is no column for {name}", Place(table.file), fix)
    return column


def _states(table: Table, column: int) -> Names:
    name, values = table.names[column], distinct(table.columns[column])
    if not values:
        fix = "Fill it in, or leave it out with --ignore."
        raise InputError(f"the column {name} is empty", table.place(0, column), fix)
    if len(values) > MAX_STATES:
        cause = f"{name} has {len(values):,} different values, and a variable has 1 to {MAX_STATES}"
        fix = "Group them into a few ranges, or leave the column out with --ignore."
        raise InputError(cause, table.place(0, column), fix)
    return Names(values, f"a state of {name}")


def fit_tables(cases: Cases, parents: Parents, pseudocount: float = 0.0, name: str = "") -> Learned:
    """P(x | u) = (N(x, u) + pseudocount), normalised. A row that no case bears on is uniform."""
    check_pseudocount(pseudocount)
    variables, log_likelihood, unseen = [], 0.0, 0
    for v, family in enumerate(parents):
        counts = cases.counts((*family, v))
        table = normalised(counts + pseudocount)
        log_likelihood += float(counts[counts > 0] @ log(table[counts > 0]))
        unseen += int((counts.sum(axis=-1) == 0).sum())
        given = [cases.variables[u] for u in family]
        variables.append(Variable(cases.variables[v], cases.states[v].all, given, table))
    net = BayesNet(variables, name)
    penalty = net.free_parameters * math.log(cases.codes.shape[1]) / 2
    return Learned(net, log_likelihood, log_likelihood - penalty, unseen)


class Search:
    """Scores can be compared only on the same cases, so it keeps those with no value missing."""

    def __init__(self, cases: Cases) -> None:
        if len(cases.variables) > MAX_COLUMNS:
            raise LimitError(f"a structure can be learned for at most {MAX_COLUMNS} variables")
        codes = np.ascontiguousarray(cases.codes[:, (cases.codes >= 0).all(axis=0)])
        if not codes.size:
            fix = "Leave out the emptiest columns with --ignore."
            raise InputError("learning a structure needs rows with no value missing", fix=fix)
        self.cases = cases._replace(codes=codes)
        self.size = len(codes)
        self._fits: dict[tuple[int, ...], float] = {}
        self._scores: dict[tuple[int, tuple[int, ...]], float] = {}

    def _fit(self, *variables: int) -> float:
        """Σ N ln N, over the combinations of states."""
        key, count = tuple(sorted(variables)), self.cases.codes.shape[1]
        if key not in self._fits:
            counts = self.cases.counts(key, complete=True) if key else np.array([float(count)])
            self._fits[key] = float(counts[counts > 0] @ np.log(counts[counts > 0]))
        return self._fits[key]

    def score(self, v: int, parents: tuple[int, ...]) -> float:
        """One family's share of BIC."""
        if (v, parents) not in self._scores:
            rows, states = (
                math.prod(len(self.cases.states[u]) for u in parents),
                len(self.cases.states[v]),
            )
            penalty = rows * (states - 1) * math.log(self.cases.codes.shape[1]) / 2
            fit = (
                self._fit(v, *parents) - self._fit(*parents)
                if rows * states <= _MAX_FAMILY
                else -math.inf
            )
            self._scores[v, parents] = fit - penalty
        return self._scores[v, parents]

    def chow_liu(self) -> Parents:
        """The spanning tree of most mutual information, grown from the first column."""

        def information(u: int, v: int) -> float:
            return self._fit(u, v) - self._fit(u) - self._fit(v) + self._fit()

        parents: Parents = [()] * self.size
        links = {v: (information(0, v), 0) for v in range(1, self.size)}
        while links:
            joined = max(links, key=links.__getitem__)
            parents[joined] = (links.pop(joined)[1],)
            links = {v: max(link, (information(joined, v), joined)) for v, link in links.items()}
        return parents

    def climb(self, parents: Parents, max_parents: int = 4) -> Parents:
        """Hill climbing. Reversing an arrow often leaves BIC as it is and opens a way up, so at a
        peak it walks on, never undoing its last few changes, and returns the best that it saw.
        """
        parents, best = list(parents), list(parents)
        height = peak = 0.0
        recent: list[set[int]] = []  # the pairs last changed
        patience = max(20, self.size)
        while patience:
            moves = (
                (
                    sum(self.score(v, new) - self.score(v, parents[v]) for v, new in change),
                    pair,
                    change,
                )
                for pair, change in self._changes(parents, max_parents)
            )
            allowed = (m for m in moves if m[1] not in recent or height + m[0] > peak + 1e-6)
            move = max(allowed, key=lambda move: round(move[0], 6), default=None)
            if move is None or move[0] == -math.inf:
                break
            for v, new in move[2]:
                parents[v] = new
            height, recent, patience = (
                height + move[0],
                [*recent, move[1]][-self.size // 2 :],
                patience - 1,
            )
            if height > peak + 1e-6:
                best, peak, patience = list(parents), height, max(20, self.size)
        return best

    def _changes(
        self, parents: Parents, most: int
    ) -> Iterator[tuple[set[int], list[tuple[int, tuple[int, ...]]]]]:
        """Each change of one arrow that leaves no cycle: its ends, and the new families."""
        above = [ancestors(parents, family) for family in parents]
        for u, v in itertools.permutations(range(self.size), 2):
            if u in parents[v]:
                others = tuple(w for w in parents[v] if w != u)
                yield {u, v}, [(v, others)]
                if len(parents[u]) < most and not any(u in above[w] for w in others):
                    yield {u, v}, [(v, others), (u, tuple(sorted((*parents[u], v))))]
            elif len(parents[v]) < most and v not in above[u]:
                yield {u, v}, [(v, tuple(sorted((*parents[v], u))))]
