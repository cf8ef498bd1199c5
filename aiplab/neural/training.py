"""The loop over epochs, and when it stops."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from aiplab.errors import InputError
from aiplab.neural.backprop import Array
from aiplab.neural.settings import Plan
from aiplab.neural.trainer import Step, Trainer

Report = Callable[[float, str], None]  # the share of the work that is done, and a remark
Patterns = tuple[Array, Array]

HUGE = 1e9


@dataclass
class History:
    """Loss by epoch: E summed over the training rows in the textbook form, else the mean.

    `stop` is `tolerance`, `settled`, `early`, `limit`, `stalled` or `diverged`.
    """

    loss: list[float] = field(default_factory=list)
    test_loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)
    stop: str = "limit"
    best_epoch: int = 0
    steps: list[Step] = field(default_factory=list)

    @property
    def epochs(self) -> int:
        return len(self.loss) + (self.stop == "diverged")

    @property
    def converged(self) -> bool:
        return self.stop in ("tolerance", "settled", "early")


class Diverged(InputError):
    """The weights grew without bound."""

    @classmethod
    def at(cls, epoch: int, rate: float, scaled: bool) -> "Diverged":
        fix = f"Try a lower rate, such as {rate / 10:.3g}" + ", or scale the data" * (not scaled)
        return cls(f"training diverged in epoch {epoch}: the error kept growing", fix=fix + ".")


def train(
    trainer: Trainer,
    plan: Plan,
    data: Patterns,
    rng: np.random.Generator,
    test: Patterns | None = None,
    validation: Patterns | None = None,
    patience: int | None = None,
    plain_seconds: float = 0.0,
    report: Report | None = None,
) -> History:
    """Train until the plan says stop. `test` is only watched; `validation` can end the run.

    Numba is loaded unless the run is likely to end within `plain_seconds` without it.
    """
    x, t = data
    history, weights = History(steps=trainer.steps), trainer.network.weights
    unit = 1 if plan.textbook else 1 / len(x)
    guess = _loss_of_guessing(t, plan) * len(x) * unit
    patience = patience or max(10, 100 * plan.rule.batch // len(x))
    cost = trainer.plain_seconds(len(x))
    likely = (
        min(plan.epochs, 100 if plan.textbook else 200)
        if plan.tolerance or plan.settles
        else plan.epochs
    )
    switch = 1 if likely * cost > plain_seconds else 2 + int(4 * plain_seconds / cost)
    order, best_weights = np.arange(len(x)), weights.copy()
    best, fell, lowest = np.inf, 0, np.inf

    for epoch in range(1, plan.epochs + 1):
        if epoch == switch:
            trainer.compile()
        if not (plan.textbook and len(x) <= 64):  # long tables tend to be sorted by class
            order = rng.permutation(len(x))
        loss = trainer.learn(x, t, order, epoch) * unit
        if not (loss < HUGE * (1 + guess) and abs(weights).max() < HUGE):
            history.stop = "diverged"
            return history
        history.loss.append(loss)
        for rows, curve in ((test, history.test_loss), (validation, history.validation_loss)):
            if rows:
                mean = trainer.test(*rows)[0] / len(rows[0])
                curve.append(min(HUGE * HUGE, mean * len(x) * unit))
        if report:
            report(epoch / plan.epochs, f"epoch {epoch}, loss {loss:.4g}")
        objective = loss + trainer.penalty() * len(x) * unit
        if objective < best - max(1e-4 * guess, 0.01 * objective):
            best, fell = objective, epoch
        if validation and history.validation_loss[-1] < lowest:
            lowest, history.best_epoch = history.validation_loss[-1], epoch
            best_weights[:] = weights

        if plan.tolerance and loss < plan.tolerance:
            history.stop = "tolerance"
            return history
        if validation and epoch - history.best_epoch >= patience:
            history.stop = "early"
            break
        if plan.settles and epoch - fell >= patience:
            break

    if validation:
        weights[:] = best_weights
    elif not plan.tolerance and epoch - fell >= patience:
        history.stop = "settled"
    if history.converged and loss > 0.99 * guess > 0:
        history.stop = "stalled"
    return history


def _loss_of_guessing(t: Array, plan: Plan) -> float:
    """The mean loss of the best network that ignores its inputs."""
    mean = t.mean(axis=0, dtype=np.float64)
    if plan.rule.loss == "squared":
        return float(0.5 * t.var(axis=0, dtype=np.float64).sum())
    shares = mean if plan.output == "softmax" else np.concatenate([mean, 1 - mean])
    shares = shares[shares > 0]
    return float(-(shares * np.log(shares)).sum())
