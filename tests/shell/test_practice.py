import json
import random
from pathlib import Path

import pytest

from aiplab import KnowledgeBase
from aiplab.cli.shell.desk import Desk
from aiplab.cli.shell.interpreter import Interpreter
from aiplab.files import locate


def last(done):
    return json.loads(done.out.splitlines()[-1])


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        ("C1 C3", "no predicate in common"),
        ("C5 C6", "same sign"),
        ("C6+C7 = ~Eats(Ava, Watermelon)", "drops ¬Loves(Ava, Watermelon)"),
        ("resolve 6 and 7 gives ~Eats(x, y) | ~Loves(x, y)", "must be applied"),
        ("factor C6", "no two literals"),
    ],
)
def test_a_mistake_is_explained_and_adds_nothing(pipe, step, reason):
    done = pipe("practice ava.fol", step + " --json")
    assert done.status == 1 and reason in last(done)["reason"] and last(done)["steps"] == []


def test_several_resolvents_are_the_students_to_choose_from(pipe):
    start = ["tell P | Q; ~P | ~Q", "practice R"]
    assert len(last(pipe(*start, "1 2 --json"))["choices"]) == 2
    assert last(pipe(*start, "1 2 = ~P | P --json"))["correct"]
    assert "two pairs" in last(pipe(*start, "1 2 = [] --json"))["reason"]


def test_a_hint_builds_on_the_students_clauses(pipe):
    hint = last(pipe("practice ava.fol", "C6 C3", "C8 C4", "hint --json"))
    assert sorted(hint["parents"]) == ["C7", "C9"] and hint["remaining"] == 1
    assert last(pipe("practice ava.fol", "C6 C3", "undo", "hint --json"))["remaining"] == 3
    assert "does not follow" in pipe("practice ava.fol Likes(Ava, Apple)", "hint").out


@pytest.mark.parametrize("sample", ["ava", "barber", "curiosity", "west", "group", "knights"])
def test_following_hints_among_detours_ends_in_a_proof_that_verifies(cli, capsys, sample):
    goal = str(KnowledgeBase.load(locate(f"{sample}.fol")).goals[0].formula)
    desk = Desk()
    say = Interpreter(desk).execute
    assert say(f"practice {sample}.fol {goal}") == 0
    choose = random.Random(0).choice
    remaining = 100
    while not desk.practice.proof:
        assert say("hint") == 0
        hint = desk.last()
        assert hint["remaining"] < remaining
        remaining = hint["remaining"]
        assert say(hint["line"]) == 0
        if remaining > 1:
            say(f"{choose(desk.practice.lines).id} {choose(desk.practice.lines).id}")
    ids = [line.id for line in desk.practice.lines]
    assert len(set(ids)) == len(ids)
    assert say("save mine.proof") == 0
    capsys.readouterr()
    done = cli("verify", f"{sample}.fol", goal, "mine.proof")
    assert done.status == 0, done.out


def test_the_kb_is_safe_during_practice(pipe, write):
    kb = write("kb.fol", "P; P -> Q")
    done = pipe("load kb.fol", "practice Q", "1 2", "tell R", "save", "save kb.fol --force")
    assert done.err.count("error:") == 3 and kb.read_text() == "P; P -> Q\n"


def test_practice_from_the_shell(pipe):
    lines = ["6 7", "save half.proof", "8 3", "9 4", "expect proved", "tell P", "expect size = 7"]
    done = pipe(*lines, arguments=["practice", "ava.fol"])
    assert done.status == 0, done.err
    assert "Result C8" in Path("half.proof").read_text()
