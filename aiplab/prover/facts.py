"""Backward search that takes a large KB's facts from an index, only as its subgoals call for them.

The index outlives `tell` and `retract`, so a goal costs little more than the facts that it touches.
"""

from aiplab.logic.arithmetic import is_arithmetic
from aiplab.logic.clause_form import ClauseForm
from aiplab.logic.proof import GIVEN, NEGATED_GOAL, Line, next_number, number_clauses
from aiplab.logic.syntax import Clause, Term
from aiplab.prover.problem import Problem
from aiplab.prover.saturation import RUNNING, Search
from aiplab.prover.signature import ANSWER
from aiplab.prover.strategy import Strategy

# SLD resolution with subsumption: each step resolves one literal of a descendant of the goal.
BACKWARD = Strategy(support=True, selection="specific", queues=(("age", 1), ("size", 2)))


def heads(clause: Clause) -> int:
    """How many of its literals are positive, and not built in."""
    names = [literal.atom.name for literal in clause if literal.positive]
    return sum(name not in ("=", ANSWER) and not is_arithmetic(name) for name in names)


def backward_search(problem: Problem, strategy: Strategy, support: set[Line]) -> Search:
    """A search with its inputs loaded, in which every step has a parent from the support."""
    rules = [line.rule for line in problem.lines]
    # The engine takes the lines of the negated goal as its support.
    for line in problem.lines:
        line.rule = NEGATED_GOAL if line in support else GIVEN
    try:
        search = Search(problem, strategy, problem.lines)
        # A subgoal meets the head of any rule, whether or not that is its greatest literal.
        search.rules.ordered = search.subsumption.cuts = False
        while search.loaded < len(search.inputs) and search.status == RUNNING:
            search.step()
    finally:
        for line, rule in zip(problem.lines, rules, strict=True):
            line.rule = rule
    return search


class FactIndex:
    """Facts whose arguments are names. Nothing is ever removed: a reader skips what it lacks."""

    def __init__(self) -> None:
        self.facts: set[ClauseForm] = set()
        self.by_predicate: dict[str, list[ClauseForm]] = {}
        self.by_argument: dict[tuple[str, int], dict[str, list[ClauseForm]]] = {}

    def others(self, forms: list[ClauseForm]) -> list[ClauseForm]:
        """Take in the new facts, and return the statements that are no facts."""
        return [form for form in forms if form not in self.facts and not self.add(form)]

    def add(self, form: ClauseForm) -> bool:
        if len(form.clauses) != 1 or len(form.clauses[0]) != 1 or form.skolems:
            return False
        literal = form.clauses[0][0]
        atom = literal.atom
        if not (literal.positive and atom.ground and atom.size == len(atom.args) + 1):
            return False
        if literal.is_equation or is_arithmetic(atom.name):
            return False
        self.facts.add(form)
        self.by_predicate.setdefault(atom.name, []).append(form)
        return True

    def matching(self, atom: Term) -> list[ClauseForm]:
        """At least the facts that unify with an atom."""
        best = self.by_predicate.get(atom.name, [])
        for place, argument in enumerate(atom.args):
            if best and not argument.is_variable:
                best = min(best, self.column(atom.name, place).get(argument.name, []), key=len)
        return best

    def column(self, name: str, place: int) -> dict[str, list[ClauseForm]]:
        """Built on first use, and brought up to date on later ones. "" lists what it covers."""
        column = self.by_argument.setdefault((name, place), {"": []})
        new = self.by_predicate[name][len(column[""]) :]
        column[""] += new
        for form in new:
            for argument in form.clauses[0][0].atom.args[place : place + 1]:
                column.setdefault(argument.name, []).append(form)
        return column


class Backward:
    """A search whose set of support is the clauses with no head.

    The other clauses hold where every fact is true, so on Horn clauses it misses nothing.
    """

    def __init__(
        self, forms: list[ClauseForm], goal: ClauseForm | None, index: FactIndex,
        consistent: bool = False,
    ) -> None:  # fmt: skip
        """A KB that is known to be `consistent` can often keep its own clauses out of the support."""
        self.index = index
        self.lines = number_clauses(forms, goal)
        problem = Problem(index.others(forms), goal)
        kept = set(problem.forms)
        own = [line for line in self.lines if line.form in kept]
        self.waiting = {line.form: line for line in self.lines if line.form not in kept}
        problem.lines = problem.needed = own
        problem.next_number = next_number(self.lines)
        problem.names.update(index.by_predicate)
        aside = consistent and not any(heads(one) for one in (goal.clauses if goal else []))
        headless = [line for line in own if not heads(line.clause)]
        support = {line for line in headless if line.form is goal or not aside}
        self.search = search = backward_search(problem, BACKWARD, support)
        builtin = problem.arithmetic or "=" in problem.names
        search.complete = not builtin and all(heads(line.clause) <= 1 for line in own)
        self.asked: set[int] = set()

    def run(self, work: int) -> int:
        """As `Search.run`."""
        search = self.search
        if not self.waiting:
            return search.run(work)
        limit, answers = search.work + work, len(search.answers)
        while search.status == RUNNING and search.work < limit and len(search.answers) == answers:
            given = search.step()
            if given is None:
                continue
            subgoals = [given.literals[i] for i in given.eligible if given.literals[i].head & 1]
            if sum([self.fetch(one.atom) for one in search.signature.decode(subgoals)]):
                for clause in search.rules.infer(given):
                    if search.status == RUNNING:
                        search.tick()
                        search.receive(clause)
        return search.status

    def fetch(self, atom: Term) -> bool:
        """Load the facts that a subgoal may need. True if any was new."""
        forms = self.index.matching(atom)
        if not forms or id(forms) in self.asked:
            return False
        self.asked.add(id(forms))
        lines = [self.waiting.pop(form) for form in forms if form in self.waiting]
        for line in lines:
            assert line.form
            self.search.problem.names.update(line.form.symbols)
            self.search.tick()
            self.search.load(line)
        return bool(lines)
