"""`rl evaluate` and `rl train`: one agent's run, or several agents and seeds compared."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from aiplab.cli import rl_options as options
from aiplab.cli.command import Outcome, Seed, command, note
from aiplab.errors import InputError

if TYPE_CHECKING:
    from aiplab.rl import Run, Solution, Summary, World


class _Request(NamedTuple):
    agents: str
    seeds: range
    trace: int
    watch: bool
    plot: Path | None
    save: Path | None = None


@command
def evaluate(
    world: options.WorldName = "_",
    agent: Annotated[
        str, typer.Option(metavar="NAME", help="direct, adp or td; to compare, a list or all.")
    ] = "td",
    policy: options.PolicyName = None,
    episodes: options.Episodes = None,
    steps: options.Steps = None,
    max_steps: options.MaxSteps = None,
    random_starts: options.RandomStarts = False,
    rate: options.Rate = None,
    decay: options.Decay = 60.0,
    discount: options.Discount = None,
    step_reward: options.StepReward = None,
    seeds: options.Seeds = 1,
    trace: options.Trace = False,
    trace_length: options.TraceLength = 20,
    watch: options.Watch = False,
    plot: options.PlotFile = None,
    seed: Seed = 0,
) -> Outcome:
    """Learn the utilities of a policy by following it.

    \b
    Example:
      aiplab rl evaluate grid4x3.toml --agent td --episodes 100 --trace
    """
    from aiplab import rl

    settings = rl.Settings(episodes, steps, max_steps, random_starts, rate, decay)
    model = options.open_world(world, discount, step_reward)
    followed = None if policy is None else options.open_policy(model, policy)
    request = _Request(agent, range(seed, seed + seeds), trace * trace_length, watch, plot)
    return _learn(model, partial(rl.evaluate, settings=settings, policy=followed), True, request)


@command
def train(
    world: options.WorldName = "_",
    agent: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="q, sarsa, adp, td or pegasus; to compare, a list or all."
        ),
    ] = "q",
    episodes: options.Episodes = None,
    steps: options.Steps = None,
    max_steps: options.MaxSteps = None,
    random_starts: options.RandomStarts = False,
    rate: options.Rate = None,
    decay: options.Decay = 60.0,
    explore: options.Explore = None,
    epsilon: options.Epsilon = 0.1,
    tries: options.Tries = None,
    best_reward: options.BestReward = None,
    scenarios: options.Scenarios = None,
    discount: options.Discount = None,
    step_reward: options.StepReward = None,
    seeds: options.Seeds = 1,
    trace: options.Trace = False,
    trace_length: options.TraceLength = 20,
    watch: options.Watch = False,
    plot: options.PlotFile = None,
    save: options.Save = None,
    seed: Seed = 0,
) -> Outcome:
    """Learn a policy from experience, and measure it against the best.

    \b
    Example:
      aiplab rl train maze.toml --agent q --watch
      aiplab rl train cliff.toml --agent q,sarsa --seeds 5
    """
    from aiplab import rl

    settings = rl.Settings(
        episodes, steps, max_steps, random_starts, rate, decay,
        explore, epsilon, tries, best_reward, scenarios,
    )  # fmt: skip
    model = options.open_world(world, discount, step_reward)
    request = _Request(agent, range(seed, seed + seeds), trace * trace_length, watch, plot, save)
    return _learn(model, partial(rl.train, settings=settings), False, request)


def _learn(world: "World", run: Callable[..., "Run"], passive: bool, request: _Request) -> Outcome:
    from aiplab.display.plot import check_plot_file
    from aiplab.display.progress import progress
    from aiplab.rl import compare, solve
    from aiplab.rl.runs import ACTIVE, PASSIVE, check_agent

    known = PASSIVE if passive else ACTIVE
    names = [name.strip() for name in request.agents.lower().split(",")]
    agents = list(known if names == ["all"] else dict.fromkeys(names))
    for agent in agents:
        check_agent(agent, known)
    jobs = [(agent, seed) for agent in agents for seed in request.seeds]
    if len(jobs) > 1 and (request.trace or request.watch or request.save):
        raise InputError("--trace, --watch and --save need one agent and one seed")
    if request.plot:
        check_plot_file(request.plot)
    options.check_save(world, request.save)
    solution = solve(world)

    def runs() -> Iterator["Run"]:
        with progress("learning", len(jobs)) as bar:
            for done, (agent, seed) in enumerate(jobs):
                yield run(
                    solution, agent, seed=seed, trace=request.trace, watch=request.watch,
                    report=lambda part, done=done: bar(done + part),
                )  # fmt: skip

    if len(jobs) > 1:
        return _compared(solution, compare(runs()), passive, request)
    (only,) = runs()
    return _single(only, request)


def _single(run: "Run", request: _Request) -> Outcome:
    from aiplab.display import rl as display
    from aiplab.display.plot import save_plot
    from aiplab.display.rl_json import run_json
    from aiplab.display.rl_trace import show_run_trace
    from aiplab.display.rl_watch import watch

    if not run.passive:
        options.keep_policy(run.world, run.policy, request.save)
    if request.plot:
        curves = {run.title: run.curve}
        save_plot(display.learning_curves(run.solution, curves, run.passive), request.plot)
    for text in run.notes:
        note(text)

    def show() -> None:
        display.show_heading(run.world)
        if request.trace:
            show_run_trace(run)
        if request.watch:
            watch(run)
        display.show_run(run)

    return Outcome(lambda: run_json(run), show)


def _compared(
    solution: "Solution", summaries: list["Summary"], passive: bool, request: _Request
) -> Outcome:
    from aiplab.display import rl as display
    from aiplab.display.plot import save_plot
    from aiplab.display.rl_json import comparison_json

    if request.plot:
        curves = {summary.title: summary.curve for summary in summaries}
        save_plot(display.learning_curves(solution, curves, passive), request.plot)
    for text in solution.notes + [text for summary in summaries for text in summary.notes]:
        note(text)

    def show() -> None:
        display.show_heading(solution.world)
        display.show_comparison(solution, summaries, passive)

    return Outcome(lambda: comparison_json(solution, summaries), show)
