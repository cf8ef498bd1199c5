"""The two ways in which a job fails: the input is bad, or a limit is reached."""

from collections.abc import Iterable
from typing import NamedTuple

_EXCERPT = 72


class Place(NamedTuple):
    """A spot in a user's text. Lines and columns count from 1."""

    file: str
    line: int = 0
    column: int = 0
    text: str = ""

    @classmethod
    def at(cls, file: str, source: str, offset: int) -> "Place":
        """The place of character `offset` in `source`."""
        start = source.rfind("\n", 0, offset) + 1
        end = source.find("\n", offset)
        text = source[start:] if end < 0 else source[start:end]
        return cls(file, source.count("\n", 0, offset) + 1, offset - start + 1, text)

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def excerpt(self) -> list[str]:
        """The line, cut to fit a screen, over a caret."""
        if not self.text.strip():
            return []
        start = max(0, self.column - _EXCERPT + 12)
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : start + _EXCERPT])
        return [shown.rstrip()] + [" " * (self.column - start - 1) + "^"] * (self.column > 0)


class InputError(ValueError):
    """Bad input: its cause and, where known, its place and the likely fix."""

    def __init__(self, cause: str, place: Place | None = None, fix: str = "") -> None:
        super().__init__(cause, place, fix)
        self.cause = cause
        self.place = place
        self.fix = fix

    def __str__(self) -> str:
        lines = [f"{self.place}: {self.cause}" if self.place else self.cause]
        if self.place:
            lines += [f"    {line}" for line in self.place.excerpt()]
        if self.fix:
            lines.append(f"  {self.fix}")
        return "\n".join(lines)


class LimitError(RuntimeError):
    """The job needs more time or memory than it may have."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A question that names the nearest of `known`, or "" if none is near."""
    from difflib import get_close_matches

    folded = {other.casefold(): other for other in known if other != name}
    nearest = get_close_matches(name.casefold(), folded, n=1)
    return f"Did you mean {folded[nearest[0]]}?" if nearest else ""
