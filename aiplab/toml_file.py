"""A user's TOML file, with errors that point at the key or the value they are about.

>>> file = parse_toml("rows = [[1, 2],\\n        [3, 'x']]", "a.toml")
>>> str(file.place("rows", 1, 1))
'a.toml:2:13'
"""

import re
import tomllib
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any

from aiplab.errors import InputError, Place, did_you_mean
from aiplab.files import read_text

Key = str | int  # a key of a table, or an index into an array
KeyPath = tuple[Key, ...]

_TOKEN = re.compile(
    r'''(?:\s|\#.*)*+(
        """(?:[^\\]|\\[\s\S])*?"{3,5} | '{3}[\s\S]*?'{3,5} | "(?:[^"\\]|\\.)*" | '[^']*'
        | \d{4}-\d\d-\d\d[ ]\d[^\s,\]}#]* | [][{},=] | [^][{},=\s"'#]+ )''',
    re.VERBOSE,
)
_HINTS = [
    (r"^```", "Remove the Markdown fence."),
    (r"[“”‘’]", "Use straight quotes."),
    (r"[\u00a0\u2007\u202f]", "Replace the no-break space with a plain one."),
    (r"−|–", "Write a minus sign as a plain hyphen."),
    (r"^\s*[\w-]+\s*:", "TOML writes `key = value`."),
    (r"=\s*-?\d+,\d", "Write decimals with a point."),
    (r"(?<![\w.])\.\d", "Write a digit before the point, as in 0.5."),
    (r"\d\s*/\s*\d|\d%", "Write a decimal number."),
    (r"\b(True|False|TRUE|FALSE)\b", "Write true and false in lower case."),
    (r"[=\[,]\s*(?!true\b|false\b)[^\W\d]", "Put names in quotes."),
]


class TomlFile:
    """The values of a file, in `data`, and where each of them stands."""

    def __init__(self, data: dict[str, Any], file: str = "", source: str = "") -> None:
        self.data = data
        self.file = file
        self.source = source

    def place(self, *path: Key, key: bool = False) -> Place:
        """Where the value at `path` (or with `key`, its key) stands, else its nearest parent."""
        while path and path not in self._offsets:
            path, key = path[:-1], True
        if not path:
            return Place(self.file)
        return Place.at(self.file, self.source, self._offsets[path][not key])

    def error(self, cause: str, *path: Key, fix: str = "", key: bool = False) -> InputError:
        """An error to raise about the value at `path`."""
        return InputError(cause, self.place(*path, key=key), fix)

    def get(self, *path: Key, default: Any = None) -> Any:
        value: Any = self.data
        try:
            for step in path:
                value = value[step]
        except (LookupError, TypeError):
            return default
        return value

    def check_keys(self, known: Collection[str], *path: Key) -> None:
        """Refuse a key that the table at `path` may not have."""
        for name in self.get(*path, default=()):
            if name not in known:
                fix = did_you_mean(name, known) or f"The keys are {', '.join(known)}."
                raise self.error(f"unknown key {name}", *path, name, fix=fix, key=True)

    def check_version(self, newest: int = 1) -> None:
        """Refuse a `version` that this release cannot read. A file without one is version 1."""
        version = self.data.get("version", 1)
        if type(version) is not int or not 1 <= version <= newest:
            cause = f"this file has format version {version!r}, and aiplab reads up to {newest}"
            raise self.error(cause, "version", fix="Upgrade aiplab, or correct the version.")

    def number(self, *path: Key, default: float | None = None) -> float:
        """The finite number at `path`. Without a default, it must be there."""
        value = self.get(*path, default=default)
        name = next(step for step in reversed(path) if isinstance(step, str))
        if value is None:
            raise self.error(f"{name} is missing", *path)
        if type(value) not in (int, float) or not abs(value) < 1e308:
            raise self.error(f"{name} must be a finite number", *path)
        return float(value)

    @cached_property
    def _offsets(self) -> dict[KeyPath, tuple[int, int]]:
        return _Locator(self.source).offsets


def load_toml(path: str | Path) -> TomlFile:
    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, file: str = "<toml>") -> TomlFile:
    try:
        return TomlFile(tomllib.loads(text), file, text)
    except RecursionError:
        raise InputError("this file nests too deeply", Place(file)) from None
    except ValueError as error:
        found = re.fullmatch(r"(?s)(.*) \(at (?:line (\d+), column (\d+)|end of .*)\)", str(error))
        if not found:
            raise InputError("a number in this file is too long", Place(file)) from None
        if found[2]:
            line = int(found[2])
            place = Place(file, line, int(found[3]), text.split("\n")[line - 1])
        else:
            place = Place.at(file, text, len(text.rstrip()))
        cause = found[1].replace("Cannot overwrite a value", "This key is given twice")
        code = re.sub(r'"[^"]*"|#.*', '""', place.text)
        fix = next((hint for pattern, hint in _HINTS if re.search(pattern, code)), "")
        raise InputError(f"not valid TOML: {cause[0].lower()}{cause[1:]}", place, fix) from None


class _Locator:
    """The offsets of every key and value in text that `tomllib`, which keeps none, accepted."""

    def __init__(self, source: str) -> None:
        self.offsets: dict[KeyPath, tuple[int, int]] = {}
        self._tokens: list[tuple[str, int]] = []
        end = 0
        while match := _TOKEN.match(source, end):
            self._tokens.append((match[1], match.start(1)))
            end = match.end()
        self._tokens.reverse()
        self._lengths: dict[KeyPath, int] = {}  # of the arrays of tables
        table: KeyPath = ()
        while self._tokens:
            if self._take("["):
                table = self._header()
            else:
                self._pair(table)

    def _take(self, token: str) -> bool:
        return self._tokens[-1][0] == token and bool(self._tokens.pop())

    def _key(self, path: KeyPath, closer: str) -> KeyPath:
        start, text = self._tokens[-1][1], ""
        while not self._take(closer):
            text += self._tokens.pop()[0]
        nest = tomllib.loads(f"{text} = 0")
        while nest:
            if path in self._lengths:
                path += (self._lengths[path] - 1,)
            ((name, nest),) = nest.items()
            path += (name,)
            self.offsets.setdefault(path, (start, start))
        return path

    def _header(self) -> KeyPath:
        repeated = self._take("[")
        start = self._tokens[-1][1]
        path = self._key((), "]")
        if repeated:
            self._take("]")
            self._lengths[path] = self._lengths.get(path, 0) + 1
            path += (self._lengths[path] - 1,)
        self.offsets[path] = (start, start)
        return path

    def _pair(self, table: KeyPath) -> None:
        start = self._tokens[-1][1]
        self._value(self._key(table, "="), start)

    def _value(self, path: KeyPath, key_start: int) -> None:
        token, start = self._tokens.pop()
        self.offsets[path] = (key_start, start)
        index = 0
        while token == "[" and not self._take("]"):
            self._value((*path, index), self._tokens[-1][1])
            self._take(",")
            index += 1
        while token == "{" and not self._take("}"):
            self._pair(path)
            self._take(",")
