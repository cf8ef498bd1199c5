import itertools
from collections import Counter

import numpy as np
import pytest
from pytest import approx

from aiplab import InputError, rl
from aiplab.rl import evaluation, solver, sparse
from aiplab.rl.model import Outcomes

methods = pytest.mark.parametrize("method", ["value", "policy"])


def grid(drawing, **keys):
    lines = [f"{key} = {value}" for key, value in keys.items()]
    return rl.parse("\n".join([f'map = """\n{drawing}"""', *lines]))


@pytest.fixture(params=["small", "large"])
def either_size(request, monkeypatch):
    """Send small worlds down the path for large ones too."""
    if request.param == "large":
        monkeypatch.setattr(solver, "SMALL", 0)
        monkeypatch.setattr(evaluation, "SMALL", 0)


@methods
def test_4x3(method, either_size):
    world = rl.load("grid4x3.toml")
    solution = rl.solve(world, method)
    book = [0.8116, 0.8678, 0.9178, 1, 0.7616, 0.6603, -1, 0.7053, 0.6553, 0.6114, 0.3879]
    assert solution.utilities == approx(book, abs=5e-5)
    assert "".join("^>v<."[action] for action in solution.policy) == ">>>.^^.^<<<"
    assert world.policy_count == 262_144
    assert solution.notes == []


@methods
@pytest.mark.parametrize(
    ("drawing", "keys", "utilities"),
    [
        ("S . +1", {"step": -0.1, "slip": 0.2}, [0.75, 0.875, 1]),
        ("S", {"step": 1, "discount": 0.99}, [100]),
        ("S", {"step": 1, "discount": 0.999999}, [1e6]),
        ("S . +1", {"step": -0.1, "discount": 0}, [-0.1, -0.1, 1]),
        ("S . -1", {}, [0, 0, -1]),  # staying is free
        ("S . +1", {"closer": 1, "farther": -1}, [3, 2, 1]),
        ("-1e12 . S . +1", {"step": -0.01}, [-1e12, 0.97, 0.98, 0.99, 1]),
        ("S +1 # .", {"step": -1}, [0, 1, -np.inf]),
    ],
)
def test_known_utilities(method, either_size, drawing, keys, utilities):
    assert rl.solve(grid(drawing, **keys), method).utilities == approx(utilities)


@methods
@pytest.mark.parametrize(
    ("drawing", "keys", "message"),
    [
        ("S", {"step": 1}, "utilities are unbounded"),
        ("S . +1", {"step": 1e-9}, "utilities are unbounded"),
        ("S . . +1", {"step": -1, "closer": 2.001}, "utilities are unbounded"),
        ("S # +1", {"step": -1}, "unbounded: the goal cannot be reached"),
        ("S . -9", {"closer": 1, "farther": -1, "bump": -1}, "undefined"),
    ],
)
def test_no_finite_answer(method, either_size, drawing, keys, message):
    with pytest.raises(InputError, match=message):
        rl.solve(grid(drawing, **keys), method)


@methods
def test_ties_go_to_the_way_out(method, either_size):
    solution = rl.solve(grid("S . .\n. . +1"), method)
    assert rl.episode(solution.world, solution.policy).total == 1
    assert solution.notes == []


def test_pacing_and_walled_goals_are_told():
    pacing = grid("S . . +1", bump=-5, closer=10, discount=0.9)
    assert "never leaves" in rl.solve(pacing).notes[0]
    assert "goal cannot be reached" in rl.solve(grid("-1 S # +1", step=-1)).notes[0]


def random_world(rng, discount):
    states, actions, rows = 5, 2, {}
    for row in range(4 * actions):
        targets = rng.choice(states, rng.integers(1, 3), replace=False)
        reward = rng.choice([0, 0, -1.03, -2.9, 0.71])
        rows[row] = [(1 / len(targets), target, reward) for target in targets]
    payoff, first = np.array([0, 0, 0, 0, rng.choice([-3.0, 2.0])]), np.eye(states)[0]
    outcomes = Outcomes.pack(rows, states * actions)
    world = rl.World(
        "w", ("a", "b"), outcomes, payoff, first, payoff != 0, discount, 0, (*"vwxyz",)
    )
    return world, rows


def total_reward(world, rows, policy):
    """Sum the first 2³⁰ steps by doubling. What is still growing then is infinite."""
    P, R = np.zeros((5, 5)), world.payoff.copy()
    for s in range(4):
        for p, target, reward in rows[2 * s + policy[s]]:
            P[s, target] += world.discount * p
            R[s] += p * reward
    for _ in range(30):
        R, P = R + P @ R, P @ P
    return np.where(abs(R) > 1e4, np.copysign(np.inf, R), R)


@pytest.mark.parametrize("discount", [0.9, 1.0])
def test_against_every_policy(discount, either_size):
    rng, kinds = np.random.default_rng(1), Counter()
    for _ in range(120):
        world, rows = random_world(rng, discount)
        policies = list(itertools.product(range(2), repeat=4))
        totals = [total_reward(world, rows, policy) for policy in policies]
        best = np.max(totals, axis=0)
        bounded = best.max() < np.inf and best[0] > -np.inf
        kinds[bounded] += 1
        for method in ("value", "policy"):
            if not bounded:
                with pytest.raises(InputError, match="unbounded"):
                    rl.solve(world, method)
                continue
            solution = rl.solve(world, method)
            assert solution.utilities == approx(best, abs=1e-6)
            assert total_reward(world, rows, solution.policy) == approx(best, abs=1e-6)
            assert solution.worth([*policies[5], 0]) == approx(totals[5], abs=1e-6)
    assert kinds[True] > 40
    assert discount < 1 or kinds[False] > 10


@pytest.mark.parametrize("discount", [0.95, 1.0])
def test_large_grid_against_plain_value_iteration(discount):
    cells = np.random.default_rng(0).choice([".", "#", "-1"], (30, 30), p=[0.88, 0.1, 0.02])
    cells[0, 0], cells[-1, -1] = "S", "+9"
    drawing = "\n".join(map(" ".join, cells))
    world = grid(drawing, step=-0.04, bump=-0.1, slip=0.3, discount=discount)
    _, target, probability, reward = (part.ravel() for part in world.outcomes)
    U = world.payoff.copy()
    for _ in range(1000):
        Q = (probability * (reward + discount * U[target])).reshape(-1, 4, 3).sum(axis=2)
        U[~world.terminal] = Q.max(axis=1)
    assert len(world) > solver.SMALL
    for method in ("value", "policy"):
        solution = rl.solve(world, method)
        assert solution.utilities == approx(U, abs=1e-7)
        assert solution.worth(solution.policy) == approx(U, abs=1e-6)


def test_sweep_of_the_4x3():
    world = rl.load("grid4x3.toml")
    ranges = rl.sweep(world)
    book = [-1.650, -1.564, -0.731, -0.453, -0.085, -0.045, -0.027, -0.022]
    assert [part.low for part in ranges[1:]] == approx(book, abs=5e-4)
    for low, high, policy in ranges:
        for step in (low + 1e-5, high - 1e-5):
            assert rl.solve(world.changed(step=step)).policy.tolist() == policy.tolist()
    assert rl.sweep(world, -0.01, 1)[-1] == (approx(0, abs=1e-7), 1, None)


def test_a_child_process_solves_large_systems_alike(monkeypatch):
    monkeypatch.setattr(evaluation, "SMALL", 0)
    monkeypatch.setattr(sparse, "APART", 0)
    solution = rl.solve(grid("S . +1", step=-0.1, slip=0.2), "policy")
    assert solution.utilities == approx([0.75, 0.875, 1])
    with pytest.raises(RuntimeError, match="singular"):
        sparse.solve(np.ones(1), np.zeros(1, int), np.zeros(1, int), np.ones(1), grid=False)
