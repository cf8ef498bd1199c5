"""The `rl` commands. Those that learn are in `rl_learning`."""

from typing import Annotated, Literal

import typer

from aiplab.cli import rl_options as options
from aiplab.cli.command import Outcome, Seed, command, group, note
from aiplab.cli.rl_learning import evaluate, train

rl = group(
    """Reinforcement learning: solve a world exactly, or let an agent learn it.

    \b
    Example:
      aiplab rl solve grid4x3.toml
    """
)


@command
def solve(
    world: options.WorldName = "_",
    method: Annotated[
        Literal["value", "policy"],
        typer.Option(case_sensitive=False, help="Value iteration or policy iteration."),
    ] = "value",
    discount: options.Discount = None,
    step_reward: options.StepReward = None,
    trace: options.Trace = False,
    trace_length: options.TraceLength = 3,
    save: options.Save = None,
) -> Outcome:
    """Find the exact utilities and the best policy.

    \b
    Example:
      aiplab rl solve grid4x3.toml --method policy --trace
    """
    from aiplab import rl as lab
    from aiplab.display.progress import progress
    from aiplab.display.rl_json import solution_json

    model = options.open_world(world, discount, step_reward)
    options.check_save(model, save)
    with progress("solving", None) as bar:
        solution = lab.solve(
            model, method, trace=trace * trace_length, report=lambda n: bar(n, f"pass {n}")
        )
    options.keep_policy(model, solution.policy, save)
    for text in solution.notes:
        note(text)

    def show() -> None:
        from aiplab.display.rl import show_heading, show_solution
        from aiplab.display.rl_trace import show_solution_trace

        show_heading(model)
        if trace:
            show_solution_trace(solution)
        show_solution(solution)

    return Outcome(lambda: solution_json(solution), show)


@command
def sweep(
    world: options.WorldName = "_",
    low: Annotated[float, typer.Option("--from", metavar="R", help="The lowest reward.")] = -2.0,
    high: Annotated[float, typer.Option("--to", metavar="R", help="The highest reward.")] = 0.0,
    discount: options.Discount = None,
) -> Outcome:
    """Vary the step reward, and show each range with its best policy.

    \b
    Example:
      aiplab rl sweep grid4x3.toml --from -2 --to 0
    """
    from aiplab import rl as lab
    from aiplab.display.rl_json import ranges_json

    model = options.open_world(world, discount)
    ranges = lab.sweep(model, low, high)

    def show() -> None:
        from aiplab.display.rl import show_heading, show_ranges

        show_heading(model)
        show_ranges(model, ranges)

    return Outcome(lambda: ranges_json(model, ranges), show)


@command
def play(
    world: options.WorldName = "_",
    policy: options.PolicyName = None,
    episodes: Annotated[
        int, typer.Option(metavar="N", min=2, max=10**7, help="Episodes to play.")
    ] = 1000,
    discount: options.Discount = None,
    seed: Seed = 0,
) -> Outcome:
    """Score a policy in the real Gymnasium environment.

    \b
    Example:
      aiplab rl play gym:FrozenLake-v1 --episodes 200
    """
    from aiplab.rl import gym, solver

    model = options.open_world(world, discount)
    if not model.gymnasium:
        fix = "`aiplab rl evaluate` gives the worth of a policy in any world."
        raise model.error("this is not a Gymnasium environment", fix)
    actions = solver.solve(model).policy if policy is None else options.open_policy(model, policy)
    scores = gym.play(gym.make(model.gymnasium), actions, episodes, seed)
    mean, error = float(scores.mean()), float(scores.std(ddof=1) / episodes**0.5)
    return Outcome(
        lambda: {"episodes": episodes, "score": mean, "standard_error": error},
        lambda: print(
            f"{model.name}: mean score {mean:.4f} ± {error:.4f} (standard error) "
            f"in {episodes:,} episodes"
        ),
    )


for _subcommand in (solve, sweep, evaluate, train, play):
    rl.command()(_subcommand)
