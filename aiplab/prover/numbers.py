"""Integers in the search: ground arithmetic is evaluated, and the rest waits until it is ground."""

from typing import Final, final

from mypy_extensions import i64

from aiplab.logic import syntax
from aiplab.logic.arithmetic import evaluate_clause
from aiplab.logic.proof import ARITHMETIC, Line
from aiplab.prover.clauses import EVALUATION, Clause, simplified
from aiplab.prover.problem import Problem
from aiplab.prover.signature import Signature
from aiplab.prover.terms import EQUAL, UNEQUAL, Bank, Term, contains

_MAX_DISTINCT: Final = 40


@final
class Numbers:
    def __init__(self, problem: Problem, signature: Signature, bank: Bank) -> None:
        self.values = problem.values
        self.signature = signature
        self.symbols = symbols = signature.symbols
        self.bank = bank
        self.evaluates = problem.arithmetic or (len(problem.values) > 1 and symbols[0].count > 0)
        # The arithmetic symbols, as in `Term.symbols`.
        bits = {symbol.number % 62 for symbol in symbols if symbol.is_arithmetic}
        self.operators: i64 = sum([1 << bit for bit in bits])

    def has_arithmetic(self, term: Term) -> bool:
        if term.head < 0 or term.symbols & self.operators == 0:
            return False
        return self.symbols[term.head >> 1].is_arithmetic or any(
            self.has_arithmetic(argument) for argument in term.args
        )

    def evaluate(self, clause: Clause) -> Clause | None:
        """The clause itself if there is nothing to work out, and None if it is true."""
        if not self.may_evaluate(clause):
            return clause
        written = self.signature.decode(clause.literals)
        worked = evaluate_clause(written)
        self.bank.work += 100
        if worked is None:
            return None
        if worked == written:
            return clause
        return simplified(clause, self.signature.encode(worked, self.bank), EVALUATION, None)

    def may_evaluate(self, clause: Clause) -> bool:
        """A quick test that spares most clauses the way through `logic`."""
        for literal in clause.literals:
            if literal.symbols & self.operators:
                return True
            if literal.head <= UNEQUAL and literal.variables == 0:
                left, right = literal.args[0], literal.args[1]
                if self.symbols[left.head >> 1].is_value and self.symbols[right.head >> 1].is_value:
                    return True
        return False

    def must_wait(self, clause: Clause, x: Term, t: Term) -> bool:
        """In a condition such as P(x), y + 1 would match no fact. There x = y + 1 waits for y."""
        if self.has_arithmetic(t):
            for literal in clause.literals:
                is_test = literal.head == UNEQUAL or self.symbols[literal.head >> 1].is_arithmetic
                if literal.head & 1 == 1 and not is_test and contains(literal, x):
                    return True
        return False

    def is_stuck(self, clause: Clause) -> bool:
        """Whether some arithmetic has no other literal to fill in its numbers first."""
        return self.operators != 0 and any(
            self.has_arithmetic(clause.literals[i]) for i in clause.eligible
        )

    def may_join(self, clause: Clause) -> bool:
        """Numbers are the smallest terms, so only an equation with a variable for a side can make
        two of them equal unseen by evaluation."""
        for i in clause.eligible:
            literal = clause.literals[i]
            if literal.head == EQUAL and (literal.args[0].head < 0 or literal.args[1].head < 0):
                return True
        return False

    def distinctness(self) -> list[Line]:
        """1 ≠ 2 and so on, for the first few numbers."""
        values = [syntax.Term(name) for name in self.values[:_MAX_DISTINCT]]
        return [
            Line(ARITHMETIC, (syntax.Literal(False, syntax.Term("=", (one, other))),))
            for i, one in enumerate(values)
            for other in values[i + 1 :]
        ]
