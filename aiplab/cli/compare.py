"""`aiplab compare`."""

from typing import Annotated, Any

from aiplab.cli import neural_options as shared
from aiplab.cli.command import Outcome, Seed, command
from aiplab.cli.neural_options import option
from aiplab.errors import InputError


@command
def compare(
    data: shared.Data,
    rule: Annotated[
        list[str] | None, option("NAMES", "Single-layer rules.", "--rule", "--rules")
    ] = None,
    rate: Annotated[
        list[str] | None, option("RATES", "Learning rates.", "--rate", "--rates")
    ] = None,
    hidden: Annotated[
        list[str] | None, option("SIZES", "A network's shape. Repeat for each.")
    ] = None,
    activation: Annotated[list[str] | None, option("NAMES", "Hidden activations.")] = None,
    optimiser: Annotated[
        list[str] | None, option("NAMES", "Optimisers.", "--optimiser", "--optimizer")
    ] = None,
    decay: Annotated[list[str] | None, option("LS", "Weight decays; none unless given.")] = None,
    epochs: shared.Epochs = None,
    target: shared.Target = None,
    ignore: shared.Ignore = None,
    header: shared.Header = None,
    task: shared.Task = None,
    hold_out: shared.HoldOut = None,
    plot: shared.PlotFile = None,
    seed: Seed = 0,
) -> Outcome:
    """Plot rules, rates or network shapes side by side.

    Every combination of the choices is run. With none, the four single-layer rules are compared;
    with any but --rule, networks are.

    \b
    Example:
      aiplab compare and --rule perceptron,delta --rate 0.05,0.5
      aiplab compare moons.csv --hidden 3 --hidden 64,64 --epochs 300
    """
    from aiplab.display.neural import comparison_plots, show_comparison
    from aiplab.display.progress import progress
    from aiplab.neural.comparison import compare_networks, compare_rules
    from aiplab.neural.perceptron import RULES

    layered = hidden or activation or optimiser or decay
    if rule and layered:
        fix = "Compare rules and networks in two runs."
        raise InputError("--rule is for single layers, and goes only with --rate", fix=fix)
    shared.check_outputs(data, plot)
    rates: list[Any] = shared.numbers(",".join(rate) if rate else None, "--rate") or [None]
    table = shared.dataset(data, target, ignore, header, task, hold_out, seed)
    with progress("comparing", 1) as report:
        if rule or not (layered or rate):
            rules = _names(rule) or (["delta"] if table.task == "values" else RULES)
            entries = compare_rules(table, rules, rates, epochs, seed, report)
        else:
            entries = compare_networks(
                table,
                [shared.layer_sizes(sizes) for sizes in hidden or ()] or [None],
                [*_names(activation)] or [None],
                [*_names(optimiser)] or [None],
                rates,
                shared.numbers(",".join(decay or ["0"]), "--decay") or [],
                epochs,
                seed,
                report,
            )
    if plot:
        shared.write_plot(comparison_plots(entries), plot)

    def record() -> dict[str, Any]:
        runs = [
            {
                "name": entry.name,
                "rate": entry.rate,
                "diverged": entry.train is None,
                "best_epoch": entry.best_epoch,
                **shared.scores(entry.train, entry.test),
                "errors": entry.loss,
                "test_errors": entry.test_loss,
                "wrong": entry.wrong,
            }
            for entry in entries
        ]
        return {"runs": runs}

    return Outcome(record, lambda: show_comparison(table, entries))


def _names(lists: list[str] | None) -> list[str]:
    return ",".join(lists or ()).replace(",", " ").split()
