"""`aiplab neuron`."""

from typing import Annotated, Any

import typer

from aiplab.cli.command import Outcome, command
from aiplab.cli.neural_options import numbers, option
from aiplab.errors import InputError


@command
def neuron(
    formula: Annotated[
        str | None,
        typer.Argument(
            metavar="[GATE|FORMULA]", help="A gate such as and or xor, or a Boolean formula."
        ),
    ] = None,
    inputs: Annotated[str | None, option("X,…", "The inputs.", "--inputs", "-x")] = None,
    weights: Annotated[str | None, option("W,…", "A weight per input.", "--weights", "-w")] = None,
    bias: Annotated[float | None, option("B", "The bias; 0 unless given.", "--bias", "-b")] = None,
    threshold: Annotated[float | None, option("T", "A threshold, which is a bias of -T.")] = None,
    activation: Annotated[
        str | None, option("NAME", "step (the default), sign, linear, sigmoid, tanh or relu.")
    ] = None,
) -> Outcome:
    """Work out one neuron, or build McCulloch-Pitts gates for a Boolean formula.

    \b
    Example:
      aiplab neuron --inputs 1,0,1 --weights 0.5,-1,2 --bias -1 --activation sigmoid
      aiplab neuron nand
      aiplab neuron "(A & B) | ~C"
    """
    from aiplab.display.neural_units import show_firing
    from aiplab.neural.neuron import fire

    x, w = numbers(inputs, "--inputs"), numbers(weights, "--weights")
    if formula is not None:
        if (w, bias, threshold, activation) != (None,) * 4:
            raise InputError("a gate sets its own weights", fix="Give only --inputs with it.")
        return _circuit(formula, x)
    if x is None or w is None:
        fix = "Try: aiplab neuron --inputs 1,0 --weights 0.5,0.5 --bias -0.7"
        raise InputError("give --inputs and --weights, or a gate or a formula", fix=fix)
    if bias is not None and threshold is not None:
        raise InputError("give a bias or a threshold, not both")
    firing = fire(x, w, -threshold if threshold else bias or 0.0, activation or "step")
    return Outcome(firing._asdict, lambda: show_firing(firing))


def _circuit(formula: str, x: list[float] | None) -> Outcome:
    from aiplab.display.neural_units import show_circuit
    from aiplab.neural.gates import circuit_for

    circuit = circuit_for(formula)
    values, sums = circuit.run(circuit.all_rows() if x is None else circuit.one_row(x))

    def data() -> dict[str, Any]:
        names, count = circuit.names, len(circuit.inputs)
        rows = zip(values[:, :count].tolist(), values[:, -1].tolist(), strict=True)
        return {
            "formula": circuit.title,
            "inputs": circuit.inputs,
            "units": [
                unit._asdict() | {"name": name, "sources": [names[i] for i in unit.sources]}
                for name, unit in zip(names[count:], circuit.units, strict=True)
            ],
            "truth_table": [{"inputs": row, "output": output} for row, output in rows],
        }

    return Outcome(data, lambda: show_circuit(circuit, values, sums))
