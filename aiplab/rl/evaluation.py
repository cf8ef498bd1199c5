"""What a policy is really worth: the solution of U = R_π + γ P_π U."""

from collections.abc import Sequence

import numpy as np

from aiplab.rl.arrays import NONE, Floats, Policy
from aiplab.rl.model import World

SMALL = 600  # up to this many states, a dense solve is quicker than importing SciPy


def policy_utilities(world: World, policy: Sequence[int] | Policy) -> Floats:
    """The exact utilities of following a policy.

    At discount 1, a state has −∞ if the policy can go from it into a loop whose rewards never
    stop. In a world that `solve` accepts, no such loop makes a profit.
    """
    actions = world.checked(policy)
    if world.discount < 1:
        return solve_equations(world, actions)
    graph, taken = world.graph, world.taken_by(actions)
    idle = graph.some(graph.lasting(taken & (world.reward == 0)))
    lost = graph.reaches(~graph.reaches(world.terminal | idle, taken), taken)
    return np.where(lost, -np.inf, solve_equations(world, np.where(idle | lost, NONE, actions)))


def solve_equations(world: World, policy: Policy) -> Floats:
    """A state with no action keeps its payoff. At discount 1, all others must lead to one."""
    first, target, probability, _ = world.outcomes
    acting = np.flatnonzero(policy != NONE)
    rows = acting * len(world.actions) + policy[acting]
    begin = first[rows].astype(np.int64)
    sizes = first[rows + 1] - begin
    chosen = np.repeat(begin - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
    entries = (np.repeat(acting, sizes), target[chosen])
    weights = world.discount * probability[chosen]
    rewards = world.payoff.copy()
    rewards[acting] = world.reward.ravel()[rows]
    try:
        if len(world) <= SMALL:
            matrix = np.eye(len(world))
            np.subtract.at(matrix, entries, weights)
            utilities = np.linalg.solve(matrix, rewards)
        else:
            from aiplab.rl import sparse

            utilities = sparse.solve(weights, *entries, rewards, grid=world.cells is not None)
    except (np.linalg.LinAlgError, RuntimeError) as error:
        if "singular" not in str(error).lower():
            raise
        cause = "episodes end too rarely here for their utilities to be computed"
        raise world.error(cause, "Use a smaller discount.") from None
    return np.where(policy == NONE, world.payoff, utilities)


def ending_note(world: World, policy: Policy, whose: str) -> str:
    """A sentence on a policy under which episodes can go on for ever, or ""."""
    if not world.terminal.any():
        return f"{whose} never ends an episode: this world has no terminal state"
    taken, starts = world.taken_by(policy), world.start > 0
    trapped = ~world.graph.reaches(world.terminal, taken)
    if trapped[starts].all():
        return f"{whose} never ends an episode: it never leaves by an exit"
    if trapped.any() and world.graph.reaches(trapped, taken)[starts].any():
        return f"{whose} may never end an episode: it can get into a loop that it never leaves"
    return ""
