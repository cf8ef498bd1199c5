"""Networks on tables: train and score one, or apply one to new rows."""

from typing import NamedTuple

import numpy as np

from aiplab.neural.backprop import Array
from aiplab.neural.coding import Score
from aiplab.neural.dataset import Dataset, Layout, read_targets
from aiplab.neural.mlp import MLP, Fitted
from aiplab.neural.settings import Plan
from aiplab.neural.training import Diverged, History, Report
from aiplab.table import Table

# A command runs once, so Numba must win back its own loading time.
PLAIN_SECONDS = 1.0
_LISTED = 16  # tables up to this long are shown row by row


class Model(NamedTuple):
    """A trained network, with the columns that it reads."""

    layout: Layout
    fitted: Fitted


class Run(NamedTuple):
    """`model` and the scores are None if training diverged; `advice` then says what to do."""

    data: Dataset
    plan: Plan
    history: History
    model: Model | None = None
    train: Score | None = None
    test: Score | None = None
    confusion: Array | None = None  # a row per true class; on the held-out rows if there are any
    outputs: Array | None = None
    answers: Array | None = None
    advice: str = ""


def run_backprop(
    data: Dataset,
    mlp: MLP,
    start: Fitted | None = None,
    trace: int = 0,
    report: Report | None = None,
) -> Run:
    mlp.task = "regress" if data.task == "values" else "classify"
    try:
        mlp.fit(
            *data.training,
            test=data.held_out,
            start=start,
            trace=trace,
            report=report,
            plain_seconds=PLAIN_SECONDS,
        )
    except Diverged as error:
        assert mlp.plan_used
        return Run(data, mlp.plan_used, mlp.history, advice=error.fix)
    assert mlp.plan_used
    fitted, confusion = mlp.fitted, None
    if data.task == "classes":
        x, y = data.held_out or data.training
        confusion = np.zeros((len(mlp.classes),) * 2, int)
        np.add.at(confusion, (fitted.targets.codes(y), fitted.targets.codes(fitted.predict(x))), 1)
    listed = len(data.x) <= _LISTED
    return Run(
        data,
        mlp.plan_used,
        mlp.history,
        Model(data.layout, fitted),
        fitted.score(*data.training),
        fitted.score(*data.held_out) if data.held_out else None,
        confusion,
        fitted.outputs(data.x) if listed else None,
        fitted.predict(data.x) if listed else None,
        _advice(mlp.history, mlp.plan_used),
    )


def _advice(history: History, plan: Plan) -> str:
    if history.converged or len(history.loss) < 10:
        return ""
    earlier, last = history.loss[len(history.loss) * 2 // 3], history.loss[-1]
    if history.stop == "limit" and last < 0.98 * min(earlier, history.loss[0]):
        return "The error is still falling: allow more --epochs."
    return f"Try a --rate other than {plan.rule.rate:g}, more --hidden units, or another --seed."


class Predictions(NamedTuple):
    """`truth` and `score` are there if the table has the target column."""

    lines: list[int]
    answers: Array
    probabilities: Array | None
    truth: list[object] | None
    score: Score | None
    notes: list[str]


def predict_table(model: Model, table: Table) -> Predictions:
    layout, fitted = model
    text = {feature.name for feature in layout.features if feature.levels}
    table = table.without_units(
        keep=[at for name, at in layout.match(table).items() if name in text]
    )
    notes = list(table.notes)
    outputs = fitted.outputs(layout.encode(table, notes, {}))
    answers = fitted.targets.decode(outputs)
    chances = fitted.probabilities(outputs) if fitted.gives_probabilities else None
    places, truth, score = layout.match(table), None, None
    if all(name in places for name in layout.targets):
        columns, words = [places[name] for name in layout.targets], answers.dtype.kind == "U"
        y, filled = read_targets(table, columns, as_text=words)
        if filled.any() and (words or y.dtype.kind == "f"):
            truth = [value if has else None for value, has in zip(y.tolist(), filled, strict=True)]
            y, got = y[filled], answers[filled]
            if words:
                y, got = np.char.lower(y), np.char.lower(got)
            score = Score.of(fitted.targets.task, y, got)
    return Predictions(list(table.lines), answers, chances, truth, score, notes)
