"""The working: Bellman updates, agents' updates and returns, with the numbers put in."""

from aiplab.display.console import console
from aiplab.display.rl_grid import action_mark, show_world
from aiplab.rl import Episode, Run, Solution, World
from aiplab.rl.bellman import Backup
from aiplab.rl.evaluation import SMALL
from aiplab.rl.learner import Update
from aiplab.rl.solver import TRACED_STATES

_MAX_TERMS = 40
_RULES = {
    "q": "Q(s,a) ← Q(s,a) + α [r + γ max Q(s′,a′) − Q(s,a)]",
    "sarsa": "Q(s,a) ← Q(s,a) + α [r + γ Q(s′,a′) − Q(s,a)]",
    "td": "U(s) ← U(s) + α [r + γ U(s′) − U(s)]",
    "adp": "Count the outcome, then U(s) ← max Σ P(s′|s,a) [R + γ U(s′)] on the counts",
    "direct": "When an episode is over, U(s) ← the mean of the returns that followed s",
    "pegasus": "Change one action, and keep the change if the scenarios' mean return rises",
}


def _short(value: float) -> str:
    return f"{value + 0.0:.{4 if abs(value) < 1 else 5}g}"


def _factor(value: float) -> str:
    return f"({_short(value)})" if value < 0 else _short(value)


def _sum(terms: list[str]) -> str:
    return " + ".join(terms[:_MAX_TERMS] + ["…"] * (len(terms) > _MAX_TERMS))


def show_solution_trace(solution: Solution) -> None:
    out, world = console(), solution.world
    out.print("U(s) ← max over a of  R(s,a) + γ Σ P(s′|s,a) U(s′)")
    if world.cells is not None and not world.states:
        out.print("A cell is (x,y), from (1,1) at the bottom left.")
    if len(world) > SMALL:
        out.print(f"Single sweeps are shown only in worlds of up to {SMALL} states.")
    elif (~world.terminal).sum() > TRACED_STATES:
        out.print(f"At most {TRACED_STATES} updates are shown at each stage.")
    for count, stage in enumerate(solution.trace, 1):
        if stage.policy is None:
            out.print(f"\nSweep {count}" + ", from U = 0" * (count == 1), style="bold")
        else:
            out.print(f"\nRound {count}: the policy and its exact utilities", style="bold")
            show_world(world, stage.policy, stage.utilities)
            out.print("It improves here:" if stage.backups else "No action is better: it is done.")
        for backup in stage.backups:
            _show_backup(world, backup)
    if solution.equation:
        out.print("\nAt the end, an update changes nothing", style="bold")
        _show_backup(world, solution.equation)
    out.print()


def _show_backup(world: World, backup: Backup) -> None:
    out = console()
    out.print(f"  U{_call(world, backup.state)} ← {_short(backup.best.value)}")
    width = max(len(action_mark(world, choice.action)) for choice in backup.choices)
    for choice in backup.choices:
        future = _sum([f"{_short(p)}·{_factor(u)}" for p, u in choice.terms])
        best = choice is backup.best
        out.print(
            f"    {action_mark(world, choice.action):{width}}  {_short(choice.reward)} + "
            f"{world.discount:.12g}·({future}) = {_short(choice.value)}" + "  best" * best,
            style="green" if best else None,
        )


def _call(world: World, state: int, action: int | None = None) -> str:
    name = world.state_name(state)
    if action is not None:
        return f"({name}, {world.actions[action]})"
    return f"({name})" if world.states else name


def show_run_trace(run: Run) -> None:
    out, world = console(), run.world
    out.print(_RULES[run.agent], style="bold")
    for count, update in enumerate(run.updates, 1):
        names = world.state_name(update.state), world.state_name(update.next_state)
        ending = "; the episode ends" if world.terminal[update.next_state] else "; it is cut here"
        out.print(
            f"{count:>3}. in {names[0]}, {world.actions[update.action]} leads to {names[1]} "
            f"and pays {_short(update.reward)}" + ending * update.last
        )
        for line in _update_lines(run, update):
            out.print(f"       {line}")
    out.print(f"\nAn episode under the {'' if run.passive else 'learnt '}policy", style="bold")
    _show_return(world, run.replays[-1][1])
    out.print()


def _update_lines(run: Run, update: Update) -> list[str]:
    world, s = run.world, update.state
    if run.agent == "direct":
        return [
            f"from {world.state_name(state)}, G = {_short(G)}; the mean is now {_short(mean)}"
            for state, G, mean in update.returns[:_MAX_TERMS]
        ]
    if run.agent == "adp":
        given = f"{world.state_name(s)}, {world.actions[update.action]}"
        return [
            f"P({world.state_name(update.next_state)} | {given}) = {update.times}/{update.tries};"
            f"  U{_call(world, s)} ← {_short(update.new)}, from {_short(update.old)}"
        ]
    if not update.alpha:
        return ["an exploring move: the outcome is counted, and U stays"]
    entry = f"U{_call(world, s)}" if run.agent == "td" else f"Q{_call(world, s, update.action)}"
    return [
        f"{entry} ← {_short(update.old)} + {_short(update.alpha)}·[{_short(update.reward)} + "
        f"{world.discount:.12g}·{_factor(update.ahead)} − {_factor(update.old)}] = "
        f"{_short(update.new)}"
    ]


def _show_return(world: World, episode: Episode) -> None:
    out, gamma = console(), f"{episode.discount:.12g}"
    names = [world.state_name(state) for state in episode.states]
    out.print(" ".join(names[:_MAX_TERMS] + ["…"] * (len(names) > _MAX_TERMS)))
    weights = ["", f"{gamma}·"] + [f"{gamma}^{t}·" for t in range(2, len(episode.terms))]
    out.print("G = r₁ + γ r₂ + γ² r₃ + …")
    out.print(f"  = {_sum([w + _factor(r) for w, r in zip(weights, episode.terms, strict=False)])}")
    cut = f", cut after {len(episode.rewards)} steps" * (episode.payoff is None)
    out.print(f"  = {_short(episode.total)}{cut}")
