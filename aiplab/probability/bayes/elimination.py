"""Variable elimination: multiply the factors that mention a variable, sum it out, and repeat.

With max in place of the sum, it finds the most probable explanation. With a second pass in the
reverse order, it finds every marginal. Factors hold logarithms, so nothing underflows.
"""

import math
from collections.abc import Callable, Sequence
from string import ascii_letters
from typing import NamedTuple

import numpy as np

from aiplab.errors import InputError
from aiplab.jit import compiled
from aiplab.probability.bayes import kernels
from aiplab.probability.bayes.planning import Layout, Plan
from aiplab.probability.distributions import Floats, Ints, log, log_sum

_MAX_COMPILED = 3e7  # entries: the kernel cannot be interrupted


class ImpossibleEvidence(InputError):
    def __init__(self) -> None:
        super().__init__("the evidence has probability zero in this network")

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()


class Factor(NamedTuple):
    variables: tuple[int, ...]
    logs: Floats  # with an axis for each variable


class Step(NamedTuple):
    variable: int | None  # None in the last step, which only multiplies
    inputs: list[int]  # indices of factors
    output: int


class Elimination(NamedTuple):
    tables: list[int]  # the variables whose tables are the first factors
    factors: list[Factor]
    steps: list[Step]

    @property
    def log_total(self) -> float:
        return float(log_sum(self.factors[-1].logs))


def restricted(layout: Layout, variable: int, observed: Ints) -> Factor:
    """A variable's table, cut down to what agrees with the evidence."""
    family = layout.families[variable]
    index = tuple(slice(None) if observed[v] < 0 else observed[v] for v in family)
    hidden = tuple(v for v in family if observed[v] < 0)
    return Factor(hidden, np.asarray(log(layout.tables[variable][index])))


def product(layout: Layout, factors: Sequence[Factor], scope: tuple[int, ...]) -> Floats:
    logs = np.zeros((1,) * len(scope))
    for factor in sorted(factors, key=lambda factor: factor.logs.size):
        axes = [factor.variables.index(v) for v in scope if v in factor.variables]
        shape = [layout.shape[v] if v in factor.variables else 1 for v in scope]
        logs = logs + factor.logs.transpose(axes).reshape(shape)
    return np.asarray(logs)


def eliminate(
    layout: Layout, plan: Plan, reduce: Callable[[Floats, int], Floats] = log_sum
) -> Elimination:
    order: list[int] = plan.order.tolist()
    turn = {variable: step for step, variable in enumerate(order)}
    buckets: list[list[int]] = [[] for _ in range(len(order) + 1)]
    factors: list[Factor] = []

    def add(factor: Factor) -> int:
        first = min((turn[v] for v in factor.variables if v in turn), default=len(order))
        buckets[first].append(len(factors))
        factors.append(factor)
        return len(factors) - 1

    tables = np.flatnonzero(plan.used).tolist()
    for variable in tables:
        add(restricted(layout, variable, plan.observed))
    steps = []
    for step, variable in enumerate(order):
        scope = tuple(sorted(plan.scope(step)))
        joint = product(layout, [factors[f] for f in buckets[step]], (variable, *scope))
        steps.append(Step(variable, buckets[step], add(Factor(scope, reduce(joint, 0)))))
    scope = tuple(plan.targets.tolist())
    factors.append(Factor(scope, product(layout, [factors[f] for f in buckets[-1]], scope)))
    result = Elimination(tables, factors, [*steps, Step(None, buckets[-1], len(factors) - 1)])
    if result.log_total == -math.inf:
        raise ImpossibleEvidence
    return result


def posterior(layout: Layout, plan: Plan) -> tuple[Floats, float]:
    """The targets' distribution, flat, and ln of what it was divided by."""
    if plan.hot and plan.cost < _MAX_COMPILED:
        table, log_total = compiled(kernels.sum_product)(
            layout.sizes, layout.starts, layout.members, layout.offsets, layout.values,
            layout.smallest, *plan[:6],
        )  # fmt: skip
        if log_total == -math.inf:
            raise ImpossibleEvidence
        if not math.isnan(log_total):
            return table, log_total
    result = eliminate(layout, plan)
    return np.exp(result.factors[-1].logs.ravel() - result.log_total), result.log_total


def marginals(layout: Layout, plan: Plan) -> dict[int, Floats]:
    """Each step sends back, to the steps that fed it, what the rest of the network says."""
    _, factors, steps = eliminate(layout, plan)
    made = {step.output for step in steps}
    returned: dict[int, Factor] = {}
    result = {}
    for variable, inputs, output in reversed(steps):
        if variable is None:
            continue
        scope = (variable, *factors[output].variables)
        outside = [returned.pop(output)] if output in returned else []
        joint = product(layout, [factors[f] for f in inputs] + outside, scope)
        joint -= joint.max()
        np.exp(joint, out=joint)
        weights = joint.reshape(len(joint), -1).sum(axis=1)
        result[variable] = weights / weights.sum()
        for f in made.intersection(inputs):
            sent = factors[f]
            kept = "".join(ascii_letters[scope.index(v)] for v in sent.variables)
            summed = np.einsum(f"{ascii_letters[: len(scope)]}->{kept}", joint)
            # Divide out what that step itself sent, with 0 / 0 = 0.
            returned[f] = Factor(sent.variables, log(summed) - np.maximum(sent.logs, -1e300))
    return result


def most_probable(layout: Layout, plan: Plan) -> tuple[Ints, float]:
    """The best state of every variable, and ln P of them all."""
    result = eliminate(layout, plan, np.max)
    states = plan.observed.copy()
    for variable, inputs, _ in reversed(result.steps[:-1]):
        scores = sum(
            logs[tuple(slice(None) if v == variable else states[v] for v in variables)]
            for variables, logs in map(result.factors.__getitem__, inputs)
        )
        states[variable] = np.argmax(scores)
    return states, result.log_total
