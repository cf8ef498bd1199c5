"""Mark one step that a person wrote: have the checker accept it, or say why it is wrong."""

from collections.abc import Iterable, Iterator
from itertools import islice, permutations, product
from typing import NamedTuple

from aiplab.clock import pulse
from aiplab.errors import did_you_mean
from aiplab.logic import proof as rules
from aiplab.logic.checker import step_follows
from aiplab.logic.inference import factors, inferences, standardise_apart
from aiplab.logic.proof import Line
from aiplab.logic.substitution import (
    Substitution,
    clause_variables,
    collect_symbols,
    embeddings,
    renaming,
    substitute,
    substitute_clause,
    substitute_literals,
    subsumption,
)
from aiplab.logic.syntax import Clause, Literal, Term, clause_of, clause_text, variable
from aiplab.logic.unifier import unification
from aiplab.logic.written import read_clause

__all__ = ["Mark", "check_unifier", "mark_step", "outcomes", "read_clause"]

RULES = {
    1: (rules.FACTORING, rules.REFLEXIVITY, rules.EQUALITY_FACTORING, rules.EVALUATION),
    2: (rules.RESOLUTION, rules.PARAMODULATION),
}
MAX_SHOWN = 6
_MAX_TRIED = 200


class Mark(NamedTuple):
    """`line` is the checked inference, or None if the step is wrong.

    `reason` says why it is wrong, or remarks on a right step. `gives` is what the parents do give.
    """

    line: Line | None
    reason: str = ""
    gives: tuple[Clause, ...] = ()


def outcomes(rule: str, parents: list[Line], symbols: set[str]) -> Iterator[Line]:
    """Each inference by a rule, with the parents in either order."""
    if rule != rules.PARAMODULATION:
        yield from inferences(rule, parents, symbols)
        return
    for order in (parents, parents[::-1]):
        for line in inferences(rule, order, symbols):
            yield line
            yield from _single_replacements(line)


def _single_replacements(line: Line) -> Iterator[Line]:
    """The prover replaces every occurrence of a term at once; people often replace one."""
    first, second = (substitute_literals(one, line.unifier) for one in line.parent_clauses())
    del first[line.marked[0]]
    for j, literal in enumerate(second):
        for atom in _replacing(literal.atom, *line.replaced):
            literals = [*first, *second[:j], Literal(literal.positive, atom), *second[j + 1 :]]
            yield _concluding(line, clause_of(literals), {})


def _replacing(term: Term, old: Term, new: Term) -> Iterator[Term]:
    for i, argument in enumerate(term.args):
        for changed in [new] if argument == old else _replacing(argument, old, new):
            yield Term(term.name, (*term.args[:i], changed, *term.args[i + 1 :]))


def _concluding(line: Line, clause: Clause, sigma: Substitution) -> Line:
    """The same inference with σ applied after its unifier."""
    other = Line(line.rule, clause, line.parents)
    other.renaming, other.marked = line.renaming, line.marked
    other.unifier = sigma | {name: substitute(term, sigma) for name, term in line.unifier.items()}
    other.replaced = tuple([substitute(term, sigma) for term in line.replaced])
    return other


def _instance(general: Clause, special: Clause) -> Substitution | None:
    """A σ that turns one clause into exactly the other."""
    for sigma in islice(embeddings(general, special, False), _MAX_TRIED):
        if set(substitute_literals(general, sigma)) == set(special):
            return sigma
    return None


def _with_factors(line: Line) -> list[Line]:
    found = [line]
    for one in found:
        found.extend(islice(factors(one), max(0, 12 - len(found))))
    return found


def _attempts(rule: str, parents: list[Line], symbols: set[str]) -> Iterator[Line]:
    yield from outcomes(rule, parents, symbols)
    if rule == rules.RESOLUTION:  # many books fold factoring into resolution
        pairs = [[a, b] for a in _with_factors(parents[0]) for b in _with_factors(parents[1])]
        for pair in pairs[1:]:
            yield from outcomes(rule, pair, symbols)


def mark_step(parents: list[Line], clause: Clause, symbols: set[str], rule: str = "") -> Mark:
    """Whether one inference gives the clause, up to the order of literals and names of variables.

    `symbols` are the names of the problem. `rule` is the one that the writer named, if any.
    """
    if len(parents) not in RULES:
        return Mark(None, f"a step has one or two parents, and this has {len(parents)}")
    possible = sorted(RULES[len(parents)], key=lambda one: one != rule)
    # Only where it is named, or any slip that happens to give an instance would pass.
    if rule == rules.INSTANTIATION and len(parents) == 1:
        possible = [rule]
    for exact in (True, False):
        for tried in possible:
            for line in _attempts(tried, parents, symbols):
                pulse()
                sigma = (renaming if exact else _instance)(line.clause, clause)
                if sigma is None or not step_follows(made := _concluding(line, clause, sigma)):
                    continue
                remarks = [f"the rule is {tried}, not {rule}"] if rule not in ("", tried) else []
                if not exact and len(line.clause) == len(clause) and line.marked:
                    remarks.append(f"a most general unifier gives {clause_text(line.clause)}")
                return Mark(made, "; ".join(remarks))
    found = [line for one in possible for line in islice(outcomes(one, parents, symbols), 50)]
    found = [line for line in found if line.rule == found[0].rule]
    gives: list[Clause] = []
    for line in found:
        if len(gives) < MAX_SHOWN and all(renaming(line.clause, one) is None for one in gives):
            gives.append(line.clause)
    reason = _stranger(clause, symbols) or (
        _difference(found, clause) if found else _no_inference(parents, symbols, rule)
    )
    return Mark(None, reason, tuple(gives))


def _stranger(clause: Clause, symbols: set[str]) -> str:
    names: dict[str, None] = {}
    for literal in clause:
        collect_symbols(literal.atom, names)
    for name in names:
        if name not in symbols and name[0].isalpha():
            hint = did_you_mean(name, islice(symbols, 5000))
            return f"{name} occurs nowhere in the KB or the goal" + (f". {hint}" if hint else "")
    return ""


def _no_inference(parents: list[Line], symbols: set[str], rule: str) -> str:
    if len(parents) == 1:
        if rule in RULES[2]:
            return f"{rule} needs two parents"
        if rule in ("", rules.FACTORING):
            return f"no two literals of {parents[0].id} with the same sign unify"
        return f"{rule} does not apply to {parents[0].id}"
    first, second = parents
    if rule == rules.PARAMODULATION:
        return (
            f"no side of an equation in {first.id} or {second.id} unifies with a term of the other"
        )
    renamed = substitute_clause(
        second.clause, standardise_apart(first.clause, second.clause, symbols)
    )
    pairs = [(a, b) for a in first.clause for b in renamed if a.atom.name == b.atom.name]
    for a, b in pairs:
        if a.positive != b.positive:
            return f"{a.atom} and {b.atom} do not unify: {unification(a.atom, b.atom).reason}"
    if pairs:
        return f"{pairs[0][0]} and {pairs[0][1]} have the same sign, so they do not cancel"
    return f"{first.id} and {second.id} have no predicate in common, so nothing cancels"


def _signs(literals: Iterable[Literal]) -> list[tuple[bool, str]]:
    return [(literal.positive, literal.atom.name) for literal in literals]


def _unmatched(these: Clause, those: Clause) -> list[Literal]:
    """The literals of one clause that are left once each has paired off with a like one."""
    left = [literal for literal in these if literal not in those]
    others = _signs(literal for literal in those if literal not in these)
    extra = []
    for literal, sign in zip(left, _signs(left), strict=True):
        if sign in others:
            others.remove(sign)
        else:
            extra.append(literal)
    return extra


def _difference(found: list[Line], clause: Clause) -> str:
    """How the clause differs from the nearest true result."""

    def distance(line: Line) -> tuple[int, int]:
        apart = len(_unmatched(line.clause, clause)) + len(_unmatched(clause, line.clause))
        return apart, len(set(line.clause) ^ set(clause))

    line = min(found, key=distance)
    lost, extra = _unmatched(line.clause, clause), _unmatched(clause, line.clause)
    for literal in lost:
        if _signs([literal.negated()])[0] in _signs(extra):
            return f"the sign of {literal} has changed"
    if line.rule == rules.RESOLUTION and any(
        _signs([one.negated()])[0] in _signs(lost) for one in lost
    ):
        return "it cancels two pairs of literals at once, and resolution cancels only one"
    if lost:
        return f"it drops {clause_text(tuple(lost))}, which nothing cancelled"
    if extra:
        return f"it has {clause_text(tuple(extra))}, which this step does not leave"
    theta = ", ".join([f"{name}={term}" for name, term in line.unifier.items()])
    if theta and subsumption(clause, line.clause) is not None:
        return f"the unifier {{{theta}}} must be applied to every literal that is left"
    mine = next((one for one in clause if one not in line.clause), clause[0])
    return f"{mine} has the wrong arguments" + (f": the unifier is {{{theta}}}" if theta else "")


def _frozen(clause: Clause, theta: Substitution, merge: bool) -> Line:
    """The instance, with its variables made constants so that nothing more can be unified."""
    literals = tuple(substitute_literals(clause, theta))
    constants = {name: Term("?" + name) for name in clause_variables(literals)}
    frozen = substitute_literals(literals, constants)
    return Line(rules.GIVEN, clause_of(frozen) if merge else tuple(frozen))


def _thawed(term: Term) -> Term:
    if term.name[0] == "?":
        return variable(term.name[1:])
    return Term(term.name, tuple([_thawed(argument) for argument in term.args]))


def _namings(parents: list[Clause], theta: Substitution) -> Iterator[list[Clause]]:
    """The parents, and each way in which they may have been renamed apart without saying so."""
    yield parents
    own = [clause_variables(clause) for clause in parents]
    terms = tuple([Literal(True, term) for term in theta.values()])
    used = dict.fromkeys([*theta, *clause_variables(terms)])
    new = [name for name in used if all(name not in names for names in own)]
    for k in reversed(range(len(parents))):
        for old in islice(permutations(own[k], len(new)), _MAX_TRIED):
            names = {name: variable(name + "''") for name in own[k]} if not new else {}
            names |= {name: variable(other) for name, other in zip(old, new, strict=True)}
            yield [*parents[:k], substitute_clause(parents[k], names), *parents[k + 1 :]]


def check_unifier(line: Line, parents: list[Clause], readings: list[Substitution]) -> str:
    """Why the stated unifier, in every reading, is wrong for a right step; or "" if it is right."""
    unifies = False
    for theta in readings:
        # {x=G(y), y=B} is often written for {x=G(B), y=B}.
        solved = theta
        for _ in range(min(len(theta), 4)):
            if all(term.size < 100 for term in solved.values()):
                solved = {name: substitute(term, theta) for name, term in solved.items()}
        for clauses in _namings(parents, theta):
            for one, merge in product((theta, solved), (False, True)):
                frozen = [_frozen(clause, one, merge) for clause in clauses]
                for step in outcomes(line.rule, frozen, set()):
                    pulse()
                    unifies = True
                    result = tuple([Literal(m.positive, _thawed(m.atom)) for m in step.clause])
                    if _instance(result, line.clause) is not None:
                        return ""
    if not readings:
        return "a unifier must give each variable one value, and cannot replace anything else"
    if unifies:
        return "the stated unifier does not give this result"
    return "the stated unifier does not make the two " + (
        "literals match" if line.rule in (rules.RESOLUTION, rules.FACTORING) else "terms the same"
    )
