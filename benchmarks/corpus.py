"""The public problem sets, read in place from `../shared/corpus` or `$AIPLAB_CORPUS`."""

import os
import re
import sys
from pathlib import Path

ROOT = Path(os.environ.get("AIPLAB_CORPUS", Path(__file__).parents[2] / "shared" / "corpus"))
REFUTED = {"Theorem", "Unsatisfiable", "ContradictoryAxioms"}
SATISFIED = {"CounterSatisfiable", "Satisfiable"}


def problems(name: str) -> list[Path]:
    """`name` is tptp or mptp."""
    found = sorted((ROOT / name / "Problems").glob("*.p"))
    if not found:
        sys.exit(f"skipped: there are no problems in {ROOT / name}")
    return found


def held_out(name: str) -> list[Path]:
    """Every third problem. The schedule is chosen without them."""
    return problems(name)[2::3]


def has_refutation(path: Path) -> bool | None:
    """The right answer, or None where the corpus does not vouch for one."""
    stated = re.search(r"^% Status +: (\w+)", path.read_text(), re.MULTILINE)
    if stated:
        return stated[1] in REFUTED
    return (
        False if path.name in (path.parents[1] / "non-theorems.txt").read_text().split() else None
    )
