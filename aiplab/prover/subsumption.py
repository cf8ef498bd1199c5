"""Subsumption and subsumption resolution, among the active clauses.

C subsumes D                if Cθ ⊆ D, as multisets
C ∨ L cuts M out of D ∨ M   if Cθ ⊆ D and Lθ = ¬M
"""

from typing import Final, final

from mypy_extensions import i64

from aiplab.prover.clauses import Clause, is_equation
from aiplab.prover.index import GENERALISATIONS, INSTANCES, Entry, Index
from aiplab.prover.terms import EQUAL, Bank, Term
from aiplab.prover.unification import Bindings

NEITHER: Final = -2
SUBSUMED: Final = -1
# The test is NP-complete, and skipping it is safe.
_MAX_TRIES: Final = 1500


@final
class Subsumption:
    """A search sets `outcome`: SUBSUMED, or the index of the literal that is cut."""

    def __init__(self, bank: Bank, bindings: Bindings, cuts: bool) -> None:
        self.bank = bank
        self.bindings = bindings
        self.cuts = cuts
        self.units = Index(bank, 24)
        # Each longer clause under its most specific literal, and every clause under all of them.
        self.keys = Index(bank, 12)
        self.literals = Index(bank, 8)
        self.outcome: i64 = NEITHER
        self.stamp: i64 = 0
        self.tries: i64 = 0
        self.used: list[bool] = []

    def add(self, clause: Clause) -> None:
        key = clause.literals[0]
        index = self.units if len(clause.literals) == 1 else self.keys
        index.add(Entry(clause, 0, key))
        if is_equation(key):
            index.add(Entry(clause, 0, self.bank.mirror(key)))
        for literal in clause.literals:
            self.literals.add(Entry(clause, 0, literal))

    def unit_for(self, head: i64, literal: Term) -> Clause | None:
        """A unit clause that has the literal, with this sign, as an instance."""
        best: Clause | None = None
        for k in range(self.units.search(GENERALISATIONS, head, literal)):
            entry = self.units.found[k]
            matches = self.bindings.match_arguments(entry.term, literal)
            self.bindings.undo(0)
            if matches:
                if not entry.clause.assumptions:
                    return entry.clause
                if best is None or len(entry.clause.assumptions) < len(best.assumptions):
                    best = entry.clause
        return best

    def by_units(self, clause: Clause) -> Clause | None:
        """A unit clause that subsumes or cuts this one."""
        count = self.units.count
        for i, literal in enumerate(clause.literals):
            if literal.normal_at == count:
                continue
            unit = self.unit_for(literal.head, literal)
            if unit is None and literal.head == EQUAL and self.cuts:
                unit = self.in_context(literal.args[0], literal.args[1])
            if unit is not None:
                self.outcome = SUBSUMED
                return unit
            unit = self.unit_for(literal.head ^ 1, literal) if self.cuts else None
            if unit is not None:
                self.outcome = i
                return unit
            literal.normal_at = count
        return None

    def in_context(self, s: Term, t: Term) -> Clause | None:
        """The equation u = v, where s and t are f(…u…) and f(…v…)."""
        while s.head == t.head and s.head >= 0:
            differing: i64 = -1
            for i in range(s.arity):
                if s.args[i] is not t.args[i]:
                    if differing >= 0:
                        return None
                    differing = i
            s, t = s.args[differing], t.args[differing]
            unit = self.unit_for(EQUAL, self.bank.equation(EQUAL, s, t))
            if unit is not None:
                return unit
        return None

    def by_longer(self, clause: Clause) -> Clause | None:
        """A clause of several literals that subsumes this one or, failing that, cuts it."""
        if len(clause.literals) < 2:
            return None
        clause.measure()
        self.stamp += 1
        cutter: Clause | None = None
        cut: i64 = NEITHER
        for flip in range(2 if self.cuts else 1):
            for literal in clause.literals:
                for k in range(self.keys.search(GENERALISATIONS, literal.head ^ flip, literal)):
                    general = self.keys.found[k].clause
                    outcome = self.compare(general, clause, self.cuts and cutter is None)
                    if outcome == SUBSUMED:
                        self.outcome = SUBSUMED
                        return general
                    if outcome != NEITHER:
                        cutter, cut = general, outcome
            if cutter is not None:
                break
        self.outcome = cut
        return cutter

    def victims(self, general: Clause) -> list[tuple[Clause, i64]]:
        """The active clauses that this one subsumes or cuts, each with the outcome."""
        self.stamp += 1
        key = general.literals[0]
        result: list[tuple[Clause, i64]] = []
        for query in [key, self.bank.mirror(key)] if is_equation(key) else [key]:
            for flip in range(2):
                for k in range(self.literals.search(INSTANCES, query.head ^ flip, query)):
                    special = self.literals.found[k].clause
                    outcome = self.compare(general, special, self.cuts, special)
                    if outcome != NEITHER:
                        result.append((special, outcome))
        return result

    def compare(
        self, general: Clause, special: Clause, cuts: bool, candidate: Clause | None = None
    ) -> i64:
        """The outcome for one pair. An index may offer a candidate twice; it is tried once."""
        if general.symbols & ~special.symbols or general.size > special.size:
            return NEITHER
        missing = general.heads & ~special.heads
        if missing and (not cuts or missing & (missing - 1)):
            return NEITHER
        candidate = general if candidate is None else candidate
        if candidate.seen_at == self.stamp or len(general.literals) > len(special.literals):
            return NEITHER
        candidate.seen_at = self.stamp
        while len(self.used) < len(special.literals):
            self.used.append(False)
        self.tries = _MAX_TRIES
        outcome = self.embed(general.literals, 0, special.literals, SUBSUMED, cuts)
        self.bindings.undo(0)
        return outcome

    def embed(
        self, general: list[Term], index: i64, special: list[Term], cut: i64, cuts: bool
    ) -> i64:
        if index == len(general):
            return cut
        pattern = general[index]
        bindings = self.bindings
        mark = bindings.bound
        self.bank.work += 2
        for j, target in enumerate(special):
            flipped = target.head != pattern.head
            if flipped and (not cuts or target.head != pattern.head ^ 1):
                continue
            if self.used[j] or pattern.symbols & ~target.symbols:
                continue
            for turn in range(2 if is_equation(pattern) else 1):
                self.tries -= 1
                if self.tries < 0:
                    return NEITHER
                if turn == 0:
                    matches = bindings.match_arguments(pattern, target)
                else:
                    matches = bindings.match(pattern.args[0], target.args[1]) and bindings.match(
                        pattern.args[1], target.args[0]
                    )
                if matches:
                    self.used[j] = True
                    outcome = self.embed(
                        general, index + 1, special, j if flipped else cut, cuts and not flipped
                    )
                    self.used[j] = False
                    if outcome != NEITHER:
                        return outcome
                bindings.undo(mark)
        return NEITHER


def specificity(term: Term) -> i64:
    """How many of its symbols are not variables."""
    if term.variables == 0:
        return term.size
    count: i64 = 0 if term.head < 0 else 1
    for argument in term.args:
        count += specificity(argument)
    return count


def specific_first(literals: list[Term]) -> list[Term]:
    """The order in which matching fails soonest."""
    if len(literals) < 2:
        return literals
    keys = [-((specificity(one) * 8 + one.size) << 20) + i for i, one in enumerate(literals)]
    keys.sort()
    return [literals[key & 0xFFFFF] for key in keys]
