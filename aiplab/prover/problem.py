"""A set of input clauses, and which of them a search needs."""

from typing import Final, final

from aiplab.logic.arithmetic import COMPARISONS, is_arithmetic, is_value
from aiplab.logic.clause_form import ClauseForm
from aiplab.logic.proof import NEGATED_GOAL, Line, next_number, number_clauses
from aiplab.logic.syntax import Formula
from aiplab.prover.signature import ANSWER

_BUILT_IN: Final = {"=", ANSWER, *COMPARISONS}
_MAX_PURE_TURNS: Final = 30
_NONE: Final[list[int]] = []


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
        # The truth value that does away with each predicate that `needed` lacks.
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
        """Leave out the clauses that hold once some predicates are always false, or always true."""
        before = -1
        for turn in range(_MAX_PURE_TURNS):
            if turn > 1 and len(lines) == before:
                break
            before = len(lines)
            lines = self.without_sign(lines, turn % 2 == 1)
        return lines

    def without_sign(self, lines: list[Line], sign: bool) -> list[Line]:
        """A clause is kept if kept clauses hold the predicate of each literal of this sign.

        Every other clause has such a literal that we are free to make true. This covers pure
        predicates, and also recursive rules that nothing else uses.
        """
        waiting: dict[str, list[int]] = {}
        counts = [0] * len(lines)
        for i, line in enumerate(lines):
            for literal in line.clause:
                name = literal.atom.name
                if literal.positive == sign and name not in _BUILT_IN:
                    waiting.setdefault(name, []).append(i)
                    counts[i] += 1
        kept = [i for i in range(len(lines)) if counts[i] == 0]
        for i in kept:
            for literal in lines[i].clause:
                for other in waiting.pop(literal.atom.name, _NONE):
                    counts[other] -= 1
                    if counts[other] == 0:
                        kept.append(other)
        self.pure.update(dict.fromkeys(waiting, sign))
        return [line for i, line in enumerate(lines) if counts[i] == 0]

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
