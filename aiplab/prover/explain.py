"""Turn what the search found into steps that a student knows, with unifiers and the user's names.

For each clause of the search, try its rule on the parents as they will be printed, and keep the
inference that gives a variant of it.
"""

from typing import Final, final

from aiplab.clock import pulse
from aiplab.logic import proof, syntax
from aiplab.logic.definitions import Names
from aiplab.logic.inference import factor, inferences, resolve, standardise_apart
from aiplab.logic.proof import DEFINITION, Case, Line, Proof
from aiplab.logic.substitution import (
    Substitution,
    clause_variables,
    embeddings,
    renaming,
    substitute,
    substitute_clause,
    substitute_literals,
)
from aiplab.logic.syntax import Literal, variable
from aiplab.prover import clauses
from aiplab.prover.clauses import Clause
from aiplab.prover.sat import SatClause
from aiplab.prover.saturation import Search
from aiplab.prover.splitting import components
from aiplab.prover.terms import Term

_RULES: Final = {
    clauses.RESOLUTION: proof.RESOLUTION,
    clauses.FACTORING: proof.FACTORING,
    clauses.SUPERPOSITION: proof.PARAMODULATION,
    clauses.REFLEXIVITY: proof.REFLEXIVITY,
    clauses.EQUALITY_FACTORING: proof.EQUALITY_FACTORING,
    clauses.EVALUATION: proof.EVALUATION,
}


def explain(search: Search, clause: Clause | None = None) -> Proof:
    """The search's refutation, or the derivation of one of its clauses. Not yet checked."""
    explainer = Explainer(search)
    clause = clause or search.empty
    refutation = search.splitter.solver.refutation
    if clause is not None:
        return Proof(explainer.line(clause), search.problem.next_number)
    assert refutation is not None
    return Proof(explainer.sat_line(refutation), search.problem.next_number)


def _parents(clause: Clause) -> list[Clause]:
    found = [parent for parent in (clause.first, clause.second) if parent is not None]
    return found + [step.equation for step in clause.rewrites or []]


def _restricted(theta: Substitution, literal: Literal) -> Substitution:
    names = clause_variables((literal,))
    return {name: theta[name] for name in names if name in theta and theta[name] != variable(name)}


@final
class Explainer:
    def __init__(self, search: Search) -> None:
        self.search = search
        self.symbols = search.problem.names
        self.names = Names(self.symbols)
        self.lines: dict[Clause, Line] = {}
        self.sat_lines: dict[SatClause, Line] = {}
        self.units: dict[int, SatClause] = {}
        self.cases: dict[int, Case] = {}
        self.sat_literals: dict[Literal, int] = {}
        self.definitions: dict[syntax.Clause, Line] = {}

    def line(self, clause: Clause) -> Line:
        pending = [clause]
        while pending:
            waiting = [one for one in _parents(pending[-1]) if one not in self.lines]
            if waiting:
                pending.extend(waiting)
            else:
                ready = pending.pop()
                if ready not in self.lines:
                    pulse()
                    self.lines[ready] = self.derive(ready)
        return self.lines[clause]

    def written(self, literals: list[Term], assumptions: tuple[int, ...]) -> syntax.Clause:
        """A clause that assumes a case is printed with the literal that denies the case."""
        denials = [self.case_literal(literal ^ 1) for literal in assumptions]
        return syntax.clause_of([*self.search.signature.decode(literals), *denials])

    def derive(self, clause: Clause) -> Line:
        if clause.line is not None:
            return clause.line
        if clause.rule == clauses.CASE:
            return self.assumed(clause.assumptions[0])
        parents = [self.lines[parent] for parent in _parents(clause)]
        if clause.rule == clauses.COPY:
            return parents[0]
        if clause.rule == clauses.REWRITING:
            return self.rewritten(clause)
        target = self.written(clause.literals, clause.assumptions)
        if clause.rule == clauses.CUT:
            return self.cut(parents[0], parents[1], target)
        if clause.rule == clauses.RESOLUTION and len(parents[1].clause) > len(parents[0].clause):
            parents.reverse()  # the rule before the fact, as in a textbook
        return self.infer(_RULES[clause.rule], parents, target)

    def infer(self, rule: str, parents: list[Line], target: syntax.Clause) -> Line:
        for line in inferences(rule, parents, self.symbols):
            if renaming(line.clause, target) is not None:
                return line
        raise AssertionError(f"no {rule} of {parents} gives {syntax.clause_text(target)}")

    def rewritten(self, clause: Clause) -> Line:
        assert clause.first is not None
        line = self.lines[clause.first]
        literals, assumptions = clause.first.literals, clause.first.assumptions
        for step in clause.rewrites or []:
            after = [self.search.bank.replace(one, step.old, step.new) for one in literals]
            if after != literals:
                literals = after
                assumptions = clauses.union(assumptions, step.equation.assumptions)
                target = self.written(literals, assumptions)
                line = self.infer(proof.PARAMODULATION, [self.lines[step.equation], line], target)
        return line

    def cut(self, main: Line, side: Line, target: syntax.Clause) -> Line:
        """One resolution, then factoring until the side clause's other literals have merged."""
        apart = standardise_apart(main.clause, side.clause, self.symbols)
        renamed = substitute_clause(side.clause, apart)
        cases = tuple([one for one in renamed if one in self.sat_literals])
        for i, literal in enumerate(main.clause):
            rest = syntax.clause_of([*main.clause[:i], *main.clause[i + 1 :], *cases])
            if literal in self.sat_literals or renaming(rest, target) is None:
                continue
            denial = literal.negated()
            for theta in embeddings(renamed, (denial, *rest), False):
                images = substitute_literals(renamed, theta)
                if images.count(denial) == 1:
                    j = images.index(denial)
                    line = resolve(main, i, side, j, apart, _restricted(theta, renamed[j]))
                    return _merged(line, set(rest), theta)
        raise AssertionError(f"{side} does not cut {main}")

    def case(self, literal: int) -> Case:
        if literal >> 1 not in self.cases:
            clause = self.search.signature.decode(
                self.search.splitter.assumptions[literal & ~1].literals
            )
            readable: Substitution = {}
            for old in clause_variables(clause):
                name = old
                while name in self.symbols:
                    name += "'"
                readable[old] = variable(name)
            clause = substitute_clause(clause, readable)
            witnesses = {x: syntax.Term(self.names.fresh("c")) for x in clause_variables(clause)}
            case = self.cases[literal >> 1] = Case(self.names.fresh("Case"), clause, witnesses)
            self.sat_literals[case.literal(True)] = literal & ~1
            self.sat_literals[case.literal(False)] = literal | 1
        return self.cases[literal >> 1]

    def case_literal(self, literal: int) -> Literal:
        return self.case(literal).literal(literal & 1 == 0)

    def definition(self, case: Case, clause: syntax.Clause) -> Line:
        if clause not in self.definitions:
            self.definitions[clause] = Line(DEFINITION, clause)
            self.definitions[clause].case = case
        return self.definitions[clause]

    def assumed(self, literal: int) -> Line:
        case = self.case(literal)
        if literal & 1:
            return self.definition(case, (case.literal(True), case.clause[0].negated()))
        return self.definition(case, (case.literal(False), *case.clause))

    def split(self, clause: Clause) -> Line:
        """Resolve each part away against the definition of its case."""
        line = self.line(clause)
        for part in components(clause.literals):
            name = self.search.splitter.name(part)
            case = self.case(name)
            if name & 1:
                i = line.clause.index(case.clause[0].negated())
                line = resolve(line, i, self.assumed(name ^ 1), 1, {}, {})
                continue
            literals, names = _find_part(line.clause, case.clause)
            theta = {old: substitute(new, case.witnesses) for old, new in names.items()}
            while literals:
                denial = substitute_literals(literals[:1], theta)[0].negated()
                unifier = _restricted(theta, literals[0])
                definition = self.definition(case, (case.literal(True), denial))
                line = resolve(line, line.clause.index(literals[0]), definition, 1, {}, unifier)
                literals = substitute_clause(literals[1:], unifier)
        return line

    def sat_line(self, clause: SatClause) -> Line:
        pending = [clause]
        while pending:
            top = pending[-1]
            if top in self.sat_lines:
                pending.pop()
                continue
            waiting = [one for one in top.chain if one not in self.sat_lines]
            if not waiting:
                waiting = self.finish(top)
            pending.extend(waiting)
        return self.sat_lines[clause]

    def finish(self, clause: SatClause) -> list[SatClause]:
        """Derive a SAT clause whose chain is derived, or say which unit clauses must come first."""
        pulse()
        if clause.origin is not None:
            self.sat_lines[clause] = self.split(clause.origin)
            return []
        met = {literal for link in clause.chain for literal in link.literals}
        over = sorted([one for one in met if one ^ 1 not in met and one not in clause.literals])
        units = [self.unit(literal) for literal in over]
        waiting = [unit for unit in units if unit not in self.sat_lines]
        if not waiting:
            line = self.sat_lines[clause.chain[0]]
            for link in clause.chain[1:] + units:
                line = _cancelled(line, self.sat_lines[link])
            self.sat_lines[clause] = line
        return waiting

    def unit(self, false: int) -> SatClause:
        if false not in self.units:
            reason = self.search.splitter.solver.reason(false)
            self.units[false] = SatClause([false ^ 1], None, [reason])
        return self.units[false]


def _cancelled(first: Line, second: Line) -> Line:
    """Propositional resolution."""
    for j, literal in enumerate(second.clause):
        denial = literal.negated()
        if denial in first.clause:
            return resolve(first, first.clause.index(denial), second, j, {}, {})
    raise AssertionError(f"{first} and {second} do not clash")


def _find_part(clause: syntax.Clause, part: syntax.Clause) -> tuple[syntax.Clause, Substitution]:
    """The literals that are a variant of `part` and share no variable with the others."""
    if all(literal.atom.ground for literal in part):
        return part, {}
    for names in embeddings(part, clause, True):
        literals = substitute_clause(part, names)
        others = tuple([literal for literal in clause if literal not in literals])
        if not set(clause_variables(literals)) & set(clause_variables(others)):
            return literals, {new.name: variable(old) for old, new in names.items()}
    raise AssertionError(f"{syntax.clause_text(part)} is no part of {syntax.clause_text(clause)}")


def _merged(line: Line, kept: set[Literal], theta: Substitution) -> Line:
    """Factor away each literal that θ turns into one of those kept."""
    while len(line.clause) > len(kept):
        j = next(j for j, literal in enumerate(line.clause) if literal not in kept)
        image = substitute_literals((line.clause[j],), theta)[0]
        line = factor(line, line.clause.index(image), j, _restricted(theta, line.clause[j]))
    return line
