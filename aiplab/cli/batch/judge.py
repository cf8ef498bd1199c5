"""Run one item with fresh state, in a process that exists to do so."""

import io
import os
import shutil
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from aiplab.cli.batch.bundle import unpack
from aiplab.cli.batch.items import BROKEN, ROW, SCRIPT, Item
from aiplab.cli.batch.problems import judge_file, judge_row
from aiplab.cli.batch.record import Limits, Record
from aiplab.cli.command import Status
from aiplab.cli.shell.desk import Desk
from aiplab.cli.shell.interpreter import Interpreter
from aiplab.errors import InputError, LimitError, Place
from aiplab.files import confine_writes, read_text

MAX_TRANSCRIPT = 2**18
MAX_MESSAGE = 2**13
MAX_WRITTEN_BYTES = 64 * 2**20
MAX_WRITTEN_FILES = 1000
# A prover stops itself at the limit, and gets this long to say what it has.
_GRACE = 0.5


class _Overdue(BaseException):
    """No `Exception`, so that a script cannot take it for one command's error and go on."""


class _Transcript(io.StringIO):
    def write(self, text: str) -> int:
        room = MAX_TRANSCRIPT - self.tell()
        if room > 0:
            super().write(text if len(text) < room else text[:room] + "\n… and more\n")
        return len(text)


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Where there is no such timer, the parent's watch still ends the item."""

    def expire(*_: object) -> None:
        raise _Overdue

    if not hasattr(signal, "setitimer"):
        yield
        return
    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def overdue(name: str, limits: Limits) -> str:
    return f"{name}: stopped at the limit of {limits.item_seconds:g} s; --item-timeout raises it"


def judge(item: Item, limits: Limits, scratch: str) -> Record:
    """`scratch` is an empty folder, and is left empty."""
    start = time.monotonic()
    mirror = "" if item.files is None else os.path.join(scratch, "in")
    output = os.path.join(scratch, "out")
    path = mirror + item.path
    transcript = _Transcript()
    details: dict[str, Any] = {}
    try:
        with _alarm(limits.item_seconds + _GRACE):
            unpack(item, mirror)
            if item.kind == BROKEN:
                raise InputError(item.text.decode())
            if item.kind == SCRIPT:
                with redirect_stdout(transcript), redirect_stderr(transcript):
                    record = _judge_script(item, path, mirror, output)
            elif item.kind == ROW:
                record = judge_row(item, limits, details)
            else:
                record = judge_file(item, path, limits, details)
    except InputError as error:
        record = Record(item.name, Status.BAD_INPUT, str(error))
    except LimitError as error:
        record = Record(item.name, Status.LIMIT, f"{item.name}: {error}")
    except MemoryError:
        record = Record(item.name, Status.LIMIT, f"{item.name}: out of memory")
    except _Overdue:
        record = Record(item.name, Status.LIMIT, overdue(item.name, limits))
    except Exception as error:
        record = Record(item.name, Status.BAD_INPUT, f"{item.name}: a fault in aiplab: {error!r}")
    finally:
        os.chdir(scratch)
    if item.kind != SCRIPT:
        details.setdefault("verdict", "unknown" if record.status == Status.LIMIT else None)
    if os.path.isdir(output):
        record = _with_files(record, Path(output))
        shutil.rmtree(output)
    if mirror:
        shutil.rmtree(mirror, ignore_errors=True)

    def plain(text: str) -> str:
        text = text.replace(path, item.name) if item.kind not in (ROW, BROKEN) else text
        return text.replace(output + os.sep, "").replace(os.path.join(scratch, "in"), "")

    return record._replace(
        message=plain(record.message)[:MAX_MESSAGE],
        seconds=time.monotonic() - start,
        details=details,
        transcript=plain(transcript.getvalue()) if record.status or limits.transcripts else "",
    )


def _judge_script(item: Item, path: str, mirror: str, output: str) -> Record:
    def lead(word: str) -> str:
        """A file that the script wrote comes before one of the same name beside it."""
        if os.path.isabs(word):
            return mirror + word if os.path.isfile(mirror + word) else word
        written = os.path.join(output, word)
        return written if os.path.isfile(written) else word

    text = read_text(path)
    os.chdir(os.path.dirname(path))
    desk = Desk(confined=True)
    with confine_writes(Path(output)):
        status = Interpreter(desk, item.name, lead).run(text.split("\n"), echo=True)
    if not (status or desk.tally.checks):
        fix = "Add an `expect` line, or a goal to prove."
        raise InputError("this script checks nothing", Place(item.name), fix)
    status = Status.BAD_INPUT if status == Status.INTERRUPTED else status
    return Record(item.name, status, "\n".join(desk.tally.messages), desk.tally.checks)


def _with_files(record: Record, output: Path) -> Record:
    paths = [path for path in output.rglob("*") if path.is_file()]
    if len(paths) > MAX_WRITTEN_FILES or sum(p.stat().st_size for p in paths) > MAX_WRITTEN_BYTES:
        limit = f"{MAX_WRITTEN_FILES:,} files or {MAX_WRITTEN_BYTES >> 20} MiB"
        message = f"{record.name}: this script wrote more than {limit}, so none were kept"
        return record._replace(status=Status.BAD_INPUT, message=message)
    written = {path.relative_to(output).as_posix(): path.read_bytes() for path in paths}
    return record._replace(written=written)
