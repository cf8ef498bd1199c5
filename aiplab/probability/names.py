"""The names of variables, states and observations, and finding the one that a user means."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from unicodedata import normalize

from aiplab.errors import InputError, Place, did_you_mean
from aiplab.table import is_missing
from aiplab.toml_file import Key, TomlFile

_TRUTH = dict.fromkeys(["true", "t", "yes", "y", "1"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0"], False
)


def fold(name: str) -> str:
    return normalize("NFC", name).strip().casefold()


def listed(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + ", …" * (len(names) > most)


def distinct(cells: Iterable[str]) -> list[str]:
    """The values in a column, sorted, and each once whatever its letter case."""
    spellings: dict[str, str] = {}
    unique = dict.fromkeys(cells)
    for cell in unique:
        if not is_missing(cell) or (cell == "-" and "+" in unique):
            spellings.setdefault(fold(cell), cell)
    return sorted(spellings.values(), key=lambda cell: (cell.isdecimal() * len(cell), cell))


class Names:
    """Distinct names, in order. `kind` says what each is: "a state of Rain"."""

    def __init__(self, names: Iterable[object], kind: str) -> None:
        self.all = tuple(map(str, names))
        self.kind = kind
        self.codes = {name: code for code, name in enumerate(self.all)}
        if not self.all:
            raise InputError(f"nothing is listed as {kind}")
        if len(self.codes) < len(self.all):
            twice = Counter(self.all).most_common(1)[0][0]
            raise InputError(f"{twice} is listed twice as {kind}")
        for name in self.all:
            if not name.strip() or not name.isprintable():
                raise InputError(f"{name!r} cannot name {kind}: it is blank or not printable")

    def __len__(self) -> int:
        return len(self.all)

    def find(self, name: str) -> int | None:
        """The code of a name in any letter case. Where the names are yes and no, true is yes."""
        code = self.codes.get(name)
        if code is None:
            code = self._spellings.get(fold(name))
        if code is None and name[:1] == "'":  # as CSV guards a name that looks like a formula
            code = self.codes.get(name[1:])
        return code

    def code(self, name: str) -> int:
        code = self.find(str(name))
        if code is None:
            raise self.unknown(str(name))
        return code

    def unknown(self, name: str, place: Place | None = None) -> InputError:
        fix = did_you_mean(name[:80], self.all) or f"Choose from {listed(self.all)}."
        shown = name[:40] if name.isprintable() and name else repr(name[:40])
        return InputError(f"{shown} is not {self.kind}", place, fix)

    @cached_property
    def _spellings(self) -> dict[str, int]:
        folded = [fold(name) for name in self.all]
        truths = [_TRUTH.get(name) for name in folded]
        if truths in ([True, False], [False, True]):
            return {word: truths.index(truth) for word, truth in _TRUTH.items()}
        counts = Counter(folded)
        return {name: code for code, name in enumerate(folded) if counts[name] == 1}


def read_names(file: TomlFile, kind: str, *path: Key) -> Names:
    """The list of names at `path` in a TOML file."""
    values = file.get(*path)
    if not isinstance(values, list) or not all(isinstance(v, str | int) for v in values):
        raise file.error(f'{path[-1]} must be a list of names, such as ["a", "b"]', *path)
    try:
        return Names((str(v).lower() if isinstance(v, bool) else v for v in values), kind)
    except InputError as error:
        raise file.error(error.cause, *path) from None
