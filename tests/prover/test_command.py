import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pexpect
import psutil
import pytest

from aiplab import InputError, KnowledgeBase
from aiplab.files import shipped
from aiplab.prover import verdict

AIPLAB = [sys.executable, "-P", "-m", "aiplab"]
# Meredith's single axiom for propositional logic: far more than a few seconds' work.
RUNAWAY = """
T(i(x, y)) & T(x) -> T(y)
T(i(i(i(i(i(x, y), i(n(z), n(u))), z), v), i(i(v, x), i(u, x))))
goal: T(i(i(A, i(B, C)), i(i(A, B), i(A, C))))
"""


@pytest.fixture
def runaway(tmp_path):
    (tmp_path / "runaway.fol").write_text(RUNAWAY)
    return str(tmp_path / "runaway.fol")


def test_the_printed_proof(cli):
    out = cli("prove", "ava.fol", "Likes(Ava,Watermelon)").out
    assert re.search(r"C6: ¬Eats\(x, y\) ∨ ¬Loves\(x, y\) ∨ Likes\(x, y\) +# F6", out)
    assert "C7: [¬Likes(Ava, Watermelon)]\n  Unifier: {x=Ava, y=Watermelon}\n" in out
    assert "Result C10: □\n\nproved" in out


def test_the_goals_skolemisation_is_shown(cli):
    assert (
        "Skolemise: x becomes sk1" in cli("prove", "ava.fol", "forall x (Fruit(x) -> Fruit(x))").out
    )


def test_long_clauses_wrap(cli):
    assert max(map(len, cli("prove", "steamroller.fol").out.splitlines())) <= 80


def test_the_countermodel_keeps_names_apart(cli):
    run = cli("prove", "ava.fol", "-Fruit(Ava)")
    assert run.status == 1
    assert "Objects: Apple, Watermelon, Ava" in run.out and "Fruit(Ava)" in run.out


def test_several_goals_give_the_worst_verdict(cli, tmp_path):
    (tmp_path / "kb.fol").write_text("A\ngoal: A\ngoal: B")
    run = cli("prove", tmp_path / "kb.fol", "--json")
    assert [one["verdict"] for one in run.json["goals"]] == ["proved", "independent"]
    assert (run.status, run.json["verdict"]) == (1, "independent")


def test_ascii_terminal():
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    out = subprocess.run([*AIPLAB, "prove", "ava.fol"], env=env, capture_output=True, check=True)
    assert b"C6: ~Eats(x, y) | ~Loves(x, y) | [Likes(x, y)]" in out.stdout


@pytest.mark.parametrize("colour", [True, False])
def test_colour_on_a_terminal(colour, tmp_path):
    (tmp_path / "kb.fol").write_text("P('[red]x[/red]')")
    env = os.environ | {"TERM": "xterm", "NO_COLOR": "" if colour else "1"}
    arguments = [*AIPLAB[1:], "prove", str(tmp_path / "kb.fol"), "exists x P(x)"]
    out = pexpect.spawn(AIPLAB[0], arguments, env=env, encoding="utf-8").read()
    assert bool(re.search(r"\x1b\[[\d;]*3\dm", out)) == colour
    assert "[red]x[/red]" in out


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "No such file"), (b"\x89PNG\x00\xff", "UTF-8"), (b"A\0", "binary")],
)
def test_unreadable_files(cli, tmp_path, content, words):
    if content:
        (tmp_path / "kb.fol").write_bytes(content)
    run = cli("prove", tmp_path / "kb.fol", "A")
    assert (run.status, run.out) == (2, "") and words in run.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([""], "empty"),
        (["A; B"], "one formula"),
        (["Fruit(Apple)", "--without", "F22"], "Did you mean F2?"),
        (["Fruit(Apple)", "--timeout", "0"], "above 0"),
    ],
)
def test_bad_arguments(cli, arguments, words):
    run = cli("prove", "ava.fol", *arguments)
    assert run.status == 2 and words in run.err


def test_a_runaway_search_names_its_limit(cli, runaway):
    run = cli("prove", runaway, "--timeout", "0.3", "--json")
    assert (run.status, run.json["verdict"]) == (3, "unknown")
    assert "time limit of 0.3 s" in run.json["limit"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_stopping_a_parallel_search_leaves_no_process(runaway, number):
    process = psutil.Popen(
        [*AIPLAB, "prove", runaway, "--timeout", "100", "--jobs", "2"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    while not (workers := process.children()):
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(number)
    # The pipe closes only once the workers have gone too.
    assert b"Traceback" not in process.communicate(timeout=30)[1]
    if number == signal.SIGINT:
        assert process.returncode == 130 and not any(one.is_running() for one in workers)


@pytest.mark.parametrize(
    ("sample", "goal", "expected"),
    [("steamroller", None, "proved"), ("group", "forall x (inv(x) = x)", "independent")],
)
def test_what_a_worker_finds_comes_back(sample, goal, expected):
    from aiplab.prover.parallel import Team
    from aiplab.prover.result import Result

    kb = KnowledgeBase.load(shipped("sample_kbs") / f"{sample}.fol")
    statement = kb.read_goal(goal)[0]
    schedule = verdict.Trial(*kb.clause_forms(statement), Result(statement)).schedule(True)
    schedule.plan = [(schedule.plan[0][0]._replace(eager=True), 10**9), *schedule.plan]
    team = Team(schedule, 2)
    while not (finding := team.poll()):
        assert team.workers
    team.close()
    assert (finding.proof is not None) == (expected == "proved")


@pytest.mark.parametrize(
    ("text", "status", "code"),
    [
        ("fof(a, axiom, p). fof(c, conjecture, p | q).", "Theorem", 0),
        (
            "fof(a, axiom, p). fof(c, conjecture, p). fof(d, conjecture, q).",
            "CounterSatisfiable",
            1,
        ),
        ("cnf(a, axiom, p(X)). cnf(c, negated_conjecture, ~p(a)).", "Unsatisfiable", 0),
        ("cnf(a, axiom, p(a) | p(a, b)). cnf(c, axiom, ~p(a)).", "Satisfiable", 1),
        ('fof(c, conjecture, "a" != "b").', "Theorem", 0),
    ],
)
def test_tptp_status(cli, tmp_path, text, status, code):
    (tmp_path / "one.p").write_text(text)
    run = cli("prove", tmp_path / "one.p")
    assert (run.status, run.out.splitlines()[0]) == (code, f"% SZS status {status} for one")
    assert cli("prove", tmp_path / "one.p", "--json").json["status"] == status


@pytest.mark.skipif(not shutil.which("eprover"), reason="needs the E prover")
@pytest.mark.parametrize("sample", ["dreadbury.fol", "curiosity.fol"])
def test_e_confirms_each_tstp_step(cli, sample):
    out = cli("prove", sample, "--format", "tstp", "--timeout", "60").out
    clauses = dict(
        re.findall(r"^cnf\((\w+), \w+, (.*), (?:inference|file|introduced)\(", out, re.M)
    )
    steps = re.findall(r"^cnf\((\w+), plain, .*, \[status\(thm\)\], \[(.*)\]\)\)\.$", out, re.M)
    assert clauses[steps[-1][0]] == "$false"
    for name, parents in steps:
        variables = ",".join({"X", *re.findall(r"(?<!')\b[A-Z]\w*", clauses[name])})
        problem = "".join(f"cnf({p}, axiom, {clauses[p]})." for p in parents.split(", "))
        problem += f"fof(step, conjecture, ![{variables}]: ({clauses[name]}))."
        said = subprocess.run(
            ["eprover", "--auto", "-s"], input=problem, text=True, capture_output=True
        )
        assert "Proof found" in said.stdout, problem


def test_folio(corpus):
    for line in (corpus / "folio" / "folio.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        try:
            said = KnowledgeBase.parse("\n".join(row["premises"])).prove(row["goal"]).verdict
        except InputError as error:
            assert error.place.line and error.fix and not row["verdict"]
        else:
            assert said == (row["verdict"] or said), row["id"]


def test_a_sample_of_tptp(corpus):
    right = 0
    for path in sorted((corpus / "tptp" / "Problems").iterdir())[::20]:
        stated = re.search(r"% Status +: (\w+)", path.read_text())[1]
        said = KnowledgeBase.load(path).prove(timeout=0.3).status
        assert said in (stated, "Timeout", "GaveUp"), path.name
        right += said == stated
    assert right > 0


def test_a_reader_that_leaves_early_does_not_change_the_status():
    process = subprocess.Popen([*AIPLAB, "perceptron", "and", "--trace"], stdout=subprocess.PIPE)
    process.stdout.close()
    assert process.wait() == 0


def test_what_is_said_to_exist_gets_an_object_of_its_own():
    result = KnowledgeBase.parse("exists x Owns(Nono, x)").prove("Rich(Nono)")
    assert result.countermodel.predicates["Owns"] == [("Nono", "object1")]


def test_a_proof_with_instances_and_cases_reads_back(cli, tmp_path):
    out = cli("prove", "zebra.fol", "--timeout", "60", "--jobs", "1").out
    assert "Instantiate C1" in out and "Define: Case1" in out
    (tmp_path / "proof.txt").write_text(out, "utf-8")
    goal = "Zebra = Japanese & Water = Norwegian"
    assert cli("verify", "zebra.fol", goal, tmp_path / "proof.txt", "--timeout", "120").status == 0
