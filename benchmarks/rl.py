"""The reinforcement-learning lab against its peers. Prints a Markdown table.

Needs the `bench` extra. Run it as `python benchmarks/rl.py`. The variable PEER_SIDE sets the size
of the grids for pymdptoolbox.
"""

import contextlib
import io
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np
from mdptoolbox.mdp import ValueIteration
from scipy.sparse import csr_matrix

from aiplab import rl

# pymdptoolbox checks its input on dense states × states arrays: at a side of 150 it needs 12 GB.
PEER_SIDE = int(os.environ.get("PEER_SIDE", 100))
ACCURACY = 1e-6


def best_time(job: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def usual_q_learning(name: str, steps: int) -> None:
    env, rng = gymnasium.make(name), np.random.default_rng(0)
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    state, _ = env.reset(seed=0)
    for _ in range(steps):
        action = env.action_space.sample() if rng.random() < 0.1 else int(np.argmax(Q[state]))
        after, reward, ended, cut, _ = env.step(action)
        Q[state, action] += 0.1 * (
            reward + 0.99 * np.max(Q[after]) * (not ended) - Q[state, action]
        )
        state = env.reset()[0] if ended or cut else after


def q_learning(name: str) -> None:
    world, steps = rl.load(name), 10**7
    ours = steps / best_time(lambda: rl.train(world, "q", rl.Settings(steps=steps)))
    theirs = 10**5 / best_time(lambda: usual_q_learning(world.name, 10**5))
    peer = f"NumPy over Gymnasium: {theirs:,.0f}"
    row(f"Q-learning, {world.name}, steps a second", f"{ours:,.0f}", peer, f"{ours / theirs:.0f}×")
    solution, env = rl.solve(world), gymnasium.make(world.name)
    learnt, best = (rl.play(env, run.policy, 3000).mean() for run in (rl.train(solution), solution))
    job = f"Its policy's score in 3,000 real episodes of {world.name}"
    row(job, f"{learnt:.3f}", f"best policy: {best:.3f}", f"{learnt / best:.3f}")


def rooms(side: int, walls: float) -> list[list[str]]:
    cells = np.where(np.random.default_rng(0).random((side, side)) < walls, "#", ".")
    cells[:4, :4] = cells[-4:, -4:] = "."
    return cells.tolist()


def corridors(side: int) -> list[list[str]]:
    """A maze with one way between any two cells, dug depth first."""
    rng, cells, path = random.Random(0), [["#"] * side for _ in range(side)], [(0, 0)]
    cells[0][0] = "."
    while path:
        y, x = path[-1]
        near = [(y + 2, x), (y - 2, x), (y, x + 2), (y, x - 2)]
        solid = [(v, u) for v, u in near if 0 <= v < side and 0 <= u < side and cells[v][u] == "#"]
        if solid:
            v, u = rng.choice(solid)
            cells[v][u] = cells[(y + v) // 2][(x + u) // 2] = "."
            path.append((v, u))
        else:
            path.pop()
    return cells


def world_text(cells: list[list[str]], discount: float) -> str:
    cells[0][0], cells[-2][-2] = "S", "+1"
    drawing = "\n".join(map(" ".join, cells))
    return f'map = """\n{drawing}\n"""\nstep = -0.04\nslip = 0.2\ndiscount = {discount}\n'


def peer_model(world: rl.World) -> tuple[list[csr_matrix], np.ndarray]:
    """The world as sparse matrices, in which an exit pays and leads to one absorbing state."""
    size = len(world)
    source, action = np.divmod(np.repeat(np.arange(4 * size), np.diff(world.outcomes.first)), 4)
    ends = np.append(np.flatnonzero(world.terminal), size)
    matrices = []
    for a in range(4):
        rows = np.append(source[action == a], ends)
        columns = np.append(world.outcomes.target[action == a], np.full(len(ends), size))
        chances = np.append(world.outcomes.probability[action == a], np.ones(len(ends)))
        matrices.append(csr_matrix((chances, (rows, columns)), shape=(size + 1, size + 1)))
    return matrices, np.vstack([world.reward + world.payoff[:, None], np.zeros(4)])


def solving(kind: str, cells: list[list[str]], discount: float) -> None:
    text = world_text(cells, discount)
    exact = rl.solve(rl.parse(text), "policy")
    fresh = [rl.parse(text) for _ in range(6)]  # so that nothing worked out earlier is reused
    assert abs(rl.solve(fresh.pop()).utilities - exact.utilities).max() < ACCURACY
    ours = best_time(lambda: rl.solve(fresh.pop()), 5)

    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        # Below discount 1 its constructor slowly works out a bound that is not needed here.
        peer = ValueIteration(*peer_model(exact.world), 1.0, max_iter=10**6)
    peer.discount = discount

    def run() -> None:
        peer.V, peer.iter = np.zeros(peer.S), 0
        peer.run()

    # The peer gets the loosest threshold that reaches the accuracy.
    for peer.thresh in 10.0 ** -np.arange(5, 13):
        run()
        if abs(np.array(peer.V[:-1]) - exact.utilities).max() < ACCURACY:
            break
    theirs = best_time(run)
    job = f"`solve`, {PEER_SIDE}×{PEER_SIDE} {kind}, discount {discount:g}, to {ACCURACY:g}"
    peer_time = f"pymdptoolbox `run()`: {theirs * 1000:.0f} ms"
    row(job, f"{ours * 1000:.0f} ms", peer_time, f"{theirs / ours:.1f}×")


def whole_command(job: str, *arguments: str) -> None:
    # A process of its own reports the peak, as a child of this one would inherit this one's.
    meter = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", meter, sys.executable, "-Pm", "aiplab", "rl", *arguments]
    began = time.perf_counter()
    done = subprocess.run([*command, "--json"], capture_output=True, check=True, text=True)
    seconds = time.perf_counter() - began
    result, peak = done.stdout.splitlines()
    assert json.loads(result)["utilities"]
    megabytes = int(peak) / (2**20 if sys.platform == "darwin" else 2**10)
    row(f"{job}, whole command", f"{seconds:.2f} s, {megabytes:,.0f} MB", "", "")


def main() -> None:
    row("Job", "aiplab", "Peer", "Ratio")
    row(*["---"] * 4)
    for name in ("gym:FrozenLake8x8", "gym:Taxi"):
        q_learning(name)
    for discount in (1.0, 0.99):
        solving("open grid", rooms(PEER_SIDE, 0), discount)
        solving("maze", corridors(PEER_SIDE), discount)
    whole_command("`rl solve grid4x3.toml`", "solve", "grid4x3.toml")
    whole_command("`rl train grid4x3.toml`", "train", "grid4x3.toml")
    large = {"maze": corridors(1000), "grid, 25% walls": rooms(1000, 0.25), "open": rooms(1000, 0)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.toml")
        for kind, cells in large.items():
            path.write_text(world_text(cells, 1.0))
            whole_command(f"`rl solve`, 1000×1000 {kind}", "solve", os.fspath(path))


if __name__ == "__main__":
    main()
