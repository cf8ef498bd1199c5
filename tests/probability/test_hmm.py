import itertools
import math

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM, GaussianHMM
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from scipy.stats import norm

from aiplab import HMM, InputError, LimitError
from aiplab.files import locate
from aiplab.probability.hmm import chain, learning

UMBRELLA = HMM.load(locate("umbrella.toml"))
CASINO = HMM.load(locate("casino.toml"))
LOPSIDED = {"transition": [[0.9, 0.1], [0.4, 0.6]], "emission": [[0.8, 0.2], [0.1, 0.9]]}


def rows(random, count, size, zeros=0.0):
    weights = random.exponential(size=(count, size)) * (random.random((count, size)) >= zeros)
    weights[np.arange(count), random.integers(size, size=count)] += 0.1
    return weights / weights.sum(axis=1, keepdims=True)


def random_model(random, states, zeros=0.0, gaussian=False):
    sensor = {"emission": rows(random, states, 3, zeros)}
    if gaussian:
        sensor = {"mean": random.normal(0, 3, states), "sd": random.uniform(0.02, 2, states)}
    start, moves = rows(random, 1, states, zeros)[0], rows(random, states, states, zeros)
    return HMM(start=start, transition=moves, **sensor)


@np.errstate(divide="ignore")
def every_path(model, seen):
    """Each path, and ln P(path, observations), straight from the definition."""
    paths = np.array(list(itertools.product(range(len(model.states)), repeat=len(seen))))
    logs = np.log(model.start[paths[:, 0]])
    logs += np.log(model.transition[paths[:, :-1], paths[:, 1:]]).sum(axis=1)
    for x, states in zip(seen, paths.T, strict=True):
        if x is not None and hasattr(model.sensor, "sd"):
            logs += norm.logpdf(x, model.sensor.mean[states], model.sensor.sd[states])
        elif x is not None:
            logs += np.log(model.sensor.table[states, x])
    return paths, logs


def peer(model, **settings):
    settings |= {"init_params": "", "tol": -math.inf}
    if hasattr(model.sensor, "sd"):
        made = GaussianHMM(len(model.states), covars_prior=0, **settings)
        made.means_, made.covars_ = model.sensor.mean[:, None], model.sensor.sd[:, None] ** 2
    else:
        made = CategoricalHMM(len(model.states), **settings)
        made.emissionprob_ = model.sensor.table
    made.startprob_, made.transmat_ = model.start, model.transition
    return made


def test_the_umbrella_world():
    assert_allclose(UMBRELLA.filter("umbrella umbrella")[:, 0], [0.818, 0.883], atol=5e-4)
    assert_allclose(UMBRELLA.predict(["umbrella"])[0, 0], 0.627, atol=5e-4)
    assert_allclose(UMBRELLA.smooth([0, 0])[0, 0], 0.883, atol=5e-4)
    week = [0, 0, 1, 0, 0]
    assert_allclose(
        UMBRELLA.smooth(week)[:, 0], [0.8673, 0.8204, 0.3075, 0.8204, 0.8673], atol=5e-5
    )
    path, log_probability = UMBRELLA.viterbi(week)
    assert (path.tolist(), round(log_probability, 4)) == (week, -4.4590)


def test_start_is_at_the_first_step_and_prior_before_it():
    model = HMM(start=[0.5, 0.5], **LOPSIDED)
    assert_allclose(model.filter([0, 1, 1])[:, 0], [0.8889, 0.5468, 0.3142], atol=5e-5)
    assert_allclose(model.smooth([0, 1, 1])[:, 0], [0.7009, 0.3444, 0.3142], atol=5e-5)
    path, log_probability = model.viterbi([0, 1, 1])
    assert (path.tolist(), round(log_probability, 4)) == ([0, 1, 1], -3.9404)
    filtered = HMM(prior=[0.5, 0.5], **LOPSIDED).filter([0, 1, 1])
    assert_allclose(filtered[:, 0], [0.9369, 0.5947, 0.3386], atol=5e-5)


@pytest.mark.parametrize("seed", range(80))
def test_against_enumeration(seed):
    random = np.random.default_rng(seed)
    states, gaussian = 1 + seed % 5, seed % 2
    model = random_model(random, states, zeros=seed % 3 * 0.3, gaussian=gaussian)
    # Numbers that fit the model badly drive some states down to where scaling fails.
    drawn = random.normal(0, 6, 5) if gaussian else model.sample(5, seed)[1]
    seen = [None if random.random() < 0.2 else x for x in drawn.tolist()]

    def belief(count, t):
        paths, logs = every_path(model, (seen + [None])[:count])  # noqa: RUF005
        return np.bincount(paths[:, t], np.exp(logs - logsumexp(logs)), states)

    assert_allclose(model.filter(seen), [belief(t + 1, t) for t in range(5)], atol=1e-9)
    assert_allclose(model.smooth(seen), [belief(5, t) for t in range(5)], atol=1e-9)
    assert_allclose(model.predict(seen)[0], belief(6, 5), atol=1e-9)
    paths, logs = every_path(model, seen)
    assert_allclose(model.log_likelihood(seen), logsumexp(logs), atol=1e-8)
    path, best = model.viterbi(seen)
    assert_allclose([best, logs[(paths == path).all(axis=1)][0]], logs.max(), atol=1e-8)
    moves = np.zeros((states, states))
    np.add.at(moves, (paths[:, :-1], paths[:, 1:]), np.exp(logs - logsumexp(logs))[:, None])
    found = model.chain.smooth(model.log_start, model.likelihoods(seen), count=True).moves
    assert_allclose(found, moves, atol=1e-8)


@pytest.mark.parametrize(("states", "gaussian"), [(2, False), (2, True), (9, False), (37, False)])
def test_against_hmmlearn(states, gaussian, monkeypatch):
    monkeypatch.setattr(chain, "_SLICE", 30_000)  # many slices, so that their joins are tested
    model = random_model(np.random.default_rng(states), states, gaussian=gaussian)
    seen = model.sample(1500)[1]
    other, column = peer(model, n_iter=3), seen[:, None]
    assert_allclose(model.smooth(seen), other.predict_proba(column), atol=1e-8)
    assert_allclose(model.log_likelihood(seen), other.score(column))
    assert_allclose(model.viterbi(seen)[1], other.decode(column)[0])
    fit = model.learn(np.split(seen, [1, 400, 900]), iterations=3, tolerance=0)
    other.fit(column, [1, 399, 500, 600])
    assert_allclose(fit.model.start, other.startprob_, atol=1e-8)
    assert_allclose(fit.model.transition, other.transmat_, atol=1e-8)
    if gaussian:
        assert_allclose(fit.model.sensor.mean, other.means_.ravel())
        assert_allclose(fit.model.sensor.sd**2, other.covars_.ravel())
    else:
        assert_allclose(fit.model.sensor.table, other.emissionprob_, atol=1e-8)


def test_a_state_that_all_but_died_out_comes_back():
    """Scaled arithmetic loses state 0 in the first half, though the second shows it never left."""
    moves, emission = [[0.9, 0.1], [0, 1]], [[0.9, 0.1], [0.1, 0.9]]
    model = HMM(start=[1, 0], transition=moves, emission=emission)
    seen = np.repeat([1, 0], [500, 1500])
    other, column = peer(model, implementation="log", n_iter=2), seen[:, None]
    assert model.smooth(seen)[499, 0] > 0.99
    assert_allclose(model.smooth(seen), other.predict_proba(column), atol=1e-8)
    tracker = model.stream()
    streamed = np.vstack([tracker.update(part) for part in np.split(seen, 40)])
    assert_allclose(streamed, model.filter(seen), atol=1e-9)
    assert_allclose(tracker.log_likelihood, other.score(column))
    fit = model.learn([seen, seen], iterations=2, tolerance=0)
    other.fit(np.vstack([column, column]), [2000, 2000])
    assert_allclose(fit.model.transition, other.transmat_, atol=1e-8)


def test_a_state_that_cannot_be_reached_does_not_overflow():
    model = HMM(start=[1, 0], transition=np.eye(2), emission=[[0.01, 0.99], [1, 0]])
    assert_allclose(model.smooth([0] * 1000), [[1, 0]] * 1000)


def test_ten_million_steps():
    model = HMM(start=[0.3, 0.7], transition=[[0.3, 0.7]] * 2, emission=LOPSIDED["emission"])
    seen = np.zeros(10**7, np.int8)  # each step is independent, with probability 0.31
    assert_allclose(model.log_likelihood(seen), 10**7 * math.log(0.31), rtol=1e-10)
    assert_allclose(model.smooth(seen)[:: 10**6, 0], 0.24 / 0.31)
    assert_allclose(model.viterbi(seen)[1], 10**7 * math.log(0.24), rtol=1e-8)


@pytest.mark.parametrize("method", ["filter", "smooth", "viterbi", "predict"])
def test_an_impossible_observation_names_its_step(method):
    model = HMM(start=[1, 0], transition=[[0.5, 0.5], [0, 1]], emission=np.eye(2))
    with pytest.raises(InputError, match="step 3"):
        getattr(model, method)([0, 1, 0, 1])
    assert model.log_likelihood([0, 1, 0]) == -math.inf


def test_counting_keeps_sequences_apart():
    blank = learning.blank(["a", "b"], ["x", "y"])
    model = learning.count(blank, ["x x y", "y ?"], ["a a b", "a b"]).model
    assert_allclose(model.start, [1, 0])
    assert_allclose(model.transition, [[1 / 3, 2 / 3], [0.5, 0.5]])
    assert_allclose(model.sensor.table, [[2 / 3, 1 / 3], [0, 1]])


def test_sampling_and_restarts_recover_the_casino():
    path, seen = CASINO.sample(20_000)
    counted = learning.count(CASINO, [seen], [path]).model
    assert_allclose(counted.transition, CASINO.transition, atol=0.01)
    assert_allclose(counted.sensor.table, CASINO.sensor.table, atol=0.02)
    fit = learning.blank(["a", "b"], "123456").learn(np.split(seen, 4), restarts=2)
    assert fit.converged and len(fit.runs) == 3
    assert min(np.diff(fit.history)) > -1e-6
    assert_allclose(sorted(fit.model.sensor.table[:, 5]), [1 / 6, 0.5], atol=0.03)


@pytest.mark.parametrize("name", ["umbrella.toml", "corridor.toml", "thermostat.toml"])
def test_saving_changes_nothing(name, tmp_path):
    model = HMM.load(locate(name))
    assert HMM.load(model.save(tmp_path / "m.toml")).parameters() == model.parameters()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0.3, 0.7]]", "[0.3, 0.6]]", r"m.toml:7:27: the transition row of dry sums to 0.9"),
        ("[0.9, 0.1]", "[1.2, -0.2]", "emission row of rain holds 1.2"),
        ("[0.9, 0.1]", "[0.9, nan]", "not a probability"),
        ("[0.9, 0.1]", "[1.0]", "m.toml:8:13: this row has 1 numbers"),
        ("[0.5, 0.5]", "[0.5, true]", "not a number"),
        ("[0.5, 0.5]", "[1]", "prior needs 2 numbers"),
        ("emission", "emision", "Did you mean emission"),
        ("prior", "start = [1, 0]\nprior", "either start or prior"),
        ('"dry"', '"rain"', "rain is listed twice"),
        ("states", "version = 2\nstates", "format version 2"),
    ],
)
def test_a_bad_model_names_the_place(old, new, message, tmp_path):
    (tmp_path / "m.toml").write_text(locate("umbrella.toml").read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        HMM.load(tmp_path / "m.toml")


@pytest.mark.parametrize("seen", [[0, 2], [0, -2], [0, 0.5], ["none", "nun"], [[0, 1], [1, 0]], 3])
def test_bad_observations_are_refused(seen):
    with pytest.raises(InputError, match=r"step 2|one sequence"):
        UMBRELLA.smooth(seen)


def test_sizes_at_both_ends():
    assert UMBRELLA.smooth([]).shape == (0, 2)
    with pytest.raises(LimitError):
        UMBRELLA.sample(10**10)


@pytest.mark.parametrize("seed", range(12))
def test_long_left_to_right_sequences(seed):
    """In order, states die out for good. Reversed, or with faint moves, some come back."""
    random, states = np.random.default_rng(seed), 9
    leave = (0.01, 0.01, 1e-150)[seed % 3]
    moves = np.eye(states) * (1 - leave) + np.eye(states, k=1) * leave
    moves[-1, -1] = 1
    sensor = random_model(random, states, gaussian=seed % 2).sensor.parameters()
    model = HMM(start=np.eye(states)[0], transition=moves, **sensor)
    seen = model.sensor.sample(np.repeat(np.arange(states), 400), random)[:: 1 if seed < 6 else -1]
    other, column = peer(model, implementation="log"), seen[:, None]
    smoothed = model.smooth(seen)
    assert_allclose(smoothed, other.predict_proba(column), atol=1e-6)
    assert not smoothed[0, 1:].any()
    assert_allclose(model.log_likelihood(seen), other.score(column))
    tracker = model.stream()
    streamed = np.vstack([tracker.update(part) for part in np.split(seen, 9)])
    assert_allclose(model.filter(seen), streamed, atol=1e-9)


def test_states_that_stay_dead_need_no_logarithms():
    model = HMM(start=[1, 0], transition=[[0.9, 0.1], [0, 1]], emission=LOPSIDED["emission"])
    seen = model.likelihoods([1] * 2000)
    assert model.chain.forward(model.log_start, seen).scales is not None
    assert model.chain.forward(model.log_start, seen, more=True).scales is None


@pytest.mark.parametrize(
    "given",
    [[0, 0, 1], np.array([[0], [0], [1]]), ["umbrella", "umbrella", "none"], [[0], [0], [1]]],
)
def test_learning_takes_single_observations_as_one_sequence(given):
    assert_allclose(UMBRELLA.learn(given).history[0], UMBRELLA.log_likelihood([0, 0, 1]))


@pytest.mark.parametrize("seed", [-1, 0.5, "7"])
def test_a_bad_seed_is_bad_input(seed):
    with pytest.raises(InputError, match="seed"):
        HMM(start=[1], transition=[[1]], emission=[[0.5, 0.5]]).sample(3, seed=seed)
