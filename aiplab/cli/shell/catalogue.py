"""Every command that a line may name. Dispatch, help and completion all read its definition."""

import functools
from importlib import import_module
from typing import Any

from aiplab.cli import app

# The commands that only the REPL and scripts have: each one's module here, and its function.
OWN = {
    "load": ("editing", "load"),
    "tell": ("editing", "tell"),
    "retract": ("editing", "retract"),
    "list": ("editing", "list_"),
    "undo": ("editing", "undo"),
    "reset": ("editing", "reset"),
    "save": ("editing", "save"),
    "resolve": ("steps", "resolve"),
    "factor": ("steps", "factor"),
    "paramodulate": ("steps", "paramodulate"),
    "hint": ("steps", "hint"),
    "done": ("steps", "done"),
    "expect": ("control", "expect"),
    "help": ("control", "help_"),
    "quit": ("control", "quit_"),
}
ALIASES = {"exit": "quit", "?": "help", "?-": "ask", "--help": "help", "-h": "help"}
NAMES = [*OWN, *(name for name in app.COMMANDS if name != "repl")]


@functools.cache
def find(name: str) -> Any:
    if name not in OWN:
        return app.load_command(name)
    module, function = OWN[name]
    return app.build_command(name, getattr(import_module(f"{__package__}.{module}"), function))


def subcommands(command: Any) -> dict[str, Any]:
    return getattr(command, "commands", {})


def descend(words: list[str]) -> tuple[Any, int]:
    """The command or subcommand that the first words name, and how many words that takes."""
    command, used = find(words[0]), 1
    while used < len(words) and words[used] in subcommands(command):
        command, used = subcommands(command)[words[used]], used + 1
    return command, used


@functools.cache
def options(command: Any) -> dict[str, Any]:
    """By each of their spellings."""
    return {
        flag: parameter
        for parameter in command.params
        if parameter.param_type_name == "option"
        for flag in (*parameter.opts, *parameter.secondary_opts)
    }


def positionals(command: Any) -> list[Any]:
    return [parameter for parameter in command.params if parameter.param_type_name == "argument"]


def values_taken(option: Any) -> int:
    return 0 if option is None or option.is_flag or option.count else int(option.nargs)


def summary(command: Any) -> str:
    return str(command.get_short_help_str(200))
