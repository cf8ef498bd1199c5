import io
import subprocess
import sys
import tracemalloc

import pytest
from numpy.testing import assert_allclose

from aiplab.cli import session

WEEK = ["umbrella", "umbrella", "none", "umbrella", "umbrella"]
SMOOTHED = [0.8673, 0.8204, 0.3075, 0.8204, 0.8673]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def pipe(monkeypatch):
    def feed(text):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))

    return feed


def test_the_rule(cli):
    run = cli("bayes", "rule", "--prior", "1/50000", "--likelihood", "0.5", "--evidence", "1/20")
    assert "= 0.0002 (1/5000)" in run.out
    run = cli("bayes", "rule", "--prior", "1/3,1/3,1/3", "--likelihood", "1/2,1,0", "--json")
    assert run.json["posterior"] == {"h1": 1 / 3, "h2": 2 / 3, "h3": 0}


@pytest.mark.parametrize(
    ("numbers", "message"),
    [
        (["0.5", "0.9", "0.1"], "between 0.45 and 0.95"),
        (["2", "0.9", "0.1"], "between 0 and 1"),
        (["1/0", "0.9", "0.1"], "not a number"),
        (["0", "0.9", "0"], "probability zero"),
        (["0,5", "0,9", "0,6"], "decimals with a point"),
    ],
)
def test_the_rule_refuses_nonsense(cli, numbers, message):
    prior, likelihood, evidence = numbers
    run = cli("bayes", "rule", "--prior", prior, "--likelihood", likelihood, "--evidence", evidence)
    assert run.status == 2 and message in run.err


@pytest.mark.parametrize(
    "words",
    [
        ["P(Burglary | JohnCalls=true, MaryCalls=true)"],
        ["p( burglary|johncalls & MaryCalls == Yes )"],
        ["P(Burglary", "|", "JohnCalls,", "MaryCalls)"],
        ["Burglary", "--given", "JohnCalls", "--given", "MaryCalls='true'"],
    ],
)
def test_ways_to_ask(cli, words):
    found = cli("bayes", "query", "burglary.toml", *words, "--json").json["posterior"]
    assert round(found["true"], 4) == 0.2842


def test_what_a_query_shows(cli):
    out = cli("bayes", "query", "burglary.toml", "P(Alarm | ¬Burglary)", "--trace").out
    assert "left out: Burglary, JohnCalls, MaryCalls" in out and "Sum out Earthquake" in out
    assert "0.00019996" in cli("bayes", "query", "meningitis.toml", "P(Meningitis|StiffNeck)").out
    out = cli("bayes", "query", "burglary.toml", "P(~Burglary, ~Earthquake)").out
    assert out == "P(Burglary=false, Earthquake=false) = 0.99700\n"


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("P(Rian)", "Did you mean Rain?"),
        ("P(Rain | Cloudy=ture)", "<query>:1:17: ture is not a state of Cloudy"),
        ("P(Cloudy | WetGrass, ~Rain, ~Sprinkler)", "probability zero"),
        ("P(Cloudy | Rain, ~Rain)", "two different states"),
        ("P(Cloudy | Rain", "Write it as"),
    ],
)
def test_a_bad_query(cli, question, message):
    run = cli("bayes", "query", "sprinkler.toml", question)
    assert run.status == 2 and message in run.err


def test_the_graph_and_separation(cli):
    assert "└─┴→●  Alarm ← Burglary, Earthquake" in cli("bayes", "show", "burglary.toml").out
    assert '"Alarm" -> "MaryCalls";' in cli("bayes", "show", "burglary.toml", "--format", "dot").out
    ask = "bayes", "show", "burglary.toml", "--separated"
    assert cli(*ask, "Burglary, Earthquake").status == 0
    run = cli(*ask, "Burglary, Earthquake | JohnCalls")
    assert run.status == 1 and "Burglary → Alarm ← Earthquake" in run.out


def test_a_session_keeps_the_network_that_it_learned(cli):
    with session.using(session.Session()):
        cli("bayes", "sample", "sprinkler.toml", "-n", 20_000, "--csv", "cases.csv")
        assert cli("bayes", "learn", "cases.csv", "--save", "n.bif").status == 0
        kept = cli("bayes", "query", "P(Rain | WetGrass)", "--json").json
        assert cli("bayes", "explain", "WetGrass", "--json").json["explanation"]["Rain"] == "true"
    assert kept == cli("bayes", "query", "n.bif", "P(Rain | WetGrass)", "--json").json
    assert_allclose(kept["posterior"]["true"], 0.7079, atol=0.02)


def test_the_working_is_shown(cli):
    out = cli("hmm", "filter", "umbrella.toml", "umbrella", "umbrella").out
    assert "⟨0.45, 0.10⟩ → ⟨0.818, 0.182⟩" in out and "predict    ⟨0.627, 0.373⟩" in out
    assert "⟨0.818, 0.182⟩  ⟨0.69, 0.41⟩" in cli("hmm", "smooth", "umbrella.toml", *WEEK[:2]).out
    out = cli("hmm", "viterbi", "umbrella.toml", *WEEK).out
    assert "*0.06804 ← rain" in out and "rain, rain, dry, rain, rain" in out and "-4.4590" in out


def test_the_umbrella_example_needs_no_numba():
    script = (
        "import sys; from aiplab.cli.app import execute\n"
        "for verb in 'filter smooth viterbi predict'.split():\n"
        f"    assert execute(['hmm', verb, 'umbrella.toml', *{WEEK}]) == 0\n"
        "assert execute(['bayes', 'query', 'burglary.toml', 'Alarm']) == 0\n"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.mark.parametrize(
    "text",
    [
        " ".join(WEEK),
        "\ufeff" + "\r\n\r\n".join(WEEK).upper(),
        "# a week\n" + str(WEEK),
        "Weather diary\n\nday;Observation\n" + "\n".join(f"{k};{w}" for k, w in enumerate(WEEK)),
        "day\tcarried\n" + "\n".join(f"{k}\t{w}" for k, w in enumerate(WEEK)),
    ],
)
def test_files_as_people_save_them(cli, tmp_path, text):
    (tmp_path / "seen.txt").write_text(text, newline="")
    beliefs = cli("hmm", "smooth", "umbrella.toml", "--file", "seen.txt", "--json").json["beliefs"]
    assert_allclose([row[0] for row in beliefs], SMOOTHED, atol=5e-5)


@pytest.mark.parametrize(
    ("model", "text", "message"),
    [
        ("umbrella", "none\nnone umbrela", "seen.txt:2:6: umbrela is not an observation"),
        ("umbrella", "snow\nnone\nnone", "seen.txt:1:1: snow is not an observation"),
        ("umbrella", "none,,none", "a cell is empty"),
        ("umbrella", "\n", "no observations"),
        ("casino", "1236\n6671", "seen.txt:2:3: 7 is not"),
        ("casino", "1,6\n2,6\n3,1", "the first column counts the rows"),
        ("thermostat", "18,5\n19,5\n12,5", "one number or two"),
        ("thermostat", "1 18.5\n2 19.5\n3 12.5", "the first column counts the rows"),
        ("thermostat", "18.5 inf", "not a number"),
    ],
)
def test_doubtful_files_are_refused(cli, tmp_path, model, text, message):
    (tmp_path / "seen.txt").write_text(text)
    run = cli("hmm", "filter", f"{model}.toml", "--file", "seen.txt")
    assert run.status == 2 and message in run.err


def test_negative_and_missing_arguments(cli):
    run = cli("hmm", "viterbi", "thermostat.toml", "-1.5", "?", "22", "--json")
    assert run.json["path"] == ["on", "on", "on"]
    assert "no option --jsno" in cli("hmm", "filter", "thermostat.toml", "1", "--jsno").err


def test_a_stream_gives_what_a_file_gives(cli, pipe):
    cli("hmm", "sample", "casino.toml", "-n", 20_000, "--csv", "rolls.csv")
    whole = cli("hmm", "filter", "casino.toml", "--file", "rolls.csv", "--csv", "-").out
    pipe(cli("hmm", "sample", "casino.toml", "-n", 20_000).out)
    assert cli("hmm", "filter", "casino.toml").out.splitlines() == whole.splitlines()


def test_a_stream_takes_constant_memory(cli, pipe):
    def peak(steps):
        pipe("umbrella none " * (steps // 2))
        tracemalloc.start()
        assert cli("hmm", "filter", "umbrella.toml", "--last", "--json").json["steps"] == steps
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    pipe("none " * 50_000)
    cli("hmm", "filter", "umbrella.toml", "--last")  # compiles
    assert peak(400_000) < 1.5 * peak(40_000)


def test_a_session_keeps_the_belief(cli):
    with session.using(session.Session()):
        cli("hmm", "filter", "umbrella.toml", "umbrella")
        assert round(cli("hmm", "predict", "--json").json["posterior"]["rain"], 3) == 0.627
        resumed = cli("hmm", "filter", "_", "umbrella", "--resume", "--json").json
    assert (resumed["steps"], round(resumed["beliefs"][0][0], 3)) == (2, 0.883)
    assert cli("hmm", "filter", "umbrella.toml", "none", "--resume").status == 2


def test_learning_from_files(cli, tmp_path):
    cli("hmm", "sample", "thermostat.toml", "-n", 900, "--csv", "t.csv")
    for extra, method in [([], "counting"), (["--unlabelled", "--states", 2], "baum-welch")]:
        found = cli("hmm", "learn", "--file", "t.csv", *extra, "--json").json
        assert found["method"] == method
        assert_allclose(sorted(found["model"]["mean"]), [18, 22], atol=0.3)
    (tmp_path / "days.txt").write_text("none none umbrella\numbrella none\n")
    run = cli("hmm", "learn", "umbrella.toml", "--file", "days.txt", "--iterations", 1)
    assert run.status == 1 and "5 steps in 2 sequences" in run.out


@pytest.mark.parametrize("under", ["-,-", "-,", "---,---", "(d),", "[n],[seen]"])
def test_dashes_or_units_under_the_header_are_no_step(cli, pipe, tmp_path, under):
    text = f"day,observation\n{under}\n1,umbrella\n2,umbrella\n"
    (tmp_path / "seen.csv").write_text(text)
    pipe(text)
    for file in ("seen.csv", "-"):
        run = cli("hmm", "filter", "umbrella.toml", "--file", file, "--last", "--json")
        assert (run.json["steps"], round(run.json["posterior"]["rain"], 3)) == (2, 0.883)


@pytest.mark.parametrize(
    ("call", "loaded"),
    [
        ("aiplab.HMM.load(locate('casino.toml')).smooth([0] * 100)", True),
        ("aiplab.HMM.load(locate('umbrella.toml')).smooth([0] * 5)", False),
        ("execute('hmm learn umbrella.toml umbrella none none umbrella'.split())", False),
    ],
)
def test_one_call_warms_the_library_up_but_a_small_command_stays_plain(call, loaded):
    script = (
        "import atexit, sys, aiplab\n"
        "from aiplab.files import locate\n"
        "from aiplab.cli.app import execute\n"
        f"atexit.register(lambda: print('numba' in sys.modules))\n{call}"
    )
    out = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert out.split()[-1] == str(loaded)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Rain,Wet\n", "one row is too few"), ("Rain,Wet\nyes,\nno,\nyes,\n", "column Wet is empty")],
)
def test_a_table_with_nothing_to_learn_from(cli, tmp_path, text, cause):
    (tmp_path / "cases.csv").write_text(text)
    run = cli("bayes", "learn", tmp_path / "cases.csv")
    assert run.status == 2 and cause in run.err
