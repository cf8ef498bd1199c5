"""From the words of a line to a command's arguments, so that formulas need no quotes."""

import os
import re
from collections.abc import Callable
from typing import Any

from aiplab.cli.kb import LOADED
from aiplab.cli.shell import catalogue
from aiplab.cli.shell.words import Word, unquoted
from aiplab.files import shipped

# An argument holds a formula if its name or its placeholder has one of these words.
_FORMULAS = {"goal", "query", "formula", "statement", "expectation", "step", "term", "a", "b"}
_KB_FILE = re.compile(r"\.(?:fol|FOL|pl|p|ax|tptp|txt|kb)$")
_FILE = re.compile(r"[^∀∃&|∧∨→]*[^.\s]\.[A-Za-z]+")
_LONG_OPTION = re.compile(r"--[a-z][\w-]+(?==|$)")
_JOINS_LEFT = re.compile(r"[&|^∧∨⊕→←↔⇒⇔=≠<>≤≥+*]|!=|--?>|-$")
_JOINS_RIGHT = re.compile(r"[-&|^∧∨⊕→←↔⇒⇔=≠<>≤≥+*~¬!]$")


def holds_formula(parameter: Any) -> bool:
    names = re.findall(r"[a-z]+", f"{parameter.name} {parameter.metavar or ''}".lower())
    return not _FORMULAS.isdisjoint(names)


def takes_kb(command: Any) -> bool:
    return any(slot.name == "kb" for slot in catalogue.positionals(command)[:1])


def arrange(
    command: Any, text: str, words: list[Word], path: Callable[[str], str] = str
) -> tuple[list[str], list[str]]:
    """The options and the positional arguments. `path` is applied to all but formulas."""
    flags, runs = _take_options(command, words, path)
    slots = catalogue.positionals(command)
    values: list[str] = []
    if takes_kb(command):
        slots = slots[1:]
        named = runs and _names_kb(path(unquoted(runs[0].text)), len(runs) > 1, slots)
        values.append(path(unquoted(runs.pop(0).text)) if named else LOADED)
    formulas = [i for i, slot in enumerate(slots) if holds_formula(slot)]
    groups = _grouped(runs, slots, formulas)
    for i, group in enumerate(groups):
        value = unquoted(group[0].text) if len(group) == 1 else _joined(text, group, words)
        if i in formulas and not _FILE.fullmatch(value):
            values.append(value.removesuffix(",") if i + 1 in formulas else value)
        else:
            values.append(path(value))
    return flags, values


def _names_kb(word: str, has_more: bool, later: list[Any]) -> bool:
    """A lone file could be a later argument, as in `verify proof.txt` or `convert new.p`."""
    if word == LOADED or not _FILE.fullmatch(word) or (later and not _KB_FILE.search(word)):
        return word == LOADED or not later
    if has_more or all(map(holds_formula, later)):
        return True
    exists = os.path.exists(word) or os.path.exists(shipped("sample_kbs") / word)
    return exists and not word.endswith(".txt")


def _take_options(
    command: Any, words: list[Word], path: Callable[[str], str]
) -> tuple[list[str], list[Word]]:
    known = catalogue.options(command)
    flags: list[str] = []
    rest: list[Word] = []
    owed = 0
    # Marks that carry an option's value on to the next word, as in `--given smoke = yes`.
    ties: tuple[str, ...] = ()
    for i, word in enumerate(words):
        if owed:
            flags.append(path(unquoted(word.text)))
            owed -= 1
        elif (word.text in ties or "".join(flags[-1:]).endswith(ties)) and word.text not in known:
            flags[-1] += " " + word.text
        elif word.text == "--":
            return flags, rest + words[i + 1 :]
        elif word.text in known or word.text == "-h" or _LONG_OPTION.match(word.text):
            flag, equals, value = word.text.partition("=")
            flags.append(flag + equals + path(unquoted(value)) if equals else flag)
            owed = 0 if equals else catalogue.values_taken(known.get(flag))
            placeholder = (known[flag].metavar or "") if owed else ""
            ties = tuple(mark for mark in ",|=" if mark in placeholder or (owed and mark == ","))
        else:
            ties = ()
            rest.append(word)
    return flags, rest


def _grouped(words: list[Word], slots: list[Any], formulas: list[int]) -> list[list[Word]]:
    """A connective ties its neighbours together, and words to spare go to the last formula."""
    groups: list[list[Word]] = []
    for word in words:
        last = groups[-1][-1].text if groups and formulas else ""
        if last and (_JOINS_LEFT.match(word.text) or _JOINS_RIGHT.search(last)):
            groups[-1].append(word)
        else:
            groups.append([word])
    spare = len(groups) - len(slots)
    if formulas and spare > 0 and all(slot.nargs == 1 for slot in slots):
        span = slice(formulas[-1], formulas[-1] + spare + 1)
        groups[span] = [[word for group in groups[span] for word in group]]
    return groups


def _joined(text: str, group: list[Word], words: list[Word]) -> str:
    """The words as they were typed, with any option among them blanked."""
    start, end = group[0].start, group[-1].end
    value = text[start:end]
    for word in set(words).difference(group):
        if start < word.start < end:
            value = value[: word.start - start] + " " * len(word.text) + value[word.end - start :]
    return value
