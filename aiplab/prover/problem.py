"""A set of input clauses, and which of them a search needs."""

from typing import final

from aiplab.logic.arithmetic import is_arithmetic, is_value
from aiplab.logic.clause_form import ClauseForm
from aiplab.logic.proof import NEGATED_GOAL, Line, next_number, number_clauses
from aiplab.logic.syntax import Formula
from aiplab.prover.signature import ANSWER


def is_goal(line: Line) -> bool:
    form = line.form
    return line.rule == NEGATED_GOAL or (
        form is not None and form.statement.role == "negated_conjecture"
    )


@final
class Relevance:
    """SInE: a rare symbol of an axiom triggers it, and its other symbols then trigger more."""

    def __init__(self, forms: list[ClauseForm], seeds: list[ClauseForm], tolerance: int) -> None:
        counts: dict[str, int] = {}
        for form in forms:
            for name in form.symbols:
                counts[name] = counts.get(name, 0) + 1
        triggers: dict[str, list[ClauseForm]] = {}
        self.levels: dict[ClauseForm, int] = dict.fromkeys(seeds, 0)
        for form in forms:
            names = form.written
            if not names:
                self.levels[form] = 0
            rarest = 1 << 30
            for name in names:
                rarest = min(rarest, counts[name])
            for name in names:
                if 100 * counts[name] <= tolerance * rarest:
                    triggers.setdefault(name, []).append(form)
        self.distances: dict[str, int] = {}
        reached = list(self.levels)
        for form in reached:
            for name in form.symbols:
                if name not in self.distances:
                    level = self.distances[name] = self.levels[form]
                    for other in triggers.get(name, []):
                        if other not in self.levels:
                            self.levels[other] = level + 1
                            reached.append(other)


@final
class Problem:
    """`lines` are all the clauses. `needed` are unsatisfiable exactly if those are."""

    def __init__(self, forms: list[ClauseForm], goal: ClauseForm | None = None) -> None:
        self.forms = forms if goal is None else [*forms, goal]
        self.goal = goal
        self.lines = number_clauses(forms, goal)
        self.next_number = next_number(self.lines)
        self.names: set[str] = set()
        for form in self.forms:
            self.names.update(form.symbols)
        self.values = sorted([name for name in self.names if is_value(name)])
        self.arithmetic = any(is_arithmetic(name) for name in self.names)
        # The truth value that does away with each pure predicate.
        self.pure: dict[str, bool] = {}
        self.needed = self.without_pure(self.lines)
        self.has_equations = any(
            literal.positive and literal.is_equation
            for line in self.needed
            for literal in line.clause
        )
        self.relevances: dict[int, Relevance] = {}

    @property
    def formulas(self) -> list[Formula]:
        return [form.formula for form in self.forms]

    def without_pure(self, lines: list[Line]) -> list[Line]:
        """A predicate that occurs with one sign only can make all its clauses true."""
        positive: dict[str, list[Line]] = {}
        negative: dict[str, list[Line]] = {}
        for line in lines:
            for literal in line.clause:
                side = positive if literal.positive else negative
                side.setdefault(literal.atom.name, []).append(line)
        counts = [{name: len(uses) for name, uses in side.items()} for side in (negative, positive)]
        dropped: set[Line] = set()
        pending = [*positive, *negative]
        while pending:
            name = pending.pop()
            sign = counts[0].get(name, 0) == 0
            if name in self.pure or name in ("=", ANSWER) or is_arithmetic(name):
                continue
            if sign or counts[1].get(name, 0) == 0:
                self.pure[name] = sign and counts[1].get(name, 0) > 0
                for line in (positive if sign else negative).get(name, []):
                    if line not in dropped:
                        dropped.add(line)
                        for literal in line.clause:
                            left = counts[literal.positive]
                            left[literal.atom.name] -= 1
                            if left[literal.atom.name] == 0:
                                pending.append(literal.atom.name)
        return [line for line in lines if line not in dropped]

    def relevance(self, tolerance: int) -> Relevance:
        if tolerance not in self.relevances:
            seeds = [
                form
                for form in self.forms
                if form is self.goal or form.statement.role in ("negated_conjecture", "hypothesis")
            ]
            self.relevances[tolerance] = Relevance(self.forms, seeds, tolerance)
        return self.relevances[tolerance]

    def relevant(self, depth: int, tolerance: int) -> list[Line]:
        if depth == 0:
            return self.needed
        levels = self.relevance(tolerance).levels
        return [
            line
            for line in self.needed
            if line.form is None or levels.get(line.form, depth + 1) <= depth
        ]
