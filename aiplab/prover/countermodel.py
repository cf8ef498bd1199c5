"""A model in the user's own names."""

from itertools import count, product
from typing import Any, NamedTuple

from aiplab.logic.arithmetic import is_arithmetic
from aiplab.logic.model import Model, Symbol
from aiplab.logic.substitution import collect_atoms
from aiplab.logic.syntax import Term
from aiplab.prover.finder import Finder
from aiplab.prover.problem import Problem
from aiplab.prover.schedule import checked, outcome

MAX_NAMED = 24
MAX_CELLS = 200_000
_WORK = 4_000_000


class Interpretation(NamedTuple):
    """A finite world. Each fact that `predicates` does not list is false."""

    objects: list[str]
    constants: dict[str, str]
    functions: dict[str, dict[tuple[str, ...], str]]
    predicates: dict[str, list[tuple[str, ...]]]

    def to_json(self) -> dict[str, Any]:
        return {
            "objects": self.objects,
            "constants": self.constants,
            "functions": {
                name: [[*arguments, value] for arguments, value in table.items()]
                for name, table in self.functions.items()
            },
            "predicates": {name: list(map(list, rows)) for name, rows in self.predicates.items()},
        }


def vocabulary(problem: Problem) -> tuple[list[Symbol], list[Symbol]]:
    """The user's functions, constants among them, and predicates."""
    atoms: list[Term] = []
    for formula in problem.formulas:
        collect_atoms(formula, atoms)
    functions: dict[Symbol, None] = {}
    pending = [argument for atom in reversed(atoms) for argument in reversed(atom.args)]
    while pending:
        term = pending.pop()
        if not term.is_variable and not is_arithmetic(term.name):
            functions[term.name, len(term.args)] = None
            pending.extend(reversed(term.args))
    names = [(a.name, len(a.args)) for a in atoms if a.name != "=" and not is_arithmetic(a.name)]
    return list(functions), list(dict.fromkeys(names))


def readable_model(
    problem: Problem, known: Model | None = None, search: bool = True
) -> Interpretation | None:
    """A checked model of a satisfiable problem, if a small one turns up quickly.

    In the smallest model Ava is often the watermelon, so first try one object for each name,
    and for each thing that is said to exist.
    """
    if known is None and len(problem.lines) > MAX_CELLS // 10:
        return None
    functions, predicates = vocabulary(problem)
    constants = [name for name, arity in functions if arity == 0]
    witnesses = [t.name for form in problem.forms for _, t in form.skolems if not t.args]
    choices = [constants] if search and len(constants) <= MAX_NAMED else []
    if search and witnesses and len(constants + witnesses) <= MAX_NAMED // 3:
        choices.insert(0, constants + witnesses)
    model = next(filter(None, (_find(problem, named, _WORK) for named in choices)), None)
    if model is None and choices and _equations(problem):
        model = _fewest_merged(problem, constants)
    known = model or known or _find(problem, None, _WORK)
    return None if known is None else interpret(known, functions, predicates)


def _find(problem: Problem, named: list[str] | None, work: int) -> Model | None:
    finder = Finder(problem, named)
    finder.run(work)
    finder.close()
    return checked(problem, outcome(finder)).model


def _fewest_merged(problem: Problem, constants: list[str]) -> Model | None:
    """Give each name in turn an object of its own, if there is still a model then."""
    named: list[str] = []
    best = None
    for name in constants:
        if model := _find(problem, [*named, name], _WORK // len(constants)):
            named.append(name)
            best = model
    return best


def _equations(problem: Problem) -> list[Term]:
    return [m.atom for line in problem.lines for m in line.clause if m.positive and m.is_equation]


def merged_names(problem: Problem, world: Interpretation | None) -> list[str]:
    """A note, if the world gives one object two names that no equation mentions."""
    if world is None or len(world.constants) > MAX_NAMED:
        return []
    equated = {side.name for atom in _equations(problem) for side in atom.args}
    for name, other in world.constants.items():
        if name != other and equated and equated.isdisjoint([name, other]):
            return [
                f"{other} and {name} may be one object. If they are not, add "
                f"distinct({other}, {name})."
            ]
    return []


def interpret(
    model: Model, functions: list[Symbol], predicates: list[Symbol]
) -> Interpretation | None:
    """None if the tables are too large to write out."""
    if sum(model.size**arity for _, arity in functions + predicates) > MAX_CELLS:
        return None
    taken = {name for name, _ in functions + predicates}
    spare = (name for n in count(1) if (name := f"object{n}") not in taken)
    constants = {name: model.function((name, 0)).at(()) for name, arity in functions if not arity}
    first = {element: name for name, element in reversed(constants.items())}
    objects = [first.get(element) or next(spare) for element in range(model.size)]
    result = Interpretation(objects, {name: objects[e] for name, e in constants.items()}, {}, {})
    for name, arity in functions:
        if arity:
            table = model.function((name, arity))
            result.functions.setdefault(name, {}).update(
                (tuple([objects[e] for e in row]), objects[table.at(row)])
                for row in product(range(model.size), repeat=arity)
            )
    for name, arity in predicates:
        table = model.predicate((name, arity))
        rows = product(range(model.size), repeat=arity) if 1 in table.values else ()
        true = [tuple([objects[e] for e in row]) for row in rows if table.at(row)]
        result.predicates.setdefault(name, []).extend(true)
    return result
