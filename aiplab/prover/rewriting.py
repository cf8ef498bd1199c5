"""Demodulation: with the unit l = r, replace lθ by rθ wherever lθ is the greater."""

from typing import Final, final

from mypy_extensions import i64

from aiplab.prover.clauses import REWRITING, Clause, Rewrite, is_equation, simplified
from aiplab.prover.index import GENERALISATIONS, Entry, Index
from aiplab.prover.ordering import Ordering
from aiplab.prover.terms import EQUAL, Bank, Term
from aiplab.prover.unification import Bindings

# Under the path ordering a normal form can be far larger than its term.
_MAX_STEPS: Final = 2000
_MAX_SIZE: Final = 2000


@final
class Rewriter:
    def __init__(self, bank: Bank, bindings: Bindings, ordering: Ordering) -> None:
        self.bank = bank
        self.bindings = bindings
        self.ordering = ordering
        self.rules = Index(bank, 24)
        # The top symbols of all left sides, as in `Term.symbols`.
        self.heads: i64 = 0
        self.log: list[Rewrite] = []
        self.gave_up = False

    def add(self, clause: Clause) -> list[Entry]:
        """The rules that a clause gives: none, one, or one each way."""
        if len(clause.literals) != 1 or clause.literals[0].head != EQUAL:
            return []
        sides = clause.literals[0].args
        rules: list[Entry] = []
        for i in range(2):
            left, right = sides[i], sides[1 - i]
            if left.head < 0 or self.ordering.greater(right, left):
                continue
            rule = Entry(clause, 0, left)
            rule.other = right
            rule.oriented = self.ordering.greater(left, right)
            if rule.oriented or _variables(right, set()) <= _variables(left, set()):
                one: i64 = 1
                self.heads |= one << ((left.head >> 1) % 62)
                self.rules.add(rule)
                rules.append(rule)
        return rules

    def rewrite(self, clause: Clause) -> Clause:
        """The clause in normal form; itself if it already is. Literals may now repeat."""
        literals = clause.literals
        for i, literal in enumerate(clause.literals):
            if literal.symbols & self.heads == 0:
                continue
            if is_equation(literal):
                s, t = literal.args[0], literal.args[1]
                guarded = literal.head == EQUAL and len(literals) == 1
                left = self.normal_form(s, t if guarded else None)
                right = self.normal_form(t, s if guarded else None)
                if left is s and right is t:
                    continue
                normal = self.bank.equation(literal.head, left, right)
            else:
                normal = self.normal_arguments(literal)
            if normal is not literal:
                if literals is clause.literals:
                    literals = literals.copy()
                literals[i] = normal
        if not self.log:
            return clause
        log, self.log = self.log, []
        if self.gave_up:
            self.gave_up = False
            return clause
        made = simplified(clause, literals, REWRITING, None)
        made.rewrites = log
        for step in log:
            made.inherit(step.equation)
        return made

    def normal_arguments(self, term: Term) -> Term:
        bank = self.bank
        changed = False
        for argument in term.args:
            normal = self.normal_form(argument, None)
            changed = changed or normal is not argument
            bank.push(normal)
        if changed:
            return bank.make(term.head, term.arity)
        bank.top -= term.arity
        return term

    def normal_form(self, term: Term, other_side: Term | None) -> Term:
        """Innermost first. `other_side` is given for a side of a unit equation."""
        count = self.rules.count
        while term.normal_at != count and term.symbols & self.heads and not self.gave_up:
            term = self.normal_arguments(term)
            reduct = self.step(term, other_side) if term.normal_at != count else None
            if reduct is None:
                if other_side is None and not self.gave_up:
                    term.normal_at = count
                break
            if len(self.log) > _MAX_STEPS or reduct.size > max(_MAX_SIZE, term.size):
                self.gave_up = True
            term = reduct
        return term

    def step(self, term: Term, other_side: Term | None) -> Term | None:
        self.bank.work += 1
        for k in range(self.rules.search(GENERALISATIONS, term.head, term)):
            rule = self.rules.found[k]
            reduct = self.apply(rule, term)
            if reduct is None:
                continue
            # Completeness: s = t stays unless the rule is more general or has a smaller result.
            if (
                other_side is not None
                and rule.term.size == term.size
                and not self.ordering.greater(other_side, reduct)
                and self.is_instance(rule.term, term)
            ):
                continue
            self.log.append(Rewrite(term, reduct, rule.clause))
            return reduct
        return None

    def is_instance(self, term: Term, pattern: Term) -> bool:
        matches = self.bindings.match(pattern, term)
        self.bindings.undo(0)
        return matches

    def apply(self, rule: Entry, term: Term) -> Term | None:
        bindings = self.bindings
        reduct = bindings.matched(rule.other) if bindings.match(rule.term, term) else None
        bindings.undo(0)
        if reduct is None or not (rule.oriented or self.ordering.greater(term, reduct)):
            return None
        return reduct

    def reduces(self, rule: Entry, term: Term) -> bool:
        """Whether the rule applies anywhere below the top of a term or literal."""
        left = rule.term
        self.bank.work += 1
        for argument in term.args:
            if argument.size < left.size or left.symbols & ~argument.symbols:
                continue
            if argument.head == left.head and self.apply(rule, argument) is not None:
                return True
            if self.reduces(rule, argument):
                return True
        return False


def _variables(term: Term, found: set[int]) -> set[int]:
    if term.head < 0:
        found.add(term.head)
    for argument in term.args:
        if argument.variables:
            _variables(argument, found)
    return found
