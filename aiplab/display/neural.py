"""What a training run came to: verdict, scores, curves, boundary and confusion matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from aiplab.display import escape
from aiplab.display.neural_text import number, print_table, print_wrapped
from aiplab.display.neural_units import linear_form
from aiplab.display.plot import Plot, Series, show_plot
from aiplab.neural.coding import Score
from aiplab.neural.comparison import Entry
from aiplab.neural.dataset import Dataset
from aiplab.neural.experiment import Model, Predictions, Run
from aiplab.neural.perceptron import Perceptron

_MATRIX = 20  # with more classes, the most common confusions are listed
_WHY = {
    "clean": "no weight changed in the last one",
    "correct": "every training row is now answered rightly",
    "tolerance": "the error is below the tolerance",
    "settled": "the error has stopped falling",
}


def _verdict(stop: str, epochs: int, best_epoch: int = 0) -> str:
    taken = f"{epochs:,} epoch{'s' * (epochs != 1)}"
    if stop == "diverged":
        return f"Diverged in epoch {epochs:,}: the error kept growing."
    if stop == "stalled":
        return f"Not converged: after {taken} the error is stuck, no better than guessing."
    kept = f" Kept the weights of epoch {best_epoch:,}, the best on validation." * bool(best_epoch)
    if stop == "limit":
        return f"Not converged within the limit of {taken}.{kept}"
    if stop == "early":
        return f"Stopped early after {taken}.{kept}"
    return f"Converged after {taken}: {_WHY[stop]}.{kept}"


def _score(score: Score | None) -> str:
    if score is None:
        return "-"
    if score.accuracy is not None:
        return f"{score.accuracy:.1%} ({round(score.accuracy * score.rows):,} of {score.rows:,})"
    return f"RMSE {number(score.rmse, 4)}" + ("" if score.r2 is None else f", R² {score.r2:.3f}")


def _scores(train: Score | None, test: Score | None) -> list[str]:
    if train is None:
        return []
    lead = "Fit" if train.accuracy is None else "Accuracy"
    held = f"; held out {_score(test)}" if test else ""
    return [f"{lead}: training {_score(train)}{held}."]


def _rows(data: Dataset, scaled: bool) -> str:
    held = f"{len(data.test):,} held out" if len(data.test) else "none held out"
    scaling = "scaled" if scaled else "not scaled"
    target = ", ".join(data.layout.targets)
    rows = f"{len(data.x):,} row{'s' * (len(data.x) > 1)}"
    return f"{data.name}: target {target}; {rows}, {held}; inputs {scaling}."


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    return number(value) if isinstance(value, float) else "" if value is None else str(value)


def backprop_summary(run: Run) -> list[str]:
    plan, rule, history = run.plan, run.plan.rule, run.history
    hidden = f"{plan.activation} hidden units, " * (len(plan.sizes) > 2)
    error = "half squared error" if rule.loss == "squared" else rule.loss
    method = [
        "Adam" if rule.optimiser == "adam" else "Gradient descent",
        f"η = {rule.rate:g}",
        *[f"momentum {rule.momentum:g}"] * bool(rule.momentum),
        *[f"weight decay {rule.decay:.3g}"] * bool(rule.decay),
        "one pattern at a time" if rule.batch == 1 else f"batches of {rule.batch}",
    ]
    measure = "E" if plan.textbook else "Mean loss"
    goal = f" (tolerance {plan.tolerance:g})" if plan.tolerance else ""
    final = [f"{measure} in the last epoch: {number(history.loss[-1])}{goal}."] if run.model else []
    return [
        *([_rows(run.data, run.model.fitted.scaling.changes)] if run.model else []),
        f"A {'-'.join(map(str, plan.sizes))} network: {hidden}{plan.output} output, {error}.",
        ", ".join(method) + ".",
        _verdict(history.stop, history.epochs, history.best_epoch),
        *final,
        *[run.advice] * bool(run.advice),
        *_scores(run.train, run.test),
    ]


def learning_curves(run: Run) -> Plot:
    history = run.history
    curves = {
        "training": history.loss,
        "validation": history.validation_loss,
        "held out": history.test_loss,
    }
    series = [Series(name, curve) for name, curve in curves.items() if curve]
    return Plot("Learning curve", series, "epoch", "E" if run.plan.textbook else "loss", log_y=True)


def _print_summary(lines: Sequence[str]) -> None:
    for line in lines:
        verdict = line.startswith(("Converged", "Not converged", "Diverged", "Stopped"))
        print_wrapped(line, style="bold" if verdict else "")


def show_run(run: Run) -> None:
    if run.model and len(run.history.loss) > 2:
        show_plot(learning_curves(run), 10)
        print()
    if run.model and run.outputs is not None and run.answers is not None:
        columns = (
            run.data.x.tolist(),
            run.data.y.tolist(),
            run.outputs.round(4).tolist(),
            run.answers.tolist(),
        )
        inputs = run.data.layout.inputs[:6]
        rows = [list(map(_cell, [*x[:6], *rest])) for x, *rest in zip(*columns, strict=True)]
        print_table([*inputs, " ".join(run.data.layout.targets), "output", "answer"], rows)
        print()
    elif run.model and run.confusion is not None:
        _show_confusion(run, [_cell(label) for label in run.model.fitted.targets.labels.tolist()])
        print()
    if run.model and run.plan.textbook and len(run.model.fitted.network.weights) <= 40:
        layers = run.model.fitted.network.layers()
        rows = [
            [str(layer), str(unit), " ".join(map(number, w)), number(b)]
            for layer, (weights, biases) in enumerate(layers, 1)
            for unit, (w, b) in enumerate(zip(weights, biases, strict=True), 1)
        ]
        print_table(["layer", "unit", "weights", "bias"], rows, left=3)
        print()
    _print_summary(backprop_summary(run))


def _show_confusion(run: Run, labels: list[str]) -> None:
    assert run.confusion is not None
    rows = "held-out" if run.test else "training"
    if len(labels) > _MATRIX:
        errors = run.confusion * (1 - np.eye(len(labels), dtype=int))
        worst = [divmod(int(at), len(labels)) for at in np.argsort(-errors, axis=None)[:10]]
        pairs = [[labels[i], labels[j], str(errors[i, j])] for i, j in worst if errors[i, j]]
        print_table(["true", "taken for", f"{rows} rows"], pairs, left=2)
        return
    head = labels
    if sum(len(label) + 2 for label in labels) + max(map(len, labels)) > 76:
        head = [f"({i})" for i in range(1, len(labels) + 1)]
        labels = [f"{key} {label}" for key, label in zip(head, labels, strict=True)]
    print_wrapped(f"Confusion matrix of the {rows} rows (down: true; across: predicted)")
    counts = zip(labels, run.confusion.tolist(), strict=True)
    print_table(["", *head], [[label, *map(str, row)] for label, row in counts], left=1)


def perceptron_summary(
    data: Dataset, model: Perceptron, train: Score | None, test: Score | None
) -> list[str]:
    coding = "; bipolar inputs" * model.bipolar_inputs + "; targets -1 and 1" * (
        model.targets.low < 0
    )
    lines = [
        _rows(data, model.scaling.changes and not model.bipolar_inputs),
        f"The {model.rule} rule, η = {model.rate:g}{coding}.",
        _verdict(model.stop, model.epochs),
    ]
    if model.stop == "diverged":
        return [*lines, f"Try a lower --rate, such as {model.rate / 10:.3g}, or --scale."]
    if model.repeats and not model.converged:
        first, again = model.repeats
        lines.append(
            f"Epochs {first} and {again} ended with the same weights, so more would not help."
        )
    for unit, weights in enumerate(model.weights[:_MATRIX]):
        name = (
            f"{_cell(model.targets.labels[unit].item())}: " if len(model.targets.labels) > 2 else ""
        )
        listed = ", ".join(map(number, weights[:-1][:12])) + ", …" * (len(weights) > 13)
        lines.append(f"{name}w = ({listed}), b = {number(weights[-1])}")
    if model.weights.shape == (1, 3) and data.task == "classes" and model.weights[0, :2].any():
        *slopes, offset = model.boundaries()[0].tolist()
        lines.append(f"Boundary: {linear_form(slopes, data.layout.inputs, offset)} = 0")
    return lines + _scores(train, test)


def perceptron_plot(data: Dataset, model: Perceptron) -> Plot:
    """With two inputs, the decision boundary; otherwise the learning curve."""
    if data.x.shape[1] != 2 or data.task != "classes" or model.stop == "diverged":
        return Plot("Learning curve", [Series("training", model.errors)], "epoch", "E")
    x = model.scaling.apply(data.x) if model.bipolar_inputs else data.x
    pad = np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1) * (0.25 if len(x) < 20 else 0.05)
    (left, low), (right, high) = x.min(axis=0) - pad, x.max(axis=0) + pad
    labels = [_cell(label) for label in model.targets.labels.tolist()]
    lines, series = model.boundaries(), []
    for unit, (a, b, c) in enumerate(lines):
        name = "boundary" if len(lines) == 1 else f"{labels[unit]} or not"
        across, up = np.array([left, right]), np.array([low, high])
        # Solve for the axis along which the line moves less, which is never a division by 0.
        if abs(b) * (high - low) > abs(a) * (right - left):
            series.append(Series(name, -(a * across + c) / b, across, marker="."))
        elif a:
            series.append(Series(name, up, -(b * up + c) / a, marker="."))
    for code, label in enumerate(model.targets.labels):
        points = x[data.y == label]
        name, marker = f"{data.layout.targets[0]} = {labels[code]}", "ox+*#@%&"[code % 8]
        series.append(Series(name, points[:, 1], points[:, 0], points=True, marker=marker))
    first, second = data.layout.inputs
    return Plot("Decision boundary", series, first, second, False, (low, high), (left, right))


def show_perceptron(data: Dataset, model: Perceptron, summary: Sequence[str]) -> None:
    if model.stop != "diverged" and (model.epochs > 2 or data.x.shape[1] == 2):
        show_plot(perceptron_plot(data, model), 13)
        print()
    _print_summary(summary)


def prediction_table(model: Model, result: Predictions) -> tuple[list[str], list[list[str]]]:
    names, count = model.layout.targets, len(result.lines)
    columns = {"line": result.lines}
    for name, answers in zip(names, result.answers.reshape(count, -1).T.tolist(), strict=True):
        columns[f"predicted {name}"] = answers
    if result.probabilities is not None and len(names) == 1:
        columns["probability"] = result.probabilities.max(axis=1).round(4).tolist()
    head, cells = list(columns), [list(map(_cell, column)) for column in columns.values()]
    if result.truth:
        head.append(f"true {' '.join(names)}")
        cells.append(list(map(_cell, result.truth)))
    return head, [list(row) for row in zip(*cells, strict=True)]


def show_predictions(model: Model, result: Predictions, as_csv: bool) -> None:
    head, rows = prediction_table(model, result)
    if as_csv:
        print("\n".join(",".join(map(escape.csv_cell, row)) for row in (head, *rows)))
        return
    print_table(head, rows)
    if result.score:
        lead = "Fit" if result.score.accuracy is None else "Accuracy"
        print_wrapped(f"\n{lead}: {_score(result.score)}.", style="bold")


def comparison_plots(entries: Sequence[Entry]) -> list[Plot]:
    if any(entry.wrong for entry in entries):
        series = [Series(entry.name, 100 * np.array(entry.wrong)) for entry in entries]
        return [Plot("Training rows answered wrongly", series, "epoch", "%")]
    # A run that diverged would flatten all the others.
    drawn = [entry for entry in entries if entry.train] or entries
    training = [Series(entry.name, entry.loss) for entry in drawn]
    held = [Series(entry.name, entry.test_loss) for entry in drawn if entry.test_loss]
    if held and len(drawn) <= 3:
        pairs = zip(training, held, strict=True)
        both = [
            s
            for a, b in pairs
            for s in (a._replace(name=f"{a.name} training"), b._replace(name=f"{b.name} held out"))
        ]
        return [Plot("Learning curves", both, "epoch", "loss", log_y=True)]
    plots = [Plot("Training rows", training, "epoch", "loss", log_y=True)]
    return plots + [Plot("Held-out rows", held, "epoch", "loss", log_y=True)] * bool(held)


def show_comparison(data: Dataset, entries: Sequence[Entry]) -> None:
    for plot in comparison_plots(entries):
        show_plot(plot, 14)
        print()
    head = ["run", "last loss", "training", *["held out"] * bool(len(data.test))]
    best = "best epoch" if any(entry.test_loss for entry in entries) else "all right in epoch"
    dated = any(entry.best_epoch for entry in entries)
    rows = [
        [entry.name, number(entry.loss[-1], 4) if entry.train else "diverged"]
        + [_score(entry.train), _score(entry.test)][: len(head) - 2]
        + [str(entry.best_epoch or "-")] * dated
        for entry in entries
    ]
    print_table(head + [best] * dated, rows, left=1)
