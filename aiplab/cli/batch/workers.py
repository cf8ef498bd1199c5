"""Processes that judge items. One that hangs, dies or runs out of memory costs only its item."""

import gc
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Generator, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from aiplab.cli.batch.items import Item
from aiplab.cli.batch.judge import judge, overdue
from aiplab.cli.batch.record import Limits, Record
from aiplab.cli.command import Status

# A record with its item's place in the run, or None as a sign of life.
Progress = Generator[tuple[int, Record] | None, None, None]

TICK = 0.2
# An item that has not stopped itself this long after its limit is killed.
KILL_AFTER = 2.0
_START_SECONDS = 60.0
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def _serve(connection: Connection, limits: Limits, scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"), COLUMNS="100")
    os.environ.pop("FORCE_COLOR", None)
    threading.Thread(target=_end_with_parent, args=[scratch], daemon=True).start()
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (limits.megabytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.freeze()
    connection.send(None)
    with suppress(EOFError, OSError):
        while True:
            connection.send(judge(connection.recv(), limits, scratch))
    _end(scratch)


def _end_with_parent(scratch: str) -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    _end(scratch)


def _end(scratch: str) -> None:
    """The parent is gone, and cannot tidy up."""
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


class Worker:
    """Judges one item at a time. Its process starts when needed, and lasts while all goes well."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.process: Any = None
        self.name = ""
        self.began = 0.0

    def _start(self) -> None:
        # A fork has every import done already, but is safe only with no other threads.
        forks = sys.platform == "linux" and threading.active_count() == 1
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        self.scratch = tempfile.TemporaryDirectory(prefix="aiplab-", ignore_cleanup_errors=True)
        self.connection, theirs = context.Pipe()
        arguments = (theirs, self.limits, os.path.realpath(self.scratch.name))
        process = context.Process(target=_serve, args=arguments, daemon=True)
        process.start()
        self.process = process
        theirs.close()
        # Starting up is no part of the item's time.
        with suppress(EOFError, OSError):
            if self.connection.poll(_START_SECONDS):
                self.connection.recv()

    def give(self, item: Item) -> None:
        if self.process is None or not self.process.is_alive():
            self.close()
            self._start()
        self.name, self.began = item.name, time.monotonic()
        with suppress(OSError):
            self.connection.send(item)

    @property
    def late(self) -> bool:
        return time.monotonic() - self.began > self.limits.item_seconds + KILL_AFTER

    def take(self) -> Record:
        """The item's record, once the connection is ready or the worker is `late`."""
        status, message = Status.LIMIT, overdue(self.name, self.limits)
        try:
            if not self.late or self.connection.poll():
                record: Record = self.connection.recv()
                if record.status == Status.LIMIT:
                    # Being stopped midway may have left anything half done.
                    self.close()
                return record
        except (EOFError, OSError):
            self.process.join(KILL_AFTER)
            code = self.process.exitcode or 0
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            status, message = Status.BAD_INPUT, f"{self.name}: its process died ({cause})"
        self.close()
        return Record(self.name, status, message, seconds=time.monotonic() - self.began)

    def judge(self, item: Item) -> Record:
        self.give(item)
        while not (self.connection.poll(TICK) or self.late):
            pass
        return self.take()

    def close(self) -> None:
        if self.process is not None:
            process, self.process = self.process, None
            process.kill()
            process.join()
            self.connection.close()
            self.scratch.cleanup()


def judge_locally(items: Iterable[Item], limits: Limits, jobs: int) -> Progress:
    workers = [Worker(limits) for _ in range(jobs)]
    idle = workers.copy()
    busy: dict[Worker, int] = {}
    waiting = enumerate(items)
    finished: list[tuple[int, Record]] = []
    try:
        following = next(waiting, None)
        while following or busy:
            while idle and following:
                worker = idle.pop()
                busy[worker] = following[0]
                worker.give(following[1])
                following = next(waiting, None)
            # Report only now, while the workers have something to do.
            yield from finished
            yield None
            ready = wait([worker.connection for worker in busy], TICK)
            done = [worker for worker in busy if worker.connection in ready or worker.late]
            finished = [(busy.pop(worker), worker.take()) for worker in done]
            idle += done
        yield from finished
    finally:
        for worker in workers:
            worker.close()
