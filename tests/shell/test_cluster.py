"""`run --cluster` on a real scheduler and two workers, all on the loopback address."""

import json
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

distributed = pytest.importorskip("distributed")
LOOPBACK = "127.0.0.1"


@pytest.fixture
def cluster(tmp_path):
    """Gives the scheduler and the workers' processes, which start in a folder of their own."""
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    with distributed.LocalCluster(
        n_workers=0, host=LOOPBACK, protocol="tcp", processes=False, dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"},
    ) as local:  # fmt: skip
        command = [
            sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address,
            "--host", LOOPBACK, "--nthreads", "1", "--no-dashboard",
            "--dashboard-address", f"{LOOPBACK}:0", "--local-directory", str(elsewhere),
        ]  # fmt: skip
        workers = [
            psutil.Popen([*command, nanny], cwd=elsewhere, stderr=subprocess.DEVNULL)
            for nanny in ("--no-nanny", "--nanny")
        ]
        try:
            local.wait_for_workers(2, timeout=120)
            yield local.scheduler, workers
        finally:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    for process in [worker, *worker.children(recursive=True)]:
                        process.kill()
                worker.wait()


def test_no_result_is_lost_or_doubled_when_a_worker_is_killed(cluster, write):
    scheduler, (victim, survivor) = cluster
    for process in [psutil.Process(), victim, survivor, *survivor.children()]:
        listening = [one for one in process.net_connections() if one.status == "LISTEN"]
        assert {one.laddr.ip for one in listening} <= {LOOPBACK}
    write("kb.fol", "forall x exists y L(x, y)", "~L(x, x)", "L(x, y) & L(y, z) -> L(x, z)")
    names = [f"s/{n:02}.aip" for n in range(30)]
    for n, name in enumerate(names):
        lines = ["load ../kb.fol", "prove L(A, B) --timeout 0.1", "expect unknown"]
        write(name, *lines, f"tell P{n}", "save mine.fol", *["expect size = 0"] * (n == 7))
    command = [sys.executable, "-m", "aiplab", "run", "s", "--cluster", scheduler.address]
    with subprocess.Popen([*command, "--results", "-"], stdout=subprocess.PIPE) as run:
        try:
            rows = [json.loads(run.stdout.readline()) for _ in range(6)]
            (state,) = [one for one in scheduler.workers.values() if not one.nanny]
            while not state.processing and run.poll() is None:
                time.sleep(0.01)
            assert state.processing
            orphans = victim.children()
            victim.kill()
            rows += map(json.loads, run.stdout)
            assert run.wait(60) == 1
        finally:
            run.kill()
    assert [row["item"] for row in rows] == names
    assert [row["item"] for row in rows if row["outcome"] != "passed"] == ["s/07.aip"]
    for n in range(30):
        assert Path(f"aiplab-out/{n:02}.aip/mine.fol").read_text().endswith(f"\nP{n}\n")
    for orphan in orphans:
        with suppress(psutil.NoSuchProcess):
            assert orphan.status() == psutil.STATUS_ZOMBIE


def test_a_scheduler_that_is_not_there_is_an_error(cli, monkeypatch):
    monkeypatch.setattr("aiplab.cli.batch.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind((LOOPBACK, 0))
        done = cli("run", "ava.fol", "--cluster", f"tcp://{LOOPBACK}:{closed.getsockname()[1]}")
    assert done.status == 2 and "cannot reach a scheduler" in done.err
