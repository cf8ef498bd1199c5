"""`aiplab bayes learn`, and the network that a session keeps."""

import os
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aiplab.cli import session
from aiplab.cli.command import Outcome, command, note
from aiplab.errors import InputError, Place
from aiplab.files import locate

if TYPE_CHECKING:
    from aiplab.probability.bayes.network import BayesNet


class Structure(StrEnum):
    TREE = "tree"
    CLIMB = "climb"


def load_network(name: str, words: list[str]) -> tuple["BayesNet", list[str]]:
    """The network, and the words after it. Once one is kept, its name may be left out."""
    from aiplab.probability.bayes.network import BayesNet

    kept = session.current().kept
    is_file = name.lower().endswith((".toml", ".bif")) or os.path.isfile(name)
    if name != "_" and (is_file or "bayes" not in kept):
        kept["bayes"] = BayesNet.load(locate(name))
    elif "bayes" not in kept:
        raise InputError("no network has been used yet", fix="Name a file, such as burglary.toml.")
    elif name != "_":
        words = [name, *words]
    return kept["bayes"], words


def described(net: "BayesNet") -> dict[str, Any]:
    variables = {
        name: {
            "states": list(net.states[v].all),
            "parents": [net.variables[u] for u in net.parents[v]],
            "table": net.tables[v].reshape(-1, len(net.states[v])).tolist(),
        }
        for v, name in enumerate(net.variables)
    }
    return {"variables": variables, "parameters": net.free_parameters}


@command
def learn(
    data: Annotated[
        Path, typer.Argument(help="A table: a column for each variable, a row for each case.")
    ],
    network: Annotated[
        str | None,
        typer.Option("--network", metavar="NET", help="Keep its arrows, and fit only the tables."),
    ] = None,
    method: Annotated[
        Structure, typer.Option(help="Stop at the Chow-Liu tree, or climb on from it by BIC.")
    ] = Structure.CLIMB,
    max_parents: Annotated[int, typer.Option(min=1, max=16, help="Of any variable.")] = 4,
    pseudocount: Annotated[float, typer.Option(help="Added to every count.")] = 0.0,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Leave a column out.")
    ] = None,
    tables: Annotated[bool, typer.Option("--tables", help="Show the probabilities.")] = False,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write it as .toml or .bif.")
    ] = None,
) -> Outcome:
    """Learn a network's tables, and its arrows, from cases.

    \b
    Example:
      aiplab bayes sample burglary.toml --samples 50000 --csv cases.csv
      aiplab bayes learn cases.csv --save learned.toml
      aiplab bayes learn cases.csv --network burglary.toml --tables
    """
    from aiplab.display import bayes as display
    from aiplab.display.bayes_graph import show_graph
    from aiplab.display.bayes_numbers import counted
    from aiplab.probability.bayes import learning
    from aiplab.table import read_table

    if data.suffix.lower() in (".toml", ".bif"):
        fix = f"Write: aiplab bayes learn DATA --network {data}"
        raise InputError("this is a network, not a table of cases", Place(str(data)), fix)
    if save and save.suffix.lower() not in (".toml", ".bif"):
        raise InputError("a network is kept as .toml or as .bif", Place(str(save)))
    like = load_network(network, [])[0] if network else None
    table = read_table(locate(data), known=like.variables if like else ())
    for remark in table.notes:
        note(remark)
    left_out = [
        table.index(name)
        for names in ignore or []
        for name in ([names] if table.find(names) is not None else names.split(","))
    ]
    cases = learning.read_cases(table, like, left_out)
    if missing := int((cases.codes < 0).sum()):
        note(f"{counted(missing, 'value')} missing: each table counts the rows that it can use")
    if like:
        parents = like.parents
    else:
        search = learning.Search(cases)
        if skipped := len(table) - search.cases.codes.shape[1]:
            note(f"the search for arrows skipped {counted(skipped, 'row')} with a value missing")
        parents = search.chow_liu()
        if method is Structure.CLIMB:
            parents = search.climb(parents, max_parents)
    net, log_likelihood, bic, unseen = learning.fit_tables(cases, parents, pseudocount)
    if unseen:
        note(f"no case bears on {counted(unseen, 'row')} of the tables; each is left uniform")
    session.current().kept["bayes"] = net
    if save:
        note(f"saved the network as {net.save(save)}")

    def show() -> None:
        print(f"From {counted(len(table), 'case')}: {display.summary(net)}")
        print(f"ln P(data) = {log_likelihood:.2f}, BIC = {bic:.2f}\n")
        show_graph(net)
        if tables:
            display.show_tables(net)

    scores = {"cases": len(table), "log_likelihood": log_likelihood, "bic": bic}
    return Outcome(lambda: scores | described(net), show)
