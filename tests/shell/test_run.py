import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from aiplab.cli.batch import report
from aiplab.cli.batch.bundle import pack
from aiplab.cli.batch.items import find_items, roots
from aiplab.cli.batch.record import Limits, Record
from aiplab.cli.batch.report import Summary
from aiplab.cli.batch.workers import Worker
from aiplab.cli.command import Status

GOOD = ["tell P", "prove P", "expect proved"]
ORDER = ["forall x exists y L(x, y)", "~L(x, x)", "L(x, y) & L(y, z) -> L(x, z)", "goal: L(A, B)"]
SLOW = [*(f"tell {line}" for line in ORDER), "prove --timeout 600"]


@pytest.fixture
def run(cli):
    """The exit status, and each item's result by name."""

    def go(*arguments):
        done = cli("run", *arguments, "--results", "-")
        rows = [json.loads(line) for line in done.out.splitlines()]
        return done.status, {row["item"]: row for row in rows}

    return go


def outcomes(results):
    return {name: row["outcome"] for name, row in results.items()}


def test_scripts_have_fresh_state_and_their_own_folder(run, write):
    write("kbs/kb.fol", "Q")
    write("s/1.aip", "load ../kbs/kb.fol", "prove Q", "bayes show burglary.toml")
    write("s/2.aip", "prove Q", "expect independent", "bayes show", "expect error")
    status, results = run("s", "s/1.aip", "s")
    assert status == 0 and outcomes(results) == {"s/1.aip": "passed", "s/2.aip": "passed"}
    assert not Path("aiplab-out").exists()


@pytest.mark.parametrize(
    ("name", "lines", "status"),
    [
        ("a.aip", [], 2),
        ("a.aip", ["tell P"], 2),
        ("a.aip", ["expect proved"], 2),
        ("a.aip", ["tel P", *GOOD], 2),
        ("a.aip", [*GOOD, "expect disproved"], 1),
        ("a.aip", ["run a.aip", *GOOD], 2),
        ("a.fol", ["P"], 2),
        ("a.fol", ["P", "goal: P", "goal: P | Q"], 0),
        ("a.fol", ["P", "goal: P", "goal: Q"], 1),
        ("a.fol", ["P; ~P", "goal: Q"], 4),
        ("a.fol", ORDER, 3),
        ("a.p", [], 2),
        ("a.p", ["fof(a, conjecture, p | ~p)."], 0),
        ("a.p", ["fof(a, conjecture, p)."], 1),
        ("a.p", ["% Status : CounterSatisfiable", "fof(a, conjecture, p)."], 0),
        ("a.p", ["% Status : CounterSatisfiable", "fof(a, conjecture, p | ~p)."], 1),
        ("a.jsonl", [], 2),
        ("a.txt", GOOD, 2),
    ],
)
def test_exit_status(run, write, name, lines, status):
    write(name, *lines)
    assert run(name, "--item-timeout", 0.2 if status == 3 else 60)[0] == status


def test_a_folder_with_nothing_to_check_fails(cli, write):
    write("f/library.fol", "P  # no goal: here")
    done = cli("run", "f", "--junit", "r.xml")
    assert done.status == 2 and "nothing was checked" in done.out
    assert ElementTree.parse("r.xml").getroot().get("errors") == "1"


def test_each_row_stands_alone(run, write):
    rows = [
        {"id": "a", "premises": ["P", "P -> Q"], "goal": "Q"},
        {"premises": ["P"], "goal": "Q"},
        {"premises": ["P"], "goal": "~P", "verdict": "Disproved"},
        {"premises": [], "goal": "Q", "verdict": None},
        {"premises": ["P", "Q &"], "goal": "P"},
        {"premises": [1], "goal": "P"},
        {"premises": [], "goal": "P", "verdict": "True"},
    ]
    write("r.jsonl", "\ufeff" + "\r\n".join(map(json.dumps, rows)), "", "{oops", "[]")
    status, results = run("r.jsonl", "--jobs", 2)
    assert status == 2 and list(results) == [f"r.jsonl:{n}" for n in (1, 2, 3, 4, 5, 6, 7, 9, 10)]
    assert (
        list(outcomes(results).values()) == ["passed", "failed", "passed", "passed"] + ["error"] * 5
    )
    assert results["r.jsonl:1"]["id"] == "a" and results["r.jsonl:2"]["verdict"] == "independent"
    assert results["r.jsonl:5"]["message"].startswith("r.jsonl:5: <premise 2>:1:4: ")
    absolute = os.path.abspath("r.jsonl")
    assert run(absolute)[1][f"{absolute}:9"]["message"].startswith(f"{absolute}:9: this line")


def test_folio_rows_get_their_verdicts(run, corpus, write):
    rows = (corpus / "folio" / "folio.jsonl").read_text().splitlines()[::10]
    write("f.jsonl", *(row for row in rows if json.loads(row)["verdict"]))
    status, results = run("f.jsonl")
    assert status == 0 and len(results) > 50


def test_junit_holds_any_text(cli, write):
    write("s/good.aip", *GOOD)
    write("s/<bad> & 'odd'.aip", "tell P", "prove P  # \x1b[2J]]>", 'expect goal = "<x>&\x01"')
    write("s/error.aip", "nonsense")
    done = cli("run", "s", "--junit", "reports/r.xml", "--verbose")
    assert "\x1b" not in done.out
    suite = ElementTree.parse("reports/r.xml").getroot()[0]
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert "<x>&" in suite[0].find("failure").text and "]]>" in suite[0].find("system-out").text
    assert os.listdir("reports") == ["r.xml"]


def test_reports_never_replace_inputs_or_become_them(cli, write):
    script = write("a.aip", *GOOD)
    rows = write("r.jsonl", '{"premises": ["P"], "goal": "P"}')
    assert cli("run", "--junit", "a.aip", "r.jsonl").status == 2
    assert cli("run", "r.jsonl", "--results", "r.jsonl").status == 2
    assert script.read_text().startswith("tell") and "premises" in rows.read_text()
    for name in ("one.jsonl", "one.jsonl", "two.jsonl"):
        assert cli("run", ".", "--results", name, "--json").json["passed"] == 2


def test_scripts_write_only_in_their_output_folder(run, write, tmp_path):
    kb = write("class/ann/kb.fol", "P")
    write("class/ann/hw.aip", "load kb.fol", "tell Q", "save", "reset", "load kb.fol", "prove Q")
    escapes = [
        "save ../x.fol", f"save {tmp_path}/x.fol", f"save {kb} --force", "examples --copy ..",
        f"convert ava.fol {tmp_path}/x.p", f"backprop xor --save={tmp_path}/x.json",
    ]  # fmt: skip
    lines = [line for one in escapes for line in (one, "expect error contains output folder")]
    write("class/bob/hw.aip", *lines)
    before = set(tmp_path.rglob("*.*"))
    status, results = run("class")
    assert status == 0, results
    saved = tmp_path / "aiplab-out/ann/hw.aip/kb.fol"
    assert set(tmp_path.rglob("*.*")) - before == {saved, saved.parent}
    assert saved.read_text() == "P\nQ\n" and kb.read_text() == "P\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs named pipes and a memory limit")
def test_an_item_that_hangs_or_exhausts_memory_fails_alone(write):
    os.mkfifo("pipe.fol")
    write("s/1.aip", "load ../pipe.fol", *GOOD)
    write("s/2.aip", *SLOW)
    write("s/3.aip", *GOOD)
    with open("s/big.fol", "w") as file:
        file.write("Pp;" * 20_000_000)
    write("big.aip", "load s/big.fol", *GOOD)

    def run(*arguments):
        command = [sys.executable, "-m", "aiplab", "run", "--results", "-", *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]

    status, rows = run("s/1.aip", "s/2.aip", "s/3.aip", "--item-timeout", "0.3", "--jobs", "2")
    assert status == 3 and [row["outcome"] for row in rows] == ["unknown", "unknown", "passed"]
    status, rows = run("big.aip", "s/3.aip", "--memory", "512")
    assert status == 3 and "out of memory" in rows[0]["message"] and rows[1]["outcome"] == "passed"


@pytest.mark.parametrize(("fate", "words"), [("kill", "died"), ("suspend", "stopped at the limit")])
def test_a_worker_that_dies_or_freezes_is_replaced(write, monkeypatch, fate, words):
    monkeypatch.setattr("aiplab.cli.batch.workers.KILL_AFTER", 0.1)
    write("s/1.aip", *SLOW)
    write("s/2.aip", *GOOD)
    slow, good = find_items(roots(["s"]))
    worker = Worker(Limits(seconds=1))
    try:
        worker.give(slow)
        getattr(psutil.Process(worker.process.pid), fate)()
        while not (worker.connection.poll(0.05) or worker.late):
            pass
        assert words in worker.take().message
        assert worker.judge(good).status == 0
    finally:
        worker.close()


def test_ctrl_c_while_a_record_is_written_loses_nothing(cli, write, monkeypatch):
    write("s/1.aip", *GOOD)
    write("s/2.aip", *GOOD)
    add = Summary.add
    monkeypatch.setattr(Summary, "add", lambda *a: [add(*a), signal.raise_signal(signal.SIGINT)])
    run = cli("run", "s", "--results", "-", "--junit", "r.xml")
    assert (run.status, json.loads(run.out)["item"]) == (130, "s/1.aip")
    assert [len(case) for case in ElementTree.parse("r.xml").getroot()[0]] == [0, 1]


def test_results_stream_and_an_interrupted_run_still_reports(write):
    write("s/1.aip", *GOOD)
    write("s/2.aip", *SLOW)
    command = [sys.executable, "-m", "aiplab", "run", "s", "--results", "-", "--junit", "r.xml"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["item"] == "s/1.aip"
        children = psutil.Process(process.pid).children()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert children and not any(child.is_running() for child in children)
    assert [len(case) for case in ElementTree.parse("r.xml").getroot()[0]] == [0, 1]


def test_timeout_covers_the_whole_run(cli, write):
    write("a.aip", *SLOW)
    done = cli("run", "a.aip", "--timeout", 0.2)
    assert done.status == 3 and "incomplete" in done.out


def test_a_straggler_holds_back_only_so_many_records(monkeypatch, capsys):
    monkeypatch.setattr(report, "MAX_HELD", 3)
    with report.Report(["."], "out", None) as into:
        into.open("-", None)
        for index in [2, 1, 3, 4, 5, 7, 0, 6]:
            into.add(index, Record(str(index), Status.YES))
            assert len(into.held) <= 3
        into.finish()
    names = [json.loads(line)["item"] for line in capsys.readouterr().out.splitlines()]
    assert "".join(names) == "12345067"


def test_a_packed_item_needs_none_of_the_senders_files(write, tmp_path):
    kb = write("t/kbs/my kb.fol", "P")
    write("t/Axioms/A.ax", "include('Axioms/B.ax').")
    write("t/Axioms/B.ax", "fof(a, axiom, p).")
    write("t/Problems/p.p", "include('Axioms/A.ax').", "fof(c, conjecture, p).")
    write("t/s/seen.txt", "umbrella")
    write(
        "t/s/a.aip", 'load "../kbs/my kb.fol"', f'prove "{kb}" P', "prove ../Problems/p.p",
        "hmm filter umbrella.toml --file=seen.txt", "save out.fol",
    )  # fmt: skip
    items = [pack(item) for item in find_items(roots(["t"]))]
    shutil.rmtree("t")
    worker = Worker(Limits())
    try:
        records = [worker.judge(item) for item in items]
    finally:
        worker.close()
    assert [(record.message, record.checks) for record in records] == [("", 1), ("", 2)]
    assert records[1].written == {"out.fol": b"P\n"}


def test_a_script_cannot_quote_a_file_of_secrets(run, write):
    for name in ("id_key", ".config/token.txt", "class/.env"):
        write(name, "secret words here")
    write("shared.fol", "P")
    os.symlink("../id_key", "class/link.fol")
    for i, name in enumerate(["../id_key", "../.config/token.txt", ".env", "link.fol"]):
        write(f"class/{i}.aip", f"load {name}", *GOOD)
    write("class/fine.aip", "load ../shared.fol", "prove P")
    results = run(*sorted(Path("class").glob("*.aip")))[1]
    assert [row["outcome"] for row in results.values()] == ["error"] * 4 + ["passed"]
    assert "secret" not in json.dumps(results)
