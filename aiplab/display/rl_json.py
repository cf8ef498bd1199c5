"""Results as JSON. A grid's values go in rows from the top, and others' by the state's name."""

import math
from collections.abc import Sequence
from typing import Any

from aiplab.rl import Range, Run, Solution, Summary, World
from aiplab.rl.arrays import NONE, Floats, Policy
from aiplab.rl.runs import Point

Json = dict[str, Any]


def finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _by_state(world: World, values: Sequence[Any]) -> Any:
    if world.cells is None:
        return dict(zip(world.states, values, strict=True))
    return [[None if s == NONE else values[s] for s in row] for row in world.cells.tolist()]


def _utilities(world: World, utilities: Floats) -> Any:
    return _by_state(world, [finite(value) for value in utilities.tolist()])


def _policy(world: World, policy: Policy) -> Json:
    names = [None if action == NONE else world.actions[action] for action in policy.tolist()]
    # Gymnasium's own numbers, ready for `env.step(actions[observation])`.
    numbers = {"actions": policy.clip(0).tolist()} if world.gymnasium else {}
    return {"policy": _by_state(world, names), **numbers}


def _point(point: Point) -> Json:
    names = ("steps", "episodes", "start_utility", "utility_error", "policy_value", "score")
    return dict(zip(names, map(finite, point), strict=True))


def solution_json(solution: Solution) -> Json:
    world = solution.world
    data = {
        "utilities": _utilities(world, solution.utilities),
        **_policy(world, solution.policy),
        "start_utility": solution.value,
        "discount": world.discount,
        "method": solution.method,
        "sweeps": solution.sweeps,
        "evaluations": solution.evaluations,
        "policies": world.policy_count,
        "notes": solution.notes,
    }
    if solution.trace:
        data["trace"] = [_utilities(world, stage.utilities) for stage in solution.trace]
    return data


def ranges_json(world: World, ranges: Sequence[Range]) -> Json:
    return {
        "ranges": [
            {"low": low, "high": high, "policy": None} | ({} if p is None else _policy(world, p))
            for low, high, p in ranges
        ],
        "changes": [part.low for part in ranges[1:]],
    }


def run_json(run: Run) -> Json:
    world = run.world
    data = {
        "agent": run.agent,
        "seed": run.seed,
        "utilities": _utilities(world, run.utilities),
        **_policy(world, run.policy),
        **_point(run.curve[-1]),
        "exact_utilities": _utilities(world, run.exact),
        "optimal_value": run.solution.value,
        "endings": run.tally.endings,
        "goals": run.tally.goals,
        "curve": [_point(point) for point in run.curve],
        "notes": run.notes,
    }
    if run.q is not None:
        rows = [zip(world.actions, row, strict=True) for row in run.q.tolist()]
        data["q"] = _by_state(world, [{a: q for a, q in row if math.isfinite(q)} for row in rows])
    if run.replays:
        episode = run.replays[-1][1]
        data["episode"] = {
            "states": [world.state_name(state) for state in episode.states],
            "actions": [world.actions[action] for action in episode.actions],
            "rewards": episode.terms,
            "return": episode.total,
        }
    if run.updates:
        data["trace"] = [
            {
                "state": world.state_name(update.state),
                "action": world.actions[update.action],
                "next_state": world.state_name(update.next_state),
                **{
                    name: getattr(update, name)
                    for name in ("reward", "old", "alpha", "ahead", "new")
                },
            }
            for update in run.updates
        ]
    return data


def comparison_json(solution: Solution, summaries: Sequence[Summary]) -> Json:
    return {
        "agents": {
            summary.agent: {
                "mean": _point(summary.mean),
                "deviation": _point(summary.spread),
                "runs": [
                    {"seed": seed, **_point(result)}
                    for seed, result in zip(summary.seeds, summary.results, strict=True)
                ],
                "curve": [_point(point) for point in summary.curve],
                "notes": summary.notes,
            }
            for summary in summaries
        },
        "optimal_value": solution.value,
        "notes": solution.notes,
    }
