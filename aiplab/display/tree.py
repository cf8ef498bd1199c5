"""A refutation or a derivation, as a tree in the terminal."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from aiplab.display.page import Page, Span
from aiplab.display.proof import clause_spans, substitution_text
from aiplab.logic import proof as rules
from aiplab.logic.derivation import Derivation
from aiplab.logic.proof import Line, Proof

Node = TypeVar("Node")


def _add_tree(
    page: Page, root: Node, children: Callable[[Node], Sequence[Node]],
    name: Callable[[Node], list[Span]], reason: Callable[[Node], str],
) -> None:  # fmt: skip
    """A shared branch is drawn once, and one too deep for the screen carries on below."""
    drawn: set[int] = set()
    roots = [root]
    for top in roots:
        if top is not root:
            page.blank()
        pending = [(top, "", "")]
        while pending:
            node, lead, below = pending.pop()
            why, parts = reason(node), children(node)
            if parts and node is not top and id(node) in drawn:
                why, parts = "see elsewhere", ()
            elif parts and len(lead) > page.width // 3:
                roots.append(node)
                why, parts = "see below", ()
            drawn.add(id(node))
            first = len(page.rows)
            page.add((lead, "dim"), *name(node), (f"  ({why})", "dim"), hang=len(lead) + 4)
            for row in page.rows[first + 1 :]:
                rails = (below + ("│" if parts else "")).ljust(len(lead) + 4)
                row[0] = (page.spelt(rails), "dim")
            for k, child in reversed(list(enumerate(parts))):
                last = k == len(parts) - 1
                branch, rail = ("└─ ", "   ") if last else ("├─ ", "│  ")
                pending.append((child, below + branch, below + rail))


def source(line: Line) -> str:
    """Where a clause with no parents comes from."""
    label = line.form.statement.label if line.form and line.rule == rules.GIVEN else ""
    return label or line.rule.replace("-", " ")


def rule_text(line: Line) -> str:
    if not line.parents:
        return source(line)
    theta = f" {substitution_text(line.unifier)}" if line.unifier else ""
    renamed = f" after {substitution_text(line.renaming)}" if line.renaming else ""
    return f"{line.rule}{theta}{renamed}"


def add_refutation(page: Page, proof: Proof) -> None:
    _add_tree(
        page,
        proof.conclusion,
        lambda line: line.parents,
        lambda line: [(f"{line.id}: ", "cyan"), *clause_spans(line.clause)],
        rule_text,
    )


def fact_text(node: Derivation) -> str:
    return "the goal" if node.fact is None else str(node.fact)


def add_derivation(page: Page, root: Derivation) -> None:
    _add_tree(
        page,
        root.conditions[0] if len(root.conditions) == 1 else root,
        lambda node: node.conditions,
        lambda node: [(fact_text(node), "")],
        lambda node: node.label,
    )
