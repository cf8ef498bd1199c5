"""The generating rules of the superposition calculus, between the given and the active clauses.

    resolution           C ∨ A,  D ∨ ¬B       ⊢  (C ∨ D)θ
    factoring            C ∨ A ∨ B            ⊢  (C ∨ A)θ
    superposition        C ∨ l = r,  D[u]     ⊢  (C ∨ D[r])θ     unless rθ ≥ lθ
    reflexivity          C ∨ s ≠ t            ⊢  Cθ
    equality factoring   C ∨ s = t ∨ u = v    ⊢  (C ∨ t ≠ v ∨ u = v)θ

Only eligible literals take part, and only the greater sides of equations.
"""

from typing import final

from mypy_extensions import i64

from aiplab.prover.clauses import (
    EQUALITY_FACTORING,
    FACTORING,
    INPUT,
    REFLEXIVITY,
    RESOLUTION,
    SUPERPOSITION,
    Clause,
    add_literal,
    is_equation,
)
from aiplab.prover.index import UNIFIABLE, Entry, Index
from aiplab.prover.ordering import Ordering
from aiplab.prover.strategy import Strategy
from aiplab.prover.terms import EQUAL, UNEQUAL, Bank, Term
from aiplab.prover.unification import Bindings


@final
class Rules:
    def __init__(
        self, bank: Bank, bindings: Bindings, ordering: Ordering, strategy: Strategy, equality: bool
    ) -> None:
        self.bank = bank
        self.bindings = bindings
        self.ordering = ordering
        self.ordered = strategy.ordered
        self.input_only = strategy.input_only
        # With no positive equation, there is nothing to superpose.
        self.equality = equality
        self.atoms = Index(bank, 10)
        self.sides = Index(bank, 10)
        self.subterms = Index(bank, 6)
        self.made: list[Clause] = []

    def add(self, clause: Clause) -> None:
        for i in clause.eligible:
            literal = clause.literals[i]
            if not is_equation(literal):
                self.atoms.add(Entry(clause, i, literal))
            elif not self.ordered:
                self.atoms.add(Entry(clause, i, literal))
                self.atoms.add(Entry(clause, i, self.bank.mirror(literal)))
            if self.equality:
                sides = self.greater_sides(clause, i, literal)
                for entry in self.targets(sides):
                    self.subterms.add(entry)
                if literal.head == EQUAL:
                    for entry in sides:
                        self.sides.add(entry)

    def greater_sides(self, clause: Clause, index: i64, literal: Term) -> list[Entry]:
        """The sides of an equation that may be the greater; any other literal whole."""
        if not is_equation(literal):
            return [Entry(clause, index, literal)]
        entries: list[Entry] = []
        for k in range(2):
            side, other = literal.args[k], literal.args[1 - k]
            entry = Entry(clause, index, side)
            entry.other = other
            if self.ordered and self.ordering.greater(side, other):
                return [entry]
            entry.oriented = not self.ordered
            entries.append(entry)
        return entries

    def targets(self, sides: list[Entry]) -> list[Entry]:
        """Each subterm that is no variable, once a side."""
        entries: list[Entry] = []
        for side in sides:
            terms: list[Term] = []
            for term in [side.term] if side.other is not side.term else list(side.term.args):
                _collect(term, terms)
            for term in terms:
                entry = Entry(side.clause, side.index, term)
                entry.side, entry.other, entry.oriented = side.side, side.other, side.oriented
                entries.append(entry)
        return entries

    def partners(self, literal: Term) -> i64:
        """About how many inferences the literal would give now."""
        count = self.atoms.search(UNIFIABLE, literal.head ^ 1, literal)
        if self.equality:
            terms: list[Term] = []
            for argument in literal.args:
                _collect(argument, terms)
                if literal.head == EQUAL:
                    count += self.subterms.search(UNIFIABLE, argument.head, argument)
            for term in terms:
                count += self.sides.search(UNIFIABLE, term.head, term)
        return count

    def infer(self, given: Clause) -> list[Clause]:
        """All conclusions from the given clause, which is already among the active ones."""
        literals = [self.bank.shifted(literal) for literal in given.literals]
        for i in given.eligible:
            literal = literals[i]
            if not (self.ordered and is_equation(literal)):
                self.resolve(given, literals, i)
                if not self.ordered or literal.head & 1 == 0:
                    self.factor(given, literals, i)
            if literal.head == UNEQUAL and self.bindings.unify(literal.args[0], literal.args[1]):
                made: list[Term] = []
                if self.extend(made, literals, i, None):
                    self.conclude(made, REFLEXIVITY, given, None)
            if self.equality:
                self.superpose_all(given, literals, i)
        self.bindings.reset()
        conclusions, self.made = self.made, []
        return conclusions

    def resolve(self, given: Clause, literals: list[Term], i: i64) -> None:
        literal = literals[i]
        for k in range(self.atoms.search(UNIFIABLE, literal.head ^ 1, literal)):
            entry = self.atoms.found[k]
            other = entry.clause
            if (other is given and literal.head & 1) or not self.allowed(given, other):
                continue
            if not self.bindings.unify_atoms(literal, entry.term):
                continue
            made: list[Term] = []
            if self.extend(made, literals, i, self.must_lead(given, literal)) and self.extend(
                made, other.literals, entry.index, self.must_lead(other, entry.term)
            ):
                self.conclude(made, RESOLUTION, given, other)

    def allowed(self, given: Clause, other: Clause) -> bool:
        return not self.input_only or given.rule == INPUT or other.rule == INPUT

    def must_lead(self, clause: Clause, literal: Term) -> Term | None:
        """The literal's instance, if the unifier may have left it no longer maximal."""
        if self.ordered and len(clause.eligible) > 1 and not clause.selected:
            return self.bindings.instance(literal)
        return None

    def extend(self, made: list[Term], literals: list[Term], skip: i64, lead: Term | None) -> bool:
        """Add the instances of all literals but one. False if the inference is not needed."""
        for j, literal in enumerate(literals):
            if j != skip:
                instance = self.bindings.instance(literal)
                if lead is not None and self.ordering.literal_greater(instance, lead):
                    return False
                if not add_literal(made, instance):
                    return False
        return True

    def conclude(
        self, literals: list[Term], rule: i64, first: Clause, second: Clause | None
    ) -> None:
        if self.bindings.fuel < 0:
            return
        clause = Clause(literals, rule, first, second)
        clause.inherit(first)
        clause.level = first.level + 1
        clause.ancestors = first.ancestors
        if second is not None:
            clause.inherit(second)
            clause.level = max(clause.level, second.level + 1)
            clause.ancestors |= second.ancestors
        self.made.append(clause)
        self.bank.work += 15

    def factor(self, given: Clause, literals: list[Term], i: i64) -> None:
        literal = literals[i]
        for j, other in enumerate(literals):
            if other.head != literal.head or j == i or (j < i and j in given.eligible):
                continue
            for atom in [other, self.bank.mirror(other)] if is_equation(other) else [other]:
                made: list[Term] = []
                if self.bindings.unify_atoms(literal, atom) and self.extend(
                    made, literals, j, None
                ):
                    self.conclude(made, FACTORING, given, None)

    def superpose_all(self, given: Clause, literals: list[Term], i: i64) -> None:
        sides = self.greater_sides(given, i, literals[i])
        for target in self.targets(sides):
            for k in range(self.sides.search(UNIFIABLE, target.term.head, target.term)):
                source = self.sides.found[k]
                if source.clause is not given:
                    self.superpose(source, source.clause.literals, target, literals)
        if literals[i].head != EQUAL:
            return
        for source in sides:
            for k in range(self.subterms.search(UNIFIABLE, source.term.head, source.term)):
                target = self.subterms.found[k]
                self.superpose(source, literals, target, target.clause.literals)
            if self.ordered:
                self.factor_equation(source, literals)

    def superpose(
        self, source: Entry, source_literals: list[Term], target: Entry, literals: list[Term]
    ) -> None:
        bindings, ordering = self.bindings, self.ordering
        if not self.allowed(source.clause, target.clause):
            return
        if not bindings.unify(source.term, target.term):
            return
        old, new = bindings.instance(source.term), bindings.instance(source.other)
        if old is new or (not source.oriented and ordering.greater(new, old)):
            return
        if not target.oriented:
            side, other = bindings.instance(target.side), bindings.instance(target.other)
            if ordering.greater(other, side):
                return
        made: list[Term] = []
        lead = self.must_lead(target.clause, literals[target.index])
        for literal in literals:
            instance = bindings.instance(literal)
            if lead is not None and ordering.literal_greater(instance, lead):
                return
            if not add_literal(made, self.bank.replace(instance, old, new)):
                return
        lead = self.must_lead(source.clause, source_literals[source.index])
        if self.extend(made, source_literals, source.index, lead):
            self.conclude(made, SUPERPOSITION, source.clause, target.clause)

    def factor_equation(self, source: Entry, literals: list[Term]) -> None:
        bindings = self.bindings
        for j, literal in enumerate(literals):
            if literal.head != EQUAL or j == source.index:
                continue
            for k in range(2):
                if not bindings.unify(source.term, literal.args[k]):
                    continue
                t, v = bindings.instance(source.other), bindings.instance(literal.args[1 - k])
                if not source.oriented and self.ordering.greater(t, bindings.instance(source.term)):
                    continue
                made = [self.bank.equation(UNEQUAL, t, v)]
                if self.extend(made, literals, source.index, None):
                    self.conclude(made, EQUALITY_FACTORING, source.clause, None)


def _collect(term: Term, found: list[Term]) -> None:
    if term.head < 0:
        return
    for other in found:
        if other is term:
            return
    found.append(term)
    for argument in term.args:
        _collect(argument, found)
