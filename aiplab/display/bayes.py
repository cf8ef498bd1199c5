"""Posteriors, factors and tables of a Bayesian network, as text."""

import itertools
from collections.abc import Mapping, Sequence

from aiplab.display.bayes_numbers import counted, figure, from_log, print_bars, print_columns
from aiplab.display.escape import csv_cell
from aiplab.probability.bayes.elimination import Elimination, Factor
from aiplab.probability.bayes.network import BayesNet, Explanation
from aiplab.probability.distributions import Ints
from aiplab.probability.names import listed

_FACTOR_ROWS = 32


def title(asked: Mapping[str, str | None], evidence: Mapping[str, str]) -> str:
    """P(A, B=b | C=c)"""
    sides = [
        ", ".join(name if state is None else f"{name}={state}" for name, state in side.items())
        for side in (asked, evidence)
    ]
    return f"P({' | '.join(filter(None, sides))})"


def show_distribution(
    heading: str, posterior: Mapping[str, float], errors: Sequence[float] = ()
) -> None:
    print(heading)
    print_bars(posterior, list(posterior.values()), errors)


def show_trace(net: BayesNet, trace: Elimination, evidence: Mapping[str, str]) -> None:
    kept = set(trace.tables)
    if left_out := [name for v, name in enumerate(net.variables) if v not in kept]:
        print(f"Tables that cannot change the answer, left out: {listed(left_out)}\n")
    names = [f"f{number}" for number in range(1, len(trace.factors) + 1)]

    def named(f: int) -> str:
        return f"{names[f]}({', '.join(net.variables[v] for v in trace.factors[f].variables)})"

    for f, v in enumerate(trace.tables):
        own, *parents = (net.variables[u] for u in (v, *net.parents[v]))
        child, *given = (f"{n}={evidence[n]}" if n in evidence else n for n in (own, *parents))
        print(f"{named(f)} = P({child}{' | ' * bool(given)}{', '.join(given)})")
        _show_factor(net, trace.factors[f])
    for variable, inputs, output in trace.steps:
        product = " × ".join(names[f] for f in inputs) or "1"
        if variable is None:
            print(f"\nMultiply what is left: {named(output)} = {product}")
        else:
            print(f"\nSum out {net.variables[variable]}: {named(output)} = Σ {product}")
        _show_factor(net, trace.factors[output])
    print(f"\nNormalise: divide by the sum, {from_log(trace.log_total)}\n")


def _show_factor(net: BayesNet, factor: Factor) -> None:
    if factor.logs.size > _FACTOR_ROWS:
        print(f"    ({factor.logs.size:,} entries)")
        return
    cases = itertools.product(*(net.states[v].all for v in factor.variables))
    values = factor.logs.ravel().tolist()
    print_columns([[*case, from_log(x)] for case, x in zip(cases, values, strict=True)], indent=4)


def show_explanation(found: Explanation, evidence: Mapping[str, str]) -> None:
    given = ", ".join(f"{name}={state}" for name, state in evidence.items())
    print(f"The most probable explanation{' of ' * bool(given)}{given}")
    print_columns([[name, state] for name, state in found.states.items()])
    if evidence:
        print(f"P(explanation, evidence) = {from_log(found.log_joint)}")
    print(f"P(explanation{' | evidence' * bool(given)}) = {from_log(found.log_posterior)}")


def summary(net: BayesNet) -> str:
    return ", ".join(
        [
            counted(len(net.variables), "variable"),
            counted(sum(map(len, net.parents)), "arrow"),
            counted(net.free_parameters, "free parameter"),
        ]
    )


def show_tables(net: BayesNet) -> None:
    for v in net.order:
        parents = [net.variables[u] for u in net.parents[v]]
        print(f"\nP({net.variables[v]}{' | ' * bool(parents)}{', '.join(parents)})")
        numbers = net.tables[v].reshape(-1, len(net.states[v])).tolist()
        rule = ["│"] * bool(parents)
        rows = [
            [*case, *rule, *(f"{p:.4g}" if p < 0.9999 else figure(p) for p in row)]
            for case, row in zip(net.rows(v), numbers, strict=True)
        ]
        print_columns([[*parents, *rule, *net.states[v].all], *rows])


def samples_csv(net: BayesNet, samples: Ints) -> str:
    columns = [
        map([csv_cell(state) for state in states.all].__getitem__, codes.tolist())
        for states, codes in zip(net.states, samples.T, strict=True)
    ]
    rows = itertools.chain([map(csv_cell, net.variables)], zip(*columns, strict=True))
    return "\n".join(map(",".join, rows)) + "\n"
