"""Choose the prover's schedule, on the two thirds of the corpus that are not held out.

    python benchmarks/tune.py explore LOG --minutes 30    try strategies; several can run at once
    python benchmarks/tune.py deepen LOG                  give the useful ones more work
    python benchmarks/tune.py choose LOG > aiplab/prover/plans.json

Problems fall into classes by `plans.shape` alone. Costs are units of work, so the log does not
depend on the machine. Use a compiled build.
"""

import argparse
import gc
import json
import random
import time
from collections import Counter
from pathlib import Path

import corpus

from aiplab import KnowledgeBase
from aiplab.logic.clause_form import clause_form
from aiplab.prover.finder import Finder
from aiplab.prover.ordering import PRECEDENCES, WEIGHTS
from aiplab.prover.passive import QUEUES
from aiplab.prover.plans import OPENING, shape, strategy_from
from aiplab.prover.problem import Problem
from aiplab.prover.saturation import REFUTED, SATURATED, Search
from aiplab.prover.schedule import Schedule
from aiplab.prover.selection import SELECTIONS
from aiplab.prover.strategy import Strategy

M = 1_000_000
TRIAL, DEEP, MODELS, TOTAL = 4 * M, 14 * M, 24 * M, 80 * M
BUDGETS = [M // 2, M, 3 * M // 2, 2 * M, 3 * M, 4 * M, 6 * M, 9 * M, DEEP, MODELS]
# A problem that the schedule already solves still counts this much: its like may not be solved.
REPEAT = 0.2
CHOICES = {
    "support": [False] * 5 + [True],
    "ordering": ["kbo", "kbo", "lpo"],
    "precedence": PRECEDENCES,
    "weights": WEIGHTS,
    "goal_rank": [0, 0, 1, -1],
    "predicates_first": [False, True],
    "selection": SELECTIONS,
    "variable_score": [3, 6, 10, 10, 15, 25],
    "goal_symbol_score": [1, 3, 5, 7, 10],
    "distance_score": [0, 0, 2, 5, 10, 20],
    "distance_level": [0, 0, 1, 2],
    "literal_score": [0, 0, 10, 30],
    "case_score": [0, 0, 3, 10],
    "level_score": [0, 0, 2, 6],
    "goal_term_percent": [100, 50, 25, 10],
    "positive_percent": [60, 100, 100, 150, 250],
    "axiom_percent": [100, 130, 200, 400, 800],
    "eager": [False, True],
    "split": ["never", "chosen", "made", "made"],
    "split_horn": [True, True, False],
    "case_order": ["first", "smallest", "negative"],
    "bind_eagerly": [False, True],
    "relevance": [0, 0, 0, 0, 1, 2, 2, 3, 5],
    "tolerance": [100, 150, 200, 300, 500, 1000],
}


def load():
    """By class, the training problems that the opening of every plan leaves open."""
    classes = {}
    for name in ("tptp", "mptp"):
        for path in sorted(set(corpus.problems(name)) - set(corpus.held_out(name))):
            kb = KnowledgeBase.load(path)
            goal = kb.read_goal(None)[0]
            forms, names = kb.clause_forms(goal)
            problem = Problem(forms, clause_form(goal, names, negated=True))
            if Schedule(problem, OPENING).run(sum(work for _, work in OPENING)) is None:
                classes.setdefault(shape(problem), {})[path.stem] = problem
    return classes


def attempt(problem, settings, work):
    """The work that it takes, or None."""
    search = Finder(problem) if settings is None else Search(problem, strategy_from(settings))
    solved = search.run(work) in (REFUTED, SATURATED)
    if settings is None:
        search.close()
    return search.work if solved else None


def record(log, kind, settings, problems, work, solved):
    tried = {name: attempt(problem, settings, work) for name, problem in problems.items()}
    solved = solved | {name: cost for name, cost in tried.items() if cost is not None}
    with log.open("a") as file:
        entry = {"class": kind, "settings": settings, "work": work, "solved": solved}
        file.write(json.dumps(entry) + "\n")


def results(log, kind):
    """The latest entry for each strategy."""
    entries = map(json.loads, log.read_text().splitlines()) if log.exists() else []
    return list({json.dumps(e["settings"]): e for e in entries if e["class"] == kind}.values())


def greedy(entries, total):
    """Again and again, take the slice that solves most for its extra work."""
    given, covered, plan = Counter(), Counter(), []
    while sum(given.values()) < total:
        options = []
        for i, entry in enumerate(entries):
            for budget in BUDGETS:
                new = [p for p, cost in entry["solved"].items() if given[i] < cost <= budget]
                if new and budget <= entry["work"]:
                    gain = sum(REPEAT ** covered[p] for p in new)
                    options.append((gain / (budget - given[i] + M // 2), i, budget, new))
        if not options:
            break
        _, i, budget, new = max(options)
        plan.append((entries[i], budget - given[i]))
        given[i] = budget
        covered.update(new)
    return plan


def random_queues(rng):
    fair = [rng.choice(["age", "level"]), rng.choice([1, 1, 2])]
    others = rng.sample(QUEUES[2:-1], rng.choice([0, 0, 1, 1, 2, 3]))
    turns = [1, 2, 3, 5, 10]
    return [fair] + [[name, rng.choice(turns)] for name in dict.fromkeys(["score", *others])]


def candidate(rng, entries):
    """A strategy at random, or one of the best so far with a few settings changed."""
    fresh = {name: rng.choice(values) for name, values in CHOICES.items()}
    fresh["queues"] = random_queues(rng)
    parents = [entry["settings"] for entry, _ in greedy(entries, TOTAL // 2) if entry["settings"]]
    if len(entries) < 12 or rng.random() < 0.15:
        return fresh
    changed = rng.sample(sorted(fresh), rng.choice([3, 5, 8]))
    return rng.choice(parents) | {name: fresh[name] for name in changed}


def explore(log, minutes, seed):
    rng, end = random.Random(seed), time.monotonic() + 60 * minutes
    classes = load()
    for kind, problems in classes.items():
        if not results(log, kind):
            record(log, kind, None, problems, MODELS, {})
    while time.monotonic() < end:
        kind = rng.choices(list(classes), [len(one) for one in classes.values()])[0]
        problems, entries = classes[kind], results(log, kind)
        settings = candidate(rng, entries)
        # Most candidates are poor, and a sample of problems that few strategies solve shows it.
        solvers = Counter(name for entry in entries for name in entry["solved"])
        telling = sorted(p for p in problems if 0 < solvers[p] < len(entries) / 2)
        sample = rng.sample(telling, min(16, len(telling))) if len(entries) > 8 else []
        costs = {name: attempt(problems[name], settings, TRIAL) for name in sample}
        solved = {name: cost for name, cost in costs.items() if cost is not None}
        if len(solved) >= 1.3 * sum(solvers[name] for name in sample) / len(entries):
            rest = {name: problem for name, problem in problems.items() if name not in costs}
            record(log, kind, settings, rest, TRIAL, solved)


def deepen(log, seed, jobs):
    for kind, problems in load().items():
        useful = {json.dumps(e["settings"]): e for e, _ in greedy(results(log, kind), TOTAL // 2)}
        for entry in list(useful.values())[seed % jobs :: jobs]:
            if entry["work"] < DEEP:
                rest = {name: one for name, one in problems.items() if name not in entry["solved"]}
                record(log, kind, entry["settings"], rest, DEEP, entry["solved"])


def choose(log):
    kinds = sorted({json.loads(line)["class"] for line in log.read_text().splitlines()})
    defaults = Strategy()._asdict()
    blocks = []
    for kind in kinds:
        rows = [
            json.dumps(
                [
                    work,
                    e["settings"] and {k: v for k, v in e["settings"].items() if v != defaults[k]},
                ]
            )
            for e, work in greedy(results(log, kind), TOTAL)
        ]
        blocks.append(f'"{kind}": [\n' + ",\n".join(rows) + "\n]")
    print("{\n" + ",\n".join(blocks) + "\n}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=["explore", "deepen", "choose"])
    parser.add_argument("log", type=Path)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--seed", type=int, default=0, help="differs between runs that share a log")
    parser.add_argument("--jobs", type=int, default=1, help="how many deepen runs share the log")
    options = parser.parse_args()
    gc.disable()
    if options.action == "explore":
        explore(options.log, options.minutes, options.seed)
    elif options.action == "deepen":
        deepen(options.log, options.seed, options.jobs)
    else:
        choose(options.log)
