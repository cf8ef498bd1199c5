"""Which facts a goal can need, so that a forward search may leave out the rest.

Backward search never ends on left recursion, and forward search derives everything. As with magic
sets, we pass the goal's constants down through the rules. Only a set of values is kept for each
argument, so this derives nothing, and errs on the side of too many facts.

A rule with several heads counts as one rule for each, and its tests are ignored. A model of the
facts in demand, with unique names, then grows into one of them all: make true every other atom that
these looser rules give.
"""

from collections.abc import Callable, Iterable

from aiplab.clock import pulse
from aiplab.logic.arithmetic import COMPARISONS, OPERATORS
from aiplab.logic.clause_form import ClauseForm
from aiplab.logic.syntax import Clause, Term
from aiplab.prover.signature import ANSWER

MAX_EFFORT = 20_000_000
_UNBOUND = -1

# The facts that unify with an atom, and perhaps others.
Lookup = Callable[[Term], Iterable[ClauseForm]]


def is_test(atom: Term) -> bool:
    """An equation or a comparison, which no fact decides."""
    return atom.name == "=" or atom.name in COMPARISONS


def _body(clause: Clause) -> list[Term]:
    return [m.atom for m in clause if not m.positive and not is_test(m.atom)]


def heads(clause: Clause) -> list[Term]:
    """The atoms of its positive literals that are not built in."""
    return [m.atom for m in clause if m.positive and m.atom.name != ANSWER and not is_test(m.atom)]


def _is_sum(term: Term, bound: set[Term]) -> bool:
    if term.args:
        return term.name in OPERATORS and all(_is_sum(one, bound) for one in term.args)
    return term in bound or not term.is_variable


def is_datalog(clause: Clause) -> bool:
    """Its body binds every variable of its heads and tests, and only tests hold arithmetic."""
    atoms = [literal.atom for literal in clause]
    if any(argument.args for atom in atoms if not is_test(atom) for argument in atom.args):
        return False
    bound = {argument for atom in _body(clause) for argument in atom.args}
    others = [*heads(clause), *filter(is_test, atoms)]
    return all(_is_sum(argument, bound) for atom in others for argument in atom.args)


class _Call:
    """A predicate, called with values for the argument at `place`."""

    def __init__(self, name: str, arity: int, place: int) -> None:
        self.name = name
        self.place = place
        self.asked: set[str] = set()
        self.looked_up: set[str] = set()
        # What each argument may be in a true answer.
        self.values: list[set[str]] = [set() for _ in range(arity)]

    @property
    def size(self) -> int:
        return 1 + len(self.asked) + sum(map(len, self.values))


class Demand:
    def __init__(self, rules: list[Clause], lookup: Lookup) -> None:
        self.rules: dict[tuple[str, int], list[tuple[Term, list[Term]]]] = {}
        for clause in rules:
            for head in heads(clause):
                self.rules.setdefault((head.name, len(head.args)), []).append((head, _body(clause)))
        self.lookup = lookup
        self.calls: dict[tuple[str, int, int], _Call] = {}
        self.facts: set[ClauseForm] = set()

    def needed(self, goals: list[Clause], most: int) -> set[ClauseForm] | None:
        """None if there are more than `most`, or finding them takes too long."""
        size, effort = -1, 0
        while size < (size := sum(call.size for call in self.calls.values())):
            effort += size + 100 * len(self.calls)
            if effort > MAX_EFFORT or len(self.facts) > most:
                return None
            for goal in goals:
                self.solve(_body(goal), {})
            for call in list(self.calls.values()):
                pulse()
                self.fetch(call)
                self.expand(call)
        return self.facts

    def fetch(self, call: _Call) -> None:
        for name in call.asked - call.looked_up:
            places = range(len(call.values))
            pattern = Term(call.name, tuple([Term(name, (), i != call.place) for i in places]))
            for form in self.lookup(pattern):
                self.facts.add(form)
                for values, argument in zip(
                    call.values, form.clauses[0][0].atom.args, strict=False
                ):
                    values.add(argument.name)
        call.looked_up |= call.asked

    def expand(self, call: _Call) -> None:
        for head, body in self.rules.get((call.name, len(call.values)), []):
            bound: dict[Term, set[str]] = {}
            if call.place != _UNBOUND:
                argument = head.args[call.place]
                if not argument.is_variable and argument.name not in call.asked:
                    continue
                bound[argument] = call.asked if argument.is_variable else {argument.name}
            self.solve(body, bound)
            for values, argument in zip(call.values, head.args, strict=True):
                values |= bound[argument] if argument.is_variable else {argument.name}

    def solve(self, body: list[Term], bound: dict[Term, set[str]]) -> None:
        """Call each condition, those with a known argument first, and narrow the variables."""

        def place(atom: Term) -> int:
            known = (i for i, one in enumerate(atom.args) if one in bound or not one.is_variable)
            return next(known, _UNBOUND)

        waiting = body.copy()
        while waiting:
            atom = next((one for one in waiting if place(one) != _UNBOUND), waiting[0])
            waiting.remove(atom)
            key = (atom.name, len(atom.args), place(atom))
            call = self.calls.setdefault(key, _Call(*key))
            given = Term("any") if call.place == _UNBOUND else atom.args[call.place]
            call.asked |= bound[given] if given.is_variable else {given.name}
            for values, argument in zip(call.values, atom.args, strict=True):
                if argument.is_variable:
                    bound[argument] = bound.get(argument, values) & values
