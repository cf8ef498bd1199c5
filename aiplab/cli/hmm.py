"""`aiplab hmm`: inference and learning in hidden Markov models."""

import copy
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aiplab.cli import hmm_learn, session
from aiplab.cli.command import AsJson, Outcome, Seed, command, group, note
from aiplab.cli.hmm_learn import Column, Words
from aiplab.cli.hmm_output import csv_lines, export, shows_working, stream
from aiplab.errors import InputError
from aiplab.probability.warm import expect_one_job

if TYPE_CHECKING:
    from aiplab.display.plot import Plot
    from aiplab.probability.hmm.model import HMM, Filter

hmm = group(
    """Hidden Markov models: filter, predict, smooth, decode, learn and sample.

    \b
    A model is a TOML file:
      states = ["rain", "dry"]
      observations = ["umbrella", "none"]
      prior = [0.5, 0.5]                     # or start, at the first step
      transition = [[0.7, 0.3], [0.3, 0.7]]  # row: from
      emission = [[0.9, 0.1], [0.2, 0.8]]    # or mean = [...] and sd = [...]

    \b
    Example:
      aiplab hmm filter umbrella.toml umbrella umbrella
    """,
    callback=expect_one_job,
)
# An observation may be a negative number.
_SETTINGS = {"ignore_unknown_options": True}

Model = Annotated[str, typer.Argument(help="A TOML file, or _ for the last model.")]
File = Annotated[
    str | None, typer.Option("--file", metavar="FILE", help="Observations; - is standard input.")
]
Csv = Annotated[
    str | None, typer.Option("--csv", metavar="FILE", help="Write every step; - prints them.")
]
PlotFile = Annotated[
    Path | None, typer.Option("--plot", metavar="FILE", help="Save a plot, as .png or .svg.")
]
Trace = Annotated[bool, typer.Option("--trace", help="Show the working, even if it is long.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from the last filter (in the REPL).")]


@hmm.command("filter", context_settings=_SETTINGS)
@command
def filter_(
    model: Model,
    observations: Words = None,
    file: File = None,
    column: Column = None,
    trace: Trace = False,
    last: Annotated[bool, typer.Option("--last", help="Give only the last belief.")] = False,
    resume: Resume = False,
    csv: Csv = None,
    plot: PlotFile = None,
    as_json: AsJson = False,
) -> Outcome:
    """The belief at each step, given the observations so far.

    From standard input it streams in constant memory, and prints CSV as observations arrive.

    \b
    Example:
      aiplab hmm filter umbrella.toml umbrella umbrella
      aiplab hmm filter corridor.toml door wall wall door
    """
    from aiplab.cli import hmm_input
    from aiplab.display import hmm as display
    from aiplab.probability.hmm.working import occupancy, working

    loaded = _load(model, plot)
    tracker = _tracker(loaded, resume)
    before, log_start = tracker.steps, tracker.log_predicted
    piped = hmm_input.source(observations or [], file) == "-"
    keeps_steps = trace or plot or csv not in (None, "-") or (as_json and not last)

    def ending() -> dict[str, Any]:
        assert tracker.belief is not None
        return {
            "states": list(loaded.states),
            "steps": tracker.steps,
            "posterior": dict(zip(loaded.states, tracker.belief.tolist(), strict=True)),
            "log_likelihood": tracker.log_likelihood,
        }

    def show_ending() -> None:
        assert tracker.belief is not None
        display.show_belief(f"The belief at step {tracker.steps:,}", loaded.states, tracker.belief)
        display.show_likelihood(tracker.log_likelihood)

    if piped and not keeps_steps:
        stream(tracker, column, quiet=last)
        return Outcome(ending, show_ending if last else lambda: None)
    seen = hmm_input.read_sequence(loaded, observations or [], file, column)
    if last and not (plot or csv):
        session.current().kept["hmm belief"] = tracker.skim(seen)
        return Outcome(ending, show_ending)
    beliefs = tracker.update(seen)
    session.current().kept["hmm belief"] = tracker

    def picture() -> "Plot":
        summary = occupancy(beliefs, len(loaded.states))
        return display.belief_plot("Filtered", loaded, beliefs, summary)

    def show() -> None:
        if shows_working(loaded, seen, trace):
            display.show_filtering(loaded, seen, working(loaded, seen, log_start), before)
        elif len(seen) <= display.SHORT:
            display.show_likeliest(loaded, seen, beliefs, before)
        else:
            display.show_summary(loaded, picture(), occupancy(beliefs, len(loaded.states)))
        show_ending()

    shown = export(csv_lines(loaded, seen, beliefs, before), csv, picture, plot)
    if last:
        return Outcome(ending, shown or show_ending)
    return Outcome(lambda: {**ending(), "beliefs": beliefs.tolist()}, shown or show)


@hmm.command(context_settings=_SETTINGS)
@command
def predict(
    model: Model = "_",
    observations: Words = None,
    file: File = None,
    column: Column = None,
    steps: Annotated[int, typer.Option("--steps", "-k", min=1, help="How far to look.")] = 1,
    resume: Resume = False,
    csv: Csv = None,
    plot: PlotFile = None,
) -> Outcome:
    """The states and observations to come.

    In the REPL, `hmm predict` alone looks ahead from where the last filter stopped.

    \b
    Example:
      aiplab hmm predict umbrella.toml umbrella --steps 3
    """
    from aiplab.cli import hmm_input
    from aiplab.display import hmm as display
    from aiplab.display.plot import show_plot
    from aiplab.probability.hmm.working import occupancy

    loaded = _load(model, plot)
    given = bool(observations) or file is not None
    resume = resume or (model == "_" and not given and hmm_input.last_filter(loaded) is not None)
    tracker = _tracker(loaded, resume)
    if given:
        tracker.skim(hmm_input.read_sequence(loaded, observations or [], file, column))
    elif not resume:
        note("with no observations, this looks ahead from the start; --file - reads a pipe")
    beliefs = tracker.predict(steps)
    expected = loaded.sensor.expected(beliefs)

    def picture() -> "Plot":
        summary = occupancy(beliefs, len(loaded.states))
        return display.belief_plot("Predicted", loaded, beliefs, summary)._replace(x_label="ahead")

    def show() -> None:
        if steps > display.SHORT:
            show_plot(picture())
        display.show_forecast(loaded, beliefs, expected, tracker.steps)

    shown = export(csv_lines(loaded, None, beliefs, tracker.steps), csv, picture, plot)
    return Outcome(
        lambda: {
            "states": list(loaded.states),
            "posterior": dict(zip(loaded.states, beliefs[-1].tolist(), strict=True)),
            "beliefs": beliefs.tolist(),
            "observations": {name: values.tolist() for name, values in expected.items()},
            "log_likelihood": tracker.log_likelihood,
        },
        shown or show,
    )


@hmm.command(context_settings=_SETTINGS)
@command
def smooth(
    model: Model,
    observations: Words = None,
    file: File = None,
    column: Column = None,
    trace: Trace = False,
    csv: Csv = None,
    plot: PlotFile = None,
) -> Outcome:
    """The belief at each step, given all the observations.

    \b
    Example:
      aiplab hmm smooth umbrella.toml umbrella umbrella none umbrella umbrella
      aiplab hmm smooth casino.toml --file rolls.txt
    """
    from aiplab.cli import hmm_input
    from aiplab.display import hmm as display
    from aiplab.probability.hmm.working import occupancy, working

    loaded = _load(model, plot)
    seen = hmm_input.read_sequence(loaded, observations or [], file, column)
    beliefs, log_likelihood, _ = loaded.chain.smooth(loaded.log_start, loaded.likelihoods(seen))

    def picture() -> "Plot":
        summary = occupancy(beliefs, len(loaded.states))
        return display.belief_plot("Smoothed", loaded, beliefs, summary)

    def show() -> None:
        if shows_working(loaded, seen, trace):
            display.show_smoothing(loaded, seen, working(loaded, seen, loaded.log_start), beliefs)
        elif len(seen) <= display.SHORT:
            display.show_likeliest(loaded, seen, beliefs)
        else:
            display.show_summary(loaded, picture(), occupancy(beliefs, len(loaded.states)))
        display.show_likelihood(log_likelihood)

    return Outcome(
        lambda: {
            "states": list(loaded.states),
            "beliefs": beliefs.tolist(),
            "log_likelihood": log_likelihood,
        },
        export(csv_lines(loaded, seen, beliefs), csv, picture, plot) or show,
    )


@hmm.command(context_settings=_SETTINGS)
@command
def viterbi(
    model: Model,
    observations: Words = None,
    file: File = None,
    column: Column = None,
    trace: Trace = False,
    csv: Csv = None,
    plot: PlotFile = None,
) -> Outcome:
    """The most likely sequence of states.

    \b
    Example:
      aiplab hmm viterbi umbrella.toml umbrella umbrella none umbrella umbrella
    """
    from aiplab.cli import hmm_input
    from aiplab.display import hmm as display
    from aiplab.probability.hmm.working import occupancy, trellis

    loaded = _load(model, plot)
    seen = hmm_input.read_sequence(loaded, observations or [], file, column)
    path, log_probability = loaded.viterbi(seen)

    def picture() -> "Plot":
        return display.path_plot("The most likely path", loaded, path)

    def show() -> None:
        if shows_working(loaded, seen, trace):
            display.show_trellis(loaded, seen, trellis(loaded, seen), path)
        elif len(seen) > display.SHORT:
            display.show_summary(loaded, picture(), occupancy(path, len(loaded.states)))
        display.show_path(loaded, path)
        display.show_likelihood(log_probability, "path, observations")

    return Outcome(
        lambda: {
            "path": [loaded.states[j] for j in path.tolist()],
            "log_probability": log_probability,
        },
        export(csv_lines(loaded, seen, path), csv, picture, plot) or show,
    )


@hmm.command(context_settings=_SETTINGS)
@command
def likelihood(
    model: Model, observations: Words = None, file: File = None, column: Column = None
) -> Outcome:
    """The probability of the observations under the model.

    \b
    Example:
      aiplab hmm likelihood casino.toml --file rolls.txt
    """
    from aiplab.cli import hmm_input
    from aiplab.display import hmm as display

    loaded = _load(model)
    tracker = loaded.stream()
    tracker.skim(hmm_input.read_sequence(loaded, observations or [], file, column))
    return Outcome(
        lambda: {"steps": tracker.steps, "log_likelihood": tracker.log_likelihood},
        lambda: display.show_likelihood(tracker.log_likelihood),
    )


@hmm.command()
@command
def sample(
    model: Model = "_",
    steps: Annotated[int, typer.Option("--steps", "-n", min=1, help="How many to draw.")] = 20,
    csv: Csv = "-",
    seed: Seed = 0,
) -> Outcome:
    """Draw states and observations, as CSV that the other commands read.

    \b
    Example:
      aiplab hmm sample casino.toml --steps 10
    """
    loaded = _load(model)
    path, seen = loaded.sample(steps, seed)
    return Outcome(
        lambda: {
            "path": [loaded.states[j] for j in path.tolist()],
            "observations": loaded.sensor.decode(seen),
        },
        export(csv_lines(loaded, seen, path), csv) or (lambda: None),
    )


hmm.command(context_settings=_SETTINGS)(hmm_learn.learn)


def _load(name: str, plot: Path | None = None) -> "HMM":
    from aiplab.cli.hmm_input import load_model
    from aiplab.display.plot import check_plot_file

    if plot:
        check_plot_file(plot)
    return load_model(name)


def _tracker(model: "HMM", resume: bool) -> "Filter":
    from aiplab.cli.hmm_input import last_filter

    if not resume:
        return model.stream()
    if (kept := last_filter(model)) is None:
        fix = "--resume follows `hmm filter` on the same model, in the REPL or in a script."
        raise InputError("there is no belief to go on from", fix=fix)
    return copy.copy(kept)
