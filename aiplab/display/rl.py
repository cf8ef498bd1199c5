"""Solutions, sweeps and learning runs as terminal text, and their learning curves."""

from collections.abc import Sequence

import numpy as np
from rich.table import Table

from aiplab.display.console import console
from aiplab.display.escape import plain
from aiplab.display.plot import Plot, Series, show_plot
from aiplab.display.rl_grid import counted, number, show_world
from aiplab.rl import Range, Run, Solution, Summary, World
from aiplab.rl.runs import Point


def show_heading(world: World) -> None:
    size = f"{counted(len(world), 'state')}, {counted(len(world.actions), 'action')}"
    console().print(f"{plain(world.name)}: {size}, discount {world.discount:.12g}\n", style="bold")


def show_solution(solution: Solution) -> None:
    out, world = console(), solution.world
    show_world(world, solution.policy, solution.utilities)
    work = [counted(solution.sweeps, "sweep")] * (solution.sweeps > 0)
    work += [counted(solution.evaluations, "exact evaluation")] * (solution.evaluations > 0)
    out.print(f"\nU(start) = {number(solution.value)}", style="bold")
    out.print(f"{solution.method.title()} iteration took {' and '.join(work)}.")
    out.print(f"It chose among {_policies(world)}.")


def _policies(world: World) -> str:
    choices = [(base, power) for base, power in world.choices.items() if base > 1]
    powers = " × ".join(f"{base}^{power}" if power > 1 else f"{base}" for base, power in choices)
    count = world.policy_count
    if count is None:
        return f"{powers} policies"
    return f"{powers} = {count:,} policies" if powers else "1 policy"


def show_ranges(world: World, ranges: Sequence[Range]) -> None:
    out = console()
    places = 4 if all(part.high - part.low > 2e-4 for part in ranges) else 8
    for part in ranges:
        out.print(
            f"step from {number(part.low, places)} to {number(part.high, places)}", style="bold"
        )
        if part.policy is None:
            out.print(" The utilities are unbounded.")
        else:
            show_world(world, part.policy)
        out.print()
    changes = ", ".join(number(part.low, places) for part in ranges[1:])
    out.print(
        f"The best policy changes at {changes}." if changes else "One policy is best throughout."
    )


def show_run(run: Run) -> None:
    out, tally = console(), run.tally
    out.print(
        f"{_capital(run.title)}, seed {run.seed}: {counted(tally.steps, 'step')}, "
        f"{counted(tally.episodes, 'episode')}, {tally.goals:,} to the goal\n"
    )
    show_world(run.world, run.policy, run.utilities, run.exact)
    _show_curves(learning_curves(run.solution, {run.title: run.curve}, run.passive))
    exact = number(run.world.at_start(run.exact))
    out.print(f"\nU(start)       {number(run.estimate)} learnt, {exact} exact")
    out.print(f"Utility error  {number(run.error)} (root mean square over the states it knows)")
    out.print(
        f"Policy's worth {number(run.value)} in truth; the best policy's is "
        f"{number(run.solution.value)}",
        style="bold",
    )


def show_comparison(solution: Solution, summaries: Sequence[Summary], passive: bool) -> None:
    table = Table("agent", box=None, padding=(0, 1, 0, 0))
    for name in ("steps", "U(start) learnt", "utility error", "policy's worth"):
        table.add_column(name, justify="right")
    for summary in summaries:
        mean, spread = summary.mean, summary.spread
        pairs = [(getattr(mean, n), getattr(spread, n)) for n in ("estimate", "error", "value")]
        figures = [number(m, 3) + (f" ± {number(s, 3)}" if s >= 0 else "") for m, s in pairs]
        table.add_row(summary.title, f"{mean.steps:,}", *figures)
    out = console()
    out.print(table)
    out.print(f"\nMeans ± standard deviations over {counted(len(summaries[0].seeds), 'seed')}.")
    out.print(f"The best policy is worth {number(solution.value)}.")
    _show_curves(learning_curves(solution, {s.title: s.curve for s in summaries}, passive))


def learning_curves(
    solution: Solution, curves: dict[str, list[Point]], passive: bool
) -> list[Plot]:
    def series(field: str) -> list[Series]:
        return [
            Series(
                name,
                np.round([getattr(point, field) for point in curve], 9),
                np.log10([point.steps for point in curve]),
            )
            for name, curve in curves.items()
        ]

    errors, across = series("error"), "steps, as a power of 10"
    exact = any((line.coordinates()[1] == 0).any() for line in errors)
    plots = [Plot("Utility error", errors, across, log_y=not exact)]
    if not passive:
        title = f"True worth of the policy; the best is {number(solution.value)}"
        values = np.array([point.value for curve in curves.values() for point in curve])
        # The first policies can be so bad that the rest of the curve would be a flat line.
        low = min(
            np.quantile(values[np.isfinite(values)], 0.15) if np.isfinite(values).any() else np.inf,
            *(curve[-1].value for curve in curves.values()),
        )
        margin = (solution.value - low) / 50
        limits = (low - margin, solution.value + 1e-9) if 1e-9 < margin < np.inf else None
        plots.append(Plot(title, series("value"), across, y_range=limits))
    return plots


def _show_curves(plots: list[Plot]) -> None:
    for plot in plots:
        if any(np.isfinite(series.coordinates()[1]).sum() > 1 for series in plot.series):
            console().print()
            show_plot(plot, height=7)


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
