"""Finite models, and the truth of a formula in one."""

from typing import Final, final

from aiplab.clock import pulse
from aiplab.logic.arithmetic import evaluate, is_arithmetic, is_value, truth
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
)

# A symbol's name and arity.
Symbol = tuple[str, int]
_UNKNOWN: Final = -1


@final
class Table:
    """A function's or predicate's values, with the last argument counting fastest.

    An argument at or past its size acts as the last one before that.
    """

    def __init__(self, sizes: list[int], values: list[int]) -> None:
        self.sizes = sizes
        self.values = values

    def at(self, arguments: tuple[int, ...]) -> int:
        cell = 0
        for i, size in enumerate(self.sizes):
            cell = cell * size + min(arguments[i], size - 1)
        return self.values[cell]


_ZERO: Final = Table([], [0])


@final
class Model:
    """The objects are 0 to size - 1. A symbol with no table is false, or 0, everywhere."""

    def __init__(
        self, size: int, functions: dict[Symbol, Table], predicates: dict[Symbol, Table]
    ) -> None:
        self.size = size
        self.functions = functions
        self.predicates = predicates

    def function(self, symbol: Symbol) -> Table:
        return self.functions.get(symbol, _ZERO)

    def predicate(self, symbol: Symbol) -> Table:
        return self.predicates.get(symbol, _ZERO)

    def satisfies(self, formulas: list[Formula]) -> bool | None:
        """Whether the closed formulas are all true; None if that turns on arithmetic."""
        values = [table.at(()) for (name, _), table in self.functions.items() if is_value(name)]
        if len(set(values)) < len(values):
            return False
        evaluator = _Evaluator(self)
        truths = {evaluator.value(evaluator.prepare(f, {}), True) for f in formulas}
        return False if 0 in truths else None if _UNKNOWN in truths else True


_VARIABLE: Final = 0
_LOOKUP: Final = 1
_CONSTANT: Final = 2
_NOT: Final = 3
_SAME: Final = 4
_ALL: Final = 5
_ANY: Final = 6
_EVERY: Final = 7
_SOME: Final = 8


@final
class _Node:
    """A formula or term with its names looked up. `number` is a value or a variable's slot."""

    def __init__(self, kind: int, parts: list["_Node"], number: int = 0) -> None:
        self.kind = kind
        self.parts = parts
        self.number = number
        self.table = _ZERO


@final
class _Evaluator:
    """Three-valued, so that a formula can be settled before all its variables have values."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.slots: list[int] = []
        self.steps = 0

    def prepare(self, formula: Formula, scope: dict[str, int]) -> _Node:
        if isinstance(formula, Atom):
            atom = evaluate(formula.term)
            settled = truth(atom)
            if settled is not None:
                return _Node(_CONSTANT, [], int(settled))
            if atom.name == "=":
                return _Node(_SAME, [self.lookup(side, scope, False) for side in atom.args])
            return self.lookup(atom, scope, True)
        if isinstance(formula, Truth):
            return _Node(_CONSTANT, [], int(formula.value))
        if isinstance(formula, Not):
            return _Node(_NOT, [self.prepare(formula.body, scope)])
        if isinstance(formula, Quantified):
            slot = len(self.slots)
            self.slots.append(_UNKNOWN)
            body = self.prepare(formula.body, {**scope, formula.name: slot})
            return _Node(_EVERY if formula.quantifier == FORALL else _SOME, [body], slot)
        assert isinstance(formula, Compound)
        parts = [self.prepare(part, scope) for part in formula.parts]
        if formula.connective in (IMPLIES, XOR):
            parts[0] = _Node(_NOT, [parts[0]])
        kinds = {AND: _ALL, OR: _ANY, IMPLIES: _ANY, IFF: _SAME, XOR: _SAME}
        return _Node(kinds[formula.connective], parts)

    def lookup(self, term: Term, scope: dict[str, int], is_atom: bool) -> _Node:
        if term.is_variable:
            return _Node(_VARIABLE, [], scope[term.name])
        if is_arithmetic(term.name):
            return _Node(_CONSTANT, [], _UNKNOWN)
        node = _Node(_LOOKUP, [self.lookup(argument, scope, False) for argument in term.args])
        symbol = (term.name, len(term.args))
        node.table = self.model.predicate(symbol) if is_atom else self.model.function(symbol)
        return node

    def value(self, node: _Node, expand: bool) -> int:
        """Without `expand`, a quantifier's variable gets no values, which is quick but may not
        settle it."""
        kind = node.kind
        if kind == _VARIABLE:
            return self.slots[node.number]
        if kind == _LOOKUP:
            cell = 0
            for i, size in enumerate(node.table.sizes):
                argument = self.value(node.parts[i], expand)
                if argument == _UNKNOWN:
                    return _UNKNOWN
                cell = cell * size + (argument if argument < size else size - 1)
            return node.table.values[cell]
        if kind == _CONSTANT:
            return node.number
        if kind == _NOT:
            body = self.value(node.parts[0], expand)
            return _UNKNOWN if body == _UNKNOWN else 1 - body
        if kind == _SAME:
            left, right = self.value(node.parts[0], expand), self.value(node.parts[1], expand)
            return _UNKNOWN if _UNKNOWN in (left, right) else 1 if left == right else 0
        if kind in (_EVERY, _SOME):
            return self.quantified(node, expand)
        decisive = 1 if kind == _ANY else 0
        result = 1 - decisive
        for part in node.parts:
            value = self.value(part, expand)
            if value == decisive:
                return decisive
            if value == _UNKNOWN:
                result = _UNKNOWN
        return result

    def quantified(self, node: _Node, expand: bool) -> int:
        body = node.parts[0]
        early = self.value(body, False)
        if early != _UNKNOWN or not expand:
            return early
        self.steps += 1
        if self.steps % 1024 == 0:
            pulse()
        decisive = 1 if node.kind == _SOME else 0
        result = 1 - decisive
        for element in range(self.model.size):
            self.slots[node.number] = element
            value = self.value(body, True)
            if value == decisive or value == _UNKNOWN:  # noqa: SIM109
                result = value
                if value == decisive:
                    break
        self.slots[node.number] = _UNKNOWN
        return result
