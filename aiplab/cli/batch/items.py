"""The items of a run, found one at a time so that no list of them is ever held."""

import os
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from aiplab.errors import InputError, Place
from aiplab.files import locate, read_text

SCRIPT, GOALS, TPTP, ROW, BROKEN = "script", "goals", "tptp", "row", "broken"
KINDS = {".aip": SCRIPT, ".fol": GOALS, ".pl": GOALS, ".p": TPTP, ".tptp": TPTP, ".jsonl": ROW}
MAX_ROW_BYTES = 16 * 2**20
_GOAL = re.compile(r"(?:^|[;./])[^\S\n]*goal\s*[:)]", re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r"(?:^|\s)(?:[#%]|//).*")


class Item(NamedTuple):
    kind: str
    # As the user would write it: the file, and for a row its line.
    name: str
    path: str
    # A row itself, or why a broken item cannot be run.
    text: bytes = b""
    # For a machine with another disk: the files that it reads, by their absolute paths here.
    files: dict[str, bytes] | None = None


def kind_of(path: str) -> str | None:
    return KINDS.get(os.path.splitext(path)[1].lower())


def roots(arguments: list[str]) -> dict[str, str]:
    """Each named file or folder once, by its absolute path. A bare name may be a sample."""
    found: dict[str, str] = {}
    for argument in arguments:
        path = str(locate(argument))
        if not os.path.exists(path):
            raise InputError("there is no such file or folder", Place(argument))
        if not (os.path.isdir(path) or kind_of(path)):
            fix = f"`run` takes folders, and files that end in {', '.join(KINDS)}."
            raise InputError("this is no script or problem", Place(argument), fix)
        found.setdefault(os.path.abspath(path), argument)
    return found


def find_items(named: dict[str, str], skipped: Collection[str] = ()) -> Iterator[Item]:
    """`skipped` has the absolute paths of what the run itself writes."""
    passed_over = {*named, *skipped}
    for path, name in named.items():
        yield from _in_folder(name, passed_over) if os.path.isdir(path) else _in_file(name, path)


def _in_folder(folder: str, skipped: set[str]) -> Iterator[Item]:
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        yield _broken(folder, f"cannot read this folder: {error.strerror}")
        return
    for entry in names:
        name = os.path.normpath(os.path.join(folder, entry))
        path = os.path.abspath(name)
        if entry.startswith(".") or path in skipped:
            continue
        if not os.path.isdir(path):
            if _is_work(path):
                yield from _in_file(name, path)
        elif not os.path.islink(path):
            yield from _in_folder(name, skipped)


def _is_work(path: str) -> bool:
    """In a folder, a KB with no goal is there to be loaded, and old results are no problems."""
    kind = kind_of(path)
    if kind not in (GOALS, ROW) or not os.path.isfile(path):
        return kind is not None
    try:
        if kind == ROW:
            return not holds_results(path)
        return bool(_GOAL.search(_COMMENT.sub("", read_text(path))))
    except (InputError, OSError):
        return True


def holds_results(path: str) -> bool:
    """Whether a JSON Lines file is empty, or is what a run wrote."""
    with open(path, "rb") as file:
        return file.read(9) in (b"", b'{"item": ')


def _in_file(name: str, path: str) -> Iterator[Item]:
    kind = kind_of(path)
    assert kind
    if kind != ROW:
        yield Item(kind, name, path)
        return
    try:
        with open(path, "rb") as file:
            for number, row in enumerate(iter(lambda: file.readline(MAX_ROW_BYTES), b""), 1):
                if len(row) == MAX_ROW_BYTES:
                    cause = f"this line is over the limit of {MAX_ROW_BYTES >> 20} MiB"
                    yield _broken(f"{name}:{number}", f"{cause}; the rest was not read")
                    return
                if row.strip():
                    yield Item(ROW, f"{name}:{number}", path, row)
    except OSError as error:
        yield _broken(name, f"cannot read this file: {error.strerror}")


def _broken(name: str, cause: str) -> Item:
    return Item(BROKEN, name, "", f"{name}: {cause}".encode(errors="replace"))
