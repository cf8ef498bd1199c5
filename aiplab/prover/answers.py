"""What `ask` found."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from aiplab.logic.proof import Line, Proof
from aiplab.logic.shown import Shown
from aiplab.logic.source import Statement
from aiplab.logic.syntax import Term
from aiplab.prover.result import premise_json, step_json

# A value for each variable of the question.
Row = tuple[Term, ...]


class Answer:
    """The question holds of at least one of the `rows`. A definite answer has just one."""

    def __init__(
        self, variables: tuple[str, ...], rows: list[Row], words: Callable[[Term], str],
        derive: Callable[[], Proof],
    ) -> None:  # fmt: skip
        self.variables = variables
        self.rows = rows
        self._words = words
        self._derive = derive

    @cached_property
    def proof(self) -> Proof:
        """A checked proof. It ends in the answer literals or, without them, in □."""
        return self._derive()

    @property
    def alternatives(self) -> list[dict[str, str]]:
        return [dict(zip(self.variables, map(self._words, row), strict=True)) for row in self.rows]

    @property
    def values(self) -> dict[str, str]:
        """Alternatives read "Ann or Bob", in the same order for each variable."""
        each = self.alternatives
        if len(each) == 1:
            return each[0]
        columns = {name: [one[name] for one in each] for name in self.variables}
        return {x: c[0] if len(set(c)) == 1 else " or ".join(c) for x, c in columns.items()}

    def __getitem__(self, name: str) -> str:
        return self.values[name]

    def __str__(self) -> str:
        if len(self.variables) == 1:
            return f"{self.variables[0]} = {self[self.variables[0]]}"
        texts = [", ".join([f"{x} = {t}" for x, t in one.items()]) for one in self.alternatives]
        return (texts[0] or "yes") if len(texts) == 1 else " or ".join([f"({t})" for t in texts])

    def __repr__(self) -> str:
        return f"<Answer {self}>"


@dataclass(repr=False)
class Answers(Shown):
    """If `complete`, each definite answer is an instance of one that is listed."""

    query: Statement
    found: list[Answer] = field(default_factory=list)
    complete: bool = False
    # Why there may be more.
    limit: str = ""
    # Refutes the KB alone, if it contradicts itself.
    conflict: Proof | None = None
    inputs: list[Line] = field(default_factory=list)
    # Whether printing and JSON include the proofs.
    with_proofs: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def answers(self) -> list[dict[str, str]]:
        return [answer.values for answer in self.found]

    @property
    def verdict(self) -> str:
        if self.conflict:
            return "inconsistent"
        return "answered" if self.found else "none" if self.complete else "unknown"

    def to_json(self) -> dict[str, Any]:
        data = {
            "verdict": self.verdict,
            "query": str(self.query.formula),
            "variables": list(self.query.free),
            "answers": self.answers,
            "disjunctive": [
                {"index": i, "alternatives": answer.alternatives}
                for i, answer in enumerate(self.found)
                if len(answer.rows) > 1
            ],
            "complete": self.complete,
            "limit": self.limit or None,
            "notes": self.notes,
        }
        if self.conflict:
            return data | proof_json(self.conflict)
        if self.with_proofs:
            return data | {"proofs": [proof_json(answer.proof) for answer in self.found]}
        return data

    def __repr__(self) -> str:
        return f"<Answers: {len(self.found)}, {'complete' if self.complete else 'maybe more'}>"


def proof_json(proof: Proof) -> dict[str, Any]:
    return {
        "clauses": [premise_json(line) for line in proof.premises],
        "steps": [step_json(line) for line in proof.steps],
    }
