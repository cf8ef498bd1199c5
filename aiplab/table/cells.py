"""What a single cell holds: nothing, a number, or a name."""

import re

_MISSING = {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "#n/a", "nan", "null"}
_DECORATION = str.maketrans({"−": "-"} | dict.fromkeys("$€£¥ \u00a0\u202f'’"))


def _number_pattern(point: str, group: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][+-]?\d+)?%?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


def is_missing(cell: str) -> bool:
    """Whether a cell is empty or holds one of the usual marks for "no value"."""
    return cell.casefold() in _MISSING


def parse_number(cell: str, decimal: str = ".") -> float | None:
    """The value of a cell as a spreadsheet shows it, such as `1,234.5`, `$3` or `12%`."""
    plain = cell.translate(_DECORATION)
    if plain[:1] == "(" and plain[-1:] == ")":
        plain = "-" + plain[1:-1]
    if not _NUMBER[decimal].fullmatch(plain):
        return None
    value = float(plain.rstrip("%").replace("," if decimal == "." else ".", "").replace(",", "."))
    return value / 100 if plain.endswith("%") else value


def is_number(cell: str) -> bool:
    return parse_number(cell, ".") is not None or parse_number(cell, ",") is not None


def fold(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.strip().casefold())
