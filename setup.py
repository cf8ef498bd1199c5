"""Build the wheel: parser tables from the grammars, and the hot modules through mypyc.

`AIPLAB_COMPILE=0` skips mypyc. So does an editable install, where a stale extension
would hide edits to the source.
"""

import os
import sys
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.errors import BaseError, CCompilerError

ROOT = Path(__file__).parent
LOGIC = (
    "arithmetic checker clause_form definitions inference model proof reader scope source "
    "statements substitution syntax tptp"
)
PROVER = (
    "clauses domain explain finder flatten index numbers ordering passive problem rewriting "
    "rules sat saturation selection signature splitting subsumption terms unification"
)
COMPILED = [
    "aiplab/parsing/driver.py",
    *(f"aiplab/logic/{name}.py" for name in LOGIC.split()),
    *(f"aiplab/prover/{name}.py" for name in PROVER.split()),
]


class BuildWithTables(build_py):
    def run(self) -> None:
        sys.path.insert(0, str(ROOT))
        from aiplab.parsing.tables import load_tables

        for grammar in (ROOT / "grammars").glob("*.lark"):
            load_tables(grammar.stem)
        super().run()


class BuildIfPossible(build_ext):
    """All extensions or none: the same source runs interpreted."""

    def run(self) -> None:
        try:
            super().run()
        except (BaseError, CCompilerError, OSError) as error:
            print(f"aiplab will run interpreted: {error}", file=sys.stderr)
            for output in self.get_outputs():
                Path(output).unlink(missing_ok=True)
            self.extensions = []


def extensions() -> list:
    building = {"bdist_wheel", "build", "build_ext"} & set(sys.argv)
    if not building or os.environ.get("AIPLAB_COMPILE") == "0":
        return []
    from mypyc.build import mypycify

    options = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    made = mypycify([*options, *COMPILED], opt_level="3", debug_level="0", group_name="aiplab.core")
    for extension in made:
        # A new compiler's warning about generated code is no reason to run interpreted.
        extension.extra_compile_args = [a for a in extension.extra_compile_args if a != "-Werror"]
    return made


setup(
    packages=[*find_packages(include=["aiplab*"]), "aiplab.grammars", "aiplab.sample_kbs"],
    package_dir={"aiplab.grammars": "grammars", "aiplab.sample_kbs": "sample_kbs"},
    ext_modules=extensions(),
    cmdclass={"build_py": BuildWithTables, "build_ext": BuildIfPossible},
)
