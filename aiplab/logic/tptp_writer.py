"""Write formulas and clauses in TPTP syntax."""

import re

from aiplab.logic.arithmetic import is_value
from aiplab.logic.syntax import (
    AND,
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
    Truth,
)

_CONNECTIVES = {AND: "&", OR: "|", XOR: "<~>", IMPLIES: "=>", IFF: "<=>"}
_ARITHMETIC = {"+": "$sum", "-": "$difference", "*": "$product", "<": "$less", "<=": "$lesseq"}
_WORD = re.compile(r"[a-z][A-Za-z0-9_]*")
_VARIABLE = re.compile(r"[A-Z][A-Za-z0-9_]*")


def _ascii(quoted: str) -> str:
    """TPTP is ASCII, so Zoë becomes Zo\\\\u00eb."""
    return "".join([c if " " <= c <= "~" else f"\\\\u{ord(c):04x}" for c in quoted])


def tptp_name(name: str) -> str:
    if _WORD.fullmatch(name):
        return name
    if name[0] in "'\"" or is_value(name):
        return _ascii(name)
    return _ARITHMETIC.get(name) or _ascii("'" + name.replace("'", "\\'") + "'")


def _variable(name: str, variables: dict[str, str]) -> str:
    if name not in variables:
        spelt = name[0].upper() + name[1:]
        spelt = spelt if _VARIABLE.fullmatch(spelt) else "X"
        while spelt in variables.values():
            spelt += "_"
        variables[name] = spelt
    return variables[name]


def _term(term: Term, variables: dict[str, str]) -> str:
    if term.is_variable:
        return _variable(term.name, variables)
    arguments = [_term(argument, variables) for argument in term.args]
    return tptp_name(term.name) + (f"({','.join(arguments)})" if arguments else "")


def _literal(positive: bool, atom: Term, variables: dict[str, str]) -> str:
    if atom.name == "=":
        return (" = " if positive else " != ").join([_term(s, variables) for s in atom.args])
    return ("" if positive else "~") + _term(atom, variables)


def tptp_clause(clause: Clause) -> str:
    variables: dict[str, str] = {}
    return " | ".join([_literal(one.positive, one.atom, variables) for one in clause]) or "$false"


def tptp_formula(formula: Formula) -> str:
    return _formula(formula, {})


def _formula(formula: Formula, variables: dict[str, str]) -> str:
    if isinstance(formula, Atom):
        text = _literal(True, formula.term, variables)
        return f"({text})" if formula.term.name == "=" else text
    if isinstance(formula, Not):
        return "~ " + _formula(formula.body, variables)
    if isinstance(formula, Quantified):
        quantifier = "!" if formula.quantifier == FORALL else "?"
        name = _variable(formula.name, variables)
        return f"{quantifier} [{name}] : {_formula(formula.body, variables)}"
    if isinstance(formula, Compound):
        parts = [_formula(part, variables) for part in formula.parts]
        return "(" + f" {_CONNECTIVES[formula.connective]} ".join(parts) + ")"
    assert isinstance(formula, Truth)
    return "$true" if formula.value else "$false"
