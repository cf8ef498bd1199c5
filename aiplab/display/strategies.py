"""One strategy's search, and the table that compares them all."""

from aiplab.display.page import Page
from aiplab.display.proof import (
    MAX_LISTED,
    add_clauses,
    add_proof,
    add_step,
    add_verdict,
    clause_spans,
    counted,
)
from aiplab.display.tree import add_derivation, rule_text
from aiplab.logic.proof import GIVEN
from aiplab.prover.classroom import MAX_TURNS, Comparison
from aiplab.prover.result import Result


def add_search(page: Page, result: Result) -> None:
    if result.trace:
        _add_trace(page, result)
    if result.derivation:
        page.add(("Derivation: each fact stands over the conditions of its rule", "bold"))
        add_derivation(page, result.derivation)
    elif result.proof and result.trace:
        page.add(("The steps that the proof needs", "bold"))
        for number, line in enumerate(result.steps, 1):
            add_step(page, line, number)
    elif result.proof:
        add_proof(page, result.proof, result.inputs)
    if result.effort:
        page.blank()
        chosen, generated = result.effort
        text = f"{result.strategy} chose {counted(chosen, 'clause')} and derived {generated:,}."
        page.add(("Search: ", "bold"), text)


def _add_trace(page: Page, result: Result) -> None:
    lines = result.inputs
    if len(lines) > MAX_LISTED:
        made = [line for turn in result.trace for line in turn.new]
        met = {parent for line in made for parent in line.parents} | set(result.clauses)
        lines = [line for line in lines if line in met or line.rule != GIVEN]
    for title, given in [("Clauses", True), ("Clauses of the negated goal", False)]:
        page.add((title, "bold"))
        add_clauses(page, [line for line in lines if (line.rule == GIVEN) == given])
        page.blank()
    page.add(("Trace: each turn chooses a clause, and pairs it with those in use", "bold"))
    for number, (chosen, new, more) in enumerate(result.trace, 1):
        page.add(
            f"Turn {number}: ", (f"{chosen.id}: ", "cyan"), *clause_spans(chosen.clause), indent=2
        )
        for line in new:
            why = f"  ({', '.join([parent.id for parent in line.parents])}: {rule_text(line)})"
            spans = clause_spans(line.clause)
            page.add("new ", (f"{line.id}: ", "cyan"), *spans, (why, "dim"), indent=4)
        if more:
            page.add((f"and {more:,} more", "dim"), indent=4)
    if len(result.trace) >= MAX_TURNS:
        page.add((f"Only the first {MAX_TURNS} turns are shown.", "dim"), indent=2)
    page.blank()


def comparison_page(comparison: Comparison) -> Page:
    page = Page()
    page.add(("Goal: ", "bold"), str(comparison.goal.formula))
    page.blank()
    layout = "{:<17}{:<14}{:>6}{:>9}{:>10}"
    page.add((layout.format("Strategy", "Verdict", "Steps", "Chosen", "Derived"), "bold"))
    for name, result in comparison.results.items():
        if result is None:
            page.add((f"{name:<17}not Horn", "dim"))
            continue
        steps = f"{len(result.steps):,}" if result.proof else "-"
        counts = [f"{count:,}" for count in result.effort or (0, 0)]
        why = "ran dry" if "dry" in result.limit else "stopped" if result.limit else ""
        page.add(layout.format(name, result.verdict, steps, *counts), (f"  {why}", "dim"))
    if comparison.inconsistent:
        add_verdict(page, "inconsistent", "the KB contradicts itself. `check` shows how.")
    return page
