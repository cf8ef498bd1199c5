"""The Rich console that every command prints to."""

import codecs
import io
import sys
import unicodedata
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from rich.console import Console

_SPELLINGS = {
    "¬": "~", "∧": "&", "∨": "|", "⊕": "xor", "→": "->", "←": "<-", "↔": "<->", "≠": "!=",
    "∀": "forall ", "∃": "exists ", "□": "[]", "⊤": "true", "⊥": "false", "≤": "<=", "≥": ">=",
    "⟨": "<", "⟩": ">", "↑": "^", "↓": "v", "−": "-", "–": "-", "×": "*", "·": "*", "±": "+/-",
    "≈": "~", "…": "...", "Σ": "sum", "½": "1/2", "²": "^2", "³": "^3", "′": "'", "∞": "inf",
    "─": "-", "│": "|", "├": "+", "└": "`", "┤": "|", "‾": "^", "✓": "ok", "✗": "x", "█": "#",
}  # fmt: skip


def _spell(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    name = unicodedata.name(character, "").split()
    if name[:1] == ["GREEK"]:
        return name[-1].lower() if "SMALL" in name else name[-1].title()
    if name[:1] == ["SUBSCRIPT"]:
        return unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return character.encode("ascii", "backslashreplace").decode()


def _respell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_spell, error.object[error.start : error.end])), error.end


codecs.register_error("aiplab", _respell)


def spell_out_symbols() -> None:
    """Make the standard streams write ASCII spellings of what they cannot encode."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="aiplab")


def shows_unicode(stream: TextIO) -> bool:
    return (getattr(stream, "encoding", None) or "utf-8").lower().startswith("utf")


def console(stderr: bool = False) -> "Console":
    """A console on which strings stay text: no markup, emoji codes or guessed highlights."""
    from rich.console import Console

    class Plain(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError  # Rich would exit with 1

    return Plain(stderr=stderr, markup=False, emoji=False, highlight=False)
