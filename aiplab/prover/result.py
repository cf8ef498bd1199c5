"""What `prove` found."""

from typing import TYPE_CHECKING, Any, NamedTuple

from aiplab.logic.proof import Line, Proof
from aiplab.logic.shown import Shown
from aiplab.logic.source import Statement
from aiplab.logic.syntax import clause_text
from aiplab.prover.countermodel import Interpretation

if TYPE_CHECKING:
    from aiplab.logic.derivation import Derivation

PROVED = "proved"
DISPROVED = "disproved"
INDEPENDENT = "independent"
NOT_ENTAILED = "not-entailed"
UNKNOWN = "unknown"
INCONSISTENT = "inconsistent"


class Turn(NamedTuple):
    """One turn of a search: the clause it chose, those it then kept, and how many more it kept."""

    chosen: Line
    new: list[Line]
    more: int


class Effort(NamedTuple):
    """How many clauses a search chose to work on, and how many it derived."""

    chosen: int
    generated: int


class Result(Shown):
    """A verdict with its evidence, all of it checked."""

    def __init__(self, goal: Statement, verdict: str = UNKNOWN) -> None:
        self.goal = goal
        self.verdict = verdict
        # Refutes the negated goal if `proved`, the goal if `disproved`, the KB if `inconsistent`.
        self.proof: Proof | None = None
        # All the numbered clauses that the proof could draw on.
        self.inputs: list[Line] = []
        # A world in which the KB is true and the goal false.
        self.countermodel: Interpretation | None = None
        # Which limit was reached, for `unknown` and `not-entailed`.
        self.limit = ""
        # For a TPTP problem, its SZS status.
        self.status = ""
        self.notes: list[str] = []
        # Where one named strategy ran. Chaining also gives its proof as a tree of facts.
        self.strategy = ""
        self.effort: Effort | None = None
        self.trace: list[Turn] = []
        self.derivation: Derivation | None = None

    @property
    def clauses(self) -> list[Line]:
        """The inputs that the proof uses."""
        return self.proof.premises if self.proof else []

    @property
    def steps(self) -> list[Line]:
        return self.proof.steps if self.proof else []

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            "verdict": self.verdict,
            "goal": str(self.goal.formula),
            "clauses": [premise_json(line) for line in self.clauses],
            "steps": [step_json(line) for line in self.steps],
            "countermodel": self.countermodel.to_json() if self.countermodel else None,
            "limit": self.limit or None,
            "notes": self.notes,
        }
        if self.effort:
            data |= {"strategy": self.strategy, **self.effort._asdict()}
        if self.trace:
            data["trace"] = [
                {
                    "chosen": {"id": chosen.id, "clause": clause_text(chosen.clause)},
                    "new": [step_json(line) for line in new],
                    "more": more,
                }
                for chosen, new, more in self.trace
            ]
        if self.derivation:
            data["derivation"] = self.derivation.to_json()
        return data | ({"status": self.status} if self.status else {})

    def __repr__(self) -> str:
        return f"<Result {self.verdict}: {self.goal.formula}>"


def premise_json(line: Line) -> dict[str, Any]:
    label = line.form.statement.label if line.form else ""
    return {"id": line.id, "clause": clause_text(line.clause), "role": line.rule, "label": label}


def step_json(line: Line) -> dict[str, Any]:
    return {
        "id": line.id,
        "rule": line.rule,
        "parents": [parent.id for parent in line.parents],
        "renaming": {name: str(term) for name, term in line.renaming.items()},
        "unifier": {name: str(term) for name, term in line.unifier.items()},
        "clause": clause_text(line.clause),
    }
