"""Whether a clause that a proof assumes is one that the problem gives.

The writer may choose the Skolem names. Each is read as one of ours, applied to some of its
arguments, and keeps that meaning for the whole proof; so a refutation of their clauses is a
refutation of ours.
"""

from collections.abc import Iterator
from itertools import islice, permutations, product
from typing import NamedTuple

from aiplab.clock import pulse
from aiplab.logic.arithmetic import is_value
from aiplab.logic.proof import Line
from aiplab.logic.substitution import renaming, subsumption
from aiplab.logic.syntax import Clause, Literal, Term, clause_of, looks_like_variable

_MAX_READINGS = 5000


class Meaning(NamedTuple):
    """Our name, and the places of its arguments among theirs."""

    name: str
    places: tuple[int, ...]
    arity: int


def _shape(clause: Clause) -> frozenset[tuple[bool, int]]:
    return frozenset((literal.positive, len(literal.atom.args)) for literal in clause)


def _parts(clause: Clause) -> Iterator[Term]:
    pending = [literal.atom for literal in clause]
    while pending:
        yield (term := pending.pop())
        pending.extend(term.args)


def _translate(term: Term, meanings: dict[str, Meaning | None]) -> Term:
    args = tuple([_translate(argument, meanings) for argument in term.args])
    meaning = meanings.get(term.name)
    if meaning is None or meaning.arity != len(args):
        return Term(term.name, args, term.is_variable)
    return Term(meaning.name, tuple([args[i] for i in meaning.places]))


def translate(clause: Clause, meanings: dict[str, Meaning | None]) -> Clause:
    return clause_of([Literal(one.positive, _translate(one.atom, meanings)) for one in clause])


class Premises:
    def __init__(self, inputs: list[Line], written: set[str]) -> None:
        """`written` are the names in the KB and the goal as their author wrote them."""
        self.inputs = inputs
        self.written = written | {"="}
        self.meanings: dict[str, Meaning | None] = {}
        # Inputs by the written names that they hold.
        self.by_names: dict[frozenset[str], list[Line]] = {}
        for line in inputs:
            self.by_names.setdefault(self.names(line.clause), []).append(line)

    def names(self, clause: Clause) -> frozenset[str]:
        return frozenset(term.name for term in _parts(clause) if term.name in self.written)

    def source(self, clause: Clause, number: str) -> tuple[Line, Clause] | None:
        """The input that a clause is, and the clause with any new Skolem constant made one."""
        new: dict[str, Term] = {}
        for term in _parts(clause):
            known = self.meanings.get(term.name)
            if known is not None and known.arity != len(term.args):
                return None
            is_new = term.name not in self.written and known is None
            if is_new and len(new.setdefault(term.name, term).args) != len(term.args):
                return None
        alike = self.by_names.get(self.names(clause), [])
        for line in sorted(alike, key=lambda line: line.id != number):
            if len(line.clause) != len(clause) or _shape(line.clause) != _shape(clause):
                continue
            ours = {
                term.name: len(term.args)
                for term in _parts(line.clause)
                if not term.is_variable and term.name not in self.written
            }
            choices = [self.choices(term, ours) for term in new.values()]
            for reading in islice(product(*choices), _MAX_READINGS):
                pulse()
                chosen = {name: one for name, one in zip(new, reading, strict=True) if one}
                if renaming(translate(clause, self.meanings | chosen), line.clause) is not None:
                    self.meanings |= chosen
                    fixed = {n: Meaning(n, (), 0) for n, one in chosen.items() if not one.arity}
                    return line, translate(clause, dict(fixed))
        return None

    def choices(self, term: Term, ours: dict[str, int]) -> list[Meaning | None]:
        """What a new name could stand for. None leaves a variable a variable."""
        found: list[Meaning | None] = [None] if term.is_variable else []
        if is_value(term.name) or (term.is_variable and looks_like_variable(term.name)):
            return found
        arity = len(term.args)
        for name in sorted(ours, key=lambda name: name != term.name):
            orders = islice(permutations(range(arity), ours[name]), 24)
            found += [Meaning(name, places, arity) for places in orders]
        return found

    def in_their_names(self, clause: Clause) -> Clause:
        """One of our clauses, for a proof that cites it without writing it out."""
        back: dict[str, Meaning | None] = {
            one.name: Meaning(name, tuple(map(one.places.index, range(one.arity))), one.arity)
            for name, one in self.meanings.items()
            if one and len(one.places) == one.arity
        }
        return translate(clause, back)

    def nearest(self, clause: Clause) -> tuple[str, Line | None]:
        """Why an assumed clause is not given, and the input that is most like it."""
        signs = {(literal.positive, literal.atom.name) for literal in clause}
        names = self.names(clause)

        def likeness(line: Line) -> tuple[int, int]:
            own = {(literal.positive, literal.atom.name) for literal in line.clause}
            return -len(names ^ self.names(line.clause)), -len(signs ^ own)

        for line in self.inputs:
            if subsumption(line.clause, clause) is not None:
                return "it is only a special case of a given clause, so use that one", line
        heads = {name for _, name in signs}
        near = [line for line in self.inputs if any(one.atom.name in heads for one in line.clause)]
        return "", max(near, key=likeness, default=None)
