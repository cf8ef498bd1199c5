"""`aiplab check`."""

from aiplab.cli.command import Outcome, Status, Timeout, command
from aiplab.cli.kb import Export, ExportOption, KbArgument, Without, open_kb, shows
from aiplab.clock import deadline

_STATUSES = {"consistent": Status.YES, "inconsistent": Status.INCONSISTENT}


@command
def check(
    kb: KbArgument, form: ExportOption = Export.TEXT, without: Without = None, timeout: Timeout = 10
) -> Outcome:
    """Show a model of a KB or its conflict, its redundant statements and likely typos.

    \b
    Example:
      aiplab check ava.fol
    """
    with deadline(timeout):
        health = open_kb(kb).check(timeout=None, without=without or ())
    return Outcome(health.to_json, shows(health, form), _STATUSES.get(health.verdict, Status.LIMIT))
