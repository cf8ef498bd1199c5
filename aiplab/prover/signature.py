"""The symbols of one search, numbered, and the way between its terms and those of `logic`."""

from typing import final

from aiplab.logic import syntax
from aiplab.logic.arithmetic import is_arithmetic, is_value
from aiplab.prover.terms import Bank, Term

ANSWER = "$answer"


@final
class Symbol:
    def __init__(self, name: str, arity: int, is_predicate: bool, number: int) -> None:
        self.name = name
        self.arity = arity
        self.is_predicate = is_predicate
        self.number = number
        self.count = 0
        self.positive_count = 0
        self.in_goal = False
        self.is_value = is_value(name)
        self.is_arithmetic = is_arithmetic(name)
        self.is_answer = name == ANSWER
        # TPTP lets one name have several arities.
        self.namesake: Symbol | None = None


@final
class Signature:
    def __init__(self) -> None:
        self.symbols = [Symbol("=", 2, True, 0)]
        self.by_name = {"=": self.symbols[0]}

    def symbol(self, term: syntax.Term, is_predicate: bool) -> Symbol:
        first = self.by_name.get(term.name)
        found = first
        while found is not None:
            if found.arity == len(term.args) and found.is_predicate == is_predicate:
                return found
            found = found.namesake
        made = Symbol(term.name, len(term.args), is_predicate, len(self.symbols))
        made.namesake = first
        self.by_name[term.name] = made
        self.symbols.append(made)
        return made

    def count(self, clause: syntax.Clause, is_goal: bool) -> None:
        for literal in clause:
            predicate = self.count_term(literal.atom, True, is_goal)
            predicate.positive_count += literal.positive

    def count_term(self, term: syntax.Term, is_predicate: bool, is_goal: bool) -> Symbol:
        symbol = self.symbol(term, is_predicate)
        symbol.count += 1
        symbol.in_goal = symbol.in_goal or is_goal
        for argument in term.args:
            if not argument.is_variable:
                self.count_term(argument, False, is_goal)
        return symbol

    def encode(self, clause: syntax.Clause, bank: Bank) -> list[Term]:
        variables: dict[str, Term] = {}
        literals: list[Term] = []
        for literal in clause:
            head = 2 * self.symbol(literal.atom, True).number + (0 if literal.positive else 1)
            literals.append(self.encode_term(literal.atom, head, bank, variables))
        return literals

    def encode_term(
        self, term: syntax.Term, head: int, bank: Bank, variables: dict[str, Term]
    ) -> Term:
        for argument in term.args:
            if not argument.is_variable:
                symbol = self.symbol(argument, False)
                if symbol.number == len(bank.weights):  # a number that arithmetic has just made
                    bank.weights.append(1)
                    bank.scores.append(10)
                bank.push(self.encode_term(argument, 2 * symbol.number, bank, variables))
                continue
            if argument.name not in variables:
                variables[argument.name] = bank.variable(2 * len(variables))
            bank.push(variables[argument.name])
        return bank.make(head, len(term.args))

    def decode(self, literals: list[Term]) -> syntax.Clause:
        return tuple([syntax.Literal(one.head & 1 == 0, self.decode_term(one)) for one in literals])

    def decode_term(self, term: Term) -> syntax.Term:
        if term.head < 0:
            return syntax.variable(f"x{(1 - term.head) // 2}")
        args = tuple([self.decode_term(argument) for argument in term.args])
        return syntax.Term(self.symbols[term.head >> 1].name, args)
