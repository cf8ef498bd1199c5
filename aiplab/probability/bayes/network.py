"""A Bayesian network: P(x₁, …, xₙ) = Π P(xᵢ | parents(xᵢ)).

>>> net = BayesNet([Variable("Rain", ["yes", "no"], [], [0.2, 0.8]),
...                 Variable("Wet", ["yes", "no"], ["Rain"], [[0.9, 0.1], [0.1, 0.9]])])
>>> round(net.query("Rain", {"Wet": "yes"})["yes"], 4)
0.6923
"""

import graphlib
import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from aiplab.errors import InputError, Place
from aiplab.files import read_text, write_atomic
from aiplab.probability.bayes import elimination
from aiplab.probability.bayes.planning import Layout, TooLarge
from aiplab.probability.bayes.separation import active_trail
from aiplab.probability.distributions import Floats, Ints, as_floats, checked
from aiplab.probability.names import Names

if TYPE_CHECKING:
    from aiplab.probability.bayes.sampling import Estimate

MAX_VARIABLES = 50_000
MAX_PARENTS = 24
_SHARED_COST = 1e7  # above this, see whether a pruned query for each marginal costs less

Evidence = Mapping[str, Any]
Locate = Callable[[str, int | None], Place | None]  # from a variable, and perhaps a row number


class Variable(NamedTuple):
    """`table` has an axis for each parent and a last one for the states, or is a list of rows."""

    name: str
    states: Sequence[str]
    parents: Sequence[str]
    table: ArrayLike


class Explanation(NamedTuple):
    states: dict[str, str]  # of the unobserved variables
    log_joint: float  # ln P(states, evidence)
    log_posterior: float  # ln P(states | evidence)

    @property
    def probability(self) -> float:
        return math.exp(self.log_posterior)


def row_name(variable: str, parents: Sequence[str], states: Sequence[str]) -> str:
    given = ", ".join(f"{parent}={state}" for parent, state in zip(parents, states, strict=True))
    return f"P({variable} | {given})" if given else f"P({variable})"


class BayesNet:
    """Variables are numbered in the order given. Their `parents` and `tables` go by number."""

    def __init__(
        self,
        variables: Iterable[tuple[str, Sequence[str], Sequence[str], ArrayLike]],
        name: str = "",
        locate: Locate = lambda *_: None,
    ) -> None:
        given = [Variable(*each) for each in variables]
        if len(given) > MAX_VARIABLES:
            raise InputError(f"a network can have at most {MAX_VARIABLES:,} variables")
        self.name = name
        self.names = Names((v.name for v in given), "a variable of the network")
        self.variables = self.names.all
        self.states = [Names(v.states, f"a state of {v.name}") for v in given]
        self.parents = [tuple(map(self.names.code, v.parents)) for v in given]
        try:
            self.order = list(
                graphlib.TopologicalSorter(dict(enumerate(self.parents))).static_order()
            )
        except graphlib.CycleError as error:
            cycle = [self.variables[v] for v in error.args[1]]
            cause = f"the arrows form a cycle: {' → '.join(cycle)}"
            raise InputError(cause, locate(cycle[0], None), "Remove one of them.") from None
        self.tables = [self._table(v, each.table, locate) for v, each in enumerate(given)]

    def _table(self, v: int, values: ArrayLike, locate: Locate) -> Floats:
        name, parents = self.variables[v], self.parents[v]
        if len(set(parents)) < len(parents) or len(parents) > MAX_PARENTS:
            cause = f"the parents of {name} must all differ, and be at most {MAX_PARENTS}"
            raise InputError(cause, locate(name, None))
        shape = tuple(len(self.states[u]) for u in (*parents, v))
        table = as_floats(values, f"the table of {name}")
        if table.shape not in (shape, (math.prod(shape[:-1]), shape[-1])):
            cause = f"the table of {name} needs {math.prod(shape[:-1])} rows of {shape[-1]} numbers"
            raise InputError(cause, locate(name, None))

        def describe(row: int) -> tuple[str, Place | None]:
            states = next(itertools.islice(self.rows(v), row, None))
            title = row_name(name, [self.variables[u] for u in parents], states)
            return f"the row {title}", locate(name, row)

        return checked(table.reshape(shape), describe)

    @classmethod
    def load(cls, path: str | Path) -> "BayesNet":
        """Read a `.bif` file, or a TOML one."""
        suffix = Path(path).suffix.lower()
        return cls.parse(read_text(path), "bif" if suffix == ".bif" else "toml", str(path))

    @classmethod
    def parse(cls, text: str, form: str = "toml", file: str = "<network>") -> "BayesNet":
        from aiplab.probability.bayes import bif, toml_form

        return bif.parse(text, file) if _form(form) == "bif" else toml_form.parse(text, file)

    def text(self, form: str = "toml") -> str:
        from aiplab.probability.bayes import bif, toml_form

        return bif.write(self) if _form(form) == "bif" else toml_form.write(self)

    def save(self, path: str | Path) -> Path:
        return write_atomic(path, self.text(Path(path).suffix.removeprefix(".")))

    def rows(self, v: int) -> Iterable[tuple[str, ...]]:
        """The parents' states in each row of a table."""
        return itertools.product(*(self.states[u].all for u in self.parents[v]))

    @property
    def free_parameters(self) -> int:
        return sum(table.size - table.size // table.shape[-1] for table in self.tables)

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parents]
        for v, parents in enumerate(self.parents):
            for parent in parents:
                children[parent].append(v)
        return children

    @cached_property
    def layout(self) -> Layout:
        return Layout([(*parents, v) for v, parents in enumerate(self.parents)], self.tables)

    def observe(self, evidence: Evidence | None) -> Ints:
        """The observed state of each variable, or −1."""
        observed = self.layout.unobserved.copy()
        for name, state in _as_dict(evidence).items():
            v = self.names.code(name)
            code = self.states[v].code(str(state))
            if observed[v] not in (-1, code):
                raise InputError(f"the evidence gives {self.variables[v]} two states")
            observed[v] = code
        return observed

    def targets(self, variables: str | Iterable[str]) -> list[int]:
        if isinstance(variables, str | int):
            return [self.names.code(variables)]
        codes = list(map(self.names.code, variables))
        if not 0 < len(codes) == len(set(codes)) <= 32:
            raise InputError("a query asks about 1 to 32 variables, and names each once")
        return codes

    @overload
    def query(self, variables: str, evidence: Evidence | None = None) -> dict[str, float]: ...
    @overload
    def query(
        self, variables: list[str] | tuple[str, ...], evidence: Evidence | None = None
    ) -> dict[tuple[str, ...], float]: ...
    def query(self, variables: Any, evidence: Evidence | None = None) -> dict[Any, float]:
        """P(variable | evidence) by state or, for a list of variables, by tuple of states."""
        targets = self.targets(variables)
        table = self.posterior(targets, self.observe(evidence)).tolist()
        if isinstance(variables, str | int):
            return dict(zip(self.states[targets[0]].all, table, strict=True))
        keys = itertools.product(*(self.states[v].all for v in targets))
        return dict(zip(keys, table, strict=True))

    def posterior(self, targets: Sequence[int], observed: Ints) -> Floats:
        """`query` by number: the targets' joint distribution, flat, the last varying fastest."""
        layout, free = self.layout, [v for v in targets if observed[v] < 0]
        if len(free) == len(targets):
            return elimination.posterior(layout, layout.plan(observed, free))[0]
        layout.check_size(targets)
        table = np.zeros([layout.shape[v] for v in targets])
        index = tuple(slice(None) if v in free else observed[v] for v in targets)
        table[index] = self.posterior(free, observed).reshape([layout.shape[v] for v in free])
        return table.ravel()

    def trace(self, targets: Sequence[int], observed: Ints) -> elimination.Elimination:
        """The factors on the way to a posterior."""
        plan = self.layout.plan(observed, [v for v in targets if observed[v] < 0])
        return elimination.eliminate(self.layout, plan)

    def marginals(self, evidence: Evidence | None = None) -> dict[str, dict[str, float]]:
        """The posterior of every variable."""
        observed = self.observe(evidence)
        found = self._marginals(observed)
        return {
            name: dict(zip(states.all, table.tolist(), strict=True))
            for v, (name, states) in enumerate(zip(self.variables, self.states, strict=True))
            for table in [found[v] if v in found else 1.0 * (np.arange(len(states)) == observed[v])]
        }

    def _marginals(self, observed: Ints) -> dict[int, Floats]:
        layout = self.layout
        try:
            shared = layout.plan(observed, [], prune=False)
        except TooLarge:
            shared = None
        if shared and shared.cost < _SHARED_COST:
            return elimination.marginals(layout, shared)
        plans = {v: layout.plan(observed, [v]) for v in np.flatnonzero(observed < 0).tolist()}
        # The two passes in logarithms cost about ten times as much for each entry.
        if shared and 10 * shared.cost < sum(plan.cost for plan in plans.values()):
            return elimination.marginals(layout, shared)
        return {v: elimination.posterior(layout, plan)[0] for v, plan in plans.items()}

    def log_probability(self, evidence: Evidence) -> float:
        """ln P(evidence), which is −∞ if it is impossible."""
        try:
            plan = self.layout.plan(self.observe(evidence), [])
            return min(elimination.posterior(self.layout, plan)[1], 0.0)
        except elimination.ImpossibleEvidence:
            return -math.inf

    def probability(self, event: Evidence, evidence: Evidence | None = None) -> float:
        """P(event | evidence), where both give states to variables."""
        wanted, observed = self.observe(event), self.observe(evidence)
        given = self.log_probability(_as_dict(evidence))
        if given == -math.inf:
            raise elimination.ImpossibleEvidence
        if ((wanted != observed) & (wanted >= 0) & (observed >= 0)).any():
            return 0.0
        return min(
            math.exp(self.log_probability(_as_dict(evidence) | _as_dict(event)) - given), 1.0
        )

    def explain(self, evidence: Evidence | None = None) -> Explanation:
        """The most probable states of all the unobserved variables, taken together."""
        plan = self.layout.plan(self.observe(evidence), [], prune=False)
        best, log_joint = elimination.most_probable(self.layout, plan)
        seen = set(map(self.names.code, _as_dict(evidence)))
        states = {
            name: self.states[v].all[best[v]]
            for v, name in enumerate(self.variables)
            if v not in seen
        }
        log_posterior = min(log_joint - self.log_probability(_as_dict(evidence)), 0.0)
        return Explanation(states, log_joint, log_posterior)

    def sample(self, count: int, seed: int = 0) -> Ints:
        """Draws from the prior: a row for each, with the code of every variable's state."""
        from aiplab.probability.bayes.sampling import prior_samples

        return prior_samples(self, count, seed)

    def estimate(
        self,
        variables: str | Sequence[str],
        evidence: Evidence | None = None,
        method: str = "weighting",
        samples: int = 10_000,
        seed: int = 0,
    ) -> "Estimate":
        """A posterior by `rejection`, likelihood `weighting` or `gibbs`, with standard errors."""
        from aiplab.probability.bayes.sampling import estimate

        return estimate(self, self.targets(variables), _as_dict(evidence), method, samples, seed)

    def active_trail(self, x: str, y: str, given: Iterable[str] = ()) -> list[str] | None:
        """A shortest trail by which x can tell us about y, or None if there is none."""
        ends = self.names.code(x), self.names.code(y)
        known = set(map(self.names.code, [given] if isinstance(given, str) else given))
        if ends[0] == ends[1] or known.intersection(ends):
            raise InputError("the two variables must differ, and neither can be given")
        trail = active_trail(self.parents, self.children, *ends, known)
        return None if trail is None else [self.variables[v] for v in trail]

    def d_separated(self, x: str, y: str, given: Iterable[str] = ()) -> bool:
        return self.active_trail(x, y, given) is None


def _as_dict(evidence: Evidence | None) -> dict[str, Any]:
    if evidence is not None and not hasattr(evidence, "keys"):
        raise InputError('evidence maps variables to states, as in {"Smoke": "yes"}')
    return {} if evidence is None else dict(evidence)


def _form(name: str) -> str:
    if name.lower() not in ("toml", "bif"):
        raise InputError("a network is kept as .toml or as .bif")
    return name.lower()
