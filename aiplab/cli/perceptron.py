"""`aiplab perceptron`."""

from typing import Annotated, Any

from aiplab.cli import neural_options as shared
from aiplab.cli.command import Outcome, Seed, Status, command, note
from aiplab.cli.neural_options import Form, option, switch
from aiplab.errors import InputError

TRACE_ROWS = 100


@command
def perceptron(
    data: shared.Data,
    rule: Annotated[
        str, option("NAME", "perceptron (the default), hebb, delta or sigmoid.")
    ] = "perceptron",
    rate: shared.Rate = None,
    epochs: shared.Epochs = None,
    tolerance: shared.Tolerance = None,
    weights: Annotated[
        str | None, option("W,…", "Starting weights, the bias last; else zeros.", "--weights", "-w")
    ] = None,
    bias: Annotated[float | None, option("B", "The starting bias, if --weights has none.")] = None,
    bipolar: Annotated[
        bool | None, switch("Use -1 and 1 for false and true; Hebb does.", "--bipolar/--binary")
    ] = None,
    trace: shared.Trace = False,
    trace_steps: shared.TraceSteps = None,
    form: shared.Format = Form.text,
    target: shared.Target = None,
    ignore: shared.Ignore = None,
    header: shared.Header = None,
    task: shared.Task = None,
    hold_out: shared.HoldOut = None,
    scale: shared.Scale = None,
    plot: shared.PlotFile = None,
    seed: Seed = 0,
) -> Outcome:
    """Train one layer by the Hebb, perceptron, delta or sigmoid-gradient rule.

    \b
    Example:
      aiplab perceptron and --trace
      aiplab perceptron or --rule delta --rate 0.1 --weights 0.3,-0.1,0
    """
    from aiplab.display import neural as display
    from aiplab.display.progress import progress
    from aiplab.neural.perceptron import train_perceptron

    shared.check_outputs(data, plot)
    table = shared.dataset(data, target, ignore, header, task, hold_out, seed)
    start = shared.numbers(weights, "--weights")
    if bias is not None:
        if start is not None and len(start) != table.x.shape[1]:
            raise InputError(
                f"with --bias, --weights needs {table.x.shape[1]} numbers, one per input"
            )
        start = [*(start or [0.0] * table.x.shape[1]), bias]
    steps = trace_steps or TRACE_ROWS * (trace or form != Form.text)
    with progress("training", 1) as report:
        model = train_perceptron(
            table, rule, rate, epochs, start, bipolar, scale, tolerance, seed, steps, report
        )
    finite = model.stop != "diverged"
    train = model.score(*table.training) if finite else None
    test = model.score(*table.held_out) if finite and table.held_out else None
    summary = display.perceptron_summary(table, model, train, test)
    if 0 < steps < model.epochs * len(table.train) and not trace_steps:
        note(f"the trace shows the first {steps} rows presented; --trace-steps shows more")
    if plot:
        shared.write_plot(display.perceptron_plot(table, model), plot)

    def record() -> dict[str, Any]:
        fields = {"converged": model.converged, "epochs": model.epochs, "stop": model.stop}
        fields |= shared.scores(train, test) | {"rule": model.rule, "rate": model.rate}
        fields |= {"inputs": table.layout.inputs, "errors": model.errors}
        if finite:
            units = model.weights[0] if len(model.weights) == 1 else model.weights
            fields |= {"weights": units[..., :-1].tolist(), "bias": units[..., -1].tolist()}
        else:
            fields["advice"] = summary[-1]
        if steps:
            fields["trace"] = [
                line._asdict()
                | {"x": line.x[:-1].tolist(), "change": line.change.tolist(), "w": line.w.tolist()}
                for line in model.trace
            ]
        return fields

    def show() -> None:
        if steps:
            from aiplab.display.neural_trace import show_perceptron_trace

            show_perceptron_trace(model, form, summary)
        if form == Form.text:
            display.show_perceptron(table, model, summary)

    return Outcome(record, show, Status.YES if model.converged else Status.NO)
