"""Tab: commands, options, paths, the KB's own symbols, and `\\forall` for ∀."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from aiplab.cli.shell import catalogue
from aiplab.cli.shell.arguments import holds_formula, takes_kb
from aiplab.cli.shell.desk import Desk
from aiplab.cli.shell.expectation import VERDICTS
from aiplab.cli.shell.words import split
from aiplab.files import shipped

SYMBOLS = {
    "forall": "∀", "exists": "∃", "neg": "¬", "not": "¬", "lnot": "¬", "and": "∧", "land": "∧",
    "wedge": "∧", "or": "∨", "lor": "∨", "vee": "∨", "xor": "⊕", "oplus": "⊕", "to": "→",
    "implies": "→", "rightarrow": "→", "leftarrow": "←", "iff": "↔", "leftrightarrow": "↔",
    "ne": "≠", "neq": "≠", "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "top": "⊤", "bot": "⊥",
    "box": "□", "pm": "±",
}  # fmt: skip
MAX_OFFERED = 200


def _starting(start: str, candidates: Iterable[str]) -> Iterator[Completion]:
    folded = start.casefold()
    fitting = (one for one in dict.fromkeys(candidates) if one.casefold().startswith(folded))
    return (Completion(one, -len(start)) for one in islice(fitting, MAX_OFFERED))


def _symbols(start: str) -> Iterator[Completion]:
    names = [start] if start in SYMBOLS else [name for name in SYMBOLS if name.startswith(start)]
    for symbol, name in {SYMBOLS[name]: name for name in reversed(names)}.items():
        yield Completion(symbol, -len(start) - 1, f"{symbol} \\{name}")


def _paths(start: str) -> Iterator[Completion]:
    folder, name = os.path.split(start.lstrip("\"'"))
    try:
        entries = sorted(os.listdir(os.path.expanduser(folder) or "."))
    except OSError:
        entries = []
    samples = [] if folder else sorted(os.listdir(shipped("sample_kbs")))
    for entry in dict.fromkeys(entries + samples):
        if entry.startswith(name) and (name or not entry.startswith((".", "__"))):
            path = os.path.join(folder, entry)
            is_folder = os.path.isdir(os.path.expanduser(path))
            path += os.sep * is_folder
            if " " in path:
                path = f'"{path}' + '"' * (not is_folder)
            meta = "" if entry in entries else "sample"
            yield Completion(path, -len(start), entry + os.sep * is_folder, meta)


class LineCompleter(Completer):
    def __init__(self, desk: Desk) -> None:
        self.desk = desk

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterable[Completion]:
        text = document.text_before_cursor
        if (macro := re.search(r"\\([a-z]*)$", text)) and (found := list(_symbols(macro[1]))):
            return found
        # An open quote holds a path together; it is closed for the split.
        open_quote = '"' * (text.count('"') % 2)
        spans = split(text + open_quote)
        words = [word.text for word in spans]
        typing = spans and spans[-1].end >= len(text)
        start = text[spans[-1].start :] if typing else ""
        words = words[:-1] if typing else words
        words = words[words[:1] in (["aiplab"], ["help"]) :]
        if not words:
            return _starting(start, catalogue.NAMES)
        if words[0] not in catalogue.NAMES:
            return []
        command, used = catalogue.descend(words)
        if catalogue.subcommands(command):
            return _starting(start, catalogue.subcommands(command))
        options = catalogue.options(command)
        if catalogue.values_taken(options.get(words[-1])):
            return self._values(options[words[-1]], start)
        if start.startswith("--"):
            return _starting(start, [*options, "--help"])
        return self._arguments(command, words[0], len(words) == used, start)

    def _labels(self) -> list[str]:
        return [one.label for one in self.desk.document.kb.statements]

    def _values(self, option: Any, start: str) -> Iterable[Completion]:
        if choices := getattr(option.type, "choices", None):
            return _starting(start, [str(getattr(one, "value", one)) for one in choices])
        if option.metavar == "LABEL":
            return _starting(start, self._labels())
        return _paths(start) if option.metavar in ("FILE", "FOLDER") else []

    def _arguments(self, command: Any, name: str, first: bool, start: str) -> Iterator[Completion]:
        if name == "expect":
            fields = list(self.desk.last()) if self.desk.last else []
            yield from _starting(start, [*VERDICTS, *fields] if first else VERDICTS)
            return
        slots = catalogue.positionals(command)[takes_kb(command) :]
        found: list[Completion] = []
        if any(map(holds_formula, slots or catalogue.positionals(command))):
            names = self._labels() if name == "retract" else []
            names += sorted(self.desk.document.kb.symbols)
            found = list(_starting(re.split(r"[^\w']", start)[-1], names))
        yield from found
        files = not all(map(holds_formula, slots)) or (takes_kb(command) and first and not found)
        if files and "(" not in start:
            yield from islice(_paths(start), MAX_OFFERED)
