"""`aiplab bayes`: Bayes' rule and Bayesian networks."""

import itertools
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aiplab.cli import bayes_learn, bayes_rule
from aiplab.cli.bayes_learn import load_network
from aiplab.cli.command import Outcome, Seed, Status, command, group, note
from aiplab.errors import InputError
from aiplab.files import write_atomic
from aiplab.probability.warm import expect_one_job

if TYPE_CHECKING:
    from aiplab.probability.bayes.network import BayesNet
    from aiplab.probability.bayes.question import Question

bayes = group(
    """Bayes' rule, and Bayesian networks: query, explain, sample, learn and show.

    \b
    A network is a BIF file, or TOML with a table for each variable:
      [Rain]
      p = 0.2              # of true; or list states = [...] and p = [...]
      [Wet]
      parents = ["Rain"]
      p.true = 0.9         # with more parents: p."true, false" = ...
      p.false = 0.1

    \b
    Example:
      aiplab bayes query burglary.toml "P(Burglary | JohnCalls, MaryCalls)"
    """,
    callback=expect_one_job,
)

Network = Annotated[
    str, typer.Argument(metavar="NET", help="A .toml or .bif file, or _ for the last network.")
]
Query = Annotated[
    list[str] | None, typer.Argument(metavar="QUERY", help='Such as "P(X, Y | Z=state)".')
]
Given = Annotated[
    list[str] | None, typer.Option("--given", metavar="X=STATE", help="More evidence.")
]


class Method(StrEnum):
    REJECTION = "rejection"
    WEIGHTING = "weighting"
    GIBBS = "gibbs"


class Format(StrEnum):
    TEXT = "text"
    DOT = "dot"
    TOML = "toml"
    BIF = "bif"


bayes.command()(bayes_rule.rule)


@bayes.command()
@command
def query(
    network: Network = "_",
    question: Query = None,
    given: Given = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show every factor.")] = False,
) -> Outcome:
    """An exact posterior, by variable elimination.

    In evidence, X means X=true and ~X means X=false. With no variable to ask about, it gives
    the posterior of each.

    \b
    Example:
      aiplab bayes query burglary.toml "P(Burglary | JohnCalls, MaryCalls)" --trace
      aiplab bayes query sprinkler.toml --given WetGrass=true
    """
    from aiplab.display import bayes as display
    from aiplab.display.bayes_numbers import figure

    net, asked = _ask(network, question, given)
    evidence = asked.evidence
    if not asked.targets:
        if trace:
            raise InputError("--trace needs a variable to ask about")
        return _marginals(net, evidence)
    data: dict[str, Any] = {"variables": list(asked.targets), "evidence": evidence}
    # Each variable is given a state, and the joint table would be too long to be of use.
    single_number = asked.event == asked.targets and len(asked.targets) > 8
    posterior: dict[str, float] = {}
    if not single_number:
        targets, observed = net.targets(asked.targets), net.observe(evidence)
        table = net.posterior(targets, observed).tolist()
        posterior = {label: table[k] for k, label in _rows(net, asked).items()}
        data["posterior"] = dict(zip(_labels(net, asked), table, strict=True))
    if asked.event == asked.targets:
        whole = net.probability(asked.event, evidence) if single_number else sum(posterior.values())
        data["probability"] = whole
    factors = net.trace(net.targets(asked.targets), net.observe(evidence)) if trace else None
    if factors:
        data["order"] = [net.variables[s.variable] for s in factors.steps if s.variable is not None]

    def show() -> None:
        if factors:
            display.show_trace(net, factors, evidence)
        if "probability" in data:
            print(f"{display.title(asked.targets, evidence)} = {figure(data['probability'], 5)}")
        else:
            display.show_distribution(display.title(asked.targets, evidence), posterior)

    return Outcome(lambda: data, show)


def _marginals(net: "BayesNet", evidence: dict[str, str]) -> Outcome:
    from aiplab.display import bayes as display

    found = net.marginals(evidence)

    def show() -> None:
        for name, posterior in found.items():
            if name not in evidence or len(evidence) == len(found):
                display.show_distribution(display.title({name: None}, evidence), posterior)

    return Outcome(lambda: {"evidence": evidence, "marginals": found}, show)


@bayes.command()
@command
def explain(
    network: Network = "_",
    evidence: Annotated[
        list[str] | None, typer.Argument(metavar="X=STATE", help="What was observed.")
    ] = None,
    given: Given = None,
) -> Outcome:
    """The most probable states of all the other variables, taken together.

    \b
    Example:
      aiplab bayes explain burglary.toml JohnCalls=true MaryCalls=true
    """
    from aiplab.display.bayes import show_explanation
    from aiplab.probability.bayes.question import parse_question

    net, words = load_network(network, evidence or [])
    text = ", ".join(words)
    asked = parse_question(net, *((text, "") if "|" in text else ("", text)))
    if asked.targets:
        fix = "Give only the evidence; `bayes query` asks about chosen variables."
        raise InputError("an explanation covers every unobserved variable", fix=fix)
    seen = parse_question(net, "", ", ".join(given or [])).evidence
    if any(seen.setdefault(name, state) != state for name, state in asked.evidence.items()):
        raise InputError("the evidence gives a variable two different states")
    found = net.explain(seen)
    return Outcome(
        lambda: {
            "evidence": seen,
            "explanation": found.states,
            "probability": found.probability,
            "log_probability": found.log_posterior,
            "log_joint": found.log_joint,
        },
        lambda: show_explanation(found, seen),
    )


@bayes.command()
@command
def sample(
    network: Network = "_",
    question: Query = None,
    given: Given = None,
    method: Annotated[Method, typer.Option(help="How to estimate.")] = Method.WEIGHTING,
    samples: Annotated[
        int | None,
        typer.Option("--samples", "-n", min=1, help="How many: 100,000 for a query, else 20."),
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With no query: write the cases here.")
    ] = None,
    seed: Seed = 0,
) -> Outcome:
    """Estimate a posterior by sampling or, with no query, draw cases as CSV.

    \b
    Example:
      aiplab bayes sample sprinkler.toml "P(Rain | WetGrass)" --method gibbs
      aiplab bayes sample sprinkler.toml --samples 5
    """
    from aiplab.display import bayes as display

    net, asked = _ask(network, question, given)
    if not asked.targets:
        if asked.evidence:
            raise InputError("evidence needs a variable to ask about", fix="Write P(X | evidence).")
        return _cases(net, samples or 20, csv, seed)
    if csv:
        raise InputError("--csv writes cases, and goes with no query")
    count = samples or 100_000
    found = net.estimate(list(asked.targets), asked.evidence, method.value, count, seed)
    table, errors, rows = found.probabilities.tolist(), found.errors.tolist(), _rows(net, asked)
    if found.effective < 100:
        note("few samples count here, so even the error is rough: draw more, or change the method")

    def show() -> None:
        posterior = {label: table[k] for k, label in rows.items()}
        heading = display.title(asked.targets, asked.evidence)
        display.show_distribution(heading, posterior, [errors[k] for k in rows])
        worth = "agreed with the evidence" if method is Method.REJECTION else "independent ones"
        link = ", of which" if method is Method.REJECTION else ", worth about"
        print(f"{count:,} samples ({method}){link} {found.effective:,.0f} {worth}.")
        print("± is one standard error.")

    return Outcome(
        lambda: {
            "variables": list(asked.targets),
            "evidence": asked.evidence,
            "method": method.value,
            "posterior": dict(zip(_labels(net, asked), table, strict=True)),
            "standard_error": dict(zip(_labels(net, asked), errors, strict=True)),
            "samples": count,
            "effective_samples": found.effective,
        },
        show,
    )


def _cases(net: "BayesNet", count: int, csv: Path | None, seed: int) -> Outcome:
    from aiplab.display.bayes import samples_csv

    cases = net.sample(count, seed)
    if csv:
        note(f"saved the cases in {write_atomic(csv, samples_csv(net, cases))}")
    return Outcome(
        lambda: {
            "variables": list(net.variables),
            "cases": [[net.states[v].all[k] for v, k in enumerate(row)] for row in cases.tolist()],
        },
        lambda: csv or sys.stdout.write(samples_csv(net, cases)),
    )


bayes.command()(bayes_learn.learn)


@bayes.command()
@command
def show(
    network: Network = "_",
    tables: Annotated[bool, typer.Option("--tables", help="Show the probabilities too.")] = False,
    form: Annotated[Format, typer.Option("--format", help="How to print it.")] = Format.TEXT,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write it as .toml, .bif or .dot.")
    ] = None,
    separated: Annotated[
        str | None,
        typer.Option(metavar='"X, Y | Z"', help="Ask whether X and Y are d-separated given Z."),
    ] = None,
) -> Outcome:
    """Draw a network, convert it, or test for d-separation.

    \b
    Example:
      aiplab bayes show burglary.toml --tables
      aiplab bayes show burglary.toml --separated "JohnCalls, MaryCalls | Alarm"
    """
    from aiplab.display import bayes as display
    from aiplab.display import bayes_graph

    net, _ = load_network(network, [])
    if save:
        is_dot = save.suffix.lower() in (".dot", ".gv")
        note(f"saved {write_atomic(save, bayes_graph.dot(net)) if is_dot else net.save(save)}")
    if separated is not None:
        return _separation(net, separated)

    def draw() -> None:
        if form is not Format.TEXT:
            sys.stdout.write(bayes_graph.dot(net) if form is Format.DOT else net.text(form.value))
            return
        print(f"{display.summary(net)}\n")
        bayes_graph.show_graph(net)
        if tables:
            display.show_tables(net)

    return Outcome(lambda: bayes_learn.described(net), draw)


def _separation(net: "BayesNet", text: str) -> Outcome:
    from aiplab.display.bayes_graph import show_separation
    from aiplab.probability.bayes.question import parse_question

    asked = parse_question(net, text, states=False)
    if len(asked.targets) != 2:
        raise InputError("d-separation is about two variables", fix='Write "X, Y" or "X, Y | Z".')
    (x, y), given = asked.targets, list(asked.given)
    trail = net.active_trail(x, y, given)
    return Outcome(
        lambda: {"separated": trail is None, "trail": trail},
        lambda: show_separation(net, x, y, given, trail),
        Status.NO if trail else Status.YES,
    )


def _ask(
    network: str, words: list[str] | None, given: list[str] | None
) -> tuple["BayesNet", "Question"]:
    from aiplab.probability.bayes.question import parse_question

    net, words = load_network(network, words or [])
    # The REPL may hand over an unquoted P(…) in pieces; bare names are a list.
    whole = not words or any(mark in "".join(words) for mark in "(|,")
    return net, parse_question(net, (" " if whole else ", ").join(words), ", ".join(given or []))


def _labels(net: "BayesNet", asked: "Question") -> list[str]:
    states = (net.states[net.names.code(name)].all for name in asked.targets)
    return list(map(", ".join, itertools.product(*states)))


def _rows(net: "BayesNet", asked: "Question") -> dict[int, str]:
    """The rows of the joint table that agree with the states asked for, and their labels."""
    cases = itertools.product(*(net.states[net.names.code(name)].all for name in asked.targets))
    wanted = list(asked.targets.values())
    return {
        row: ", ".join(case)
        for row, case in enumerate(cases)
        if all(want in (None, state) for want, state in zip(wanted, case, strict=True))
    }
