"""A two-wheeled robot that learns from its own bumps to steer by five range sensors.

Each output of its network stands for a pair of wheel speeds, and estimates how soon that choice
leads to a bump: 1 if at once, else γ times the risk of driving straight on from there. Nobody
shows it how to drive, and it is scored in a room that it has not seen.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aiplab.neural.backprop import Array
from aiplab.neural.network import Network
from aiplab.neural.trainer import Rule, Trainer
from aiplab.neural.training import Report
from aiplab.seeds import generator

SIZE = np.array([16.0, 10.0])
BODY, REACH = 0.3, 3.0
SENSORS = np.radians([70, 30, 0, -30, -70])
MOTORS = np.array([[0.25, 0.25], [-0.12, 0.12], [0.12, -0.12]])  # left and right wheel
AXLE = 0.6
DISCOUNT = 0.7
HASTE = np.array([0, 0.05, 0.05])  # it drives straight on unless a turn is safer by this much
FLEET, TEST_STEPS = 64, 400


class Room(NamedTuple):
    """Four walls, and round pillars."""

    centres: Array
    radii: Array

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Room":
        grid = np.array([(x, y) for x in (3.5, 8, 12.5) for y in (3, 7)])
        return cls(grid + rng.uniform(-0.6, 0.6, grid.shape), rng.uniform(0.5, 1, len(grid)))

    def clearance(self, points: Array) -> Array:
        pillars = np.linalg.norm(points[:, None] - self.centres, axis=2) - self.radii
        return np.asarray(np.hstack([points, SIZE - points, pillars]).min(axis=1))

    def sense(self, points: Array, headings: Array) -> Array:
        """How near the first thing on each sensor's ray is: 1 at the robot, 0 out of reach."""
        angles = headings[:, None] + SENSORS
        rays = np.stack([np.cos(angles), np.sin(angles)], axis=2)
        walls = abs(np.where(rays > 0, SIZE, 0) - points[:, None]) / np.maximum(abs(rays), 1e-9)
        offsets = self.centres - points[:, None]
        along = rays @ offsets.transpose(0, 2, 1)
        chord = along**2 + (self.radii**2 - (offsets**2).sum(axis=2))[:, None]
        pillars = np.where((chord >= 0) & (along > 0), along - np.sqrt(abs(chord)), REACH)
        return np.asarray(
            1 - np.minimum(walls.min(axis=2), pillars.min(axis=2)).clip(0, REACH) / REACH
        )


class Drive(NamedTuple):
    """A test of the whole fleet. The arrays follow one robot, step by step."""

    bumps: float  # per 1,000 steps
    explored: float  # the share of the floor's squares that a robot entered, on average
    distance: float  # per 1,000 steps
    path: Array
    headings: Array
    sensors: Array
    motors: Array
    bumped: Array


class BumpResult(NamedTuple):
    room: Room
    sizes: tuple[int, ...]
    before: Drive
    after: Drive
    bumps_by_round: list[float]


def _drive(
    room: Room, choose: Callable[[Array], Array], steps: int, rng: np.random.Generator
) -> list[Array]:
    """Positions, headings, sensors, actions and bumps, by step and robot."""
    spots = rng.uniform(0, SIZE, (20 * FLEET, 2))
    points = spots[room.clearance(spots) > 2 * BODY][:FLEET]
    headings = rng.uniform(0, 2 * np.pi, FLEET)
    log = []
    for _ in range(steps):
        sensors = room.sense(points, headings)
        actions = choose(sensors)
        left, right = MOTORS[actions].T
        turned = headings + (right - left) / AXLE
        moved = (
            points + np.column_stack([np.cos(turned), np.sin(turned)]) * (left + right)[:, None] / 2
        )
        bumped = room.clearance(moved) < BODY
        log.append((points, headings, sensors, actions, bumped))
        # A bump stops the robot, and knocks it round.
        points = np.where(bumped[:, None], points, moved)
        headings = turned + bumped * rng.uniform(0.5 * np.pi, 1.5 * np.pi, FLEET)
    return [np.array(column) for column in zip(*log, strict=True)]


def _policy(network: Network, chance: float, rng: np.random.Generator) -> Callable[[Array], Array]:
    """The least risky action, or by chance any. A turn is kept up until ahead is safe again."""
    last = np.zeros(FLEET, int)

    def choose(sensors: Array) -> Array:
        best = (network(sensors) + HASTE).argmin(axis=1)
        last[:] = np.where((best > 0) & (last > 0), last, best)
        return np.where(rng.random(FLEET) < chance, rng.integers(len(MOTORS), size=FLEET), last)

    return choose


def _test(room: Room, network: Network, seed: int) -> Drive:
    rng = generator(seed, 2)
    points, headings, sensors, actions, bumped = _drive(
        room, _policy(network, 0, rng), TEST_STEPS, rng
    )
    squares = points.astype(int) @ [1, int(SIZE[0])]
    return Drive(
        float(1000 * bumped.mean()),
        float(np.mean([len(set(visits)) for visits in squares.T.tolist()]) / SIZE.prod()),
        float(1000 * np.linalg.norm(np.diff(points, axis=0), axis=2).mean()),
        *(column[:, 0] for column in (points, headings, sensors, MOTORS[actions], bumped)),
    )


def learn_to_avoid(rounds: int = 30, seed: int = 0, report: Report | None = None) -> BumpResult:
    """Each round is a drive in a new room, and then a lesson from all the drives so far."""
    rng = generator(seed)
    unseen = Room.random(rng)
    network = Network.random((len(SENSORS), 16, len(MOTORS)), "tanh", "sigmoid", rng)
    network.layers()[-1][0][:] = network.layers()[-1][1][:] = 0  # it starts with no preference
    before = _test(unseen, network, seed)
    trainer = Trainer(network, Rule("adam", 0.01, 128, "cross-entropy"), "float32")
    memory: list[tuple[Array, ...]] = []
    bumps = []
    for done in range(rounds):
        log = _drive(Room.random(rng), _policy(network, 0.3, rng), 60, rng)
        sensors, (actions, bumped) = log[2].reshape(-1, len(SENSORS)), (c.ravel() for c in log[3:])
        memory.append((sensors[:-FLEET], actions[:-FLEET], bumped[:-FLEET], sensors[FLEET:]))
        seen, taken, hit, following = map(np.concatenate, zip(*memory[-20:], strict=True))
        for _ in range(2):
            rows = rng.integers(len(seen), size=4096)
            risks = network(seen[rows])  # an action that was not taken keeps its estimate
            later = DISCOUNT * network(following[rows])[:, 0]
            risks[np.arange(len(rows)), taken[rows]] = np.where(hit[rows], 1, later)
            trainer.learn(
                seen[rows].astype("float32"), risks.astype("float32"), np.arange(len(rows))
            )
        bumps.append(float(1000 * bumped.mean()))
        if report:
            report((done + 1) / rounds, f"{bumps[-1]:.0f} bumps per 1,000 steps")
    return BumpResult(unseen, network.sizes, before, _test(unseen, network, seed), bumps)
