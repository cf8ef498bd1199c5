"""What one command leaves for the next, in the REPL and in a script."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aiplab.prover.knowledge import KnowledgeBase


class Session:
    """In the shell, each command has a session of its own, with no KB loaded."""

    def __init__(self, kb: "KnowledgeBase | None" = None) -> None:
        self.kb = kb
        # The labs' state, by name: a trained network, a loaded model, a belief.
        self.kept: dict[str, Any] = {}
        # Gives the JSON object of the last command.
        self.last: Callable[[], dict[str, Any]] | None = None
        # Under `aiplab run`: one process, and writes go to the output folder.
        self.confined = False


_current: ContextVar[Session | None] = ContextVar("session", default=None)


def current() -> Session:
    return _current.get() or Session()


@contextmanager
def using(session: Session) -> Iterator[Session]:
    token = _current.set(session)
    try:
        yield session
    finally:
        _current.reset(token)
