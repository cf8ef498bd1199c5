"""The probability lab against hmmlearn, pyAgrum and pgmpy: warm, in one process, on one thread.

    python benchmarks/probability.py [hmm] [query] [load] [--bif FOLDER]

Every answer is compared with the peer's. The networks are the `.bif` files in FOLDER.
"""

import argparse
import logging
import statistics
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from aiplab import HMM, BayesNet

STATES = (2, 3, 4, 8, 16, 32, 64, 128)
SYMBOLS = 8
ITERATIONS = 5
QUERIES = 100


def race(ours, theirs, rounds=5):
    """The best time of each, taken in turns."""
    times = [[], []]
    for _ in range(rounds):
        for found, job in zip(times, (ours, theirs), strict=True):
            started = time.perf_counter()
            job()
            found.append(time.perf_counter() - started)
    return min(times[0]), min(times[1])


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def hmm_races(states):
    from hmmlearn.hmm import CategoricalHMM

    random = np.random.default_rng(states)
    start = random.dirichlet(np.ones(states))
    transition = random.dirichlet(np.ones(states), states)
    emission = random.dirichlet(np.ones(SYMBOLS), states)
    model = HMM(start=start, transition=transition, emission=emission)
    codes = model.sample(100_000 if states <= 16 else 10_000)[1]
    column = codes[:, None]

    def peer():
        made = CategoricalHMM(
            states, implementation="scaling", n_iter=ITERATIONS, tol=-np.inf, init_params=""
        )
        made.startprob_, made.transmat_, made.emissionprob_ = start, transition, emission
        return made

    jobs = [
        (lambda: model.smooth(codes), lambda: peer().predict_proba(column)),
        (lambda: model.viterbi(codes)[1], lambda: peer().decode(column)[0]),
        (
            lambda: model.learn([codes], iterations=ITERATIONS, tolerance=0).model.transition,
            lambda: peer().fit(column).transmat_,
        ),
    ]
    for ours, theirs in jobs:
        np.testing.assert_allclose(ours(), theirs(), rtol=1e-6, atol=1e-9)
    return len(codes), [race(*job, rounds=3 if states > 16 else 7) for job in jobs]


def hmm(_):
    title = f"HMMs against hmmlearn, `scaling` (Baum-Welch: {ITERATIONS} iterations)"
    heading(title, "States", "Steps", "Smoothing", "Viterbi", "Baum-Welch")
    ratios = []
    for states in STATES:
        steps, times = hmm_races(states)
        ratios.append([theirs / ours for ours, theirs in times])
        row(states, f"{steps:,}", *(f"{a * 1e3:.2f} ms, {b / a:.1f}×" for a, b in times))
    means = map(statistics.geometric_mean, zip(*ratios, strict=True))
    row("geometric mean", "", *(f"{mean:.1f}×" for mean in means))


def agrum_network(path):
    """pyAgrum cannot read names such as `Asy/Patch`, so it gets the states by number."""
    import pyagrum

    try:
        return pyagrum.loadBN(str(path))
    except pyagrum.GumException:
        net = BayesNet.load(path)
        plain = pyagrum.BayesNet()
        for name, states in zip(net.variables, net.states, strict=True):
            plain.add(name, len(states))
        for name, parents, table in zip(net.variables, net.parents, net.tables, strict=True):
            for parent in reversed(parents):
                plain.addArc(net.variables[parent], name)
            plain.cpt(name).fillWith(table.ravel().tolist())
        return plain


def query_race(path):
    import pyagrum

    net, peer, random = BayesNet.load(path), agrum_network(path), np.random.default_rng(0)
    queries = []
    for world in net.sample(2 * QUERIES).tolist():  # so that the evidence is possible
        target, *seen = random.permutation(len(world))[: random.integers(2, 6)].tolist()
        named = {net.variables[v]: net.states[v].all[world[v]] for v in seen}
        queries.append((net.variables[target], named, {net.variables[v]: world[v] for v in seen}))

    def ours(batch):
        return [list(net.query(target, named).values()) for target, named, _ in batch]

    def theirs(batch):
        answers = []
        for target, _, numbered in batch:
            engine = pyagrum.VariableElimination(peer)
            engine.setNumberOfThreads(1)
            engine.setEvidence(numbered)
            engine.addTarget(target)
            answers.append(engine.posterior(target).tolist())
        return answers

    for answer, expected in zip(ours(queries[:QUERIES]), theirs(queries[:QUERIES]), strict=True):
        np.testing.assert_allclose(answer, expected, atol=1e-5)
    fresh = queries[QUERIES:]
    return len(net.variables), *race(partial(ours, fresh), partial(theirs, fresh), rounds=1)


def query(paths):
    title = "Fresh random queries, 1 to 4 variables observed, against pyAgrum's VariableElimination"
    heading(title, "Network", "Variables", "aiplab", "pyAgrum", "Ratio")
    ratios = []
    for path in paths:
        size, ours, theirs = query_race(path)
        ratios.append(theirs / ours)
        times = (f"{seconds / QUERIES * 1e3:.3f} ms" for seconds in (ours, theirs))
        row(path.stem, size, *times, f"{ratios[-1]:.1f}×")
    row("geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.1f}×")


def load(paths):
    from pgmpy.readwrite import BIFReader

    heading("Loading BIF against pgmpy", "Network", "aiplab", "pgmpy", "Ratio")
    ratios = []
    for path in paths:
        jobs = partial(BayesNet.load, path), lambda path=path: BIFReader(str(path)).get_model()
        ours, theirs = race(*jobs, rounds=2)
        ratios.append(theirs / ours)
        row(path.stem, f"{ours * 1e3:.1f} ms", f"{theirs * 1e3:.0f} ms", f"{ratios[-1]:.0f}×")
    row("geometric mean", "", "", f"{statistics.geometric_mean(ratios):.0f}×")


def main():
    parts = {"hmm": hmm, "query": query, "load": load}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--bif", type=Path, default=Path(__file__).parents[2] / "shared/corpus/bif")
    arguments = parser.parse_args()
    paths = sorted(arguments.bif.glob("*.bif"))
    if not paths and arguments.parts != ["hmm"]:
        parser.error(f"there are no .bif files in {arguments.bif}")
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for part in arguments.parts:
            parts[part](paths)


if __name__ == "__main__":
    main()
