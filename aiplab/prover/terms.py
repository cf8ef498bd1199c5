"""Shared terms: each is built once, so equal terms are the same object.

A literal is a term too. Its head is its predicate's number, plus 1 if it is negative.
"""

from typing import Final, final

from mypy_extensions import i64

EQUAL: Final = 0
UNEQUAL: Final = 1
_HASH_MASK: Final = 0x3FFFFFFFFF


@final
class Term:
    def __init__(self, head: i64, args: tuple["Term", ...], code: i64) -> None:
        # A symbol's even number, or -1 - n for variable n.
        self.head = head
        self.code = code
        self.args = args
        self.arity: i64 = len(args)
        # Bit sets, with many variables or symbols to a bit.
        self.variables: i64 = 0
        self.symbols: i64 = 0
        self.size: i64 = 1
        self.depth: i64 = 0
        # For the ordering, and for choosing clauses.
        self.weight: i64 = 1
        self.score: i64 = 0
        # How many rewrite rules or unit clauses there were when none applied to it.
        self.normal_at: i64 = 0
        # A variable's value, and its new name in the clause being built.
        self.binding: Term | None = None
        self.renamed: Term | None = None
        self.id: i64 = 0


@final
class Bank:
    """Makes terms. `work` counts small steps of all kinds, and is what budgets are set in."""

    def __init__(self, weights: list[int], scores: list[int], variable_score: int) -> None:
        self.weights = weights
        self.scores = scores
        self.variable_score = variable_score
        self.table: list[Term | None] = [None] * 256
        self.mask: i64 = 255
        self.count: i64 = 0
        self.variables: list[Term] = []
        # Arguments wait here, so that a term that exists is found without allocating.
        self.stack: list[Term] = [Term(-1, (), 0)] * 64
        self.top: i64 = 0
        self.work: i64 = 0

    def variable(self, number: i64) -> Term:
        while number >= len(self.variables):
            count: i64 = len(self.variables)
            made = Term(-1 - count, (), (count * 0x2545F491 + 0x9E3779B) & _HASH_MASK)
            one: i64 = 1
            made.variables = one << (count % 62)
            made.score = self.variable_score
            made.id = -1 - count
            self.variables.append(made)
        return self.variables[number]

    def push(self, term: Term) -> None:
        if self.top == len(self.stack):
            self.stack.append(term)
        else:
            self.stack[self.top] = term
        self.top += 1

    def make(self, head: i64, arity: i64) -> Term:
        """The term whose arguments are the last ones pushed. An equation's sides are sorted."""
        if head <= UNEQUAL:
            left, right = self.stack[self.top - 2], self.stack[self.top - 1]
            if left.weight < right.weight or (left.weight == right.weight and left.id < right.id):
                self.stack[self.top - 2] = right
                self.stack[self.top - 1] = left
        return self.share(head, arity)

    def share(self, head: i64, arity: i64) -> Term:
        stack = self.stack
        base = self.top - arity
        self.top = base
        self.work += 3
        code = head + 77
        for i in range(base, base + arity):
            code = (code * 1000003 + stack[i].code) & _HASH_MASK
        code = ((code ^ (code >> 17)) * 0x45D9F3) & _HASH_MASK
        slot = (code >> 11) & self.mask
        while True:
            found = self.table[slot]
            if found is None:
                return self.create(head, base, arity, code, slot)
            if found.code == code and found.head == head:
                same: i64 = 0
                while same < arity and found.args[same] is stack[base + same]:
                    same += 1
                if same == arity:
                    return found
            slot = (slot + 1) & self.mask

    def create(self, head: i64, base: i64, arity: i64, code: i64, slot: i64) -> Term:
        stack = self.stack
        args: tuple[Term, ...]
        if arity == 1:
            args = (stack[base],)
        elif arity == 2:
            args = (stack[base], stack[base + 1])
        elif arity == 3:
            args = (stack[base], stack[base + 1], stack[base + 2])
        else:
            args = tuple(stack[base : base + arity])
        term = Term(head, args, code)
        symbol = head >> 1
        one: i64 = 1
        term.symbols = one << (symbol % 62)
        term.weight = self.weights[symbol]
        term.score = self.scores[symbol]
        for argument in args:
            term.variables |= argument.variables
            term.symbols |= argument.symbols
            term.size += argument.size
            term.weight += argument.weight
            term.score += argument.score
            if argument.depth >= term.depth:
                term.depth = argument.depth + 1
        self.table[slot] = term
        self.count += 1
        self.work += 10
        term.id = self.count
        if 2 * self.count > self.mask:
            self.grow()
        return term

    def grow(self) -> None:
        mask = 4 * self.mask + 3
        table: list[Term | None] = [None] * (mask + 1)
        for term in self.table:
            if term is not None:
                slot = (term.code >> 11) & mask
                while table[slot] is not None:
                    slot = (slot + 1) & mask
                table[slot] = term
        self.table, self.mask = table, mask

    def equation(self, head: i64, left: Term, right: Term) -> Term:
        self.push(left)
        self.push(right)
        return self.make(head, 2)

    def mirror(self, equation: Term) -> Term:
        """The sides swapped, for indexes. No clause holds one."""
        self.push(equation.args[1])
        self.push(equation.args[0])
        return self.share(equation.head, 2)

    def negation(self, literal: Term) -> Term:
        for argument in literal.args:
            self.push(argument)
        return self.share(literal.head ^ 1, literal.arity)

    def shifted(self, term: Term) -> Term:
        """Stored clauses use even variables; this copy uses odd ones, so it shares none."""
        if term.variables == 0:
            return term
        if term.head < 0:
            return self.variable(-term.head)
        for argument in term.args:
            self.push(self.shifted(argument))
        return self.share(term.head, term.arity)

    def replace(self, term: Term, old: Term, new: Term) -> Term:
        if term is old:
            return new
        if term.size <= old.size or old.symbols & ~term.symbols:
            return term
        for argument in term.args:
            self.push(self.replace(argument, old, new))
        return self.make(term.head, term.arity)


def contains(term: Term, part: Term) -> bool:
    if term is part:
        return True
    if term.size <= part.size or part.variables & ~term.variables:
        return False
    for argument in term.args:  # noqa: SIM110
        if contains(argument, part):
            return True
    return False
