"""The agents' rules, each written once for the traced run and the compiled one.

    Q-learning   Q(s,a) ← Q(s,a) + α [r + γ max Q(s′,a′) − Q(s,a)]
    SARSA        Q(s,a) ← Q(s,a) + α [r + γ Q(s′,a′) − Q(s,a)]
    TD           U(s)   ← U(s) + α [r + γ U(s′) − U(s)]
    direct       U(s)   ← the mean of the returns that followed s
    ADP          U(s)   ← max_a [R(s,a) + γ Σ P(s′|s,a) U(s′)], with R and P as counted so far

Only `live` holds the simulator. The rules get the agent's own memory and what it has just seen.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aiplab.jit import kernel
from aiplab.rl.arrays import NONE, Floats, Ints, Mask, Policy
from aiplab.rl.simulator import Simulator, begin, move

Q_LEARNING, SARSA, TD, ADP, DIRECT = range(5)

# Without reference counts, and inlined, passing the memory about costs nothing.
rule = kernel(forceinline=True, _nrt=False, error_model="numpy")


class Rules(NamedTuple):
    agent: int
    passive: bool
    discount: float
    max_steps: int
    rate: float  # a fixed step size, or 0 for α = decay / (decay − 1 + n)
    decay: float
    tries: int  # Nₑ: an action looks as good as `best_reward` until it was tried so often
    best_reward: float  # R⁺
    patience: float  # the visits to a state after which ε is halfway down; 0 for no ε at all
    epsilon: float  # where ε ends


class Memory(NamedTuple):
    legal: Mask
    policy: Policy  # a passive agent's
    Q: Floats
    U: Floats
    N: Ints  # tries of (s, a)
    visits: Ints
    updates: Ints  # of U(s)
    ended: Mask  # the states that were seen to end an episode
    led_to: Ints  # where (s, a) led the last time
    # The learnt model: each (s, a) has a linked list of the outcomes seen.
    rewards: Floats  # the sum for (s, a)
    newest: Ints
    older: Ints
    outcome: Ints
    times: Ints
    # The episode so far, for direct estimation.
    path: Ints
    path_rewards: Floats


# Where a run stands between two slices. The floats at the end describe the last update.
STATUS = np.dtype(
    [(name, np.int64) for name in ("steps", "episodes", "endings", "goals", "length")]
    + [(name, np.int64) for name in ("state", "action", "outcomes", "owed", "cursor", "s", "a")]
    + [(name, np.float64) for name in ("score", "scores", "r", "old", "alpha", "ahead", "new")]
)
Status = Any  # one record of that type


@rule
def step_size(rules: Rules, n: int) -> float:
    return rules.rate if rules.rate > 0 else rules.decay / (rules.decay - 1 + n)


@rule
def nudge(rules: Rules, now: Status, old: float, alpha: float, r: float, ahead: float) -> float:
    """The temporal-difference rule, which Q-learning, SARSA and TD share."""
    new = old + alpha * (r + rules.discount * ahead - old)
    now["old"], now["alpha"], now["ahead"], now["new"] = old, alpha, ahead, new
    return new


@rule
def f(rules: Rules, u: float, n: int) -> float:
    """The exploration function."""
    return rules.best_reward if n < rules.tries else u


@rule
def greedy(rules: Rules, m: Memory, s: int) -> tuple[int, float]:
    """The action with the best f(Q, N), and that value. A tie goes to the least tried."""
    choice, best = 0, -np.inf
    for a in range(m.Q.shape[1]):
        if m.legal[s, a]:
            value = f(rules, m.Q[s, a], m.N[s, a])
            if value > best or (value == best and m.N[s, a] < m.N[s, choice]):
                choice, best = a, value
    return choice, best


@rule
def choose(rules: Rules, m: Memory, s: int, luck: float) -> int:
    if rules.passive:
        return int(m.policy[s])
    if rules.patience > 0:
        fading = rules.patience / (rules.patience + m.visits[s])
        epsilon = rules.epsilon + (1 - rules.epsilon) * fading
        if luck < epsilon:
            count = 0
            for a in range(m.Q.shape[1]):
                count += m.legal[s, a]
            skip = int(luck / epsilon * count)
            for a in range(m.Q.shape[1]):
                skip -= m.legal[s, a]
                if skip < 0:
                    return a
    return greedy(rules, m, s)[0]


@rule
def utility(rules: Rules, m: Memory, s: int) -> float:
    """U⁺(s): the estimate, or the best reward while s has an action left to try."""
    if rules.tries > 0 and not m.ended[s]:
        for a in range(m.Q.shape[1]):
            if m.legal[s, a] and m.N[s, a] < rules.tries:
                return rules.best_reward
    return float(m.U[s])


@rule
def observe(m: Memory, now: Status, s: int, a: int, r: float, s2: int) -> None:
    """Count one transition into the learnt model."""
    m.rewards[s, a] += r
    k = m.newest[s, a]
    while k != NONE and m.outcome[k] != s2:
        k = m.older[k]
    if k == NONE:
        k = now["outcomes"]
        now["outcomes"] += 1
        m.outcome[k], m.older[k], m.newest[s, a] = s2, m.newest[s, a], k
    m.times[k] += 1


@kernel(_nrt=False, error_model="numpy")
def look_ahead(rules: Rules, m: Memory, s: int) -> float:
    """Fill Q(s, ·) from the learnt model, and give its maximum. An untried action keeps its Q."""
    best = -np.inf
    for a in range(m.Q.shape[1]):
        if m.N[s, a] > 0:
            future, k = 0.0, m.newest[s, a]
            while k != NONE:
                future += m.times[k] * utility(rules, m, m.outcome[k])
                k = m.older[k]
            m.Q[s, a] = (m.rewards[s, a] + rules.discount * future) / m.N[s, a]
        if m.legal[s, a]:
            best = max(best, m.Q[s, a])
    return best


@kernel(_nrt=False)
def plan(rules: Rules, m: Memory, s: int, count: int) -> int:
    """Value iteration on the learnt model: `count` states in turn, from s. Gives the next."""
    for _ in range(count):
        if m.visits[s] > 0:
            m.U[s] = look_ahead(rules, m, s)
        s = s + 1 if s + 1 < len(m.U) else 0
    return s


@rule
def adp_update(rules: Rules, m: Memory, now: Status, s: int, a: int) -> None:
    now["old"] = m.U[s]
    m.U[s] = now["new"] = look_ahead(rules, m, s)
    # Solve the model again when it has really changed, spread over the steps that follow.
    n = m.N[s, a]
    if n & (n - 1) == 0 or n == rules.tries:
        now["owed"] = 10 * len(m.U)
    count = min(max(now["owed"], 1), 16)
    now["owed"] -= count
    now["cursor"] = plan(rules, m, now["cursor"], count)


@rule
def direct_update(rules: Rules, m: Memory, length: int, last: int) -> None:
    G = m.U[last]  # the payoff or, as a cut is no end, the estimate of what would have followed
    for t in range(length - 1, -1, -1):
        s, G = m.path[t], m.path_rewards[t] + rules.discount * G
        m.updates[s] += 1
        m.U[s] += (G - m.U[s]) / m.updates[s]
        m.path_rewards[t] = G  # for the trace


@kernel(_nrt=False, error_model="numpy")
def live(
    simulator: Simulator,
    rules: Rules,
    m: Memory,
    status: NDArray[np.void],
    luck: Floats,
    episodes: int,
) -> int:
    """Act and learn, a step for each row of random numbers, or until `episodes` are over.

    Gives the number of steps taken.
    """
    now, agent = status[0], rules.agent
    s, a = now["state"], now["action"]
    for t in range(len(luck)):
        if now["length"] == 0:
            s, a = begin(simulator, luck[t, 0]), NONE
        on_policy = True
        if a == NONE:
            if not rules.passive and agent in (TD, ADP):
                best = look_ahead(rules, m, s)
                a = choose(rules, m, s, luck[t, 1])
                on_policy = m.Q[s, a] >= best
            else:
                a = choose(rules, m, s, luck[t, 1])

        s2, r = move(simulator, s, a, luck[t, 2])
        done, a2 = simulator.terminal[s2], NONE
        if done:
            m.ended[s2], m.U[s2] = True, simulator.payoff[s2]
        m.N[s, a] += 1
        m.visits[s] += 1
        m.led_to[s, a] = s2

        if agent == Q_LEARNING:
            ahead = m.U[s2] if done else greedy(rules, m, s2)[1]
            m.Q[s, a] = nudge(rules, now, m.Q[s, a], step_size(rules, m.N[s, a]), r, ahead)
        elif agent == SARSA:
            a2 = NONE if done else choose(rules, m, s2, luck[t, 3])
            ahead = m.U[s2] if done else f(rules, m.Q[s2, a2], m.N[s2, a2])
            m.Q[s, a] = nudge(rules, now, m.Q[s, a], step_size(rules, m.N[s, a]), r, ahead)
        elif agent == TD:
            if not rules.passive:
                observe(m, now, s, a, r, s2)
            now["alpha"] = 0.0
            if on_policy:  # an exploring move says nothing of what s is worth at its best
                m.updates[s] += 1
                alpha = step_size(rules, m.updates[s])
                m.U[s] = nudge(rules, now, m.U[s], alpha, r, utility(rules, m, s2))
        elif agent == ADP:
            observe(m, now, s, a, r, s2)
            adp_update(rules, m, now, s, a)
        else:
            m.path[now["length"]], m.path_rewards[now["length"]] = s, r

        now["s"], now["a"], now["r"], now["state"], now["action"] = s, a, r, s2, a2
        now["steps"] += 1
        now["length"] += 1
        now["score"] += r
        s, a = s2, a2
        if done or now["length"] == rules.max_steps:
            if agent == DIRECT:
                direct_update(rules, m, now["length"], s2)
            now["episodes"] += 1
            now["endings"] += done
            now["goals"] += simulator.goal[s2]
            now["scores"] += now["score"] + simulator.payoff[s2]
            now["length"], now["score"] = 0, 0.0
            if now["episodes"] == episodes:
                return t + 1
    return len(luck)
