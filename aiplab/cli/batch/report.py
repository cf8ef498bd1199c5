"""Where records go as they arrive, and the summary of them. Its memory does not grow."""

import json
import os
import re
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TextIO

from aiplab.cli.batch.items import ROW, holds_results, kind_of
from aiplab.cli.batch.junit import Junit
from aiplab.cli.batch.record import Record
from aiplab.cli.command import Status
from aiplab.cli.shell.tally import gravest
from aiplab.errors import InputError, Place
from aiplab.files import confine_writes, write_atomic

MAX_LISTED = 50
# Records wait for an earlier item, to come out in order, until this many are waiting.
MAX_HELD = 1000
# What a submission prints must not steer the terminal.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Summary:
    def __init__(self) -> None:
        self.outcomes = dict.fromkeys(["passed", "failed", "error", "unknown"], 0)
        self.verdicts: Counter[str] = Counter()
        self.checks = 0
        self.seconds = 0.0
        self.status = Status.YES
        self.problems: list[Record] = []
        self.files = 0
        # Why the run as a whole is at fault, if it is.
        self.fault = ""

    @property
    def items(self) -> int:
        return sum(self.outcomes.values())

    def add(self, record: Record) -> None:
        self.outcomes[record.outcome] += 1
        self.checks += record.checks
        if record.details and record.details.get("verdict"):
            self.verdicts[record.details["verdict"]] += 1
        if record.status:
            self.status = gravest([self.status, record.status])
            if len(self.problems) < MAX_LISTED:
                self.problems.append(record._replace(transcript=""))

    def counts(self) -> str:
        words = {"error": "in error"}
        return ", ".join(f"{n:,} {words.get(key, key)}" for key, n in self.outcomes.items() if n)

    def to_json(self) -> dict[str, Any]:
        return {
            "items": self.items,
            **{"errors" if key == "error" else key: n for key, n in self.outcomes.items()},
            "checks": self.checks,
            "verdicts": dict(self.verdicts),
            "seconds": round(self.seconds, 3),
            "problems": [record.to_json() for record in self.problems],
            "fault": self.fault or None,
        }

    def text(self, output: str) -> str:
        lines = [f"{one.outcome}: " + one.message.replace("\n", "\n  ") for one in self.problems]
        more = self.items - self.outcomes["passed"] - len(self.problems)
        lines += [f"… and {more:,} more; --results FILE lists every item."] * bool(more)
        lines += [f"error: {self.fault}"] * bool(self.fault)
        lines += [""] * bool(lines)
        if self.verdicts:
            counts = ", ".join(f"{n:,} {verdict}" for verdict, n in self.verdicts.most_common())
            lines.append(f"Verdicts: {counts}.")
        if self.files:
            lines.append(f"Wrote {_many(self.files, 'file')} in {output}.")
        totals = f"{_many(self.items, 'item')}, {_many(self.checks, 'check')}"
        lines.append(f"{totals}, {self.seconds:.1f} s: {self.counts() or 'nothing passed'}.")
        return _CONTROLS.sub("?", "\n".join(lines))


def _many(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Report(ExitStack):
    def __init__(self, arguments: list[str], output: str, transcripts: TextIO | None) -> None:
        super().__init__()
        self.summary = Summary()
        self.output = Path(output)
        self.transcripts = transcripts
        self.stream: TextIO | None = None
        self.junit: Junit | None = None
        self.began = time.monotonic()
        paths = [os.path.abspath(argument) for argument in arguments]
        self.base = os.path.commonpath([p if os.path.isdir(p) else Path(p).parent for p in paths])
        self.held: dict[int, Record] = {}
        self.turn = 0

    def open(self, results: str | None, junit: str | None) -> None:
        """Before any work is done, so that a bad name costs nothing."""
        try:
            if junit is not None:
                _spare_inputs(junit)
                if os.path.exists(junit) and not os.path.isfile(junit):
                    raise InputError("cannot write here: this is not a regular file", Place(junit))
                self.junit = Junit(junit)
                self.callback(self.junit.close)
            if results == "-":
                self.stream = sys.stdout
            elif results is not None:
                _spare_inputs(results)
                Path(results).parent.mkdir(parents=True, exist_ok=True)
                self.stream = self.enter_context(open(results, "w", encoding="utf-8"))  # noqa: SIM115
        except OSError as error:
            place = Place(str(results if self.junit or junit is None else junit))
            raise InputError(f"cannot write this file: {error.strerror}", place) from None

    def add(self, index: int, record: Record) -> None:
        self.held[index] = self._store_files(record) if record.written else record
        if index < self.turn:
            self._emit(self.held.pop(index))
        elif len(self.held) > MAX_HELD:
            self.turn = min(self.held)
        while self.turn in self.held:
            self._emit(self.held.pop(self.turn))
            self.turn += 1

    def _store_files(self, record: Record) -> Record:
        """Each script has a folder named after it, so none can touch another's files."""
        folder = self.output / os.path.relpath(os.path.abspath(record.name), self.base)
        try:
            with confine_writes(self.output):
                for name, content in (record.written or {}).items():
                    write_atomic((folder / name).absolute(), content)
                    self.summary.files += 1
        except InputError as error:
            record = record._replace(status=Status.BAD_INPUT, message=f"{record.name}: {error}")
        return record._replace(written=None)

    def _emit(self, record: Record) -> None:
        self.summary.add(record)
        if self.stream:
            print(json.dumps(record.to_json()), file=self.stream, flush=True)
        if self.junit:
            self.junit.add(record)
        if self.transcripts:
            verdict = (record.details or {}).get("verdict")
            ending = f"{record.outcome}: {record.name}" + (f" ({verdict})" if verdict else "")
            print(_CONTROLS.sub("?", record.transcript + ending), file=self.transcripts)

    def finish(self, status: Status = Status.YES, fault: str = "") -> Summary:
        """`status` and `fault` say why the run stopped early, if it did."""
        for index in sorted(self.held):
            self._emit(self.held.pop(index))
        summary = self.summary
        if not (fault or summary.items):
            status = Status.BAD_INPUT
            fault = "nothing was checked: there is no script here, and no problem with a goal"
        summary.status, summary.fault = gravest([summary.status, status]), fault
        summary.seconds = time.monotonic() - self.began
        if self.junit:
            if fault:
                self.junit.add(Record("the run", Status.BAD_INPUT, fault))
            self.junit.finish(summary.seconds)
        return summary


def _spare_inputs(file: str) -> None:
    """`run --junit a.aip b.aip` is a slip that must not cost a.aip."""
    kind = kind_of(file)
    if kind and os.path.isfile(file) and not (kind == ROW and holds_results(file)):
        cause = "the report would replace this script or problem"
        raise InputError(cause, Place(file), "Give the report a name of its own.")
