"""The clauses that wait to be chosen, in several queues that take turns."""

from heapq import heappop, heappush
from typing import Final, final

from mypy_extensions import i64

from aiplab.prover.clauses import NEW, PASSIVE, Clause
from aiplab.prover.strategy import Strategy
from aiplab.prover.subsumption import specificity

QUEUES: Final = (
    "age",  # the oldest
    "level",  # the fewest inferences deep, then the lowest score
    "size",  # the fewest symbols
    "score",  # the lowest score
    "goal",  # descendants of the goal first, then by score
    "negative",  # clauses with no positive literal first
    "ground",  # clauses with no variable first
    "short",  # the fewest literals first
    "positive",  # clauses with no negative literal first
    "general",  # the fewest symbols, variables counting less
    "steps",  # the fewest steps that a proof through it could have
)
_ID_BITS: Final = 26
_LATER: Final = 1 << 20


@final
class Passive:
    def __init__(self, strategy: Strategy) -> None:
        self.kinds = [QUEUES.index(name) for name, _ in strategy.queues]
        self.heaps: list[list[int]] = [[] for _ in self.kinds]
        # Each queue's turns, spread evenly over one round.
        slots = [
            ((2 * k + 1) * 1000 // turns, queue)
            for queue, (_, turns) in enumerate(strategy.queues)
            for k in range(turns)
        ]
        self.turns = [queue for _, queue in sorted(slots)]
        self.turn = 0
        self.clauses: list[Clause] = []
        self.literal_score: i64 = strategy.literal_score
        self.case_score: i64 = strategy.case_score
        self.level_score: i64 = strategy.level_score
        self.positive_percent: i64 = strategy.positive_percent
        self.axiom_percent: i64 = strategy.axiom_percent

    def add(self, clause: Clause) -> None:
        score: i64 = 0
        size: i64 = 0
        positive: i64 = 0
        variables: i64 = 0
        length: i64 = len(clause.literals)
        for literal in clause.literals:
            size += literal.size
            variables |= literal.variables
            positive += 1 - (literal.head & 1)
            score += literal.score * (100 if literal.head & 1 else self.positive_percent)
        score = score // 100 + length * self.literal_score
        score += len(clause.assumptions) * self.case_score + clause.level * self.level_score
        if not clause.from_goal:
            score = score * self.axiom_percent // 100
        number: i64 = len(self.clauses)
        self.clauses.append(clause)
        clause.state = PASSIVE
        for queue, kind in enumerate(self.kinds):
            key = score
            if kind == 0:
                key = 0
            elif kind == 1:
                key += clause.level * _LATER
            elif kind == 2:
                key = size
            elif kind == 4:
                key += 0 if clause.from_goal else _LATER
            elif kind == 5:
                key += _LATER if positive else 0
            elif kind == 6:
                key += _LATER if variables else 0
            elif kind == 7:
                key += length * _LATER
            elif kind == 8:
                key += _LATER if positive < length else 0
            elif kind == 9:
                key = size + sum([specificity(literal) for literal in clause.literals])
            elif kind == 10:
                key = (clause.steps + length) * 256 + min(length, 255)
            heappush(self.heaps[queue], (key << _ID_BITS) + number)

    def pop(self) -> Clause | None:
        heap = self.heaps[self.turns[self.turn]]
        self.turn = (self.turn + 1) % len(self.turns)
        while heap:
            key: int = heappop(heap)
            clause = self.clauses[key & ((1 << _ID_BITS) - 1)]
            if clause.state == PASSIVE:
                clause.state = NEW
                return clause
        return None
