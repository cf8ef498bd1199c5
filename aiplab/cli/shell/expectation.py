"""`expect`: a claim about a field of a JSON result, read by rule and never evaluated."""

import json
import math
import operator
import re
from typing import Any, NamedTuple

from aiplab.cli.shell.words import QUOTED, unquoted
from aiplab.errors import InputError, did_you_mean

VERDICTS = ("proved", "disproved", "independent", "not-entailed", "unknown", "inconsistent")
_BOUNDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SPELLINGS = {"==": "=", "≈": "=", "~": "=", "≠": "!=", "≤": "<=", "≥": ">="}
_KEY = rf"{QUOTED}|[^\s.\[\]=!<>≠≤≥≈~\"']+"
_CLAIM = re.compile(
    rf"(?P<field>(?:{_KEY}|[.\[\]])++)"
    r"(?:\s*(?P<relation>[=!<>]=|[=<>≠≤≥≈~]|contains\b)\s*(?P<value>.*))?",
    re.DOTALL,
)
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_TOLERANCE = re.compile(rf"(?:±|\+/?-|\bwithin\b|\btolerance\b)\s*({_NUMBER})\s*(%?)$")
_FORMS = "Write it as: expect proved, expect accuracy >= 0.9, or expect posterior.yes = 0.3 ± 0.01."
# Room for rounding in the last digits of a float.
_ROUNDING = 1e-9


def verdict_fits(expected: str, verdict: object) -> bool:
    """A goal that is disproved or independent is also one that is not entailed."""
    weaker = expected == "not-entailed" and verdict in ("disproved", "independent")
    return weaker or verdict == expected


class Expectation(NamedTuple):
    field: str
    relation: str
    value: str
    tolerance: float = 0.0
    relative: bool = False

    @classmethod
    def read(cls, text: str, data: dict[str, Any]) -> "Expectation":
        """`data` tells a bare field, which must be true, from a bare verdict."""
        text = text.strip()
        if text == "error":
            return cls("error", "contains", '""')
        is_word = text.replace("-", "").isalpha() and text not in data
        if is_word and (text.lower() in VERDICTS or "verdict" in data):
            return cls("verdict", "=", text.lower())
        claim = _CLAIM.fullmatch(text)
        if claim is None or claim["value"] == "":
            raise InputError("this is not an expectation", fix=_FORMS)
        if claim["relation"] is None:
            return cls(text, "=", "true")
        relation, value = _SPELLINGS.get(claim["relation"], claim["relation"]), claim["value"]
        margin = _TOLERANCE.search(value)
        if margin is None:
            if claim["relation"] in "≈~":
                raise InputError("say how close it must be", fix="Add a tolerance: ± 0.001.")
            return cls(claim["field"], relation, value)
        if relation in _BOUNDS:
            raise InputError("a bound takes no tolerance", fix="Move the bound instead.")
        size = float(margin[1]) / (100 if margin[2] else 1)
        return cls(claim["field"], relation, value[: margin.start()].strip(), size, bool(margin[2]))

    def holds(self, actual: Any) -> bool:
        wanted = _value(self.value)
        if self.relation in _BOUNDS:
            if not _is_number(wanted):
                raise InputError(f"the bound {self.value} is not a number", fix=_FORMS)
            if not _is_number(actual):
                fix = f"{self.field}.length is its size." if isinstance(actual, list | dict) else ""
                raise InputError(f"{self.field} is {shown(actual)}, not a number", fix=fix)
            return bool(_BOUNDS[self.relation](actual, wanted))
        if self.relation == "contains":
            if isinstance(actual, str):
                return unquoted(self.value) in actual
            return isinstance(actual, list | dict) and any(self._same(x, wanted) for x in actual)
        if self.field == "verdict":
            if self.relation == "!=" and wanted not in VERDICTS and actual in VERDICTS:
                fix = did_you_mean(self.value, VERDICTS)
                raise InputError(f"there is no verdict {self.value}", fix=fix)
            return verdict_fits(wanted, actual) == (self.relation == "=")
        if _is_number(actual) and isinstance(wanted, str):
            fix = "Write a number with a decimal point, as in 0.25 ± 0.01."
            raise InputError(f"{self.field} is a number, but {self.value} is not", fix=fix)
        wanted = unquoted(self.value) if isinstance(actual, str) else wanted
        return self._same(actual, wanted) == (self.relation == "=")

    def _same(self, actual: Any, wanted: Any) -> bool:
        if _is_number(actual) and _is_number(wanted):
            if isinstance(actual, int) and isinstance(wanted, int) and not self.tolerance:
                return actual == wanted
            margin = self.tolerance * (abs(wanted) if self.relative else 1)
            return bool(abs(actual - wanted) <= margin + _ROUNDING * abs(wanted))
        if isinstance(actual, list) and isinstance(wanted, list):
            return len(actual) == len(wanted) and all(map(self._same, actual, wanted))
        if isinstance(actual, dict) and isinstance(wanted, dict):
            same_keys = actual.keys() == wanted.keys()
            return same_keys and all(self._same(actual[key], wanted[key]) for key in actual)
        return type(actual) is type(wanted) and bool(actual == wanted)


def look_up(data: Any, field: str) -> Any:
    """`steps[0].rule`, `beliefs[-1][0]`, `posterior.yes`, `answers.length`."""
    reached = "the result"
    for step in re.finditer(_KEY, field):
        key = unquoted(step[0])
        if isinstance(data, dict) and key in data:
            data = data[key]
        elif isinstance(data, list | dict) and key == "length":
            data = len(data)
        elif isinstance(data, list) and re.fullmatch(r"-?\d{1,9}", key):
            if not -len(data) <= int(key) < len(data):
                fix = f"Its length is {len(data)}, and the first item is 0."
                raise InputError(f"{reached} has no item {key}", fix=fix)
            data = data[int(key)]
        else:
            fix = f"It is {shown(data)}."
            if isinstance(data, dict):
                fix = did_you_mean(key, data) or f"It has: {', '.join(list(data)[:20])}."
            raise InputError(f"{reached} has no field {key}", fix=fix)
        reached = field[: step.end() + field.startswith("]", step.end())]
    return data


def shown(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 200 else text[:200] + "…"


def _is_number(value: Any) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return type(value) is int and value.bit_length() < 1000


def _value(text: str) -> Any:
    """JSON, in which names need no quotes: `[rain, dry]`, `{x: Kit}`."""

    def quote(word: re.Match[str]) -> str:
        if re.fullmatch(rf"[-+]?{_NUMBER}", word[0]):
            return word[0].lstrip("+") if word[0].lstrip("+-").isdigit() else repr(float(word[0]))
        if word[0] in ("true", "false", "null", "True", "False"):
            return word[0].lower()
        return json.dumps(unquoted(word[0]))

    try:
        return json.loads(re.sub(rf"{QUOTED}|[^\s,:\[\]{{}}]+", quote, text.replace("−", "-")))
    except (ValueError, RecursionError):
        return text
