"""A JUnit XML report, spooled to disk as the run goes and put in place at its end."""

import os
import re
import tempfile
from collections import Counter
from html import escape
from pathlib import Path

from aiplab.cli.batch.record import Record

# XML has no way at all to write these.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# The totals come first but are known last, so room is left for them.
_HEAD_BYTES = 400


def _text(text: str) -> str:
    return escape(_FORBIDDEN.sub("?", text))


class Junit:
    def __init__(self, file: str) -> None:
        self.target = Path(file).resolve()
        self.target.parent.mkdir(parents=True, exist_ok=True)
        self.folder = tempfile.TemporaryDirectory(prefix=".aiplab-", dir=self.target.parent)
        self.draft = Path(self.folder.name, "junit.xml").open("wb")  # noqa: SIM115
        self.draft.write(b" " * _HEAD_BYTES + b"\n")
        self.counts: Counter[str] = Counter()

    def add(self, record: Record) -> None:
        tag = {"passed": "", "failed": "failure"}.get(record.outcome, "error")
        self.counts[tag] += 1
        inside = ""
        if tag:
            headline = _text(record.message.partition("\n")[0])
            inside = f'<{tag} type="{record.outcome}" message="{headline}">'
            inside += f"{_text(record.message)}</{tag}>"
        if record.transcript:
            inside += f"<system-out>{_text(record.transcript)}</system-out>"
        group = _text(os.path.dirname(record.name) or "aiplab")
        case = f'classname="{group}" name="{_text(record.name)}" time="{record.seconds:.3f}"'
        self.draft.write(f"<testcase {case}>{inside}</testcase>\n".encode())

    def finish(self, seconds: float) -> None:
        totals = (
            f'name="aiplab" tests="{self.counts.total()}" failures="{self.counts["failure"]}" '
            f'errors="{self.counts["error"]}" time="{seconds:.3f}"'
        )
        self.draft.write(b"</testsuite>\n</testsuites>\n")
        self.draft.seek(0)
        head = f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites {totals}>\n'
        self.draft.write(f'{head}<testsuite {totals} skipped="0">'.encode())
        self.draft.close()
        os.replace(self.draft.name, self.target)

    def close(self) -> None:
        self.draft.close()
        self.folder.cleanup()
