"""Send an item with the files that it reads, to a machine that has another disk."""

import os
import re
from pathlib import Path

from aiplab.cli.batch.items import BROKEN, ROW, SCRIPT, Item
from aiplab.cli.shell.words import split, unquoted
from aiplab.files import MAX_BYTES
from aiplab.logic.tptp import SUFFIXES, find_include

_INCLUDE = re.compile(rb"include\(\s*'([^'\n]+)'")


def pack(item: Item) -> Item:
    """Add the item's file, those that a script's words name, and all that those include."""
    if item.kind in (ROW, BROKEN):
        return item
    files: dict[str, bytes] = {}
    _add(files, item.path, item.path)
    if item.kind == SCRIPT:
        folder = os.path.dirname(item.path)
        lines = files.get(item.path, b"").decode(errors="replace").splitlines()
        words = {word.text for line in lines for word in split(line)}
        for word in words | {word.partition("=")[2] for word in words if word[:2] == "--"}:
            path = os.path.join(folder, unquoted(word))
            _add(files, os.path.normpath(path), path)
    return item._replace(files=files)


def _add(files: dict[str, bytes], place: str, source: str) -> None:
    """A file that cannot be read is left out, and the item reports it as missing."""
    room = MAX_BYTES - sum(map(len, files.values()))
    if place in files or not os.path.isfile(source) or os.path.getsize(source) > room:
        return
    try:
        files[place] = Path(source).read_bytes()
    except OSError:
        return
    if Path(place).suffix.lower() in SUFFIXES:
        for name in map(os.fsdecode, _INCLUDE.findall(files[place])):
            # Wherever it is here, it goes beside its includer, where the reader looks first.
            beside = os.path.normpath(os.path.join(os.path.dirname(place), name))
            found = find_include(name, Path(source).resolve())
            if found and len(beside) < 1000:
                _add(files, beside, str(found))


def unpack(item: Item, mirror: str) -> None:
    """Lay the files out below `mirror` as they lay below the root, so relative paths hold."""
    for path, content in (item.files or {}).items():
        target = Path(mirror + os.path.abspath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
