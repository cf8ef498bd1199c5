"""Planning an exact query: what to leave out, and in which order to eliminate the rest."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aiplab.errors import LimitError
from aiplab.jit import compiled
from aiplab.probability.bayes import kernels
from aiplab.probability.distributions import Flags, Floats, Ints
from aiplab.probability.warm import warmed

MAX_ENTRIES = 2**27  # of one table: 1 GiB
MAX_ANSWER = 2**22
MAX_COST = 2**32  # entries of all the tables that a query makes

_NO_WEIGHTS = np.empty(0, np.int64)


class TooLarge(LimitError):
    def __init__(self) -> None:
        super().__init__(
            f"an exact answer needs too much memory (a table of over {MAX_ENTRIES:,} entries, or "
            "too many nearly as large); `aiplab bayes sample` estimates posteriors"
        )

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()


class Plan(NamedTuple):
    used: Flags
    observed: Ints
    targets: Ints
    order: Ints
    ends: Ints
    scopes: Ints
    cost: float
    hot: bool  # whether the kernels are compiled

    def scope(self, step: int) -> tuple[int, ...]:
        """The variables of the factor that a step makes."""
        return tuple(self.scopes[self.ends[step] : self.ends[step + 1]].tolist())


class Layout:
    """A network's families and tables, by number, and in the flat arrays that kernels take."""

    def __init__(self, families: list[tuple[int, ...]], tables: list[Floats]) -> None:
        self.families = families
        self.tables = tables
        self.shape = [table.shape[-1] for table in tables]
        self.sizes = np.array(self.shape, np.int64)
        self.starts = np.cumsum([0, *map(len, families)], dtype=np.int64)
        self.members = np.array([v for family in families for v in family], np.int64)
        self.offsets = np.cumsum([0, *(table.size for table in tables[:-1])], dtype=np.int64)
        self.values = np.concatenate([table.ravel() for table in tables])
        self.positive = np.minimum.reduceat(self.values, self.offsets) > 0
        self.smallest = np.minimum.reduceat(np.where(self.values > 0, self.values, 1), self.offsets)
        # A variable with one state is as good as observed.
        self.unobserved = np.where(self.sizes > 1, -1, 0).astype(np.int64)
        self._work = len(tables) * (150 + len(tables) // 4)

    def plan(self, observed: Ints, targets: Sequence[int], prune: bool = True) -> Plan:
        """The targets must be unobserved. Raises `TooLarge` before any table is made."""
        wanted, cost = np.array(targets, np.int64), self.check_size(targets)
        relevant = warmed(kernels.relevant, self._work)
        hot = relevant is not kernels.relevant
        greedy_order = compiled(kernels.greedy_order) if hot else kernels.greedy_order
        if prune:
            used = relevant(self.starts, self.members, self.positive, observed, wanted)
        else:
            used = np.ones(len(observed), np.bool_)
        given = self.sizes, self.starts, self.members, used, observed, wanted
        best = greedy_order(*given, _NO_WEIGHTS, float(MAX_ENTRIES))
        # A better order is worth seeking only while the query would take longer than the search.
        if best[3] > 300 * len(best[0]):
            best = min(best, greedy_order(*given, self.sizes, float(MAX_ENTRIES)), key=_cost)
        if best[3] > 3000 * len(best[0]):
            ones = np.ones_like(self.sizes)
            best = min(best, greedy_order(*given, ones, float(MAX_ENTRIES)), key=_cost)
        plan = Plan(used, observed, wanted, best[0], best[1], best[2], best[3] + cost, hot)
        if plan.cost > MAX_COST or (plan.cost > MAX_ENTRIES and self._kept(plan) > 2 * MAX_ENTRIES):
            raise TooLarge
        return plan

    def check_size(self, targets: Sequence[int]) -> int:
        """The number of entries in an answer."""
        size = math.prod(map(self.shape.__getitem__, targets))
        if size > MAX_ANSWER:
            raise LimitError(f"the answer would have over {MAX_ANSWER:,} rows: ask about less")
        return size

    def _kept(self, plan: Plan) -> int:
        scopes = map(plan.scope, range(len(plan.order)))
        return sum(math.prod(self.shape[v] for v in scope) for scope in scopes)


def _cost(found: tuple[Ints, Ints, Ints, float]) -> float:
    return found[3]
