"""Reading users' files, writing atomically, and finding the files that ship with aiplab."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import zip_longest
from pathlib import Path

from aiplab.errors import InputError, Place

MAX_BYTES = 256 * 2**20
_INPUTS = ".fol .pl .p .ax .tptp .proof .bif .toml .csv .tsv .txt .json .weights"

_output_folder: ContextVar[Path | None] = ContextVar("output_folder", default=None)


def shipped(folder: str) -> Path:
    """`grammars` or `sample_kbs`: inside the installed package, or beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def locate(path: str | Path) -> Path:
    """The user's file or, for a bare name that is not here, the shipped sample of that name."""
    sample = shipped("sample_kbs") / path
    if os.path.dirname(path) or os.path.exists(path) or not os.path.isfile(sample):
        return Path(path)
    # Said aloud, so that a missing file of one's own cannot pass for the sample.
    print(f"note: there is no {path} here, so this uses the shipped sample", file=sys.stderr)
    return sample


def read_text(path: str | Path) -> str:
    """The UTF-8 text of a file, with `\\n` line ends."""
    place = Place(str(path))
    if "\0" in str(path):
        raise InputError("a file's name cannot hold a NUL character")
    _check_readable(path)
    try:
        with open(path, encoding="utf-8-sig") as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe or a device has no size, and may have no end.
            text = "" if size > MAX_BYTES else file.read((size or MAX_BYTES) + 1)
    except OSError as error:
        raise InputError(f"cannot read this file: {error.strerror}", place) from None
    except UnicodeError:
        raise InputError("this file is not UTF-8 text", place, "Save it as UTF-8.") from None
    if size > MAX_BYTES or len(text) > MAX_BYTES:
        raise InputError(f"this file is over the limit of {MAX_BYTES >> 20} MiB", place)
    if "\0" in text:
        raise InputError("this file is binary, not UTF-8 text", place, "Save it as UTF-8.")
    return text


def _check_readable(path: str | Path) -> None:
    """An error quotes its line, so a confined script must not get to open a file of secrets."""
    output = _output_folder.get()
    if output is None:
        return
    target, here = Path(os.path.realpath(path)), Path.cwd()
    if target.is_relative_to(output) or target.is_relative_to(shipped("sample_kbs").resolve()):
        return
    route = [part for part, own in zip_longest(target.parts, here.parts) if part and part != own]
    ordinary = target.is_relative_to(here) or target.suffix.lower() in _INPUTS.split()
    if not ordinary or any(part.startswith(".") for part in route):
        fix = f"Outside its own folder, it may read only these: {_INPUTS}"
        raise InputError("a script may not read this file, nor a hidden one", Place(str(path)), fix)


@contextmanager
def confine_writes(folder: Path) -> Iterator[None]:
    """Within the block, `write_atomic` writes below `folder` only, and `read_text` is wary."""
    token = _output_folder.set(folder.resolve())
    try:
        yield
    finally:
        _output_folder.reset(token)


def write_atomic(path: str | Path, content: str | bytes) -> Path:
    """Replace a file whole or not at all, and return where it went."""
    place = Place(str(path))
    folder = _output_folder.get()
    target = ((folder or Path()) / path).resolve()
    if folder and folder not in target.parents:
        raise InputError("a script may write only inside the output folder", place)
    if target.exists() and not target.is_file():
        raise InputError("cannot write here: this is not a regular file", place)
    draft = target.with_name(f".aiplab-{os.urandom(6).hex()}.tmp")
    try:
        if folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write this file: {error.strerror}", place) from None
    finally:
        if os.path.exists(draft):
            draft.unlink()
    return target
