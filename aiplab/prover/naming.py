"""Answers in the user's terms: Skolem terms in words, and equal things by each of their names."""

from functools import partial
from itertools import islice, product

from aiplab.logic.clause_form import ClauseForm, clause_form
from aiplab.logic.definitions import Names
from aiplab.logic.proof import Proof
from aiplab.logic.source import Statement
from aiplab.logic.substitution import Substitution, collect_atoms, free_variables, substitute
from aiplab.logic.syntax import (
    AND,
    FORALL,
    OR,
    Atom,
    Compound,
    Formula,
    Not,
    Quantified,
    Term,
    equation,
    join,
    quantify,
)
from aiplab.prover.answers import Answer, Answers, Row
from aiplab.prover.clauses import ACTIVE
from aiplab.prover.conflicts import WORK, attempt, core
from aiplab.prover.problem import Problem
from aiplab.prover.saturation import Search
from aiplab.prover.shortest import shorten
from aiplab.prover.terms import EQUAL

# With equality, the question is tried on each row of names, if there are at most this many.
MAX_ROWS = 500
# Answers that are no names are compared with simpler ones, until so many have stayed.
MAX_COMPARED = 20
_ROUNDS = (WORK // 3, 4 * WORK, 40 * WORK)


class Wording:
    """Writes a term of an answer."""

    def __init__(self, forms: list[ClauseForm]) -> None:
        self.skolems = {
            term.name: f"the {name} that {form.statement.label} says exists"
            if form.statement.label
            else f"a {name} for which the question would fail"
            for form in forms
            for name, term in form.skolems
        }

    def __call__(self, term: Term) -> str:
        if term.is_variable:
            return "anything" if term.name == "x1" else f"anything{term.name[1:]}"
        if term.name in self.skolems:
            arguments = " and ".join([str(self.worded(argument)) for argument in term.args])
            return self.skolems[term.name] + (f" for {arguments}" if arguments else "")
        return str(Term(term.name, tuple([self.worded(argument) for argument in term.args])))

    def worded(self, term: Term) -> Term:
        """A variable's name is printed as it is, so words can stand in for a term."""
        if term.is_variable or term.name in self.skolems:
            return Term(f"({self(term)})" if term.args else self(term), (), True)
        return Term(term.name, tuple([self.worded(argument) for argument in term.args]))


def _instance(formula: Formula, theta: Substitution) -> Formula:
    """The terms of `theta` must be ground."""
    if isinstance(formula, Atom):
        return Atom(substitute(formula.term, theta))
    if isinstance(formula, Not):
        return Not(_instance(formula.body, theta))
    if isinstance(formula, Compound):
        return Compound(formula.connective, tuple([_instance(p, theta) for p in formula.parts]))
    if isinstance(formula, Quantified):
        inner = {name: term for name, term in theta.items() if name != formula.name}
        return Quantified(formula.quantifier, formula.name, _instance(formula.body, inner))
    return formula


def _terms(formulas: list[Formula]) -> list[Term]:
    atoms: list[Term] = []
    for formula in formulas:
        collect_atoms(formula, atoms)
    terms = [argument for atom in atoms for argument in atom.args]
    for term in terms:
        terms.extend(term.args)
    return [term for term in dict.fromkeys(terms) if not term.is_variable]


def constants(formulas: list[Formula]) -> list[Term]:
    return [term for term in _terms(formulas) if not term.args]


def has_functions(formulas: list[Formula]) -> bool:
    return any(term.args for term in _terms(formulas))


def equated(search: Search) -> set[Term] | None:
    """The terms that a saturated search may make equal to another; None if that is any term."""
    equations = [
        clause.literals[i]
        for clause in search.active
        if clause.state == ACTIVE
        for i in clause.eligible
        if clause.literals[i].head == EQUAL
    ]
    sides = {side for one in search.signature.decode(equations) for side in one.atom.args}
    return None if any(side.is_variable for side in sides) else sides


def candidates(result: Answers, things: list[Term], loose: set[Term] | None) -> list[Row] | None:
    """The rows of names that could equal an answer found; None if there are too many."""
    rows = [row for answer in result.found for row in answer.rows]
    if loose is None or not all(term.ground for row in rows for term in row):
        choices = [[things] * len(result.query.free)]
    else:
        others = [thing for thing in things if thing in loose]
        rows = [row for row in rows if any(term.args or term in loose for term in row)]
        choices = [[others if t.args or t in loose else [t] for t in row] for row in rows]
    found: dict[Row, None] = {}
    for choice in choices:
        found.update(dict.fromkeys(islice(product(*choice), MAX_ROWS + 1)))
        if len(found) > MAX_ROWS:
            return None
    return list(found)


def by_name(
    forms: list[ClauseForm], names: Names, result: Answers, words: Wording,
    loose: set[Term] | None,
) -> None:  # fmt: skip
    """Add the answers that equality hides, and drop those that a name says better.

    The search keeps one term for each thing, and that may be a Skolem term. Only the `loose`
    terms, if those are known, can have other names.
    """
    query, complete = result.query, result.complete
    if not result.found or any(len(a.rows) == 1 and _is_universal(a.rows[0]) for a in result.found):
        return
    result.complete = False
    result.limit = result.limit or "equality may give these answers other names"
    formulas = [form.formula for form in forms] + [query.formula]
    things = constants(formulas)
    if (tried := candidates(result, things, loose)) is None:
        return
    names = names.branch()

    def holds(row: Row) -> Formula:
        return _instance(query.formula, dict(zip(query.free, row, strict=True)))

    def denial(formula: Formula) -> ClauseForm:
        return clause_form(Statement("", formula), names, True)

    def derive(rows: list[Row], known: Proof) -> Proof:
        goal = denial(join(OR, [holds(row) for row in rows]))
        finding = attempt(forms, goal, 4 * WORK)
        return shorten(Problem(forms, goal), finding.proof) if finding and finding.proof else known

    listed = {frozenset(answer.rows) for answer in result.found}
    rows = {denial(holds(row)): row for row in tried if frozenset([row]) not in listed}
    every, sure, finding = rows.copy(), True, None
    while rows and (finding := attempt([*forms, *rows])) and finding.proof:
        needed = core(forms, list(rows), finding.proof)
        if not needed.forms:
            return  # the KB contradicts itself
        sure = sure and needed.minimal
        some = [rows[form] for form in needed.forms]
        if not any(other <= set(some) for other in listed):
            listed.add(frozenset(some))
            proof = partial(derive, some, needed.proof)
            result.found.append(Answer(query.free, some, words, proof))
        del rows[needed.forms[-1]]
    # A puzzle can be too hard for that: then each row gets a turn of its own, longer each round.
    pending = {} if sure and finding else {g: r for g, r in every.items() if {r} not in listed}
    for work in _ROUNDS:
        for goal, row in list(pending.items()):
            if (finding := attempt(forms, goal, work)) is not None:
                del pending[goal]
            if finding and finding.proof:
                result.found.append(Answer(query.free, [row], words, partial(_same, finding.proof)))
                _drop_weaker(result)
    named = set(things)
    plain: list[Answer] = []
    unnamed: list[Answer] = []
    for answer in result.found:
        (plain if all(map(named.issuperset, answer.rows)) else unnamed).append(answer)
    known = list(dict.fromkeys(row for one in plain for row in one.rows))
    unnamed.sort(key=lambda one: sum(term.size for row in one.rows for term in row))
    kept = 0
    for answer in unnamed:
        # Each of its rows is one of the simpler ones.
        same = join(AND, [join(OR, [_equal(row, other) for other in known]) for row in answer.rows])
        claim = denial(quantify(FORALL, list(free_variables(same)), same))
        covered = attempt(forms, claim, WORK if plain else WORK // 10) if known else None
        if covered and covered.proof:
            result.found.remove(answer)
        elif (kept := kept + 1) == MAX_COMPARED:
            break
        elif len(answer.rows) == 1 and all(term.ground for term in answer.rows[0]):
            known += answer.rows
    _drop_weaker(result)
    if complete and not pending:
        result.complete, result.limit = True, ""


def _same(proof: Proof) -> Proof:
    return proof


def _drop_weaker(result: Answers) -> None:
    """With Ann as an answer, "Ann or Bob" says nothing more."""
    definite = {answer.rows[0] for answer in result.found if len(answer.rows) == 1}
    result.found = [a for a in result.found if len(a.rows) == 1 or definite.isdisjoint(a.rows)]


def _is_universal(row: Row) -> bool:
    return len({term.name for term in row if term.is_variable}) == len(row)


def _equal(row: Row, other: Row) -> Formula:
    return join(AND, [equation(s, t) for s, t in zip(row, other, strict=True)])
