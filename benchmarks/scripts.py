"""`aiplab run`: the cost of many small scripts, the gain from two jobs, and memory by run size.

Usage: python benchmarks/scripts.py [overhead] [jobs] [memory]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCRIPT = """\
tell Cat(Tom{n})
tell forall x (Cat(x) -> Pet(x))
tell forall x (Pet(x) -> exists y Owns(y, x))
prove exists y Owns(y, Tom{n})
expect proved
"""
# A fixed amount of search, so that the clock does not set the time.
HEAVY = "load steamroller.fol\n" + "prove\nexpect proved\n" * 4


def run(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak MiB of the largest process."""
    command = [sys.executable, "-Pm", "aiplab", "run", *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} did not pass")
    return time.perf_counter() - start, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 1024
    )


def best(times: int, *arguments: object) -> float:
    return min(run(*arguments)[0] for _ in range(times))


def scripts(folder: Path, text: str, count: int) -> Path:
    folder.mkdir()
    for n in range(count):
        (folder / f"{n}.aip").write_text(text.format(n=n))
    return folder


def overhead(root: Path) -> str:
    one = best(5, scripts(root / "one", SCRIPT, 1))
    many = best(2, scripts(root / "many", SCRIPT, 1000))
    return f"1 small script, 1,000 | {one:.2f} s | {many:.2f} s | {many / one:.1f}× | at most 30×"


def jobs(root: Path) -> str:
    each = (best(1, scripts(root / "five", HEAVY, 5)) - best(1, root / "five" / "0.aip")) / 4
    count = 2 * max(10, min(200, round(5 / max(each, 0.001))))
    folder = scripts(root / "heavy", HEAVY, count)
    one, two = (best(2, folder, "--jobs", n) for n in (1, 2))
    name = f"{count} CPU-bound scripts, 1 job, 2 jobs"
    return f"{name} | {one:.1f} s | {two:.1f} s | {one / two:.2f}× as fast | at least 1.7×"


def memory(root: Path) -> str:
    peaks = []
    for count in (1000, 100_000):
        with open(root / "rows.jsonl", "w") as file:
            for n in range(count):
                row = {"id": n, "premises": [f"P{n}", f"P{n} -> Q{n}"], "goal": f"Q{n}"}
                print(json.dumps(row), file=file)
        reports = ["--junit", root / "report.xml", "--results", root / "results.jsonl"]
        peaks.append(run(root / "rows.jsonl", "--jobs", 2, *reports)[1])
    few, many = peaks
    name = "Peak memory, 1,000 items, 100,000"
    return f"{name} | {few:.1f} MiB | {many:.1f} MiB | {many / few:.2f}× | flat"


def main() -> None:
    measures = {measure.__name__: measure for measure in (overhead, jobs, memory)}
    print("| `aiplab run` | First | Second | Ratio | Target |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or measures:
        with tempfile.TemporaryDirectory() as root:
            print(f"| {measures[name](Path(root))} |", flush=True)


if __name__ == "__main__":
    main()
