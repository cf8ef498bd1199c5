"""Read clauses and substitutions as people type them."""

import re
from collections.abc import Container, Iterable

from aiplab.errors import InputError, Place
from aiplab.logic.arithmetic import is_value
from aiplab.logic.reader import only_goal, read
from aiplab.logic.substitution import Substitution
from aiplab.logic.syntax import (
    AND,
    FORALL,
    IMPLIES,
    OR,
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
)
from aiplab.parsing.driver import grammar

QUOTED = r"""(?<![\w'])'(?:[^'\\]|\\.)+'|"(?:[^"\\]|\\.)*\""""

_EMPTY = re.compile(
    r"(?:[□◻☐▢⬜∅⊥]|\[\s*\]|\{\s*\}|\(\s*\)|\\(?:Box|square|emptyset)"
    r"|(?:the )?(?:empty(?: clause)?|nil|null|box|contradiction|f))"
    r"(?:\W+(?:the )?(?:empty clause|contradiction|q\.?e\.?d))*\W*",
    re.IGNORECASE,
)
_ARROW = re.compile(rf"{QUOTED}|(:=|\|?->|<-|[=/↦→←])")


def stem(name: str) -> str:
    """x, x2 and x' have one stem."""
    return name.rstrip("0123456789'_₀₁₂₃₄₅₆₇₈₉")


def read_written(text: str, symbols: Container[str], variables: Iterable[str] = ()) -> Formula:
    """A name outside `symbols` is a variable if its stem is a letter or that of a `variable`."""
    stems = {stem(name) for name in variables}
    kinds, texts = grammar("fol").scan(text)
    names = {text.replace("′", "'").replace("’", "'") for text in texts if text.isidentifier()}
    names.update(text for kind, text in zip(kinds, texts, strict=True) if kind == "NAME")
    free = {
        name
        for name in names
        if name not in symbols and (len(stem(name)) < 2 or stem(name) in stems)
    }
    free -= {name for name in free if is_value(name)}
    return only_goal(read(text, "<clause>", questions=True, variables=free)).formula


def read_clause(text: str, symbols: Container[str], variables: Iterable[str] = ()) -> Clause:
    """`¬P(x) ∨ Q(x)`, `{~P(x), Q(x)}`, `P(x) -> Q(x)`, or a spelling of the empty clause."""
    text = text.strip().rstrip(".;,").strip()
    if text not in symbols and _EMPTY.fullmatch(text):
        return ()
    spelt = text
    if len(split_commas(text)) > 1 and ":-" not in text and not re.match("∀|(for)?all ", text):
        spelt = "{" + text + "}"
    elif text[:1] + text[-1:] in ("[]", "()") and len(split_commas(text[1:-1])) > 1:
        spelt = "{" + text[1:-1] + "}"
    clause = as_clause(read_written(spelt, symbols, variables))
    if clause is None:
        fix = "A clause is literals joined by ∨. `aiplab cnf` gives the clauses of a formula."
        raise InputError("this is not a clause", Place("<clause>", 1, 1, text), fix)
    return clause


def as_clause(formula: Formula) -> Clause | None:
    """The literals of a formula that is one clause as it stands."""
    while isinstance(formula, Quantified) and formula.quantifier == FORALL:
        formula = formula.body
    literals: list[Literal] = []
    return clause_of(literals) if _disjuncts(formula, True, literals) else None


def _disjuncts(formula: Formula, positive: bool, found: list[Literal]) -> bool:
    if isinstance(formula, Atom):
        found.append(Literal(positive, formula.term))
        return True
    if isinstance(formula, Not):
        return _disjuncts(formula.body, not positive, found)
    if isinstance(formula, Compound) and formula.connective in (
        (OR, IMPLIES) if positive else (AND,)
    ):
        return all(
            _disjuncts(part, positive != (formula.connective == IMPLIES and i == 0), found)
            for i, part in enumerate(formula.parts)
        )
    return isinstance(formula, Truth) and formula.value != positive


def split_commas(text: str) -> list[str]:
    """Cut at each comma or semicolon outside all brackets."""
    cuts, depth = [-1], 0
    for mark in re.finditer(rf"{QUOTED}|[][(){{}},;]", text):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth < 0:
            return [text]
        if depth == 0 and mark[0] in ",;":
            cuts.append(mark.start())
    return [text[a + 1 : b] for a, b in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def read_term(text: str, symbols: Container[str], variables: Iterable[str] = ()) -> Term:
    formula = read_written(f"{text} = 0", symbols, variables)
    if not (isinstance(formula, Atom) and formula.term.name == "="):
        raise InputError(f"{text.strip()} is not a term")
    return formula.term.args[0]


def read_bindings(
    text: str, symbols: Container[str], variables: Iterable[str] = ()
) -> list[tuple[Term, Term]]:
    """The pairs of `{x=Ava, y/Bob, z ↦ F(x)}`, each as it was written."""
    text = text.strip().rstrip(".").strip()
    if text[:1] + text[-1:] in ("{}", "[]", "()"):
        text = text[1:-1]
    if text.strip().lower() in ("", "none", "empty", "-", "∅", "ε"):
        return []
    pairs = []
    for part in split_commas(text):
        arrow = next((mark for mark in _ARROW.finditer(part) if mark[1]), None)
        if arrow is None:
            raise InputError(f"{part.strip()} binds no variable", fix="Write it as {x=Ava, y=Bob}.")
        left, right = part[: arrow.start()], part[arrow.end() :]
        pairs.append((read_term(left, symbols, variables), read_term(right, symbols, variables)))
    return pairs


def substitutions(pairs: list[tuple[Term, Term]]) -> list[Substitution]:
    """What the pairs can mean. Some books write x/Ava and others Ava/x."""
    readings = [pairs, [(b, a) for a, b in pairs]]
    readings.append([(a, b) if a.is_variable else (b, a) for a, b in pairs])
    return [
        {name.name: value for name, value in reading}
        for reading in readings
        if all(name.is_variable for name, _ in reading) and len(dict(reading)) == len(set(reading))
    ]
