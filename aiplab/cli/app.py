"""The one Typer app. A command's module is imported only when that command is used."""

import functools
import re
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import aiplab
from aiplab.cli import session
from aiplab.cli.command import Status, group, silence_stdout
from aiplab.display.console import spell_out_symbols
from aiplab.errors import InputError, LimitError, did_you_mean

# Each command's module in `aiplab.cli`, where a function or a Typer app has the command's name.
COMMANDS = {
    "prove": "prove",
    "ask": "ask",
    "check": "check",
    "verify": "verify",
    "cnf": "stages",
    "unify": "stages",
    "strategies": "strategies",
    "convert": "convert",
    "practice": "practice",
    "neuron": "neuron",
    "perceptron": "perceptron",
    "backprop": "backprop",
    "predict": "backprop",
    "compare": "compare",
    "robot": "robot",
    "bayes": "bayes",
    "hmm": "hmm",
    "rl": "rl",
    "repl": "repl",
    "run": "run",
    "examples": "examples",
}
_NEGATED = re.compile(r"-(?:[A-Z(\[∀∃]|[^\W\d][\w'-]*[( ])")


@functools.cache
def load_command(name: str) -> Any:
    """The parser and callback of one command."""
    return build_command(name, getattr(import_module(f"aiplab.cli.{COMMANDS[name]}"), name))


def build_command(name: str, definition: Any) -> Any:
    """The same for a function or a Typer app."""
    if isinstance(definition, typer.Typer):
        loaded: Any = typer.main.get_group(definition)
        loaded.name = name
        return loaded
    single = group()
    single.command(name)(definition)
    return typer.main.get_command(single)


class _LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            fix = did_you_mean(cmd_name, COMMANDS) or "`aiplab --help` lists the commands."
            raise InputError(f"there is no command {cmd_name}", fix=fix)
        return load_command(cmd_name)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Typer would cut each summary short to fit one line."""
        with formatter.section("Commands"):
            formatter.write_dl([(n, load_command(n).get_short_help_str(200)) for n in COMMANDS])


app = group(
    "A theorem prover and learning lab for classical AI. With no command, opens the REPL.",
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> object:
    if version:
        from aiplab.parsing import driver

        build = "interpreted" if driver.__file__.endswith(".py") else "compiled"
        print(f"aiplab {aiplab.__version__} ({build})")
        raise typer.Exit
    if context.invoked_subcommand is None:
        return invoke(load_command("repl"), "aiplab repl", [])
    return None


@functools.cache
def root_command() -> Any:
    return typer.main.get_command(app)


def execute(arguments: Sequence[str]) -> int:
    """Run one command line in the current session, and return its exit status."""
    # A negated formula such as -P(x) is no option; a space in front says so to the parser.
    arguments = [" " + word if _NEGATED.match(word) else word for word in arguments]
    status, failure = attempt(lambda: invoke(root_command(), "aiplab", arguments))
    if failure:
        report(failure, "--json" in arguments)
    return status


def invoke(command: Any, name: str, arguments: Sequence[str]) -> int:
    flags = ["-h", "--help"]
    return int(command.main(arguments, name, standalone_mode=False, help_option_names=flags) or 0)


def attempt(job: Callable[[], int]) -> tuple[int, InputError | LimitError | None]:
    """A job's exit status and, if it failed, what to tell the user."""
    try:
        return job(), None
    except typer.TyperException as error:
        usage = getattr(error, "ctx", None)
        fix = f"`{usage.command_path} --help` shows an example." if usage else ""
        return Status.BAD_INPUT, InputError(error.format_message(), fix=fix)
    except InputError as error:
        return Status.BAD_INPUT, error
    except LimitError as error:
        return Status.LIMIT, error
    except MemoryError:
        return Status.LIMIT, LimitError("out of memory")
    except (KeyboardInterrupt, typer.Abort):
        return Status.INTERRUPTED, None


def report(failure: Exception, as_json: bool) -> None:
    import json

    data = {"error": str(failure)}
    session.current().last = lambda: data
    print(f"error: {failure}", file=sys.stderr)
    if as_json:
        print(json.dumps(data))


def main() -> None:
    spell_out_symbols()
    status = execute(sys.argv[1:])
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        silence_stdout()
    sys.exit(status)
