"""The finite-model finder, after Paradox: size by size, ask a SAT solver for the tables."""

from collections.abc import Iterator
from typing import Any, Final, final

from mypy_extensions import i64

from aiplab.clock import pulse
from aiplab.logic.arithmetic import computes, evaluate_clause, is_arithmetic, is_value
from aiplab.logic.model import Model, Symbol, Table
from aiplab.logic.substitution import collect_symbols
from aiplab.logic.syntax import Clause
from aiplab.prover.flatten import EQUALITY, FlatClause, Flattener, Relation, Sort
from aiplab.prover.problem import Problem
from aiplab.prover.saturation import EXHAUSTED, RUNNING, SATURATED

MAX_LITERALS: Final = 30_000_000
_SMALL: Final = 4
_CLAUSE_WORK: Final = 20
_PROPAGATIONS: Final = 30_000


@final
class Finder:
    """With `named` constants, each is an object of its own, and few facts are made true."""

    def __init__(self, problem: Problem, named: list[str] | None = None) -> None:
        self.problem = problem
        self.named = named
        self.fixed = {name: i for i, name in enumerate(named or [])}
        self.values = dict.fromkeys(problem.values)
        self.status = RUNNING
        self.model: Model | None = None
        self.work: i64 = 0
        self.memory = 0
        # It derives no clauses.
        self.generated = 0
        self.solver: Any = None
        self.steps = self.search()

    def run(self, work: int) -> int:
        limit = self.work + work
        while self.status == RUNNING and self.work < limit:
            pulse()
            self.status = next(self.steps, EXHAUSTED)
        if self.status != RUNNING:
            self.close()
        return self.status

    def close(self) -> None:
        self.solver = None
        self.steps = iter([])

    def clauses(self) -> list[Clause] | None:
        """None if arithmetic is left in them, for which no finite model would do."""
        problem = self.problem
        clauses = [
            line.clause for line in (problem.needed if self.named is None else problem.lines)
        ]
        if not (problem.arithmetic or problem.values):
            return clauses
        worked = [clause for clause in map(evaluate_clause, clauses) if clause is not None]
        if self.named is not None:
            # A clause that holds without its arithmetic holds with it too.
            worked = [tuple([m for m in clause if not computes(m.atom)]) for clause in worked]
        names: dict[str, None] = {}
        for clause in worked:
            for literal in clause:
                collect_symbols(literal.atom, names)
        self.values.update({name: None for name in names if is_value(name)})
        return None if any(is_arithmetic(name) for name in names) else worked

    def search(self) -> Iterator[int]:
        from pysat.solvers import Glucose4

        clauses = self.clauses()
        if clauses is None:
            return
        if self.fixed:
            for name in self.values:
                self.fixed.setdefault(name, len(self.fixed))
        flat = Flattener(clauses, list(self.values), self.fixed)
        self.work += 300 * len(flat.clauses)
        sorts = _sorts(flat.everything(), flat.clauses)
        size = max(1, len(flat.values), len(self.fixed))
        largest = size + 3 if self.fixed else 1 << 30
        if not self.fixed and not any(sort.open for sort in sorts):
            largest = max([size, *[len(sort.constants) for sort in sorts]])
        # With neither functions nor equality, if there is a model, there is one of all the names.
        plain = largest < 1 << 30 and not self.fixed and not _has_equality(clauses)
        while size <= largest:
            if plain and size > _SMALL and _lay_out(flat, sorts, largest) < MAX_LITERALS // 2:
                size = largest
            literals = _lay_out(flat, sorts, size)
            if literals > MAX_LITERALS:
                return
            self.memory = 30 * literals
            self.solver = Glucose4()
            yield from self.encode(flat, sorts, plain and size == largest > _SMALL)
            solved, before = None, 0
            while solved is None:
                self.solver.prop_budget(_PROPAGATIONS + before // 8 % (8 * _PROPAGATIONS))
                solved = self.solver.solve_limited(expect_interrupt=True)
                after = self.solver.accum_stats()["propagations"]
                self.work += 1000 + 8 * (after - before)
                before = after
                if not solved:
                    yield RUNNING
            if solved:
                self.model = self.decode(size, flat)
                yield SATURATED
            size += 1

    def encode(self, flat: Flattener, sorts: list[Sort], distinct: bool) -> Iterator[int]:
        add = self.solver.add_clause
        for relation in flat.everything():
            if relation.is_function:
                size = relation.sorts[-1].root().size
                for cell in range(relation.base, relation.base + _product(relation.sorts), size):
                    self.exactly_one(cell, size)
                    yield RUNNING
        for i, value in enumerate(flat.values):
            add([value.base + i])
        for sort in [] if self.fixed else sorts:
            first = [value for value in flat.values if value.sorts[0].root() is sort]
            constants = first + [one for one in sort.constants if one not in first]
            self.break_symmetry(constants, sort.size)
            for i, constant in enumerate(constants if distinct else []):
                add([constant.base + i])
        for clause in flat.clauses:
            instances = _Instances(clause)
            while not instances.done:
                self.work += instances.emit(add)
                yield RUNNING

    def exactly_one(self, first: int, size: int) -> None:
        add = self.solver.add_clause
        add(list(range(first, first + size)))
        for one in range(first, first + size):
            for other in range(one + 1, first + size):
                add([-one, -other])
        self.work += _CLAUSE_WORK * (1 + size * (size - 1) // 2)

    def break_symmetry(self, constants: list[Relation], size: int) -> None:
        """Number the objects in the order in which the constants first name them."""
        add = self.solver.add_clause
        for i, constant in enumerate(constants[: 4 * size]):
            for element in range(1, size):
                earlier = [other.base + element - 1 for other in constants[element - 1 : i]]
                add([-constant.base - element, *earlier])
                self.work += _CLAUSE_WORK + len(earlier)

    def decode(self, size: int, flat: Flattener) -> Model:
        true: set[int] = set(self.solver.get_model())
        functions: dict[Symbol, Table] = {(c, 0): Table([], [e]) for c, e in self.fixed.items()}
        predicates: dict[Symbol, Table] = {}
        for relation in flat.relations.values():
            sizes = [sort.root().size for sort in relation.sorts]
            cells = range(relation.base, relation.base + _product(relation.sorts))
            if relation.is_function:
                values = [(cell - relation.base) % sizes[-1] for cell in cells if cell in true]
                functions[relation.name, len(sizes) - 1] = Table(sizes[:-1], values)
            else:
                values = [1 if cell in true else 0 for cell in cells]
                predicates[relation.name, len(sizes)] = Table(sizes, values)
        if self.named is None:
            for line in self.problem.lines:
                for literal in line.clause:
                    if self.problem.pure.get(literal.atom.name):
                        predicates[literal.atom.name, len(literal.atom.args)] = Table([], [1])
        return Model(size, functions, predicates)


def _sorts(relations: list[Relation], clauses: list[FlatClause]) -> list[Sort]:
    for relation in relations:
        if relation.is_function and len(relation.sorts) == 1:
            relation.sorts[0].root().constants.append(relation)
    found = [sort.root() for relation in relations for sort in relation.sorts]
    return list(dict.fromkeys(found + [sort.root() for clause in clauses for sort in clause.sorts]))


def _has_equality(clauses: list[Clause]) -> bool:
    return any(literal.is_equation for clause in clauses for literal in clause)


def _lay_out(flat: Flattener, sorts: list[Sort], size: int) -> int:
    """Size the sorts and number the SAT variables. Gives the number of literals to come."""
    for sort in sorts:
        bounded = not (sort.open or flat.fixed)
        sort.size = min(size, max(1, len(sort.constants))) if bounded else size
    cells = 1
    for relation in flat.everything():
        relation.base = cells
        cells += _product(relation.sorts)
    return size * cells + sum([_literal_count(clause) for clause in flat.clauses])


def _product(sorts: list[Sort]) -> int:
    product = 1
    for sort in sorts:
        product *= sort.root().size
    return product


def _literal_count(clause: FlatClause) -> int:
    return len(clause.literals) * _product([clause.sorts[arg] for arg in clause.variables()])


@final
class _Instances:
    """Counts through the values of a flat clause's variables, like an odometer."""

    def __init__(self, clause: FlatClause) -> None:
        variables = clause.variables()
        self.sizes = [clause.sorts[arg].root().size for arg in variables]
        self.values = [0] * len(variables)
        self.done = False
        plain = [one for one in clause.literals if one.relation is not EQUALITY]
        equations = [one for one in clause.literals if one.relation is EQUALITY]
        # A SAT literal is linear in the variables, as is the gap between an equation's sides.
        self.current: list[int] = []
        self.strides = [[0] * len(clause.literals) for _ in variables]
        self.count = len(plain)
        self.equal = [one.positive for one in equations]
        for k, literal in enumerate(plain + equations):
            stride = 1 if literal.positive else -1
            number = stride * literal.relation.base
            for i in range(len(literal.args) - 1, -1, -1):
                arg = literal.args[i]
                if arg >= 0:
                    self.strides[variables.index(arg)][k] += stride
                else:
                    number += stride * (-1 - arg)
                stride *= literal.relation.sorts[i].root().size if k < len(plain) else -1
            self.current.append(number)

    def emit(self, add: Any) -> int:
        """Hand some more instances to the solver, and return the work done."""
        work: i64 = 50
        current, values = self.current, self.values
        while work < 100_000:
            for k, equal in enumerate(self.equal):
                if (current[self.count + k] == 0) == equal:
                    break
            else:
                add(current[: self.count])
                work += _CLAUSE_WORK
            work += len(current)
            place = len(values) - 1
            while place >= 0 and values[place] + 1 == self.sizes[place]:
                self.move(place, -values[place])
                place -= 1
            if place < 0:
                self.done = True
                break
            self.move(place, 1)
        return work

    def move(self, place: int, distance: int) -> None:
        self.values[place] += distance
        for k, stride in enumerate(self.strides[place]):
            if stride:
                self.current[k] += distance * stride
