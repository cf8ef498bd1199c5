"""A proof and its verdict, as a textbook prints them."""

from aiplab.display.page import Page, Span
from aiplab.logic import proof as rules
from aiplab.logic.clause_form import ClauseForm
from aiplab.logic.proof import Line, Proof
from aiplab.logic.substitution import Substitution
from aiplab.logic.syntax import EMPTY, Clause, clause_text
from aiplab.prover import result as verdicts
from aiplab.prover.countermodel import Interpretation
from aiplab.prover.result import Result

# Up to this many clauses are all listed; beyond it, only those that the proof uses.
MAX_LISTED = 30
MAX_FACTS = 40

_TITLES = {
    rules.RESOLUTION: "Resolve {} and {}",
    rules.FACTORING: "Factor {}",
    rules.PARAMODULATION: "Paramodulate {} into {}",
    rules.REFLEXIVITY: "Reflexivity on {}",
    rules.EQUALITY_FACTORING: "Factor the equations of {}",
    rules.EVALUATION: "Evaluate {}",
    rules.INSTANTIATION: "Instantiate {}",
}
_COLOURS = dict.fromkeys([verdicts.PROVED, "answered", "consistent", "valid", "unifier"], "green")
_COLOURS |= dict.fromkeys([verdicts.DISPROVED, "invalid", "no unifier"], "red")
_COLOURS[verdicts.INCONSISTENT] = "magenta"


def substitution_text(theta: Substitution) -> str:
    return "{" + ", ".join([f"{name}={term}" for name, term in theta.items()]) + "}"


def step_title(line: Line) -> str:
    return _TITLES[line.rule].format(*[parent.id for parent in line.parents])


def marks(line: Line, parent: int) -> tuple[int, ...]:
    """Which literals of that parent the step acts on."""
    return line.marked if len(line.parents) == 1 else line.marked[parent : parent + 1]


def clause_spans(clause: Clause, marked: tuple[int, ...] = (), style: str = "") -> list[Span]:
    """Marked literals go in square brackets, which a pipe keeps."""
    spans: list[Span] = []
    for i, literal in enumerate(clause):
        joint = " ∨ " if i else ""
        spans.append(
            (f"{joint}[{literal}]", "yellow") if i in marked else (f"{joint}{literal}", style)
        )
    return spans or [(EMPTY, style)]


def made_up(form: ClauseForm) -> list[str]:
    """What the names that clause form made up stand for."""
    skolems = ", ".join([f"{name} becomes {term}" for name, term in form.skolems])
    return [f"Define: {formula}" for formula in form.definitions] + [
        f"Skolemise: {skolems}"
    ] * bool(skolems)


def add_premises(page: Page, proof: Proof, inputs: list[Line]) -> None:
    """With no `inputs`, lists just the clauses that the proof uses."""
    used = set(proof.premises)
    lines = inputs if 0 < len(inputs) <= MAX_LISTED else [m for m in proof.premises if m.form]
    given = [line for line in lines if line.rule == rules.GIVEN]
    if given:
        page.add(("Clauses" if lines is inputs else "Clauses used", "bold"))
        add_clauses(page, given)
    goal = [line for line in lines if line.rule == rules.NEGATED_GOAL]
    if goal and goal[0].form and used.intersection(goal):
        page.blank()
        heading = "Negated goal: " if goal[0].form.negated else "Assume the goal: "
        page.add((heading, "bold"), str(goal[0].form.formula))
        add_clauses(page, goal)
    introduced = [line for line in proof.premises if line.form is None]
    if introduced:
        page.blank()
        page.add(("Cases and facts of arithmetic", "bold"))
    for case in dict.fromkeys(line.case for line in introduced if line.case):
        page.add((f"Define: {case.formula}", "dim"), indent=2)
        if case.witnesses:
            page.add(
                (f"Skolemise its denial: {substitution_text(case.witnesses)}", "dim"), indent=2
            )
    for line in introduced:
        page.add((f"{line.id}: ", "cyan"), *clause_spans(line.clause), indent=2)


def add_clauses(page: Page, lines: list[Line]) -> None:
    widths = [len(line.id) + len(clause_text(line.clause)) for line in lines]
    column = max([width for width in widths if width < page.width - 24], default=0)
    form = None
    for line, width in zip(lines, widths, strict=True):
        if line.form is not form and line.form is not None:
            form = line.form
            for remark in made_up(form):
                page.add((remark, "dim"), indent=2)
        label = form.statement.label if form and line.rule == rules.GIVEN else ""
        source = " " * (column - width) + f"  # {label}" if label not in ("", line.id) else ""
        page.add((f"{line.id}: ", "cyan"), *clause_spans(line.clause), (source, "dim"), indent=2)


def add_step(page: Page, line: Line, number: int) -> None:
    page.blank()
    page.add((f"Step {number}: {step_title(line)}", "bold"))
    for k, clause in enumerate(line.parent_clauses()):
        if k and line.renaming:
            page.add(
                (f"Rename in {line.parents[k].id}: {substitution_text(line.renaming)}", "dim"),
                indent=2,
            )
        page.add(
            (f"{line.parents[k].id}: ", "cyan"), *clause_spans(clause, marks(line, k)), indent=2
        )
    if line.rule != rules.EVALUATION:
        page.add("Unifier: ", (substitution_text(line.unifier), "magenta"), indent=2)
    if line.replaced:
        page.add(f"Replace: {line.replaced[0]}", f" by {line.replaced[1]}", indent=2)
    page.add("Result ", (f"{line.id}: ", "cyan"), *clause_spans(line.clause, (), "bold"), indent=2)


def add_proof(page: Page, proof: Proof, inputs: list[Line]) -> None:
    add_premises(page, proof, inputs)
    for number, line in enumerate(proof.steps, 1):
        add_step(page, line, number)


def world_lines(world: Interpretation) -> list[str]:
    """One line for the objects, and one for each symbol."""
    lines = [f"Objects: {_listed(world.objects)}"]
    aliases = [f"{name} = {one}" for name, one in world.constants.items() if name != one]
    if aliases:
        lines.append(f"Names: {_listed(aliases)}")
    for name, table in world.functions.items():
        lines.append(
            _listed([f"{name}({', '.join(row)}) = {value}" for row, value in table.items()])
        )
    for name, rows in world.predicates.items():
        if rows:
            lines.append(_listed([f"{name}({', '.join(row)})" if row else name for row in rows]))
    if any(world.predicates.values()):
        return [*lines, "Every other fact is false."]
    return [*lines, "Every fact is false."] if world.predicates else lines


def _listed(items: list[str]) -> str:
    more = f", and {len(items) - MAX_FACTS:,} more" if len(items) > MAX_FACTS else ""
    return ", ".join(items[:MAX_FACTS]) + more


def add_world(page: Page, title: str, world: Interpretation) -> None:
    page.blank()
    page.add((title, "bold"))
    for line in world_lines(world):
        first, *rest = line.replace("), ", "),\0 ").split("\0")
        page.add(first, *rest, indent=2)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def conflict_text(proof: Proof) -> str:
    labels = dict.fromkeys(line.form.statement.label for line in proof.premises if line.form)
    steps = counted(len(proof.steps), "step")
    return f"the KB contradicts itself, through {_listed(list(labels))} ({steps}, checked)."


def add_verdict(page: Page, verdict: str, text: str) -> None:
    page.blank()
    page.add((f"{verdict}:", f"bold {_COLOURS.get(verdict, 'yellow')}"), f" {text}", hang=2)


def verdict_text(result: Result) -> str:
    """What the verdict means, to follow the word itself."""
    steps = f"({counted(len(result.steps), 'step')}, checked)"
    if result.status in ("Unsatisfiable", "Satisfiable"):
        return (
            f"the clauses have no model {steps}." if result.proof else "the clauses have a model."
        )
    if result.verdict == verdicts.INCONSISTENT and result.proof:
        return conflict_text(result.proof)
    text = {
        verdicts.PROVED: f"the goal follows from the KB {steps}.",
        verdicts.DISPROVED: f"the negation of the goal follows from the KB {steps}.",
        verdicts.INDEPENDENT: "neither the goal nor its negation follows from the KB.",
        verdicts.NOT_ENTAILED: "the goal does not follow from the KB.",
        verdicts.UNKNOWN: f"{result.limit}.",
    }[result.verdict]
    if result.verdict in (verdicts.INDEPENDENT, verdicts.NOT_ENTAILED) and not result.countermodel:
        text += " Every inference from the negated goal was drawn, and none gave a contradiction."
    if result.verdict == verdicts.NOT_ENTAILED and result.limit:
        text += f" Its negation was not settled: {result.limit}."
    return text


def world_title(result: Result) -> str:
    return (
        "Countermodel: the KB is true and the goal is false here" if result.goal.source else "Model"
    )


def result_page(result: Result) -> Page:
    page = Page()
    if result.goal.source:
        page.add(("Goal: ", "bold"), str(result.goal.formula))
        page.blank()
    if result.strategy:
        from aiplab.display.strategies import add_search

        add_search(page, result)
    elif result.proof:
        add_proof(page, result.proof, result.inputs)
    if result.countermodel:
        add_world(page, world_title(result), result.countermodel)
    add_verdict(page, result.verdict, verdict_text(result))
    return page
