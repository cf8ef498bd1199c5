"""McCulloch-Pitts units, and a network of them for any Boolean formula.

A unit fires when Σ w x reaches its threshold θ.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aiplab.errors import InputError
from aiplab.logic import syntax
from aiplab.neural.backprop import Array
from aiplab.neural.neuron import activation

MAX_VARIABLES = 16
MAX_UNITS = 2000

# Weights and threshold.
_SINGLE = {
    "and": ((1, 1), 2),
    "or": ((1, 1), 1),
    "not": ((-1,), 0),
    "nand": ((-1, -1), -1),
    "nor": ((-1, -1), 0),
    "majority": ((1, 1, 1), 2),
}
_CHAINED = {"xor": "x1 xor x2", "xnor": "x1 <-> x2", "parity": "(x1 xor x2) xor x3"}


class Unit(NamedTuple):
    """`sources` index the circuit's inputs and then its units."""

    gate: str
    sources: tuple[int, ...]
    weights: tuple[int, ...]
    threshold: int


class Circuit(NamedTuple):
    """Each unit reads inputs and earlier units. The last is the output."""

    title: str
    inputs: list[str]
    units: list[Unit]

    @property
    def names(self) -> list[str]:
        prefix = "n"
        while any(name.startswith(prefix) and name[-1].isdigit() for name in self.inputs):
            prefix += "n"
        return self.inputs + [f"{prefix}{i + 1}" for i in range(len(self.units))]

    def run(self, rows: Array) -> tuple[Array, Array]:
        """For each row of inputs: the value of every input and unit, and the output's Σ w x."""
        values = np.zeros((len(self.inputs) + len(self.units), len(rows)), np.int8)
        values[: len(self.inputs)] = rows.T
        for place, unit in enumerate(self.units, len(self.inputs)):
            sums = np.array(unit.weights, int) @ values[list(unit.sources)]
            values[place] = activation("step", sums - unit.threshold)
        return values.T, sums

    def all_rows(self) -> Array:
        count = len(self.inputs)
        if count > MAX_VARIABLES:
            cause = f"a truth table is limited to {MAX_VARIABLES} variables, and this has {count}"
            raise InputError(cause, fix="Work out one row with --inputs.")
        return np.arange(2**count)[:, None] >> np.arange(count)[::-1] & 1

    def one_row(self, values: Sequence[float]) -> Array:
        if len(values) != len(self.inputs) or not set(values) <= {0, 1}:
            raise InputError(f"--inputs needs a 0 or 1 for each of {', '.join(self.inputs)}")
        return np.array([values], int)


def circuit_for(text: str) -> Circuit:
    """The circuit of a gate's name or of a formula."""
    name = text.strip().lower()
    if name in _SINGLE:
        weights, threshold = _SINGLE[name]
        sources = tuple(range(len(weights)))
        unit = Unit(name.upper(), sources, weights, threshold)
        return Circuit(name.upper(), [f"x{i + 1}" for i in sources], [unit])
    from aiplab.logic.reader import read_formula

    formula = read_formula(_CHAINED.get(name, text))
    inputs = sorted(_atoms(formula), key=lambda atom: (atom.rstrip("0123456789"), len(atom), atom))
    builder = _Builder(inputs)
    output = builder.build(formula)
    if output != len(inputs) + len(builder.units) - 1 or not builder.units:
        builder.add("COPY", [output], [1], 1)
    return Circuit(str(formula), inputs, list(builder.units))


def _atoms(formula: syntax.Formula) -> set[str]:
    if isinstance(formula, syntax.Quantified):
        raise InputError("a network of gates needs a Boolean formula, with no quantifiers")
    if isinstance(formula, syntax.Atom):
        term = formula.term
        if term.name in ("=", "<", "<=") or not term.ground:
            raise InputError(f"{formula} is not a Boolean variable")
        return {str(formula) if term.args else term.name}
    if isinstance(formula, syntax.Not):
        return _atoms(formula.body)
    parts = formula.parts if isinstance(formula, syntax.Compound) else ()
    return set().union(*map(_atoms, parts))


class _Builder:
    def __init__(self, inputs: list[str]) -> None:
        self.inputs = {name: place for place, name in enumerate(inputs)}
        self.units: dict[Unit, int] = {}  # a repeated part is built once

    def add(self, gate: str, sources: list[int], weights: list[int], threshold: int) -> int:
        if len(self.units) >= MAX_UNITS:
            raise InputError(f"this formula is over the limit of {MAX_UNITS:,} units")
        unit = Unit(gate, tuple(sources), tuple(weights), threshold)
        return self.units.setdefault(unit, len(self.inputs) + len(self.units))

    def build(self, formula: syntax.Formula) -> int:
        if isinstance(formula, syntax.Atom):
            return self.inputs[_atoms(formula).pop()]
        if isinstance(formula, syntax.Truth):
            return self.add(str(formula).upper(), [], [], int(not formula.value))
        if isinstance(formula, syntax.Not):
            return self.add("NOT", [self.build(formula.body)], [-1], 0)
        assert isinstance(formula, syntax.Compound)
        parts = [self.build(part) for part in formula.parts]
        ones = [1] * len(parts)
        if formula.connective == syntax.AND:
            return self.add("AND", parts, ones, len(parts))
        if formula.connective == syntax.OR:
            return self.add("OR", parts, ones, 1)
        if formula.connective == syntax.IMPLIES:
            return self.add("IMPLIES", parts, [-1, 1], 0)
        # No one line separates these two, so each takes a hidden layer.
        hidden = [self.add("OR", parts, ones, 1), self.add("AND", parts, ones, 2)]
        if formula.connective == syntax.XOR:
            return self.add("XOR", hidden, [1, -1], 1)
        return self.add("IFF", hidden, [-1, 1], 0)
