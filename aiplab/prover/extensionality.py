"""Goals that equate two sets, or the like: show that each is within the other.

An ordered search never starts from the x = y of `x ⊆ y ∧ y ⊆ x → x = y`, since it is the smallest
literal there. So that one step is taken beforehand, against each s ≠ t of the negated goal.
"""

from itertools import islice, product

from aiplab.logic.inference import resolve, standardise_apart
from aiplab.logic.proof import Line
from aiplab.logic.substitution import substitute
from aiplab.prover.problem import is_goal

_MAX_LITERALS = 4
_MAX_STEPS = 12


def _conclusion(line: Line) -> int | None:
    """The place of a clause's only equation, if that is x = y."""
    places = [i for i, literal in enumerate(line.clause) if literal.is_equation]
    if len(places) != 1 or not line.clause[places[0]].positive:
        return None
    x, y = line.clause[places[0]].atom.args
    return places[0] if x.is_variable and y.is_variable and x != y else None


def extensional_steps(lines: list[Line], symbols: set[str]) -> list[Line]:
    denials = [
        (line, i)
        for line in filter(is_goal, lines)
        for i, literal in enumerate(line.clause)
        if literal.is_equation and literal.atom.ground and not literal.positive
    ]
    short = [line for line in lines if 1 < len(line.clause) <= _MAX_LITERALS] if denials else []
    rules = [(line, j) for line in short if (j := _conclusion(line)) is not None]
    steps = []
    for (goal, i), (rule, j) in islice(product(denials, rules), _MAX_STEPS):
        apart = standardise_apart(goal.clause, rule.clause, symbols)
        names = [side.name for side in substitute(rule.clause[j].atom, apart).args]
        theta = dict(zip(names, goal.clause[i].atom.args, strict=True))
        steps.append(resolve(goal, i, rule, j, apart, theta))
    return steps
