"""The commands of `practice`."""

import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aiplab.cli.command import Outcome, Status, Timeout, command
from aiplab.cli.shell import desk
from aiplab.clock import deadline
from aiplab.display import practice as display
from aiplab.errors import InputError, Place
from aiplab.logic import proof as rules
from aiplab.logic.syntax import clause_text
from aiplab.prover.result import INCONSISTENT, PROVED, premise_json, step_json
from aiplab.prover.store import language_of

if TYPE_CHECKING:
    from aiplab.logic.proof import Line, Proof
    from aiplab.prover.practice import Practice

_NUMBER = r"[Cc]?\d{1,9}(?![\w(])"
_LINK = r"\s*(?:[+,&]|\b(?:and|with|into)\b)?\s*"
_GIVES = r"\s*(?:=>|->|[=:⊢→⇒]|\b(?:gives|giving)\b)?\s*"
_STEP = re.compile(rf"({_NUMBER})(?:{_LINK}({_NUMBER}))?{_GIVES}(.*)", re.DOTALL)
_WORDS = {rules.RESOLUTION: "resolve", rules.PARAMODULATION: "paramodulate"}

Step = Annotated[
    str, typer.Argument(metavar="STEP", help="Clause numbers and, if you like, = the result.")
]


def _practice(unfinished: bool = False) -> "Practice":
    practice = desk.current().practice
    if practice is None:
        raise InputError("no proof is under way", fix="`practice GOAL` starts one.")
    if unfinished and practice.held(()):
        raise InputError("the proof is finished", fix="`save FILE` keeps it, and `done` ends it.")
    return practice


def _state(practice: "Practice", proof: "Proof | None") -> dict[str, Any]:
    verdict = proof and (PROVED if display.uses_goal(proof) else INCONSISTENT)
    return {
        "verdict": verdict,
        "finished": proof is not None,
        "goal": str(practice.goal.formula),
        "clauses": [premise_json(line) for line in practice.inputs + practice.facts],
        "steps": [step_json(line) for line in practice.steps],
    }


def standing(practice: "Practice") -> Outcome:
    proof = practice.proof
    return Outcome(
        lambda: _state(practice, proof), lambda: display.standing_page(practice, proof).show()
    )


def _words(rule: str, parents: list["Line"]) -> str:
    return " ".join([_WORDS.get(rule, "factor"), *(line.id for line in parents)])


def _step(text: str, rule: str) -> Outcome:
    practice = _practice(unfinished=True)
    step = _STEP.fullmatch(text.strip())
    if step is None or bool(step[2]) != (rule in _WORDS):
        cause = "name two clauses by number" if rule in _WORDS else "name one clause by number"
        raise InputError(cause, fix="For example: resolve C1 C2, or factor C3.")
    parents = [practice.line(name) for name in step.group(1, 2) if name]
    mark = practice.mark(parents, step[3], rule if step[2] else "")
    verdict: dict[str, Any] = {"correct": mark.line is not None, "reason": mark.reason or None}
    if mark.line is None:
        choices = {"choices": [] if mark.reason else [clause_text(one) for one in mark.gives]}
        page = display.refusal_page(parents, mark, _words(rule, parents))
        return Outcome(lambda: verdict | choices | _state(practice, None), page.show, Status.NO)
    verdict["clause"] = clause_text(mark.line.clause)
    if twin := practice.held(mark.line.clause):
        sentence = f"Right, but you have that clause already, as {twin.id}."
        return Outcome(lambda: verdict | _state(practice, None), lambda: print(sentence))
    new = practice.take(mark.line)
    proof = practice.proof
    desk.current().tally.checks += proof is not None
    page = display.taken_page(practice, new, mark.reason, proof)
    status = Status.INCONSISTENT if proof and not display.uses_goal(proof) else Status.YES
    return Outcome(lambda: verdict | _state(practice, proof), page.show, status)


@command
def resolve(step: Step) -> Outcome:
    """Resolve two clauses. The word itself may be left out.

    \b
    Example:
      practice ava.fol
      resolve C6 C7
      C8 C3 = ~Loves(Ava, Watermelon)
    """
    return _step(step, rules.RESOLUTION)


@command
def factor(step: Step) -> Outcome:
    """Merge two literals of a clause, drop a literal t ≠ t, or do its sums.

    \b
    Example:
      practice barber.fol
      factor C1
    """
    return _step(step, rules.FACTORING)


@command
def paramodulate(step: Step) -> Outcome:
    """Use an equation of one clause to rewrite another.

    \b
    Example:
      tell Clark = Superman; Flies(Superman)
      practice Flies(Clark)
      paramodulate C1 C3
    """
    return _step(step, rules.PARAMODULATION)


@command
def hint(timeout: Timeout = 10) -> Outcome:
    """Give the next step of a short proof from where you stand.

    \b
    Example:
      practice ava.fol
      hint
    """
    practice = _practice(unfinished=True)
    with deadline(timeout):
        found = practice.hint()
    if found is None:
        sentence = "There is no proof: the goal does not follow. `prove` shows why."
        return Outcome(lambda: {"line": None}, lambda: print(sentence), Status.NO)
    words, clause = _words(found.rule, found.parents), clause_text(found.clause)
    results = practice.results(found.parents, found.rule if found.rule in _WORDS else "")
    is_ambiguous = len(results) != 1 or results[0].rule != found.rule
    data = {
        "line": f"{words} = {clause}",
        "rule": found.rule,
        "parents": [line.id for line in found.parents],
        "clause": clause,
        "remaining": found.remaining,
    }
    return Outcome(lambda: data, display.hint_page(found, words, is_ambiguous).show)


@command
def done() -> Outcome:
    """End the practice, and go back to the KB.

    \b
    Example:
      practice ava.fol
      done
    """
    practice = _practice()
    data = _state(practice, practice.proof)
    desk.current().practice = None
    return Outcome(lambda: data, lambda: print("Back to the KB."))


def save_proof(here: desk.Desk, file: str | None, force: bool) -> Outcome:
    practice = _practice()
    fix = "To keep the proof: save proof.txt. To save the KB, say `done` first."
    if file is None:
        raise InputError("the proof has no file yet", fix=fix)
    if file.lower().endswith(".fol") or language_of(file) != "fol":
        raise InputError("this is a name for a KB, not for a proof", Place(file), fix)
    if not (practice.steps or practice.held(())):
        raise InputError("you have made no step yet")
    proof = practice.proof
    here.write(file, display.proof_text(practice, proof), force)
    sentence = f"Saved the {'proof' if proof else 'unfinished proof'} to {file}."
    return Outcome(lambda: {"file": file} | _state(practice, proof), lambda: print(sentence))
