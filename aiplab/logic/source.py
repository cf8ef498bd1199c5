"""Statements, and the text that they came from."""

from typing import Final, final

from aiplab.errors import InputError, Place
from aiplab.logic.syntax import Formula
from aiplab.parsing.driver import MAX_DEPTH, grammar

MAX_DISTINCT: Final = 1000


@final
class Source:
    """A text and its tokens. Places are worked out only when one is asked for."""

    def __init__(self, file: str, text: str, language: str) -> None:
        self.file = file
        self.text = text
        self.grammar = grammar(language)
        self.kinds, self.texts = self.grammar.scan(text)
        self.offsets: list[int] = []

    def start(self, token: int) -> int:
        if not self.offsets:
            self.offsets = self.grammar.offsets(self.text)
        return self.offsets[token]

    def end(self, token: int) -> int:
        return self.start(token) + len(self.texts[token])

    def touching(self, token: int) -> bool:
        """Whether the next token follows with no space."""
        return self.end(token) == self.start(token + 1)

    def place(self, token: int) -> Place:
        return Place.at(self.file, self.text, self.start(token))

    def error(self, token: int, cause: str, fix: str = "") -> InputError:
        return InputError(cause, self.place(token), fix)

    def too_deep(self, token: int) -> InputError:
        cause = f"this nests deeper than the limit of {MAX_DEPTH:,} levels"
        return self.error(token, cause, "Split it into several statements.")


@final
class Statement:
    """A formula of a KB, or a goal. It is closed unless it is a question with `free` variables."""

    def __init__(
        self, label: str, formula: Formula, source: Source | None = None, first: int = 0,
        last: int = 0,
    ) -> None:  # fmt: skip
        self.label = label
        self.formula = formula
        self.source = source
        # Its tokens, without the label.
        self.first = first
        self.last = last
        self.free: tuple[str, ...] = ()
        # A TPTP role, such as hypothesis or negated_conjecture.
        self.role = "axiom"

    @property
    def place(self) -> Place | None:
        return self.source.place(self.first) if self.source else None

    @property
    def span(self) -> tuple[int, int]:
        """Where its characters lie in the source, without the label or a closing mark."""
        assert self.source
        return self.source.start(self.first), self.source.end(self.last)

    def __str__(self) -> str:
        return f"{self.label}: {self.formula}" if self.label else str(self.formula)

    def __repr__(self) -> str:
        return f"<Statement {self}>"


@final
class Use:
    """How a name was first used."""

    def __init__(self, is_predicate: bool, arity: int, source: Source, token: int) -> None:
        self.is_predicate = is_predicate
        self.arity = arity
        self.source = source
        self.token = token

    @property
    def role(self) -> str:
        return "predicate" if self.is_predicate else "function" if self.arity else "constant"


@final
class Reading:
    """All that one text says. `symbols` has the names that were new in it."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.goals: list[Statement] = []
        self.symbols: dict[str, Use] = {}
        self.notes: list[str] = []
