"""Terms, formulas and clauses: the one AST that every reader produces.

`str` gives `.fol` text that reads back as the same thing.
"""

import re
import sys
from typing import Final, final

from aiplab.parsing.driver import MAX_DEPTH

# Interpreted, a walk over a formula at the nesting limit takes several frames a level.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 12 * MAX_DEPTH))

AND: Final = "∧"
OR: Final = "∨"
XOR: Final = "⊕"
IMPLIES: Final = "→"
IFF: Final = "↔"
FORALL: Final = "∀"
EXISTS: Final = "∃"
EMPTY: Final = "□"
# A list is made of these, under the names that SWI-Prolog gives them.
NIL: Final = "'[]'"
CONS: Final = "'[|]'"

_BINDING: Final = {"=": 1, "<": 1, "<=": 1, "+": 2, "-": 2, "*": 3}
_PLAIN: Final = re.compile(r"\w[\w']*(?:-\w[\w']*)*")
_KEYWORDS: Final = {"not", "and", "or", "xor", "implies", "iff", "forall", "all", "exists"}


@final
class Term:
    """A variable, or a symbol with its arguments. An atom is a term whose symbol is a predicate.

    A name that no bare word can spell keeps its quotes, so `'+'` is not `+` nor `'7'` 7.
    """

    def __init__(self, name: str, args: tuple["Term", ...] = (), is_variable: bool = False) -> None:
        self.name = name
        self.args = args
        self.is_variable = is_variable
        self.ground = not is_variable
        self.size = 1
        code = hash(name) & 0xFFFFFFFFFF
        for argument in args:
            self.ground = self.ground and argument.ground
            self.size += argument.size
            code = (code * 1000003 + argument.code) & 0xFFFFFFFFFF
        self.code: int = code

    def __hash__(self) -> int:
        return self.code

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and same(self, other)

    def __reduce__(self) -> tuple[object, ...]:
        return Term, (self.name, self.args, self.is_variable)

    def __str__(self) -> str:
        return _term_text(self, False)

    def __repr__(self) -> str:
        return f"<Term {self}>"


def same(s: Term, t: Term) -> bool:
    if s is t:
        return True
    if s.code != t.code or s.name != t.name or s.is_variable != t.is_variable:
        return False
    return len(s.args) == len(t.args) and all(same(a, t.args[i]) for i, a in enumerate(s.args))


def variable(name: str) -> Term:
    return Term(name, (), True)


def is_integer(name: str) -> bool:
    return "-" <= name[0] <= "9" and name.isascii() and name.removeprefix("-").isdigit()


def looks_like_variable(name: str) -> bool:
    """`u` to `z`, with digits or primes."""
    return "u" <= name[0] <= "z" and not name[1:].strip("0123456789'_₀₁₂₃₄₅₆₇₈₉")


def unquote(quoted: str) -> str:
    """The name that a quoted token stands for."""
    inner = quoted[1:-1]
    plain = quoted[0] == "'" and _PLAIN.fullmatch(inner) and not is_integer(inner)
    return inner if plain else quoted


def _term_text(term: Term, is_atom: bool) -> str:
    name = term.name
    if name in _BINDING:
        left, right = term.args
        first, second = _term_text(left, False), _term_text(right, False)
        if _BINDING.get(left.name, 9) < _BINDING[name]:
            first = f"({first})"
        if _BINDING.get(right.name, 9) <= _BINDING[name]:
            second = f"({second})"
        return f"{first} {name} {second}"
    if not is_atom and (_is_cons(term) or _is_nil(term)):
        return _list_text(term)
    if not term.is_variable and _needs_quotes(name, is_atom, len(term.args)):
        name = "'" + name.replace("'", "\\'") + "'" if "'" not in name else name
    if not term.args:
        return name
    return f"{name}({', '.join([_term_text(argument, False) for argument in term.args])})"


def _is_cons(term: Term) -> bool:
    return term.name == CONS and len(term.args) == 2


def _is_nil(term: Term) -> bool:
    return term.name == NIL and not term.args


def _list_text(term: Term) -> str:
    items: list[str] = []
    while _is_cons(term):
        item = term.args[0]
        # Alone in square brackets, a sum would read as grouped, not listed.
        items.append(f"({item})" if item.name in _BINDING else str(item))
        term = term.args[1]
    return f"[{', '.join(items)}]" if _is_nil(term) else f"[{', '.join(items)} | {term}]"


def _needs_quotes(name: str, is_atom: bool, arity: int) -> bool:
    lower = name.lower()
    if lower in _KEYWORDS:
        return True
    if is_atom:
        return name == "distinct" if arity else lower in ("true", "false", "v")
    return arity == 0 and looks_like_variable(lower)


class Formula:
    """`depth` is the height of the tree of connectives."""

    depth: int

    def key(self) -> tuple[object, ...]:
        """The constructor's arguments."""
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self.key() == other.key()

    def __hash__(self) -> int:
        return hash(self.key())

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self.key()

    def __str__(self) -> str:
        return _formula_text(self)

    def __repr__(self) -> str:
        return f"<Formula {self}>"


@final
class Truth(Formula):
    def __init__(self, value: bool) -> None:
        self.value = value
        self.depth = 0

    def key(self) -> tuple[object, ...]:
        return (self.value,)


@final
class Atom(Formula):
    def __init__(self, term: Term) -> None:
        self.term = term
        self.depth = 0

    def key(self) -> tuple[object, ...]:
        return (self.term,)


@final
class Not(Formula):
    def __init__(self, body: Formula) -> None:
        self.body = body
        self.depth = body.depth + 1

    def key(self) -> tuple[object, ...]:
        return (self.body,)


@final
class Compound(Formula):
    """∧ and ∨ join two or more parts; ⊕, → and ↔ join two."""

    def __init__(self, connective: str, parts: tuple[Formula, ...]) -> None:
        self.connective = connective
        self.parts = parts
        self.depth = 1 + max([part.depth for part in parts])

    def key(self) -> tuple[object, ...]:
        return (self.connective, self.parts)


@final
class Quantified(Formula):
    def __init__(self, quantifier: str, name: str, body: Formula) -> None:
        self.quantifier = quantifier
        self.name = name
        self.body = body
        self.depth = body.depth + 1

    def key(self) -> tuple[object, ...]:
        return (self.quantifier, self.name, self.body)


def join(connective: str, parts: list[Formula]) -> Formula:
    """The conjunction or disjunction of any number of parts."""
    if len(parts) > 1:
        return Compound(connective, tuple(parts))
    return parts[0] if parts else Truth(connective == AND)


def quantify(quantifier: str, names: list[str], body: Formula) -> Formula:
    for name in reversed(names):
        body = Quantified(quantifier, name, body)
    return body


def equation(left: Term, right: Term) -> Atom:
    return Atom(Term("=", (left, right)))


def all_distinct(terms: tuple[Term, ...]) -> Formula:
    return join(AND, [Not(equation(s, t)) for i, s in enumerate(terms) for t in terms[i + 1 :]])


def _formula_text(formula: Formula) -> str:
    if isinstance(formula, Atom):
        return _term_text(formula.term, True)
    if isinstance(formula, Not):
        body = formula.body
        if isinstance(body, Atom):
            return str(Literal(False, body.term))
        return "¬" + _operand_text(body)
    if isinstance(formula, Quantified):
        body = formula.body
        text = _formula_text(body)
        bare = isinstance(body, Quantified) or (
            not isinstance(body, Compound) and " = " not in text and " ≠ " not in text
            and " <" not in text and not looks_like_variable(text.partition("(")[0])
        )  # fmt: skip
        return f"{formula.quantifier}{formula.name} " + (text if bare else f"({text})")
    if isinstance(formula, Compound):
        texts = [_part_text(part, formula.connective) for part in formula.parts]
        return f" {formula.connective} ".join(texts)
    assert isinstance(formula, Truth)
    return "true" if formula.value else "false"


def _operand_text(formula: Formula) -> str:
    text = _formula_text(formula)
    return f"({text})" if isinstance(formula, Compound) else text


def _part_text(part: Formula, connective: str) -> str:
    if isinstance(part, Compound) and part.connective in (AND, OR) and connective in (IMPLIES, IFF):
        return _formula_text(part)
    return _operand_text(part)


@final
class Literal:
    """An atom or its negation. `s = t` and `t = s` are the same literal."""

    def __init__(self, positive: bool, atom: Term) -> None:
        self.positive = positive
        self.atom = atom
        self.is_equation = atom.name == "="

    def negated(self) -> "Literal":
        return Literal(not self.positive, self.atom)

    def __hash__(self) -> int:
        atom = self.atom
        code = atom.args[0].code + atom.args[1].code if self.is_equation else atom.code
        return 2 * code + (1 if self.positive else 0)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Literal) or self.positive != other.positive:
            return False
        if same(self.atom, other.atom):
            return True
        if not (self.is_equation and other.is_equation):
            return False
        left, right = self.atom.args
        return same(left, other.atom.args[1]) and same(right, other.atom.args[0])

    def __reduce__(self) -> tuple[object, ...]:
        return Literal, (self.positive, self.atom)

    def __str__(self) -> str:
        if self.positive:
            return _term_text(self.atom, True)
        if self.is_equation:
            return f"{self.atom.args[0]} ≠ {self.atom.args[1]}"
        text = _term_text(self.atom, True)
        return f"¬({text})" if self.atom.name in _BINDING else "¬" + text

    def __repr__(self) -> str:
        return f"<Literal {self}>"


# A disjunction with no literal twice. Its variables are universal.
Clause = tuple[Literal, ...]


def clause_of(literals: list[Literal]) -> Clause:
    return tuple(literals) if len(literals) < 2 else tuple(dict.fromkeys(literals))


def clause_text(clause: Clause) -> str:
    return " ∨ ".join([str(literal) for literal in clause]) or EMPTY
