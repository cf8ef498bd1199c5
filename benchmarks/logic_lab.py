"""The logic lab at scale, beside E: a goal on many facts, and all ancestors of a long chain.

    python benchmarks/logic_lab.py

Each row is a whole process, from reading the file to the answer, except the later goals, which
follow a `tell` or a `retract` in a process that has loaded the KB. Times are CPU seconds. E reads
what `aiplab convert` writes. Use a compiled build.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RULES = """
Parent(x, y) & Parent(y, z) -> Grandparent(x, z)
Parent(x, y) -> Ancestor(x, y)
Ancestor(x, y) & Parent(y, z) -> Ancestor(x, z)
"""
LATER = """
import json, sys, time, aiplab
kb = aiplab.KnowledgeBase.load(sys.argv[1])
kb.prove("Grandparent(P500, P502)")
times = []
for change, goal, verdict in [(kb.tell, "Grandparent(New, P8)", "proved"),
                              (kb.retract, "Grandparent(P900, P902)", "proved")]:
    start = time.process_time()
    change("Parent(New, P7)")
    assert kb.prove(goal).verdict == verdict
    times.append(time.process_time() - start)
print(json.dumps(times))
"""
AIPLAB = [sys.executable, "-Pm", "aiplab"]
E = ["eprover", "--auto", "--silent", "--cpu-limit=25"]


def measure(command):
    """Its output, CPU seconds and peak megabytes."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def chain(folder, people, goal):
    """The KB as .fol, and as TPTP."""
    path = folder / f"chain{people}.fol"
    facts = "".join(f"Parent(P{i}, P{i + 1})\n" for i in range(people - 1))
    path.write_text(f"{facts}{RULES}goal: {goal}\n")
    measure([*AIPLAB, "convert", path, path.with_suffix(".p")])
    return path, path.with_suffix(".p")


def row(job, seconds, megabytes=None, peer=None):
    cells = [job, f"{seconds:.2f}", f"{megabytes:.0f}" if megabytes else ""]
    if peer is None:
        cells += ["", "", ""]
    else:
        solved, time, memory = peer
        cells += [f"{time:.2f}" + " (not solved)" * (not solved), f"{memory:.0f}"]
        cells.append(f"{'' if solved else '> '}{time / seconds:.2f}")
    print(f"| {' | '.join(cells)} |", flush=True)


def with_e(options, problem, solved):
    if not shutil.which("eprover"):
        return None
    output, seconds, megabytes = measure([*E, *options, problem])
    return solved(output), seconds, megabytes


def main():
    print(measure([*AIPLAB, "--version"])[0])
    print("| Job | aiplab s | aiplab MB | E s | E MB | E ÷ aiplab |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for facts in (10_000, 100_000):
            kb, problem = chain(folder, facts + 1, "Grandparent(P5000, P5002)")
            output, seconds, megabytes = measure([*AIPLAB, "prove", kb, "--json"])
            assert json.loads(output)["verdict"] == "proved"
            peer = with_e([], problem, lambda text: "status Theorem" in text)
            row(f"{facts:,} facts: load and prove", seconds, megabytes, peer)
            told, retracted = json.loads(measure([sys.executable, "-Pc", LATER, kb])[0])
            row(f"{facts:,} facts: tell, then prove", told)
            row(f"{facts:,} facts: retract, then prove", retracted)
            output, seconds, megabytes = measure([*AIPLAB, "ask", kb, "Grandparent(P5, x)"])
            assert "x = P7" in output and "is complete" in output
            row(f"{facts:,} facts: load and ask", seconds, megabytes)
        kb, problem = chain(folder, 300, "exists x y Ancestor(x, y)")
        options = ["--limit", "0", "--timeout", "60", "--json"]
        output, seconds, megabytes = measure([*AIPLAB, "ask", kb, *options])
        data = json.loads(output)
        assert len(data["answers"]) == 44_850 and data["complete"]
        options = ["--conjectures-are-questions", "--answers=44850"]
        peer = with_e(options, problem, lambda t: len(set(re.findall("Tuple.*", t))) == 44_850)
        row("44,850 ancestor pairs", seconds, megabytes, peer)


if __name__ == "__main__":
    main()
