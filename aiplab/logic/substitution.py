"""Variables and symbols of formulas; substitution, unification and matching.

UNIFY(p, q) = θ, where SUBST(θ, p) = SUBST(θ, q), and θ is most general.
"""

from collections.abc import Iterator

from aiplab.clock import pulse
from aiplab.logic.syntax import (
    Atom,
    Clause,
    Compound,
    Formula,
    Literal,
    Not,
    Quantified,
    Term,
    clause_of,
    same,
    variable,
)

Substitution = dict[str, Term]


def collect_variables(term: Term, found: dict[str, None]) -> None:
    """Add the term's variables to an ordered set."""
    if term.is_variable:
        found[term.name] = None
    elif not term.ground:
        for argument in term.args:
            collect_variables(argument, found)


def clause_variables(clause: Clause) -> list[str]:
    found: dict[str, None] = {}
    for literal in clause:
        collect_variables(literal.atom, found)
    return list(found)


def free_variables(formula: Formula) -> dict[str, None]:
    """In order of first occurrence."""
    found: dict[str, None] = {}
    if isinstance(formula, Atom):
        collect_variables(formula.term, found)
    elif isinstance(formula, Not):
        return free_variables(formula.body)
    elif isinstance(formula, Quantified):
        found = free_variables(formula.body)
        found.pop(formula.name, None)
    elif isinstance(formula, Compound):
        for part in formula.parts:
            found.update(free_variables(part))
    return found


def collect_atoms(formula: Formula, found: list[Term]) -> None:
    if isinstance(formula, Atom):
        found.append(formula.term)
    elif isinstance(formula, Not | Quantified):
        collect_atoms(formula.body, found)
    elif isinstance(formula, Compound):
        for part in formula.parts:
            collect_atoms(part, found)


def collect_symbols(term: Term, found: dict[str, None]) -> None:
    if not term.is_variable:
        found[term.name] = None
        for argument in term.args:
            collect_symbols(argument, found)


def symbols_of(formulas: list[Formula]) -> dict[str, None]:
    """The names of all predicates, functions and constants, in order of first occurrence."""
    atoms: list[Term] = []
    for formula in formulas:
        collect_atoms(formula, atoms)
    found: dict[str, None] = {}
    for atom in atoms:
        collect_symbols(atom, found)
    return found


def substitute(term: Term, theta: Substitution) -> Term:
    """Replace all variables at once."""
    if term.is_variable:
        return theta.get(term.name, term)
    if term.ground or not theta:
        return term
    return Term(term.name, tuple([substitute(argument, theta) for argument in term.args]))


def substitute_literals(literals: Clause, theta: Substitution) -> list[Literal]:
    return [
        Literal(literal.positive, substitute(literal.atom, theta))
        if theta and not literal.atom.ground
        else literal
        for literal in literals
    ]


def substitute_clause(clause: Clause, theta: Substitution) -> Clause:
    return clause_of(substitute_literals(clause, theta))


def rename_free(formula: Formula, old: str, new: str) -> Formula:
    """`new` must not occur in the formula."""
    if isinstance(formula, Atom):
        return Atom(substitute(formula.term, {old: variable(new)}))
    if isinstance(formula, Not):
        return Not(rename_free(formula.body, old, new))
    if isinstance(formula, Compound):
        parts = [rename_free(part, old, new) for part in formula.parts]
        return Compound(formula.connective, tuple(parts))
    if isinstance(formula, Quantified) and formula.name != old:
        return Quantified(formula.quantifier, formula.name, rename_free(formula.body, old, new))
    return formula


def occurs(name: str, term: Term) -> bool:
    if term.is_variable:
        return term.name == name
    return not term.ground and any(occurs(name, argument) for argument in term.args)


def unify(s: Term, t: Term, theta: Substitution) -> bool:
    """Extend `theta`, kept fully applied, to unify s and t. On failure it is left half done."""
    if s.is_variable and s.name in theta:
        s = theta[s.name]
    if t.is_variable and t.name in theta:
        t = theta[t.name]
    if not s.is_variable and not t.is_variable:
        if s.name != t.name or len(s.args) != len(t.args):
            return False
        return all(unify(argument, t.args[i], theta) for i, argument in enumerate(s.args))
    name, value = (
        (s.name, substitute(t, theta)) if s.is_variable else (t.name, substitute(s, theta))
    )
    if occurs(name, value):
        return value.is_variable
    binding = {name: value}
    for other in list(theta):
        if occurs(name, theta[other]):
            theta[other] = substitute(theta[other], binding)
    theta[name] = value
    return True


def match(pattern: Term, target: Term, theta: Substitution) -> bool:
    """Extend `theta` so that it turns the pattern into the target."""
    if pattern.is_variable:
        return same(theta.setdefault(pattern.name, target), target)
    if pattern.ground:
        return same(pattern, target)
    if target.is_variable or pattern.name != target.name or len(pattern.args) != len(target.args):
        return False
    return all(match(argument, target.args[i], theta) for i, argument in enumerate(pattern.args))


def orientations(literal: Literal) -> list[Term]:
    """The atom and, for an equation, its mirror image."""
    atom = literal.atom
    return [atom, Term("=", (atom.args[1], atom.args[0]))] if literal.is_equation else [atom]


def subsumption(general: Clause, special: Clause) -> Substitution | None:
    """A θ that puts every literal of `general` into `special`."""
    return next(embeddings(general, special, False), None)


def renaming(clause: Clause, variant: Clause) -> Substitution | None:
    """A renaming of variables that turns one clause into the other, in any order of literals."""
    if len(clause) != len(variant) or clause_size(clause) != clause_size(variant):
        return None
    if all(literal.atom.ground for literal in clause):
        return {} if set(clause) == set(variant) else None
    return next(embeddings(clause, variant, True), None)


def clause_size(clause: Clause) -> int:
    return sum(literal.atom.size for literal in clause)


def embeddings(general: Clause, special: Clause, renames: bool) -> Iterator[Substitution]:
    """Each θ that puts `general` into `special`; with `renames`, only one-to-one renamings."""
    # Large literals first: they have the fewest matches.
    literals = sorted(general, key=lambda literal: -literal.atom.size)
    pending: list[tuple[int, Substitution]] = [(0, {})]
    tried = 0
    while pending:
        index, theta = pending.pop()
        tried += 1
        if tried % 1024 == 0:
            pulse()
        if index == len(literals):
            yield theta
            continue
        literal = literals[index]
        for other in reversed(special):
            if other.positive != literal.positive or other.atom.name != literal.atom.name:
                continue
            if renames and other.atom.size != literal.atom.size:
                continue
            for atom in reversed(orientations(other)):
                extended = theta if literal.atom.ground else theta.copy()
                if match(literal.atom, atom, extended) and (not renames or _renames(extended)):
                    pending.append((index + 1, extended))


def _renames(theta: Substitution) -> bool:
    return len({term.name for term in theta.values() if term.is_variable}) == len(theta)
