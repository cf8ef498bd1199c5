"""Cut text into commands, and a command into words. Brackets and quotes hold a word together."""

import re
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

# A quote after a letter is a prime, as in x'. A % after a number is a percentage.
COMMENT = r"(?<!\S)(?:#|//(?!\S)|(?<!\d )%(?!\S))[^\n]*|^[ \t]*(?:%|//)[^\n]*"
QUOTED = r"""(?<![\w'])'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_TOKEN = re.compile(
    rf"(?P<comment>{COMMENT})|(?P<quoted>{QUOTED})|(?P<space>[^\S\n]+|\n)"
    r"|(?P<open>[(\[{])|(?P<close>[)\]}])|\w+|.",
    re.MULTILINE,
)
_WHOLLY_QUOTED = re.compile(QUOTED)
_TAKES_FORMULA = re.compile(r"\s*(?:tell|prove|ask|cnf|practice)\s")
_LINKS = (*"&|∧∨→↔⇒⇔,", "->", "=>", ":-")
_FIRST_WORD = re.compile(r"([a-z]+)(?:\s*$| +[^\s&|∧∨→↔=,)])")


class Word(NamedTuple):
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def split(text: str) -> list[Word]:
    """The words of a command, without its comments.

    >>> [word.text for word in split("unify P(x, y) P(A, B)  # two atoms")]
    ['unify', 'P(x, y)', 'P(A, B)']
    """
    spans: list[list[int]] = []
    depth, apart = 0, True
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind in ("comment", "space"):
            apart = apart or not depth
            continue
        if apart:
            spans.append([token.start(), 0])
        spans[-1][1], apart = token.end(), False
        depth = max(0, depth + (kind == "open") - (kind == "close"))
    return [Word(text[start:end], start) for start, end in spans]


def unquoted(word: str) -> str:
    """Backslashes stay, for `\\forall` and for Windows paths."""
    if _WHOLLY_QUOTED.fullmatch(word):
        return word[1:-1].replace("\\" + word[0], word[0])
    return word


def open_brackets(text: str, depth: int = 0) -> int:
    """How many brackets are open after this text, if `depth` were before it."""
    for token in _TOKEN.finditer(text):
        depth = max(0, depth + (token.lastgroup == "open") - (token.lastgroup == "close"))
    return depth


def breaks_off(first: str, last: str) -> bool:
    """Whether a command that takes a formula ends, on its last line, in a connective."""
    words = split(last) if _TAKES_FORMULA.match(first) else []
    return bool(words) and words[-1].text.endswith(_LINKS)


def commands(lines: Iterable[str], names: Container[str]) -> Iterator[tuple[int, str]]:
    """Each command with the number of its first line.

    It runs on while a bracket is open, or after a connective. But a line that opens with one of the
    commands' `names` starts afresh, so that one slip does not swallow the rest of a script.
    """
    held: list[str] = []
    first = depth = 0
    for number, line in enumerate(lines, 1):
        if held and (word := _FIRST_WORD.match(line)) and word[1] in names:
            yield first, "\n".join(held)
            held, depth = [], 0
        first = first if held else number
        held.append(line.rstrip("\r\n").lstrip("\ufeff"))
        depth = open_brackets(held[-1], depth)
        if not depth and not (line.strip() and breaks_off(held[0], held[-1])):
            yield first, "\n".join(held)
            held = []
    if held:
        yield first, "\n".join(held)
