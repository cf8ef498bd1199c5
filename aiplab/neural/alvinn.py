"""A car that learns to steer from a camera, after Pomerleau's ALVINN.

A 30×32 retina feeds 5 hidden units and 30 outputs, one per steering direction. The target is a
hill of activity around the simulated driver's direction. A good driver never shows how to
recover, so the views to learn from are shifted and turned. Lengths are in metres.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aiplab.neural.backprop import Array
from aiplab.neural.network import Network
from aiplab.neural.trainer import Rule, Trainer
from aiplab.neural.training import Report
from aiplab.seeds import generator

ROWS, COLUMNS, HIDDEN, OUTPUTS = 30, 32, 5, 30
SHARPEST = 0.08  # the curvature of full lock
DIRECTIONS = np.linspace(-SHARPEST, SHARPEST, OUTPUTS)  # from hard left to hard right
HALF_WIDTH, LOOK_AHEAD, LENGTH = 2.0, 10.0, 1000
VIEWS = 2000

_AHEAD = 1 / np.linspace(1 / 25, 1 / 4, ROWS)  # how far each row of the retina looks
_ASIDE = _AHEAD[:, None] * np.linspace(-0.9, 0.9, COLUMNS)


class Road(NamedTuple):
    """Curvature along the road is a sum of waves. To the right is positive."""

    heights: Array
    frequencies: Array
    phases: Array

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Road":
        lengths = rng.uniform(80, 300, 3)
        return cls(rng.uniform(0.005, 0.011, 3), 2 * np.pi / lengths, rng.uniform(0, 2 * np.pi, 3))

    def curvature(self, place: float) -> float:
        return float(self.heights @ np.sin(self.frequencies * place + self.phases))

    def centre(self, cars: Array, ahead: Array) -> Array:
        """How far right the centre line is, `ahead` of each car (place, offset, heading)."""
        place, offset, heading = cars.T[:, :, None]
        start = self.frequencies * place[..., None] + self.phases
        turn = self.frequencies * ahead[:, None]
        # The curvature integrated twice.
        waves = np.sin(start) + turn * np.cos(start) - np.sin(start + turn)
        return np.asarray(waves @ (self.heights / self.frequencies**2) - offset - heading * ahead)


def camera(road: Road, cars: Array, rng: np.random.Generator) -> Array:
    """A flattened retina for each car: bright road on dark verge, with noise and varying light."""
    outside = abs(_ASIDE - road.centre(cars, _AHEAD)[:, :, None]) - HALF_WIDTH
    image = (0.5 - outside / (_ASIDE[:, 1:2] - _ASIDE[:, :1])).clip(0, 1) - 0.5
    light = rng.uniform(0.7, 1.3, (len(cars), 1, 1))
    return np.asarray(light * image + rng.normal(0, 0.15, image.shape)).reshape(len(cars), -1)


def driver(road: Road, cars: Array) -> Array:
    """The arc that meets the centre line a little way ahead."""
    aside = road.centre(cars, np.array([LOOK_AHEAD]))[:, 0]
    return np.asarray(2 * aside / (LOOK_AHEAD**2 + aside**2)).clip(-SHARPEST, SHARPEST)


def hill(steering: Array) -> Array:
    return np.asarray(np.exp(-(((DIRECTIONS - steering[:, None]) / (SHARPEST / 5)) ** 2)))


def read_hill(outputs: Array) -> float:
    """The centre of mass around the most active output."""
    peak = int(outputs.argmax())
    near = slice(max(0, peak - 4), peak + 5)
    return float(outputs[near] @ DIRECTIONS[near] / outputs[near].sum())


class Journey(NamedTuple):
    """The arrays have a row per metre. A car that leaves the road is put back on it."""

    departures: int
    first_departure: int | None
    mean_offset: float
    offsets: Array
    left_road: Array
    retinas: Array
    outputs: Array


class DriveResult(NamedTuple):
    sizes: tuple[int, ...]
    before: Journey
    after: Journey
    teacher: Journey
    loss: list[float]


def _journey(road: Road, steer: Callable[[Array, Array], Array], seed: int) -> Journey:
    rng = generator(seed, 2)
    offset = heading = 0.0
    log = []
    for place in range(LENGTH):
        car = np.array([[place, offset, heading]])
        retina = camera(road, car, rng)
        outputs = steer(retina, car)[0]
        heading += read_hill(outputs) - road.curvature(place)
        offset += np.sin(heading)
        log.append((offset, abs(offset) > HALF_WIDTH, retina.reshape(ROWS, COLUMNS), outputs))
        if abs(offset) > HALF_WIDTH:
            offset = heading = 0.0
    offsets, left, retinas, hills = map(np.array, zip(*log, strict=True))
    first = int(left.argmax()) + 1 if left.any() else None
    return Journey(
        int(left.sum()), first, float(abs(offsets).mean()), offsets, left, retinas, hills
    )


def learn_to_drive(epochs: int = 20, seed: int = 0, report: Report | None = None) -> DriveResult:
    """Learn on one road, and drive another."""
    rng = generator(seed)
    lesson, unseen = Road.random(rng), Road.random(rng)
    cars = rng.uniform([0, -1.5, -0.15], [3 * LENGTH, 1.5, 0.15], (VIEWS, 3))
    x, t = camera(lesson, cars, rng).astype("float32"), hill(driver(lesson, cars)).astype("float32")
    network = Network.random((ROWS * COLUMNS, HIDDEN, OUTPUTS), "tanh", "sigmoid", rng, 0.01)
    before = _journey(unseen, lambda retina, _: network(retina), seed)
    trainer = Trainer(network, Rule("adam", 0.01, 50, "cross-entropy", decay=1e-3), "float32")
    loss = []
    for epoch in range(1, epochs + 1):
        loss.append(trainer.learn(x, t, rng.permutation(VIEWS)) / VIEWS)
        if report:
            report(epoch / epochs, f"loss {loss[-1]:.3g}")
    after = _journey(unseen, lambda retina, _: network(retina), seed)
    teacher = _journey(unseen, lambda _, car: hill(driver(unseen, car)), seed)
    return DriveResult(network.sizes, before, after, teacher, loss)
