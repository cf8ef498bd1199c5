"""The trusted checker. It shares only the data types with the code that finds and explains proofs.

It searches for nothing: it applies each printed unifier, and compares with the printed clause.
"""

from aiplab.clock import pulse
from aiplab.logic.proof import (
    ARITHMETIC,
    DEFINITION,
    EQUALITY_FACTORING,
    EVALUATION,
    FACTORING,
    INSTANTIATION,
    PARAMODULATION,
    REFLEXIVITY,
    RESOLUTION,
    Case,
    Line,
    Proof,
)
from aiplab.logic.syntax import Clause, Literal, Term, is_integer


class ProofError(Exception):
    """A line does not follow as it claims to."""


def check_proof(proof: Proof, inputs: list[Line], goal: Clause = ()) -> None:
    """Raise `ProofError` unless the proof derives `goal`, by default □, from the inputs."""
    given = {line.id: line.clause for line in inputs}
    _check_cases([line.case for line in proof.premises if line.case], inputs)
    accepted: dict[str, Line] = {}
    for line in proof.premises + proof.steps:
        pulse()
        if line.id in accepted:
            raise ProofError(f"{line.id} is numbered twice")
        if any(accepted.get(parent.id) is not parent for parent in line.parents):
            raise ProofError(f"{line.id} cites a clause that does not come before it")
        if not (step_follows(line) if line.parents else _may_be_assumed(line, given)):
            raise ProofError(f"{line.id} does not follow by its rule ({line.rule})")
        accepted[line.id] = line
    last = proof.conclusion
    if accepted.get(last.id) is not last or set(last.clause) != set(goal):
        raise ProofError("the proof stops before its end")


def _may_be_assumed(line: Line, given: dict[str, Clause]) -> bool:
    if line.rule == ARITHMETIC:
        return any(_truth(literal.atom) is literal.positive for literal in line.clause)
    case = line.case
    if line.rule == DEFINITION and case is not None:
        allowed = [{case.literal(False), *case.clause}]
        for literal in _instance(case.clause, case.witnesses):
            allowed.append({case.literal(True), literal.negated()})
        return set(line.clause) in allowed
    return given.get(line.id) == line.clause


def _check_cases(cases: list[Case], inputs: list[Line]) -> None:
    """A definition proves nothing new if its name and witnesses occur in no other."""
    if not cases:
        return
    used: set[str] = set()
    for clause in [line.clause for line in inputs] + [case.clause for case in cases]:
        for literal in clause:
            _note_names(literal.atom, used)
    for case in dict.fromkeys(cases):
        for term in [Term(case.name), *case.witnesses.values()]:
            if term.name in used or term.size > 1 or not term.name[0].isalpha():
                raise ProofError(f"the name {term.name} is not new")
            used.add(term.name)
        if not all(literal.atom.ground for literal in _instance(case.clause, case.witnesses)):
            raise ProofError(f"{case.name} lacks a witness")


def _note_names(term: Term, names: set[str]) -> None:
    if not term.is_variable:
        names.add(term.name)
        for argument in term.args:
            _note_names(argument, names)


def _apply(term: Term, theta: dict[str, Term]) -> Term:
    if term.is_variable:
        return theta.get(term.name, term)
    return term if term.ground else Term(term.name, tuple([_apply(a, theta) for a in term.args]))


def _instance(clause: Clause, theta: dict[str, Term]) -> Clause:
    if not theta:
        return clause
    return tuple([Literal(literal.positive, _apply(literal.atom, theta)) for literal in clause])


def step_follows(line: Line) -> bool:
    """Whether one inference gives exactly the clause that it shows."""
    rule, marked, result = line.rule, line.marked, set(line.clause)
    if len(line.parents) != (2 if rule in (RESOLUTION, PARAMODULATION) else 1):
        return False
    first = _instance(line.parents[0].clause, line.unifier)
    if rule == INSTANTIATION:
        return result == set(first)
    if rule == EVALUATION:
        worked = [Literal(literal.positive, _value(literal.atom)) for literal in first]
        return result == {one for one in worked if _truth(one.atom) is not (not one.positive)}
    second = first
    if len(line.parents) == 2:
        second = _instance(_instance(line.parents[1].clause, line.renaming), line.unifier)
    if not (marked and 0 <= marked[0] < len(first) and 0 <= marked[-1] < len(second)):
        return False
    i, j = marked[0], marked[-1]
    one, other = first[i], second[j]
    rest = set(first[:i] + first[i + 1 :])
    if rule == RESOLUTION:
        return one == other.negated() and result == rest | set(second[:j] + second[j + 1 :])
    if rule == FACTORING:
        return i != j and one == other and result == rest
    if not one.is_equation:
        return False
    s, t = one.atom.args
    if rule == REFLEXIVITY:
        return not one.positive and s == t and result == rest
    if rule == EQUALITY_FACTORING and i != j and one.positive and other.positive:
        return other.is_equation and any(
            a == c and result == rest | {Literal(False, Term("=", (b, d)))}
            for a, b in [(s, t), (t, s)]
            for c, d in [other.atom.args, other.atom.args[::-1]]
        )
    if rule == PARAMODULATION and one.positive and line.replaced in [(s, t), (t, s)]:
        return rest <= result and _paramodulated(second, result, rest, line.replaced)
    return False


def _paramodulated(
    before: Clause, result: set[Literal], rest: set[Literal], replaced: tuple[Term, ...]
) -> bool:
    """Whether `result` is `rest` and the literals `before`, with some occurrences replaced."""
    reached = set(rest)
    for literal in before:
        forms = [after for after in result if _becomes(literal, after, replaced[0], replaced[1])]
        if not forms:
            return False
        reached.update(forms)
    return reached == result


def _becomes(before: Literal, after: Literal, old: Term, new: Term) -> bool:
    if before.positive != after.positive or before.atom.name != after.atom.name:
        return False
    args = after.atom.args
    return _replaced(before.atom.args, args, old, new) or (
        after.is_equation and _replaced(before.atom.args, args[::-1], old, new)
    )


def _replaced(before: tuple[Term, ...], after: tuple[Term, ...], old: Term, new: Term) -> bool:
    if len(before) != len(after):
        return False
    for i, s in enumerate(before):
        t = after[i]
        if s == t or (s == old and t == new):
            continue
        if not s.args or s.name != t.name or not _replaced(s.args, t.args, old, new):
            return False
    return True


def _value(term: Term) -> Term:
    args = tuple([_value(argument) for argument in term.args])
    if term.name in ("+", "-", "*") and all(is_integer(argument.name) for argument in args):
        a, b = int(args[0].name), int(args[1].name)
        return Term(str({"+": a + b, "-": a - b, "*": a * b}[term.name]))
    return Term(term.name, args, term.is_variable)


def _truth(atom: Term) -> bool | None:
    names = [argument.name for argument in atom.args]
    if atom.name == "=" and all(name[0] == '"' or is_integer(name) for name in names):
        return names[0] == names[1]
    if atom.name in ("<", "<=") and all(is_integer(name) for name in names):
        return int(names[0]) < int(names[1]) + (1 if atom.name == "<=" else 0)
    return None
