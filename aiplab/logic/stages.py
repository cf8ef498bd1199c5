"""Clause form one stage at a time, as a textbook does it. `clause_form.py` does it in one pass."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from aiplab.clock import pulse
from aiplab.errors import InputError
from aiplab.logic.clause_form import clause_form, unused_name
from aiplab.logic.definitions import Namer, Names, without_constants
from aiplab.logic.proof import clause_formula
from aiplab.logic.reader import read
from aiplab.logic.shown import Shown
from aiplab.logic.source import Reading, Statement
from aiplab.logic.substitution import Substitution, free_variables, substitute, symbols_of
from aiplab.logic.syntax import (
    AND,
    EXISTS,
    FORALL,
    IFF,
    IMPLIES,
    OR,
    XOR,
    Atom,
    Clause,
    Compound,
    Formula,
    Not,
    Quantified,
    Term,
    clause_text,
    join,
    quantify,
    variable,
)

_DUAL = {AND: OR, OR: AND, FORALL: EXISTS, EXISTS: FORALL}


class Stage(NamedTuple):
    name: str
    formula: Formula
    remark: str = ""


class Conversion(NamedTuple):
    """One statement, the stages that changed it, and its clauses."""

    label: str
    formula: Formula
    stages: list[Stage]
    clauses: list[Clause]


@dataclass(repr=False)
class Stages(Shown):
    statements: list[Conversion]

    @property
    def clauses(self) -> list[Clause]:
        return [clause for one in self.statements for clause in one.clauses]

    def to_json(self) -> dict[str, Any]:
        return {
            "clauses": [clause_text(clause) for clause in self.clauses],
            "statements": [
                {
                    "label": one.label,
                    "formula": str(one.formula),
                    "stages": [
                        {"stage": name, "formula": str(formula), "remark": remark or None}
                        for name, formula, remark in one.stages
                    ],
                    "clauses": [clause_text(clause) for clause in one.clauses],
                }
                for one in self.statements
            ],
        }


def _joined(connective: str, parts: list[Formula]) -> Formula:
    """A ∨ (B ∨ C) is A ∨ B ∨ C."""
    flat: list[Formula] = []
    for part in parts:
        nested = isinstance(part, Compound) and part.connective == connective
        flat.extend(part.parts if nested and isinstance(part, Compound) else [part])
    return join(connective, flat)


def without_arrows(formula: Formula) -> Formula:
    """A → B is ¬A ∨ B; A ↔ B is (¬A ∨ B) ∧ (A ∨ ¬B); A ⊕ B is (A ∨ B) ∧ (¬A ∨ ¬B)."""
    if isinstance(formula, Not):
        return Not(without_arrows(formula.body))
    if isinstance(formula, Quantified):
        return Quantified(formula.quantifier, formula.name, without_arrows(formula.body))
    if not isinstance(formula, Compound):
        return formula
    parts = [without_arrows(part) for part in formula.parts]
    a, b = parts[:2]
    if formula.connective == IMPLIES:
        return _joined(OR, [Not(a), b])
    if formula.connective in (IFF, XOR):
        first, second = (Not(a), a) if formula.connective == IFF else (a, Not(a))
        return join(AND, [_joined(OR, [first, b]), _joined(OR, [second, Not(b)])])
    return join(formula.connective, parts)


def negation_inwards(formula: Formula, positive: bool = True) -> Formula:
    """De Morgan's laws, ¬∀ is ∃¬, ¬∃ is ∀¬, and ¬¬A is A."""
    if isinstance(formula, Not):
        return negation_inwards(formula.body, not positive)
    if isinstance(formula, Quantified):
        quantifier = formula.quantifier if positive else _DUAL[formula.quantifier]
        return Quantified(quantifier, formula.name, negation_inwards(formula.body, positive))
    if isinstance(formula, Compound):
        parts = [negation_inwards(part, positive) for part in formula.parts]
        if positive and tuple(parts) == formula.parts:
            return formula
        return _joined(formula.connective if positive else _DUAL[formula.connective], parts)
    return formula if positive else Not(formula)


class _Quantifiers:
    """The three stages that act on quantifiers. Each notes what it put for a variable."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.used: set[str] = set()
        self.changes: list[str] = []

    def walk(self, formula: Formula, stage: str, theta: Substitution) -> Formula:
        if isinstance(formula, Atom):
            return Atom(substitute(formula.term, theta))
        if isinstance(formula, Not):
            return Not(self.walk(formula.body, stage, theta))
        if isinstance(formula, Compound):
            parts = [self.walk(part, stage, theta) for part in formula.parts]
            same = stage == "rename" or tuple(parts) == formula.parts
            return (join if same else _joined)(formula.connective, parts)
        if not isinstance(formula, Quantified):
            return formula
        name, value = formula.name, variable(formula.name)
        if stage == "rename":
            value = variable(unused_name(name, self.used, self.names.taken))
            self.used.add(value.name)
        elif stage == "skolemise" and formula.quantifier == EXISTS:
            # A Skolem term needs only the universal variables that its formula mentions.
            free = Term("", tuple([theta[x] for x in theta if x in free_variables(formula)]))
            arguments = tuple([variable(x) for x in free_variables(Atom(free))])
            value = Term(self.names.fresh("sk"), arguments)
        if value != variable(name):
            self.changes.append(f"{name} becomes {value}")
        body = self.walk(formula.body, stage, theta | {name: value})
        keeps = stage != "drop" and value.is_variable
        return Quantified(formula.quantifier, value.name, body) if keeps else body


def _matrix(clause: Clause) -> Formula:
    formula = clause_formula(clause)
    while isinstance(formula, Quantified):
        formula = formula.body
    return formula


def convert(label: str, formula: Formula, names: Names) -> Conversion:
    stages: list[Stage] = []
    current = formula

    def reach(name: str, changed: Formula, remark: str = "") -> None:
        nonlocal current
        if changed != current:
            stages.append(Stage(name, changed, remark))
            current = changed

    pulse()
    reach("Remove true and false", without_constants(current))
    namer = Namer(names)
    short = namer.shorten(current)
    why = "or distributing would give too many clauses"
    reach("Name subformulas", join(AND, [short, *reversed(namer.definitions)]), why)
    reach("Remove ↔ and →", without_arrows(current))
    reach("Move ¬ inwards", negation_inwards(current))
    for stage, name in [("rename", "Rename apart"), ("skolemise", "Skolemise"), ("drop", "Drop ∀")]:
        walker = _Quantifiers(names)
        reach(name, walker.walk(current, stage, {}), ", ".join(walker.changes))
    closed = quantify(FORALL, list(free_variables(current)), current)
    clauses = clause_form(Statement(label, closed), names).clauses
    name = "Simplify" if _is_distributed(current, False) else "Distribute ∨ over ∧"
    if _flattened(current) != (result := join(AND, [_matrix(clause) for clause in clauses])):
        reach(name, result)
    return Conversion(label, formula, stages, clauses)


def _flattened(formula: Formula) -> Formula:
    if isinstance(formula, Compound):
        return _joined(formula.connective, [_flattened(part) for part in formula.parts])
    return formula


def _is_distributed(formula: Formula, under_or: bool) -> bool:
    if not isinstance(formula, Compound):
        return True
    is_or = formula.connective == OR
    return (is_or or not under_or) and all(_is_distributed(one, is_or) for one in formula.parts)


def stages(statements: list[Statement], goal: Statement | None = None) -> Stages:
    """The stages of each statement, and last of the negated goal."""
    labelled = [(one.label, one.formula) for one in statements]
    if goal is not None:
        labelled.append(("Negated goal", Not(quantify(EXISTS, list(goal.free), goal.formula))))
    names = Names(set(symbols_of([formula for _, formula in labelled])))
    return Stages([convert(label, formula, names) for label, formula in labelled])


def cnf(text: str) -> Stages:
    """The stages of the formulas in a text.

    >>> cnf("P -> Q & R").to_json()["clauses"]
    ['¬P ∨ Q', '¬P ∨ R']
    """
    return stages(read_formulas(text).statements)


def read_formulas(text: str) -> Reading:
    reading = read(text, "<formula>")
    if not reading.statements:
        raise InputError("the formula is empty", fix="Give one, such as P -> Q & R.")
    return reading
