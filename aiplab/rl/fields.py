"""The kinds of number that both forms of world file hold."""

from aiplab.rl.model import MAX_REWARD
from aiplab.toml_file import TomlFile


def read_reward(file: TomlFile, *path: str) -> float:
    reward = file.number(*path, default=0.0)
    if abs(reward) > MAX_REWARD:
        raise file.error(f"a reward must be within ±{MAX_REWARD:g}", *path)
    return reward


def read_fraction(file: TomlFile, key: str, default: float) -> float:
    value = file.number(key, default=default)
    if not 0 <= value <= 1:
        raise file.error(f"{key} must be from 0 to 1, not {value:g}", key)
    return value
