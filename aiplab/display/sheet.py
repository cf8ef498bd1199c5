"""What every export needs of a result, whichever command made it."""

from typing import NamedTuple

from aiplab.display.logic_lab import answers_text, health_sections, health_text
from aiplab.display.proof import (
    conflict_text,
    made_up,
    step_title,
    substitution_text,
    verdict_text,
    world_lines,
    world_title,
)
from aiplab.display.tree import source
from aiplab.logic.derivation import Derivation
from aiplab.logic.proof import Line, Proof
from aiplab.prover.answers import Answers
from aiplab.prover.health import Health
from aiplab.prover.result import Result


class Sheet(NamedTuple):
    title: str
    # Lists of plain lines, by heading.
    sections: dict[str, list[str]]
    proof: Proof | None = None
    verdict: str = ""
    meaning: str = ""
    derivation: Derivation | None = None


def sheets(record: Result | Answers | Health) -> list[Sheet]:
    if isinstance(record, Result):
        world = record.countermodel
        sections = {world_title(record): world_lines(world)} if world else {}
        title = f"Goal: {record.goal.formula}" if record.goal.source else "Refutation"
        meaning = verdict_text(record)
        return [Sheet(title, sections, record.proof, record.verdict, meaning, record.derivation)]
    if isinstance(record, Health):
        sections = {"Model": world_lines(record.model)} if record.model else {}
        sections |= health_sections(record)
        return [Sheet("Consistency", sections, record.proof, record.verdict, health_text(record))]
    title = f"Question: {record.query.formula}"
    if record.conflict:
        return [Sheet(title, {}, record.conflict, record.verdict, conflict_text(record.conflict))]
    listed = {"Answers": [str(answer) for answer in record.found]} if record.found else {}
    proved = record.found if record.with_proofs else []
    return [
        Sheet(title, listed, None, record.verdict, answers_text(record)),
        *(Sheet(f"Answer {k}: {one}", {}, one.proof) for k, one in enumerate(proved, 1)),
    ]


def remarks(proof: Proof) -> list[str]:
    """What the names that the proof made up stand for."""
    forms = dict.fromkeys(line.form for line in proof.premises if line.form)
    found = [
        f"{text} ({form.statement.label or 'goal'})" for form in forms for text in made_up(form)
    ]
    for case in dict.fromkeys(line.case for line in proof.premises if line.case):
        found.append(f"Define: {case.formula}")
        found += [f"Skolemise its denial: {substitution_text(case.witnesses)}"] * bool(
            case.witnesses
        )
    return found


def reason(line: Line) -> str:
    return step_title(line) if line.parents else source(line)


def unifier_text(line: Line) -> str:
    if not line.unifier and not line.renaming:
        return ""
    renamed = f" after {substitution_text(line.renaming)} in {line.parents[-1].id}"
    return substitution_text(line.unifier) + renamed * bool(line.renaming)
