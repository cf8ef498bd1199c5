"""`aiplab backprop` and `aiplab predict`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from aiplab.cli import neural_options as shared
from aiplab.cli import session
from aiplab.cli.command import Outcome, Seed, Status, command, note
from aiplab.cli.neural_options import Form, option, switch
from aiplab.errors import InputError
from aiplab.files import locate

if TYPE_CHECKING:
    from aiplab.neural.experiment import Model, Run

TRACE_STEPS = 4


@command
def backprop(
    data: shared.Data,
    hidden: Annotated[
        str | None, option("SIZES", "Hidden layers, such as 8,4; 0 for none.")
    ] = None,
    activation: Annotated[
        str | None, option("NAME", "Hidden units: sigmoid, tanh, relu or linear.")
    ] = None,
    output: Annotated[str | None, option("NAME", "Output units: any of those, or softmax.")] = None,
    loss: Annotated[str | None, option("NAME", "squared or cross-entropy.")] = None,
    textbook: Annotated[
        bool | None,
        switch(
            "Sigmoid, squared error, one pattern at a time; or ReLU and Adam.",
            "--textbook/--practical",
        ),
    ] = None,
    optimiser: Annotated[
        str | None,
        option(
            "NAME", "sgd, momentum or adam. --rate alone means sgd.", "--optimiser", "--optimizer"
        ),
    ] = None,
    rate: shared.Rate = None,
    momentum: Annotated[float | None, option("A", "The share of the last move to repeat.")] = None,
    batch: Annotated[int | None, option("N", "Rows per update.")] = None,
    decay: Annotated[float | None, option("L", "Weight decay λ.")] = None,
    epochs: shared.Epochs = None,
    tolerance: shared.Tolerance = None,
    early_stopping: Annotated[
        bool, switch("Stop when the loss on validation rows stops falling.", "--early-stopping")
    ] = False,
    patience: Annotated[int | None, option("N", "Epochs to wait for the loss to fall.")] = None,
    init: Annotated[
        str | None, option("FILE", "Start from a list of weights or a saved model.")
    ] = None,
    weights: Annotated[
        str | None,
        option("W,…", "Starting weights: each unit's, then its bias.", "--weights", "-w"),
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
    save: Annotated[str | None, option("FILE", "Save the network for `predict`.")] = None,
    plot: shared.PlotFile = None,
    seed: Seed = 0,
) -> Outcome:
    """Train a layered network by back-propagation.

    Truth tables, and runs from given weights, take the textbook form. Real tables are scaled,
    have a fifth of their rows held out, and take the practical form.

    \b
    Example:
      aiplab backprop xor --hidden 2 --trace
      aiplab backprop fruit.csv --save fruit.json
    """
    from aiplab.display import neural as display
    from aiplab.display.progress import progress
    from aiplab.neural import MLP
    from aiplab.neural.experiment import Model, run_backprop
    from aiplab.neural.model_file import load_start, save_model

    shared.check_outputs(data, plot, save)
    if init and weights:
        raise InputError("give --init or --weights, not both")
    given: Model | list[float] | None = shared.numbers(weights, "--weights")
    if init:
        given = _last_model() if init == "_" else load_start(locate(init))
    earlier = given if isinstance(given, Model) else None
    mlp = MLP(
        shared.layer_sizes(hidden),
        activation,
        rate,
        batch,
        epochs,
        seed,
        optimiser=optimiser,
        momentum=momentum,
        decay=decay,
        loss=loss,
        output=output,
        tolerance=tolerance,
        early_stopping=early_stopping,
        patience=patience,
        scale=scale,
        textbook=textbook,
        weights=given if isinstance(given, list) else None,
    )
    if earlier:
        if target or ignore or task or scale is not None:
            raise InputError("a saved model keeps its own columns, task and scaling")
        task = "regress" if earlier.fitted.targets.task == "values" else "classify"
    layout, start = earlier or (None, None)
    table = shared.dataset(data, target, ignore, header, task, hold_out, seed, layout)
    if earlier and len(table.test):
        note("the held-out score is fair only if the starting network never learnt from those rows")
    steps = trace_steps or (TRACE_STEPS if len(table.x) <= 64 else 1) * (trace or form != Form.text)
    with progress("training", 1) as report:
        run = run_backprop(table, mlp, start, steps, report)
    if run.model:
        session.current().kept["network"] = run.model
        if save:
            save_model(run.model, save)
            note(f"saved the network to {save}")
    elif save:
        note(f"did not save to {save}, as training diverged")
    if plot:
        shared.write_plot(display.learning_curves(run), plot)

    def show() -> None:
        if run.history.steps:
            from aiplab.display.neural_trace import show_backprop_trace

            show_backprop_trace(run, form, display.backprop_summary(run))
        if form == Form.text or not run.history.steps:
            display.show_run(run)

    return Outcome(lambda: _record(run), show, Status.YES if run.history.converged else Status.NO)


def _record(run: "Run") -> dict[str, Any]:
    from aiplab.neural.model_file import layers_of

    history, plan = run.history, run.plan
    fields = {"converged": history.converged, "epochs": history.epochs, "stop": history.stop}
    fields |= shared.scores(run.train, run.test)
    fields |= {"sizes": plan.sizes, "activation": plan.activation, "output": plan.output}
    fields |= plan.rule._asdict() | {"inputs": run.data.layout.inputs, "errors": history.loss}
    optional = {
        "test_errors": history.test_loss,
        "validation_errors": history.validation_loss,
        "best_epoch": history.best_epoch,
        "advice": run.advice,
    }
    fields |= {name: value for name, value in optional.items() if value}
    if run.model is None:
        return fields
    _, network, targets = run.model.fitted
    if run.confusion is not None:
        fields |= {"labels": targets.labels.tolist(), "confusion": run.confusion.tolist()}
    if len(network.weights) <= 1000 or history.steps:
        fields["layers"] = layers_of(network)
    if history.steps:
        fields["trace"] = [
            {
                "epoch": step.epoch,
                "inputs": step.outputs[0].tolist(),
                "targets": step.targets.tolist(),
                "nets": [layer.tolist() for layer in step.nets[1:]],
                "outputs": [layer.tolist() for layer in step.outputs[1:]],
                "error": step.error,
                "deltas": [layer.tolist() for layer in step.deltas[1:]],
                "layers": layers_of(network, step.after),
            }
            for step in history.steps
        ]
    return fields


def _last_model() -> "Model":
    model: Model | None = session.current().kept.get("network")
    if model is None:
        fix = "Name a file that `aiplab backprop DATA --save FILE` wrote, and then the data."
        raise InputError("no network has been trained or loaded yet", fix=fix)
    return model


@command
def predict(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A saved network, or _ for the last one.")
    ],
    data: Annotated[
        str | None,
        typer.Argument(metavar="DATA", help="A table file, a gate, or one row such as 1,0."),
    ] = None,
    header: shared.Header = None,
    csv: Annotated[bool, switch("Print CSV.", "--csv")] = False,
) -> Outcome:
    """Apply a trained network to new rows.

    Columns are matched by name, or by position if there is no header.

    \b
    Example:
      aiplab backprop xor --save xor.json
      aiplab predict xor.json 1,0
    """
    from aiplab.display.neural import show_predictions
    from aiplab.neural.dataset import open_rows
    from aiplab.neural.experiment import predict_table
    from aiplab.neural.model_file import load_model

    if data is None:
        model, data = "_", model
    network = _last_model() if model == "_" else load_model(locate(model))
    result = predict_table(network, open_rows(data, network.layout, header))
    session.current().kept["network"] = network
    shared.tell(result.notes)

    def record() -> dict[str, Any]:
        fields: dict[str, Any] = {"predictions": result.answers.tolist(), "lines": result.lines}
        if result.probabilities is not None:
            fields["labels"] = network.fitted.targets.labels.tolist()
            fields["probabilities"] = result.probabilities.tolist()
        return fields | (shared.scores(result.score, None) if result.score else {})

    return Outcome(record, lambda: show_predictions(network, result, csv))
