"""The Knuth-Bendix and lexicographic path orderings, on terms and on literals."""

from typing import final

from mypy_extensions import i64

from aiplab.prover.signature import Symbol
from aiplab.prover.strategy import Strategy
from aiplab.prover.terms import UNEQUAL, Bank, Term, contains

PRECEDENCES = ("rare", "common", "arity", "unary", "late", "early", "constants")
WEIGHTS = ("one", "arity", "rare", "rank")


def precedence(symbols: list[Symbol], strategy: Strategy) -> list[int]:
    """Each symbol's rank. Numbers are lowest, then arithmetic, so that terms rewrite to them."""
    scheme, goal_rank = strategy.precedence, strategy.goal_rank
    keys: list[tuple[int, int, int, int, int]] = []
    for symbol in symbols:
        arity, count = symbol.arity, symbol.count
        first, second = -count, arity
        if scheme == "common":
            first = count
        elif scheme == "arity":
            first, second = arity, -count
        elif scheme == "unary":
            first, second = (1 << 20 if arity == 1 else arity), -count
        elif scheme == "constants":
            first, second = min(arity, 1), -count
        elif scheme != "rare":
            first = symbol.number if scheme == "late" else -symbol.number
        tier = 0 if symbol.is_value or symbol.is_answer else 1 if symbol.is_arithmetic else 2
        keys.append((tier, goal_rank if symbol.in_goal else 0, first, second, symbol.number))
    keys.sort()
    ranks = [0] * len(symbols)
    for rank, key in enumerate(keys):
        ranks[key[4]] = rank
    return ranks


def weights(symbols: list[Symbol], ranks: list[int], strategy: Strategy) -> list[int]:
    if strategy.weights == "arity":
        return [1 + symbol.arity for symbol in symbols]
    if strategy.weights == "rank":
        return [1 + ranks[symbol.number] if symbol.arity else 1 for symbol in symbols]
    if strategy.weights == "rare":
        counts = sorted({symbol.count for symbol in symbols}, reverse=True)
        place = {count: 1 + i for i, count in enumerate(counts)}
        return [place[symbol.count] if symbol.arity else 1 for symbol in symbols]
    return [1] * len(symbols)


@final
class Ordering:
    def __init__(self, bank: Bank, ranks: list[int], strategy: Strategy) -> None:
        self.bank = bank
        self.ranks = ranks
        self.by_path = strategy.ordering == "lpo"
        self.predicates_first = strategy.predicates_first
        self.tally: list[int] = []
        # The head of answer literals, which are below all others.
        self.answer: i64 = -1

    def rank(self, term: Term) -> i64:
        symbol = term.head >> 1
        # Numbers made during the search go below everything.
        return self.ranks[symbol] if symbol < len(self.ranks) else -symbol

    def greater(self, s: Term, t: Term) -> bool:
        """Whether every instance of s is greater than the same instance of t."""
        self.bank.work += 1
        if s is t or s.head < 0 or t.variables & ~s.variables:
            return False
        if t.head < 0:
            return contains(s, t)
        return self.lpo(s, t) if self.by_path else self.kbo(s, t)

    def kbo(self, s: Term, t: Term) -> bool:
        if s.weight < t.weight:
            return False
        if s.weight == t.weight:
            if s.head >> 1 != t.head >> 1:
                if self.rank(s) < self.rank(t):
                    return False
            else:
                i = _first_difference(s, t)
                if i == s.arity or not self.greater(s.args[i], t.args[i]):
                    return False
        return t.variables == 0 or self.covers(s, t)

    def covers(self, s: Term, t: Term) -> bool:
        """Whether no variable occurs more often in t than in s."""
        while len(self.tally) < len(self.bank.variables):
            self.tally.append(0)
        self.add(s, 1)
        covered = self.add(t, -1)
        self.add(s, 0)
        self.add(t, 0)
        return covered

    def add(self, term: Term, step: i64) -> bool:
        """Count the variables up or down, or clear them. False if a count goes below 0."""
        if term.head < 0:
            count: i64 = self.tally[-1 - term.head]
            count = count + step if step else 0
            self.tally[-1 - term.head] = count
            return count >= 0
        self.bank.work += 1
        for argument in term.args:
            if argument.variables and not self.add(argument, step):
                return False
        return True

    def lpo(self, s: Term, t: Term) -> bool:
        if s.head >> 1 == t.head >> 1:
            i = _first_difference(s, t)
            if i == s.arity:
                return False
            if self.greater(s.args[i], t.args[i]):
                return self.above_all(s, t, i + 1)
            return self.has_above(s, t, i + 1)
        return self.above_all(s, t, 0) if self.rank(s) > self.rank(t) else self.has_above(s, t, 0)

    def above_all(self, s: Term, t: Term, start: i64) -> bool:
        for i in range(start, t.arity):  # noqa: SIM110
            if not self.greater(s, t.args[i]):
                return False
        return True

    def has_above(self, s: Term, t: Term, start: i64) -> bool:
        for i in range(start, s.arity):  # noqa: SIM110
            if s.args[i] is t or self.greater(s.args[i], t):
                return True
        return False

    def literal_greater(self, one: Term, other: Term) -> bool:
        """Equations are the smallest literals, and ¬A is just above A."""
        if one.head == self.answer:
            return False
        if one.head <= UNEQUAL or other.head <= UNEQUAL:
            return other.head <= UNEQUAL and (one.head > UNEQUAL or self.equations(one, other))
        if one.head >> 1 != other.head >> 1:
            if self.predicates_first or self.by_path:
                return self.rank(one) > self.rank(other)
        elif _first_difference(one, other) == one.arity:
            return one.head > other.head
        return self.greater(one, other)

    def equations(self, one: Term, other: Term) -> bool:
        """As multisets: s = t is {s, t}, and s ≠ t is {s, s, t, t}."""
        s, t, u, v = one.args[0], one.args[1], other.args[0], other.args[1]
        if t is u or t is v:
            s, t = t, s
        if s is v:
            u, v = v, u
        if s is not u:
            return (self.greater(s, u) or self.greater(t, u)) and (
                self.greater(s, v) or self.greater(t, v)
            )
        if one.head == other.head:
            return self.greater(t, v)
        if one.head == UNEQUAL:
            return t is v or self.greater(s, v) or self.greater(t, v)
        return self.greater(t, u) and self.greater(t, v)


def _first_difference(s: Term, t: Term) -> i64:
    i: i64 = 0
    while i < s.arity and s.args[i] is t.args[i]:
        i += 1
    return i
