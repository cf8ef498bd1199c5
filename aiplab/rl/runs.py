"""Run an agent, and measure what it learns against the exact solution."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aiplab.errors import InputError, did_you_mean
from aiplab.rl.arrays import Floats, Policy
from aiplab.rl.evaluation import ending_note, policy_utilities
from aiplab.rl.learner import Estimate, Learner, Tally, Update
from aiplab.rl.model import World
from aiplab.rl.pegasus import Pegasus
from aiplab.rl.settings import Settings
from aiplab.rl.simulator import Episode, episode
from aiplab.rl.solver import Solution, solve

ACTIVE = {
    "q": "Q-learning",
    "sarsa": "SARSA",
    "adp": "active ADP",
    "td": "active TD",
    "pegasus": "PEGASUS",
}
PASSIVE = {"direct": "direct estimation", "adp": "passive ADP", "td": "passive TD"}

Report = Callable[[float], object]  # is told the part of the work that is done
_DEFAULTS = Settings()
_WATCHED_STEPS = 60


class Point(NamedTuple):
    """One point of a learning curve."""

    steps: int
    episodes: int
    estimate: float  # of U(start)
    error: float  # the root mean square, over the states that the agent has an estimate for
    value: float  # what the policy is truly worth from the start
    score: float  # the mean undiscounted reward of the episodes since the last point


@dataclass(frozen=True, eq=False)
class Run:
    """What an agent learnt. NaN marks a state or an action that it never tried."""

    agent: str
    passive: bool
    seed: int
    utilities: Floats
    policy: Policy
    q: Floats | None
    exact: Floats  # what `utilities` estimate: those of the best policy, or of the given one
    solution: Solution
    tally: Tally
    curve: list[Point]
    updates: list[Update]  # the first few, if traced
    replays: list[
        tuple[int, Episode]
    ]  # if watched or traced: the policy's episode after so many steps

    @property
    def world(self) -> World:
        return self.solution.world

    @property
    def title(self) -> str:
        return (PASSIVE if self.passive else ACTIVE)[self.agent]

    @property
    def estimate(self) -> float:
        """The agent's own U(start)."""
        return self.curve[-1].estimate

    @property
    def error(self) -> float:
        """The root mean square error of the utilities."""
        return self.curve[-1].error

    @property
    def value(self) -> float:
        """The true value of the policy, from the start."""
        return self.curve[-1].value

    @property
    def loss(self) -> float:
        """How much less the policy is worth than the best one."""
        return max(0.0, self.solution.value - self.value)

    @property
    def notes(self) -> list[str]:
        world, notes = self.world, list(self.solution.notes)
        if not self.tally.endings:
            notes.append(f"no episode reached a terminal {'state' if world.states else 'cell'}")
        elif not self.tally.goals:
            notes.append("no episode reached the goal")
        if world.terminal.any() and not np.array_equal(self.policy, self.solution.policy):
            whose = "the given policy" if self.passive else "the learnt policy"
            notes += filter(None, [ending_note(world, self.policy, whose)])
        return notes


def train(
    world: World | Solution,
    agent: str = "q",
    settings: Settings = _DEFAULTS,
    *,
    seed: int = 0,
    trace: int = 0,
    watch: bool = False,
    report: Report = lambda done: None,
) -> Run:
    """Learn a policy. Given a solution in place of its world, that is not solved again."""
    check_agent(agent, ACTIVE)
    solution = world if isinstance(world, Solution) else solve(world)
    learner = (
        Pegasus(solution.world, settings, seed)
        if agent == "pegasus"
        else Learner(solution.world, agent, settings, seed)
    )
    return _run(solution, agent, learner, None, seed, trace, watch, report)


def evaluate(
    world: World | Solution,
    agent: str = "td",
    settings: Settings = _DEFAULTS,
    *,
    policy: Sequence[int] | Policy | None = None,
    seed: int = 0,
    trace: int = 0,
    watch: bool = False,
    report: Report = lambda done: None,
) -> Run:
    """Learn the utilities of a policy, by default the best one, by following it."""
    check_agent(agent, PASSIVE)
    solution = world if isinstance(world, Solution) else solve(world)
    followed = solution.policy if policy is None else solution.world.checked(policy)
    learner = Learner(solution.world, agent, settings, seed, followed)
    return _run(solution, agent, learner, followed, seed, trace, watch, report)


def check_agent(agent: str, known: dict[str, str]) -> None:
    if agent not in known:
        kind = "passive" if known is PASSIVE else "active"
        fix = f"{did_you_mean(agent, known)} They are {', '.join(known)}.".strip()
        raise InputError(f"{agent!r} is not one of the {kind} agents", fix=fix)


def _run(
    solution: Solution,
    agent: str,
    learner: Learner | Pegasus,
    followed: Policy | None,
    seed: int,
    trace: int,
    watch: bool,
    report: Report,
) -> Run:
    world = solution.world
    judge = _Judge(solution, followed)
    # Each point costs an exact evaluation. They are closer early on, where the curve is steep.
    marks = np.geomspace(1e-5, 1, min(40, max(3, 200_000 // len(world)))).tolist()
    shown = max(_WATCHED_STEPS, 4 * math.isqrt(len(world)))
    recorded = max(trace, shown * watch)
    updates: list[Update] = []
    replays: list[tuple[int, Episode]] = []
    for number, mark in enumerate(marks, 1):
        if learner.progress >= mark:
            continue
        while learner.progress < mark:
            if len(updates) < recorded and isinstance(learner, Learner):
                updates.append(learner.step())
            else:
                learner.advance(mark)
            report(learner.progress)
        learnt = learner.estimate()
        judge.measure(learnt, learner.tally)
        midway = watch and followed is None and not replays and 2 * number >= len(marks)
        if midway or (recorded and learner.progress >= 1):
            replays.append((learner.tally.steps, episode(world, learnt.policy, seed, shown)))
    if watch and updates:
        replays.insert(0, (0, _first_episode(world, updates[:shown])))
    return Run(
        agent, followed is not None, seed, *learnt, judge.exact, solution, learner.tally,
        judge.curve, updates[:trace], replays,
    )  # fmt: skip


def _first_episode(world: World, updates: list[Update]) -> Episode:
    steps = updates[: next((t for t, update in enumerate(updates, 1) if update.last), None)]
    states = [steps[0].state, *(step.next_state for step in steps)]
    payoff = float(world.payoff[states[-1]]) if world.terminal[states[-1]] else None
    actions, rewards = [step.action for step in steps], [step.reward for step in steps]
    return Episode(states, actions, rewards, payoff, world.discount)


class _Judge:
    """Knows the true model, which the agent does not, and draws the learning curve."""

    def __init__(self, solution: Solution, followed: Policy | None) -> None:
        self.world = solution.world
        self.curve: list[Point] = []
        self._policy, self._utilities, self._tally = solution.policy, solution.utilities, Tally()
        self.exact = solution.utilities if followed is None else self._worth(followed)

    def measure(self, learnt: Estimate, tally: Tally) -> None:
        world, U = self.world, learnt.utilities
        known = ~np.isnan(U) & ~world.terminal
        error = math.sqrt(np.mean((U - self.exact)[known] ** 2)) if known.any() else math.nan
        weights = world.start[known]
        estimate = float(weights @ U[known] / weights.sum()) if weights.any() else math.nan
        value = world.at_start(self._worth(learnt.policy))
        episodes = tally.episodes - self._tally.episodes
        score = (tally.scores - self._tally.scores) / episodes if episodes else math.nan
        self.curve.append(Point(tally.steps, tally.episodes, estimate, error, value, score))
        self._tally = tally

    def _worth(self, policy: Policy) -> Floats:
        if not np.array_equal(policy, self._policy):
            self._policy, self._utilities = policy, policy_utilities(self.world, policy)
        return self._utilities
