import numpy as np
import pytest
from pytest import approx

from aiplab import InputError, rl
from aiplab.rl import Settings, learner

LEARNERS = ["q", "sarsa", "adp", "td"]


@pytest.fixture(scope="module")
def book():
    return rl.solve(rl.load("grid4x3.toml"))


@pytest.mark.parametrize("agent", ["direct", "adp", "td"])
def test_passive_agents_on_20_seeds(book, agent):
    runs = [rl.evaluate(book, agent, seed=seed) for seed in range(20)]
    assert sum(abs(run.estimate - 0.7053) < 0.03 for run in runs) >= 19


@pytest.mark.parametrize("agent", [*LEARNERS, "pegasus"])
def test_active_agents_on_20_seeds(book, agent):
    runs = [rl.train(book, agent, seed=seed) for seed in range(20)]
    assert sum(run.loss < 0.02 for run in runs) >= 19
    if agent != "sarsa":  # which learns the worth of its own exploring
        assert sum(abs(run.estimate - 0.7053) < 0.03 for run in runs) >= 19


@pytest.mark.parametrize("explore", ["epsilon", "optimistic"])
@pytest.mark.parametrize("agent", LEARNERS)
@pytest.mark.parametrize("name", ["maze.toml", "recycling.toml"])
def test_every_agent_finds_the_best_policy(name, agent, explore):
    run = rl.train(rl.load(name), agent, Settings(steps=200_000, explore=explore))
    assert run.loss == approx(0, abs=1e-9)
    if name == "maze.toml":
        assert len(rl.episode(run.world, run.policy).actions) == 18


def test_sarsa_keeps_away_from_the_edge():
    cliff = rl.solve(rl.load("cliff.toml"))
    edge = set(cliff.world.cells[2, 2:-2].tolist())
    for seed in range(3):
        bold, safe = (
            rl.episode(cliff.world, rl.train(cliff, agent, seed=seed).policy)
            for agent in ("q", "sarsa")
        )
        assert bold.total == -13 and edge <= set(bold.states)
        assert safe.total in (-15, -17) and not edge & set(safe.states)


@pytest.mark.parametrize("agent", LEARNERS)
def test_a_cut_is_not_a_terminal_state(agent):
    world = rl.parse('map = "S"\nstep = 1\ndiscount = 0.5')
    run = rl.train(world, agent, Settings(steps=20_000, max_steps=1))
    assert run.q[0] == approx([2] * 4)
    assert "no episode reached a terminal cell" in run.notes


@pytest.mark.parametrize("agent", ["direct", "adp", "td"])
def test_nor_is_it_for_passive_agents(agent):
    world = rl.parse('map = "S"\nstep = 1\ndiscount = 0.5')
    assert rl.evaluate(world, agent, Settings(max_steps=1)).estimate == approx(2, abs=0.01)


@pytest.mark.parametrize("agent", LEARNERS)
def test_no_reward_leaks_in_from_the_next_episode(agent):
    run = rl.train(rl.parse('map = "S +1"\nstep = -0.1'), agent, Settings(episodes=500))
    assert run.q[0, 1] == approx(0.9)
    assert run.tally.episodes == 500


@pytest.mark.parametrize("agent", LEARNERS)
def test_free_dawdling_does_not_stop_the_agent_leaving(agent):
    assert rl.train(rl.parse('map = "S . . +1"'), agent, Settings(steps=50_000)).value == 1


@pytest.mark.parametrize("agent", LEARNERS)
def test_traced_plain_and_compiled_runs_agree(book, agent, monkeypatch):
    settings = Settings(steps=1500)
    monkeypatch.setattr(learner, "fastest", lambda kernel, work: kernel)
    traced = rl.train(book, agent, settings, seed=3, trace=1500)
    monkeypatch.undo()
    monkeypatch.setattr(learner, "_STEP_WORK", 10**9)
    fast = rl.train(book, agent, settings, seed=3)
    assert len(traced.updates) == 1500
    np.testing.assert_allclose(traced.q, fast.q, rtol=1e-12)
    assert traced.tally == fast.tally


def test_q_learning_follows_the_textbook_rule(book):
    run = rl.train(book, "q", Settings(steps=500), trace=500)
    Q, N, world = np.zeros((11, 4)), np.zeros((11, 4)), book.world
    for s, a, r, s2, *_ in run.updates:
        N[s, a] += 1
        ahead = world.payoff[s2] if world.terminal[s2] else Q[s2].max()
        Q[s, a] += 60 / (59 + N[s, a]) * (r + ahead - Q[s, a])
    assert np.nan_to_num(run.q) == approx(Q)


def test_passive_adp_solves_the_model_that_it_counted(book):
    run = rl.evaluate(book, "adp", Settings(episodes=10), trace=1000)
    counts = np.zeros((11, 11))
    for update in run.updates:
        counts[update.state, update.next_state] += 1
    seen = counts.any(axis=1)
    P = counts / counts.sum(axis=1, keepdims=True).clip(1)
    U = np.linalg.solve(np.eye(11) - P, book.world.payoff - 0.04 * seen)
    assert run.utilities[seen] == approx(U[seen])


@pytest.mark.parametrize("agent", LEARNERS)
def test_what_was_never_experienced_changes_nothing(agent):
    settings = Settings(steps=3, best_reward=1)
    runs = [rl.train(rl.parse(f'map = "S . . . . {end}"'), agent, settings) for end in (1, -7)]
    np.testing.assert_array_equal(runs[0].q, runs[1].q)
    assert np.isnan(runs[0].utilities[-2:]).all()


def test_a_given_policy_is_measured_against_its_own_utilities(book):
    upward = [0] * 11
    run = rl.evaluate(book, "td", Settings(random_starts=True), policy=upward)
    assert run.value == approx(book.worth(upward)[7]) and run.value < -1
    assert run.error < 0.1
    leftward = rl.evaluate(book, "td", Settings(steps=100), policy=[3] * 11)
    assert leftward.value == -np.inf
    assert "the given policy never ends an episode" in leftward.notes[-1]
    with pytest.raises(InputError, match="no legal action"):
        rl.evaluate(book, policy=[4] * 11)


def test_return():
    world = rl.parse('map = "S . +8"\nstep = -1\ndiscount = 0.5')
    episode = rl.episode(world, [1, 1, 0])
    assert (episode.terms, episode.total) == ([-1, -1, 8], -1 - 0.5 + 2)


@pytest.mark.parametrize("budget", [{"episodes": 200}, {"steps": 2000}])
def test_pegasus_searches_within_a_small_budget(budget):
    solution = rl.solve(rl.parse('map = "S +1"\nstep = -0.1'))
    for seed in range(4):
        run = rl.train(solution, "pegasus", settings=Settings(**budget), seed=seed)
        assert run.estimate == approx(0.9)
        assert all(getattr(run.tally, name) <= most for name, most in budget.items())
