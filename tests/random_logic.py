"""Random formulas, and a brute-force oracle that shares nothing with the prover."""

import itertools

from aiplab.logic.syntax import Atom, Compound, Not, Quantified, Term, Truth, variable

PREDICATES = [("P", 1), ("Q", 1), ("R", 2), ("A", 0), ("B", 0)]


def random_term(rng, scope, functions):
    if functions and rng.random() < 0.25:
        return Term("f", (random_term(rng, scope, rng.random() < 0.3),))
    if scope and rng.random() < 0.7:
        return variable(rng.choice(scope))
    return Term(rng.choice("ab"))


def random_formula(rng, depth, scope=(), equality=True, functions=True):
    def part(names=scope):
        return random_formula(rng, depth - 1, names, equality, functions)

    roll = rng.random()
    if roll < 0.02:
        return Truth(rng.random() < 0.5)
    if depth == 0 or roll < 0.12:
        name, arity = rng.choice(PREDICATES + [("=", 2)] * 2 * equality)
        return Atom(Term(name, tuple(random_term(rng, scope, functions) for _ in range(arity))))
    if roll < 0.27:
        return Not(part())
    if roll < 0.55:
        name = rng.choice("xyz")
        return Quantified(rng.choice("∀∃"), name, part((*scope, name)))
    return Compound(rng.choice("∧∧∨∨→→↔⊕"), (part(), part()))


def value(term, world, env):
    if term.is_variable:
        return env[term.name]
    arguments = tuple(value(argument, world, env) for argument in term.args)
    return arguments[0] == arguments[1] if term.name == "=" else world[term.name, arguments]


def holds(formula, size, world, env=None):
    env = env or {}
    if isinstance(formula, Truth):
        return formula.value
    if isinstance(formula, Atom):
        return bool(value(formula.term, world, env))
    if isinstance(formula, Not):
        return not holds(formula.body, size, world, env)
    if isinstance(formula, Quantified):
        each = (holds(formula.body, size, world, {**env, formula.name: e}) for e in range(size))
        return all(each) if formula.quantifier == "∀" else any(each)
    parts = (holds(part, size, world, env) for part in formula.parts)
    if formula.connective in "∧∨":
        return all(parts) if formula.connective == "∧" else any(parts)
    a, b = parts
    return {"→": b or not a, "↔": a == b, "⊕": a != b}[formula.connective]


def has_model(formulas, size):
    """Tries every world, filling in a table cell only when the formulas look at it."""
    pending = [{}]
    while pending:
        world = pending.pop()
        try:
            if all(holds(formula, size, world) for formula in formulas):
                return True
        except KeyError as missing:
            cell = missing.args[0]
            is_predicate = cell[0][0].isupper() or cell[0].startswith("def")
            pending += [{**world, cell: v} for v in range(2 if is_predicate else size)]
    return False


def world_of(countermodel):
    """A reported countermodel as (size, world)."""
    number = {name: i for i, name in enumerate(countermodel.objects)}
    world = {(name, ()): number[one] for name, one in countermodel.constants.items()}
    for name, table in countermodel.functions.items():
        world |= {(name, tuple(map(number.get, row))): number[v] for row, v in table.items()}
    for name, arity in PREDICATES:
        for row in itertools.product(countermodel.objects, repeat=arity):
            world[name, tuple(map(number.get, row))] = row in countermodel.predicates.get(name, [])
    return len(number), world


def random_clauses(rng, equality=True):
    """The text of a KB of short clauses, which is about as often contradictory as not."""
    lines = []
    for _ in range(rng.randint(6, 14)):
        atoms = [random_formula(rng, 0, "xy", equality) for _ in range(rng.choice([1, 2, 2, 3, 3]))]
        lines.append(" | ".join(f"{rng.choice(['', '~'])}({atom})" for atom in atoms))
    return "\n".join(lines)
