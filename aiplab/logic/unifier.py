"""Unification one step at a time, for reading. The rules are Martelli and Montanari's.

delete      t = t                  is dropped
decompose   f(s…) = f(t…)          becomes one equation for each argument
bind        x = t, x not in t      puts t for x everywhere
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aiplab.clock import pulse
from aiplab.errors import InputError, LimitError
from aiplab.logic import substitution
from aiplab.logic.inference import standardise_apart
from aiplab.logic.reader import read_formula
from aiplab.logic.shown import Shown
from aiplab.logic.substitution import Substitution, occurs, substitute
from aiplab.logic.syntax import Atom, Literal, Not, Term, looks_like_variable
from aiplab.parsing.driver import grammar

# A unifier can be exponentially larger than its terms.
MAX_SIZE = 100_000


class Move(NamedTuple):
    """What was done with one equation, and the substitution after it."""

    rule: str
    left: Term
    right: Term
    unifier: Substitution


@dataclass(repr=False)
class Unification(Shown):
    left: Term
    right: Term
    steps: list[Move] = field(default_factory=list)
    # The most general unifier, or None with a `reason`.
    unifier: Substitution | None = None
    reason: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def instance(self) -> Term | None:
        return None if self.unifier is None else substitute(self.left, self.unifier)

    def to_json(self) -> dict[str, Any]:
        return {
            "unifies": self.unifier is not None,
            "unifier": None if self.unifier is None else _texts(self.unifier),
            "instance": None if self.unifier is None else str(self.instance),
            "reason": self.reason or None,
            "steps": [
                {"rule": rule, "left": str(left), "right": str(right), "unifier": _texts(theta)}
                for rule, left, right, theta in self.steps
            ],
            "notes": self.notes,
        }


def _texts(theta: Substitution) -> dict[str, str]:
    return {name: str(term) for name, term in theta.items()}


def unification(left: Term, right: Term) -> Unification:
    result = Unification(left, right)
    theta: Substitution = {}
    pending = [(left, right)]
    while pending:
        pulse()
        s, t = (substitute(side, theta) for side in pending.pop())
        if sum(term.size for term in [s, t, *theta.values()]) > MAX_SIZE:
            raise LimitError(f"the unifier grows past the limit of {MAX_SIZE:,} symbols")
        x, value = (s, t) if s.is_variable else (t, s)
        if s == t:
            rule = "delete"
        elif x.is_variable and occurs(x.name, value):
            rule, result.reason = "occurs-check", f"{x} occurs inside {value} (the occurs check)"
        elif x.is_variable:
            binding = {x.name: value}
            rule = "bind"
            theta = {name: substitute(term, binding) for name, term in theta.items()} | binding
        elif s.name != t.name:
            rule, result.reason = "clash", f"{s.name} and {t.name} are different symbols"
        elif len(s.args) != len(t.args):
            counts = f"{len(s.args)} in {s} and {len(t.args)} in {t}"
            rule, result.reason = "clash", f"the numbers of arguments differ: {counts}"
        else:
            rule = "decompose"
            pending.extend(reversed(list(zip(s.args, t.args, strict=True))))
        result.steps.append(Move(rule, s, t, theta))
        if result.reason:
            return result
    result.unifier = theta
    return result


def _in_prolog(text: str) -> bool:
    """As in p(X, a): a lone capital that .fol refuses, and no other sign of its convention."""
    kinds, texts = grammar("fol").scan(text)
    names = [
        (name, after == "_OPEN")
        for kind, name, after in zip(kinds, texts, [*kinds[1:], ""], strict=False)
        if kind == "NAME"
    ]
    if any(name[0].isupper() if applied else looks_like_variable(name) for name, applied in names):
        return False
    return any(len(name) == 1 and "U" <= name <= "Z" for name, _ in names)


def _read_side(text: str, file: str, prolog: bool) -> Literal:
    """A literal, or a term as if it were one."""
    try:
        formula = read_formula(f"{text} = 0", file, prolog)
        if isinstance(formula, Atom):
            return Literal(True, formula.term.args[0])
    except InputError:
        pass  # Reading it as a formula gives the better message.
    formula = read_formula(text, file, prolog)
    body = formula.body if isinstance(formula, Not) else formula
    if not isinstance(body, Atom):
        raise InputError(f"{formula} is not a term or a literal", fix="Give one such as P(x, A).")
    return Literal(body is formula, body.term)


def unify(a: str, b: str) -> Unification:
    """Unify two terms or atoms. A variable that occurs in both is one variable.

    >>> unify("Knows(John, x)", "Knows(y, Mother(y))").to_json()["unifier"]
    {'y': 'John', 'x': 'Mother(John)'}
    """
    prolog = _in_prolog(f"{a}, {b}")
    left, right = _read_side(a, "<A>", prolog), _read_side(b, "<B>", prolog)
    result = unification(left.atom, right.atom)
    if prolog:
        result.notes.append("read as in Prolog, where capitalised names are variables")
    if left.positive != right.positive:
        result.notes.append("the signs differ, so these are the atoms that resolution would unify")
    apart = standardise_apart((left,), (right,), set())
    renamed = substitute(right.atom, apart)
    if result.unifier is None and apart and substitution.unify(left.atom, renamed, {}):
        result.notes.append(
            f"from different clauses they would unify, with the second as {renamed}"
        )
    return result
