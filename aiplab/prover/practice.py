"""A refutation that a student makes step by step, with a check of each step and hints."""

from itertools import islice
from typing import NamedTuple

from aiplab.errors import InputError, LimitError
from aiplab.logic import proof as rules
from aiplab.logic.checker import check_proof, step_follows
from aiplab.logic.clause_form import clause_form
from aiplab.logic.marking import MAX_SHOWN, RULES, Mark, mark_step, outcomes, read_clause
from aiplab.logic.proof import Line, Proof, ancestry, next_number
from aiplab.logic.source import Statement
from aiplab.logic.substitution import clause_variables, renaming
from aiplab.logic.syntax import Clause
from aiplab.prover.explain import explain
from aiplab.prover.knowledge import KnowledgeBase
from aiplab.prover.problem import Problem, is_goal
from aiplab.prover.saturation import REFUTED, RUNNING, SATURATED, Search
from aiplab.prover.schedule import MAX_MEMORY, collector_paused
from aiplab.prover.shortest import WORK, shorten
from aiplab.prover.strategy import Strategy

_MAX_OUTCOMES = 200


class Hint(NamedTuple):
    rule: str
    parents: list[Line]
    clause: Clause
    # Steps to the empty clause, this one included.
    remaining: int


class Practice:
    """The clauses of a KB and its negated goal, and the `steps` made from them so far."""

    def __init__(self, kb: KnowledgeBase, goal: Statement) -> None:
        if goal.free:
            fix = f"Write exists {goal.free[0]} or forall {goal.free[0]}."
            raise InputError(f"the goal has the free variable {goal.free[0]}", goal.place, fix)
        self.goal = goal
        self.forms, names = kb.clause_forms(goal)
        self.negation = clause_form(goal, names.branch(), True)
        problem = Problem(self.forms, self.negation)
        self.inputs, self.symbols = problem.lines, problem.names
        # Facts such as 1 ≠ 2, which a hint brings in where the proof needs them.
        self.facts: list[Line] = []
        self.steps: list[Line] = []
        self._plan: Line | None = None

    @property
    def lines(self) -> list[Line]:
        return self.inputs + self.facts + self.steps

    @property
    def proof(self) -> Proof | None:
        """The finished and checked proof, without the steps that led nowhere."""
        empty = self.held(())
        if empty is None:
            return None
        proof = self.derivation(empty)
        check_proof(proof, self.inputs)
        return proof

    def derivation(self, conclusion: Line) -> Proof:
        """With the numbers that the student has seen, which a `Proof` would give anew."""
        ids = [line.id for line in self.steps]
        proof = Proof(conclusion, 0)
        for line, name in zip(self.steps, ids, strict=True):
            line.id = name
        return proof

    def line(self, name: str) -> Line:
        wanted = "C" + name.lstrip("Cc")
        for line in self.lines:
            if line.id == wanted:
                return line
        raise InputError(f"there is no clause {wanted}", fix="`list` shows the clauses.")

    def held(self, clause: Clause) -> Line | None:
        """The line that is this clause but for the names of its variables."""
        alike = (line for line in self.lines if len(line.clause) == len(clause))
        return next((line for line in alike if renaming(line.clause, clause) is not None), None)

    def results(self, parents: list[Line], rule: str) -> list[Line]:
        """What the parents give by this rule, or else by the first other one that applies."""
        for tried in sorted(RULES[len(parents)], key=lambda one: one != rule):
            found: list[Line] = []
            for line in islice(outcomes(tried, parents, self.symbols), _MAX_OUTCOMES):
                if all(renaming(line.clause, other.clause) is None for other in found):
                    found.append(line)
            if found:
                return found
        return []

    def mark(self, parents: list[Line], stated: str, rule: str) -> Mark:
        """With no result stated, the parents must give just one; if not, `gives` has the choice."""
        if stated:
            variables = [name for line in parents for name in clause_variables(line.clause)]
            clause = read_clause(stated, self.symbols, variables)
            return mark_step(parents, clause, self.symbols, rule)
        found = self.results(parents, rule)
        if len(found) > 1:
            return Mark(None, "", tuple(line.clause for line in found[:MAX_SHOWN]))
        if found and step_follows(found[0]):
            return Mark(found[0])
        return mark_step(parents, (), self.symbols, rule)

    def take(self, line: Line) -> list[Line]:
        """Add a marked step, after any factoring that was folded into it, and return those."""
        new = [one for one in ancestry(line) if not one.id]
        for number, one in enumerate(new, next_number(self.lines)):
            one.id = f"C{number}"
        self.steps += new
        return new

    def undo(self) -> Line:
        if not self.steps:
            raise InputError("you have made no step yet", fix="`done` ends the practice.")
        return self.steps.pop()

    def hint(self) -> Hint | None:
        """The next step of a short proof from all the clauses so far. None if there is no proof."""
        with collector_paused():
            found = self._search()
        if found is None:
            return None
        # The last plan stays unless this one is shorter, so that following hints always ends.
        plans = [plan for plan in (self._plan, found) if plan is not None]
        self._plan = min(plans, key=lambda plan: len(self._still_to_do(plan)))
        to_do = self._still_to_do(self._plan)
        parents = [self.held(one.clause) or self._admit(one) for one in to_do[0].parents]
        return Hint(to_do[0].rule, parents, to_do[0].clause, len(to_do))

    def _admit(self, fact: Line) -> Line:
        assert fact.rule == rules.ARITHMETIC
        line = Line(rules.ARITHMETIC, fact.clause)
        line.id = f"C{next_number(self.lines)}"
        self.facts.append(line)
        return line

    def _still_to_do(self, conclusion: Line) -> list[Line]:
        needed, to_do = {conclusion}, []
        for line in reversed(ancestry(conclusion)):
            if line in needed and line.parents and self.held(line.clause) is None:
                to_do.append(line)
                needed.update(line.parents)
        return to_do[::-1]

    def _search(self) -> Line | None:
        """The student's clauses count as given, so that their work is not asked for again."""
        problem = Problem(self.forms, self.negation)
        real: dict[Line, Line] = {}
        for step in self.steps:
            from_goal = any(is_goal(line) for line in ancestry(step))
            given = Line(rules.NEGATED_GOAL if from_goal else rules.GIVEN, step.clause)
            given.id, given.form = step.id, self.negation
            real[given] = step
        problem.lines = [*problem.lines, *real]
        problem.pure = {}
        problem.needed = problem.without_pure(problem.lines)
        problem.next_number = next_number(self.lines)
        # No splitting, which would bring in cases that the student cannot make.
        search = Search(problem, Strategy(), problem.needed)
        while search.run(WORK) == RUNNING and search.memory < MAX_MEMORY:
            pass
        if search.status == SATURATED and not problem.arithmetic:
            return None
        if search.status != REFUTED:
            raise LimitError("no proof was found within the limits, so there is no hint")
        proof = shorten(problem, explain(search))
        # Should a step be undone later, the plan must still know how it was made.
        for line in proof.steps:
            line.parents = tuple(real.get(parent, parent) for parent in line.parents)
        return proof.conclusion
