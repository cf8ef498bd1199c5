"""An HMM as a TOML file."""

from pathlib import Path
from typing import Any

from aiplab.errors import InputError, Place
from aiplab.files import write_atomic
from aiplab.probability.distributions import read_numbers
from aiplab.probability.hmm.model import HMM
from aiplab.probability.names import read_names
from aiplab.toml_file import TomlFile, load_toml

_NAMES = {"states": "a state", "observations": "an observation"}
_VECTORS = ("start", "prior", "mean", "sd")
_MATRICES = {"transition": "states", "emission": "observations"}  # and what their columns are


def read_model(path: str | Path) -> HMM:
    file = load_toml(path)
    file.check_version()
    if any(isinstance(value, dict) and "p" in value for value in file.data.values()):
        fix = "Use it with `aiplab bayes`."
        raise InputError("this is a Bayesian network, not an HMM", Place(file.file), fix)
    file.check_keys(["version", "name", *_NAMES, *_VECTORS, *_MATRICES])
    if "transition" not in file.data:
        raise file.error("this model has no transition matrix", fix="See `aiplab hmm --help`.")
    given: dict[str, Any] = {}
    for key in file.data:
        if key in _NAMES:
            given[key] = read_names(file, _NAMES[key], key).all
        elif key in _VECTORS:
            given[key] = read_numbers(file, key)
        elif key in _MATRICES:
            given[key] = _read_matrix(file, key)
    return HMM(**given, locate=file.place)


def _read_matrix(file: TomlFile, key: str) -> list[list[float]]:
    if not isinstance(file.data[key], list) or not file.data[key]:
        raise file.error(f"{key} must be a list with a row for each state", key)
    rows = [read_numbers(file, key, row) for row in range(len(file.data[key]))]
    columns = file.get(_MATRICES[key])
    width = len(columns) if isinstance(columns, list) else len(rows[0])
    for number, row in enumerate(rows):
        if len(row) != width or not row:
            cause = f"this row has {len(row)} numbers, for {width} {_MATRICES[key]}"
            raise file.error(cause, key, number)
    return rows


def write_model(model: HMM, path: str | Path) -> Path:
    import json

    lines = ["version = 1"]
    for key, value in model.parameters().items():
        if key in _MATRICES:
            lines += [f"{key} = [", *(f"  {row}," for row in value), "]"]
        else:  # printable names and finite numbers are spelt alike in JSON and TOML
            lines.append(f"{key} = {json.dumps(value, ensure_ascii=False)}")
    return write_atomic(path, "\n".join(lines) + "\n")
