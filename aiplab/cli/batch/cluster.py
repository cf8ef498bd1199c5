"""The same work on a Dask cluster. Items travel with their files, and records with theirs.

Dask runs a task again if its worker dies. A task changes nothing but its own scratch folder, and
only the client reports, once for each task, so no result is lost or doubled.
"""

import multiprocessing
import queue
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any

import aiplab
from aiplab.cli.batch.bundle import pack
from aiplab.cli.batch.items import Item
from aiplab.cli.batch.record import Limits, Record
from aiplab.cli.batch.workers import TICK, Progress, Worker
from aiplab.cli.command import Status, note
from aiplab.errors import InputError, LimitError

CONNECT_SECONDS = 10
NO_WORKERS_SECONDS = 60
# A task costs the scheduler milliseconds, so quick items go many to a task.
_TASK_SECONDS = 0.25
_MAX_BATCH = 100
_MAX_BATCH_BYTES = 8 * 2**20
_TASKS_PER_THREAD = 3

_thread = threading.local()


def judge_batch(items: list[Item], limits: Limits, version: str) -> list[Record]:
    """The task. Each thread of a Dask worker keeps one process, so no item can harm the worker."""
    if version != aiplab.__version__:
        raise RuntimeError(f"a worker has aiplab {aiplab.__version__}, not {version}")
    # Under a nanny the worker is a daemon, which may have no children. Ours end with it.
    multiprocessing.current_process().daemon = False
    worker: Worker | None = getattr(_thread, "worker", None)
    if worker is None or worker.limits != limits:
        if worker:
            worker.close()
        worker = _thread.worker = Worker(limits)
    return [worker.judge(item) for item in items]


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        fix = "Install it with: pip install 'aiplab[cluster]'"
        raise InputError("--cluster needs Dask distributed", fix=fix) from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        fix = "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
        raise InputError(f"cannot reach a scheduler at {address}: {error}", fix=fix) from None


def _next_batch(waiting: Iterator[tuple[int, Item]], size: int) -> dict[int, Item]:
    batch: dict[int, Item] = {}
    weight = 0
    for index, item in waiting:
        batch[index] = packed = pack(item)
        weight += len(packed.text) + sum(map(len, (packed.files or {}).values()))
        if len(batch) >= size or weight > _MAX_BATCH_BYTES:
            break
    return batch


class _Headcount:
    """How many threads the cluster has, asked once a second."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.threads = self.asked = 0.0
        self.staffed = time.monotonic()

    def __call__(self) -> float:
        now = time.monotonic()
        if now - self.asked > 1:
            try:
                threads = sum(self.client.nthreads().values())
            except Exception as error:
                raise LimitError(f"the scheduler was lost: {error}") from None
            if not threads and (self.threads or not self.asked):
                note(f"the cluster has no workers; waiting up to {NO_WORKERS_SECONDS} s for one")
            self.threads, self.asked = threads, now
            self.staffed = now if threads else self.staffed
            if now - self.staffed > NO_WORKERS_SECONDS:
                raise LimitError("the cluster has no workers")
        return self.threads


def judge_on_cluster(items: Iterable[Item], limits: Limits, address: str) -> Progress:
    waiting = enumerate(items)
    running: dict[Any, dict[int, Item]] = {}
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    size = 1
    with _connect(address) as client:
        threads = _Headcount(client)
        while True:
            room = _TASKS_PER_THREAD * max(1, threads())
            while len(running) < room and (batch := _next_batch(waiting, size)):
                task = _Task(list(batch.values()), limits)
                future = client.submit(task, pure=False)
                running[future] = batch
                future.add_done_callback(finished.put)
            if not running:
                return
            try:
                future = finished.get(timeout=TICK)
                records = future.result(timeout=TICK)
            except queue.Empty:
                yield None
                continue
            except TimeoutError:
                # Its worker died between finishing and handing over, so it is being done again.
                finished.put(future)
                yield None
                continue
            except Exception as error:
                cause = f"the cluster could not run it: {error!r}"
                records = [
                    Record(item.name, Status.BAD_INPUT, f"{item.name}: {cause}")
                    for item in running[future].values()
                ]
            yield from zip(running.pop(future), records, strict=True)
            future.release()
            each = max(sum(record.seconds for record in records) / len(records), 1e-4)
            size = max(1, min(2 * size, _MAX_BATCH, int(_TASK_SECONDS / each)))


class _Task:
    """A batch as one opaque call, since Dask would search a list of tuples for its own keys."""

    def __init__(self, items: list[Item], limits: Limits) -> None:
        self.arguments = (items, limits, aiplab.__version__)

    def __call__(self) -> list[Record]:
        return judge_batch(*self.arguments)
