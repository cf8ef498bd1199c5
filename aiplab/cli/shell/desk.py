"""All that the REPL or a script holds between lines."""

import os
import sys
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from aiplab.cli import session
from aiplab.cli.shell.document import Document
from aiplab.cli.shell.tally import Tally
from aiplab.clock import TimeUp, deadline
from aiplab.errors import InputError, Place
from aiplab.files import read_text, write_atomic
from aiplab.logic.source import Statement
from aiplab.prover.schedule import collector_paused
from aiplab.prover.verdict import contradiction

if TYPE_CHECKING:
    from aiplab.prover.practice import Practice

MAX_UNDO = 100
# For the search for a contradiction after `tell`. Under `run`, nobody waits for its warning.
CONFLICT_SECONDS = 0.5
CONFLICT_SECONDS_CONFINED = 0.05


class Change(NamedTuple):
    """What a command did, and the state before it."""

    words: str
    document: Document
    kept: dict[str, Any] | None


class Desk(session.Session):
    def __init__(self, confined: bool = False) -> None:
        self.document = Document.empty()
        super().__init__(self.document.kb)
        self.confined = confined
        self.changes: deque[Change] = deque(maxlen=MAX_UNDO)
        self.practice: Practice | None = None
        self.tally = Tally()
        self.finished = False
        # The comment after the command that is running.
        self.comment = ""
        # The document as it was last loaded or saved, and the text of such files by real path.
        self.stored = self.document
        self.seen: dict[str, str] = {}
        # Whether statements were told since the last search for a contradiction.
        self.unexamined = False

    @property
    def unsaved(self) -> bool:
        return bool(self.document.log) and self.document.state is not self.stored.state

    def change(self, words: str, document: Document, forget: bool = False) -> None:
        self.changes.append(Change(words, self.document, self.kept if forget else None))
        self.document, self.kb = document, document.kb
        self.kept = {} if forget else self.kept
        self.practice = None

    def restore(self, document: Document) -> None:
        self.document = document.restored()
        self.kb = self.document.kb

    def undo(self) -> str:
        if not self.changes:
            raise InputError("there is nothing to undo")
        change = self.changes.pop()
        self.restore(change.document)
        self.kept = self.kept if change.kept is None else change.kept | self.kept
        return change.words

    def write(self, file: str, text: str, force: bool) -> None:
        """Replace only what this session has read or written, unless forced."""
        real = os.path.realpath(file)
        if not (force or self.confined) and os.path.isfile(real):
            known = self.seen.get(real)
            if read_text(file) not in ("", text, known):
                cause = "is already there" if known is None else "has changed since it was loaded"
                fix = "Choose another name, or add --force to replace it."
                raise InputError(f"this file {cause}", Place(file), fix)
        write_atomic(Path(file), text)
        self.seen[real] = text

    def conflict(self, seconds: float = CONFLICT_SECONDS) -> list[Statement]:
        """Statements that contradict each other, if a short search finds any."""
        kb, proof = self.document.kb, None
        with suppress(TimeUp), collector_paused():
            forms = kb.clause_forms()[0]
            with deadline(seconds):
                proof = contradiction(forms)[1]
        used = {line.form.statement for line in proof.premises if line.form} if proof else ()
        return [one for one in kb.statements if one in used] if used else []

    def warn_of_conflict(self) -> None:
        """A script waits with this until a run of `tell`s ends, or its cost would be quadratic."""
        due, self.unexamined = self.unexamined, False
        seconds = CONFLICT_SECONDS_CONFINED if self.confined else CONFLICT_SECONDS
        if due and (found := self.conflict(seconds)):
            labels = ", ".join(one.label for one in found)
            sys.stdout.flush()
            print(
                f"warning: the KB contradicts itself, through {labels}.\n"
                f"  `check` shows how, and `retract {found[-1].label}` ends this contradiction.",
                file=sys.stderr,
            )


def current() -> Desk:
    desk = session.current()
    assert isinstance(desk, Desk)
    return desk
