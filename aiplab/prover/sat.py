"""A small CDCL solver for case splits, which keeps the resolution steps behind what it learns.

python-sat reports no such steps, and copying out its whole model after each clause would cost
more than the search. Literal 2v is variable v, and 2v + 1 its negation.
"""

from typing import Final, final

from mypy_extensions import i64

from aiplab.prover.clauses import Clause
from aiplab.prover.terms import Bank

_UNSET: Final = 2
_SLICE: Final = 200_000


@final
class SatClause:
    """It comes from a first-order clause, or from resolving those of `chain` in order.

    A chain may leave literals over that are false at level 0; their reasons remove them.
    """

    def __init__(
        self, literals: list[int], origin: Clause | None, chain: list["SatClause"]
    ) -> None:
        self.literals = literals
        self.origin = origin
        self.chain = chain


@final
class _Variable:
    def __init__(self, number: i64) -> None:
        self.number = number
        # The low bit of its true literal, now and when it last had a value.
        self.value: i64 = _UNSET
        self.phase: i64 = 1
        self.level: i64 = 0
        self.reason: SatClause | None = None
        self.seen = False
        # Decisions go to the variables of the latest conflicts: a move-to-front list.
        self.stamp: i64 = 0
        self.older: i64 = -1
        self.newer: i64 = -1


@final
class Solver:
    """Keeps a model of the clauses so far, and changes it as little as it can."""

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        self.variables: list[_Variable] = []
        self.watches: list[list[SatClause]] = []
        self.trail: list[int] = []
        self.decisions: list[int] = []
        self.propagated: i64 = 0
        self.newest: i64 = -1
        self.next_choice: i64 = -1
        self.stamps: i64 = 0
        self.conflicts: i64 = 0
        # Literals that have turned false since the owner last cleared this.
        self.falsified: list[int] = []
        self.refutation: SatClause | None = None

    def new_variable(self) -> i64:
        variable = _Variable(len(self.variables))
        self.variables.append(variable)
        self.watches.append([])
        self.watches.append([])
        self.to_front(variable)
        return variable.number

    def to_front(self, variable: _Variable) -> None:
        if self.newest != variable.number:
            if variable.older >= 0:
                self.variables[variable.older].newer = variable.newer
            if variable.newer >= 0:
                self.variables[variable.newer].older = variable.older
            if self.newest >= 0:
                self.variables[self.newest].newer = variable.number
            variable.older, variable.newer = self.newest, -1
            self.newest = variable.number
        self.stamps += 1
        variable.stamp = self.stamps
        self.next_choice = variable.number

    def is_true(self, literal: i64) -> bool:
        return self.variables[literal >> 1].value == literal & 1

    def is_false(self, literal: i64) -> bool:
        return self.variables[literal >> 1].value == (literal & 1) ^ 1

    def assign(self, literal: i64, reason: SatClause | None) -> None:
        variable = self.variables[literal >> 1]
        variable.value = literal & 1
        if variable.phase != variable.value:
            variable.phase = variable.value
            self.falsified.append(literal ^ 1)
        variable.level = len(self.decisions)
        variable.reason = reason
        self.trail.append(literal)
        self.bank.work += 3

    def backtrack(self, level: i64) -> None:
        while len(self.decisions) > level:
            start = self.decisions.pop()
            while len(self.trail) > start:
                variable = self.variables[self.trail.pop() >> 1]
                variable.value = _UNSET
                if self.next_choice < 0 or variable.stamp > self.variables[self.next_choice].stamp:
                    self.next_choice = variable.number
        self.propagated = min(self.propagated, len(self.trail))

    def lateness(self, literal: i64) -> i64:
        """The best literals to watch are those that are not false, or turned false last."""
        return self.variables[literal >> 1].level if self.is_false(literal) else 1 << 40

    def add(self, clause: SatClause) -> None:
        literals = clause.literals
        for place in range(min(2, len(literals))):
            for i in range(place + 1, len(literals)):
                if self.lateness(literals[i]) > self.lateness(literals[place]):
                    literals[place], literals[i] = literals[i], literals[place]
        if not literals or self.lateness(literals[0]) == 0:
            self.refutation = self.refutation or SatClause([], None, [clause])
            return
        level: i64 = 0
        if len(literals) > 1:
            self.watches[literals[0]].append(clause)
            self.watches[literals[1]].append(clause)
            if not self.is_false(literals[1]) or self.is_true(literals[0]):
                return
            level = self.lateness(literals[1])
            if level == self.lateness(literals[0]):
                self.backtrack(level - 1)
                return
        self.backtrack(level)
        if not self.is_true(literals[0]):
            self.assign(literals[0], clause)

    def solve(self) -> bool:
        """Try to give every variable a value. If not, `refutation` is set or this should be
        called again: one hard instance must not hold up the other strategies."""
        limit = self.bank.work + _SLICE
        while self.refutation is None and self.bank.work < limit:
            conflict = self.propagate()
            if conflict is not None:
                self.learn(conflict)
                continue
            while self.next_choice >= 0 and self.variables[self.next_choice].value != _UNSET:
                self.next_choice = self.variables[self.next_choice].older
            if self.next_choice < 0:
                return True
            self.decisions.append(len(self.trail))
            self.assign(2 * self.next_choice + self.variables[self.next_choice].phase, None)
        return False

    def propagate(self) -> SatClause | None:
        while self.propagated < len(self.trail):
            false: i64 = self.trail[self.propagated] ^ 1
            self.propagated += 1
            watching = self.watches[false]
            self.bank.work += 1 + len(watching)
            i: i64 = 0
            while i < len(watching):
                clause = watching[i]
                literals = clause.literals
                if literals[0] == false:
                    literals[0], literals[1] = literals[1], literals[0]
                if not self.is_true(literals[0]):
                    k: i64 = 2
                    while k < len(literals) and self.is_false(literals[k]):
                        k += 1
                    if k < len(literals):
                        literals[1], literals[k] = literals[k], literals[1]
                        self.watches[literals[1]].append(clause)
                        watching[i] = watching[-1]
                        watching.pop()
                        continue
                    if self.is_false(literals[0]):
                        return clause
                    self.assign(literals[0], clause)
                i += 1
        return None

    def learn(self, conflict: SatClause) -> None:
        """Resolve back to the first unique implication point."""
        level: i64 = len(self.decisions)
        if level == 0:
            self.refutation = SatClause([], None, [conflict])
            return
        chain, learnt = [conflict], [0]
        involved: list[_Variable] = []
        waiting: i64 = 0
        at: i64 = len(self.trail)
        while True:
            for literal in chain[-1].literals:
                variable = self.variables[literal >> 1]
                if not variable.seen and variable.level > 0:
                    variable.seen = True
                    involved.append(variable)
                    if variable.level == level:
                        waiting += 1
                    else:
                        learnt.append(literal)
            at -= 1
            while not self.variables[self.trail[at] >> 1].seen:
                at -= 1
            waiting -= 1
            reason = self.variables[self.trail[at] >> 1].reason
            if waiting == 0 or reason is None:
                break
            chain.append(reason)
        learnt[0] = self.trail[at] ^ 1
        for variable in involved:
            variable.seen = False
            self.to_front(variable)
        self.bank.work += 20 + 4 * len(involved)
        self.add(SatClause(learnt, None, chain))
        self.conflicts += 1
        if self.conflicts % 128 == 0:
            self.backtrack(0)

    def reason(self, literal: i64) -> SatClause:
        """Why a literal is false at level 0."""
        reason = self.variables[literal >> 1].reason
        assert reason is not None
        return reason
