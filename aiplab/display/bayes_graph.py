"""A network's graph, in the terminal and as dot.

In the terminal each variable has a row, and a lane that runs down to its last child.
"""

import sys
from collections.abc import Sequence

from aiplab.display import escape
from aiplab.display.console import shows_unicode
from aiplab.probability.bayes.network import BayesNet

_MAX_LANES = 20
# By whether the lane goes on down, and whether the row's line goes on to the left and the right.
_JUNCTIONS = {
    (True, False, True): "├", (True, True, False): "┤", (True, True, True): "┼",
    (False, False, True): "└", (False, True, False): "┘", (False, True, True): "┴",
}  # fmt: skip
_ASCII = str.maketrans("├┤┼└┘┴│─→←●", "++++++|-><o")


def show_graph(net: BayesNet) -> None:
    order = _compact_order(net)
    pictures = _draw(net, order) or [""] * len(order)
    width = max(map(len, pictures))
    for v, picture in zip(order, pictures, strict=True):
        parents = ", ".join(net.variables[u] for u in net.parents[v])
        picture = picture if shows_unicode(sys.stdout) else picture.translate(_ASCII)
        print(f"  {picture:{width}}{net.variables[v]}{' ← ' * bool(parents)}{parents}")


def _compact_order(net: BayesNet) -> list[int]:
    """Parents first, and each as late as it can be, which keeps lanes short."""
    placed: dict[int, None] = {}
    stack = [v for v in reversed(range(len(net.variables))) if not net.children[v]]
    while stack:
        if waiting := [u for u in reversed(net.parents[stack[-1]]) if u not in placed]:
            stack += waiting
        else:
            placed[stack.pop()] = None
    return list(placed)


def _draw(net: BayesNet, order: Sequence[int]) -> list[str] | None:
    """A row of the picture for each variable, or None if it would be too wide."""
    lanes: dict[int, int] = {}
    waiting = [len(children) for children in net.children]
    rows = []
    for v in order:
        own = min(set(range(len(lanes) + 1)) - set(lanes.values()))
        if own >= _MAX_LANES:
            return None
        joined = [own, *(lanes[u] for u in net.parents[v])]
        left, right = min(joined), max(joined)
        cells = [" "] * (2 * max([own, *lanes.values()]) + 3)
        cells[2 * left : 2 * right] = "─" * (2 * (right - left))
        for lane in lanes.values():
            cells[2 * lane] = "│"
        for u in net.parents[v]:
            waiting[u] -= 1
            lane = lanes[u] if waiting[u] else lanes.pop(u)
            cells[2 * lane] = _JUNCTIONS[waiting[u] > 0, lane > left, lane < right]
        cells[2 * own] = "●"
        if left < own:
            cells[2 * own - 1] = "→"
        if right > own:
            cells[2 * own + 1] = "←"
        if waiting[v]:
            lanes[v] = own
        rows.append("".join(cells))
    return rows


def dot(net: BayesNet) -> str:
    names = list(map(escape.dot, net.variables))
    lines = [f"digraph {escape.dot(net.name or 'network')} {{", *(f"  {name};" for name in names)]
    lines += [f"  {names[u]} -> {names[v]};" for v, each in enumerate(net.parents) for u in each]
    return "\n".join([*lines, "}"]) + "\n"


def show_separation(
    net: BayesNet, x: str, y: str, given: Sequence[str], trail: Sequence[str] | None
) -> None:
    condition = f" given {', '.join(given)}" if given else ""
    if trail is None:
        print(f"Yes: {x} and {y} are d-separated{condition}, and so independent.")
        return
    text = trail[0]
    for previous, name in zip(trail, trail[1:], strict=False):  # noqa: RUF007
        down = net.names.code(previous) in net.parents[net.names.code(name)]
        text += f" {'→' if down else '←'} {name}"
    print(f"No: {x} and {y} are not d-separated{condition}.\nThis trail is open: {text}")
