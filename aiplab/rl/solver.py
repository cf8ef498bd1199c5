"""Value iteration and policy iteration.

Below discount 1 the Bellman equations have one solution. At discount 1 they may have many, or
none, so the loops of the world are sorted out first:

- A state that can go on for ever at no reward may *rest*, for a utility of 0.
- A state that cannot be sure to end or rest is *lost*, with a utility of −∞.
- Every policy that is evaluated is *proper*: it is sure to end or rest. If improving it makes it
  improper, it has found a loop that pays, and the utilities are unbounded.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from aiplab.errors import InputError, Place
from aiplab.jit import compiled, fastest
from aiplab.rl.arrays import NONE, Floats, Ints, Policy
from aiplab.rl.bellman import Backup, Equations, best_actions, explain, renumbered, update_all
from aiplab.rl.evaluation import SMALL, ending_note, policy_utilities, solve_equations
from aiplab.rl.model import World

Method = Literal["value", "policy"]

TRACED_STATES = 12  # in each sweep or round
_TIE, _LOOSE_TIE = 1e-11, 1e-9  # relative; for exact utilities, and for those that sweeps gave
_SWEEPS, _FEW_SWEEPS = 1000, 100
_DISCOUNT = "Use a discount below 1."


class UnboundedError(InputError):
    """At discount 1, some loop pays more the longer one stays in it."""


class Stage(NamedTuple):
    """A sweep of value iteration, or a round of policy iteration with the policy evaluated."""

    utilities: Floats
    policy: Policy | None
    backups: list[Backup]


@dataclass(frozen=True, eq=False)
class Solution:
    world: World
    method: Method
    utilities: Floats
    policy: Policy
    sweeps: int  # of Bellman updates over all states
    evaluations: int  # exact ones, of a policy
    trace: list[Stage]
    equation: Backup | None  # at the likeliest start, if traced

    @property
    def value(self) -> float:
        """U(start)."""
        return self.world.at_start(self.utilities)

    def worth(self, policy: Sequence[int] | Policy) -> Floats:
        """The exact utilities of any other policy. −∞ marks a total that never settles."""
        return policy_utilities(self.world, policy)

    @cached_property
    def notes(self) -> list[str]:
        """What a user should know about this world and its best policy."""
        world, notes = self.world, []
        cut_off = ~world.graph.reaches(world.goal, world.legal)[world.start > 0]
        if world.goal.any() and cut_off.any():
            where = "the start" if cut_off.all() else "some of the starts"
            notes.append(f"the goal cannot be reached from {where}")
        if lost := int(np.isinf(self.utilities).sum()):
            notes.append(f"the utility is unbounded below in {lost:,} of the states: no way out")
        return [*notes, *filter(None, [ending_note(world, self.policy, "the best policy")])]


def solve(
    world: World,
    method: Method = "value",
    *,
    trace: int = 0,
    report: Callable[[int], object] = lambda sweeps: None,
) -> Solution:
    """The utilities and a best policy. `trace` keeps the working of so many sweeps or rounds."""
    if method not in ("value", "policy"):
        raise InputError(f"there is no method {method}", fix="The methods are value and policy.")
    solver = _Solver(world, trace, report)
    U, policy = solver.value_iteration() if method == "value" else solver.policy_iteration()
    solver.check_bounded(U)
    equation = explain(world, solver.mdp, U, int(world.start.argmax())) if trace else None
    U[solver.lost] = -np.inf
    return Solution(
        world, method, U, policy, solver.sweeps, solver.evaluations, solver.stages, equation
    )


class _Solver:
    def __init__(self, world: World, trace: int, report: Callable[[int], object]) -> None:
        self.world, self.graph, self.report = world, world.graph, report
        self.small = len(world) <= SMALL
        self.trace = trace if self.small else 0
        self.stages: list[Stage] = []
        self.sweeps = self.evaluations = 0
        self.allowed, self.ends = world.legal, world.terminal
        self.idle, self.lost = np.zeros_like(world.legal), np.zeros_like(world.terminal)
        if world.discount == 1:
            self.idle = self.graph.lasting(world.legal & (world.reward == 0))
            self.ends = world.terminal | self.graph.some(self.idle)
            safe = self.graph.surely(self.ends, world.legal)
            self.lost = ~self.ends & ~self.graph.some(safe)
            # Lost states are solved too, as if they could rest, in case one of their loops pays.
            self.allowed = safe | (world.legal & self.lost[:, None])
            self.ends = self.ends | self.lost
        sizes = (np.abs(values) for values in (world.reward, world.payoff))
        self.mdp = Equations(
            *world.outcomes[:3],
            reward=np.where(self.allowed, world.reward, -np.inf).ravel(),
            floor=np.where(self.ends, world.payoff, -np.inf),
            actions=len(world.actions),
            discount=float(world.discount),
            unit=float(min(size.min(initial=1.0, where=size > 0) for size in sizes)),
        )

    def value_iteration(self) -> tuple[Floats, Policy]:
        """Sweep until nothing changes. What sweeps leave in doubt, policy iteration settles."""
        U = self.world.payoff.copy() if self.small else self.pessimistic()
        # News takes too many sweeps to pass along very long corridors.
        winding = not self.small and self.distance.max() > 8 * len(U) ** 0.5
        settled = self.sweep(U, _FEW_SWEEPS if winding else _SWEEPS)
        self.trace = 0
        policy, proper = self.greedy(U, _LOOSE_TIE)
        if settled and proper and not self.small:
            return U, self.completed(policy)
        return self.policy_iteration(policy)

    def policy_iteration(self, policy: Policy | None = None) -> tuple[Floats, Policy]:
        """Evaluate and improve in turn. In a large world, sweeps carry each gain further."""
        policy = self.way_out if policy is None else policy
        sweeping, seen = not self.small, set()
        while True:
            U = solve_equations(self.world, policy)
            self.evaluations += 1
            self.report(self.sweeps + self.evaluations)
            better = self.improved(policy, U)
            self.record(U, U, policy, np.flatnonzero((better != policy) & (better != NONE)))
            seen.add(hash(policy.tobytes()))
            if hash(better.tobytes()) in seen:
                best, proper = self.greedy(U, _TIE)
                return U, self.completed(best if proper else policy)
            policy = better
            if sweeping:
                # An exact evaluation of a wide grid costs as much as hundreds of sweeps.
                settled = self.sweep(U, max(_FEW_SWEEPS, math.isqrt(len(U))))
                ahead, sweeping = self.greedy(U, _LOOSE_TIE if settled else _TIE)
                if sweeping and settled:
                    return U, self.completed(ahead)
                policy = ahead if sweeping else better

    def sweep(self, U: Floats, limit: int) -> bool:
        """Update U up to `limit` times, and tell whether it settled.

        A small world is swept as in the textbook, each sweep from the one before. A large one is
        swept in place, outward from the goal, so that news travels far in a single sweep.
        """
        mdp, order = self.mdp, np.arange(len(U))
        if not self.small:
            order = np.argsort(self.distance.astype(np.uint32), kind="stable")  # NONE goes last
            mdp = compiled(renumbered)(mdp, order)
        enough = max(1e-14, 1e-10 * (1 - mdp.discount if mdp.discount < 1 else 0.01))
        new, acting = U[order], np.flatnonzero(~self.world.terminal)
        for _ in range(limit):
            self.sweeps += 1
            old = new.copy() if self.small else new
            work = 2 * len(mdp.target) * self.sweeps if self.small else np.inf
            change = fastest(update_all, work)(mdp, old, new)
            self.record(old, new, None, acting)
            self.report(self.sweeps + self.evaluations)
            if change <= enough:
                break
        U[order] = new
        return bool(change <= enough)

    def improved(self, policy: Policy, U: Floats) -> Policy:
        """The policy with a best action wherever its own is worse."""
        best, resting = self.graph.sized(best_actions)(self.mdp, U, _TIE)
        content = np.where(policy == NONE, resting, best[np.arange(len(U)), policy])
        better = np.where(content, policy, np.where(resting, NONE, best.argmax(axis=1)))
        while self.mdp.discount == 1:
            taken = self.world.taken_by(better)
            looping = ~self.graph.reaches(better == NONE, taken)
            if not looping.any():
                break
            loop = self.graph.recurring(taken & looping[:, None])
            if (paying := self.graph.some(loop & (self.world.reward > 0))).any():
                state = self.world.state_name(int(paying.argmax()))
                cause = f"the utilities are unbounded: a loop through {state} pays for ever"
                raise UnboundedError(cause, Place(self.world.name), _DISCOUNT)
            better = np.where(self.graph.some(loop), policy, better)  # rounding misled us
        return better

    def greedy(self, U: Floats, tie: float) -> tuple[Policy, bool]:
        """A policy of best actions, which ends the episode where that is as good as not.

        Also tells whether best actions made it proper. Where they did not, it takes the way out.
        """
        best, resting = self.graph.sized(best_actions)(self.mdp, U, tie)
        terminal = self.world.terminal
        policy = self.graph.toward(self.world.goal, best)
        for ends in (terminal, resting):
            if not ((policy == NONE) & ~terminal).any():
                return policy, True
            policy = np.where(policy == NONE, self.graph.toward(ends, best), policy)
        undecided = (policy == NONE) & ~resting
        if self.mdp.discount < 1:
            return np.where(undecided, best.argmax(axis=1), policy), True
        if not undecided.any():
            return policy, True
        return np.where(undecided, self.way_out, policy), False

    @cached_property
    def way_out(self) -> Policy:
        """A proper policy, made without a look at the rewards."""
        policy = self.graph.toward(self.world.goal, self.allowed)
        policy = np.where(policy == NONE, self.graph.toward(self.ends, self.allowed), policy)
        return np.where((policy == NONE) & ~self.ends, self.allowed.argmax(axis=1), policy)

    @cached_property
    def distance(self) -> Ints:
        return self.graph.distances(self.world.goal, self.allowed)

    def pessimistic(self) -> Floats:
        """A first guess from below, so that the best action is the one that has heard news."""
        world = self.world
        cost, worst = min(world.reward.min(), 0), min(world.payoff.min(), 0)
        low = worst + 2 * len(world) * cost
        if world.discount < 1:
            low = min(worst, cost / (1 - world.discount))
        return np.where(self.ends, world.payoff, low)

    def completed(self, policy: Policy) -> Policy:
        """The policy with a real action for each state that rests or is lost."""
        spare = np.where(self.lost[:, None], self.world.legal, self.idle).argmax(axis=1)
        return np.where((policy == NONE) & ~self.world.terminal, spare, policy)

    def check_bounded(self, U: Floats) -> None:
        world, graph = self.world, self.graph
        if world.discount < 1:
            return
        if (world.reward > 0).any() and (world.reward < 0).any():
            # Going round a loop whose gains and losses cancel has no total. That matters only
            # if it can be ahead of leaving.
            best, _ = graph.sized(best_actions)(self.mdp, U, _TIE)
            doubtful = self.lost | (-_LOOSE_TIE * self.mdp.unit > U)
            if (graph.some(graph.lasting(best)) & doubtful).any():
                doubtful &= graph.some(graph.recurring(best))
                if doubtful.any():
                    state = world.state_name(int(doubtful.argmax()))
                    cause = f"the utilities are undefined: in a loop through {state}, the total"
                    raise world.error(f"{cause} reward rises and falls for ever", _DISCOUNT)
        if (stuck := self.lost & (world.start > 0)).any():
            state = world.state_name(int(stuck.argmax()))
            surely = " for sure" * bool(graph.reaches(world.terminal, world.legal)[stuck].all())
            cause = f"the utilities are unbounded: the goal cannot be reached{surely} from {state}"
            fix = "Open a way to an exit, or use a discount below 1."
            raise world.error(f"{cause}, and the costs never stop", fix)

    def record(self, old: Floats, new: Floats, policy: Policy | None, states: Ints) -> None:
        if len(self.stages) < self.trace:
            shown = states[~self.lost[states]][:TRACED_STATES].tolist()
            backups = [explain(self.world, self.mdp, old, state) for state in shown]
            self.stages.append(Stage(np.where(self.lost, -np.inf, new), policy, backups))
