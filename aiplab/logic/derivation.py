"""A refutation of Horn clauses, as the tree that chaining draws: each fact over its conditions."""

from typing import Any, NamedTuple

from aiplab.clock import pulse
from aiplab.logic.arithmetic import evaluate, truth
from aiplab.logic.proof import NEGATED_GOAL, Line, Proof
from aiplab.logic.substitution import Substitution, clause_variables, substitute
from aiplab.logic.syntax import Term, variable

# Stands for every variable that the proof leaves open.
_ANY = variable("x")


class Derivation(NamedTuple):
    """`fact` is None at the root. `line` is the clause used, or None for arithmetic and t = t."""

    fact: Term | None
    line: Line | None
    conditions: list["Derivation"]

    @property
    def label(self) -> str:
        if self.line is None or self.line.form is None:
            return "built in"
        return self.line.form.statement.label or "goal"

    def to_json(self) -> list[dict[str, Any]]:
        """Each fact once, conditions first, so that a deep or shared tree stays small."""
        return [
            {
                "fact": "goal" if node.fact is None else str(node.fact),
                "by": node.label,
                "from": [str(one.fact) for one in node.conditions],
            }
            for node in self.nodes()
        ]

    def nodes(self) -> list["Derivation"]:
        done: dict[int, Derivation] = {}
        pending = [self]
        while pending:
            waiting = [one for one in pending[-1].conditions if id(one) not in done]
            if waiting:
                pending.extend(reversed(waiting))
            else:
                done.setdefault(id(pending[-1]), pending.pop())
        return list(done.values())


def _instances(proof: Proof) -> list[tuple[Line, Substitution]]:
    """Each use of a premise, with the values that its variables end up with."""
    found = []
    seen: set[tuple[Line, tuple[Term, ...]]] = set()
    pending: list[tuple[Line, Substitution]] = [(proof.conclusion, {})]
    while pending:
        pulse()
        line, theta = pending.pop()
        if (use := (line, tuple(theta.values()))) in seen:
            continue
        seen.add(use)
        if not line.parents:
            found.append((line, theta))
        for k, parent in enumerate(line.parents):
            values = {}
            for name in clause_variables(parent.clause):
                term = substitute(variable(name), line.renaming if k else {})
                values[name] = _closed(substitute(term, line.unifier), theta)
            pending.append((parent, values))
    return found


def _closed(term: Term, theta: Substitution) -> Term:
    if term.is_variable:
        return theta.get(term.name, _ANY)
    return term if term.ground else Term(term.name, tuple([_closed(a, theta) for a in term.args]))


def derivation(proof: Proof) -> Derivation | None:
    """None unless the proof rests on Horn clauses and built-in facts alone."""
    known: dict[Term | None, Derivation] = {}
    rules: list[tuple[Line, Term | None, list[Term]]] = []
    waiting: dict[Term, list[int]] = {}
    missing: list[int] = []
    for line, theta in _instances(proof):
        body, heads = [], []
        for literal in line.clause:
            written = substitute(literal.atom, theta)
            atom = evaluate(written)
            settled = True if literal.is_equation and len(set(atom.args)) == 1 else truth(atom)
            if not literal.positive:
                body.append(atom)
                if settled:
                    known[atom] = Derivation(written, None, [])
            elif settled is None:
                heads.append(atom)
        if len(heads) > 1:
            return None
        unknown = {atom for atom in body if atom not in known}
        for atom in unknown:
            waiting.setdefault(atom, []).append(len(rules))
        missing.append(len(unknown))
        rules.append((line, heads[0] if heads else None, body))
    ready = [i for i, count in enumerate(missing) if count == 0]
    for i in ready:
        line, head, body = rules[i]
        if head not in known:
            known[head] = Derivation(head, line, [known[atom] for atom in body])
            for j in waiting.get(head, []) if head else []:
                missing[j] -= 1
                ready += [j] * (missing[j] == 0)
    root = known.get(None)
    return root if root and root.line and root.line.rule == NEGATED_GOAL else None
