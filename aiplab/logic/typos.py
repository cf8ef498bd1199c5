"""Likely slips in a KB that is well formed. Each is a guess, and changes no verdict."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from aiplab.clock import pulse
from aiplab.logic.arithmetic import is_arithmetic, is_value
from aiplab.logic.clause_form import ClauseForm
from aiplab.logic.source import Statement, Use
from aiplab.logic.substitution import free_variables, symbols_of
from aiplab.logic.syntax import (
    EXISTS,
    FORALL,
    IMPLIES,
    Atom,
    Compound,
    Formula,
    Not,
    Quantified,
)

MAX_SLIPS = 50
# Spellings are compared among at most this many names of one kind.
MAX_COMPARED = 500


class Slip(NamedTuple):
    """`kind` is spelling, never-true, exists-implies, unused-variable or loose-variable."""

    kind: str
    statement: Statement
    message: str


def slips(forms: list[ClauseForm], goals: list[Statement], symbols: dict[str, Use]) -> list[Slip]:
    first: dict[str, Statement] = {}
    counts: Counter[str] = Counter()
    written = [(form.statement, form.written) for form in forms]
    for statement, names in written + [(one, list(symbols_of([one.formula]))) for one in goals]:
        counts.update(names)
        for name in names:
            first.setdefault(name, statement)
    misspelt = dict(_spellings(counts, symbols))
    found = [Slip("spelling", first[name], message) for name, message in misspelt.items()]
    for name in _never_true(forms):
        if name not in misspelt:
            message = f"{name} is a condition here, but no statement ever makes it true"
            found.append(Slip("never-true", first[name], message))
    for form in forms:
        if not isinstance(form.formula, Atom):
            pulse()
            found += [Slip(kind, form.statement, text) for kind, text in _shapes(form.formula)]
            found += [Slip("loose-variable", form.statement, text) for text in _loose(form)]
    return found[:MAX_SLIPS]


def _spellings(counts: Counter[str], symbols: dict[str, Use]) -> Iterator[tuple[str, str]]:
    names = [name for name, _ in counts.most_common() if name in symbols and not is_value(name)]
    folded: dict[str, str] = {}
    # The commonest name of each stem, by kind: Pit12 is no slip for Pit21.
    kinds: dict[bool, dict[str, str]] = {True: {}, False: {}}
    for name in names:
        twin = folded.setdefault(name.casefold(), name)
        known = kinds[symbols[name].is_predicate]
        stem = name.casefold().rstrip("0123456789_")
        if twin != name:
            yield name, f"{name} and {twin} differ only in case. Did you mean {twin}?"
        elif stem not in known and len(known) < MAX_COMPARED:
            pulse()
            near = get_close_matches(stem, known, 3, 0.74) if counts[name] == 1 else []
            for other in [known[one] for one in near if _one_slip_apart(stem, one)][:1]:
                yield name, f"{name} occurs in one statement only. Did you mean {other}?"
            known[stem] = name


def _one_slip_apart(a: str, b: str) -> bool:
    """A letter is added, dropped, changed or swapped with the next. Short names never count."""
    if max(len(a), len(b)) < 4 or a[0] != b[0]:
        return False
    i = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    a, b = a[i:], b[i:]
    changed = a[1:] == b[1:] and i + len(a) > 4
    return changed or a[1:] == b or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def _never_true(forms: list[ClauseForm]) -> list[str]:
    """Predicates that a rule needs, in a KB that has facts for others."""
    made = {m.atom.name for form in forms for one in form.clauses for m in one if m.positive}
    needed: dict[str, None] = {}
    for form in forms:
        rule = _matrix(form.formula)
        if isinstance(rule, Compound) and rule.connective == IMPLIES:
            conditions = symbols_of([rule.parts[0]])
            for clause in form.clauses:
                if any(literal.positive for literal in clause):
                    needed |= {m.atom.name: None for m in clause if m.atom.name in conditions}
    has_facts = any(len(clause) == 1 for form in forms for clause in form.clauses)
    builtin = {name for name in needed if name == "=" or is_arithmetic(name)}
    return [name for name in needed if has_facts and name not in made and name not in builtin]


def _matrix(formula: Formula) -> Formula:
    while isinstance(formula, Quantified) and formula.quantifier == FORALL:
        formula = formula.body
    return formula


def _shapes(formula: Formula) -> Iterator[tuple[str, str]]:
    if isinstance(formula, Quantified):
        name, body = formula.name, formula.body
        if name not in free_variables(body):
            yield "unused-variable", f"{formula.quantifier}{name} binds nothing: {name} is not used"
        elif formula.quantifier == EXISTS and getattr(body, "connective", "") == IMPLIES:
            text = f"∃{name} (… → …) is true as soon as anything fails the condition."
            yield "exists-implies", f"{text} Did you mean ∧?"
    if isinstance(formula, Quantified | Not):
        yield from _shapes(formula.body)
    elif isinstance(formula, Compound):
        for part in formula.parts:
            yield from _shapes(part)


def _loose(form: ClauseForm) -> Iterator[str]:
    """A rule with one variable only in its conclusion, and another only in its conditions."""
    rule = _matrix(form.formula)
    if isinstance(rule, Compound) and rule.connective == IMPLIES:
        before, after = (free_variables(part) for part in rule.parts)
        loose = [name for name in after if name not in before]
        idle = [name for name in before if name not in after]
        if loose and idle:
            yield (
                f"{loose[0]} is in the conclusion but in no condition, so this holds of everything."
                f" Did you mean {idle[0]}?"
            )
