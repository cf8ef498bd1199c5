"""What a student sees while doing a proof."""

from aiplab.display.page import Page
from aiplab.display.proof import add_proof, add_step, clause_spans, made_up, step_title
from aiplab.logic.marking import Mark
from aiplab.logic.proof import NEGATED_GOAL, Line, Proof
from aiplab.logic.syntax import clause_text
from aiplab.prover.practice import Hint, Practice


def standing_page(practice: Practice, proof: Proof | None) -> Page:
    page = Page()
    page.add(("Goal: ", "bold"), str(practice.goal.formula))
    page.blank()
    form = None
    for line in practice.lines:
        if line.form is not None and line.form is not form:
            form = line.form
            for remark in made_up(form):
                page.add((remark, "dim"), indent=2)
        page.add(
            (f"{line.id}: ", "cyan"), *clause_spans(line.clause), (f"  # {_origin(line)}", "dim"),
            indent=2,
        )  # fmt: skip
    page.blank()
    if proof:
        add_ending(page, practice, proof)
        return page
    page.add("Derive the empty clause □. Name two clauses and, if you like, their resolvent:")
    page.add(("C1 C2", "bold"), "   or   ", ("C1 C2 = ¬P(x) ∨ Q(x)", "bold"), indent=2)
    page.add("Also: factor C1, hint, undo, list, save FILE, done.")
    return page


def _origin(line: Line) -> str:
    if line.parents:
        return step_title(line)
    if line.form is None or line.rule == NEGATED_GOAL:
        return line.rule.replace("-", " ")
    return line.form.statement.label


def add_ending(page: Page, practice: Practice, proof: Proof) -> None:
    count, spare = len(proof.steps), len(practice.steps) - len(proof.steps)
    steps = f"{count} step{'' if count == 1 else 's'}" + f", and {spare} not needed" * bool(spare)
    if uses_goal(proof):
        page.add(("proved:", "bold green"), f" you derived the empty clause ({steps}).")
    else:
        page.add(("inconsistent:", "bold magenta"), f" you refuted the KB alone ({steps}).")
    page.add("`save FILE` keeps the proof for `verify`, and `done` goes back to the KB.")


def uses_goal(proof: Proof) -> bool:
    return any(line.rule == NEGATED_GOAL for line in proof.premises)


def taken_page(practice: Practice, new: list[Line], remark: str, proof: Proof | None) -> Page:
    page = Page()
    for number, line in enumerate(new, len(practice.steps) - len(new) + 1):
        add_step(page, line, number)
    if remark:
        page.add(f"Right, though {remark}.", indent=2)
    if proof:
        page.blank()
        add_ending(page, practice, proof)
    return page


def refusal_page(parents: list[Line], mark: Mark, words: str) -> Page:
    """A mistake is explained without giving the answer away. A choice is spelt out."""
    page = Page()
    if mark.reason:
        stop = "" if mark.reason.endswith("?") else "."
        page.add(("Not quite:", "bold red"), f" {mark.reason}{stop}", hang=2)
        for line in parents:
            page.add((f"{line.id}: ", "cyan"), *clause_spans(line.clause), indent=2)
        if mark.gives:
            page.add(f"Try again, or type `{words}` alone to see it done.")
        return page
    page.add("That can be done in more than one way. Say which result you mean:")
    for clause in mark.gives:
        page.add(f"{words} = ", *clause_spans(clause), indent=2)
    return page


def hint_page(hint: Hint, words: str, is_ambiguous: bool) -> Page:
    page = Page()
    result = f" = {clause_text(hint.clause)}" if is_ambiguous else ""
    left = "the last step" if hint.remaining == 1 else f"{hint.remaining} steps to go"
    page.add(("Hint: ", "bold"), words + result, (f"  # {left}", "dim"))
    for line in hint.parents:
        page.add((f"{line.id}: ", "cyan"), *clause_spans(line.clause), indent=2)
    return page


def proof_text(practice: Practice, proof: Proof | None) -> str:
    """As `prove` prints a proof, but never wrapped or respelt. An unfinished one has all steps."""
    page = Page()
    page.width, page.encoding = 10**9, None
    page.add(f"Goal: {practice.goal.formula}")
    page.blank()
    if proof is None:
        proof = practice.derivation(practice.steps[-1])
        proof.premises, proof.steps = practice.inputs + practice.facts, practice.steps
    add_proof(page, proof, practice.inputs)
    return str(page)
