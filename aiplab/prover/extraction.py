"""Answer extraction: add ∀x (Q(x) → Answer(x)), and collect the clauses of answer literals alone.

Searches take turns. A backward one is quick on a specific question. A forward one ends on left
recursion. The list is complete once a complete one has drawn every inference.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from aiplab.clock import TimeUp, deadline, seconds_left
from aiplab.logic.checker import ProofError, check_proof, step_follows
from aiplab.logic.clause_form import ClauseForm, clause_form, unused_name
from aiplab.logic.definitions import Names
from aiplab.logic.proof import Line, Proof, ancestry
from aiplab.logic.source import Statement
from aiplab.logic.substitution import renaming, subsumption
from aiplab.logic.syntax import (
    AND,
    EXISTS,
    Atom,
    Clause,
    Compound,
    Formula,
    Literal,
    Not,
    Term,
    quantify,
    variable,
)
from aiplab.prover import clauses
from aiplab.prover.answers import Answer, Answers
from aiplab.prover.conflicts import attempt
from aiplab.prover.explain import Explainer, explain
from aiplab.prover.facts import Backward, FactIndex, heads
from aiplab.prover.large import consistency
from aiplab.prover.naming import Wording, by_name, equated, has_functions
from aiplab.prover.problem import Problem
from aiplab.prover.saturation import REFUTED, RUNNING, SATURATED, Search
from aiplab.prover.schedule import MAX_MEMORY
from aiplab.prover.signature import ANSWER
from aiplab.prover.strategy import Strategy
from aiplab.prover.verdict import contradiction

_TURN = 100_000
# Work after the limit is met, which often shows that there are no more answers.
_GRACE = 300_000
_NAMES_AFTER = 100_000
_MODEL_AFTER = 2_000_000
_EACH_STATEMENT = 5000
_STRATEGIES = [
    Strategy(),
    # With the heads of rules greatest, this one works backwards, and ends on lists and numerals.
    Strategy(ordering="lpo", selection="none"),
    Strategy(support=True, selection="none", ordered=False),
]
_ARITHMETIC = [
    Strategy(ordering="lpo"),
    Strategy(ordering="lpo", selection="none", support=True, bind_eagerly=True),
]


def answer_form(query: Statement, names: Names, predicate: str) -> ClauseForm:
    marker = Atom(Term(predicate, tuple([variable(name) for name in query.free])))
    formula: Formula = Compound(AND, (query.formula, Not(marker)))
    return clause_form(Statement("", quantify(EXISTS, list(query.free), formula)), names, True)


class _Runner:
    """One search, and the proofs of what it finds."""

    def __init__(self, engine: Search | Backward, shown: ClauseForm, name: str) -> None:
        self.engine = engine
        self.search = engine if isinstance(engine, Search) else engine.search
        self.inputs = self.search.problem.lines if isinstance(engine, Search) else engine.lines
        self.explainer = Explainer(self.search)
        self.shown = shown
        self.name = name
        self.taken = 0
        self.checked = set(self.inputs)

    def check(self, clause: clauses.Clause, literals: Clause) -> None:
        """Put an answer's derivation through the checker. Answers share most of their steps."""
        last = self.explainer.line(clause)
        if last.clause != literals and renaming(last.clause, literals) is None:
            raise ProofError("the proof ends in another answer")
        pending = [last]
        while pending:
            line = pending.pop()
            if line in self.checked:
                continue
            if not line.parents:
                check_proof(Proof(Line(line.rule, line.clause), 1), [], line.clause)
            elif not step_follows(line):
                raise ProofError(f"a step does not follow by its rule ({line.rule})")
            self.checked.add(line)
            pending += line.parents

    def readable(self, clause: Clause) -> Clause:
        return tuple(
            Literal(True, Term(self.name, one.atom.args)) if one.atom.name == ANSWER else one
            for one in clause
        )

    def proof(self, clause: clauses.Clause) -> Proof:
        """A copy of the derivation with numbers of its own, and a plain name for the answer."""
        copies: dict[Line, Line] = {}
        for line in ancestry(self.explainer.line(clause)):
            parents = tuple([copies[parent] for parent in line.parents])
            copy = copies[line] = Line(line.rule, self.readable(line.clause), parents)
            copy.renaming, copy.unifier = line.renaming, line.unifier
            copy.marked, copy.replaced = line.marked, line.replaced
            copy.id = line.id if line.form else ""
            copy.form = self.shown if line.form and line.form.negated else line.form
        proof = Proof(copy, self.search.problem.next_number)
        check_proof(proof, [line for line in proof.premises if line.form], copy.clause)
        return proof


class Extraction:
    def __init__(
        self, forms: list[ClauseForm], names: Names, index: FactIndex, result: Answers,
        limit: int | None,
    ) -> None:  # fmt: skip
        self.forms = forms
        self.names = names
        self.index = index
        self.result = result
        self.limit = limit if result.query.free else 1
        self.goal = answer_form(result.query, names.branch(), ANSWER)
        self.name = unused_name("Answer", set(), names.taken)
        self.shown = answer_form(result.query, names.branch(), self.name)
        self.others = [*index.others(forms), self.goal]
        self.words = Wording(self.others)
        self.found: dict[frozenset[Literal], Answer] = {}
        # The answers that are not one row of ground terms: only these subsume another definite one.
        self.general: list[Clause] = []
        self.consistent = False
        literals = (one for form in self.others for clause in form.clauses for one in clause)
        self.has_equations = any(m.positive and m.is_equation for m in literals)
        self.equates = self.has_equations and bool(result.query.free)
        # Whether trying each name has already settled the list.
        self.named = False
        self.loose: set[Term] | None = None

    def runners(self) -> Iterator[_Runner]:
        backward = Backward(self.forms, self.goal, self.index)
        self.equates = self.equates and not backward.horn  # no equation bears on the question
        yield _Runner(backward, self.shown, self.name)
        if forward := backward.forward():
            yield _Runner(forward, self.shown, self.name)
            return
        few = None if self.has_equations else backward.in_demand()
        problem = Problem(few or self.forms, self.goal)
        strategies = _ARITHMETIC if problem.arithmetic else _STRATEGIES
        needed = [line.clause for line in problem.needed]
        terms = (term for clause in needed for one in clause for term in one.atom.args)
        # On Horn clauses with no functions, the forward search is sure to end.
        if all(heads(one) <= 1 for one in needed) and not any(term.args for term in terms):
            strategies = strategies if problem.arithmetic or self.equates else strategies[:1]
        for strategy in strategies:
            yield _Runner(Search(problem, strategy), self.shown, self.name)

    def run(self) -> None:
        result = self.result
        # A tenth of the time is kept for what follows the search.
        left = seconds_left()
        try:
            with deadline(max(0.9 * left, 1e-9) if left < 1e9 else None):
                self.search()
        except TimeUp:
            result.limit = "the time limit was reached"
        if result.conflict is None:
            with suppress(TimeUp):
                if not self.named:
                    self.collect()
                self.test_consistency()
        if not (result.found or result.conflict) and _waits_for_distinct(self.others):
            result.notes.append("two names differ only if the KB says so, as with distinct(A, B).")
        # Definite answers first, and of two plans the shorter.
        result.found.sort(key=lambda one: (len(one.rows), sum([t.size for t in one.rows[0]])))
        if self.limit and len(result.found) > self.limit:
            del result.found[self.limit :]
            result.complete, result.limit = False, self.at_limit()

    def at_limit(self) -> str:
        return f"the search stopped at the limit of {self.limit:,}"

    def collect(self) -> None:
        self.result.found = list(self.found.values())
        if self.equates:
            by_name(self.forms, self.names, self.result, self.words, self.loose)

    def test_consistency(self) -> None:
        result = self.result
        if result.found and not self.consistent:
            alone, lines = consistency(self.forms, self.index)
            conflict = alone.proof if alone else None
            if alone is None:
                problem, conflict = contradiction(self.forms)
                lines = problem.lines
            if conflict is not None:
                result.conflict, result.inputs, result.found = conflict, lines, []
                result.complete, result.limit = False, ""

    def search(self) -> None:
        result, waiting = self.result, self.runners()
        running: list[_Runner] = []
        # The first turn is long enough that a large KB is seldom loaded whole.
        turn = _TURN + 40 * len(self.forms)
        spent, stop = 0, None
        extra = _EACH_STATEMENT * len(self.forms)
        shortcuts = [
            (_NAMES_AFTER + extra, self.names_suffice),
            (_MODEL_AFTER + extra, self.has_no_answer),
        ]
        while True:
            running.extend(runner for runner in [next(waiting, None)] if runner)
            if not running:
                if not (self.names_suffice() or self.has_no_answer()):
                    result.limit = "arithmetic or the limit on terms may hide answers"
                return
            # The search that has found the most answers for its work gets four turns.
            best = max(running, key=lambda one: one.taken / (1 + one.search.work))
            for runner in running[:]:
                share = 4 if runner is best and runner.taken else 1
                before = runner.search.work
                status = self.advance(runner, _TURN if stop else share * turn)
                spent += runner.search.work - before
                if self.settles(runner, status):
                    return
                if stop is None and self.limit and len(self.found) >= self.limit:
                    stop = spent + _GRACE
                if stop and (spent > stop or len(self.found) > (self.limit or 0)):
                    result.limit = self.at_limit()
                    return
                if status != RUNNING:
                    running.remove(runner)
            if sum(runner.search.memory for runner in running) > MAX_MEMORY // 2:
                result.limit = f"the memory limit of {MAX_MEMORY >> 31} GiB was reached"
                return
            if shortcuts and spent > shortcuts[0][0] and shortcuts.pop(0)[1]():
                return
            turn += turn // 4 if turn < 10 * _TURN else 0

    def names_suffice(self) -> bool:
        """Equality can keep a search going for ever. With no functions, trying each name ends."""
        result = self.result
        formulas = [form.formula for form in self.others]
        if not (self.equates and self.found) or has_functions(formulas):
            return False
        result.complete = True
        self.named = True  # so that what it finds is kept, should time run out
        self.collect()
        self.named, result.limit = result.complete, ""
        return self.named

    def has_no_answer(self) -> bool:
        if self.found:
            return False
        query = self.result.query
        closed = Statement("", quantify(EXISTS, list(query.free), query.formula))
        finding = attempt(self.forms, clause_form(closed, self.names.branch(), True))
        self.result.complete = finding is not None and finding.proof is None
        return self.result.complete

    def advance(self, runner: _Runner, work: int) -> int:
        search = runner.search
        end, status = search.work + work, search.status
        while status == RUNNING and search.work < end:
            status = runner.engine.run(end - search.work)
            for clause in search.answers[runner.taken :]:
                self.take(runner, clause)
            runner.taken = len(search.answers)
            if self.limit and len(self.found) > self.limit - (not self.result.query.free):
                break
        return status

    def settles(self, runner: _Runner, status: int) -> bool:
        result = self.result
        if status == REFUTED:
            conflict = explain(runner.search)
            check_proof(conflict, runner.inputs)
            result.conflict, result.inputs, result.found = conflict, runner.inputs, []
        self.consistent = status == SATURATED
        if self.consistent and self.equates:
            self.loose = equated(runner.search)
        result.complete = self.consistent or bool(self.found and not result.query.free)
        return result.complete or status == REFUTED

    def take(self, runner: _Runner, clause: clauses.Clause) -> None:
        literals = runner.search.signature.decode(clause.literals)
        key = frozenset(literals)
        plain = len(literals) == 1 and literals[0].atom.ground
        if key in self.found or (not plain and any(frozenset([m]) in self.found for m in key)):
            return
        if any(_subsumes(other, literals) for other in self.general):
            return
        runner.check(clause, literals)
        for other in [*self.general] if plain else [tuple(one) for one in self.found]:
            if _subsumes(literals, other):
                del self.found[frozenset(other)]
                self.general = [one for one in self.general if set(one) != set(other)]
        if not plain:
            self.general.append(literals)
        rows = [literal.atom.args for literal in literals]
        if len(rows) > 1:
            rows.sort(key=str)
        answer = Answer(self.result.query.free, rows, self.words, partial(runner.proof, clause))
        self.found[key] = answer


def _waits_for_distinct(forms: list[ClauseForm]) -> bool:
    """Whether a rule has the condition x ≠ y, though no two things are said to differ."""
    every = [clause for form in forms for clause in form.clauses]
    if any(len(clause) == 1 and clause[0].is_equation for clause in every):
        return False
    tests = (m for clause in every if heads(clause) for m in clause if m.positive and m.is_equation)
    return any(all(side.is_variable for side in test.atom.args) for test in tests)


def _subsumes(general: Clause, special: Clause) -> bool:
    return len(general) <= len(special) and subsumption(general, special) is not None
