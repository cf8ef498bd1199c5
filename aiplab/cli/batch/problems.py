"""Judge a problem: a file with goals, a TPTP file, or a row of JSON Lines."""

import json
import math
import re
from typing import Any

from aiplab.cli.batch.items import TPTP, Item
from aiplab.cli.batch.record import GOAL_SECONDS, Limits, Record
from aiplab.cli.command import Status
from aiplab.cli.shell.expectation import VERDICTS, verdict_fits
from aiplab.cli.shell.tally import gravest
from aiplab.clock import deadline
from aiplab.errors import InputError, Place, did_you_mean
from aiplab.files import read_text
from aiplab.prover.knowledge import KnowledgeBase
from aiplab.prover.result import INCONSISTENT, NOT_ENTAILED, PROVED, UNKNOWN, Result

_STATUS_HEADER = re.compile(r"^%\s*Status\s*:\s*(\w+)", re.MULTILINE)
_NOT_THEOREMS = ("CounterSatisfiable", "Satisfiable", "CounterTheorem")
_ROW = 'Each line is like {"premises": ["P", "P -> Q"], "goal": "Q"}.'


def judge_file(item: Item, path: str, limits: Limits, details: dict[str, Any]) -> Record:
    """Each goal must be proved, unless a TPTP header says that it does not follow."""
    if item.kind == TPTP:
        text = read_text(path)
        header = _STATUS_HEADER.search(text)
        expected = NOT_ENTAILED if header and header[1] in _NOT_THEOREMS else PROVED
        with deadline(limits.seconds or GOAL_SECONDS):
            kb = KnowledgeBase.parse(text, path, "tptp")
            if not (kb.statements or kb.goals):
                raise InputError("this file has no formulas", Place(item.name))
            result = kb.prove(timeout=None)
        details["szs"] = result.status
        return _judged(item, [result], expected, details)
    kb = KnowledgeBase.load(path)
    if not kb.goals:
        fix = "Add a line `goal: FORMULA`."
        raise InputError("there is no goal to check", Place(item.name), fix)
    results = [kb.prove(goal, timeout=limits.seconds or GOAL_SECONDS) for goal in kb.goals]
    return _judged(item, results, PROVED, details)


def judge_row(item: Item, limits: Limits, details: dict[str, Any]) -> Record:
    """The verdict must be the row's own, or `proved` if it has none. With `null`, any will do."""
    try:
        row = _read_row(item.text)
        details.update({"id": row["id"]} if "id" in row else {})
        premises, goal, expected = _fields(row)
        kb = KnowledgeBase()
        with deadline(limits.seconds or GOAL_SECONDS):
            for number, premise in enumerate(premises, 1):
                kb.tell(premise, f"<premise {number}>")
            return _judged(item, [kb.prove(goal, timeout=None)], expected, details)
    except InputError as error:
        raise InputError(str(error), Place(item.name)) from None


def _finite(number: str) -> float | str:
    """An `id` goes into the results, which hold no infinity."""
    return float(number) if math.isfinite(float(number)) else number


def _read_row(line: bytes) -> dict[str, Any]:
    try:
        row = json.loads(line.decode("utf-8-sig"), parse_constant=str, parse_float=_finite)
    except UnicodeDecodeError:
        raise InputError("this line is not UTF-8 text", fix="Save the file as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        where = f" at column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"this line is not JSON{where}", fix=_ROW) from None
    if not isinstance(row, dict):
        raise InputError("this line is not a JSON object", fix=_ROW)
    return {key.strip().lower(): value for key, value in row.items()}


def _fields(row: dict[str, Any]) -> tuple[list[str], str, str | None]:
    premises, goal, expected = row.get("premises"), row.get("goal"), row.get("verdict", PROVED)
    premises = [premises] if isinstance(premises, str) else premises
    if not isinstance(premises, list) or not all(isinstance(one, str) for one in premises):
        raise InputError("this line has no list of `premises`", fix=_ROW)
    if not isinstance(goal, str):
        raise InputError("this line has no `goal`", fix=_ROW)
    expected = None if expected is None else str(expected).strip().lower()
    if expected is not None and expected not in VERDICTS:
        fix = did_you_mean(expected, VERDICTS) or f"The verdicts are {', '.join(VERDICTS)}."
        raise InputError(f"there is no verdict {expected[:40]!r}", fix=fix)
    return premises, goal, expected


def _status(result: Result, expected: str | None) -> Status:
    if verdict_fits(expected, result.verdict) if expected else result.verdict != UNKNOWN:
        return Status.YES
    half_settled = result.verdict == NOT_ENTAILED and expected in ("disproved", "independent")
    if result.verdict == UNKNOWN or half_settled:
        return Status.LIMIT
    return Status.INCONSISTENT if result.verdict == INCONSISTENT else Status.NO


def _judged(
    item: Item, results: list[Result], expected: str | None, details: dict[str, Any]
) -> Record:
    statuses = [_status(result, expected) for result in results]
    status = gravest(statuses)
    details.update(verdict=results[statuses.index(status)].verdict, expected=expected)
    if len(results) > 1:
        details["goals"] = [
            {"goal": str(one.goal.formula), "verdict": one.verdict} for one in results
        ]
    messages = [
        f"{item.name}: {str(result.goal.formula)[:100] if item.kind != TPTP else 'the problem'}"
        f" is {result.verdict}"
        + (f": {result.limit}" if result.limit else f", but should be {expected}")
        for result, one in zip(results, statuses, strict=True)
        if one
    ]
    return Record(item.name, status, "\n".join(messages), len(results), details=details)
