import subprocess
import sys

import pytest
from pytest import approx

from aiplab.cli import session


def test_solve_json_is_in_rows_from_the_top(cli):
    result = cli("rl", "solve", "grid4x3.toml", "--json").json
    assert result["utilities"][1] == approx([0.7616, None, 0.6603, -1], abs=5e-5)
    assert result["policy"][1] == ["up", None, "up", None]


def test_solve_trace_puts_the_numbers_in(cli):
    out = cli("rl", "solve", "grid4x3.toml", "--trace").out
    assert "→  -0.04 + 1·(0.8·1 + 0.1·0 + 0.1·0) = 0.76  best" in out
    assert "0.8116 →" in out and "262,144 policies" in out
    assert "Round 2" in cli("rl", "solve", "recycling.toml", "--method", "policy", "--trace").out


def test_sweep(cli):
    assert "changes at -1.6497, -1.5643" in cli("rl", "sweep", "grid4x3.toml").out
    assert len(cli("rl", "sweep", "grid4x3.toml", "--json").json["ranges"]) == 9


def test_return_is_shown_term_by_term(cli, tmp_path):
    world = tmp_path / "line.toml"
    world.write_text('map = "S . +8"\nstep = -1\ndiscount = 0.5')
    out = cli("rl", "evaluate", world, "--episodes", 2, "--trace").out
    assert "U(2,1) ← 0 + 1·[-1 + 0.5·8 − 0] = 3" in out
    assert "= (-1) + 0.5·(-1) + 0.5^2·8\n  = 0.5" in out


@pytest.mark.parametrize("world", ["grid4x3.toml", "recycling.toml"])
@pytest.mark.parametrize(
    "words",
    [f"train --agent {agent}" for agent in ("q", "sarsa", "adp", "td", "pegasus --scenarios 9")]
    + [f"evaluate --agent {agent}" for agent in ("direct", "adp", "td")],
)
def test_short_runs_show_everything_within_80_columns(cli, world, words):
    arguments = ["rl", *words.split(), world, "--steps", 30, "--trace", "--watch"]
    shown = cli(*arguments)
    assert shown.status == 0 and "the robot (@)" in shown.out
    assert max(map(len, shown.out.splitlines())) <= 80
    assert cli(*arguments, "--json").json["steps"] >= 30


def test_agents_are_compared_over_seeds(cli, tmp_path):
    arguments = ["rl", "train", "grid4x3.toml", "--agent", "q,adp", "--seeds", 2, "--steps", 500]
    assert "active ADP" in cli(*arguments, "--plot", tmp_path / "curves.svg").out
    assert (tmp_path / "curves.svg").exists()
    runs = cli(*arguments, "--json").json["agents"]["q"]["runs"]
    alone = cli("rl", "train", "grid4x3.toml", "--steps", 500, "--seed", 1, "--json").json
    assert runs[1]["utility_error"] == alone["utility_error"] != runs[0]["utility_error"]


def test_a_learnt_policy_is_evaluated_later(cli, tmp_path):
    path, short = tmp_path / "policy.toml", ["--steps", 300, "--json"]
    with session.using(session.Session()):
        learnt = cli("rl", "train", "grid4x3.toml", "--save", path, *short).json
        kept = cli("rl", "evaluate", "--policy", "_", *short).json
        assert cli("rl", "evaluate", "maze.toml", "--policy", "_").status == 2
    saved = cli("rl", "evaluate", "grid4x3.toml", "--policy", path, *short).json
    for result in (kept, saved):
        assert (result["policy"], result["policy_value"]) == (
            learnt["policy"],
            learnt["policy_value"],
        )


def test_saving_never_overwrites_the_world(cli, tmp_path):
    world = tmp_path / "world.toml"
    world.write_text('map = "S +1"')
    assert cli("rl", "solve", world, "--save", world).status == 2
    assert world.read_text() == 'map = "S +1"'


def test_names_stay_text(cli, tmp_path):
    world = tmp_path / "world.toml"
    world.write_text('discount = 0.5\n[states."[red]"]\n":smile:" = { to = "[red]" }')
    out = cli("rl", "solve", world).out
    assert "[red]" in out and ":smile:" in out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("solve", "no world"),
        ("solve grid4x3.toml --discount nan", "discount"),
        ("solve grid4x3.toml --step-reward 1", "unbounded"),
        ("sweep grid4x3.toml --from 1", "the lower first"),
        ("train grid4x3.toml --agent sarsaa", "Did you mean sarsa?"),
        ("train grid4x3.toml --episodes 0", "episodes"),
        ("train grid4x3.toml --episodes 1 --steps 1", "not both"),
        ("train grid4x3.toml --rate 2", "rate"),
        ("train grid4x3.toml --seeds 2 --trace", "one agent and one seed"),
        ("evaluate grid4x3.toml --agent q", "passive"),
        ("evaluate grid4x3.toml --policy maze.toml", "not a policy file"),
        ("play grid4x3.toml", "not a Gymnasium"),
    ],
)
def test_bad_requests(cli, words, message):
    result = cli("rl", *words.split())
    assert result.status == 2 and message in result.err


def test_timeout_stops_a_long_run(cli):
    assert cli("rl", "train", "grid4x3.toml", "--steps", 10**13, "--timeout", 0.2).status == 3


def test_small_jobs_load_neither_numba_nor_scipy():
    script = (
        "import sys; from aiplab import rl; world = rl.load('grid4x3.toml'); rl.sweep(world)\n"
        "rl.train(world, 'q', rl.Settings(episodes=100))\n"
        "print({'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
