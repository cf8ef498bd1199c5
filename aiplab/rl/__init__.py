"""Reinforcement learning: worlds, their exact solutions, and agents measured against those.

>>> world = load("grid4x3.toml")
>>> round(solve(world).value, 4)
0.7053
>>> train(world, "q").loss < 0.02
True
"""

from aiplab.rl.comparison import Summary, compare
from aiplab.rl.gym import from_gymnasium, play
from aiplab.rl.model import World
from aiplab.rl.policies import load_policy, save_policy
from aiplab.rl.ranges import Range, sweep
from aiplab.rl.reader import load, parse
from aiplab.rl.runs import Run, evaluate, train
from aiplab.rl.settings import Settings
from aiplab.rl.simulator import Episode, episode
from aiplab.rl.solver import Solution, solve

__all__ = [
    "Episode",
    "Range",
    "Run",
    "Settings",
    "Solution",
    "Summary",
    "World",
    "compare",
    "episode",
    "evaluate",
    "from_gymnasium",
    "load",
    "load_policy",
    "parse",
    "play",
    "save_policy",
    "solve",
    "sweep",
    "train",
]
