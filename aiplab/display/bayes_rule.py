"""Bayes' rule, worked through."""

from collections.abc import Sequence
from fractions import Fraction

from aiplab.display.bayes_numbers import print_columns
from aiplab.probability.rule import Update


def _decimal(value: Fraction) -> str:
    return f"{float(value):.5g}"


def _exact(value: Fraction) -> str:
    """A decimal where that is short and exact, else a fraction."""
    short = Fraction(_decimal(value)) == value and (value >= Fraction(1, 10_000) or not value)
    return _decimal(value) if short or value.denominator > 10**9 else str(value)


def show_rule(result: Update, names: Sequence[str], seen: str, summed: bool) -> None:
    """`summed` says that P(e) was worked out, not given."""
    terms = [
        f"{_exact(likelihood)} × {_exact(prior)}"
        for prior, likelihood in zip(result.priors, result.likelihoods, strict=True)
    ]
    if summed:
        formula = " + ".join(f"P({seen} | {name}) P({name})" for name in names)
        formula = formula if len(names) == 2 else f"Σ P({seen} | h) P(h)"
        _show_chain(f"P({seen})", formula, " + ".join(terms), _decimal(result.evidence))
        print()
    h, evidence, answer = names[0], _exact(result.evidence), result.posteriors[0]
    exact = f" ({answer})" if 1 < answer.denominator < 10**9 else ""
    _show_chain(
        f"P({h} | {seen})",
        f"P({seen} | {h}) P({h}) / P({seen})",
        f"{terms[0]} / ({evidence})" if "/" in evidence else f"{terms[0]} / {evidence}",
        _decimal(answer) + exact,
    )
    if summed:
        print()
        columns = result.priors, result.likelihoods, result.joints, result.posteriors
        rows = [[name, *map(_decimal, row)] for name, *row in zip(names, *columns, strict=True)]
        print_columns([["", "prior", "likelihood", "product", "posterior"], *rows])


def _show_chain(left: str, *steps: str) -> None:
    for number, step in enumerate(steps):
        print(f"{' ' * len(left) if number else left} = {step}")
