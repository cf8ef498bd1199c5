"""A result in TSTP, the form that other provers' tools read."""

from aiplab.display.proof import verdict_text, world_lines
from aiplab.logic import proof as rules
from aiplab.logic.proof import Line
from aiplab.logic.tptp_writer import tptp_clause, tptp_name
from aiplab.prover import result as verdicts
from aiplab.prover.problem import is_goal
from aiplab.prover.result import Result

_STATUSES = {
    verdicts.PROVED: "Theorem",
    verdicts.DISPROVED: "CounterTheorem",
    verdicts.INDEPENDENT: "CounterSatisfiable",
    verdicts.NOT_ENTAILED: "CounterSatisfiable",
    verdicts.UNKNOWN: "GaveUp",
    verdicts.INCONSISTENT: "ContradictoryAxioms",
}


def status_line(status: str, name: str) -> str:
    return f"% SZS status {status} for {name}"


def szs_status(result: Result) -> str:
    return result.status or _STATUSES[result.verdict]


def _entry(line: Line, name: str) -> str:
    role = "negated_conjecture" if is_goal(line) else "axiom"
    if line.parents:
        parents = ", ".join([parent.id.lower() for parent in line.parents])
        role, source = (
            "plain",
            f"inference({line.rule.replace('-', '_')}, [status(thm)], [{parents}])",
        )
    elif line.form is None:
        is_case = line.rule == rules.DEFINITION
        role, source = (
            ("definition", "introduced(definition)") if is_case else (role, "theory(integers)")
        )
    else:
        label = tptp_name(line.form.statement.label or "goal")
        source = f"file({tptp_name(name)}, {label})"
    return f"cnf({line.id.lower()}, {role}, {tptp_clause(line.clause)}, {source})."


def tstp(result: Result, name: str) -> str:
    """All that follows the status line."""
    if result.proof is None:
        lines = world_lines(result.countermodel) if result.countermodel else []
        return "\n".join([f"% {line}" for line in [*lines, verdict_text(result)]])
    entries = [_entry(line, name) for line in result.clauses + result.steps]
    start, end = (f"% SZS output {edge} CNFRefutation for {name}" for edge in ("start", "end"))
    return "\n".join([start, *entries, end])
