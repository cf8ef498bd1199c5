"""Unification and matching on shared terms. Bindings sit in variables; a trail undoes them."""

from typing import Final, final

from mypy_extensions import i64

from aiplab.prover.terms import Bank, Term

# A unifier can be exponentially larger than its terms, and compiled code has no stack check.
_FUEL: Final = 20_000


@final
class Bindings:
    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        self.trail: list[Term] = []
        self.bound: i64 = 0
        self.named: list[Term] = []
        self.names: i64 = 0
        self.fuel: i64 = 0
        # Set when a unification or an instance was given up as too large.
        self.overflowed = False

    def bind(self, variable: Term, value: Term) -> None:
        variable.binding = value
        if self.bound == len(self.trail):
            self.trail.append(variable)
        else:
            self.trail[self.bound] = variable
        self.bound += 1

    def undo(self, mark: i64) -> None:
        while self.bound > mark:
            self.bound -= 1
            self.trail[self.bound].binding = None

    def reset(self) -> None:
        """Forget all bindings and new names."""
        self.undo(0)
        while self.names > 0:
            self.names -= 1
            self.named[self.names].renamed = None

    def match(self, pattern: Term, target: Term) -> bool:
        if pattern.variables == 0:
            return pattern is target
        if pattern.head < 0:
            value = pattern.binding
            if value is None:
                self.bind(pattern, target)
                return True
            return value is target
        return pattern.head == target.head and self.match_arguments(pattern, target)

    def match_arguments(self, pattern: Term, target: Term) -> bool:
        self.bank.work += 1
        if pattern.size > target.size:
            return False
        for i in range(pattern.arity):  # noqa: SIM110
            if not self.match(pattern.args[i], target.args[i]):
                return False
        return True

    def matched(self, pattern: Term) -> Term:
        """The pattern under a matcher that binds all its variables."""
        if pattern.variables == 0:
            return pattern
        value = pattern.binding
        if value is not None:
            return value
        if pattern.head < 0:
            return pattern
        for argument in pattern.args:
            self.bank.push(self.matched(argument))
        return self.bank.make(pattern.head, pattern.arity)

    def unify(self, s: Term, t: Term) -> bool:
        """Start afresh, and unify two terms."""
        self.reset()
        self.fuel = _FUEL
        return self.solve(s, t)

    def unify_atoms(self, s: Term, t: Term) -> bool:
        """The same for two literals of one predicate, whatever their signs."""
        self.reset()
        self.fuel = _FUEL
        return self.solve_arguments(s, t)

    def solve_arguments(self, s: Term, t: Term) -> bool:
        self.bank.work += 2
        for i in range(s.arity):  # noqa: SIM110
            if not self.solve(s.args[i], t.args[i]):
                return False
        return True

    def solve(self, s: Term, t: Term) -> bool:
        s, t = _resolved(s), _resolved(t)
        if s is t:
            return True
        if t.head < 0:
            s, t = t, s
        if s.head < 0:
            if t.head >= 0 and self.occurs(s, t):
                return False
            self.bind(s, t)
            return True
        if s.head != t.head or (s.variables == 0 and t.variables == 0) or self.exhausted():
            return False
        return self.solve_arguments(s, t)

    def occurs(self, variable: Term, term: Term) -> bool:
        if term.variables == 0:
            return False
        if term.head < 0:
            value = term.binding
            return term is variable if value is None else self.occurs(variable, value)
        if self.exhausted():
            return True
        for argument in term.args:  # noqa: SIM110
            if self.occurs(variable, argument):
                return True
        return False

    def exhausted(self) -> bool:
        self.fuel -= 1
        if self.fuel < 0:
            self.overflowed = True
        return self.fuel < 0

    def instance(self, term: Term) -> Term:
        """The term under the unifier, with its variables renamed in order of first occurrence.

        The result is worthless if `fuel` has gone below 0.
        """
        if term.variables == 0:
            return term
        if term.head < 0:
            value = term.binding
            if value is not None:
                return self.instance(value)
            renamed = term.renamed
            return self.rename(term) if renamed is None else renamed
        if self.exhausted():
            return term
        bank = self.bank
        for argument in term.args:
            bank.push(self.instance(argument))
        return bank.make(term.head, term.arity)

    def rename(self, variable: Term) -> Term:
        renamed = self.bank.variable(2 * self.names)
        variable.renamed = renamed
        if self.names == len(self.named):
            self.named.append(variable)
        else:
            self.named[self.names] = variable
        self.names += 1
        return renamed

    def normalised(self, literals: list[Term]) -> list[Term]:
        self.reset()
        self.fuel = 1 << 40
        result = [self.instance(literal) for literal in literals]
        self.reset()
        return result


def _resolved(term: Term) -> Term:
    while True:
        value = term.binding
        if value is None:
            return term
        term = value
