"""The knowledge base: the prover's Python interface."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from aiplab.clock import TimeUp, deadline
from aiplab.errors import InputError, Place
from aiplab.logic.clause_form import ClauseForm, clause_form
from aiplab.logic.definitions import Names
from aiplab.logic.source import Statement
from aiplab.logic.syntax import EXISTS, Quantified, quantify
from aiplab.prover.result import NOT_ENTAILED, UNKNOWN, Result
from aiplab.prover.schedule import collector_paused
from aiplab.prover.store import LARGE, Store
from aiplab.prover.verdict import Progress, Trial

if TYPE_CHECKING:
    from aiplab.logic.stages import Stages
    from aiplab.logic.verifier import Verification
    from aiplab.prover.answers import Answers
    from aiplab.prover.classroom import Comparison
    from aiplab.prover.health import Health

DEFAULT_TIMEOUT = 10.0
DEFAULT_LIMIT = 100


class KnowledgeBase(Store):
    """Statements of first-order logic. One with no label of its own is S1, S2, and so on.

    >>> kb = KnowledgeBase.parse("Cat(Tom); forall x (Cat(x) -> Pet(x))")
    >>> kb.prove("Pet(Tom)").verdict
    'proved'
    """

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
        if not left_out:
            return forms, names
        return [form for form in forms if form.statement not in left_out], names

    def _decide_large(self, forms: list[ClauseForm], names: Names, result: Result) -> bool:
        from aiplab.prover.large import decide_backwards

        return decide_backwards(forms, names, self._facts(), result)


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
