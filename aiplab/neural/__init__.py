"""Neural networks, from one neuron to back-propagation."""

from aiplab.neural.mlp import MLP

__all__ = ["MLP"]
