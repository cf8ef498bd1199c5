"""Agents side by side, each over several seeds."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from aiplab.rl.arrays import Floats
from aiplab.rl.runs import Point, Run


class Summary(NamedTuple):
    """The runs of one agent."""

    agent: str
    title: str
    seeds: list[int]
    results: list[Point]  # the last point of each run
    mean: Point
    spread: Point  # the standard deviation
    curve: list[Point]  # the mean curve
    notes: list[str]


def compare(runs: Iterable[Run]) -> list[Summary]:
    """Sum up runs by agent. Only their curves are kept, so the runs may come from a generator."""
    groups: dict[tuple[str, str], list[tuple[int, list[Point], list[str]]]] = {}
    for run in runs:
        notes = [note for note in run.notes if note not in run.solution.notes]
        groups.setdefault((run.agent, run.title), []).append((run.seed, run.curve, notes))
    summaries = []
    for (agent, title), group in groups.items():
        seeds, curves, remarks = map(list, zip(*group, strict=True))
        results = [curve[-1] for curve in curves]
        with np.errstate(invalid="ignore"):  # a policy can be worth −∞
            mean, spread = (_point(f(np.array(results), axis=0)) for f in (np.mean, np.std))
            first = max(curve[0].steps for curve in curves)
            steps = np.unique(np.geomspace(first, mean.steps, 40).round())
            lines = [[np.interp(steps, c[0], y) for y in c] for c in map(np.transpose, curves)]
            curve = [_point(row) for row in np.mean(lines, axis=0).T]
        notes = [note for own in remarks for note in own]
        counted = [
            f"{title}, {notes.count(note)} of {len(seeds)} seeds: {note}"
            for note in dict.fromkeys(notes)
        ]
        summaries.append(Summary(agent, title, seeds, results, mean, spread, curve, counted))
    return summaries


def _point(values: Floats) -> Point:
    steps, episodes, *figures = values.tolist()
    return Point(round(steps), round(episodes), *figures)
