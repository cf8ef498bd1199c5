"""Prepare clauses for the finite-model finder: infer sorts, flatten, and split.

A flat clause has only variables as arguments: P(f(x)) becomes f(x) ≠ y ∨ P(y). One with k
variables has nᵏ instances over n objects, so the aim throughout is few variables.
"""

from typing import Final, final

from aiplab.clock import pulse
from aiplab.logic.syntax import Clause, Literal, Term


@final
class Sort:
    """Argument places that must hold the same kind of thing. A union-find node."""

    def __init__(self) -> None:
        self.parent: Sort | None = None
        self.constants: list[Relation] = []
        # Whether its constants may not be enough: it has a function, or a clause such as x = A.
        self.open = False
        self.size = 0

    def root(self) -> "Sort":
        root = self
        while root.parent is not None:
            root = root.parent
        node = self
        while node.parent is not None:
            following = node.parent
            node.parent = root
            node = following
        return root

    def merge(self, other: "Sort") -> None:
        one, two = self.root(), other.root()
        if one is not two:
            two.parent = one
            one.open = one.open or two.open


@final
class Relation:
    """A predicate, or a function with its value as a last argument. A helper has no name."""

    def __init__(self, name: str, sorts: list[Sort], is_function: bool) -> None:
        self.name = name
        self.sorts = sorts
        self.is_function = is_function
        # Its first SAT variable.
        self.base = 0


EQUALITY: Final = Relation("=", [], False)


@final
class FlatLiteral:
    """An argument is a variable's number, or -1 - e for the fixed object e."""

    def __init__(self, positive: bool, relation: Relation, args: list[int]) -> None:
        self.positive = positive
        self.relation = relation
        self.args = args


@final
class FlatClause:
    def __init__(self, literals: list[FlatLiteral], sorts: list[Sort]) -> None:
        self.literals = literals
        # By variable number.
        self.sorts = sorts

    def variables(self) -> list[int]:
        return sorted({arg for literal in self.literals for arg in literal.args if arg >= 0})


@final
class Flattener:
    """`fixed` gives some constants their objects beforehand; there is then only one sort."""

    def __init__(self, clauses: list[Clause], values: list[str], fixed: dict[str, int]) -> None:
        self.fixed = fixed
        self.only_sort = Sort() if fixed else None
        self.relations: dict[tuple[str, int, bool], Relation] = {}
        self.helpers: list[Relation] = []
        self.ground_names: dict[Term, Relation] = {}
        self.clauses: list[FlatClause] = []
        self.values = [self.relation(Term(name), True) for name in values if name not in fixed]
        for value in self.values:
            self.values[0].sorts[0].merge(value.sorts[0])
        self.literals: list[FlatLiteral] = []
        self.sorts: list[Sort] = []
        self.numbers: dict[Term, int] = {}
        for clause in clauses:
            pulse()
            self.flatten(clause)

    def everything(self) -> list[Relation]:
        return [*self.relations.values(), *self.helpers]

    def new_sort(self) -> Sort:
        return self.only_sort or Sort()

    def relation(self, term: Term, is_function: bool) -> Relation:
        key = (term.name, len(term.args), is_function)
        if key not in self.relations:
            sorts = [self.new_sort() for _ in range(len(term.args) + is_function)]
            self.relations[key] = Relation(term.name, sorts, is_function)
            if is_function and term.args:
                sorts[-1].root().open = True
        return self.relations[key]

    def flatten(self, clause: Clause) -> None:
        self.literals, self.sorts, self.numbers = [], [], {}
        rest: list[Literal] = []
        for literal in clause:
            if literal.positive or not literal.is_equation or not self.identifies(literal.atom):
                rest.append(literal)
        equations: list[Term] = []
        for literal in rest:
            if not literal.is_equation:
                args = [self.argument(argument) for argument in literal.atom.args]
                self.add(literal.positive, self.relation(literal.atom, False), args)
            elif literal.positive:
                equations.append(literal.atom)
            else:
                self.equate(False, self.argument(literal.atom.args[0]), literal.atom.args[1])
        for equation in equations:
            s, t = equation.args
            if t.is_variable or t in self.numbers:
                s, t = t, s
            self.equate(True, self.argument(s), t)
            if s.is_variable or t.is_variable:
                self.sorts[self.numbers[s if s.is_variable else t]].root().open = True
        self.split(FlatClause(self.literals, self.sorts))

    def identifies(self, equation: Term) -> bool:
        """For s ≠ t, let one variable stand for both sides where that is possible."""
        s, t = equation.args
        if s.is_variable and s not in self.numbers:
            s, t = t, s
        number = self.argument(s)
        if t in self.numbers or t.name in self.fixed or t.is_variable:
            return False
        self.equate(False, number, t)
        return True

    def argument(self, term: Term) -> int:
        """The variable that stands for a term in this clause."""
        if not term.args and not term.is_variable and term.name in self.fixed:
            return -1 - self.fixed[term.name]
        if term not in self.numbers:
            number = len(self.sorts)
            self.sorts.append(self.new_sort())
            if not term.is_variable:
                self.equate(False, number, term)
            self.numbers[term] = number
        return self.numbers[term]

    def equate(self, positive: bool, number: int, term: Term) -> None:
        if term.is_variable or term in self.numbers or (not term.args and term.name in self.fixed):
            other = self.argument(term)
            if number >= 0 and other >= 0:
                self.sorts[number].merge(self.sorts[other])
            self.literals.append(FlatLiteral(positive, EQUALITY, [number, other]))
        elif term.ground and term.args and not self.fixed:
            self.add(positive, self.ground_name(term), [number])
        else:
            args = [self.argument(argument) for argument in term.args]
            self.add(positive, self.relation(term, True), [*args, number])

    def add(self, positive: bool, relation: Relation, args: list[int]) -> None:
        for i, arg in enumerate(args):
            if arg >= 0:
                relation.sorts[i].merge(self.sorts[arg])
        self.literals.append(FlatLiteral(positive, relation, args))

    def ground_name(self, term: Term) -> Relation:
        """A constant that equals a ground term, so that the term costs one variable."""
        if not term.args:
            return self.relation(term, True)
        if term not in self.ground_names:
            function = self.relation(term, True)
            name = Relation("", [function.sorts[-1]], True)
            parts = [self.ground_name(argument) for argument in term.args]
            literals = [FlatLiteral(True, function, list(range(len(parts) + 1)))]
            for i, part in enumerate([*parts, name]):
                function.sorts[i].merge(part.sorts[0])
                literals.append(FlatLiteral(False, part, [i]))
            self.clauses.append(FlatClause(literals, function.sorts))
            self.ground_names[term] = name
            self.helpers.append(name)
        return self.ground_names[term]

    def split(self, clause: FlatClause) -> None:
        """C[x, y] ∨ D[y, z] becomes C[x, y] ∨ S(y) and ¬S(y) ∨ D[y, z]."""
        while True:
            pulse()
            near: dict[int, set[int]] = {}
            for literal in clause.literals:
                own = [arg for arg in literal.args if arg >= 0]
                for arg in own:
                    near.setdefault(arg, set()).update(own)
            if len(near) <= 2:
                break
            inner = near[min([(len(group), arg) for arg, group in near.items()])[1]]
            if len(inner) == len(near):
                break
            inside: list[FlatLiteral] = []
            outside: list[FlatLiteral] = []
            for literal in clause.literals:
                within = all(arg < 0 or arg in inner for arg in literal.args)
                (inside if within else outside).append(literal)
            shared = sorted({arg for literal in outside for arg in literal.args if arg in inner})
            link = Relation("", [clause.sorts[arg] for arg in shared], False)
            self.helpers.append(link)
            self.clauses.append(
                FlatClause([*inside, FlatLiteral(True, link, shared)], clause.sorts)
            )
            clause = FlatClause([*outside, FlatLiteral(False, link, shared)], clause.sorts)
        self.clauses.append(clause)
