"""The limits on one item, and what became of it."""

from typing import Any, NamedTuple

from aiplab.cli.command import Status

OUTCOMES = {
    Status.YES: "passed",
    Status.NO: "failed",
    Status.INCONSISTENT: "failed",
    Status.BAD_INPUT: "error",
    Status.LIMIT: "unknown",
}
SCRIPT_SECONDS = 60.0
GOAL_SECONDS = 10.0


class Limits(NamedTuple):
    # None is a minute for a script or a file of goals, and 10 s for each goal.
    seconds: float | None = None
    megabytes: int = 4096
    # Whether to keep what a script printed even if it passed.
    transcripts: bool = False

    @property
    def item_seconds(self) -> float:
        return self.seconds or SCRIPT_SECONDS


class Record(NamedTuple):
    name: str
    status: Status
    message: str = ""
    checks: int = 0
    seconds: float = 0.0
    # For a problem: `verdict`, `expected`, a row's `id`, and so on.
    details: dict[str, Any] | None = None
    transcript: str = ""
    # What a script wrote, by path within its output folder.
    written: dict[str, bytes] | None = None

    @property
    def outcome(self) -> str:
        return OUTCOMES[self.status]

    def to_json(self) -> dict[str, Any]:
        return {
            "item": self.name,
            "outcome": self.outcome,
            "status": int(self.status),
            **(self.details or {}),
            "checks": self.checks,
            "seconds": round(self.seconds, 4),
            "message": self.message or None,
        }
