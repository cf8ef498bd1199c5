"""Single units: a neuron's sum, a circuit of gates, and a trained perceptron."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from aiplab.display.neural_text import factor, number, print_table, print_wrapped, products
from aiplab.neural.backprop import Array
from aiplab.neural.neuron import Firing

if TYPE_CHECKING:
    from aiplab.neural.gates import Circuit


def show_firing(firing: Firing) -> None:
    net, bias = number(firing.net), factor(firing.bias)
    print_wrapped("net = Σ w x + b")
    print_wrapped("= " + " + ".join([*products(firing.weights, firing.inputs), bias]), indent=4)
    print_wrapped("= " + " + ".join([*map(factor, firing.terms), bias]), indent=4)
    print_wrapped(f"= {net}", indent=4)
    working = {
        "sigmoid": f"1 / (1 + exp({number(-firing.net)})) = ",
        "relu": f"max(0, {net}) = ",
    }.get(firing.activation, "")
    why = f", as net {'≥' if firing.net >= 0 else '<'} 0" * (firing.activation in ("step", "sign"))
    print_wrapped(
        f"y = {firing.activation}({net}) = {working}{number(firing.output)}{why}", style="bold"
    )


def linear_form(weights: Sequence[float], names: Sequence[str], constant: float = 0) -> str:
    """Such as `2 x1 - x2 + 0.5`."""
    terms = [
        (w, name if abs(w) == 1 else f"{number(abs(w))} {name}")
        for w, name in zip(weights, names, strict=True)
    ]
    terms.append((constant, number(abs(constant))))
    text = "".join(f" {'-' if w < 0 else '+'} {term}" for w, term in terms if number(w) != "0")
    return ("-" if text[1:2] == "-" else "") + text[3:] if text else "0"


def show_circuit(circuit: "Circuit", values: Array, sums: Array) -> None:
    names, count = circuit.names, len(circuit.inputs)
    units = (
        "one McCulloch-Pitts unit"
        if len(names) == count + 1
        else f"{len(names) - count} McCulloch-Pitts units"
    )
    print_wrapped(f"{circuit.title}, as {units}", style="bold")
    for name, unit in zip(names[count:], circuit.units, strict=True):
        total = linear_form(unit.weights, [names[source] for source in unit.sources])
        print_wrapped(f"{name} ({unit.gate}) fires when {total} ≥ {unit.threshold}", indent=2)
    print()
    shown = len(names) - 1 if len(circuit.units) <= 16 else count
    table = np.column_stack([values[:, :shown], sums, values[:, -1]])
    print_table([*names[:shown], "Σ w x", f"{names[-1]} = y"], table.astype(str).tolist())
