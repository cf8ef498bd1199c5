"""Which strategies run, in what order, and for how much work in each round."""

from aiplab.prover.problem import Problem
from aiplab.prover.strategy import Strategy

# None stands for the finite-model finder.
Plan = list[tuple[Strategy | None, int]]

M = 1_000_000
FIRST = Strategy()
_ARITHMETIC: Plan = [
    (Strategy(ordering="lpo"), M),
    (None, M // 4),
    (Strategy(ordering="lpo", selection="none", support=True, bind_eagerly=True), M),
    (Strategy(ordering="lpo", precedence="arity", relevance=3, bind_eagerly=True), M),
]


def plan_for(problem: Problem) -> Plan:
    if problem.arithmetic:
        return _ARITHMETIC
    return [
        (FIRST, M // 5),
        (None, M),
        (Strategy(split="made", selection="specific maximal"), 8 * M),
        (Strategy(split="chosen", selection="fewest", relevance=3), 8 * M),
        (None, 8 * M),
        (Strategy(support=True, selection="specific any", split="made"), 8 * M),
        (FIRST, 8 * M),
        (Strategy(ordering="lpo", selection="rare tied", eager=True), 8 * M),
    ]
