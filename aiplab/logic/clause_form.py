"""Clause form: move ¬ inwards, Skolemise, drop ∀, and distribute ∨ over ∧, in one pass.

The clauses have a model exactly when the formula has one.
"""

from typing import final

from aiplab.clock import pulse
from aiplab.logic.definitions import Namer, Names, without_constants
from aiplab.logic.source import Statement
from aiplab.logic.substitution import (
    Substitution,
    clause_variables,
    collect_symbols,
    collect_variables,
    free_variables,
    substitute,
    substitute_clause,
)
from aiplab.logic.syntax import (
    AND,
    FORALL,
    IFF,
    IMPLIES,
    XOR,
    Atom,
    Clause,
    Compound,
    Formula,
    Literal,
    Not,
    Quantified,
    Term,
    Truth,
    clause_of,
    variable,
)


@final
class ClauseForm:
    """A statement's clauses, and what was made up on the way to them."""

    def __init__(self, statement: Statement, negated: bool) -> None:
        self.statement = statement
        self.negated = negated
        self.clauses: list[Clause] = []
        # Each existential variable with the Skolem term that stands for it.
        self.skolems: list[tuple[str, Term]] = []
        self.definitions: list[Formula] = []
        # The names in the clauses, each once.
        self.symbols: list[str] = []
        # Those that the user wrote, apart from =.
        self.written: list[str] = []

    @property
    def formula(self) -> Formula:
        return Not(self.statement.formula) if self.negated else self.statement.formula


def clause_form(statement: Statement, names: Names, negated: bool = False) -> ClauseForm:
    """`names` must have taken every symbol of the problem."""
    form = ClauseForm(statement, negated)
    formula = form.formula
    if isinstance(formula, Atom):
        form.clauses.append((Literal(True, formula.term),))
    else:
        pulse()
        namer = Namer(names)
        formula = namer.shorten(without_constants(formula))
        form.definitions = namer.definitions
        clauses: list[Clause] = []
        for part in [formula, *reversed(namer.definitions)]:
            clauses.extend(_Distributor(form, names).clauses(part))
        form.clauses = list(dict.fromkeys(clauses))
    found: dict[str, None] = {}
    for clause in form.clauses:
        for literal in clause:
            collect_symbols(literal.atom, found)
    form.symbols = form.written = list(found)
    if form.skolems or form.definitions or "=" in found:
        form.written = [name for name in found if name not in names.made and name != "="]
    return form


def is_tautology(clause: Clause) -> bool:
    if len(clause) < 2:
        return False
    negative = {literal.negated() for literal in clause if not literal.positive}
    return any(literal in negative for literal in clause)


def unused_name(name: str, used: set[str], symbols: set[str]) -> str:
    """`name` if it is free, or else the first free one of x2, x3, and so on."""
    stem, count = name.rstrip("0123456789'") or "x", 1
    while name in used or name in symbols:
        count += 1
        name = f"{stem}{count}"
    return name


@final
class _Distributor:
    def __init__(self, form: ClauseForm, names: Names) -> None:
        self.form = form
        self.names = names
        self.used: set[str] = set()
        # The user's name for each variable that was standardised apart.
        self.written: dict[str, str] = {}

    def clauses(self, formula: Formula) -> list[Clause]:
        clauses = [clause_of(literals) for literals in self.walk(formula, True, {})]
        return [self.restore_names(clause) for clause in clauses if not is_tautology(clause)]

    def restore_names(self, clause: Clause) -> Clause:
        if not self.written:
            return clause
        present = clause_variables(clause)
        theta: Substitution = {}
        for name in present[:]:
            written = self.written.get(name, name)
            if written not in present and written not in self.names.taken:
                present.append(written)
                theta[name] = variable(written)
        return substitute_clause(clause, theta)

    def walk(self, formula: Formula, positive: bool, theta: Substitution) -> list[list[Literal]]:
        if isinstance(formula, Atom):
            return [[Literal(positive, substitute(formula.term, theta))]]
        if isinstance(formula, Not):
            return self.walk(formula.body, not positive, theta)
        if isinstance(formula, Quantified):
            return self.quantified(formula, positive, theta)
        if isinstance(formula, Truth):
            return [] if formula.value == positive else [[]]
        assert isinstance(formula, Compound)
        connective, parts = formula.connective, formula.parts
        if connective in (IFF, XOR):
            agree = (connective == IFF) == positive
            forward = [self.walk(parts[0], not agree, theta), self.walk(parts[1], True, theta)]
            back = [self.walk(parts[0], agree, theta), self.walk(parts[1], False, theta)]
            return _product(forward) + _product(back)
        sets = [
            self.walk(part, positive != (connective == IMPLIES and i == 0), theta)
            for i, part in enumerate(parts)
        ]
        if (connective == AND) == positive:
            return [clause for clauses in sets for clause in clauses]
        return _product(sets)

    def quantified(
        self, formula: Quantified, positive: bool, theta: Substitution
    ) -> list[list[Literal]]:
        """A whole run of one quantifier at once."""
        inner = theta.copy()
        universal = (formula.quantifier == FORALL) == positive
        depends: dict[str, None] = {}
        if not universal:
            free = free_variables(formula)
            for name, value in theta.items():
                if name in free:
                    collect_variables(value, depends)
        arguments = tuple([variable(name) for name in depends])
        body: Formula = formula
        while isinstance(body, Quantified) and body.quantifier == formula.quantifier:
            if universal:
                name = unused_name(body.name, self.used, self.names.taken)
                self.used.add(name)
                if name != body.name:
                    self.written[name] = body.name
                inner[body.name] = variable(name)
            else:
                inner[body.name] = Term(self.names.fresh("sk"), arguments)
                self.form.skolems.append((body.name, inner[body.name]))
            body = body.body
        return self.walk(body, positive, inner)


def _product(sets: list[list[list[Literal]]]) -> list[list[Literal]]:
    result: list[list[Literal]] = [[]]
    for clauses in sets:
        if len(clauses) == 1:
            for clause in result:
                clause.extend(clauses[0])
        else:
            result = [left + right for left in result for right in clauses]
    return result
