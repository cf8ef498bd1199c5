"""An agent that learns from its own steps: its memory, and the driver that runs it in slices."""

from typing import NamedTuple

import numpy as np

from aiplab.jit import fastest
from aiplab.rl import agents
from aiplab.rl.agents import STATUS, Memory, Rules, live, plan
from aiplab.rl.arrays import NONE, Floats, Policy
from aiplab.rl.graph import Graph
from aiplab.rl.model import World
from aiplab.rl.settings import Settings, best_reward, default_steps
from aiplab.rl.simulator import Simulator
from aiplab.seeds import generator

KINDS = {
    "q": agents.Q_LEARNING,
    "sarsa": agents.SARSA,
    "td": agents.TD,
    "adp": agents.ADP,
    "direct": agents.DIRECT,
}
_SLICE = 8192  # steps; their random numbers stay in the processor's cache
_STEP_WORK = 20  # what a step costs in plain Python, in passes of a simple loop


class Estimate(NamedTuple):
    """What an agent believes. NaN marks what it has never tried."""

    utilities: Floats
    policy: Policy
    q: Floats | None


class Tally(NamedTuple):
    steps: int = 0
    episodes: int = 0
    endings: int = 0  # episodes that reached a terminal state
    goals: int = 0
    scores: float = 0.0  # the sum of the episodes' undiscounted rewards


class Update(NamedTuple):
    """One step, and what it changed: new = old + alpha (reward + γ ahead − old)."""

    state: int
    action: int
    reward: float
    next_state: int
    old: float
    alpha: float  # 0 if the agent made no such update
    ahead: float
    new: float
    tries: int  # of this action here
    times: int  # of those that led to the same state, if the agent keeps a model
    last: bool  # of its episode
    returns: list[tuple[int, float, float]]  # direct estimation's: a state, its return, its mean


class Learner:
    """With a policy to follow it is passive. The same seed gives the same run, however sliced."""

    def __init__(
        self, world: World, agent: str, settings: Settings, seed: int, policy: Policy | None = None
    ) -> None:
        self.episodes = settings.episodes or 0
        self.steps = 0 if self.episodes else settings.steps or default_steps(world, agent)
        expected = self.steps or self.episodes * max(10, round(3 * len(world) ** 0.5))
        explore = settings.explore or ("optimistic" if agent == "adp" else "epsilon")
        # Exploring gets about a tenth of the run. SARSA learns what its own moves are worth, so
        # after that many random ones it would fear states that it then never went back to.
        tries = max(1, expected // (10 * int(world.legal.sum())))
        tries = settings.tries or (10 if (agent, explore) == ("sarsa", "epsilon") else tries)
        optimistic = policy is None and explore == "optimistic"
        hope = settings.best_reward
        self.rules = Rules(
            KINDS[agent],
            passive=policy is not None,
            discount=float(world.discount),
            max_steps=int(settings.max_steps or world.max_steps or max(1000, 4 * len(world))),
            rate=float(settings.rate or 0),
            decay=float(settings.decay),
            tries=int(tries) if optimistic else 0,
            best_reward=float(best_reward(world) if hope is None else hope) if optimistic else 0.0,
            patience=0.0 if optimistic else float(tries),
            epsilon=float(settings.epsilon),
        )
        self._simulator = Simulator.of(world, settings.random_starts)
        self._memory = _blank_memory(world, self.rules, policy)
        self._status = np.zeros(1, STATUS)
        self._rng = generator(seed)
        self._luck = np.empty((0, 4))
        self._work = expected * _STEP_WORK

    @property
    def tally(self) -> Tally:
        return Tally(*(self._status[name].item() for name in Tally._fields))

    @property
    def progress(self) -> float:
        """The part of the budget that is spent."""
        name, budget = ("steps", self.steps) if self.steps else ("episodes", self.episodes)
        return float(self._status[name].item() / budget)

    def advance(self, until: float) -> None:
        """Run one slice toward that part of the budget."""
        taken = self._status["steps"].item()
        steps = max(1, round(until * self.steps) - taken) if self.steps else _SLICE
        episodes = max(self._status["episodes"].item() + 1, round(until * self.episodes))
        run = fastest(live, max(self._work, taken * _STEP_WORK))
        goal = episodes if self.episodes else NONE
        used = run(self._simulator, self.rules, self._memory, self._status, self._draw(steps), goal)
        self._luck = self._luck[used:]

    def step(self) -> Update:
        """Take one step in plain Python, and tell what happened."""
        m, now = self._memory, self._status[0]
        length = int(now["length"]) + 1
        live(self._simulator, self.rules, m, self._status, self._draw(1), NONE)
        self._luck = self._luck[1:]
        s, a, s2 = int(now["s"]), int(now["a"]), int(now["state"])
        k = m.newest[s, a] if m.newest.size else NONE
        while k != NONE and m.outcome[k] != s2:
            k = m.older[k]
        old, alpha, ahead, new = (float(now[name]) for name in ("old", "alpha", "ahead", "new"))
        counts = int(m.N[s, a]), 0 if k == NONE else int(m.times[k])
        last = not now["length"]
        path = m.path[: length * last].tolist()
        returns = [(x, float(m.path_rewards[t]), float(m.U[x])) for t, x in enumerate(path)]
        return Update(s, a, float(now["r"]), s2, old, alpha, ahead, new, *counts, last, returns)

    def estimate(self) -> Estimate:
        m, kind = self._memory, self.rules.agent
        if kind == agents.ADP:
            m = self._planned()._replace(legal=m.legal)
        Q = np.where(m.N > 0, m.Q, -np.inf)
        best = Q.max(axis=1)
        U = np.where(m.ended | (m.updates > 0), m.U, np.nan)
        if kind in (agents.Q_LEARNING, agents.SARSA, agents.ADP):
            U = np.where(m.visits > 0, best, U)
        if self.rules.passive:
            return Estimate(U, m.policy, None)
        policy = np.where(m.visits > 0, Q.argmax(axis=1), m.legal.argmax(axis=1))
        if self.rules.discount == 1:
            # Where dawdling is free it ties with leaving: take the way that was seen to lead out.
            ties = (m.N > 0) & ((best - 1e-9 * abs(best))[:, None] <= Q)
            if ties.sum() > (m.visits > 0).sum():
                first, led_to = np.arange(Q.size + 1, dtype=np.uint32), m.led_to.astype(np.uint32)
                seen = Graph(first, led_to.ravel(), np.ones(Q.size), Q.shape[1])
                way = seen.toward(m.ended, ties)
                policy = np.where(way == NONE, policy, way)
        policy[self._simulator.terminal] = NONE
        return Estimate(U, policy, np.where(m.N > 0, Q, np.nan))

    def _planned(self) -> Memory:
        """A copy of the memory with the learnt model solved, for the actions tried alone."""
        m = self._memory
        m = m._replace(U=m.U.copy(), Q=m.Q.copy(), legal=m.N > 0)
        rules, work = self.rules._replace(tries=0), self._work
        for _ in range(min(1000, 3 + 2_000_000 // len(m.U))):
            before = m.U.copy()
            work += 10 * len(m.U)
            fastest(plan, work)(rules, m, 0, len(m.U))
            if abs(m.U - before).max() <= 1e-9 * abs(before).max():
                break
        return m

    def _draw(self, steps: int) -> Floats:
        if not len(self._luck):
            self._luck = self._rng.random((_SLICE, 4))
        return self._luck[:steps]


def _blank_memory(world: World, rules: Rules, policy: Policy | None) -> Memory:
    states, pairs = len(world), world.legal.shape
    modelled = rules.agent == agents.ADP or (rules.agent == agents.TD and not rules.passive)
    model_pairs, room = (pairs, len(world.outcomes.target)) if modelled else ((0, 0), 0)
    path = rules.max_steps if rules.agent == agents.DIRECT else 0
    return Memory(
        legal=world.legal if policy is None else world.taken_by(policy),
        policy=np.zeros(0, np.int64) if policy is None else policy,
        Q=np.zeros(pairs),
        U=np.zeros(states),
        N=np.zeros(pairs, np.int64),
        visits=np.zeros(states, np.int64),
        updates=np.zeros(states, np.int64),
        ended=np.zeros(states, np.bool_),
        led_to=np.zeros(pairs, np.int64),
        rewards=np.zeros(model_pairs),
        newest=np.full(model_pairs, NONE),
        older=np.zeros(room, np.int64),
        outcome=np.zeros(room, np.int64),
        times=np.zeros(room, np.int64),
        path=np.zeros(path, np.int64),
        path_rewards=np.zeros(path),
    )
