"""The search's clauses. Each keeps only its rule and parents: `explain.py` recovers the rest."""

from typing import Final, final

from mypy_extensions import i64

from aiplab.logic.proof import Line
from aiplab.prover.terms import EQUAL, UNEQUAL, Term

# Rules.
INPUT: Final = 0
CASE: Final = 1
COPY: Final = 2
RESOLUTION: Final = 3
FACTORING: Final = 4
SUPERPOSITION: Final = 5
REFLEXIVITY: Final = 6
EQUALITY_FACTORING: Final = 7
EVALUATION: Final = 8
REWRITING: Final = 9
# Subsumption resolution: the second parent cuts one literal out of the first.
CUT: Final = 10

# States.
NEW: Final = 0
PASSIVE: Final = 1
ACTIVE: Final = 2
# Redundant in the cases now being tried, but needed again in others.
FROZEN: Final = 3
DEAD: Final = 4


@final
class Rewrite:
    def __init__(self, old: Term, new: Term, equation: "Clause") -> None:
        self.old = old
        self.new = new
        self.equation = equation


_NO_INDEXES: Final[list[int]] = []


@final
class Clause:
    def __init__(
        self, literals: list[Term], rule: i64, first: "Clause | None", second: "Clause | None"
    ) -> None:
        self.literals = literals
        self.rule = rule
        self.first = first
        self.second = second
        self.state: i64 = NEW
        # The cases under which it holds, as sorted SAT literals, and when it was made.
        self.assumptions: tuple[int, ...] = ()
        self.epoch: i64 = 0
        self.from_goal = False
        # The length of the longest chain of inferences behind it.
        self.level: i64 = 0
        # The parents of the inference that it is the simplified result of.
        self.mother: Clause | None = None
        self.father: Clause | None = None
        self.line: Line | None = None
        self.rewrites: list[Rewrite] | None = None
        # For shortest proofs: a bit for each step behind it, and their number.
        self.ancestors: int = 0
        self.steps: i64 = 0
        # Set by `measure`.
        self.size: i64 = 0
        self.symbols: i64 = 0
        self.heads: i64 = 0
        # Set once it is chosen: the literals that inferences may use.
        self.eligible = _NO_INDEXES
        self.selected = False
        self.seen_at: i64 = 0

    def measure(self) -> None:
        self.size = self.symbols = self.heads = 0
        one: i64 = 1
        for literal in self.literals:
            self.size += literal.size
            self.symbols |= literal.symbols
            self.heads |= one << (literal.head % 62)

    def inherit(self, parent: "Clause") -> None:
        self.from_goal = self.from_goal or parent.from_goal
        if parent.assumptions:
            self.assumptions = union(self.assumptions, parent.assumptions)


def union(these: tuple[int, ...], those: tuple[int, ...]) -> tuple[int, ...]:
    if includes(these, those):
        return these
    if includes(those, these):
        return those
    merged: list[int] = []
    i = 0
    for one in these:
        while i < len(those) and those[i] <= one:
            if those[i] < one:
                merged.append(those[i])
            i += 1
        merged.append(one)
    while i < len(those):
        merged.append(those[i])
        i += 1
    return tuple(merged)


def includes(these: tuple[int, ...], those: tuple[int, ...]) -> bool:
    i = 0
    for one in these:
        if i < len(those) and those[i] == one:
            i += 1
    return i == len(those)


def simplified(clause: Clause, literals: list[Term], rule: i64, by: Clause | None) -> Clause:
    """What replaces a clause."""
    made = Clause(literals, rule, clause, by)
    made.assumptions = clause.assumptions
    made.from_goal = clause.from_goal
    made.level = clause.level
    made.ancestors = clause.ancestors
    made.steps = clause.steps + 1
    if by is not None:
        made.inherit(by)
    return made


def add_literal(literals: list[Term], literal: Term) -> bool:
    """Add a literal unless it is there. False if it makes the clause a tautology."""
    if literal.head == EQUAL and literal.args[0] is literal.args[1]:
        return False
    for other in literals:
        if other is literal:
            return True
        if other.head == literal.head ^ 1 and other.size == literal.size:
            i: i64 = 0
            while i < literal.arity and other.args[i] is literal.args[i]:
                i += 1
            if i == literal.arity:
                return False
    literals.append(literal)
    return True


def distinct_literals(literals: list[Term]) -> list[Term] | None:
    """Each literal once, or None for a tautology."""
    result: list[Term] = []
    for literal in literals:
        if not add_literal(result, literal):
            return None
    return result


def without(literals: list[Term], index: i64) -> list[Term]:
    rest = literals.copy()
    del rest[index]
    return rest


def is_equation(literal: Term) -> bool:
    return literal.head <= UNEQUAL
