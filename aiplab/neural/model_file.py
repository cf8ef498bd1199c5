"""The model file, which is versioned JSON, and lists of starting weights."""

import json
import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from aiplab.errors import InputError, Place
from aiplab.files import MAX_BYTES, read_text, write_atomic
from aiplab.neural.backprop import Array
from aiplab.neural.coding import Scaling, Targets
from aiplab.neural.dataset import Feature, Layout
from aiplab.neural.experiment import Model
from aiplab.neural.mlp import Fitted
from aiplab.neural.network import Network
from aiplab.neural.settings import HIDDEN, OUTPUT
from aiplab.table import parse_number

FORMAT, VERSION = "aiplab-network", 1


def layers_of(network: Network, flat: Array | None = None) -> list[dict[str, Any]]:
    return [{"weights": w.tolist(), "biases": b.tolist()} for w, b in network.layers(flat)]


def save_model(model: Model, path: str | Path) -> Path:
    layout, (scaling, network, targets) = model
    record = {
        "format": FORMAT,
        "version": VERSION,
        "columns": layout.columns,
        "header": layout.named,
        "inputs": [feature._asdict() for feature in layout.features],
        "input_mean": scaling.mean.tolist(),
        "input_spread": scaling.spread.tolist(),
        "targets": layout.targets,
        "task": targets.task,
        "labels": targets.labels.tolist(),
        "target_low": targets.low,
        "target_mean": targets.scaling.mean.tolist(),
        "target_spread": targets.scaling.spread.tolist(),
        "activation": network.activation,
        "output": network.output,
        "precision": network.weights.dtype.name,
        "layers": layers_of(network),
    }
    fields = [f' "{key}": {json.dumps(value, allow_nan=False)}' for key, value in record.items()]
    text = "{\n" + ",\n".join(fields) + "\n}\n"
    if len(text) > MAX_BYTES:
        cause = f"this network's file would be over the limit of {MAX_BYTES >> 20} MiB"
        raise InputError(cause, Place(str(path)))
    return write_atomic(path, text)


def unnamed(fitted: Fitted) -> Model:
    """A network that was trained on arrays, as a model of a table with no header."""
    inputs, targets = fitted.network.sizes[0], len(fitted.targets.scaling.mean)
    names = tuple(f"column {number + 1}" for number in range(inputs + targets))
    features = tuple(map(Feature, names, fitted.scaling.mean.tolist()))
    return Model(Layout(names, features, names[inputs:], False), fitted)


def load_model(path: str | Path) -> Model:
    return parse_model(read_text(path), str(path))


def parse_model(text: str, file: str) -> Model:
    fix = "`aiplab backprop DATA --save FILE` writes one."
    try:
        record = json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"this is not a whole model file: {error.msg}"
        raise InputError(cause, Place.at(file, text, error.pos), fix) from None
    except (RecursionError, ValueError):
        record = None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise InputError("this is not a model file", Place(file), fix)
    if record.get("version") != VERSION:
        cause = f"this model has format version {record.get('version')}, and {VERSION} is needed"
        raise InputError(cause, Place(file), "Use the aiplab that wrote it, or train it again.")
    try:
        return _model(record)
    except KeyError as error:
        raise InputError(f"this model file lacks {error}", Place(file), fix) from None
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        raise InputError(f"this model file is damaged: {error}", Place(file), fix) from None


def _model(record: dict[str, Any]) -> Model:
    def one_of(key: str, *known: Any) -> Any:
        if record[key] not in known:
            raise ValueError(f"{key} cannot be {record[key]!r}")
        return record[key]

    def scaling(kind: str, width: int) -> Scaling:
        mean, spread = (_numbers(record, f"{kind}_{part}", width) for part in Scaling._fields)
        if (spread <= 0).any():
            raise ValueError(f"{kind}_spread must be above 0")
        return Scaling(mean, spread)

    features = tuple(
        Feature(str(item["name"]), float(_numbers(item, "fill")), tuple(map(str, item["levels"])))
        for item in record["inputs"]
    )
    columns, names = (tuple(map(str, record[key])) for key in ("columns", "targets"))
    layout = Layout(columns, features, names, one_of("header", True, False))
    if not (features and names and {*names, *(f.name for f in features)} <= set(columns)):
        raise ValueError("inputs and targets must be among the columns")
    task, labels = one_of("task", "classes", "flags", "values"), np.array(record["labels"])
    fits = {"classes": len(labels) > 1 and len(names) == 1, "flags": len(labels) == 2}
    if labels.dtype.kind not in "bifU" or not fits.get(task, not len(labels)):
        raise ValueError("the labels do not suit the task")
    if not np.array_equal(labels, np.unique(labels)):
        raise ValueError("the labels must be distinct and sorted")
    targets = Targets(task, labels, scaling("target", len(names)), one_of("target_low", 0, -1))

    sizes, parts = [len(layout.inputs)], []
    for layer in record["layers"]:
        units = len(layer["biases"])
        parts += [
            _numbers(layer, "weights", units, sizes[-1]).ravel(),
            _numbers(layer, "biases", units),
        ]
        sizes.append(units)
    if not parts or sizes[-1] != targets.units:
        raise ValueError(f"the last layer must have {targets.units} units")
    with np.errstate(over="ignore"):
        weights = np.concatenate(parts).astype(one_of("precision", "float32", "float64"))
    network = Network(
        tuple(sizes), one_of("activation", *HIDDEN), one_of("output", *OUTPUT), weights
    )
    return Model(layout, Fitted(scaling("input", sizes[0]), network, targets))


def _numbers(record: dict[str, Any], key: str, *shape: int) -> Array:
    values = np.array(record[key], dtype=np.float64)
    if values.shape != shape or not np.isfinite(values).all():
        raise ValueError(f"{key} must be {' × '.join(map(str, shape)) or 1} finite numbers")
    return values


def parse_numbers(text: str, file: str) -> list[float]:
    """Numbers between commas, spaces or brackets; `#` opens a comment.

    Where semicolons or tabs alone part the numbers, a comma is a decimal comma.
    """
    bare = re.sub(r"#.*", lambda comment: " " * len(comment[0]), text)
    separators = r"\s;()\[\]"
    words = re.findall(rf"[^{separators}]+", bare)
    commas = all(word.count(",") < 2 and parse_number(word, ",") is not None for word in words)
    commas = commas and bool(re.search(r"[;\t] *\S", bare)) and not re.search(r"\.|,\s", bare)
    values = []
    for word in re.finditer(rf"[^{separators}{'' if commas else ','}]+", bare):
        value = parse_number(word[0], "," if commas else ".")
        if value is None or not math.isfinite(value):
            place = Place.at(file, text, word.start())
            raise InputError(f"{word[0][:40]!r} is not a number", place, "Write, say, 0.5,-1,2.")
        values.append(value)
    if not values:
        raise InputError("there are no numbers here", Place(file), "Write, say, 0.5,-1,2.")
    return values


def load_start(path: str | Path) -> Model | list[float]:
    """A saved model, or a list of weights."""
    text = read_text(path)
    return (parse_model if text.lstrip().startswith("{") else parse_numbers)(text, str(path))
