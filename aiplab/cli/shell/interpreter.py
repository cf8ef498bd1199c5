"""Run lines, one at a time. The prompt, a pipe and `aiplab run` all come through here."""

import functools
import os
import re
import sys
from collections.abc import Callable, Iterable

from aiplab.cli import app, session
from aiplab.cli.command import Status
from aiplab.cli.shell import catalogue
from aiplab.cli.shell.arguments import arrange
from aiplab.cli.shell.control import Unmet
from aiplab.cli.shell.desk import Desk
from aiplab.cli.shell.words import Word, commands, split
from aiplab.errors import InputError, LimitError, Place, did_you_mean

# These leave the last result in place, and so the chance to expect it.
_ASIDES = {"expect", "help", "quit"}
# These are checks even with no `expect` after them.
_CHECKS = {"prove", "check", "verify"}
_CLAUSE_NUMBER = re.compile(r"[Cc]?\d+(?![\w(])")


class Interpreter:
    def __init__(self, desk: Desk, file: str = "", path: Callable[[str], str] | None = None):
        """Messages point into `file`. `path` says where a word that names a file leads."""
        self.desk = desk
        self.file = file
        self.path = path or os.path.expanduser

    def run(self, lines: Iterable[str], echo: bool = False) -> Status:
        """A whole script. It goes on after an error, which counts in its status."""
        for number, text in commands(lines, catalogue.NAMES):
            if self.execute(text, number, echo) == Status.INTERRUPTED:
                return Status.INTERRUPTED
            if self.desk.finished:
                break
        self.desk.warn_of_conflict()
        self.desk.tally.settle()
        return self.desk.tally.status

    def execute(self, text: str, number: int = 1, echo: bool = False) -> Status:
        """One command, which starts on that line of the file."""
        desk, words = self.desk, split(text)
        if len(words) > 1 and words[0].text == "aiplab":
            del words[0]
        if not words:
            return Status.YES
        if desk.practice and _CLAUSE_NUMBER.match(words[0].text):
            words.insert(0, Word("resolve", 0))
        name = catalogue.ALIASES.get(words[0].text.lower(), words[0].text.lower())
        if name != "tell":
            desk.warn_of_conflict()
        if echo:
            print("aiplab> " + text.strip().replace("\n", "\n   ...> "))
        if name not in _ASIDES:
            desk.tally.settle()
            desk.last = None
        with session.using(desk):
            code, error = app.attempt(lambda: self._dispatch(name, text, words))
            desk.restore(desk.document)  # in case a `tell` broke off
            sys.stdout.flush()
            status = error.status if isinstance(error, Unmet) else Status(code)
            failure = error and self._located(error, text, number)
            if failure and name in _ASIDES:
                print(f"{'error' if status == 2 else 'failed'}: {failure}", file=sys.stderr)
                desk.tally.fail(status, str(failure))
            elif failure:
                app.report(failure, any(word.text == "--json" for word in words))
                desk.tally.pending = status, str(failure)
            elif name not in _ASIDES and desk.last:
                desk.last = functools.cache(desk.last)
                desk.tally.checks += name in _CHECKS
                if status:
                    ending = desk.last().get("verdict") or f"status {status}"
                    where = Place(self.file, number)
                    desk.tally.pending = status, f"{where}: `{text.strip()}` gave {ending}"
            elif status:
                desk.tally.pending = status, f"{Place(self.file, number)}: status {status}"
        return status

    def _dispatch(self, name: str, text: str, words: list[Word]) -> int:
        if name not in catalogue.NAMES:
            raise _unknown(words[0].text, text)
        if name == "run" and self.desk.confined:
            raise InputError("a script under `run` cannot start another run")
        path = [name, *(word.text for word in words[1:3])]
        command, used = catalogue.descend(path)
        flags, values = arrange(command, text, words[used:], self.path)
        if self.desk.confined and "--jobs" in catalogue.options(command):
            flags += ["--jobs", "1"]
        self.desk.comment = text[words[-1].end :].rstrip()
        top, rest = catalogue.find(name), [*path[1:used], *flags]
        if catalogue.subcommands(command):
            return app.invoke(top, name, [*path[1:used], *values, *flags] or ["--help"])
        # An option that lacks its value must not take the -- for one.
        if flags and catalogue.values_taken(catalogue.options(command).get(flags[-1])):
            return app.invoke(top, name, rest)
        return app.invoke(top, name, [*rest, "--", *values])

    def _located(self, failure: Exception, text: str, number: int) -> Exception:
        """In a script, an error names the script's line, and in a formula its column too."""
        if isinstance(failure, LimitError):
            return LimitError(f"{self.file}:{number}: {failure}") if self.file else failure
        assert isinstance(failure, InputError)
        place = failure.place
        if place and place.file.startswith("<") and place.text and place.text in text:
            lines = text.split("\n")
            row = min(place.line, len(lines)) - 1
            row = row if place.text in lines[row] else text[: text.find(place.text)].count("\n")
            column = lines[row].rfind(place.text) + place.column
            place = Place(self.file or "<input>", number + row, column, lines[row])
            return InputError(failure.cause, place, failure.fix)
        return InputError(str(failure), Place(self.file, number)) if self.file else failure


def _unknown(word: str, text: str) -> InputError:
    if word == "repl":
        return InputError("this is the REPL already", fix="`load FILE` loads a KB.")
    fix = did_you_mean(word, catalogue.NAMES) if word.isalpha() else ""
    if not fix and re.search(r"[(&|∧∨→∀∃>]", text):
        fix = "Put `tell` before a formula to add it, or `prove` to test it."
    return InputError(f"there is no command {word[:60]}", fix=fix or "`help` lists the commands.")
