"""Beliefs, paths and models of an HMM, as text, plots and CSV."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from aiplab.display.bayes_numbers import (
    counted,
    from_log,
    print_bars,
    print_columns,
    vector,
)
from aiplab.display.escape import csv_cell
from aiplab.display.plot import Plot, Series, show_plot
from aiplab.probability.distributions import Floats, Ints
from aiplab.probability.hmm.emissions import Discrete, Encoded
from aiplab.probability.hmm.learning import Fit
from aiplab.probability.hmm.model import HMM
from aiplab.probability.hmm.working import Occupancy, Trellis, Working

SHORT = 20  # steps that are shown one by one
FEW = 5  # states whose vectors fit on a line
_POINTS = 2000  # in a plot
_ROWS = 2**14  # of CSV at a time
_LISTED = 16  # states with a bar each


def _seen(model: HMM, observations: Encoded) -> list[str]:
    return [x if isinstance(x, str) else f"{x:.6g}" for x in model.sensor.decode(observations)]


def show_filtering(model: HMM, observations: Encoded, work: Working, before: int = 0) -> None:
    """`before` steps were taken by an earlier command."""
    print(f"States ⟨{', '.join(model.states)}⟩")
    for t, seen in enumerate(_seen(model, observations)):
        print(f"\nStep {before + t + 1}: {seen}")
        verb = "predict" if before + t or model.prior is not None else "start"
        print(f"  {verb:10} {vector(work.predicted[t])}")
        print(f"  weight     × {vector(work.likelihoods[t])}")
        print(f"  normalise  {vector(work.weighted[t])} → {vector(work.filtered[t])}")
    print()


def show_smoothing(model: HMM, observations: Encoded, work: Working, smoothed: Floats) -> None:
    print(f"States ⟨{', '.join(model.states)}⟩; smoothed = α forward × backward\n")
    steps = zip(_seen(model, observations), work.filtered, work.backward, smoothed, strict=True)
    rows = [[str(t), seen, *map(vector, vectors)] for t, (seen, *vectors) in enumerate(steps, 1)]
    header = ["step", "seen", "forward", "backward", "smoothed"]
    if len(model.states) == 2:
        print_columns([header, *rows])
    else:
        for step, seen, *vectors in rows:
            print(f"Step {step}: {seen}")
            print_columns(list(zip(header[2:], vectors, strict=True)))
    print()


def _likeliest(names: Sequence[str], belief: Floats, most: int = 3) -> list[str]:
    best = np.argsort(-belief, kind="stable")[:most]
    return [f"{names[j]} {belief[j]:.3f}" if belief[j] >= 0.0005 else "" for j in best]


def show_likeliest(model: HMM, observations: Encoded, beliefs: Floats, before: int = 0) -> None:
    steps = enumerate(zip(_seen(model, observations), beliefs, strict=True), before + 1)
    rows = [[str(t), seen, *_likeliest(model.states, belief)] for t, (seen, belief) in steps]
    print_columns([["step", "seen", "likeliest", "second", "third"][: len(rows[0])], *rows])
    print()


def show_belief(heading: str, names: Sequence[str], belief: Floats) -> None:
    shown = np.sort(np.argsort(-belief, kind="stable")[:_LISTED])
    print(heading + f" (the likeliest {_LISTED})" * (len(shown) < len(names)))
    print_bars([names[j] for j in shown], belief[shown].tolist())


def show_likelihood(log_likelihood: float, what: str = "observations") -> None:
    print(f"ln P({what}) = {log_likelihood + 0.0:.4f}, P = {from_log(log_likelihood)}")


def show_trellis(model: HMM, observations: Encoded, trellis: Trellis, path: Ints) -> None:
    print("The best path to each state: its probability, and ← where it came from.\n")

    def cell(t: int, j: int) -> str:
        origin = t and trellis.logs[t, j] > -np.inf
        came = f" ← {model.states[trellis.origins[t, j]]}" if origin else ""
        return f"{'*' if path[t] == j else ' '}{from_log(trellis.logs[t, j])}{came}"

    states, seen = range(len(model.states)), _seen(model, observations)
    for top in range(0, len(states), 3):
        group = states[top : top + 3]
        rows = [[str(t + 1), seen[t], *(cell(t, j) for j in group)] for t in range(len(path))]
        print_columns([["step", "seen", *(f" {model.states[j]}" for j in group)], *rows])
        print()


def show_path(model: HMM, path: Ints) -> None:
    if len(path) <= SHORT:
        print(f"Path: {', '.join(model.states[j] for j in path)}")
        return
    ends = [*(np.flatnonzero(np.diff(path))[:8] + 1).tolist(), len(path)]
    runs = [f"{model.states[path[b - 1]]} × {b - a:,}" for a, b in zip([0, *ends], ends[:8])]  # noqa: B905
    print(f"Path: {', '.join(runs[:5])}{', …' * (len(runs) > 5)}")


def show_summary(model: HMM, plot: Plot, summary: Occupancy) -> None:
    show_plot(plot, height=11)
    print(
        f"\n{counted(len(summary.leading), 'step')}, {counted(summary.changes, 'change')} of state"
    )
    show_belief("Share of the steps", model.states, summary.shares)


def belief_plot(title: str, model: HMM, beliefs: Floats, summary: Occupancy) -> Plot:
    """The commonest states. On a long sequence, a point is the mean of a run of steps."""
    shown = [1] if len(model.states) == 2 else np.sort(np.argsort(-summary.shares)[:4]).tolist()
    edges = np.arange(0, len(beliefs), -(-len(beliefs) // 160))
    lengths = np.diff(edges, append=len(beliefs))
    middles = edges + (lengths + 1) / 2
    series = [
        Series(model.states[j], np.add.reduceat(beliefs[:, j], edges) / lengths, middles)
        for j in shown
    ]
    about = f"P({series[0].name})" if len(series) == 1 else "probability"
    about += f", mean of {lengths[0]:,} steps" * bool(lengths[0] > 1)
    steps = (1, max(2, len(beliefs)))
    return Plot(title, series, "step", about, y_range=(0, 1), x_range=steps)


def path_plot(title: str, model: HMM, path: Ints) -> Plot:
    steps = np.arange(0, len(path), -(-len(path) // _POINTS))
    key = ", ".join(f"{j} {name}" for j, name in enumerate(model.states))
    about = key if len(model.states) <= FEW else "state, by number from 0"
    series = Series("state", path[steps], steps + 1)
    return Plot(title, [series], "step", about, y_range=(0, max(1, len(model.states) - 1)))


def show_forecast(model: HMM, beliefs: Floats, expected: dict[str, Floats], before: int) -> None:
    if 1 < len(beliefs) <= SHORT and max(len(model.states), len(expected)) <= 3:
        columns = np.column_stack(list(expected.values()))
        rows = [
            [str(before + k), vector(belief), f"⟨{', '.join(f'{x:.3f}' for x in seen)}⟩"]
            for k, (belief, seen) in enumerate(zip(beliefs, columns, strict=True), 1)
        ]
        header = ["step", *(f"⟨{', '.join(names)}⟩" for names in (model.states, expected))]
        print_columns([header, *rows])
        print()
    step = f"at step {before + len(beliefs):,}, {len(beliefs):,} ahead"
    show_belief(f"The state {step}", model.states, beliefs[-1])
    last = np.array([values[-1] for values in expected.values()])
    if isinstance(model.sensor, Discrete):
        show_belief(f"The observation {step}", list(expected), last)
    else:
        print(f"The observation {step}: mean {last[0]:.4g}, sd {last[1]:.4g}")


def show_fit(fit: Fit, lengths: Sequence[int], counting: bool) -> None:
    data = f"{counted(sum(lengths), 'step')} in {counted(len(lengths), 'sequence')}"
    if counting:
        print(f"Counted {data}.")
    else:
        show_plot(Plot("Baum-Welch", [Series("", fit.history[1:])], "iteration", "ln P"), height=8)
        verdict = "Converged" if fit.converged else "Not converged"
        print(f"\n{verdict} after {counted(len(fit.history) - 1, 'iteration')}, on {data}.")
        if len(fit.runs) > 1:
            low, high = min(fit.runs), max(fit.runs)
            print(f"The {len(fit.runs)} runs ended between {low:.2f} and {high:.2f}.")
    show_likelihood(fit.log_likelihood)
    show_model(fit.model)


def _entry(p: float) -> str:
    return f"{p:.4f}" if p else "0"


def show_model(model: HMM) -> None:
    def matrix(heading: str, columns: Sequence[str], values: Floats, write: Any = _entry) -> None:
        print()
        if max(values.shape) > 9:
            print(f"{heading}: {values.shape[0]} × {values.shape[1]} numbers; --save keeps them")
            return
        rows = [[name, *map(write, row)] for name, row in zip(model.states, values, strict=True)]
        print_columns([[heading, *columns], *rows], indent=0)

    matrix("start", [""], model.start[:, None])
    matrix("transition", model.states, model.transition)
    if isinstance(model.sensor, Discrete):
        matrix("emission", model.sensor.symbols.all, model.sensor.table)
    else:
        both = np.column_stack([model.sensor.mean, model.sensor.sd])
        matrix("emission", ["mean", "sd"], both, "{:.4g}".format)


def csv_header(model: HMM, path: bool = False, observed: bool = True) -> str:
    names = ["state"] if path else [f"P({name})" for name in model.states]
    return ",".join(map(csv_cell, ["step", *["observation"] * observed, *names])) + "\n"


def csv_rows(
    model: HMM, observations: Encoded | None, result: Floats | Ints, before: int = 0
) -> Iterator[str]:
    """The rows of a path or of beliefs, in blocks."""
    states = [csv_cell(name) for name in model.states]
    symbols = model.sensor.symbols.all if isinstance(model.sensor, Discrete) else ()
    spelt = {name: csv_cell(name) for name in symbols}
    form = "%d" + ",%s" * (observations is not None)
    form += ",%s\n" if result.ndim == 1 else ",%.9g" * len(states) + "\n"
    for lo in range(0, len(result), _ROWS):
        block = result[lo : lo + _ROWS]
        columns: list[Any] = [range(before + lo + 1, before + lo + len(block) + 1)]
        if observations is not None:
            seen = model.sensor.decode(observations[lo : lo + _ROWS])
            columns.append(map(spelt.get, seen, seen))
        columns += (
            [map(states.__getitem__, block.tolist())] if block.ndim == 1 else block.T.tolist()
        )
        yield "".join(map(form.__mod__, zip(*columns, strict=True)))
