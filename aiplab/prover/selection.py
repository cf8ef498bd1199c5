"""Literal selection: which literals of a clause its inferences may use.

Any one negative literal, or else all the maximal ones, keeps the calculus complete.
"""

from typing import Final, final

from mypy_extensions import i64

from aiplab.prover.clauses import Clause, is_equation
from aiplab.prover.numbers import Numbers
from aiplab.prover.ordering import Ordering
from aiplab.prover.rules import Rules
from aiplab.prover.subsumption import specificity
from aiplab.prover.terms import UNEQUAL, Term

# The first word says which negative literal is best: the most specific, a small ground one, the
# one whose predicate is rarely positive, or the one that would give the fewest inferences now.
SELECTIONS: Final = (
    "none",
    "specific",
    "ground",
    "rare",
    "fewest",
    # Only where a negative literal is maximal anyway.
    "fewest maximal",
    # Only where several literals are maximal.
    "specific tied",
    "ground tied",
    "rare tied",
    "fewest tied",
    # The best literal of either sign. Incomplete.
    "specific any",
    "fewest any",
)
# "bound" is for backward search: the literal with the most arguments known.
_MEASURES: Final = ("none", "specific", "ground", "rare", "bound", "fewest")
_NONE: Final = 0
_SPECIFIC: Final = 1
_GROUND: Final = 2
_RARE: Final = 3
_BOUND: Final = 4
_BIG: Final = 1 << 24


@final
class Selector:
    def __init__(self, name: str, numbers: Numbers, ordering: Ordering, rules: Rules) -> None:
        measure, _, scope = name.partition(" ")
        self.measure: i64 = _MEASURES.index(measure)
        self.only_maximal = scope == "maximal"
        self.only_tied = scope == "tied"
        self.any_sign = scope == "any"
        self.numbers = numbers
        self.symbols = numbers.symbols
        self.ordering = ordering
        self.rules = rules

    def select(self, clause: Clause) -> None:
        literals = clause.literals
        if len(literals) == 1:
            clause.eligible = [0]
            return
        # An answer literal is only carried along.
        usable = [i for i, one in enumerate(literals) if not self.symbols[one.head >> 1].is_answer]
        maximal: list[int] = []
        candidates = usable
        if self.only_maximal or self.only_tied:
            maximal = self.maximal(literals, usable)
            if self.only_maximal or len(maximal) == 1:
                candidates = maximal
        best: i64 = -1
        best_merit: i64 = 0
        for i in candidates:
            if self.measure != _NONE and (literals[i].head & 1 or self.any_sign):
                merit = self.merit(literals[i])
                # Backwards, the newest subgoal wins a tie, which keeps the list of them short.
                if best < 0 or merit > best_merit - (1 if self.measure == _BOUND else 0):
                    best, best_merit = i, merit
        if best >= 0 and self.numbers.has_arithmetic(literals[best]):
            plain = [i for i in usable if not self.numbers.has_arithmetic(literals[i])]
            best = -1 if plain else best
        clause.selected = best >= 0
        clause.eligible = [best] if best >= 0 else maximal or self.maximal(literals, usable)

    def maximal(self, literals: list[Term], usable: list[int]) -> list[int]:
        result: list[int] = []
        for i in usable:
            for j in usable:
                if i != j and self.ordering.literal_greater(literals[j], literals[i]):
                    break
            else:
                result.append(i)
        return result

    def merit(self, literal: Term) -> i64:
        measure = self.measure
        if self.numbers.has_arithmetic(literal):
            return -_BIG * _BIG
        if literal.head == UNEQUAL and literal.args[0].head < 0 and literal.args[1].head < 0:
            return _BIG * _BIG
        if measure == _SPECIFIC:
            return 3 * specificity(literal) - literal.size
        if measure == _BOUND:
            known = len([one for one in literal.args if one.variables == 0])
            return _BIG * known + 3 * specificity(literal) - literal.size
        spread = literal.size + specificity(literal)
        if is_equation(literal):
            spread = 2 * abs(literal.args[0].size - literal.args[1].size)
        if measure == _GROUND:
            return _BIG - literal.size if literal.variables == 0 else spread
        if measure == _RARE:
            return spread - _BIG * self.symbols[literal.head >> 1].positive_count
        return spread - _BIG * self.rules.partners(literal)
