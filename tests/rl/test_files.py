import pytest
from pytest import approx

from aiplab import InputError, rl

ONE_STATE = "[states.home]\n"


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ('map = """\n. . .\n. .\nS . +1\n"""', "3:3", "ragged"),
        ('map = """\n. . .\n  . . . .\nS . +1\n"""', "3:9", "ragged"),
        ('# S X\nmap = """\n. .\nS X\n"""', "4:3", "unknown cell 'X'"),
        ('map = "S.G"', "1:10", "unknown cell 'G'"),
        ('map = "S..+0.5"', "1:8", "unknown cell"),
        ('map = "S nan"', "1:10", "unknown cell"),
        ('map = "S 1e99"', "1:10", "within"),
        ('map = "# +1"', "1:7", "no cell to stand on"),
        ('map = ""', "1:7", "empty"),
        ('map = "S"\nslip = 20', "2:8", "from 0 to 1"),
        ('map = "S"\nstep = "-1"', "2:8", "finite number"),
        ('map = "S"\ndiscont = 1', "2:1", "unknown key"),
        ('Map = "S"', "1:1", "unknown key"),
        (ONE_STATE + 'go = { to = "hom" }', "2:13", "unknown state hom"),
        (ONE_STATE + "go = { to = { home = 0.9 } }", "2:13", "sum to 0.9"),
        (ONE_STATE + "go = { to = { home = -1 } }", "2:22", "from 0 to 1"),
        (ONE_STATE + "go = { reward = 1 }", "2:1", "must name a state"),
        (ONE_STATE + 'go = { to = "home", reward = { x = 1 } }', "2:32", "does not lead to x"),
        (ONE_STATE + 'go = { to = "home" }\n[terminals]\nhome = 1', "4:1", "terminal"),
    ],
)
def test_errors_are_located(text, place, cause):
    with pytest.raises(InputError, match=cause) as caught:
        rl.parse(text, "w")
    assert str(caught.value.place) == f"w:{place}"


@pytest.mark.parametrize(
    "drawing",
    [
        '"""\n...+1\n.#.-1\nS...\n"""',
        '"""\r\n\t.\t.\t.\t1.0\r\n\r\n.  #  .  −1\r\ns . . .   """',
        '[". . . +1", ". # . -1", "S . . ."]',
        r'". . . +1\n. # . -1\nS . . ."',
    ],
)
def test_other_ways_to_draw_the_4x3(drawing):
    world = rl.parse(f"map = {drawing}\nstep = -0.04\nslip = 0.2")
    assert rl.solve(world).value == approx(0.7053, abs=5e-5)


def test_move_rewards():
    world = rl.parse('map = "-1 . S +1"\nstep = -1\nbump = -5\ncloser = 10\nfarther = -2')
    assert world.reward[world.state("(3,1)")].tolist() == [-6, 9, -6, -3]
    assert world.reward[world.state("(2,1)")].tolist() == [-6, 9, -6, -3]


def test_explicit_world():
    # U(high) = 4 + 0.9 (0.7 U(high) + 0.3 U(low)), and U(low) = 0.9 U(high).
    assert rl.solve(rl.load("recycling.toml")).value == approx(4 / (1 - 0.63 - 0.243))


@pytest.mark.parametrize("name", ["grid4x3.toml", "recycling.toml"])
def test_policies_come_back_as_saved(name, tmp_path):
    world = rl.load(name)
    policy = rl.solve(world).policy
    path = rl.save_policy(world, policy, tmp_path / "policy.toml")
    assert rl.load_policy(world, path).tolist() == policy.tolist()
    with pytest.raises(InputError, match="policy"):
        rl.load_policy(rl.load("maze.toml"), path)


def test_a_policy_needs_an_arrow_in_every_open_cell(tmp_path):
    path = tmp_path / "policy.toml"
    path.write_text('policy = """\n→ → R +1\n↑ # . -1\n^ < < <\n"""', encoding="utf-8")
    with pytest.raises(InputError, match=r"policy\.toml:3:5: .* needs an arrow"):
        rl.load_policy(rl.load("grid4x3.toml"), path)
