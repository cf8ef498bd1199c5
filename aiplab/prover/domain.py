"""Puzzles that list all their objects, as in ∀x (x = 1 ∨ x = 2 ∨ x = 3).

Superposition from such a clause applies to every term of every clause. It is far quicker to put
each object in for each variable, and to try the cases.
"""

from itertools import product

from aiplab.logic.arithmetic import is_arithmetic
from aiplab.logic.inference import instantiate
from aiplab.logic.proof import Line
from aiplab.logic.substitution import clause_variables
from aiplab.logic.syntax import Clause, Term

MAX_INSTANCES = 30_000


def _objects(clause: Clause) -> list[Term]:
    """Those that a clause says are all that there are; none if it says something else."""
    objects = []
    for literal in clause:
        if not (literal.positive and literal.is_equation):
            return []
        left, right = literal.atom.args
        if not ((left.is_variable and right.ground) or (right.is_variable and left.ground)):
            return []
        objects.append(right if left.is_variable else left)
    return objects if len(clause_variables(clause)) == 1 else []


def domain_clause(lines: list[Line]) -> Line | None:
    """The clause that lists the fewest objects, if grounding over them is affordable."""
    closures = [line for line in lines if _objects(line.clause)]
    if not closures:
        return None
    best = min(closures, key=lambda line: len(line.clause))
    total = sum(len(best.clause) ** len(clause_variables(line.clause)) for line in lines)
    return best if total <= MAX_INSTANCES else None


def _ground_terms(term: Term, found: dict[Term, None]) -> None:
    for argument in term.args:
        if argument not in found:
            if not is_arithmetic(argument.name):
                found[argument] = None
            _ground_terms(argument, found)


def ground(lines: list[Line]) -> list[Line]:
    """Every instance over the objects, and for each other term, that it is one of them."""
    closure = domain_clause(lines)
    assert closure is not None
    objects = _objects(closure.clause)
    instances: list[Line] = []
    for line in lines:
        names = clause_variables(line.clause)
        if not names:
            instances.append(line)
        elif line is not closure:
            for values in product(objects, repeat=len(names)):
                instances.append(instantiate(line, dict(zip(names, values, strict=True))))
    terms: dict[Term, None] = {}
    for line in instances:
        for literal in line.clause:
            _ground_terms(literal.atom, terms)
    name = clause_variables(closure.clause)[0]
    return instances + [instantiate(closure, {name: t}) for t in terms if t not in objects]
