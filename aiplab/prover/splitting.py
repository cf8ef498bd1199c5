"""Case splits, after AVATAR.

Parts of a clause that share no variable are cases: one of them must hold. A SAT solver chooses
which to assume. A contradiction under some assumptions becomes a SAT clause that rules them out.
"""

from typing import final

from mypy_extensions import i64

from aiplab.prover.clauses import ACTIVE, CASE, COPY, DEAD, FROZEN, Clause, simplified
from aiplab.prover.sat import SatClause, Solver
from aiplab.prover.strategy import Strategy
from aiplab.prover.terms import Bank, Term
from aiplab.prover.unification import Bindings


@final
class Assumption:
    """The clause that one SAT literal stands for."""

    def __init__(self) -> None:
        self.literals: list[Term] = []
        # The epoch at which it was last assumed, or -1 while it is not.
        self.since: i64 = -1
        # The active clauses that rest on it, and those that it makes redundant.
        self.dependents: list[Clause] = []
        self.frozen: list[Clause] = []


@final
class Splitter:
    def __init__(self, bank: Bank, bindings: Bindings, strategy: Strategy) -> None:
        self.bank = bank
        self.bindings = bindings
        self.split_horn = strategy.split_horn
        self.case_order = strategy.case_order
        self.solver = Solver(bank)
        self.assumptions: list[Assumption] = []
        self.names: dict[tuple[int, ...], int] = {}
        self.known: set[tuple[int, ...]] = set()
        self.epoch: i64 = 0
        # Whether the solver is still looking for a model.
        self.busy = False
        # Clauses for the search to take up: new cases, and clauses that are needed again.
        self.released: list[Clause] = []

    def holds(self, clause: Clause) -> bool:
        """Whether all that the clause assumes has been assumed ever since it was made."""
        for literal in clause.assumptions:
            since = self.assumptions[literal].since
            if since < 0 or since > clause.epoch:
                return False
        return True

    def watch(self, clause: Clause) -> None:
        for literal in clause.assumptions:
            self.assumptions[literal].dependents.append(clause)

    def retire(self, clause: Clause, because: tuple[int, ...]) -> None:
        """Drop a clause that is redundant under these assumptions, until one of them goes."""
        clause.state = DEAD
        for literal in because:
            if literal not in clause.assumptions:
                clause.state = FROZEN
                self.assumptions[literal].frozen.append(clause)

    def refute(self, empty: Clause) -> None:
        self.tell([], empty)
        if not self.busy:
            self.update()

    def split(self, clause: Clause) -> bool:
        """Replace the clause by one of its cases, if it has several."""
        parts = components(clause.literals)
        if len(parts) < 2:
            return False
        if not self.split_horn and len([one for one in parts if _positive_count(one)]) < 2:
            return False
        if self.case_order == "smallest":
            parts.sort(key=_size)
        elif self.case_order == "negative":
            parts.sort(key=_positive_count)
        cases = [self.name(part) for part in parts]
        self.tell(cases, clause)
        if self.busy or not self.update():
            self.released.append(clause)
            return True
        if not self.holds(clause):
            return True
        true = [case for case in cases if self.solver.is_true(case)]
        assumed = [case for case in true if self.assumptions[case].since >= 0]
        case = assumed[0] if assumed else true[0]
        if not assumed:
            self.assume(case, clause)
        self.retire(clause, (case,))
        return True

    def name(self, part: list[Term]) -> int:
        """The SAT literal for a part. A ground literal and its negation share a variable."""
        self.bank.work += 30
        sign = 0
        if part[0].variables:
            if len(part) > 1:
                part = sorted(part, key=_shape)
            part = self.bindings.normalised(part)
        elif part[0].head & 1:
            part, sign = [self.bank.negation(part[0])], 1
        key = tuple([int(literal.id) for literal in part])
        name = self.names.get(key)
        if name is None:
            name = self.names[key] = 2 * self.solver.new_variable()
            self.assumptions.append(Assumption())
            self.assumptions.append(Assumption())
            self.assumptions[name].literals = part
            if part[0].variables == 0:
                self.assumptions[name + 1].literals = [self.bank.negation(part[0])]
        return name + sign

    def tell(self, cases: list[int], clause: Clause) -> None:
        literals = sorted({*cases, *[literal ^ 1 for literal in clause.assumptions]})
        key = tuple(literals)
        self.bank.work += 40
        if key not in self.known and not any(literal ^ 1 in key for literal in cases):
            self.known.add(key)
            self.solver.add(SatClause(literals, clause, []))

    def assume(self, case: int, parent: Clause) -> None:
        self.epoch += 1
        self.assumptions[case].since = self.epoch
        clause = Clause(self.assumptions[case].literals, CASE, None, None)
        clause.assumptions = (case,)
        clause.epoch = self.epoch
        clause.from_goal, clause.level = parent.from_goal, parent.level
        self.released.append(clause)

    def update(self) -> bool:
        """Follow the solver to its next model. False if it has none yet."""
        solver = self.solver
        self.busy = not solver.solve()
        if self.busy:
            return False
        thawed: list[Clause] = []
        for literal in solver.falsified:
            assumption = self.assumptions[literal]
            if assumption.since >= 0 and solver.is_false(literal):
                assumption.since = -1
                for clause in assumption.dependents:
                    if clause.state == ACTIVE:
                        clause.state = DEAD
                thawed.extend(assumption.frozen)
                assumption.dependents, assumption.frozen = [], []
        solver.falsified.clear()
        self.bank.work += 3 * len(thawed)
        for clause in thawed:
            if clause.state == FROZEN:
                clause.state = DEAD
                if self.holds(clause):
                    source = clause.first if clause.rule == COPY else clause
                    assert source is not None
                    copy = simplified(source, source.literals, COPY, None)
                    copy.epoch = self.epoch
                    self.released.append(copy)
        return True


def _size(part: list[Term]) -> int:
    return sum(int(literal.size) for literal in part)


def _positive_count(part: list[Term]) -> int:
    return sum(int(1 - (literal.head & 1)) for literal in part)


def _shape(literal: Term) -> int:
    """A sort key that renaming the variables leaves alone."""
    return (int(literal.head) << 40) + (int(literal.size) << 20) + literal.symbols % 1000003


def components(literals: list[Term]) -> list[list[Term]]:
    """The parts that share no variable. Variables that share a bit count as one, which is safe."""
    if len(literals) < 2:
        return []
    parts: list[list[Term]] = []
    rest = literals
    while rest:
        variables, before = rest[0].variables, 0
        while variables != before:
            before = variables
            for literal in rest:
                if literal.variables & variables:
                    variables |= literal.variables
        first = rest[0]
        parts.append([one for one in rest if one is first or one.variables & variables])
        rest = [one for one in rest if one is not first and not one.variables & variables]
    return parts
