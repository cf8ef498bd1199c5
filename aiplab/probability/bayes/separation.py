"""d-separation: whether the graph alone makes two variables independent, given others.

A trail is blocked at a given variable in a chain (→ Z →) or a fork (← Z →), and at a collider
(→ Z ←) unless that or one of its descendants is given.
"""

from collections import deque
from collections.abc import Iterable, Sequence

Links = Sequence[Sequence[int]]


def ancestors(parents: Links, variables: Iterable[int]) -> set[int]:
    """The variables, and all that lead to them."""
    found, waiting = set(), list(variables)
    while waiting:
        if (v := waiting.pop()) not in found:
            found.add(v)
            waiting += parents[v]
    return found


def active_trail(
    parents: Links, children: Links, x: int, y: int, given: set[int]
) -> list[int] | None:
    """A shortest trail from x to y that is not blocked."""
    opened = ancestors(parents, given)
    start = (x, False)  # a variable, and whether the trail came to it from a parent
    origins: dict[tuple[int, bool], tuple[int, bool]] = {start: start}
    queue = deque([start])
    while queue:
        v, from_parent = here = queue.popleft()
        if v == y:
            trail = [y]
            while here != start:
                here = origins[here]
                trail.append(here[0])
            return trail[::-1]
        onward = [] if v in given else [(child, True) for child in children[v]]
        if v in opened if from_parent else v not in given:
            onward += [(parent, False) for parent in parents[v]]
        for there in onward:
            if there not in origins:
                origins[there] = here
                queue.append(there)
    return None
