"""A theorem prover and learning lab for classical AI. Each part loads on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from aiplab.errors import InputError, LimitError

if TYPE_CHECKING:
    from aiplab.neural import MLP
    from aiplab.probability import HMM, BayesNet
    from aiplab.prover.knowledge import KnowledgeBase

__version__ = "0.1.0"
__all__ = ["HMM", "MLP", "BayesNet", "InputError", "KnowledgeBase", "LimitError"]

_HOMES = {
    "BayesNet": "aiplab.probability",
    "HMM": "aiplab.probability",
    "KnowledgeBase": "aiplab.prover.knowledge",
    "MLP": "aiplab.neural",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'aiplab' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
