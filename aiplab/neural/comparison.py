"""Several runs on the same rows, from the same seed, for the same number of epochs."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, TypeVar

from aiplab.errors import InputError
from aiplab.neural.coding import Score
from aiplab.neural.dataset import Dataset
from aiplab.neural.experiment import run_backprop
from aiplab.neural.mlp import MLP
from aiplab.neural.perceptron import train_perceptron
from aiplab.neural.training import Report

MAX_RUNS = 16

T = TypeVar("T")


class Entry(NamedTuple):
    """One run. It has no scores if it diverged."""

    name: str
    rate: float
    loss: list[float]
    test_loss: list[float]
    wrong: list[float]
    train: Score | None
    test: Score | None

    @property
    def best_epoch(self) -> int | None:
        """When the held-out loss was lowest or, for a rule, when every row was first right."""
        if self.test_loss:
            return self.test_loss.index(min(self.test_loss)) + 1
        return self.wrong.index(0) + 1 if 0 in self.wrong else None


def compare_rules(
    data: Dataset,
    rules: Sequence[str],
    rates: Sequence[float | None],
    epochs: int | None,
    seed: int,
    report: Report,
) -> list[Entry]:
    entries: list[Entry] = []
    runs = _within_limit(list(product(rules, rates)))
    for rule, rate in runs:
        part = _share(report, len(entries), len(runs))
        model = train_perceptron(
            data, rule, rate, epochs or 50, seed=seed, report=part, stop_early=False
        )
        train = test = None
        if model.stop != "diverged":
            train = model.score(*data.training)
            test = model.score(*data.held_out) if data.held_out else None
        name = f"{model.rule} η={model.rate:g}"
        entries.append(Entry(name, model.rate, model.errors, [], model.wrong, train, test))
    return entries


def compare_networks(
    data: Dataset,
    shapes: Sequence[Sequence[int] | None],
    activations: Sequence[str | None],
    optimisers: Sequence[str | None],
    rates: Sequence[float | None],
    decays: Sequence[float],
    epochs: int | None,
    seed: int,
    report: Report,
) -> list[Entry]:
    entries: list[Entry] = []
    choices = shapes, activations, optimisers, rates, decays
    networks = [
        MLP(shape, activation, rate, seed=seed, optimiser=optimiser, decay=decay)
        for shape, activation, optimiser, rate, decay in _within_limit(list(product(*choices)))
    ]
    for mlp in networks:
        mlp.epochs = epochs or (1000 if len(data.train) < 500 else 100)
        mlp.tolerance = 1e-300  # so that every curve runs to the end
        run = run_backprop(data, mlp, report=_share(report, len(entries), len(networks)))
        plan, history = run.plan, run.history
        words = (
            "-".join(map(str, plan.sizes)),
            plan.activation,
            str(mlp.optimiser),
            f"η={plan.rule.rate:g}",
            f"λ={plan.rule.decay:g}",
        )
        varied = [word for word, values in zip(words, choices, strict=True) if len(values) > 1]
        name = " ".join(varied) or words[0]
        entries.append(
            Entry(name, plan.rule.rate, history.loss, history.test_loss, [], run.train, run.test)
        )
    return entries


def _within_limit(runs: list[T]) -> list[T]:
    if len(runs) > MAX_RUNS:
        raise InputError(f"these choices make {len(runs)} runs, over the limit of {MAX_RUNS}")
    return runs


def _share(report: Report, done: int, runs: int) -> Report:
    return lambda share, remark: report((done + share) / runs, remark)
