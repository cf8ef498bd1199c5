"""How the best policy changes with the step reward r.

A fixed policy's utilities are linear in r, and so is the advantage of each other action. The
policy is best until the first advantage crosses zero, which gives the ends of its range exactly.
"""

from typing import NamedTuple

import numpy as np

from aiplab.errors import InputError, LimitError
from aiplab.rl.arrays import Floats, Policy
from aiplab.rl.evaluation import policy_utilities
from aiplab.rl.model import MAX_REWARD, World
from aiplab.rl.solver import UnboundedError, solve

MAX_STATES = 2500
MAX_RANGES = 1000


class Range(NamedTuple):
    low: float
    high: float
    policy: Policy | None  # None where the utilities are unbounded


def sweep(world: World, low: float = -2.0, high: float = 0.0) -> list[Range]:
    """The ranges of the step reward between `low` and `high`, each with its best policy."""
    if not -MAX_REWARD <= low < high <= MAX_REWARD:
        raise InputError(f"a sweep needs two rewards, the lower first, not {low:g} and {high:g}")
    if len(world) > MAX_STATES:
        raise LimitError(f"a sweep takes up to {MAX_STATES:,} states, not {len(world):,}")
    found: list[Range] = []
    gaps = [(low, high)]
    while gaps:
        left, right = gaps.pop()
        step = left + 0.4871 * (right - left)  # off centre, as round numbers are where ties lie
        try:
            here = _range_around(world.changed(step=step), left, right)
        except UnboundedError:
            here = Range(step, right, None)
        found.append(here)
        gaps += [gap for gap in ((left, here.low), (here.high, right)) if _is_wide(*gap)]
        if len(found) > MAX_RANGES:
            raise LimitError(f"the policy changes over {MAX_RANGES:,} times; sweep a shorter range")

    ranges: list[Range] = []
    wide = [part for part in found if _is_wide(part.low, part.high)] or found
    for part in sorted(wide, key=lambda part: part.low):
        if ranges and np.array_equal(ranges[-1].policy, part.policy):  # type: ignore[arg-type]
            ranges[-1] = ranges[-1]._replace(high=part.high)
        else:
            ranges.append(part._replace(low=ranges[-1].high if ranges else low))
    return [*ranges[:-1], ranges[-1]._replace(high=high)]


def _is_wide(low: float, high: float) -> bool:
    return high - low > 1e-8 * max(1, abs(low), abs(high))


def _range_around(world: World, left: float, right: float) -> Range:
    step, policy = world.step, solve(world, "policy").policy
    now, lower = (_advantages(other, policy) for other in (world, world.changed(step=step - 1)))
    usable = np.isfinite(now) & np.isfinite(lower)
    now, slope = np.minimum(now[usable], 0), now[usable] - lower[usable]
    rising, falling = slope > 1e-9, slope < -1e-9
    low = (step - now[falling] / slope[falling]).max(initial=left)
    high = (step - now[rising] / slope[rising]).min(initial=right)
    return Range(float(low), float(high), policy)


def _advantages(world: World, policy: Policy) -> Floats:
    """Q(s, a) − U(s) under the policy, for each legal action; not finite if it can be lost."""
    U = policy_utilities(world, policy)
    lost = np.isinf(U)
    U[lost] = 0
    Q = world.reward + world.discount * world.graph.expect(U[world.outcomes.target])
    Q[world.graph.risks(lost) | lost[:, None]] = -np.inf
    advantages: Floats = (Q - U[:, None])[world.legal]
    return advantages
