"""Bayes' rule, in exact fractions: P(h | e) = P(e | h) P(h) / P(e).

>>> from_evidence(fraction("1/50000"), fraction("0.5"), fraction("5%")).posteriors[0]
Fraction(1, 5000)
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from aiplab.errors import InputError

_DECIMAL = r"[+-]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40})(?:[eE][+-]?\d{1,3})?"
_NUMBER = re.compile(rf"\s*({_DECIMAL})\s*(?:/\s*({_DECIMAL})|(%))?\s*")


class Update(NamedTuple):
    """For each of several hypotheses of which just one holds: P(h), P(e | h) and what follows."""

    priors: list[Fraction]
    likelihoods: list[Fraction]
    joints: list[Fraction]
    evidence: Fraction
    posteriors: list[Fraction]


def fraction(text: str) -> Fraction:
    """The value of `0.02`, `1/50` or `2%`."""
    if match := _NUMBER.fullmatch(text):
        with suppress(ZeroDivisionError):
            value = Fraction(match[1]) / Fraction(match[2] or (100 if match[3] else 1))
            if abs(value) < 1e300:
                return value
    raise InputError(f"{text[:40]!r} is not a number", fix="Write it as 0.02, 1/50 or 2%.")


def update(priors: Sequence[Fraction], likelihoods: Sequence[Fraction]) -> Update:
    """Find P(e) by summing P(e | h) P(h) over the hypotheses."""
    _check("a prior", *priors)
    _check("a likelihood", *likelihoods)
    if len(priors) != len(likelihoods):
        raise InputError(f"there are {len(priors)} priors but {len(likelihoods)} likelihoods")
    if sum(priors) != 1:
        cause = f"the priors sum to {float(sum(priors)):.10g}, not 1"
        raise InputError(cause, fix="Fractions such as 1/3 are exact.")
    joints = [prior * likelihood for prior, likelihood in zip(priors, likelihoods, strict=True)]
    evidence = sum(joints, Fraction(0))
    if not evidence:
        raise InputError("the evidence has probability zero, so nothing follows from it")
    return Update([*priors], [*likelihoods], joints, evidence, [j / evidence for j in joints])


def from_evidence(prior: Fraction, likelihood: Fraction, evidence: Fraction) -> Update:
    """Weigh h against ¬h, where P(e) is known."""
    _check("the prior", prior)
    _check("the likelihood", likelihood)
    least = prior * likelihood
    if not least <= evidence <= least + 1 - prior:
        raise InputError(
            f"P(e) = {float(evidence):g} contradicts the prior and the likelihood",
            fix=f"It must lie between {float(least):g} and {float(least + 1 - prior):g}.",
        )
    otherwise = (evidence - least) / (1 - prior) if prior < 1 else Fraction(0)
    return update([prior, 1 - prior], [likelihood, otherwise])


def _check(what: str, *values: Fraction) -> None:
    for value in values:
        if not 0 <= value <= 1:
            raise InputError(f"{what} must lie between 0 and 1, and {float(value):g} does not")
