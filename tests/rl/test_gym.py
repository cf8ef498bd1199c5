import numpy as np
import pytest
from pytest import approx

from aiplab import InputError, rl

gymnasium = pytest.importorskip("gymnasium")


def table_utilities(table, discount, steps, policy=None):
    """Backward induction on Gymnasium's own table."""
    rows = [(s, a, *outcome) for s in table for a in table[s] for outcome in table[s][a]]
    s, a, p, target, reward, ended = map(np.array, zip(*rows, strict=True))
    U = np.zeros(len(table))
    for _ in range(steps):
        Q = np.zeros((len(table), len(table[0])))
        np.add.at(Q, (s, a), p * (reward + discount * U[target] * ~ended))
        U = Q.max(axis=1) if policy is None else Q[np.arange(len(U)), policy]
    return U


@pytest.mark.parametrize("name", ["FrozenLake-v1", "CliffWalking", "Taxi"])
def test_solution_matches_the_table(name):
    world = rl.load(f"gym:{name}")
    table = gymnasium.make(world.gymnasium).unwrapped.P
    expected = world.at_start(table_utilities(table, 0.99, 1500))
    assert rl.solve(world).value == approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["FrozenLake8x8-v1", "gym:taxi"])
def test_learnt_policy_scores_like_the_best(name):
    solution = rl.solve(rl.load(name))
    env, learnt = gymnasium.make(solution.world.gymnasium), rl.train(solution).policy
    best, ours = (
        solution.world.at_start(table_utilities(env.unwrapped.P, 1, 200, policy))
        for policy in (solution.policy, learnt)
    )
    assert ours >= 0.98 * best
    scores = rl.play(env, learnt, 300)
    assert scores.mean() == approx(ours, abs=4 * scores.std() / 300**0.5)


def test_an_ending_move_into_a_state_that_is_also_played():
    class Env:
        spec, initial_state_distrib = None, (1.0,)

        def __init__(self):
            self.unwrapped, self.P = self, {0: {0: [(0.5, 0, 1, False), (0.5, 0, 1, True)]}}

    assert rl.solve(rl.from_gymnasium(Env(), discount=1)).value == approx(2)


@pytest.mark.parametrize("name", ["CartPole-v1", "gym:this:Taxi-v4"])
def test_only_tabular_environments_load(name):
    with pytest.raises(InputError, match="no environment"):
        rl.load(name)
