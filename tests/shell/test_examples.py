"""The examples of the README, the docs and each command's help, run in an empty folder."""

import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from aiplab.cli import app
from aiplab.cli.shell import catalogue, words

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PROMPT = re.compile(r"(?:aiplab|practice| *\.\.\.)> ")
SECONDS = re.compile(r"\d[\d.,]* m?s\b")


def needs_shell(line):
    bare = re.sub(r"""'[^']*'|"[^"]*\"""", "", line)
    return not re.match(r"aiplab\b", line) or re.search(r"[|<>*;&$]", bare)


@pytest.fixture
def terminal(pipe):
    """Run a shell line, with lines typed at its prompt. Gives the status and all its output."""

    def run(line, typed=()):
        if not needs_shell(line):
            done = pipe(*typed, arguments=shlex.split(line, comments=True)[1:])
            return done.status, done.out + "\n" + done.err
        script = f'aiplab() {{ {shlex.quote(sys.executable)} -m aiplab "$@"; }}\n{line}'
        done = subprocess.run(
            ["bash", "-c", script], input="\n".join(typed), capture_output=True, text=True,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        )  # fmt: skip
        return done.returncode, done.stdout + "\n" + done.stderr

    return run


def squeezed(text):
    return " ".join(SECONDS.sub("N s", text).split())


def missing(shown, output):
    """The lines of an excerpt that the output lacks. An ellipsis stands for anything."""
    output = squeezed(output)
    return [
        line
        for line in shown
        if not all(squeezed(part) in output for part in re.split(r"…|\.\.\.", line))
    ]


def test_an_excerpt_that_differs_is_noticed():
    shown = ["took 3.5 s", "p = 0.25", "a … z", "…"]
    assert missing(shown, "took 0.1 s\np  = 0.26\na b z") == ["p = 0.25"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, terminal, capsys):
    names = {"__name__": "__main__"}
    faults = []
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python" and block.startswith(">>>"):
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, faults.append, False)
            names = test.globs
        elif language == "python":
            exec(compile(block, page.name, "exec"), names)
            capsys.readouterr()
        else:
            for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                line, *rest = example.splitlines()
                typed = [PROMPT.sub("", one, 1) for one in rest if PROMPT.match(one)]
                shown = [one for one in rest if not PROMPT.match(one)]
                status, output = terminal(line, typed)
                if status not in (0, 1, 3, 4) and "error" not in "".join(shown):
                    faults.append(f"$ {line}\nstatus {status}: {output[-500:]}")
                faults += [f"$ {line}\ndoes not print: {one}" for one in missing(shown, output)]
    assert not faults, "\n".join(faults)


def leaves(command):
    children = catalogue.subcommands(command).values()
    return [leaf for child in children for leaf in leaves(child)] if children else [command]


@pytest.mark.parametrize("name", [*app.COMMANDS, *catalogue.OWN])
def test_help_examples(name, terminal, pipe):
    for command in leaves(catalogue.find(name)):
        _, found, example = command.help.partition("Example:")
        lines = [line.strip() for line in example.replace("\\\n", "").splitlines() if line.strip()]
        assert found and lines, f"{name} {command.name} has no example"
        if name in catalogue.OWN:
            done = pipe(*lines)
            assert done.status == 0, done.err
            continue
        for line in lines:
            status, output = terminal(line)
            assert status in (0, 1), f"{line}\n{output[-500:]}"
            assert output.strip()


def test_samples_are_listed_and_copied_without_loss(cli, write):
    listed = {one["name"]: one["about"] for one in cli("examples", "--json").json["examples"]}
    assert listed["ava.fol"] == "Ava and her fruit: a first resolution proof."
    mine = write("to/ava.fol", "Mine")
    done = cli("examples", "--copy", "to", "--json")
    assert done.json["skipped"] == ["ava.fol"] and mine.read_text() == "Mine\n"
    assert {path.name for path in mine.parent.iterdir()} == set(listed)
    assert cli("prove", "to/west.fol").status == 0
    assert "Did you mean ava.fol?" in cli("examples", "eva.fol").err


def test_docstring_examples():
    assert doctest.testmod(words) == (0, 1)
