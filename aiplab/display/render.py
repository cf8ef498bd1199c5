"""Any result of the logic lab, in any format."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from aiplab.display import exports, logic_lab
from aiplab.display.page import Page
from aiplab.display.proof import add_verdict, result_page
from aiplab.display.sheet import Sheet, remarks, sheets
from aiplab.display.strategies import comparison_page
from aiplab.display.tree import add_derivation, add_refutation
from aiplab.errors import InputError
from aiplab.logic.stages import Stages
from aiplab.logic.unifier import Unification
from aiplab.logic.verifier import Verification
from aiplab.prover.answers import Answers
from aiplab.prover.classroom import Comparison
from aiplab.prover.health import Health
from aiplab.prover.result import Result

_PAGES: dict[type, Callable[[Any], Page]] = {
    Result: result_page,
    Answers: logic_lab.answers_page,
    Health: logic_lab.health_page,
    Stages: logic_lab.stages_page,
    Unification: logic_lab.unification_page,
    Verification: logic_lab.verification_page,
    Comparison: comparison_page,
}
_EXPORTS = {"markdown": exports.markdown, "latex": exports.latex, "dot": exports.dot}


def _tree_page(found: list[Sheet]) -> Page:
    page = Page()
    for sheet in found:
        page.blank()
        page.add((sheet.title, "bold"))
        for title, lines in sheet.sections.items():
            page.blank()
            page.add((title, "bold"))
            for line in lines:
                page.add(line, indent=2)
        page.blank()
        if sheet.derivation:
            add_derivation(page, sheet.derivation)
        elif sheet.proof:
            add_refutation(page, sheet.proof)
            page.blank()
            for remark in remarks(sheet.proof):
                page.add((remark, "dim"))
        if sheet.verdict:
            add_verdict(page, sheet.verdict, sheet.meaning)
    return page


def _made(records: Sequence[Any], form: str) -> Page | str:
    if form in ("text", "html"):
        return _PAGES[type(records[0])](records[0])
    has_proofs = isinstance(records[0], Result | Answers | Health)
    if not has_proofs or form not in ("tree", *_EXPORTS):
        fix = "Use text, html, tree, markdown, latex or dot." if has_proofs else "Use text or html."
        raise InputError(f"this result has no format {form}", fix=fix)
    found = [sheet for record in records for sheet in sheets(record)]
    return _tree_page(found) if form == "tree" else _EXPORTS[form](found)


def render(record: object, form: str) -> str:
    made = _made([record], form)
    return made.html() if form == "html" and isinstance(made, Page) else str(made)


def show(records: Sequence[object], form: str = "text") -> None:
    """Several records make one document. An export is UTF-8, whatever the terminal is."""
    made = _made(records, form)
    if isinstance(made, Page):
        made.show()
    else:
        write_utf8(made)


def write_utf8(text: str) -> None:
    if hasattr(sys.stdout, "buffer") and not sys.stdout.isatty():
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode(errors="replace"))
        sys.stdout.buffer.flush()
    else:
        sys.stdout.write(text)
