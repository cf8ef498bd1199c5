"""The knowledge base: the prover's Python interface."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from aiplab.clock import TimeUp, deadline
from aiplab.errors import InputError, Place, did_you_mean
from aiplab.files import read_text
from aiplab.logic.arithmetic import is_value
from aiplab.logic.clause_form import ClauseForm, clause_form
from aiplab.logic.definitions import Names
from aiplab.logic.reader import only_goal, read
from aiplab.logic.source import Reading, Statement, Use
from aiplab.logic.substitution import symbols_of
from aiplab.logic.syntax import AND, EXISTS, Quantified, join, quantify
from aiplab.logic.tptp import SUFFIXES, read_tptp
from aiplab.prover.result import NOT_ENTAILED, UNKNOWN, Result
from aiplab.prover.schedule import collector_paused
from aiplab.prover.verdict import Progress, Trial, no_conjecture

if TYPE_CHECKING:
    from aiplab.logic.stages import Stages
    from aiplab.logic.verifier import Verification
    from aiplab.prover.answers import Answers
    from aiplab.prover.classroom import Comparison
    from aiplab.prover.facts import FactIndex
    from aiplab.prover.health import Health

DEFAULT_TIMEOUT = 10.0
DEFAULT_LIMIT = 100
# From this many statements on, a goal first tries the index of facts.
LARGE = 2000
_MAX_NOTES = 20
_MAX_SUGGESTIONS = 5000


class KnowledgeBase:
    """Statements of first-order logic. One with no label of its own is S1, S2, and so on.

    >>> kb = KnowledgeBase.parse("Cat(Tom); forall x (Cat(x) -> Pet(x))")
    >>> kb.prove("Pet(Tom)").verdict
    'proved'
    """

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
    def parse(cls, text: str, file: str = "<text>", language: str = "fol") -> "KnowledgeBase":
        kb = cls(language)
        with collector_paused():
            kb._add(read_tptp(text, file) if language == "tptp" else kb._read(text, file))
        return kb

    @classmethod
    def load(cls, path: str | Path) -> "KnowledgeBase":
        """A `.p`, `.ax` or `.tptp` file is TPTP, a `.pl` file Prolog, and any other `.fol`."""
        suffix = Path(path).suffix.lower()
        language = "tptp" if suffix in SUFFIXES else "prolog" if suffix == ".pl" else "fol"
        return cls.parse(read_text(path), str(path), language)

    def __len__(self) -> int:
        return len(self.statements)

    def __repr__(self) -> str:
        return f"<KnowledgeBase of {len(self)} statements>"

    def copy(self) -> "KnowledgeBase":
        """Changes to either leave the other alone."""
        other = KnowledgeBase(self.language)
        other.statements, other.goals = self.statements.copy(), self.goals.copy()
        other.symbols, other._labels = self.symbols.copy(), self._labels.copy()
        other._folded = self._folded.copy()
        other._told, other._forms = self._told, self._forms.copy()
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

    def prove(
        self,
        goal: str | Statement | None = None,
        *,
        timeout: float | None = DEFAULT_TIMEOUT,
        without: Iterable[str] = (),
        jobs: int = 1,
        strategy: str | None = None,
        trace: bool = False,
        progress: Progress | None = None,
        announce: Progress | None = None,
    ) -> Result:
        """Decide whether the goal follows: by default, the goal that the file states.

        `without` names statements to leave out. With `jobs` above 1, a hard search forks that
        many processes. `progress` hears how the search is going, and `announce` a TPTP problem's
        SZS status as soon as it is known. `strategy` runs one of the textbook's strategies alone,
        and `trace` records the turns of its search.
        """
        is_problem = goal is None and self.language == "tptp"
        statement, notes = self._closed_goal(goal)
        result = Result(statement)
        result.notes = notes
        with collector_paused(), deadline(timeout):
            trial = None
            try:
                forms, names = self._premises(statement, without, is_problem)
                trial = Trial(forms, names, result, jobs, progress)
                if strategy or trace:
                    from aiplab.prover.classroom import conclude, lesson_name, study

                    study(forms, names, result, lesson_name(strategy or "ordered"), trace)
                    conclude(forms, names, result, is_problem)
                elif is_problem:
                    trial.decide_conjecture(announce or (lambda _: None))
                elif len(forms) < LARGE or not self._decide_large(forms, names, result):
                    trial.decide()
            except TimeUp as error:
                if result.verdict in (UNKNOWN, NOT_ENTAILED) and not result.status:
                    result.limit = str(error)
                    result.status = "Timeout" if is_problem else ""
            finally:
                if trial:
                    trial.close()
        return result

    def ask(
        self,
        query: str | Statement | None = None,
        *,
        limit: int | None = DEFAULT_LIMIT,
        timeout: float | None = DEFAULT_TIMEOUT,
        without: Iterable[str] = (),
        proofs: bool = False,
    ) -> "Answers":
        """Find values for the free variables of a query: by default, the ∃ that open the goal.

        `limit=None` asks for all answers. With `proofs`, printing and JSON include each proof.
        """
        from aiplab.prover.answers import Answers
        from aiplab.prover.extraction import Extraction

        if limit is not None and limit < 1:
            raise InputError("the limit must be at least 1", fix="None asks for all answers.")
        statement, notes = self.read_goal(query)
        result = Answers(_question(statement, opened=query is None), notes=notes)
        result.with_proofs = proofs
        with collector_paused(), deadline(timeout):
            try:
                forms, names = self._premises(statement, without, False)
                Extraction(forms, names, self._facts(), result, limit).run()
            except TimeUp as error:
                result.limit = str(error)
        return result

    def check(
        self, *, timeout: float | None = DEFAULT_TIMEOUT, without: Iterable[str] = ()
    ) -> "Health":
        """Find a model or a minimal conflict, the redundant statements, and likely typos."""
        from aiplab.logic.typos import slips
        from aiplab.prover.health import Health, examine

        health = Health(len(self))
        with collector_paused(), deadline(timeout):
            try:
                forms, names = self._premises(None, without, True)
                health.size, health.typos = len(forms), slips(forms, self.goals, self.symbols)
                examine(forms, names, self._facts(), health)
            except TimeUp as error:
                health.limit = str(error)
        return health

    def verify(self, goal: str | None, proof: str, file: str = "<proof>") -> "Verification":
        """Check the text of a refutation that a person wrote."""
        from aiplab.logic.verifier import verify

        statement, notes = self._closed_goal(goal)
        forms, names = self._premises(statement, (), goal is None)
        result = verify(forms, clause_form(statement, names.branch(), True), proof, file)
        result.notes += notes
        return result

    def compare(
        self, goal: str | None = None, *, timeout: float | None = 60, without: Iterable[str] = ()
    ) -> "Comparison":
        """Run each of the textbook's strategies on one goal."""
        from aiplab.prover.classroom import Comparison, compare

        statement, notes = self._closed_goal(goal)
        comparison = Comparison(statement, notes=notes)
        with collector_paused(), deadline(timeout):
            compare(*self._premises(statement, without, goal is None), comparison)
        return comparison

    def cnf(self, goal: str | None = None) -> "Stages":
        """Each statement's way to clause form, and that of a goal's negation if one is given."""
        from aiplab.logic.stages import stages

        return stages(self.statements, self.read_goal(goal)[0] if goal else None)

    def convert(self, language: str, *, uninterpreted: bool = False) -> str:
        """The statements and goals as "fol" or "tptp" text."""
        from aiplab.logic.convert import convert

        return convert(self.statements, self.goals, language, uninterpreted)

    def _closed_goal(self, goal: str | Statement | None) -> tuple[Statement, list[str]]:
        statement, notes = self.read_goal(goal)
        if statement.free:
            name = statement.free[0]
            fix = f"To find its values, use `ask`. Or write exists {name} or forall {name}."
            raise InputError(f"the goal has the free variable {name}", _place(statement, name), fix)
        return statement, notes

    def _premises(
        self, goal: Statement | None, without: Iterable[str], whole_problem: bool
    ) -> tuple[list[ClauseForm], Names]:
        """A TPTP problem's negated conjecture is no premise for a goal of the user's own."""
        left_out = {one for label in _as_list(without) for one in self.find(label)}
        if not whole_problem and self.language == "tptp":
            left_out.update(one for one in self.statements if one.role == "negated_conjecture")
        forms, names = self.clause_forms(goal)
        return [form for form in forms if form.statement not in left_out], names

    def _facts(self) -> "FactIndex":
        from aiplab.prover.facts import FactIndex

        self._index = self._index or FactIndex()
        return self._index

    def _decide_large(self, forms: list[ClauseForm], names: Names, result: Result) -> bool:
        from aiplab.prover.large import decide_backwards

        return decide_backwards(forms, names, self._facts(), result)

    def read_goal(self, goal: str | Statement | None) -> tuple[Statement, list[str]]:
        """A goal or question, which may have free variables, and notes on likely slips in it."""
        if isinstance(goal, str):
            reading = self._read(goal, "<goal>", questions=True)
            strange = (
                [name for name in reading.symbols if not is_value(name)] if self.symbols else []
            )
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


def _question(goal: Statement, opened: bool) -> Statement:
    """If `opened`, ∃x Q(x) asks for x. Prolog's _ asks for nothing."""
    formula, free = goal.formula, list(goal.free)
    while opened and isinstance(formula, Quantified) and formula.quantifier == EXISTS:
        free += [formula.name] * (formula.name not in free)
        formula = formula.body
    formula = quantify(EXISTS, [name for name in free if name[0] == "_"], formula)
    free = [name for name in free if name[0] != "_"]
    question = Statement("", formula, goal.source, goal.first, goal.last)
    question.free = tuple(free)
    return question


def _as_list(labels: Iterable[str]) -> list[str]:
    return [labels] if isinstance(labels, str) else list(labels)


def _place(statement: Statement, name: str) -> Place | None:
    source = statement.source
    if source is None or name not in source.texts[statement.first :]:
        return statement.place
    return source.place(source.texts.index(name, statement.first))
