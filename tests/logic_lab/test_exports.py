import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from aiplab import InputError, KnowledgeBase
from aiplab.files import locate
from aiplab.logic.stages import cnf
from aiplab.logic.unifier import unify

NAME = r"'<b>a_1 & $x^2$ | \input{f} %# ~ --'"
ODD = f'rule_1: {NAME}(x) -> Größe(x, "q", αβ, 猫)\n{NAME}(Zoë)\ngoal: Größe(Zoë, "q", αβ, 猫)'


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def records():
    odd = KnowledgeBase.parse(ODD)
    return [
        odd.prove(),
        odd.prove(strategy="backward"),
        odd.prove("Größe(αβ, 猫, 猫, 猫)"),
        odd.ask(f"{NAME}(x)", proofs=True),
        KnowledgeBase.parse(f"{NAME}; ~{NAME}; Liks(A); Likes(A)").check(),
    ]


@needs("pdflatex")
def test_latex_compiles(tmp_path):
    documents = [record.render("latex").split("\\begin{document}") for record in records()]
    bodies = "".join(body.replace("\\end{document}", "") for _, body in documents)
    text = f"{documents[0][0]}\\begin{{document}}{bodies}\\end{{document}}"
    (tmp_path / "p.tex").write_text(text, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "p.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout[-800:]


@needs("dot")
def test_dot_renders_names_as_text():
    for record in records():
        run = subprocess.run(
            ["dot", "-Tsvg"], input=record.render("dot").encode(), capture_output=True
        )
        assert (run.returncode, run.stderr) == (0, b"")
    assert r"\input{f}" in "".join(ElementTree.fromstring(run.stdout).itertext())


def test_markdown_keeps_its_columns():
    rows = [row for row in records()[0].render("markdown").splitlines() if row.startswith("|")]
    assert len(rows) == 7
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in rows} == {5}


def test_notebook():
    kb = KnowledgeBase.parse(ODD)
    others = [cnf(NAME), unify(NAME, "x"), kb.compare(f"{NAME}(Zoë)")]
    for record in records() + others:
        html = record._repr_html_()
        assert "<b>" not in html
        assert "".join(ElementTree.fromstring(html).itertext()).split() == str(record).split()


@pytest.mark.parametrize("form", ["tree", "markdown", "latex", "dot"])
def test_several_goals_make_one_document(cli, form):
    run = cli("prove", "kinship.fol", "--format", form)
    assert (run.status, run.out.count("Goal: ")) == (0, 3)
    assert run.out.count("digraph") + run.out.count("documentclass") == (form in ("latex", "dot"))


def test_a_deep_tree_fits_the_screen(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    kb = KnowledgeBase.parse("P0;" + ";".join(f"P{i} -> P{i + 1}" for i in range(70)))
    result = kb.prove("P70")
    tree = result.render("tree")
    assert max(map(len, tree.splitlines())) <= 80
    assert all(f"{line.id}: " in tree for line in result.clauses + result.steps)


SAMPLES = ["ava", "barber", "curiosity", "dreadbury", "kinship", "knights", "west", "blocks"]


@pytest.mark.parametrize("name", SAMPLES)
def test_round_trip(name):
    kb = KnowledgeBase.load(locate(f"{name}.fol"))
    tptp = kb.convert("tptp")
    back = KnowledgeBase.parse(KnowledgeBase.parse(tptp, language="tptp").convert("fol"))
    assert back.convert("tptp").replace("Block_", "Block") == tptp
    assert [one.label for one in back.statements] == [one.label for one in kb.statements]


@needs("eprover")
@pytest.mark.parametrize(
    "text",
    [locate(f"{name}.fol").read_text(encoding="utf-8") for name in SAMPLES]
    + [ODD, "a: Age(Ann, 3); a: Age(x, y) & y != 4 -> Ok(x); goal: Ok(Ann)"],
    ids=[*SAMPLES, "odd names", "integers"],
)
def test_e_proves_what_convert_writes(text):
    tptp = KnowledgeBase.parse(text).convert("tptp")
    command = ["eprover", "--auto", "--cpu-limit=20", "-s"]
    run = subprocess.run(command, input=tptp, capture_output=True, text=True)
    assert "SZS status Theorem" in run.stdout, run.stderr


def test_tptp_to_fol_keeps_the_meaning():
    text = "cnf(goal, axiom, p('X') | q(X, x)). cnf(b, axiom, ~q(All, x)).\n"
    problem = KnowledgeBase.parse(text + "cnf(c, negated_conjecture, ~p('X')).", language="tptp")
    kb = KnowledgeBase.parse(problem.convert("fol"))
    assert kb.prove().verdict == "proved"
    assert kb.prove("p(other)").verdict == "independent"
    with pytest.raises(InputError, match="cannot be written"):
        KnowledgeBase.parse("fof(a, axiom, p(a) & p(a, a)).", language="tptp").convert("fol")


def test_convert_command(cli, tmp_path):
    problem = tmp_path / "ava.p"
    assert cli("convert", "ava.fol", problem, "--goal", "Fruit(Ava)").status == 0
    assert "CounterSatisfiable" in cli("prove", problem).out
    assert "goal: Fruit(Ava)" in cli("convert", problem).out
    assert cli("convert", problem, problem).status == 2
    assert "no arithmetic" in cli("convert", "marcus.fol").err
    assert "less(" in cli("convert", "marcus.fol", "--uninterpreted").out
