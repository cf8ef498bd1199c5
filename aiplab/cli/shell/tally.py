"""What a script has checked, what went wrong in it, and so its exit status."""

from collections.abc import Iterable

from aiplab.cli.command import Status

MAX_MESSAGES = 20
# Of several statuses, the last of these that occurs is the status of the whole.
_GRAVITY = [
    Status.YES, Status.LIMIT, Status.INCONSISTENT, Status.NO, Status.BAD_INPUT, Status.INTERRUPTED,
]  # fmt: skip


def gravest(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=_GRAVITY.index, default=Status.YES)


class Tally:
    def __init__(self) -> None:
        self.checks = 0
        self.status = Status.YES
        self.messages: list[str] = []
        # The status of the last command, which counts against the script unless it is expected.
        self.pending: tuple[Status, str] | None = None

    def fail(self, status: Status, message: str) -> None:
        self.status = gravest([self.status, status])
        if len(self.messages) < MAX_MESSAGES:
            self.messages.append(message)

    def settle(self) -> None:
        """No more expectations can come for the last command."""
        if self.pending:
            self.fail(*self.pending)
        self.pending = None
