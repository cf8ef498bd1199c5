"""The settings of a training run, their checks, and the two sets of defaults.

The textbook form is sigmoid units, half squared error and one pattern at a time, in table order.
The practical form is ReLU, cross-entropy and Adam on shuffled batches.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import NamedTuple

from aiplab.errors import InputError, did_you_mean
from aiplab.neural.coding import SMALL_TABLE
from aiplab.neural.trainer import Rule

HIDDEN = ("sigmoid", "tanh", "relu", "linear")
OUTPUT = (*HIDDEN, "softmax")
MAX_EPOCHS = 10_000_000
_SPELLINGS = {"logistic": "sigmoid", "identity": "linear", "mse": "squared", "gd": "sgd"}


def choice(what: str, name: str, known: Collection[str]) -> str:
    """The one of `known` that `name` spells."""
    found = str(name).strip().lower().replace("_", "-")
    found = found if found in known else _SPELLINGS.get(found, found)
    if found not in known:
        fix = f"{did_you_mean(found, known)} Choose from {', '.join(known)}.".lstrip()
        raise InputError(f"{name} is not a possible {what}", fix=fix)
    return found


def check_number(what: str, value: object, above: float, below: float = math.inf) -> None:
    if value is not None and not (isinstance(value, Real) and above < float(value) < below):
        limit = f" and below {below:g}" if below < math.inf else ""
        raise InputError(f"{what} must be a number above {above:g}{limit}, not {value}")


def check_count(what: str, value: object, least: int = 1, most: int = MAX_EPOCHS) -> None:
    if value is not None and not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"{what} must be a whole number from {least} to {most:,}, not {value}")


class Plan(NamedTuple):
    """Settings with every default filled in."""

    textbook: bool
    sizes: tuple[int, ...]
    activation: str
    output: str
    rule: Rule
    epochs: int
    tolerance: float | None
    settles: bool  # whether training ends once the loss stops falling

    @property
    def precision(self) -> str:
        return "float64" if self.textbook else "float32"


@dataclass
class Settings:
    """What is left as None is chosen to suit the data."""

    hidden: Sequence[int] | int | None = None
    activation: str | None = None
    rate: float | None = None
    batch: int | None = None
    epochs: int | None = None
    seed: int = 0
    optimiser: str | None = None
    momentum: float | None = None
    decay: float | None = None
    loss: str | None = None
    output: str | None = None
    tolerance: float | None = None
    early_stopping: bool = False
    patience: int | None = None
    task: str | None = None
    scale: bool | None = None
    textbook: bool | None = None
    weights: Sequence[float] | None = None

    def check(self) -> None:
        if isinstance(self.hidden, Iterator):  # it can be read only once
            self.hidden = list(self.hidden)
        if isinstance(self.hidden, str):
            raise InputError(f"hidden must be a list of sizes, such as [8, 4], not {self.hidden!r}")
        for units in self.hidden_sizes() or ():
            check_count("a hidden layer's size", units)
        for name in ("batch", "epochs", "patience"):
            check_count(name, getattr(self, name))
        check_count("seed", self.seed, 0, 2**63)
        check_number("rate", self.rate, 0, 1e30)
        check_number("tolerance", self.tolerance, 0)
        check_number("momentum", self.momentum or None, 0, 1)
        check_number("decay", self.decay or None, 0, 1e30)
        if self.weights is not None and not all(map(math.isfinite, self.weights)):
            raise InputError("the starting weights must be finite numbers")
        if self.activation in ("step", "sign"):
            cause = f"back-propagation needs a slope, and {self.activation} has none"
            raise InputError(cause, fix=f"Choose from {', '.join(HIDDEN)}.")
        for name, known in (
            ("activation", HIDDEN),
            ("output", OUTPUT),
            ("loss", ("squared", "cross-entropy")),
            ("optimiser", ("sgd", "momentum", "adam")),
        ):
            if getattr(self, name) is not None:
                setattr(self, name, choice(name, getattr(self, name), known))
        if self.optimiser == "adam" and self.momentum:
            raise InputError("Adam has a momentum of its own", fix="Leave one of the two out.")

    def hidden_sizes(self) -> tuple[int, ...] | None:
        if self.hidden is None:
            return None
        return tuple(self.hidden) if hasattr(self.hidden, "__iter__") else (self.hidden,)

    def output_units(self, textbook: bool, task: str, classes: int, unit_range: bool) -> str:
        """The output activation. `unit_range` says that the targets suit a squashing unit."""
        if self.output:
            return self.output
        if task == "values" and not (textbook and unit_range):
            return "linear"
        if (self.loss or ("squared" if textbook else "")) == "squared":
            bipolar = textbook and self.activation == "tanh"
            return "tanh" if bipolar else "sigmoid"
        return "softmax" if classes > 2 else "sigmoid"

    def plan(
        self, textbook: bool, rows: int, inputs: int, outputs: int, task: str, output: str
    ) -> Plan:
        activation = self.activation or ("sigmoid" if textbook else "relu")
        entropy = output == "softmax" or (output == "sigmoid" and task != "values" and not textbook)
        loss = self.loss or ("cross-entropy" if entropy else "squared")
        if output == "softmax" and (loss == "squared" or task != "classes" or outputs < 3):
            fix = "For two classes, or with squared error, use a sigmoid output."
            raise InputError("softmax needs three or more classes and cross-entropy", fix=fix)
        if loss == "cross-entropy" and output not in ("sigmoid", "softmax"):
            raise InputError(f"cross-entropy needs a sigmoid or softmax output, not {output}")

        # A rate or a momentum means the textbook's η and α, unless Adam is asked for.
        classic = textbook or self.rate is not None or self.momentum is not None
        optimiser = self.optimiser or ("sgd" if classic else "adam")
        momentum = 0.9 * (optimiser == "momentum") if self.momentum is None else self.momentum
        batch = min(rows, self.batch or (1 if textbook else 32 if rows < 10_000 else 128))
        if optimiser == "adam":
            short = batch == rows < SMALL_TABLE  # one update an epoch, with no noise in it
            rate = 0.01 if textbook or short else 0.003 if batch >= 16 else 0.001
        elif activation == output == "sigmoid" and textbook and loss == "squared":
            rate = (1.0 if rows <= 8 else 0.5) * (1 - momentum)
        else:
            rate = (0.1 if textbook or batch >= 16 else 0.01) * (1 - momentum)
            rate /= 1 if output != "linear" else 2 if textbook else 10
        # Decay of 1/rows is a unit Gaussian prior on each weight: it fades as the data grow.
        decay = 0.0 if classic or rows < SMALL_TABLE else 1 / max(rows, 100)
        decay = decay if self.decay is None else self.decay
        rule = Rule(
            "adam" if optimiser == "adam" else "sgd",
            float(self.rate or rate),
            int(batch),
            loss,
            float(momentum),
            float(decay),
        )
        return Plan(
            textbook,
            tuple(map(int, (inputs, *self._shape(textbook, inputs, outputs), outputs))),
            activation,
            output,
            rule,
            int(self.epochs or (10_000 if textbook else 2000)),
            self.tolerance or (0.01 if textbook else None),
            settles=not (textbook or self.epochs or self.tolerance or self.early_stopping),
        )

    def _shape(self, textbook: bool, inputs: int, outputs: int) -> tuple[int, ...]:
        hidden = self.hidden_sizes()
        if hidden is not None:
            return hidden
        if self.weights is not None:  # one hidden layer, of the size that they fill
            return (max(1, round((len(self.weights) - outputs) / (inputs + 1 + outputs))),)
        return (min(2 * max(2, inputs), 32) if textbook else 128,)
