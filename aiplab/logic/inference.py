"""The rules that a student knows, as steps that can be printed.

    resolution           C ∨ L,  D ∨ ¬M     ⊢  (C ∨ D)θ               θ = UNIFY(L, M)
    factoring            C ∨ L ∨ M          ⊢  (C ∨ L)θ               θ = UNIFY(L, M)
    paramodulation       C ∨ s = t,  D[u]   ⊢  (C ∨ D[t])θ            θ = UNIFY(s, u)
    reflexivity          C ∨ s ≠ t          ⊢  Cθ                     θ = UNIFY(s, t)
    equality factoring   C ∨ s = t ∨ u = v  ⊢  (C ∨ t ≠ v ∨ u = v)θ   θ = UNIFY(s, u)

Each function gives every way in which its rule applies to the parents.
"""

from collections.abc import Iterator

from aiplab.logic.arithmetic import evaluate_clause
from aiplab.logic.clause_form import unused_name
from aiplab.logic.proof import (
    EQUALITY_FACTORING,
    EVALUATION,
    FACTORING,
    INSTANTIATION,
    PARAMODULATION,
    REFLEXIVITY,
    RESOLUTION,
    Line,
)
from aiplab.logic.substitution import (
    Substitution,
    clause_variables,
    collect_variables,
    orientations,
    substitute,
    substitute_clause,
    substitute_literals,
    unify,
)
from aiplab.logic.syntax import Clause, Literal, Term, clause_of, same, variable


def standardise_apart(first: Clause, second: Clause, symbols: set[str]) -> Substitution:
    """New names, none of them in `symbols`, for the variables that `second` shares with `first`."""
    own = clause_variables(second)
    if not own:
        return {}
    shared = set(clause_variables(first))
    used = shared | set(own)
    renaming: Substitution = {}
    for name in own:
        if name in shared:
            renaming[name] = variable(unused_name(name, used, symbols))
            used.add(renaming[name].name)
    return renaming


def _without(clause: Clause, index: int) -> Clause:
    return clause[:index] + clause[index + 1 :]


def _step(
    rule: str, parents: tuple[Line, ...], literals: Clause, marked: tuple[int, ...],
    theta: Substitution,
) -> Line:  # fmt: skip
    line = Line(rule, substitute_clause(literals, theta), parents)
    line.marked = marked
    line.unifier = theta
    if len(theta) > 1:
        order: dict[str, None] = {}
        for parent in parents:
            for literal in parent.clause:
                collect_variables(literal.atom, order)
        line.unifier = {name: theta[name] for name in [*order, *theta] if name in theta}
    return line


def resolve(
    first: Line, i: int, second: Line, j: int, renaming: Substitution, theta: Substitution
) -> Line:
    """Cancel literal i against literal j, which the renaming and then θ make complementary."""
    others = _without(second.clause, j)
    rest = _without(first.clause, i) + tuple(substitute_literals(others, renaming))
    line = _step(RESOLUTION, (first, second), rest, (i, j), theta)
    line.renaming = renaming
    return line


def resolvents(first: Line, second: Line, symbols: set[str]) -> Iterator[Line]:
    renaming = standardise_apart(first.clause, second.clause, symbols)
    renamed = substitute_literals(second.clause, renaming)
    for i, literal in enumerate(first.clause):
        for j, other in enumerate(renamed):
            if literal.positive != other.positive and literal.atom.name == other.atom.name:
                for atom in orientations(other):
                    theta: Substitution = {}
                    # This way round, a variable that was renamed is the one to go.
                    if unify(atom, literal.atom, theta):
                        yield resolve(first, i, second, j, renaming, theta)


def factor(parent: Line, i: int, j: int, theta: Substitution) -> Line:
    """Merge literal j into literal i, which θ makes equal."""
    return _step(FACTORING, (parent,), _without(parent.clause, j), (i, j), theta)


def factors(parent: Line) -> Iterator[Line]:
    clause = parent.clause
    for i, literal in enumerate(clause):
        for j in range(i + 1, len(clause)):
            if literal.positive == clause[j].positive and literal.atom.name == clause[j].atom.name:
                for atom in orientations(clause[j]):
                    theta: Substitution = {}
                    if unify(atom, literal.atom, theta):
                        yield factor(parent, i, j, theta)


def reflexivity_steps(parent: Line) -> Iterator[Line]:
    for i, literal in enumerate(parent.clause):
        theta: Substitution = {}
        if not literal.is_equation or literal.positive:
            continue
        if unify(literal.atom.args[0], literal.atom.args[1], theta):
            yield _step(REFLEXIVITY, (parent,), _without(parent.clause, i), (i,), theta)


def equality_factors(parent: Line) -> Iterator[Line]:
    clause = parent.clause
    sides = [
        (i, atom)
        for i, literal in enumerate(clause)
        if literal.positive and literal.is_equation
        for atom in orientations(literal)
    ]
    for i, one in sides:
        for j, other in sides:
            theta: Substitution = {}
            if i != j and unify(one.args[0], other.args[0], theta):
                differ = Literal(False, Term("=", (one.args[1], other.args[1])))
                literals = (*clause[:i], differ, *clause[i + 1 :])
                yield _step(EQUALITY_FACTORING, (parent,), literals, (i, j), theta)


def replace(term: Term, old: Term, new: Term) -> Term:
    """Replace every occurrence of `old` among the arguments."""
    if term.size <= old.size:
        return term
    args = [new if same(arg, old) else replace(arg, old, new) for arg in term.args]
    return Term(term.name, tuple(args))


def _subterms(term: Term, head: Term, index: int, found: dict[Term, int]) -> None:
    for argument in term.args:
        if not argument.is_variable:
            if head.is_variable or head.name == argument.name:
                found.setdefault(argument, index)
            _subterms(argument, head, index, found)


def paramodulants(first: Line, second: Line, symbols: set[str]) -> Iterator[Line]:
    """From an equation of `first` into `second`, at all occurrences of one term at once."""
    renaming = standardise_apart(first.clause, second.clause, symbols)
    renamed = substitute_clause(second.clause, renaming)
    for i, equation in enumerate(first.clause):
        if not (equation.positive and equation.is_equation):
            continue
        for atom in orientations(equation):
            found: dict[Term, int] = {}
            for j, literal in enumerate(renamed):
                _subterms(literal.atom, atom.args[0], j, found)
            for subterm, j in found.items():
                theta: Substitution = {}
                if not unify(atom.args[0], subterm, theta):
                    continue
                old, new = substitute(atom.args[0], theta), substitute(atom.args[1], theta)
                line = _step(PARAMODULATION, (first, second), (), (i, j), theta)
                rewritten = [
                    Literal(literal.positive, replace(literal.atom, old, new))
                    for literal in substitute_literals(renamed, theta)
                ]
                rest = substitute_literals(_without(first.clause, i), theta)
                line.clause = clause_of(rest + rewritten)
                line.renaming, line.replaced = renaming, (old, new)
                yield line


def instantiate(parent: Line, theta: Substitution) -> Line:
    return _step(INSTANTIATION, (parent,), parent.clause, (), theta)


def evaluations(parent: Line) -> Iterator[Line]:
    clause = evaluate_clause(parent.clause)
    if clause is not None and clause != parent.clause:
        yield Line(EVALUATION, clause, (parent,))


def inferences(rule: str, parents: list[Line], symbols: set[str]) -> Iterator[Line]:
    """New variables avoid the names in `symbols`."""
    if rule == RESOLUTION:
        return resolvents(parents[0], parents[1], symbols)
    if rule == PARAMODULATION:
        return paramodulants(parents[0], parents[1], symbols)
    if rule == INSTANTIATION:
        return iter([instantiate(parents[0], {})])  # the most general instance
    if rule == FACTORING:
        return factors(parents[0])
    if rule == REFLEXIVITY:
        return reflexivity_steps(parents[0])
    return equality_factors(parents[0]) if rule == EQUALITY_FACTORING else evaluations(parents[0])
