"""What the `hmm` commands are given: a model, and observations from words, files or a pipe."""

import io
import os
import sys
from collections.abc import Sequence
from typing import cast

from aiplab.cli import session
from aiplab.cli.command import note
from aiplab.errors import InputError, Place
from aiplab.files import MAX_BYTES, locate, read_text
from aiplab.probability.hmm.emissions import Discrete, Encoded
from aiplab.probability.hmm.model import HMM, Filter
from aiplab.probability.hmm.observations import ARGUMENTS, Data, Reader, decoded

STDIN = "<stdin>"


def load_model(name: str) -> HMM:
    kept = session.current().kept
    if name != "_":
        kept["hmm"] = HMM.load(locate(name))
    elif "hmm" not in kept:
        raise InputError("no HMM has been used yet", fix="Name a file, such as umbrella.toml.")
    model: HMM = kept["hmm"]
    return model


def last_filter(model: HMM) -> Filter | None:
    """Where the last `hmm filter` on this model left off."""
    kept: Filter | None = session.current().kept.get("hmm belief")
    return kept if kept and kept.model.parameters() == model.parameters() else None


def reader(model: HMM, file: str, column: str | None) -> Reader:
    return Reader(
        model.sensor.symbols if isinstance(model.sensor, Discrete) else None, file, column
    )


def source(words: Sequence[str], file: str | None) -> str | None:
    """The file that holds the observations, `-` for a pipe, or None if they are in `words`."""
    if option := next((word for word in words if word.startswith("--")), None):
        raise InputError(f"there is no option {option}", fix="--help lists the options.")
    if words and file is not None:
        raise InputError("give the observations as arguments or in a file, not both")
    if not words and file is None and not session.current().kept.get("hmm") and not _typed():
        return "-"
    return file


def _typed() -> bool:
    return sys.stdin is None or sys.stdin.isatty()


def standard_input() -> io.BufferedIOBase:
    if not hasattr(getattr(sys.stdin, "buffer", None), "read1"):
        raise no_observations()
    return cast(io.BufferedIOBase, sys.stdin.buffer)


def text_of(file: str) -> tuple[str, str]:
    """The name to report errors under, and the text."""
    if file != "-":
        return file, read_text(locate(file))
    pieces, size = [], 0
    for piece in decoded(standard_input(), STDIN):
        pieces.append(piece)
        if (size := size + len(piece)) > MAX_BYTES:
            cause = f"this is over the limit of {MAX_BYTES >> 20} MiB"
            raise InputError(cause, Place(STDIN), "`hmm filter` takes a stream of any length.")
    return STDIN, "".join(pieces)


def read_data(model: HMM, name: str, text: str, column: str | None, several: bool) -> Data:
    data = reader(model, name, column).read(text, several)
    for remark in data.notes:
        note(remark)
    return data


def from_words(model: HMM, words: Sequence[str]) -> Encoded:
    try:
        return reader(model, ARGUMENTS, None).arguments(words)
    except InputError:
        if not os.path.isfile(locate(words[0])):
            raise
        raise InputError(f"{words[0]} is a file", fix=f"Write --file {words[0]}.") from None


def read_sequence(
    model: HMM, words: Sequence[str], file: str | None, column: str | None
) -> Encoded:
    """One sequence, which is not empty."""
    if (file := source(words, file)) is None:
        sequence = from_words(model, words)
    else:
        sequence = read_data(model, *text_of(file), column, several=False).sequences[0]
    if not len(sequence):
        raise no_observations()
    return sequence


def no_observations() -> InputError:
    return InputError("there are no observations", fix="List them after the model, or use --file.")
