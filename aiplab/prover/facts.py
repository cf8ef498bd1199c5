"""Backward search that takes a large KB's facts from an index, only as its subgoals call for them.

The index outlives `tell` and `retract`, so a goal costs little more than the facts that it touches.
"""

from aiplab.logic.arithmetic import computes, is_arithmetic
from aiplab.logic.clause_form import ClauseForm
from aiplab.logic.proof import Line, next_number, number_clauses
from aiplab.logic.syntax import Clause, Term
from aiplab.prover import demand
from aiplab.prover.problem import Problem
from aiplab.prover.saturation import RUNNING, Search
from aiplab.prover.strategy import BACKWARD, Strategy


def heads(clause: Clause) -> int:
    """How many of its literals are positive, and not built in."""
    return len(demand.heads(clause))


def backward_search(problem: Problem, strategy: Strategy, support: set[Line]) -> Search:
    """A search with its inputs loaded, in which every step has a parent from the support."""
    search = Search(problem, strategy, problem.lines, support)
    search.subsumption.cuts = False  # or rules would shorten each other
    while search.loaded < len(search.inputs) and search.status == RUNNING:
        search.step()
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


def _reached(start: list[Line], lines: list[Line]) -> list[Line]:
    """The start, the clauses that conclude one of its conditions, and so on."""
    concluding: dict[str, list[Line]] = {}
    for line in lines:
        for name in {atom.name for atom in demand.heads(line.clause)}:
            concluding.setdefault(name, []).append(line)
    found, seen = start.copy(), set(start)
    for line in found:
        for literal in line.clause:
            new = [] if literal.positive else concluding.pop(literal.atom.name, [])
            found += [one for one in new if one not in seen]
            seen.update(new)
    return found


class Backward:
    """A search whose set of support is the clauses with no head.

    The other clauses hold where every fact is true, so on Horn clauses it misses nothing.
    """

    def __init__(
        self, forms: list[ClauseForm], goal: ClauseForm | None, index: FactIndex,
        consistent: bool = False,
    ) -> None:  # fmt: skip
        """A KB that is taken to be `consistent` can often stay out of the support."""
        self.index = index
        self.lines = number_clauses(forms, goal)
        problem = Problem(index.others(forms), goal)
        kept = set(problem.forms)
        own = [line for line in self.lines if line.form in kept]
        self.facts = {line.form: line for line in self.lines if line.form not in kept}
        self.loaded: set[Line] = set()
        problem.lines = problem.needed = own
        problem.next_number = next_number(self.lines)
        problem.names.update(index.by_predicate)
        aside = consistent and not any(heads(one) for one in (goal.clauses if goal else []))
        headless = [line for line in own if not heads(line.clause)]
        support = {line for line in headless if line.form is goal or not aside}
        strategy = BACKWARD._replace(bind_eagerly=problem.arithmetic)
        self.search = search = backward_search(problem, strategy, support)
        self.support = [line for line in headless if line in support]
        self.relevant = _reached(self.support, own)
        reached = [line.clause for line in _reached(headless, own)]
        one_head = all(heads(line.clause) <= 1 for line in self.relevant)
        self.horn = one_head and not any(
            literal.is_equation or computes(literal.atom) for one in reached for literal in one
        )
        # As in Prolog, a condition may test or compute: the search notes any that it cannot. But
        # a clause that only the constraints set aside reach could make two names equal unseen.
        unseen = _reached([line for line in headless if line not in support], own)
        search.complete = (
            one_head
            and not any(m.positive and m.is_equation for line in unseen for m in line.clause)
            and not any(computes(atom) for clause in reached for atom in demand.heads(clause))
        )
        self.asked: set[int] = set()

    def run(self, work: int) -> int:
        """As `Search.run`."""
        search = self.search
        if not self.facts:
            return search.run(work)
        limit, answers = search.work + work, len(search.answers)
        while search.status == RUNNING and search.work < limit and len(search.answers) == answers:
            given = search.step()
            if given is None:
                continue
            subgoals = [given.literals[i] for i in given.eligible if given.literals[i].head & 1]
            if sum([self.fetch(one.atom) for one in search.signature.decode(subgoals)]):
                search.infer(given)
        return search.status

    def needed(self, roots: list[Line], rules: list[Line]) -> set[ClauseForm] | None:
        """The facts that these clauses can call for, if those are few."""
        clauses = [line.clause for line in rules]
        if not (self.facts and all(map(demand.is_datalog, clauses))):
            return None

        def lookup(atom: Term) -> list[ClauseForm]:
            return [form for form in self.index.matching(atom) if form in self.facts]

        goals = [line.clause for line in roots]
        return demand.Demand(clauses, lookup).needed(goals, len(self.facts) // 2)

    def in_demand(self) -> list[ClauseForm] | None:
        """The KB's rules, and the facts that the goal or a constraint can call for."""
        whole = self.search.problem
        roots = [line for line in whole.lines if not heads(line.clause)]
        needed = self.needed(roots, _reached(roots, whole.lines))
        if needed is None:
            return None
        rules = [form for form in whole.forms if form is not whole.goal]
        return rules + [form for form in self.facts if form in needed]

    def forward(self) -> Search | None:
        """A forward search that misses nothing, on just the facts in demand, if those are few."""
        needed = self.needed(self.support, self.relevant) if self.horn else None
        if needed is None:
            return None
        whole = self.search.problem
        problem = Problem([*whole.forms, *needed])
        problem.lines, problem.next_number = self.lines, whole.next_number
        problem.needed = self.relevant + [m for form, m in self.facts.items() if form in needed]
        return Search(problem, Strategy())

    def fetch(self, atom: Term) -> bool:
        """Load the facts that a subgoal may need. True if any was new."""
        forms = self.index.matching(atom)
        if not forms or id(forms) in self.asked:
            return False
        self.asked.add(id(forms))
        lines = [self.facts[form] for form in forms if form in self.facts]
        lines = [line for line in lines if line not in self.loaded]
        self.loaded.update(lines)
        for line in lines:
            assert line.form
            self.search.problem.names.update(line.form.symbols)
            self.search.tick()
            self.search.load(line)
        return bool(lines)
