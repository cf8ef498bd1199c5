"""Write a KB as `.fol` or as TPTP."""

import re

from aiplab.errors import InputError
from aiplab.logic.arithmetic import is_arithmetic
from aiplab.logic.reader import read
from aiplab.logic.source import Statement
from aiplab.logic.statements import premise_label
from aiplab.logic.substitution import symbols_of
from aiplab.logic.syntax import (
    AND,
    EXISTS,
    Atom,
    Compound,
    Formula,
    Not,
    Quantified,
    Term,
    is_integer,
    join,
    quantify,
)
from aiplab.logic.tptp_writer import tptp_formula, tptp_name

_WORDS = {"+": "plus", "-": "minus", "*": "times", "<": "less", "<=": "at_most"}


def convert(
    statements: list[Statement], goals: list[Statement], language: str, uninterpreted: bool = False
) -> str:
    if language not in ("fol", "tptp"):
        raise InputError(f"cannot write {language}", fix="Use fol or tptp.")
    lines = (
        _tptp(statements, goals, uninterpreted) if language == "tptp" else _fol(statements, goals)
    )
    return "".join([line + "\n" for line in lines])


def _renamed(formula: Formula, symbols: dict[str, str], variables: dict[str, str]) -> Formula:
    def term(one: Term) -> Term:
        name = (variables if one.is_variable else symbols).get(one.name, one.name)
        return Term(name, tuple([term(argument) for argument in one.args]), one.is_variable)

    if isinstance(formula, Atom):
        return Atom(term(formula.term))
    if isinstance(formula, Not):
        return Not(_renamed(formula.body, symbols, variables))
    if isinstance(formula, Compound):
        parts = [_renamed(part, symbols, variables) for part in formula.parts]
        return Compound(formula.connective, tuple(parts))
    if isinstance(formula, Quantified):
        name = variables.get(formula.name, formula.name)
        return Quantified(formula.quantifier, name, _renamed(formula.body, symbols, variables))
    return formula


def _closed(goal: Statement) -> Formula:
    return quantify(EXISTS, list(goal.free), goal.formula)


def _tptp(statements: list[Statement], goals: list[Statement], uninterpreted: bool) -> list[str]:
    """Untyped TPTP has no arithmetic. An integer becomes a distinct object, such as "40"."""
    taken = symbols_of([one.formula for one in statements + goals])
    names: dict[str, str] = {}
    for name in taken:
        if is_arithmetic(name) and not uninterpreted:
            user = next(one for one in statements + goals if name in symbols_of([one.formula]))
            fix = "--uninterpreted writes it as a plain symbol, from which less follows."
            raise InputError(
                f"untyped TPTP has no arithmetic, and this uses {name}", user.place, fix
            )
        if is_arithmetic(name) or is_integer(name):
            new, quote = (_WORDS[name], "") if name in _WORDS else (name, '"')
            while quote + new + quote in taken:
                new += "_"
            names[name] = quote + new + quote
    entries = [(one.label, one.role, one.formula) for one in statements]
    if goals:  # provers differ on what several conjectures mean
        entries.append(("goal", "conjecture", join(AND, [_closed(goal) for goal in goals])))
    lines = []
    counts: dict[str, int] = {}
    for label, role, formula in entries:
        while count := counts.get(label, 0):
            counts[label] = count + 1
            label = label.strip("'") + f"_{count + 1}"
        counts[label] = 1
        name = tptp_name(label.replace('"', "") or "axiom")
        text = tptp_formula(_renamed(formula, names, {}) if names else formula)
        lines.append(f"fof({name}, {role}, {text}).")
    return lines


def _fol(statements: list[Statement], goals: list[Statement]) -> list[str]:
    denied = [one.formula for one in statements if one.role == "negated_conjecture"]
    entries = [(one.label, one) for one in statements if goals or one.role != "negated_conjecture"]
    if denied and not goals:
        goals = [Statement("", Not(join(AND, denied)))]
    entries += [("", goal) for goal in goals]
    symbols = symbols_of([one.formula for _, one in entries])
    lines = []
    for label, statement in entries:
        # In .fol, a quantifier would capture a constant that has its variable's name.
        bound = _bound(statement.formula)
        variables: dict[str, str] = {}
        for name in bound:
            new = name if _reads_as_name(name) else name + "_"
            while new in symbols or (new != name and new in [*bound, *variables.values()]):
                new += "_"
            variables[name] = new
        formula = _renamed(_closed(statement), {}, variables)
        lines.append(f"{_label(label)}: {formula}")
    _read_back(lines, [statement for _, statement in entries])
    return lines


def _bound(formula: Formula) -> list[str]:
    if isinstance(formula, Compound):
        return list(dict.fromkeys(name for part in formula.parts for name in _bound(part)))
    if isinstance(formula, Quantified):
        return list(dict.fromkeys([formula.name, *_bound(formula.body)]))
    return _bound(formula.body) if isinstance(formula, Not) else []


def _reads_as_name(name: str) -> bool:
    """Whether it is no keyword."""
    return len(name) == 1 or str(Term(name, (Term("A"),))) == f"{name}(A)"


def _label(label: str) -> str:
    if not label:
        return "goal"
    if premise_label(label) != label or not _reads_as_name(label):
        return label + "_"
    return label if label[0] in "'\"" or re.fullmatch(r"\w[\w'-]*", label) else f"'{label}'"


def _read_back(lines: list[str], statements: list[Statement]) -> None:
    """TPTP allows what `.fol` refuses, such as one name with two arities."""
    try:
        read("\n".join(lines), "<converted>")
    except InputError as error:
        place = statements[error.place.line - 1].place if error.place else None
        cause = f"this cannot be written as .fol: {error.cause.partition(' at <converted>')[0]}"
        raise InputError(cause, place, error.fix) from None
