"""`aiplab examples`."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from aiplab.cli import session
from aiplab.cli.command import Outcome, command, note
from aiplab.errors import InputError, did_you_mean
from aiplab.files import confine_writes, read_text, shipped, write_atomic

_KINDS = {
    ".fol": "Knowledge bases",
    ".pl": "Knowledge bases",
    ".p": "Knowledge bases",
    ".proof": "Proofs",
    ".csv": "Tables",
    ".bif": "Networks, models and worlds",
    ".toml": "Networks, models and worlds",
    ".aip": "Scripts",
    ".jsonl": "Scripts",
}
_OTHER = "Other files"


@command
def examples(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Samples to print or copy.")
    ] = None,
    copy: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Copy them here; by default, all of them.")
    ] = None,
) -> Outcome:
    """List the samples that ship with aiplab, print one, or copy them out.

    Any command finds a sample by its bare name, with no need to copy it.

    \b
    Example:
      aiplab examples
      aiplab examples ava.fol
      aiplab examples --copy samples
    """
    root = shipped("sample_kbs")
    samples = {
        path.relative_to(root).as_posix(): path
        for path in sorted(root.rglob("[!._]*"))
        if path.is_file()
    }
    for name in names or []:
        if name not in samples:
            fix = did_you_mean(name, samples) or f"To copy them there: examples --copy {name}"
            raise InputError(f"there is no sample {name}", fix=fix)
    texts = {name: read_text(samples[name]) for name in names or samples}
    if copy is not None:
        return _copy(texts, Path(copy))
    if names:
        return Outcome(lambda: {"texts": texts}, lambda: print(*texts.values(), sep="\n", end=""))
    about = {name: _about(name, text) for name, text in texts.items()}
    listed = [{"name": name, "about": words} for name, words in about.items()]
    return Outcome(lambda: {"examples": listed}, lambda: _show(about))


def _about(name: str, text: str) -> str:
    """The first sentence of a sample's opening comment, or a table's columns."""
    first = text.partition("\n")[0]
    if first.startswith(("#", "%", "//")):
        sentence, stop, _ = first.lstrip("#%/ ").partition(". ")
        return sentence + stop.strip()
    return f"Columns: {first.replace(',', ', ')}." if name.endswith(".csv") else ""


def _show(about: dict[str, str]) -> None:
    from aiplab.display.page import Page

    page = Page()
    width = max(map(len, about)) + 2
    for kind in [*dict.fromkeys(_KINDS.values()), _OTHER]:
        names = [name for name in about if _KINDS.get(Path(name).suffix, _OTHER) == kind]
        if names:
            page.add((kind, "bold"))
            for name in names:
                first, *words = about[name].split(" ")
                spans = [first, *(" " + word for word in words)]
                page.add((name.ljust(width), "cyan"), *spans, indent=2, hang=width)
            page.blank()
    page.add("Try `aiplab prove ava.fol`. `aiplab examples --copy FOLDER` copies them out.", hang=0)
    page.show()


def _copy(texts: dict[str, str], folder: Path) -> Outcome:
    """A file that is already there may hold the user's edits, so it stays."""
    confined = session.current().confined
    there = [] if confined else [name for name in texts if os.path.lexists(folder / name)]
    copied = [name for name in texts if name not in there]
    # Confined writes make their own folders. Under `run` they are confined already.
    with nullcontext() if confined else confine_writes(folder):
        for name in copied:
            write_atomic(folder / name if confined else name, texts[name])
    if there:
        note(f"left as they were, being already there: {', '.join(there)}")
    sentence = f"Copied {len(copied)} sample{'' if len(copied) == 1 else 's'} to {folder}."
    return Outcome(lambda: {"copied": copied, "skipped": there}, lambda: print(sentence))
