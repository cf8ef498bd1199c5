"""Share a schedule among processes. The parent checks whatever the others find."""

import os
import signal
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from typing import Any, NoReturn

from aiplab.clock import pulse
from aiplab.logic.model import Model, Table
from aiplab.logic.proof import Case, Line, Proof
from aiplab.prover.problem import Problem
from aiplab.prover.schedule import Finding, Schedule, checked


class Team:
    """Forks once; after that, each process works on its own part of what is left of the plan."""

    def __init__(self, schedule: Schedule, jobs: int) -> None:
        self.schedule = schedule
        self.workers: dict[Connection, int] = {}
        plan = schedule.plan
        left = [entry for entry in plan if entry[0] not in schedule.finished]
        strategies = list(dict.fromkeys(strategy for strategy, _ in left))
        jobs = min(jobs, len(strategies))
        loads = [0] * jobs
        owners = {}
        for strategy in strategies:
            owners[strategy] = loads.index(min(loads))
            loads[owners[strategy]] += sum(budget for other, budget in left if other == strategy)
        schedule.max_memory //= max(jobs, 1)
        parent, share = os.getpid(), 0
        for job in range(1, jobs):
            receiver, sender = Pipe(duplex=False)
            try:
                pid = os.fork()
            except OSError:
                break
            if pid == 0:
                receiver.close()
                schedule.finished.update(one for one in strategies if owners[one] != job)
                _work(schedule, sender, parent)
            sender.close()
            self.workers[receiver] = pid
            share = job
        for strategy in strategies:
            if 0 < owners[strategy] <= share:
                schedule.finish(strategy)

    def poll(self) -> Finding | None:
        for receiver in wait(list(self.workers), 0.02 if self.schedule.exhausted else 0):
            pulse()
            assert isinstance(receiver, Connection)
            try:
                message = receiver.recv()
            except EOFError:
                self.dismiss(receiver)
            else:
                return checked(self.schedule.problem, _unpack(self.schedule.problem, message))
        pulse()
        return None

    def dismiss(self, receiver: Connection) -> None:
        pid = self.workers.pop(receiver)
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        receiver.close()

    def close(self) -> None:
        for receiver in list(self.workers):
            self.dismiss(receiver)


def _work(schedule: Schedule, sender: Connection, parent: int) -> NoReturn:
    try:
        while not schedule.exhausted and os.getppid() == parent:
            finding = schedule.advance()
            if finding is not None:
                sender.send(_pack(finding))
                break
    finally:
        os._exit(0)


def _pack(finding: Finding) -> Any:
    proof, model = finding
    if model is not None:
        tables = [
            {symbol: (table.sizes, table.values) for symbol, table in group.items()}
            for group in (model.functions, model.predicates)
        ]
        return [], (model.size, *tables)
    lines = [
        (
            (line.id, line.rule, line.clause, [parent.id for parent in line.parents]),
            (line.renaming, line.unifier, line.marked, line.replaced),
            line.case and (line.case.name, line.case.clause, line.case.witnesses),
        )
        for line in (proof.premises + proof.steps if proof else [])
    ]
    return lines, None


def _unpack(problem: Problem, message: Any) -> Finding:
    packed, model = message
    if model:
        size, *groups = model
        functions, predicates = ({key: Table(*table) for key, table in g.items()} for g in groups)
        return Finding(model=Model(size, functions, predicates))
    if not packed:
        return Finding()
    lines = {line.id: line for line in problem.lines}
    cases: dict[str, Case] = {}
    for (name, rule, clause, parents), details, case in packed:
        if name not in lines:
            line = lines[name] = Line(rule, clause, tuple(lines[parent] for parent in parents))
            line.renaming, line.unifier, line.marked, line.replaced = details
            line.case = cases.setdefault(case[0], Case(*case)) if case else None
    return Finding(Proof(lines[name], problem.next_number))
