"""The real REPL, through a pseudo-terminal."""

import ctypes
import os
import signal
import sys
import time
from itertools import combinations
from pathlib import Path

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from aiplab.cli.shell import prompt
from aiplab.cli.shell.completion import LineCompleter
from aiplab.cli.shell.desk import Desk
from aiplab.cli.shell.interpreter import Interpreter

pexpect = pytest.importorskip("pexpect")
# The prompt turns bracketed paste on when it starts to read, and off when it has a line.
READING, READ = "\x1b[?2004h", "\x1b[?2004l"


class Terminal:
    def __init__(self, *arguments):
        settings = {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", "PYTHONUTF8": "1"}
        environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | settings
        self.child = pexpect.spawn(
            sys.executable, ["-m", "aiplab", *arguments], env=environment, encoding="utf-8",
            timeout=60,
        )  # fmt: skip
        self.child.delaybeforesend = None
        self.answer()

    def answer(self):
        self.child.expect_exact(READING)
        return self.child.before

    def send(self, keys):
        self.child.send(keys + "\r")
        self.child.expect_exact(READ)
        self.echo = self.child.before

    def type(self, keys):
        self.send(keys)
        return self.answer()

    def leave(self, keys="\x04"):
        self.child.send(keys)
        self.child.expect(pexpect.EOF)
        self.child.close()
        return self.child.exitstatus


@pytest.fixture
def start():
    opened = []
    yield lambda *arguments: opened.append(Terminal(*arguments)) or opened[-1]
    for terminal in opened:
        terminal.child.close(force=True)


def test_a_first_session_and_its_history(start):
    terminal = start()
    assert "Loaded curiosity.fol" in terminal.type("loa\t curi\t")
    assert "aiplab>" in terminal.echo
    assert "∀x (Cat(x) → Pet(x))" in terminal.type("tell \\forall\tx (Cat(x) \\to\t\rPet(x))")
    assert "...>" in terminal.echo and "\x1b[0;35;1m∀" in terminal.echo
    assert "never closed" in terminal.type("tell Pet(\r")
    assert "contradicts itself" in terminal.type("tell ~Pet(Tu\t)")
    assert "Undone" in terminal.type("\x1b[200~list\nundo\x1b[201~")
    assert '"verdict": "proved"' in terminal.type("prove Pet(Tuna) --js\t")
    assert terminal.leave() == 0
    assert Path(".history").stat().st_mode & 0o077 == 0

    again = start("repl", "ava.fol")
    again.child.expect_exact("aiplab>")
    again.child.send("\x1b[A")
    again.child.expect_exact("--json")
    assert '"goal": "Pet(Tuna)"' in again.type("")
    again.type("practice")
    assert "Resolve C6 and C7" in again.type("6 7") and "practice>" in again.echo
    assert again.leave("quit\r") == 0


def pigeons(holes):
    """Hard for resolution and for the SAT solver alike."""
    birds = range(holes + 1)
    somewhere = [" | ".join(f"P{b}_{h}" for h in range(holes)) for b in birds]
    pairs = [(a, b, h) for a, b in combinations(birds, 2) for h in range(holes)]
    return somewhere + [f"~P{a}_{h} | ~P{b}_{h}" for a, b, h in pairs]


ENDLESS = [
    "forall x exists y L(x, y)",
    "~L(x, x)",
    "L(x, y) & L(y, z) -> L(x, z)",
    "R(A) | ~L(A, B)",
]


@pytest.mark.parametrize("kb", [pigeons(13), ENDLESS], ids=["sat", "search"])
def test_ctrl_c_stops_the_job_and_keeps_everything(start, write, kb):
    write("hard.fol", *kb)
    terminal = start("repl", "hard.fol")
    terminal.send("prove Z --timeout 600")
    terminal.child.expect_exact("Searching")
    terminal.child.sendintr()
    assert "Stopped" in terminal.answer()
    terminal.child.send("half a line\x03")
    terminal.answer()
    assert f'"size": {len(kb)}' in terminal.type("list --json")
    assert terminal.leave() == 0


def test_a_ctrl_c_that_lands_in_a_callback_still_stops_the_job(monkeypatch, capsys):
    def job(*_):
        ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
        for _ in range(1000):
            time.sleep(0.01)

    monkeypatch.setattr(Interpreter, "execute", job)
    prompt._answer(Interpreter(Desk()), "job")
    assert capsys.readouterr().err.strip() == "Stopped. Nothing was lost."


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("re", ["retract", "reset", "resolve"]),
        ("help bayes q", ["query"]),
        ("prove --wi", ["--without"]),
        ("prove --format ts", ["tstp"]),
        ("prove --without F", ["F1", "F2", "F3", "F4", "F5", "F6"]),
        ("prove Likes(Ava, wa", ["Watermelon"]),
        ("retract Fr", ["Fruit"]),
        ("tell P \\lan", ["∧"]),
        ("load my", ['"my work/']),
        ('load "my work/', ['"my work/kb.fol"']),
        ("hmm filter umb", ["umbrella.toml"]),
        ("expect si", ["size"]),
        ("nonsense a", []),
    ],
)
def test_completion(write, text, offered):
    write("my work/kb.fol", "P")
    desk = Desk()
    Interpreter(desk).execute("load ava.fol")
    found = LineCompleter(desk).get_completions(Document(text), CompleteEvent())
    assert [completion.text for completion in found] == offered
