"""Bayes' rule, Bayesian networks and hidden Markov models. Each loads on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aiplab.probability.bayes.network import BayesNet, Variable
    from aiplab.probability.hmm.model import HMM

__all__ = ["HMM", "BayesNet", "Variable"]

_HOMES = {"HMM": "hmm.model", "BayesNet": "bayes.network", "Variable": "bayes.network"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
