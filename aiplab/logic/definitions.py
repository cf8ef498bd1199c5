"""Prepare a formula for distribution: drop `true` and `false`, and name what would blow up.

(A ∧ B) ∨ (C ∧ D) ∨ … has 2ⁿ clauses. With Def1 → A ∧ B, and so on, it has 2n + 1.
"""

from typing import Final, final

from aiplab.logic.substitution import free_variables
from aiplab.logic.syntax import (
    AND,
    FORALL,
    IFF,
    IMPLIES,
    OR,
    XOR,
    Atom,
    Compound,
    Formula,
    Not,
    Quantified,
    Term,
    Truth,
    join,
    quantify,
    variable,
)

# A subformula is named only where one connective would give more clauses than this.
MAX_PRODUCT: Final = 24
_MANY: Final = 10**9


@final
class Names:
    """Makes short names, such as sk1, that are none of the `taken` ones."""

    def __init__(self, taken: set[str]) -> None:
        self.taken = taken
        self.made: set[str] = set()
        self.counts: dict[str, int] = {}

    def fresh(self, stem: str) -> str:
        while True:
            self.counts[stem] = self.counts.get(stem, 0) + 1
            name = f"{stem}{self.counts[stem]}"
            if name not in self.taken:
                self.made.add(name)
                return name

    def branch(self) -> "Names":
        """Carries on from here, without changing what this one makes next."""
        other = Names(self.taken)
        other.counts = self.counts.copy()
        return other


def _negation(formula: Formula) -> Formula:
    return Truth(not formula.value) if isinstance(formula, Truth) else Not(formula)


def without_constants(formula: Formula) -> Formula:
    """An equivalent formula that is `true`, `false` or holds neither."""
    if isinstance(formula, Not):
        return _negation(without_constants(formula.body))
    if isinstance(formula, Quantified):
        body = without_constants(formula.body)
        return (
            body if isinstance(body, Truth) else Quantified(formula.quantifier, formula.name, body)
        )
    if not isinstance(formula, Compound):
        return formula
    connective = formula.connective
    parts = [without_constants(part) for part in formula.parts]
    values = [part.value for part in parts if isinstance(part, Truth)]
    if not values:
        return Compound(connective, tuple(parts))
    if connective in (AND, OR):
        if (connective == OR) in values:
            return Truth(connective == OR)
        return join(connective, [part for part in parts if not isinstance(part, Truth)])
    if connective == IMPLIES:
        return without_constants(Compound(OR, (_negation(parts[0]), parts[1])))
    other = parts[1] if isinstance(parts[0], Truth) else parts[0]
    return other if values[0] == (connective == IFF) else _negation(other)


@final
class _Counted:
    """A formula, with how many clauses it gives and how many its negation gives."""

    def __init__(self, formula: Formula, positive: int, negative: int) -> None:
        self.formula = formula
        self.positive = min(positive, _MANY)
        self.negative = min(negative, _MANY)

    def cost(self, polarity: int) -> int:
        return (self.positive if polarity >= 0 else 0) + (self.negative if polarity <= 0 else 0)


@final
class Namer:
    """Polarity is 1 under an even number of negations, -1 under an odd one, and 0 under ↔."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.definitions: list[Formula] = []

    def shorten(self, formula: Formula) -> Formula:
        return self.count(formula, 1).formula

    def count(self, formula: Formula, polarity: int) -> _Counted:
        if isinstance(formula, Not):
            body = self.count(formula.body, -polarity)
            return _Counted(Not(body.formula), body.negative, body.positive)
        if isinstance(formula, Quantified):
            body = self.count(formula.body, polarity)
            quantified = Quantified(formula.quantifier, formula.name, body.formula)
            return _Counted(quantified, body.positive, body.negative)
        if not isinstance(formula, Compound):
            return _Counted(formula, 1, 1)
        connective = formula.connective
        polarities = [0 if connective in (IFF, XOR) else polarity] * len(formula.parts)
        if connective == IMPLIES:
            polarities[0] = -polarity
        parts = [self.count(part, polarities[i]) for i, part in enumerate(formula.parts)]
        if connective in (IFF, XOR):
            return self.equivalence(connective, parts, polarity)
        # The side on which the parts' counts multiply: ∨ and → as they are, ∧ negated.
        side = -1 if connective == AND else 1
        sides = [side] * len(parts)
        if connective == IMPLIES:
            sides[0] = -1
        product, total = 1, 0
        for i in sorted(range(len(parts)), key=lambda i: parts[i].cost(sides[i])):
            factor = parts[i].cost(sides[i])
            grown = product * factor
            if polarity != -side and grown > max(MAX_PRODUCT, product + factor):
                parts[i] = self.name(parts[i], polarities[i])
            else:
                product = min(grown, _MANY)
            total += parts[i].cost(-sides[i])
        joined = Compound(connective, tuple([part.formula for part in parts]))
        return _Counted(joined, product, total) if side > 0 else _Counted(joined, total, product)

    def equivalence(self, connective: str, parts: list[_Counted], polarity: int) -> _Counted:
        while True:
            a, b = parts
            same = a.positive * b.negative + a.negative * b.positive
            differ = a.positive * b.positive + a.negative * b.negative
            joined = Compound(connective, (a.formula, b.formula))
            whole = _Counted(joined, *((same, differ) if connective == IFF else (differ, same)))
            if whole.cost(polarity) <= max(MAX_PRODUCT, a.cost(0) + b.cost(0)):
                return whole
            if min(a.cost(0), b.cost(0)) == 2 and polarity:
                return whole
            larger = 0 if a.cost(0) >= b.cost(0) else 1
            parts[larger] = self.name(parts[larger], 0)

    def name(self, part: _Counted, polarity: int) -> _Counted:
        free = list(free_variables(part.formula))
        atom = Atom(Term(self.names.fresh("def"), tuple([variable(name) for name in free])))
        sides = (part.formula, atom) if polarity < 0 else (atom, part.formula)
        self.definitions.append(
            quantify(FORALL, free, Compound(IMPLIES if polarity else IFF, sides))
        )
        return _Counted(atom, 1, 1)
