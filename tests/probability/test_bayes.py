import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from aiplab import BayesNet, InputError, LimitError
from aiplab.files import locate
from aiplab.probability import Variable
from aiplab.probability.bayes import elimination, learning
from aiplab.probability.bayes.sampling import METHODS
from aiplab.table import parse_table

BURGLARY = BayesNet.load(locate("burglary.toml"))
TF = ["t", "f"]


def random_network(random, size=7, zeros=0.0, least=1):
    """A network with its variables in no particular order, and its full joint distribution."""
    sizes = random.integers(least, 4, size)
    joint, variables = np.ones(sizes), []
    for v in range(size):
        parents = random.permutation(v)[: random.integers(4)].tolist()
        shape = [*sizes[parents], sizes[v]]
        table = random.exponential(size=shape) * (random.random(shape) >= zeros)
        table[..., random.integers(sizes[v])] += 0.05
        table /= table.sum(axis=-1, keepdims=True)
        joint = np.einsum(joint, range(size), table, [*parents, v], range(size))
        states = [f"s{k}" for k in range(sizes[v])]
        variables.append(Variable(f"v{v}", states, [f"v{u}" for u in parents], table))
    return BayesNet(variables[v] for v in random.permutation(size)), joint


def conditioned(random, joint):
    seen = random.permutation(joint.ndim)[: random.integers(4)].tolist()
    states = {v: random.integers(joint.shape[v]) for v in seen}
    for v, state in states.items():
        mask = np.arange(joint.shape[v]) == state
        joint = np.einsum(joint, range(joint.ndim), mask, [v], range(joint.ndim))
    return {f"v{v}": f"s{state}" for v, state in states.items()}, joint


def marginal(joint, *variables):
    return np.einsum(joint, range(joint.ndim), variables).ravel() / joint.sum()


def test_meningitis_and_burglary():
    net = BayesNet.load(locate("meningitis.toml"))
    assert round(net.query("Meningitis", {"StiffNeck": True})["true"], 8) == 0.00019996
    calls = {"johncalls": "yes", "MaryCalls": "T"}
    assert round(BURGLARY.query("Burglary", calls)["true"], 3) == 0.284


def test_the_best_explanation_is_not_each_best_state():
    net = BayesNet([("A", TF, [], [0.4, 0.6]), ("B", TF, ["A"], [[1, 0], [0.5, 0.5]])])
    assert net.explain().states == {"A": "t", "B": "t"}
    assert_allclose(net.explain().probability, 0.4)


@pytest.mark.parametrize("seed", range(150))
def test_against_enumeration(seed):
    random = np.random.default_rng(seed)
    net, joint = random_network(random, zeros=seed % 3 * 0.3)
    evidence, joint = conditioned(random, joint)
    targets = random.permutation(7)[: 1 + seed % 3].tolist()
    names = [f"v{v}" for v in targets]
    if not joint.any():
        assert net.log_probability(evidence) == -math.inf
        for job in (lambda seen: net.query(names, seen), net.marginals, net.explain):
            with pytest.raises(InputError, match="probability zero"):
                job(evidence)
        return
    expected = marginal(joint, *targets)
    assert_allclose(list(net.query(names, evidence).values()), expected, atol=1e-12)
    assert_allclose(net.probability(dict.fromkeys(names, "s0"), evidence), expected[0], atol=1e-12)
    assert_allclose(math.exp(net.log_probability(evidence)), joint.sum())
    for name, posterior in net.marginals(evidence).items():
        assert_allclose(list(posterior.values()), marginal(joint, int(name[1])), atol=1e-12)
    best = net.explain(evidence)
    index = tuple(int((best.states | evidence)[f"v{v}"][1]) for v in range(7))
    assert_allclose([joint[index], best.probability * joint.sum()], joint.max())
    # Whichever of the two the query took, the compiled and the plain elimination must agree.
    observed = net.observe(evidence)
    plan = net.layout.plan(observed, [v for v in net.targets(names) if observed[v] < 0])
    both = [elimination.posterior(net.layout, plan._replace(hot=hot))[0] for hot in (True, False)]
    assert_allclose(*both, atol=1e-12)


def test_thousands_of_observations_do_not_underflow():
    clue = [[0.9, 0.1], [0.1, 0.9]]
    net = BayesNet([("C", TF, [], [0.5, 0.5]), *((f"x{k}", TF, ["C"], clue) for k in range(2001))])
    evidence = {f"x{k}": TF[k > 1000] for k in range(2001)}
    assert_allclose(net.query("C", evidence)["t"], 0.9)
    assert_allclose(net.marginals(evidence)["C"]["t"], 0.9)


def test_a_query_too_large_is_refused_and_can_be_sampled():
    pairs = list(itertools.combinations(range(40), 2))
    roots = [(f"r{k}", TF, [], [0.5, 0.5]) for k in range(40)]
    links = [(f"c{a}_{b}", TF, [f"r{a}", f"r{b}"], [[0.5, 0.5]] * 4) for a, b in pairs]
    net, evidence = BayesNet(roots + links), {link[0]: "t" for link in links}
    with pytest.raises(LimitError, match="bayes sample"):
        net.query("r0", evidence)
    assert_allclose(net.estimate("r0", evidence, samples=2000).probabilities, 0.5, atol=0.05)
    assert_allclose(net.marginals()["c0_1"]["t"], 0.5)  # pruning makes each of these small


@pytest.mark.parametrize("method", METHODS)
def test_errors_of_estimates_are_honest(method):
    scores = []
    for seed in range(24):
        random = np.random.default_rng(seed)
        net, joint = random_network(random, size=5, zeros=seed % 2 * 0.5, least=2)
        evidence, joint = conditioned(random, joint)
        if joint.sum() > 0.02:
            found = net.estimate("v1", evidence, method, samples=3000, seed=seed)
            scores += [*(found.probabilities - marginal(joint, 1)) / found.errors]
    assert max(map(abs, scores)) < 4
    assert 0.5 < np.std(scores) < 1.4


def test_gibbs_is_not_walled_in_by_zeros():
    net = BayesNet([("A", TF, [], [0.3, 0.7]), ("B", TF, ["A"], np.eye(2))])
    found = net.estimate("B", method="gibbs")
    assert_allclose(found.probabilities, [0.3, 0.7], atol=0.02)
    with pytest.raises(InputError, match="probability zero"):
        net.estimate("A", {"A": "t", "B": "f"}, method="gibbs")


@pytest.mark.parametrize("seed", range(15))
def test_d_separation_is_independence(seed):
    random = np.random.default_rng(seed)
    net, joint = random_network(random, size=6, least=2)
    for _ in range(10):
        x, y, *given = random.permutation(6)[: random.integers(2, 6)].tolist()
        table = marginal(joint, x, y, *given).reshape(joint.shape[x], joint.shape[y], -1)
        product = table.sum(0, keepdims=True) * table.sum(1, keepdims=True) / table.sum((0, 1))
        independent = abs(table - product).max() < 1e-13
        assert net.d_separated(f"v{x}", f"v{y}", [f"v{v}" for v in given]) == independent


def test_tables_are_counts():
    table = parse_table("A,B\nt,t\nT,f\nt,t\nf,\nf,f\n?,t\n")
    cases = learning.read_cases(table)
    net = learning.fit_tables(cases, [(), (0,)]).network
    assert_allclose([net.query("A")["t"], net.query("B", {"A": "t"})["t"]], [3 / 5, 2 / 3])
    smoothed = learning.fit_tables(cases, [(), (0,)], pseudocount=1).network
    assert_allclose(smoothed.query("B", {"A": "f"})["t"], 1 / 3)


def test_the_chow_liu_tree_is_the_most_likely_tree():
    net, _ = random_network(np.random.default_rng(3), size=4, least=2)
    cases = learning.Cases(net.variables, net.states, net.sample(2000).T)
    fits = []
    for choice in itertools.product(range(4), repeat=3):
        try:
            fits.append(learning.fit_tables(cases, [(), *((u,) for u in choice)]).log_likelihood)
        except InputError:
            continue  # a cycle
    found = learning.fit_tables(cases, learning.Search(cases).chow_liu())
    assert len(fits) == 16
    assert_allclose(found.log_likelihood, max(fits))


def test_climbing_finds_the_collider():
    net = BayesNet.load(locate("sprinkler.toml"))
    cases = learning.Cases(net.variables, net.states, net.sample(20_000).T)
    search = learning.Search(cases)
    found = search.climb(search.chow_liu())
    assert found[3] == (1, 2)
    assert_allclose(
        learning.fit_tables(cases, found).bic, learning.fit_tables(cases, net.parents).bic
    )


def test_names_that_are_numbers_and_evidence_that_is_no_mapping():
    net = BayesNet([(1, [0, 1], [], [0.2, 0.8]), (2, [0, 1], [1], [[0.9, 0.1], [0.3, 0.7]])])
    assert net.query(2, {1: 0}) == pytest.approx({"0": 0.9, "1": 0.1})
    with pytest.raises(InputError, match="maps variables to states"):
        net.query("2", "1=0")
