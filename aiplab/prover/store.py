"""What a knowledge base holds: labelled statements, their names, and their clauses."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from aiplab.errors import InputError, did_you_mean
from aiplab.files import read_text
from aiplab.logic.arithmetic import is_value
from aiplab.logic.clause_form import ClauseForm, clause_form
from aiplab.logic.definitions import Names
from aiplab.logic.reader import only_goal, read
from aiplab.logic.source import Reading, Statement, Use
from aiplab.logic.substitution import symbols_of
from aiplab.logic.syntax import AND, CONS, NIL, join
from aiplab.logic.tptp import SUFFIXES, read_tptp
from aiplab.prover.schedule import collector_paused
from aiplab.prover.verdict import no_conjecture

if TYPE_CHECKING:
    from aiplab.prover.facts import FactIndex

# From this many statements on, a goal first tries the index of facts.
LARGE = 2000
_MAX_NOTES = 20
_MAX_SUGGESTIONS = 5000


def language_of(path: str | Path) -> str:
    suffix = Path(path).suffix.lower()
    return "tptp" if suffix in SUFFIXES else "prolog" if suffix == ".pl" else "fol"


class Mark(NamedTuple):
    """How much a store held. `tell` only appends, so until a `retract` this is a snapshot."""

    statements: int
    goals: int
    symbols: int
    told: int


class Store:
    def __init__(self, language: str = "fol") -> None:
        """`language` is "fol", "prolog" (capitalised names are variables) or "tptp"."""
        if language not in ("fol", "prolog", "tptp"):
            raise InputError(f"there is no language {language}", fix="Use fol, prolog or tptp.")
        self.language = language
        self.statements: list[Statement] = []
        # The `goal:` lines, or a TPTP problem's conjectures.
        self.goals: list[Statement] = []
        self.symbols: dict[str, Use] = {}
        # Remarks on the text that was read last.
        self.notes: list[str] = []
        self._labels: set[str] = set()
        self._told = 0
        # A name for each case-folded name.
        self._folded: dict[str, str] = {}
        self._names = Names(set())
        self._forms: dict[Statement, ClauseForm] = {}
        self._index: FactIndex | None = None

    @classmethod
    def parse(cls, text: str, file: str = "<text>", language: str = "fol") -> Self:
        kb = cls(language)
        with collector_paused():
            kb._add(read_tptp(text, file) if language == "tptp" else kb._read(text, file))
        return kb

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """A `.p`, `.ax` or `.tptp` file is TPTP, a `.pl` file Prolog, and any other `.fol`."""
        return cls.parse(read_text(path), str(path), language_of(path))

    def __len__(self) -> int:
        return len(self.statements)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} statements>"

    def mark(self) -> Mark:
        return Mark(len(self.statements), len(self.goals), len(self.symbols), self._told)

    def copy(self, at: Mark | None = None) -> Self:
        """Changes to either leave the other alone. `at` leaves out what was told since then."""
        at = at or self.mark()
        other = type(self)(self.language)
        other.statements, other.goals = self.statements[: at.statements], self.goals[: at.goals]
        other.symbols = dict(islice(self.symbols.items(), at.symbols))
        other._labels = {one.label for one in other.statements}
        other._folded = self._folded.copy()
        other._told, other._forms = at.told, self._forms.copy()
        other._names, other._index = self._names.branch(), self._index
        other._names.taken, other._names.made = self._names.taken.copy(), self._names.made.copy()
        return other

    def tell(self, text: str, file: str = "<text>") -> list[Statement]:
        """Add statements, all of them or none, and return them."""
        with collector_paused():
            reading = self._read(text, file)
            self._add(reading)
        return reading.statements

    def retract(self, which: str) -> list[Statement]:
        """Remove the statements with this label, or that are this formula, and return them."""
        gone = self.find(which)
        leaving = set(gone)
        self.statements = [one for one in self.statements if one not in leaving]
        self._labels -= {one.label for one in gone}
        self._labels |= {one.label for one in self.statements}
        self._forms = {one: form for one, form in self._forms.items() if one not in leaving}
        used = symbols_of([one.formula for one in self.statements + self.goals])
        self.symbols = {name: use for name, use in self.symbols.items() if name in used}
        return gone

    def find(self, which: str) -> list[Statement]:
        """The statements with this label, or that are this formula."""
        which = which.strip()
        if which in self._labels:
            return [one for one in self.statements if one.label == which]
        told = [] if which.isdecimal() else self._read(which, "<statement>").statements
        formulas = [one.formula for one in told]
        found = [one for one in self.statements if one.formula in formulas]
        if not found:
            fix = did_you_mean(which, sorted(self._labels)[:_MAX_SUGGESTIONS])
            raise InputError(f"the KB has no statement or label {which}", fix=fix)
        return found

    def read_goal(self, goal: str | Statement | None) -> tuple[Statement, list[str]]:
        """A goal or question, which may have free variables, and notes on likely slips in it."""
        if isinstance(goal, str):
            reading = self._read(goal, "<goal>", questions=True)
            new = reading.symbols if self.symbols else {}
            strange = [name for name in new if not is_value(name) and name not in (NIL, CONS)]
            return only_goal(reading), reading.notes + [self._strange(name) for name in strange[:5]]
        if goal is not None:
            return goal, []
        if len(self.goals) == 1:
            return self.goals[0], []
        if self.goals:
            first = self.goals[0]
            whole = Statement(
                "", join(AND, [one.formula for one in self.goals]), first.source, first.first
            )
            whole.free = tuple(name for one in self.goals for name in one.free)
            return whole, []
        if self.language == "tptp":
            return no_conjecture(), []
        raise InputError("there is no goal", fix="Give one, or put `goal: FORMULA` in the file.")

    def clause_forms(self, goal: Statement | None = None) -> tuple[list[ClauseForm], Names]:
        """The clauses of each statement, kept between calls, and the names that are still free.

        No name that is made up occurs in `goal`.
        """
        self._reserve(symbols_of([goal.formula]) if goal else ())
        forms = self._forms
        for statement in self.statements:
            if statement not in forms:
                forms[statement] = clause_form(statement, self._names)
        return [forms[statement] for statement in self.statements], self._names

    def _facts(self) -> "FactIndex":
        from aiplab.prover.facts import FactIndex

        self._index = self._index or FactIndex()
        return self._index

    def _read(self, text: str, file: str, questions: bool = False) -> Reading:
        prolog = self.language != "fol"
        return read(text, file, prolog=prolog, known=self.symbols, questions=questions)

    def _add(self, reading: Reading) -> None:
        self._labels.update([one.label for one in reading.statements if one.label])
        for statement in reading.statements:
            self._told += 1
            if not statement.label:
                statement.label = f"S{self._told}"
                while statement.label in self._labels:
                    statement.label += "'"
                self._labels.add(statement.label)
        self._reserve(reading.symbols)
        twins = self._case_twins(reading) if self.language != "tptp" else []
        self.notes = (reading.notes + twins)[:_MAX_NOTES]
        self.symbols.update(reading.symbols)
        self.statements += reading.statements
        self.goals += reading.goals

    def _reserve(self, names: Iterable[str]) -> None:
        """If the user now takes a name that was made up, all made-up names are made again."""
        self._names.taken.update(names)
        if not self._names.made.isdisjoint(names):
            self._names, self._forms = Names(self._names.taken), {}

    def _case_twins(self, reading: Reading) -> list[str]:
        twins = []
        for name, use in reading.symbols.items():
            other = self._folded.setdefault(name.casefold(), name)
            if other != name and (other in self.symbols or other in reading.symbols):
                twins.append((name, use, other))
            else:
                self._folded[name.casefold()] = name
        return [
            f"{use.source.place(use.token)}: {name} and {other} differ only in case, and are "
            f"different names. Did you mean {other}?"
            for name, use, other in twins[:_MAX_NOTES]
        ]

    def _strange(self, name: str) -> str:
        folded = name.casefold()
        near = [other for other in self.symbols if other[:1].casefold() == folded[0]]
        candidates = self.symbols if len(self.symbols) <= _MAX_SUGGESTIONS else near
        suggestion = did_you_mean(name, list(candidates)[:_MAX_SUGGESTIONS])
        return f"the KB does not mention {name}. {suggestion}".strip()
