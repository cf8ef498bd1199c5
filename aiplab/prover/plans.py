"""Which strategies run, in what order, and for how much work in each round.

`benchmarks/tune.py` writes `plans.json`. A plan depends on the shape of a problem alone.
"""

import functools
import json
from pathlib import Path
from typing import Any

from aiplab.prover.domain import domain_clause
from aiplab.prover.problem import Problem
from aiplab.prover.strategy import BACKWARD, Strategy

# None stands for the finite-model finder.
Plan = list[tuple[Strategy | None, int]]

# Enough for nearly every classroom problem. It has no case splits, which are harder to read.
OPENING: Plan = [(Strategy(), 300_000), (None, 500_000)]
# The path ordering rewrites terms towards numbers, however large the arithmetic is.
_ARITHMETIC: Plan = [
    (Strategy(ordering="lpo"), 1_000_000),
    (None, 250_000),
    (BACKWARD._replace(bind_eagerly=True), 2_000_000),
    (Strategy(ordering="lpo", selection="none", support=True, bind_eagerly=True), 1_000_000),
    (Strategy(ordering="lpo", precedence="arity", relevance=3, bind_eagerly=True), 1_000_000),
]
_PUZZLE = Strategy(
    ground=True, ordering="lpo", split="made", split_horn=False, queues=(("size", 1),)
)


def shape(problem: Problem) -> str:
    return "equality" if problem.has_equations else "plain"


def strategy_from(settings: dict[str, Any]) -> Strategy:
    return Strategy(**settings)._replace(queues=tuple(map(tuple, settings["queues"])))


@functools.cache
def _tuned(kind: str) -> Plan:
    rows = json.loads(Path(__file__).with_name("plans.json").read_bytes())[kind]
    return OPENING + [(settings and strategy_from(settings), work) for work, settings in rows]


def plan_for(problem: Problem) -> Plan:
    plan = _ARITHMETIC if problem.arithmetic else _tuned(shape(problem))
    if problem.has_equations and domain_clause(problem.needed):
        return [*plan[:2], (_PUZZLE, 10_000_000), *plan[2:]]
    return plan
