"""The prover beside E (`eprover`), in the same run. Run it with an installed, compiled aiplab.

python benchmarks/prover.py startup
python benchmarks/prover.py folio
python benchmarks/prover.py tptp|mptp [--seconds 2] [--jobs 1] [--every N]
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import corpus

AIPLAB = str(Path(sys.executable).with_name("aiplab"))


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def run(command, text=None):
    return subprocess.run(command, input=text, capture_output=True, text=True).stdout


def startup():
    ours = [AIPLAB, "prove", "ava.fol", "Likes(Ava,Watermelon)"]
    peer = [sys.executable, "-c", "import lark, typer, rich.console, rich.table"]
    times = [(timed(run, ours)[0], timed(run, peer)[0]) for _ in range(31)]
    a, b = (1000 * statistics.median(column) for column in zip(*times, strict=True))
    print(f"Ava: {a:.0f} ms; importing lark, typer and rich: {b:.0f} ms; ratio {a / b:.2f}")


def folio():
    from aiplab import KnowledgeBase
    from aiplab.logic.syntax import Not
    from aiplab.logic.tptp_writer import tptp_formula

    def ours(row):
        return KnowledgeBase.parse("\n".join(row["premises"])).prove(row["goal"]).verdict

    def peer(problems):
        return [run(["eprover", "--auto", "-s", "--cpu-limit=2"], text) for text in problems]

    rows = map(json.loads, (corpus.ROOT / "folio" / "folio.jsonl").read_text().splitlines())
    times, right = [], 0
    for row in (row for row in rows if row["verdict"]):
        seconds, verdict = timed(ours, row)
        right += verdict == row["verdict"]
        kb = KnowledgeBase.parse("\n".join(row["premises"]))
        axioms = "".join(f"fof(a, axiom, {tptp_formula(s.formula)}).\n" for s in kb.statements)
        goal = kb.read_goal(row["goal"])[0].formula
        problems = [f"{axioms}fof(g, conjecture, {tptp_formula(g)})." for g in (goal, Not(goal))]
        times.append((seconds, timed(peer, problems)[0]))
    a, b = (1000 * statistics.median(column) for column in zip(*times, strict=True))
    print(f"{right} of {len(times)} right; median {a:.2f} ms; two E calls {b:.1f} ms; {b / a:.0f}x")


def status(command, seconds, pin):
    """The SZS status of a command that ends, start-up and output included, within the time."""
    try:
        out = subprocess.run(
            command,
            capture_output=True,
            text=True,
            timeout=seconds,
            env=os.environ | {"TPTP": str(corpus.ROOT / "tptp")},
            preexec_fn=None if pin is None else lambda: os.sched_setaffinity(0, {pin}),
        ).stdout
    except subprocess.TimeoutExpired:
        return None
    found = re.search(r"SZS status (\w+)", out)
    return found[1] if found and found[1] in corpus.REFUTED | corpus.SATISFIED else None


def compete(name, seconds, jobs, every):
    pin = min(os.sched_getaffinity(0)) if jobs == 1 else None
    paths, held = corpus.problems(name)[::every], set(corpus.held_out(name))
    solved, wrong = {"aiplab": set(), "E": set()}, []
    for path in paths:
        ours = [AIPLAB, "prove", path, "--jobs", str(jobs), "--timeout", str(seconds)]
        said = {
            "aiplab": status(ours, seconds, pin),
            "E": status(["eprover", "--auto", "-s", path], seconds, pin),
        }
        print(path.stem, *said.values(), file=sys.stderr)
        answers = {one in corpus.REFUTED for one in said.values() if one}
        if len(answers | {corpus.has_refutation(path)} - {None}) > 1:
            wrong.append(path.stem)
        for prover, one in said.items():
            solved[prover].update([path] if one else [])
    print(f"| {name}, {seconds:g} s, {jobs} job(s) | Problems | aiplab | E |\n|---|--:|--:|--:|")
    for label, part in {"all": set(paths), "held out": held & set(paths)}.items():
        ours, theirs = (len(some & part) for some in solved.values())
        print(f"| {label} | {len(part)} | {ours} | {theirs} |")
    print(f"\nStatuses that conflict with the corpus or with each other: {wrong or 'none'}")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=["startup", "folio", "tptp", "mptp"])
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--every", type=int, default=1, help="take every Nth problem")
    options = parser.parse_args()
    print(run([AIPLAB, "--version"]), end="")
    if options.what in ("tptp", "mptp"):
        compete(options.what, options.seconds, options.jobs, options.every)
    else:
        {"startup": startup, "folio": folio}[options.what]()
