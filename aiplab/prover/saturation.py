"""The given-clause loop: choose a clause, simplify it, and draw all its inferences."""

from typing import Final, final

from mypy_extensions import i64

from aiplab.clock import pulse
from aiplab.logic.proof import ARITHMETIC, Line
from aiplab.prover.clauses import (
    ACTIVE,
    CUT,
    FROZEN,
    INPUT,
    NEW,
    REFLEXIVITY,
    Clause,
    distinct_literals,
    simplified,
    without,
)
from aiplab.prover.domain import ground
from aiplab.prover.extensionality import extensional_steps
from aiplab.prover.numbers import Numbers
from aiplab.prover.ordering import Ordering, precedence, weights
from aiplab.prover.passive import Passive
from aiplab.prover.problem import Problem, is_goal
from aiplab.prover.rewriting import Rewriter
from aiplab.prover.rules import Rules
from aiplab.prover.selection import Selector
from aiplab.prover.signature import ANSWER, Signature, Symbol
from aiplab.prover.splitting import Splitter
from aiplab.prover.strategy import Strategy
from aiplab.prover.subsumption import SUBSUMED, Subsumption, specific_first
from aiplab.prover.terms import EQUAL, UNEQUAL, Bank, Term, contains
from aiplab.prover.unification import Bindings

RUNNING: Final = 0
REFUTED: Final = 1
# No inference is left, and nothing was dropped: the clauses have a model.
SATURATED: Final = 2
# No inference is left, but that shows nothing.
EXHAUSTED: Final = 3

# Derived literals may be this much deeper and larger than the largest given one.
MAX_DEPTH: Final = 400
MAX_SIZE: Final = 4000
_FAR: Final = 6
_PULSE_WORK: Final = 200_000


@final
class Search:
    """One strategy on some clauses of a problem: by default, those that it finds relevant.

    The `support` is what counts as the goal: by default, the negated goal.
    """

    def __init__(
        self,
        problem: Problem,
        strategy: Strategy,
        lines: list[Line] | None = None,
        support: set[Line] | None = None,
    ) -> None:
        steps: list[Line] = []
        if lines is None:
            lines = problem.relevant(strategy.relevance, strategy.tolerance)
            if problem.has_equations and strategy.ordered and not strategy.ground:
                steps = extensional_steps(lines, problem.names)
        is_whole = len(lines) == len(problem.needed)
        lines = lines + steps
        if strategy.ground:
            lines = ground(lines)
        if support is None:
            support = {line for line in lines if is_goal(line.parents[0] if line.parents else line)}
        self.support = support
        self.problem = problem
        self.strategy = strategy
        self.signature = signature = Signature()
        for line in lines:
            signature.count(line.clause, line in support)
        symbols = signature.symbols
        equality = symbols[0].positive_count > 0
        ranks = precedence(symbols, strategy)
        scores = _scores(symbols, problem, strategy)
        self.bank = bank = Bank(weights(symbols, ranks, strategy), scores, strategy.variable_score)
        self.bindings = bindings = Bindings(bank)
        ordering = Ordering(bank, ranks, strategy)
        self.rules = rules = Rules(bank, bindings, ordering, strategy, equality)
        self.numbers = numbers = Numbers(problem, signature, bank)
        self.selector = Selector(strategy.selection, numbers, ordering, rules)
        self.rewriter = Rewriter(bank, bindings, ordering)
        self.subsumption = Subsumption(bank, bindings, strategy.ordered)
        self.splitter = Splitter(bank, bindings, strategy)
        self.passive = Passive(strategy)
        self.active: list[Clause] = []
        self.ordered = strategy.ordered
        self.eager = strategy.eager
        self.bind_eagerly = strategy.bind_eagerly
        self.split_made = strategy.split == "made"
        self.splits = strategy.split != "never"
        self.shortest = strategy.queues[0][0] == "steps"
        self.asks = ANSWER in signature.by_name
        if self.asks:
            ordering.answer = 2 * signature.by_name[ANSWER].number
        self.complete = (
            is_whole
            and not (strategy.support or strategy.input_only or strategy.bind_eagerly)
            and not strategy.ground
            and not strategy.selection.endswith("any")
            # Plain paramodulation that deletes subsumed clauses is not known to be complete.
            and (strategy.ordered or not equality)
        )
        self.lacks_distinctness = equality and numbers.evaluates
        self.status: i64 = RUNNING
        self.empty: Clause | None = None
        # Clauses of answer literals alone.
        self.answers: list[Clause] = []
        # A proof must have fewer steps than this.
        self.bound: i64 = 1 << 30
        self.bits = 0
        self.chosen: i64 = 0
        self.generated: i64 = 0
        self.next_pulse: i64 = 0
        self.max_depth: i64 = MAX_DEPTH
        self.max_size: i64 = MAX_SIZE
        # Goal clauses go first, so that their terms get their scores before others hold them.
        self.inputs = [line for line in lines if line in support]
        self.inputs += [line for line in lines if line not in support]
        self.loaded = 0
        self.loading = False
        bank.work = 40 * len(symbols) + 4 * sum([symbol.count for symbol in symbols])

    @property
    def work(self) -> int:
        return self.bank.work

    @property
    def memory(self) -> int:
        """An estimate in bytes."""
        kept = self.chosen + self.splitter.solver.conflicts
        return 260 * self.bank.count + 400 * self.generated + 1500 * kept

    def run(self, work: int) -> int:
        """Carry on for about this much work, or until there is a new answer. Gives the status."""
        limit: i64 = self.bank.work + work
        answers = len(self.answers)
        while self.status == RUNNING and self.bank.work < limit and len(self.answers) == answers:
            self.step()
        return self.status

    def step(self) -> Clause | None:
        """Take one input in or else one turn of the loop, and return the clause chosen, if any."""
        self.tick()
        splitter = self.splitter
        if splitter.busy:
            splitter.update()
            if splitter.solver.refutation is not None:
                self.status = REFUTED
            return None
        if self.loaded < len(self.inputs):
            self.loaded += 1
            self.loading = True
            self.load(self.inputs[self.loaded - 1])
            self.loading = False
            return None
        while splitter.released and self.status == RUNNING:
            self.keep(splitter.released.pop())
            if splitter.busy:
                return None
        given = self.passive.pop() if self.status == RUNNING else None
        if given is None:
            if self.status == RUNNING:
                complete = self.complete and not self.bindings.overflowed
                self.status = SATURATED if complete else EXHAUSTED
            return None
        if not self.splitter.holds(given) or _is_orphan(given):
            return None
        given = self.simplify(given, True)
        if given is None or self.settles(given) or (self.splits and self.split(given)):
            return None
        self.activate(given)
        self.infer(given)
        return given

    def infer(self, given: Clause) -> None:
        conclusions = self.rules.infer(given)
        self.generated += len(conclusions)
        for clause in conclusions:
            clause.epoch = self.splitter.epoch
        for clause in conclusions:
            if self.status == RUNNING:
                self.tick()
                self.receive(clause)

    def tick(self) -> None:
        self.bank.work += 5
        if self.bank.work > self.next_pulse:
            self.next_pulse = self.bank.work + _PULSE_WORK
            pulse()

    def load(self, line: Line) -> None:
        literals = distinct_literals(self.signature.encode(line.clause, self.bank))
        if literals is None:
            return
        clause = Clause(literals, INPUT, None, None)
        clause.line, clause.from_goal = line, line in self.support
        if self.strategy.distance_level and line.form is not None:
            levels = self.problem.relevance(self.strategy.tolerance).levels
            clause.level = self.strategy.distance_level * min(levels.get(line.form, _FAR), _FAR)
        self.generated += 1
        self.bank.work += 30
        for literal in literals:
            self.max_depth = max(self.max_depth, literal.depth + MAX_DEPTH)
            self.max_size = max(self.max_size, literal.size + MAX_SIZE)
            if clause.from_goal:
                self.favour(literal)
        if line.rule == ARITHMETIC:
            # Not simplified, as evaluation would find it true and drop it.
            self.activate(clause, True)
            self.loading = False
            if not self.strategy.support:
                self.infer(clause)
        elif self.strategy.support and not clause.from_goal and literals:
            self.activate(clause, True)
        else:
            self.keep(clause)

    def favour(self, term: Term) -> None:
        for argument in term.args:
            if argument.variables == 0 and argument.arity and self.strategy.goal_term_percent < 100:
                argument.score = min(
                    argument.score, argument.size * self.strategy.goal_term_percent // 10
                )
            self.favour(argument)

    def receive(self, clause: Clause) -> None:
        for literal in clause.literals:
            if literal.depth > self.max_depth or literal.size > self.max_size:
                self.complete = False
                return
        if self.shortest:
            clause.steps = clause.ancestors.bit_count() + 1
        self.keep(clause, clause)

    def keep(self, clause: Clause, origin: Clause | None = None) -> None:
        """Simplify a new clause, and queue what is left of it."""
        if not self.splitter.holds(clause):
            return
        kept = self.simplify(clause, self.eager)
        if kept is None:
            return
        if self.shortest:
            if kept.steps + len(kept.literals) >= self.bound:
                self.complete = False
                return
        elif self.settles(kept) or (self.split_made and self.split(kept)):
            return
        if origin is not None and self.ordered:
            kept.mother, kept.father = origin.first, origin.second
        self.bank.work += 4 + 4 * len(self.passive.kinds)
        self.passive.add(kept)

    def settles(self, clause: Clause) -> bool:
        """Deal with an empty clause."""
        if clause.literals:
            return False
        if clause.assumptions:
            self.splitter.refute(clause)
        else:
            self.empty = clause
        if self.empty is not None or self.splitter.solver.refutation is not None:
            self.status = REFUTED
        return True

    def split(self, clause: Clause) -> bool:
        if self.asks or not self.splitter.split(clause):
            return False
        if self.splitter.solver.refutation is not None:
            self.status = REFUTED
        return True

    def simplify(self, clause: Clause, thorough: bool) -> Clause | None:
        """The simplest form of a clause, or None if it is redundant."""
        subsumption = self.subsumption
        while True:
            simpler = self.normalise(clause)
            if simpler is clause:
                by = subsumption.by_units(clause)
                if by is None and thorough:
                    by = subsumption.by_longer(clause)
                if by is None:
                    return clause
                if subsumption.outcome == SUBSUMED:
                    self.splitter.retire(clause, by.assumptions)
                    return None
                simpler = simplified(clause, without(clause.literals, subsumption.outcome), CUT, by)
            if simpler is None or not self.replaces(simpler, clause):
                return None
            clause = simpler

    def replaces(self, simpler: Clause, clause: Clause) -> bool:
        """Retire a clause for a simpler one. False if that one is a tautology."""
        self.splitter.retire(clause, simpler.assumptions)
        self.bank.work += 15
        simpler.epoch = self.splitter.epoch
        if simpler.rule != CUT:
            literals = distinct_literals(simpler.literals)
            if literals is None:
                return False
            simpler.literals = literals
        return True

    def normalise(self, clause: Clause) -> Clause | None:
        """One step of arithmetic, reflexivity or rewriting; the clause itself if none applies."""
        if self.numbers.evaluates:
            worked = self.numbers.evaluate(clause)
            if worked is not clause:
                return worked
        if not self.ordered:
            return clause
        for i, literal in enumerate(clause.literals):
            if literal.head == UNEQUAL:
                t, x = literal.args[0], literal.args[1]
                if t.head < 0 and x.head >= 0:
                    t, x = x, t
                binds = x.head < 0 and (t.head < 0 or self.bind_eagerly or self.loading)
                binds = binds and t.size < 100 and not contains(t, x)
                if t is x or (binds and not self.numbers.must_wait(clause, x, t)):
                    rest = [self.bank.replace(one, x, t) for one in without(clause.literals, i)]
                    return simplified(clause, rest, REFLEXIVITY, None)
        return self.rewriter.rewrite(clause) if self.rewriter.heads else clause

    def activate(self, clause: Clause, unrestricted: bool = False) -> None:
        self.chosen += 1
        self.bank.work += 100
        clause.literals = specific_first(clause.literals)
        clause.measure()
        if self.ordered and not unrestricted:
            self.selector.select(clause)
            for victim, outcome in self.subsumption.victims(clause):
                if outcome == SUBSUMED:
                    self.splitter.retire(victim, clause.assumptions)
                else:
                    self.renew(
                        victim, simplified(victim, without(victim.literals, outcome), CUT, clause)
                    )
        else:
            clause.eligible = list(range(len(clause.literals)))
            clause.selected = True
        if self.strategy.conditions:
            self.note_conditions(clause, unrestricted)
        if self.asks:
            self.note_answer(clause)
        if self.numbers.is_stuck(clause):
            self.complete = False
        if self.lacks_distinctness and self.numbers.may_join(clause):
            self.lacks_distinctness = self.complete = False
            self.inputs += self.numbers.distinctness()
        if self.shortest and clause.steps:
            fresh = clause.steps - clause.ancestors.bit_count()
            clause.ancestors |= ((1 << fresh) - 1) << self.bits
            self.bits += fresh
        clause.state = ACTIVE
        self.splitter.watch(clause)
        self.subsumption.add(clause)
        self.rules.add(clause)
        if self.ordered and self.rules.equality:
            self.rewrite_active(clause)
            self.active.append(clause)

    def note_conditions(self, clause: Clause, is_axiom: bool) -> None:
        literals = clause.literals
        others = [i for i in clause.eligible if literals[i].head != EQUAL]
        if is_axiom and any(literals[i].head & 1 == 0 for i in others):
            clause.eligible = others
        elif len(others) < len(clause.eligible):
            self.complete = False

    def note_answer(self, clause: Clause) -> None:
        symbols, literals = self.signature.symbols, clause.literals
        clause.eligible = [
            i for i in clause.eligible if not symbols[literals[i].head >> 1].is_answer
        ]
        if not clause.eligible:
            self.answers.append(clause)

    def rewrite_active(self, given: Clause) -> None:
        rewriter = self.rewriter
        for rule in rewriter.add(given):
            self.bank.work += len(self.active) // 2
            symbols = rule.term.symbols
            dead = 0
            for clause in self.active:
                if clause.state != ACTIVE:
                    dead += 1
                elif symbols & ~clause.symbols == 0:
                    for literal in clause.literals:
                        if rewriter.reduces(rule, literal):
                            clause.state = NEW  # so that it does not rewrite itself
                            simpler = rewriter.rewrite(clause)
                            clause.state = ACTIVE
                            if simpler is not clause:
                                self.renew(clause, simpler)
                            break
            if 4 * dead > len(self.active):
                self.active = [clause for clause in self.active if clause.state == ACTIVE]

    def renew(self, clause: Clause, simpler: Clause) -> None:
        """An active clause gives way to a simpler one, which is taken up as new."""
        if self.replaces(simpler, clause):
            self.splitter.released.append(simpler)


def _is_orphan(clause: Clause) -> bool:
    """An inference from a clause that has since proved redundant is redundant too."""
    mother, father = clause.mother, clause.father
    return (mother is not None and mother.state >= FROZEN) or (
        father is not None and father.state >= FROZEN
    )


def _scores(symbols: list[Symbol], problem: Problem, strategy: Strategy) -> list[int]:
    scores = [strategy.goal_symbol_score if symbol.in_goal else 10 for symbol in symbols]
    if strategy.distance_score:
        distances = problem.relevance(strategy.tolerance).distances
        for symbol in symbols[1:]:
            scores[symbol.number] += strategy.distance_score * min(
                distances.get(symbol.name, _FAR), _FAR
            )
    scores[EQUAL] = 5
    return scores
