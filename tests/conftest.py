import json
from pathlib import Path
from typing import NamedTuple

import pytest

from aiplab.cli.app import execute

CORPUS = Path(__file__).parents[2] / "shared" / "corpus"


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command line in this process, at 80 columns."""
    monkeypatch.setenv("COLUMNS", "80")

    def run(*arguments):
        status = execute([str(argument) for argument in arguments])
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("needs the public corpus in ../shared/corpus")
    return CORPUS
