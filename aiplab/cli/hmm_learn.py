"""`aiplab hmm learn`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aiplab.cli import session
from aiplab.cli.command import Outcome, Seed, Status, command, note
from aiplab.errors import InputError, LimitError

if TYPE_CHECKING:
    from aiplab.probability.hmm.model import HMM

Words = Annotated[
    list[str] | None,
    typer.Argument(metavar="OBSERVATION", help="One for each step; ? if it is missing."),
]
Column = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of a table that was observed.")
]


@command
def learn(
    model: Annotated[
        str | None, typer.Argument(help="A first guess, whose zeros stay; or give --states.")
    ] = None,
    observations: Words = None,
    files: Annotated[
        list[str] | None,
        typer.Option("--file", metavar="FILE", help="Sequences to learn from; may be repeated."),
    ] = None,
    column: Column = None,
    states: Annotated[
        str | None, typer.Option(metavar="N|NAMES", help="The states, if there is no model.")
    ] = None,
    gaussian: Annotated[
        bool, typer.Option("--gaussian", help="With no model: even whole numbers are measurements.")
    ] = False,
    unlabelled: Annotated[
        bool, typer.Option("--unlabelled", help="Ignore a state column.")
    ] = False,
    restarts: Annotated[int, typer.Option(min=0, help="More runs, from random guesses.")] = 4,
    iterations: Annotated[int, typer.Option(min=1, help="The most in one run.")] = 1000,
    tolerance: Annotated[float, typer.Option(help="Stop at this gain in ln P per step.")] = 1e-7,
    pseudocount: Annotated[float, typer.Option(help="Added to every count.")] = 0.0,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the model.")] = None,
    seed: Seed = 0,
) -> Outcome:
    """Learn a model, by counting or by Baum-Welch.

    A table with the columns `state` and `observation` is counted. Other data is fitted by
    Baum-Welch. Each file, each line of several observations, and each value in a `sequence`
    column is a sequence of its own.

    \b
    Example:
      aiplab hmm learn casino.toml --file rolls.txt
      aiplab hmm learn --states 2 --file rolls.txt --save dice.toml
    """
    from aiplab.cli import hmm_input
    from aiplab.display.hmm import show_fit
    from aiplab.display.progress import progress
    from aiplab.probability.hmm import learning
    from aiplab.probability.hmm.observations import ARGUMENTS, Data

    words = list(observations or [])
    if states and model:
        if Path(model).suffix == ".toml" or model == "_":
            raise InputError("give a model or --states, not both")
        words.insert(0, model)
        model = None
    first = hmm_input.source(words, files[0] if files else None)
    texts = dict(map(hmm_input.text_of, files or ([first] if first else [])))
    if not texts and not words:
        raise hmm_input.no_observations()
    if model:
        guess = hmm_input.load_model(model)
    else:
        guess = _blank(texts or {ARGUMENTS: " ".join(words)}, column, states, gaussian)
    found = [hmm_input.read_data(guess, *each, column, several=True) for each in texts.items()]
    found = found or [Data([hmm_input.from_words(guess, words)])]
    sequences = [sequence for data in found for sequence in data.sequences]
    paths = [path for data in found for path in data.paths or []]
    counting = bool(paths) and not unlabelled
    if counting:
        if not model and not states:
            guess = _relabelled(guess, paths)
        try:
            fit = learning.count(guess, sequences, paths, pseudocount)
        except InputError as error:
            fix = f"{error.fix} --unlabelled ignores the state column.".lstrip()
            raise InputError(error.cause, error.place, fix) from None
    elif not model and not states:
        raise InputError("the number of states is not known", fix="Give a model, or --states 2.")
    else:
        with progress("Baum-Welch", restarts + 1) as bar:
            fit = learning.baum_welch(
                guess, sequences, restarts, iterations, tolerance, pseudocount, seed,
                report=lambda run, total: bar(run, f"ln P = {total:.2f}"),
            )  # fmt: skip
    if fit.collapsed:
        note("a state has shrunk onto a single value: use fewer states, or more data")
    session.current().kept["hmm"] = fit.model
    if save:
        note(f"saved the model as {fit.model.save(save)}")
    return Outcome(
        lambda: {
            "method": "counting" if counting else "baum-welch",
            "converged": fit.converged,
            "iterations": len(fit.history) - 1,
            "log_likelihood": fit.log_likelihood,
            "history": fit.history,
            "runs": fit.runs,
            "model": fit.model.parameters(),
        },
        lambda: show_fit(fit, list(map(len, sequences)), counting),
        Status.YES if fit.converged else Status.NO,
    )


def _blank(texts: dict[str, str], column: str | None, states: str | None, gaussian: bool) -> "HMM":
    from aiplab.probability.hmm.learning import MAX_STATES, blank
    from aiplab.probability.hmm.observations import vocabulary

    names = [name.strip() for name in (states or "1").split(",")]
    if len(names) == 1 and names[0].isdecimal():
        if len(names[0]) > 9 or int(names[0]) > MAX_STATES:
            raise LimitError(f"a learned model can have at most {MAX_STATES:,} states")
        names = [f"s{number + 1}" for number in range(int(names[0]))]
    if not names:
        raise InputError("a model needs at least 1 state")
    return blank(names, None if gaussian else vocabulary(texts, column))


def _relabelled(model: "HMM", paths: list[list[str]]) -> "HMM":
    """A blank model with the same observations, and the states that the labels name."""
    from aiplab.probability.hmm.learning import blank
    from aiplab.probability.names import distinct

    names = distinct(label for path in paths for label in path)
    return blank(names or model.states, model.parameters().get("observations"))
