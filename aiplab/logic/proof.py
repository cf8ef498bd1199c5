"""A refutation, exactly as it is printed and checked."""

from typing import Final, final

from aiplab.logic.clause_form import ClauseForm
from aiplab.logic.substitution import Substitution, clause_variables, substitute_clause
from aiplab.logic.syntax import (
    FORALL,
    IFF,
    OR,
    Atom,
    Clause,
    Compound,
    Formula,
    Literal,
    Not,
    Term,
    clause_text,
    join,
    quantify,
)

# Lines that need no parents.
GIVEN: Final = "given"
NEGATED_GOAL: Final = "negated-goal"
DEFINITION: Final = "definition"
ARITHMETIC: Final = "arithmetic"
# Inferences.
RESOLUTION: Final = "resolution"
FACTORING: Final = "factoring"
PARAMODULATION: Final = "paramodulation"
REFLEXIVITY: Final = "reflexivity"
EQUALITY_FACTORING: Final = "equality-factoring"
EVALUATION: Final = "evaluation"
INSTANTIATION: Final = "instantiation"


def clause_formula(clause: Clause) -> Formula:
    parts: list[Formula] = [
        Atom(literal.atom) if literal.positive else Not(Atom(literal.atom)) for literal in clause
    ]
    return quantify(FORALL, clause_variables(clause), join(OR, parts))


@final
class Case:
    """A name for one case of a case split: name ↔ ∀ clause.

    Where the case does not hold, the `witnesses` are values of its variables that show it.
    """

    def __init__(self, name: str, clause: Clause, witnesses: Substitution) -> None:
        self.name = name
        self.clause = clause
        self.witnesses = witnesses

    def literal(self, positive: bool) -> Literal:
        return Literal(positive, Term(self.name))

    @property
    def formula(self) -> Formula:
        return Compound(IFF, (Atom(Term(self.name)), clause_formula(self.clause)))


@final
class Line:
    """A numbered clause and its reason."""

    def __init__(self, rule: str, clause: Clause, parents: tuple["Line", ...] = ()) -> None:
        self.id = ""
        self.rule = rule
        self.clause = clause
        self.parents = parents
        # Standardises the second parent apart from the first, before the unifier applies.
        self.renaming: Substitution = {}
        self.unifier: Substitution = {}
        # The literals that the rule acts on: one of each parent, or up to two of an only parent.
        self.marked: tuple[int, ...] = ()
        # For paramodulation: the term that goes and the one that takes its place.
        self.replaced: tuple[Term, ...] = ()
        self.form: ClauseForm | None = None
        self.case: Case | None = None

    def parent_clauses(self) -> list[Clause]:
        """The parents as the unifier sees them."""
        clauses = [parent.clause for parent in self.parents]
        if self.renaming:
            clauses[1] = substitute_clause(clauses[1], self.renaming)
        return clauses

    def __repr__(self) -> str:
        return f"<Line {self.id} {clause_text(self.clause)} ({self.rule})>"


@final
class Proof:
    """The `premises` that are used, then the `steps`. `conclusion` is the last line."""

    def __init__(self, conclusion: Line, first_number: int) -> None:
        """Lines that have no id yet are numbered from `first_number` on."""
        self.conclusion = conclusion
        lines = ancestry(conclusion)
        inputs = [line for line in lines if not line.parents and line.id]
        inputs.sort(key=lambda line: (len(line.id), line.id))
        made = [line for line in lines if not line.parents and not line.id]
        self.premises = inputs + made
        self.steps = [line for line in lines if line.parents]
        for offset, line in enumerate(made + self.steps):
            line.id = f"C{first_number + offset}"


def ancestry(conclusion: Line) -> list[Line]:
    """A line and all that it rests on, parents first."""
    ordered: dict[Line, None] = {}
    pending = [conclusion]
    while pending:
        waiting = [parent for parent in pending[-1].parents if parent not in ordered]
        if waiting:
            pending.extend(reversed(waiting))
        else:
            ordered[pending.pop()] = None
    return list(ordered)


def number_clauses(forms: list[ClauseForm], goal: ClauseForm | None = None) -> list[Line]:
    """The input clauses as C1, C2, and so on. A clause that the user labelled C5 stays C5."""
    everything = forms if goal is None else [*forms, goal]
    owners: dict[str, ClauseForm] = {}
    for form in forms:
        label = form.statement.label
        if label[:1] == "C" and label[1:].isdecimal() and len(form.clauses) == 1:
            owners.setdefault(label, form)
    lines: list[Line] = []
    count = 0
    for form in everything:
        for clause in form.clauses:
            line = Line(NEGATED_GOAL if form is goal else GIVEN, clause)
            line.form = form
            if owners and owners.get(form.statement.label) is form:
                line.id = form.statement.label
                count = max(count, int(line.id[1:]))
            while not line.id:
                count += 1
                line.id = "" if f"C{count}" in owners else f"C{count}"
            lines.append(line)
    return lines


def next_number(inputs: list[Line]) -> int:
    return 1 + max([int(line.id[1:]) for line in inputs], default=0)
