"""Check a whole proof that a person wrote, and stop at its first mistake."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from aiplab.errors import InputError, Place
from aiplab.logic import proof as rules
from aiplab.logic.arithmetic import evaluate_clause
from aiplab.logic.checker import ProofError, check_proof
from aiplab.logic.clause_form import ClauseForm
from aiplab.logic.marking import check_unifier, mark_step
from aiplab.logic.premises import Premises
from aiplab.logic.proof import Case, Line, Proof, ancestry, number_clauses
from aiplab.logic.proof_text import Entry, entries, key
from aiplab.logic.shown import Shown
from aiplab.logic.substitution import clause_variables, renaming, substitute_clause, symbols_of
from aiplab.logic.syntax import IFF, Atom, Clause, Compound, Formula, clause_text
from aiplab.logic.written import (
    as_clause,
    read_bindings,
    read_clause,
    read_written,
    stem,
    substitutions,
)


@dataclass
class Mistake(Exception):
    """`kind` is "step", "premise" or "unfinished". `step` counts from 1, and is 0 for no step."""

    kind: str
    reason: str
    place: Place | None = None
    step: int = 0
    id: str = ""
    parents: list[Line] = field(default_factory=list)
    # What the parents do give; for a premise, the nearest clause that is given.
    gives: tuple[Clause, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "step": self.step or None,
            "id": self.id or None,
            "line": self.place.line if self.place else None,
            "reason": self.reason,
            "parents": [parent.id for parent in self.parents],
            "gives": [clause_text(clause) for clause in self.gives],
        }


@dataclass(repr=False)
class Verification(Shown):
    # The steps that are right, up to the first mistake.
    steps: list[Line] = field(default_factory=list)
    mistake: Mistake | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def valid(self) -> bool:
        return self.mistake is None

    def to_json(self) -> dict[str, Any]:
        return {
            "valid": self.valid,
            "steps_checked": len(self.steps),
            "mistake": self.mistake.to_json() if self.mistake else None,
            "notes": self.notes,
        }


def verify(forms: list[ClauseForm], goal: ClauseForm, text: str, file: str) -> Verification:
    """`goal` is the clause form of the negated goal."""
    verifier = _Verifier(forms, goal)
    found = verifier.section(entries(text, file))
    if not any(entry.kind in ("step", "clause") for entry in found):
        fix = "Write each step as `Resolve C6 and C3`, then `Result C8: …`."
        raise InputError("there is no step of a proof here", Place(file), fix)
    cited = {name for entry in found for name in entry.parents}
    try:
        for entry in found:
            # `Student: Ann` looks like a labelled clause, but no step cites it.
            if entry.kind != "clause" or entry.id in cited or entry.id[-1].isdigit():
                verifier.take(entry)
        verifier.finish()
    except Mistake as mistake:
        verifier.result.mistake = mistake
    return verifier.result


@contextmanager
def _at(place: Place, text: str) -> Iterator[None]:
    """Move an error in a piece of text to the line of the proof that holds it."""
    try:
        yield
    except InputError as error:
        start = place.text.find(text)
        within = error.place.column if error.place and error.place.text == text else 1
        column = start + within if start >= 0 else place.column
        raise InputError(error.cause, place._replace(column=column), error.fix) from None


class _Verifier:
    def __init__(self, forms: list[ClauseForm], goal: ClauseForm) -> None:
        self.goal = goal
        self.forms = [*forms, goal]
        self.inputs = number_clauses(forms, goal)
        self.symbols = set(symbols_of([form.formula for form in self.forms]))
        self.premises = Premises(self.inputs, self.symbols)
        self.made = {name for form in self.forms for name in form.symbols} - self.symbols
        self.symbols |= self.made
        self.stems = {stem(x) for line in self.inputs for x in clause_variables(line.clause)}
        # The clauses that a step may cite, by the writer's numbers.
        self.lines: dict[str, Line] = {}
        self.assumed: list[Line] = []
        self.cases: list[Case] = []
        self.result = Verification()

    def formula(self, text: str) -> Formula | None:
        with suppress(InputError):
            return read_written(text, self.symbols, self.stems)
        return None

    def section(self, found: list[Entry]) -> list[Entry]:
        """Of the proofs of several goals, as `prove` prints them, the one for this goal."""
        starts = [i for i, entry in enumerate(found) if entry.kind == "goal"]
        for start, end in zip(starts, [*starts[1:], len(found)], strict=False):
            if len(starts) > 1 and self.formula(found[start].text) == self.goal.statement.formula:
                return found[start:end]
        return found

    def clause(self, text: str, place: Place) -> Clause:
        with _at(place, text):
            return read_clause(text, self.symbols, self.stems)

    def take(self, entry: Entry) -> None:
        if entry.kind == "step" and not self.names_its_source(entry):
            self.step(entry)
        elif entry.kind in ("step", "clause"):
            self.premise(entry)
        elif entry.kind == "define":
            self.define(self.formula(entry.text))
        elif entry.kind == "witnesses" and self.cases:
            with _at(entry.place, entry.text):
                pairs = read_bindings(entry.text.strip(), _Besides(self.cases[-1].clause))
            self.cases[-1].witnesses = {name.name: value for name, value in pairs}
            self.symbols.update(value.name for _, value in pairs)
        elif entry.kind == "other" and "(" in entry.text:
            self.result.notes.append(f"line {entry.place.line} is no numbered clause or step")

    def names_its_source(self, entry: Entry) -> bool:
        """Whether a step is a given clause, as in `3. ¬Man(x) ∨ Mortal(x)  (from S2)`."""
        if len(entry.parents) != 1 or entry.rule or not (entry.text and entry.id):
            return False
        clause = self.clause(entry.text, entry.result_place or entry.place)
        return self.premises.source(clause, entry.id) is not None

    def define(self, formula: Formula | None) -> None:
        """Name a case of a case split. The checker sees to it that the name is new."""
        if isinstance(formula, Compound) and formula.connective == IFF:
            name, clause = formula.parts[0], as_clause(formula.parts[1])
            if isinstance(name, Atom) and name.term.name not in self.symbols and clause:
                self.cases.append(Case(name.term.name, clause, {}))
                self.symbols.add(name.term.name)

    def add(self, name: str, line: Line, entry: Entry) -> None:
        if name in self.lines and renaming(self.lines[name].clause, line.clause) is None:
            reason = (
                f"the number {name} is already taken, by {clause_text(self.lines[name].clause)}"
            )
            kind = "step" if entry.kind == "step" else "premise"
            raise Mistake(kind, reason, entry.place, entry.number, name)
        line.id = name
        self.lines[name] = line

    def premise(self, entry: Entry) -> None:
        formula = self.formula(entry.text)
        if formula and as_clause(formula) is None and any(f.formula == formula for f in self.forms):
            return  # a statement copied out before its clauses
        clause = self.clause(entry.text, entry.place)
        if entry.id in self.lines and renaming(self.lines[entry.id].clause, clause) is not None:
            return
        line = self.given(clause, entry.id) or self.introduced(clause)
        if line is None:
            why, near = self.premises.nearest(clause)
            reason = f"neither the KB nor the negated goal gives {clause_text(clause)}"
            if formula == self.goal.statement.formula:
                why = "that is the goal itself, and a refutation starts from its negation"
            gives = (near.clause,) if near else ()
            if any(mark_step(pair, clause, self.symbols).line for pair in self.recent_pairs()):
                why = "if it is derived, name its parents after it, as in (1, 2)"
            reason += f": {why}" if why else ""
            raise Mistake("premise", reason, entry.place, 0, entry.id, gives=gives)
        self.add(entry.id, line, entry)

    def recent_pairs(self) -> list[list[Line]]:
        return [list(pair) for pair in combinations(list(self.lines.values())[-12:], 2)]

    def given(self, clause: Clause, name: str) -> Line | None:
        found = self.premises.source(clause, name)
        if found is None:
            return None
        line = Line(found[0].rule, found[1])
        self.symbols.update(self.premises.meanings)
        self.assumed.append(line)
        return line

    def introduced(self, clause: Clause) -> Line | None:
        """A fact of arithmetic, or a clause of the definition of a case."""
        if evaluate_clause(clause) is None and all(one.atom.size == 3 for one in clause):
            return Line(rules.ARITHMETIC, clause)
        names = {literal.atom.name for literal in clause}
        for case in self.cases:
            if case.name in names:
                denials = substitute_clause(case.clause, case.witnesses)
                allowed = [{case.literal(True), one.negated()} for one in denials]
                if set(clause) in [{case.literal(False), *case.clause}, *allowed]:
                    line = Line(rules.DEFINITION, clause)
                    line.case = case
                    return line
        return None

    def cite(self, name: str, entry: Entry) -> Line:
        """A clause written earlier, or else the one that `prove` gives that number or label."""
        if name in self.lines:
            return self.lines[name]
        restated = [one for one in entry.restated if one.id == name]
        if restated:
            self.premise(restated[0])
        found = [line for line in self.inputs if line.id == name] or [
            line for line in self.inputs if line.form and key(line.form.statement.label) == name
        ]
        if name not in self.lines and len(found) == 1:
            line = self.given(self.premises.in_their_names(found[0].clause), name)
            if line is not None:
                self.add(name, line, entry)
        if name in self.lines:
            return self.lines[name]
        reason = f"there is no clause {name} before this step"
        if found:
            reason = f"write out the clause of {name} that is meant, with a number of its own"
        raise Mistake("step", reason, entry.place, entry.number, entry.id)

    def step(self, entry: Entry) -> None:
        parents = [self.cite(name, entry) for name in entry.parents]

        def wrong(reason: str, gives: tuple[Clause, ...] = ()) -> Mistake:
            return Mistake("step", reason, entry.place, entry.number, entry.id, parents, gives)

        if not entry.text:
            raise wrong("it has no result")
        seen = [parent.clause for parent in parents]
        for name, text in entry.renamings.items():
            if name in entry.parents:
                k = len(parents) - 1 - entry.parents[::-1].index(name)
                names = self.readings(text, entry.place)
                seen[k] = substitute_clause(seen[k], names[0] if names else {})
        waiting = list(entry.parents)
        for copy in entry.restated:
            k = waiting.index(copy.id) if copy.id in waiting else entry.parents.index(copy.id)
            waiting[k], seen[k] = "", self.clause(copy.text, copy.place)
            if renaming(seen[k], parents[k].clause) is None:
                raise wrong(f"{copy.id} is miscopied as {clause_text(seen[k])}")
        clause = self.clause(entry.text, entry.result_place or entry.place)
        line, reason, gives = mark_step(parents, clause, self.symbols, entry.rule)
        if line is None:
            raise wrong(reason, gives)
        if entry.unifier is not None and line.rule != rules.EVALUATION:
            fault = check_unifier(line, seen, self.readings(entry.unifier, entry.place))
            if fault:
                theta = [f"{x}={t}" for x, t in line.unifier.items() if t.name != x]
                raise wrong(f"{fault}; {{{', '.join(theta)}}} does", (clause,))
        if reason:
            self.result.notes.append(f"step {entry.number} is sound, but {reason}")
        self.add(entry.id or self.next_number(), line, entry)
        self.result.steps.append(line)

    def readings(self, text: str, place: Place) -> list[dict[str, Any]]:
        with _at(place, text):
            return substitutions(read_bindings(text, self.symbols, self.stems))

    def next_number(self) -> str:
        numbers = [int(name[1:]) for name in self.lines if name[0] == "C" and name[1:].isdecimal()]
        return f"C{max([*numbers, rules.next_number(self.inputs) - 1]) + 1}"

    def finish(self) -> None:
        empty = [line for line in [*self.result.steps, *self.assumed] if not line.clause]
        if not empty:
            raise Mistake("unfinished", "no step is wrong, but none reaches the empty clause")
        used = ancestry(empty[0])
        names = {line: line.id for line in [*used, *self.assumed]}
        for number, line in enumerate(names):
            line.id = f"C{number}"
        try:
            check_proof(Proof(empty[0], len(names)), self.assumed)
        except ProofError as error:
            raise Mistake("premise", str(error)) from None
        finally:
            for line, name in names.items():
                line.id = name
        if all(line.rule != rules.NEGATED_GOAL for line in used) and self.goal.clauses:
            self.result.notes.append("it never uses the goal, so the KB contradicts itself")


class _Besides:
    """All names but the variables of a clause."""

    def __init__(self, clause: Clause) -> None:
        self.variables = clause_variables(clause)

    def __contains__(self, name: object) -> bool:
        return name not in self.variables
