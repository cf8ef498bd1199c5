"""Every command as a whole process: on a sample, on a large input, and on ten times that.

    python benchmarks/commands.py [WORD]     only the commands that contain WORD

The unit is the time that Python takes to import NumPy and Typer, in the same run. Each command
runs twice, so that Numba's cache is warm, and the quicker run counts.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from shlex import split

import numpy as np

# A sample's arguments; then those of a made-up input, the size of that input, and its unit.
JOBS = [
    ("prove", "west.fol", "staff{n}.fol 'Senior(E5)'", 5000, "facts"),
    (
        "prove",
        "ava.fol 'Eats(Apple, Ava)'",
        "staff{n}.fol 'Senior(Sales)'",
        5000,
        "facts, no proof",
    ),
    ("prove", "steamroller.fol", "chain{n}.fol", 300, "rules in a chain"),
    ("ask", "kinship.fol 'Ancestor(x, Ivy)'", "staff{n}.fol 'Above(x, E999)'", 5000, "facts"),
    ("check", "ava.fol", "staff{n}.fol", 5000, "facts"),
    ("cnf", "curiosity.fol", "chain{n}.fol", 300, "rules"),
    ("convert", "curiosity.fol", "staff{n}.fol out.p", 5000, "facts"),
    (
        "verify",
        "ava.fol 'Likes(Ava, Watermelon)' ava.proof",
        "chain{n}.fol 'P{n}(A)' chain{n}.proof",
        300,
        "steps",
    ),
    ("strategies", "west.fol", "chain{n}.fol", 30, "rules"),
    ("perceptron", "and", "table{n}.csv --epochs 20", 10_000, "rows"),
    ("backprop", "xor", "table{n}.csv --epochs 20 --save net.json", 10_000, "rows"),
    ("predict", "net.json 1,2,3,4,5,6,7,8,red", "net.json table{n}.csv", 10_000, "rows"),
    (
        "bayes query",
        "burglary.toml 'P(Burglary | JohnCalls)'",
        "net{n}.bif 'P(V0 | V{last}=yes)'",
        1000,
        "variables",
    ),
    ("bayes explain", "burglary.toml JohnCalls=true", "net{n}.bif V{last}=yes", 1000, "variables"),
    (
        "bayes sample",
        "sprinkler.toml 'P(Rain | WetGrass)'",
        "net{n}.bif 'P(V0 | V9=yes)'",
        1000,
        "variables",
    ),
    ("bayes show", "burglary.toml", "net{n}.bif", 1000, "variables"),
    ("bayes learn", "cases500.csv", "cases{n}.csv", 20_000, "rows"),
    (
        "hmm filter",
        "umbrella.toml umbrella none",
        "casino.toml --file rolls{n}.txt",
        200_000,
        "steps",
    ),
    (
        "hmm smooth",
        "umbrella.toml umbrella none",
        "casino.toml --file rolls{n}.txt --csv out.csv",
        200_000,
        "steps, to CSV",
    ),
    (
        "hmm viterbi",
        "umbrella.toml umbrella none",
        "casino.toml --file rolls{n}.txt",
        200_000,
        "steps",
    ),
    ("hmm sample", "casino.toml", "casino.toml --steps {n} --csv out.csv", 200_000, "steps"),
    ("hmm learn", "--states 2 --file rolls.txt", "--states 2 --file rolls{n}.txt", 10_000, "steps"),
    ("rl solve", "grid4x3.toml", "world{n}.toml", 10_000, "cells"),
    ("rl evaluate", "grid4x3.toml", "world{n}.toml", 100, "cells"),
    ("rl train", "grid4x3.toml", "world{n}.toml", 100, "cells"),
    ("rl sweep", "grid4x3.toml", "world{n}.toml", 10, "cells"),
    ("unify", "'R(x, y, z)' 'R(G(y), H(z), B)'", None, 0, ""),
    ("neuron", "'(A & B) | ~C'", None, 0, ""),
    ("compare", "and --rule perceptron,delta", None, 0, ""),
    ("robot avoid", "", None, 0, ""),
    ("robot drive", "", None, 0, ""),
    ("bayes rule", "--prior 1/50000 --likelihood 0.5 --evidence 1/20", None, 0, ""),
]


def staff(n, rng):
    for i in range(1, n // 2):
        yield f"Manages(E{(i - 1) // 3}, E{i})"
        yield f"In(E{i}, {rng.choice(['Sales', 'Stores', 'Works'])})"
    yield "Manages(x, y) -> Above(x, y); Manages(x, y) & Above(y, z) -> Above(x, z)"
    yield "Manages(x, y) & Manages(y, z) -> Senior(x)"


def chain(n, rng):
    yield from (f"forall x (P{i}(x) -> P{i + 1}(x))" for i in range(n))
    yield f"P0(A); goal: P{n}(A)"


def table(n, rng):
    yield "a,b,c,d,e,f,g,h,colour,kind"
    for row in rng.normal(size=(n, 8)).round(3):
        kind = "in" if row[0] * row[1] + row[2] > 0 else "out"
        yield ",".join([*map(str, row), "red" if row[3] > 0 else "blue", kind])


def net(n, rng):
    yield "network made { }"
    yield from (f"variable V{i} {{ type discrete [2] {{ yes, no }}; }}" for i in range(n))
    yield from (f"probability (V{i}) {{ table 0.3, 0.7; }}" for i in range(2))
    for i in range(2, n):
        rows = zip(["yes, yes", "yes, no", "no, yes", "no, no"], rng.random(4), strict=True)
        body = " ".join(f"({given}) {p}, {1 - p};" for given, p in rows)
        yield f"probability (V{i} | V{i - 1}, V{max(0, i - rng.integers(2, 6))}) {{ {body} }}"


def cases(n, rng):
    yield ",".join(f"V{i}" for i in range(20))
    flips = np.logical_xor.accumulate(rng.random((n, 20)) < 0.2, axis=1)
    yield from (",".join(row) for row in np.where(flips, "yes", "no"))


def rolls(n, rng):
    loaded = np.logical_xor.accumulate(rng.random(n) < 0.05)
    yield from map(str, np.where(loaded & (rng.random(n) < 0.4), 6, rng.integers(1, 7, n)))


def world(n, rng):
    side = round(n**0.5)
    cells = rng.choice([".", "#"], (side, side), p=[0.9, 0.1]).astype(object)
    cells[0], cells[:, 0] = ".", "."
    cells[-1, 0], cells[0, -1] = "S", "+1"
    yield from ['map = """', *map(" ".join, cells), '"""', "step = -0.01", "slip = 0.2"]


def make_inputs(words):
    for path in (Path(word) for word in words if not os.path.exists(word)):
        name = path.stem.rstrip("0123456789")
        if path.suffix == ".proof" and name == "chain":
            path.write_text(run(["-Pm", "aiplab", "prove", path.with_suffix(".fol")])[2])
        elif name != path.stem and name in MAKERS:
            lines = MAKERS[name](int(path.stem[len(name) :]), np.random.default_rng(0))
            path.write_text("\n".join(lines) + "\n")


MAKERS = {one.__name__: one for one in (staff, chain, table, net, cases, rolls, world)}


def run(arguments):
    """Seconds, exit status and output."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr  # a crash exits with 1, as a "no" does
    return time.perf_counter() - start, done.returncode, done.stdout


def cell(line, unit):
    make_inputs(split(line))
    seconds, status, _ = min(run(["-Pm", "aiplab", *split(line)]) for _ in range(2))
    remark = "" if status in (0, 1) else f", exit {status}"
    return f"{seconds:.2f} s ({seconds / unit:.1f}){remark}"


def main(word=""):
    unit = min(run(["-c", "import numpy, typer"])[0] for _ in range(9))
    print(f"Importing NumPy and Typer takes {unit:.2f} s; in brackets, multiples of that.\n")
    print("| Command | Sample | Large input | Large | Ten times that |\n|---|--:|---|--:|--:|")
    run(["-Pm", "aiplab", "backprop", "table500.csv", "--save", "net.json"])
    for command, sample, large, size, what in (job for job in JOBS if word in job[0]):
        cells = [f"`{command}`", cell(f"{command} {sample}", unit), f"{size:,} {what}" * bool(size)]
        for n in (size, 10 * size):
            cells.append(cell(f"{command} {large.format(n=n, last=n - 1)}", unit) if size else "")
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        make_inputs(["table500.csv"])
        main(*sys.argv[1:])
