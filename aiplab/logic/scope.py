"""How far a quantifier reaches in a chain of operands and connectives.

It covers the next atom or bracket. If its variable occurs again, unbound, later in the chain, it
covers all the rest.
"""

from typing import Final

from aiplab.logic.syntax import unquote
from aiplab.parsing.driver import Node

# The connectives, from tightest to loosest.
LEVEL: Final = {"AND": 0, "OR": 1, "XOR": 1, "IMPLIES": 2, "IMPLIED": 2, "IFF": 3}


def prefixes_of(operand: Node) -> list[Node]:
    """The negations and quantifiers that open an operand, and last what they apply to."""
    nodes = [operand]
    while nodes[-1].kind == "negation" or nodes[-1].kind == "quantified":
        nodes.append(nodes[-1].children[-1])
    return nodes


def binders(node: Node) -> list[str]:
    return [name_of(child) for child in node.children if child.kind == "BOUND"]


def name_of(token: Node) -> str:
    if token.kind == "QUOTED":
        return unquote(token.text)
    return token.text if token.text.isascii() else token.text.replace("′", "'").replace("’", "'")


def _gather(operand: Node, later: set[str]) -> None:
    """Turn the names unbound after an operand into those unbound from that operand on."""
    if operand.kind == "NAME":
        later.add(name_of(operand))
    elif operand.kind == "bracket":
        for item in operand.children:
            inner: set[str] = set()
            _gather(item, inner)
            later.update(inner)
    else:
        for child in reversed(operand.children[1 if operand.kind == "application" else 0 :]):
            _gather(child, later)
        later.difference_update(binders(operand))


def first_wide(items: list[Node], bound: list[str]) -> tuple[int, int, bool]:
    """The first operand with a quantifier that reaches the end, how many of its prefixes do,
    and whether another reading would mean something else."""
    wide, depth = len(items), 0
    opening = [
        i
        for i in range(0, len(items) - 1, 2)
        if any(node.kind == "quantified" for node in prefixes_of(items[i]))
    ]
    later: set[str] = set()
    for i in range(len(items) - 1, opening[0] - 1 if opening else len(items), -2):
        prefixes = prefixes_of(items[i])
        for count in range(1, len(prefixes)):
            if any(n in later and n not in bound for n in binders(prefixes[count - 1])):
                wide, depth = i, count
        _gather(items[i], later)
    doubts = [_reads_two_ways(items, i, depth if i == wide else 0) for i in opening if i <= wide]
    return wide, depth, True in doubts


def _reads_two_ways(items: list[Node], i: int, wide_prefixes: int) -> bool:
    prefixes = prefixes_of(items[i])
    if prefixes[-1].kind == "bracket":
        return wide_prefixes > 0
    if wide_prefixes:
        # The scope could as well end before the last arrow, if no variable is used after it.
        arrows = [j for j in range(i + 1, len(items), 2) if LEVEL[items[j].kind] >= 2]
        after_arrow: set[str] = set()
        for j in range(len(items) - 1, arrows[-1] if arrows else len(items), -2):
            _gather(items[j], after_arrow)
        names = [name for node in prefixes[:wide_prefixes] for name in binders(node)]
        return len(arrows) > 0 and after_arrow.isdisjoint(names)
    kinds = [node.kind for node in prefixes]
    after = max([LEVEL[items[j].kind] for j in range(i + 1, len(items), 2)])
    return (
        "negation" in kinds[: kinds.index("quantified")]
        or after >= 2
        or any(items[j].kind == "XOR" for j in range(i + 1, len(items), 2))
        or (i > 0 and LEVEL[items[i - 1].kind] < after)
    )
