"""`aiplab bayes rule`."""

import re
from typing import Annotated

import typer

from aiplab.cli.command import Outcome, command
from aiplab.errors import InputError


@command
def rule(
    prior: Annotated[
        str, typer.Option(metavar="P", help="P(h); or a list, one for each hypothesis.")
    ],
    likelihood: Annotated[str, typer.Option(metavar="P", help="P(e | h); or a list.")],
    evidence: Annotated[str | None, typer.Option(metavar="P", help="P(e).")] = None,
    otherwise: Annotated[
        str | None,
        typer.Option("--otherwise", "--false-positive", metavar="P", help="P(e | not h)."),
    ] = None,
    names: Annotated[
        str | None, typer.Option("--names", metavar="H,…,E", help="Call h and e by these names.")
    ] = None,
) -> Outcome:
    """Work Bayes' rule through, in exact fractions.

    For one hypothesis, give --evidence or --otherwise. Numbers may be written 0.02, 1/50 or 2%.

    \b
    Example:
      aiplab bayes rule --prior 1/50000 --likelihood 0.5 --evidence 1/20
      aiplab bayes rule --prior 1% --likelihood 0.9 --otherwise 0.05
      aiplab bayes rule --prior 1/3,1/3,1/3 --likelihood 1/2,1,0
    """
    from aiplab.display.bayes_rule import show_rule
    from aiplab.probability.rule import fraction, from_evidence, update

    priors, likelihoods = ([*map(fraction, re.split("[,;]", text))] for text in (prior, likelihood))
    single = len(priors) == len(likelihoods) == 1
    if single and evidence is not None and otherwise is None:
        result = from_evidence(priors[0], likelihoods[0], fraction(evidence))
    elif single and otherwise is not None and evidence is None:
        result = update([priors[0], 1 - priors[0]], [likelihoods[0], fraction(otherwise)])
    elif single:
        raise InputError("give either --evidence, P(e), or --otherwise, P(e | not h)")
    elif evidence is None and otherwise is None:
        result = update(priors, likelihoods)
    else:
        fix = "Write decimals with a point: a comma separates hypotheses."
        raise InputError(
            "--evidence and --otherwise go with a single prior and likelihood", fix=fix
        )
    usual = ["h"] if single else [f"h{number + 1}" for number in range(len(priors))]
    *hypotheses, seen = [name.strip() for name in names.split(",")] if names else [*usual, "e"]
    if not len(set(hypotheses)) == len(hypotheses) == len(priors):
        raise InputError(f"--names needs {len(priors) + 1} different names, the evidence's last")
    hypotheses += [f"¬{hypotheses[0]}"] * single
    return Outcome(
        lambda: {
            "posterior": dict(zip(hypotheses, map(float, result.posteriors), strict=True)),
            "probability": float(result.posteriors[0]),
            "fraction": str(result.posteriors[0]),
            "evidence": float(result.evidence),
        },
        lambda: show_rule(result, hypotheses, seen, summed=evidence is None),
    )
