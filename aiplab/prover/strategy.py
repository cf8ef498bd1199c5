"""A strategy is a record: all that tells one search from another."""

from typing import NamedTuple


class Strategy(NamedTuple):
    # The calculus. Unordered, it is plain resolution and paramodulation with subsumption.
    ordered: bool = True
    # Set of support: no inferences among the axioms. Incomplete as it is used here.
    support: bool = False
    # Every inference has an input clause as a parent. Incomplete.
    input_only: bool = False
    # An axiom's s = t beside a head is just the condition s ≠ t, until the goal calls that head.
    conditions: bool = False

    # The term ordering: "kbo" or "lpo". See `ordering.py` for the choices.
    ordering: str = "kbo"
    precedence: str = "rare"
    weights: str = "one"
    # Symbols of the goal come above (1) or below (-1) the others.
    goal_rank: int = 0
    # Atoms compare by their predicates first.
    predicates_first: bool = False
    # See `selection.py`.
    selection: str = "specific"

    # The clause queues, and how many turns each gets. See `passive.py`.
    queues: tuple[tuple[str, int], ...] = (("age", 1), ("score", 4))
    # A clause's score adds up its symbols, at 10 each unless set here.
    variable_score: int = 10
    goal_symbol_score: int = 5
    # Added for each step of relevance between a symbol and the goal.
    distance_score: int = 0
    # An input counts as this many inferences deep for each such step.
    distance_level: int = 0
    # Added for each literal, for each case that it assumes, and for each inference deep it is.
    literal_score: int = 0
    case_score: int = 0
    level_score: int = 0
    # Percentages: for a ground term of the goal, a positive literal, and a clause that does not
    # descend from the goal.
    goal_term_percent: int = 100
    positive_percent: int = 100
    axiom_percent: int = 100

    # Try subsumption as soon as a clause is made, not only when it is chosen.
    eager: bool = False
    # Split clauses into cases: "never", when "chosen" or when "made".
    split: str = "never"
    # Split clauses with one positive part too.
    split_horn: bool = True
    # Which case to assume first: the "first" one, the "smallest", or a "negative" one.
    case_order: str = "first"
    # Turn x ≠ t ∨ C into C{x=t} in derived clauses too. Incomplete.
    bind_eagerly: bool = False

    # Put the objects that the KB lists in for the variables. See `domain.py`.
    ground: bool = False

    # Keep only axioms this many SInE steps from the goal; 0 keeps all. Incomplete.
    relevance: int = 0
    # How much commoner than an axiom's rarest symbol its trigger may be, in percent.
    tolerance: int = 150


# A* on the number of steps, so the first proof is a shortest one.
CLASSROOM = Strategy(ordered=False, queues=(("steps", 1),))
# SLD resolution with subsumption: each step resolves one literal of a descendant of the goal.
BACKWARD = Strategy(
    support=True, conditions=True, selection="bound", queues=(("age", 1), ("size", 2))
)
