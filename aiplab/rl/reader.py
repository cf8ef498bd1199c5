"""From a file name, a Gymnasium id or text to a world."""

import os
import re
from pathlib import Path

from aiplab.errors import did_you_mean
from aiplab.files import locate, read_text
from aiplab.rl import explicit, grid, gym
from aiplab.rl.model import World
from aiplab.toml_file import parse_toml

_GYMNASIUM = re.compile(r"gym:(.*)|(\w+-v\d+|taxi|(?:frozenlake|cliffwalking)\w*)", re.IGNORECASE)


def load(source: str | Path) -> World:
    """The world in a TOML file or a shipped sample, or a Gymnasium id such as `gym:Taxi`."""
    named = _GYMNASIUM.fullmatch(str(source))
    if named and not os.path.isfile(source):
        return gym.from_gymnasium(gym.make(named[2] or named[1]))
    return parse(read_text(locate(source)), str(source))


def parse(text: str, name: str = "<world>") -> World:
    """The world that TOML text describes: a grid if it has a `map`, else explicit `states`."""
    file = parse_toml(text.replace("\r\n", "\n"), name)
    file.check_version()
    if "map" in file.data:
        return grid.read_grid(file)
    if "states" in file.data:
        return explicit.read_explicit(file)
    for key in file.data:
        if fix := did_you_mean(key, ["map", "states"]):
            raise file.error(f"unknown key {key}", key, fix=fix, key=True)
    fix = "Draw a map, as in grid4x3.toml, or give [states.NAME] tables, as in recycling.toml."
    raise file.error("this is not a world: it has neither a map nor states", fix=fix)
