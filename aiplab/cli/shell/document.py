"""A KB together with the texts that it was read from, so that saving keeps them as they were."""

import re
from pathlib import Path
from typing import NamedTuple

from aiplab.errors import InputError, Place
from aiplab.files import read_text
from aiplab.logic.source import Source, Statement
from aiplab.logic.statements import Cutter, premise_label
from aiplab.prover.knowledge import KnowledgeBase
from aiplab.prover.store import Mark, language_of

_GAP = "\0"
_ENDINGS = ("SEMICOLON", "DOT")


class Passage(NamedTuple):
    """A file or one `tell`, and the statements and goals that it gave."""

    text: str
    statements: list[Statement]
    language: str


class Document(NamedTuple):
    """One state of the KB.

    `tell` appends to the KB and the log that earlier states share, for a copy each time would make
    a long script quadratic. `restored` cuts them back, for `undo` and after a failed command.
    """

    kb: KnowledgeBase
    mark: Mark
    log: list[Passage]
    length: int
    # Where a bare `save` writes.
    file: str = ""
    # Shared by the documents that are one state.
    state: object = None

    @classmethod
    def of(cls, kb: KnowledgeBase, log: list[Passage], file: str = "") -> "Document":
        return cls(kb, kb.mark(), log, len(log), file, object())

    @classmethod
    def empty(cls) -> "Document":
        return cls.of(KnowledgeBase(), [])

    @classmethod
    def load(cls, path: Path, file: str) -> "Document":
        text = read_text(path)
        kb = KnowledgeBase.parse(text, str(path), language_of(path))
        return cls.of(kb, [Passage(text, kb.statements + kb.goals, kb.language)], file)

    def restored(self) -> "Document":
        """This state, without what has been told since."""
        if self.kb.mark() == self.mark and len(self.log) == self.length:
            return self
        return self._replace(kb=self.kb.copy(self.mark), log=self.log[: self.length])

    def tell(self, text: str, file: str, comment: str = "") -> "Document":
        told = self.kb.tell(text, file) + self.kb.goals[self.mark.goals :]
        language = "fol" if self.kb.language == "fol" else "prolog"
        self.log.append(Passage(text + comment, told, language))
        return Document.of(self.kb, self.log, self.file)

    def retract(self, names: list[str]) -> tuple["Document", list[Statement]]:
        kb = self.kb.copy()
        gone = [statement for name in names for statement in kb.retract(name)]
        return Document.of(kb, self.log.copy(), self.file), gone

    def text(self, file: str) -> str:
        """What to save under this name. It is read back, and must give the same KB."""
        language = language_of(file)
        if language == "tptp":
            fix = "Name a .fol file; `convert` makes TPTP of that."
            raise InputError("save writes .fol and .pl files", Place(file), fix)
        kept = {*self.kb.statements, *self.kb.goals}
        parts = [_written(passage, kept, language).rstrip() for passage in self.log]
        text = "".join(part + "\n" for part in parts if part)
        try:
            same = _formulas(KnowledgeBase.parse(text, file, language)) == _formulas(self.kb)
        except InputError:
            same = False
        if not same:
            fix = "Name a .fol file." if language == "prolog" else ""
            raise InputError("the KB would read back differently from this file", Place(file), fix)
        return text


def _formulas(kb: KnowledgeBase) -> list[list[str]]:
    return [[str(one.formula) for one in group] for group in (kb.statements, kb.goals)]


def _written(passage: Passage, kept: set[Statement], language: str) -> str:
    if passage.language == "tptp":
        return "\n".join(_labelled(one) for one in passage.statements if one in kept)
    respell = passage.language != language
    if not passage.statements or (not respell and kept.issuperset(passage.statements)):
        return passage.text
    # The reader's own copy of the text, which its tokens index, lacks only a `tell`'s comment.
    source = passage.statements[0].source
    assert source is not None
    by_token = {one.first: one for one in passage.statements}
    edits: dict[int, str] = {}
    cutter = Cutter(source, passage.language == "prolog")
    start = 0
    while (piece := cutter.next()) is not None:
        statement = by_token[piece.tokens[0]]
        if statement not in kept:
            edits |= _removal(source, statement, start)
        elif respell:
            edits |= dict.fromkeys(range(statement.first, statement.last + 1), _GAP)
            edits[statement.first] = str(statement.formula)
        start = cutter.at
    text = _edited(source, edits)
    return text + passage.text[len(source.text) :]


def _labelled(statement: Statement) -> str:
    label = re.sub(r"\W", "_", statement.label)
    label = "goal" if statement.role == "conjecture" else premise_label(label)
    return f"{label}: {statement.formula}"


def _removal(source: Source, statement: Statement, start: int) -> dict[int, str]:
    """Its label, formula and closing mark go. A heading above it stays, as a comment."""
    kinds = source.kinds
    while kinds[start] in ("NEWLINE", *_ENDINGS):
        start += 1
    edits: dict[int, str] = {}
    for token in range(start, statement.first):
        if kinds[token] == "NEWLINE":
            if start < token:
                edits[start] = "# " + source.texts[start]
            start = token + 1
    stop = statement.last + 1
    stop += stop < len(kinds) and kinds[stop] in _ENDINGS
    return edits | dict.fromkeys(range(start, stop), _GAP)


def _edited(source: Source, edits: dict[int, str]) -> str:
    parts: list[str] = []
    at = 0
    for token in sorted(edits):
        if source.kinds[token] != "NEWLINE":
            parts += [source.text[at : source.start(token)], edits[token]]
            at = source.end(token)
    lines = "".join([*parts, source.text[at:]]).split("\n")
    return "\n".join(
        _closed_up(line) if _GAP in line else line
        for line in lines
        if _GAP not in line or _closed_up(line)
    )


def _closed_up(line: str) -> str:
    return re.sub(rf"{_GAP}(?:\s*{_GAP})*", "", line).strip()
