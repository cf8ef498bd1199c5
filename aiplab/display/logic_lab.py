"""Pages for answers, the health of a KB, stages of clause form, unification and a marked proof."""

from aiplab.display.page import Page
from aiplab.display.proof import (
    add_proof,
    add_verdict,
    add_world,
    clause_spans,
    conflict_text,
    counted,
    substitution_text,
)
from aiplab.logic.source import Statement
from aiplab.logic.stages import Stages
from aiplab.logic.unifier import Unification
from aiplab.logic.verifier import Verification
from aiplab.prover.answers import Answers
from aiplab.prover.health import MAX_TESTED, Health

_MAX_REDUNDANT = 50


def answers_text(result: Answers) -> str:
    if result.conflict:
        return conflict_text(result.conflict)
    count = counted(len(result.found), "answer")
    if result.found and not result.query.free:
        return "it follows from the KB."
    if result.found:
        more = f"there may be more: {result.limit}"
        return f"{count}, and {'the list is complete' if result.complete else more}."
    if result.complete:
        return "no answer follows from the KB." if result.query.free else "it does not follow."
    return f"no answer was found: {result.limit}."


def answers_page(result: Answers) -> Page:
    page = Page()
    page.add(("Question: ", "bold"), str(result.query.formula))
    page.blank()
    if result.conflict:
        add_proof(page, result.conflict, result.inputs)
    for number, answer in enumerate(result.found, 1):
        if result.with_proofs:
            page.blank()
            page.add((f"Answer {number}: {answer}", "bold green"))
            page.blank()
            add_proof(page, answer.proof, [])
        else:
            page.add(str(answer), indent=2)
    add_verdict(page, result.verdict, answers_text(result))
    return page


def _where(statement: Statement) -> str:
    place = statement.place
    return (statement.label or "goal") + (f" (line {place.line})" if place else "")


def health_sections(health: Health) -> dict[str, list[str]]:
    """Lists of remarks, by heading."""
    redundant = [
        f"{_where(statement)} "
        + (f"follows from {', '.join([r.label for r in reasons])}" if reasons else "is always true")
        for statement, reasons in health.redundant[:_MAX_REDUNDANT]
    ]
    if len(health.redundant) > _MAX_REDUNDANT:
        redundant.append(f"and {len(health.redundant) - _MAX_REDUNDANT:,} more")
    conflict = "none of them can be left out" if health.minimal else "fewer may be enough"
    sections = {
        f"Conflicting statements: {conflict}": [str(one) for one in health.conflict],
        "Redundant statements": redundant,
        "Likely typos": [f"{_where(slip.statement)}: {slip.message}" for slip in health.typos],
    }
    return {title: lines for title, lines in sections.items() if lines}


def health_text(health: Health) -> str:
    if health.proof:
        return conflict_text(health.proof)
    if health.verdict == "unknown":
        return f"neither a model nor a contradiction was found: {health.limit}."
    text = f"the KB of {counted(health.size, 'statement')} has a model."
    if health.model is None:
        text += " None is shown, since no small one was found."
    if health.undecided and health.size > MAX_TESTED:
        text += f" Above {MAX_TESTED} statements, only a repeated one is found redundant."
    elif health.undecided:
        text += f" Redundancy was not settled for {counted(health.undecided, 'statement')}."
    elif not health.redundant:
        text += " No statement is redundant."
    return text


def health_page(health: Health) -> Page:
    page = Page()
    if health.model:
        add_world(page, "Model: every statement is true here", health.model)
    for title, lines in health_sections(health).items():
        page.blank()
        page.add((title, "bold"))
        for line in lines:
            page.add(line, indent=2)
    if health.proof:
        page.blank()
        add_proof(page, health.proof, [])
    add_verdict(page, health.verdict, health_text(health))
    return page


def stages_page(result: Stages) -> Page:
    page = Page()
    for label, formula, stages, clauses in result.statements:
        page.blank()
        page.add((f"{label}: " if label else "", "cyan"), (str(formula), "bold"))
        for name, changed, remark in stages:
            page.add((name, "yellow"), (f" ({remark})" if remark else "", "dim"), indent=2)
            page.add(str(changed), indent=4)
        page.add(("Clauses" if clauses else "No clauses: it is always true", "yellow"), indent=2)
        for clause in clauses:
            page.add(*clause_spans(clause), indent=4)
    return page


def unification_page(result: Unification) -> Page:
    page = Page()
    page.add(("Unify ", "bold"), str(result.left), (" with ", "bold"), str(result.right))
    page.blank()
    for number, (rule, left, right, theta) in enumerate(result.steps, 1):
        name, value = (left, right) if left.is_variable else (right, left)
        done = {
            "delete": "already the same",
            "decompose": "the same symbol, so unify the arguments in turn",
            "bind": f"bind {name} to {value}",
        }.get(rule, "fail")
        page.add((f"Step {number}: ", "bold"), f"{left} and {right}:", f" {done}")
        if rule == "bind":
            page.add("θ = ", (substitution_text(theta), "magenta"), indent=2)
    if result.unifier is None:
        add_verdict(page, "no unifier", f"{result.reason}.")
    else:
        text = f"{substitution_text(result.unifier)}, which makes both {result.instance}"
        add_verdict(page, "unifier", text)
    return page


def verification_page(result: Verification) -> Page:
    page, mistake = Page(), result.mistake
    right = counted(len(result.steps), "step")
    if mistake is None:
        add_verdict(page, "valid", f"the proof reaches the empty clause ({right}, checked).")
        return page
    if mistake.place:
        page.add(
            (f"{mistake.place.file}:{mistake.place.line}: ", "dim"), mistake.place.text.strip()
        )
    for parent in mistake.parents:
        page.add((f"{parent.id}: ", "cyan"), *clause_spans(parent.clause), indent=2)
    lead = "The nearest given clause: "
    if mistake.kind == "step":
        lead = "They give: " if len(mistake.parents) > 1 else "It gives: "
    for k, clause in enumerate(mistake.gives):
        page.add("or: " if k else lead, *clause_spans(clause, (), "bold"), indent=2)
    what = {
        "step": f"step {mistake.step} is wrong: ",
        "premise": f"{mistake.id or 'a definition'} may not be assumed: ",
    }.get(mistake.kind, "")
    add_verdict(page, "invalid", what + mistake.reason + "." * (mistake.reason[-1] != "?"))
    return page
