"""What is built in: integers and "strings" are distinct, and ground + - * < <= are evaluated."""

from typing import Final

from aiplab.logic.syntax import Clause, Literal, Term, clause_of, is_integer

OPERATORS: Final = ("+", "-", "*")
COMPARISONS: Final = ("<", "<=")
# A longer number is left unevaluated, so that repeated squaring cannot fill the memory.
MAX_DIGITS: Final = 1000


def is_value(name: str) -> bool:
    """Whether a constant differs from every other constant of which this is true."""
    return name[0] == '"' or is_integer(name)


def is_arithmetic(name: str) -> bool:
    return name in OPERATORS or name in COMPARISONS


def computes(term: Term) -> bool:
    return is_arithmetic(term.name) or any(computes(argument) for argument in term.args)


def evaluate(term: Term) -> Term:
    """Work out every sum, difference and product of integers."""
    if not term.args:
        return term
    args = tuple([evaluate(argument) for argument in term.args])
    if term.name in OPERATORS and is_integer(args[0].name) and is_integer(args[1].name):
        a, b = int(args[0].name), int(args[1].name)
        result = str(a + b if term.name == "+" else a - b if term.name == "-" else a * b)
        if len(result) <= MAX_DIGITS:
            return Term(result)
    return Term(term.name, args)


def truth(atom: Term) -> bool | None:
    """The truth of an evaluated atom, where arithmetic settles it."""
    if atom.name != "=" and atom.name not in COMPARISONS:
        return None
    left, right = atom.args[0].name, atom.args[1].name
    if atom.name == "=":
        return left == right if is_value(left) and is_value(right) else None
    if is_integer(left) and is_integer(right):
        return int(left) < int(right) if atom.name == "<" else int(left) <= int(right)
    return None


def evaluate_clause(clause: Clause) -> Clause | None:
    """The clause without its false literals, or None if arithmetic makes it true."""
    kept: list[Literal] = []
    for literal in clause:
        atom = evaluate(literal.atom)
        value = truth(atom)
        if value is None:
            kept.append(Literal(literal.positive, atom))
        elif value == literal.positive:
            return None
    return clause_of(kept)
