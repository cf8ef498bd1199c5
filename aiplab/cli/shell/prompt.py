"""The interactive loop."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.filters import has_completions
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

import aiplab
from aiplab.cli.command import Status, note
from aiplab.cli.shell import catalogue
from aiplab.cli.shell.completion import LineCompleter
from aiplab.cli.shell.desk import Desk
from aiplab.cli.shell.highlight import LineLexer
from aiplab.cli.shell.interpreter import Interpreter
from aiplab.cli.shell.words import breaks_off, commands, open_brackets


def _history() -> History:
    try:
        state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
        path = Path(os.environ.get("AIPLAB_HISTORY") or Path(state) / "aiplab" / "history")
        path.parent.mkdir(parents=True, exist_ok=True)
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
    except (OSError, RuntimeError) as error:
        note(f"this run's history will not be kept: {error}")
        return InMemoryHistory()
    return FileHistory(path)


def _keys(completer: LineCompleter) -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter")
    def enter(event: KeyPressEvent) -> None:
        """An open bracket or a last connective asks for another line. An empty one gives up."""
        buffer = event.current_buffer
        last = buffer.text.rpartition("\n")[2]
        if last.strip() and (open_brackets(buffer.text) or breaks_off(buffer.text, last)):
            buffer.insert_text("\n")
        else:
            buffer.validate_and_handle()

    @keys.add("tab", filter=~has_completions)
    def tab(event: KeyPressEvent) -> None:
        """A sure completion goes in at once, before any key that was typed ahead."""
        buffer = event.current_buffer
        found = list(completer.get_completions(buffer.document, CompleteEvent()))
        if len(found) == 1:
            buffer.apply_completion(found[0])
        else:
            buffer.start_completion(insert_common_part=True)

    return keys


def greet(desk: Desk) -> None:
    start = "`list` or `prove`" if desk.document.log else "`load ava.fol` and then `prove`"
    if not desk.practice:
        print(f"aiplab {aiplab.__version__}. Try {start}. `help` lists the commands.")


def converse(desk: Desk) -> None:
    completer = LineCompleter(desk)
    prompt: PromptSession[str] = PromptSession(
        lambda: [("bold", "practice> " if desk.practice else "aiplab> ")],
        multiline=True,
        prompt_continuation=lambda width, *_: "...> ".rjust(width),
        history=_history(),
        completer=completer,
        complete_while_typing=False,
        reserve_space_for_menu=4,
        lexer=LineLexer(),
        key_bindings=_keys(completer),
    )
    interpreter = Interpreter(desk)
    greet(desk)
    while not desk.finished:
        try:
            _answer(interpreter, prompt.prompt())
        except KeyboardInterrupt:
            continue
        except EOFError:
            break
    if desk.unsaved:
        note("the changes to the KB were not saved; the history has the lines that made them")


@contextmanager
def _interruptible() -> Iterator[None]:
    """Python drops a Ctrl-C that lands in a callback from C, as when Numba compiles. Repeat it."""
    repeats: list[threading.Timer] = []
    usual = sys.unraisablehook

    def dropped(event: Any) -> None:
        if event.exc_type is not KeyboardInterrupt:
            usual(event)
            return
        repeats.append(threading.Timer(0.02, signal.raise_signal, [signal.SIGINT]))
        repeats[-1].start()

    sys.unraisablehook = dropped
    try:
        yield
    except Exception:
        if not repeats:
            raise
        raise KeyboardInterrupt from None
    finally:
        sys.unraisablehook = usual
        for timer in repeats:
            timer.cancel()


def _answer(interpreter: Interpreter, text: str) -> None:
    """A pasted text may hold several commands."""
    try:
        for _, command in commands(text.split("\n"), catalogue.NAMES):
            with _interruptible():
                if interpreter.execute(command) == Status.INTERRUPTED:
                    raise KeyboardInterrupt
            if interpreter.desk.finished:
                return
        interpreter.desk.warn_of_conflict()
    except KeyboardInterrupt:
        print("\nStopped. Nothing was lost.", file=sys.stderr)
    except Exception as error:
        # Even a fault of ours must not cost the user their KB.
        print(f"error: a fault in aiplab: {error!r}", file=sys.stderr)
