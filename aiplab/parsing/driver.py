"""A shift-reduce loop over Lark's tables, written to be compiled.

Trees take the shape that Lark gives them: `?rule` is replaced by an only child, `_rule` is
spliced into its parent, and anonymous and `_NAMED` terminals are dropped. Unlike Lark's, the
lexer has no context: the first terminal that matches wins, by priority and then by width.
"""

import re
from typing import Final, final

from aiplab.parsing.tables import load_tables

MAX_DEPTH: Final = 1000


@final
class Node:
    """A rule with its children, or a token with its text. `index` is its first token."""

    def __init__(self, kind: str, text: str, index: int, children: list["Node"]) -> None:
        self.kind = kind
        self.text = text
        self.index = index
        self.children = children
        self.depth = 0


_LEAF: Final[list[Node]] = []


class ParseError(Exception):
    """Token `index` is not one of the `expected` terminals; with none, it nests too deep."""

    def __init__(self, index: int, expected: list[str]) -> None:
        super().__init__(index, expected)
        self.index = index
        self.expected = expected


@final
class _Rule:
    def __init__(self, name: str, origin: int, inline: bool, keep: list[bool]) -> None:
        self.name = name
        self.origin = origin
        self.inline = inline
        self.keep = keep
        self.splice = name.startswith("_")


_SPLICE: Final = "_"
_DROPPED: Final = Node("", "", 0, _LEAF)


@final
class Grammar:
    """The lexer and parser of `grammars/NAME.lark`."""

    def __init__(self, name: str) -> None:
        tables = load_tables(name)
        self.symbols: list[str] = tables["symbols"]
        self.codes = {symbol: code for code, symbol in enumerate(self.symbols)}
        self.actions: list[list[int]] = tables["actions"]
        self.start: int = tables["start"]
        self.end: int = tables["end"]
        self.rules = [
            _Rule(r["name"], r["origin"], r["inline"], r["keep"]) for r in tables["rules"]
        ]
        terminals = [(t[0], t[1]) for t in tables["terminals"] if not t[2]]
        skip = "|".join([t[1] for t in tables["terminals"] if t[2]])
        tokens = "|".join([pattern for _, pattern in terminals])
        self.scanner = re.compile(f"(?:{skip})*+({tokens}|(?s:.)|\\Z)")
        self.classifier = re.compile("|".join([f"(?P<{n}>{pattern})" for n, pattern in terminals]))

    def scan(self, text: str) -> tuple[list[str], list[str]]:
        """The kinds and texts of the tokens. A stray character has the kind `STRAY`."""
        texts: list[str] = self.scanner.findall(text)
        while texts and not texts[-1]:
            texts.pop()
        known: dict[str, str] = {}
        kinds: list[str] = []
        for token in texts:
            kind = known.get(token)
            if kind is None:
                match = self.classifier.fullmatch(token)
                kind = known[token] = str(match.lastgroup) if match else "STRAY"
            kinds.append(kind)
        return kinds, texts

    def offsets(self, text: str) -> list[int]:
        """Where each token starts, then where the text ends. Kept apart: few callers need it."""
        return [match.start(1) for match in self.scanner.finditer(text)]

    def parse(self, kinds: list[str], texts: list[str], first: int, stop: int) -> Node:
        """The tree of tokens `first` up to `stop`. Raises `ParseError`."""
        actions = self.actions
        states = [self.start] * 64
        nodes = [_DROPPED] * 64
        top = 0
        for index in range(first, stop + 1):
            kind = kinds[index] if index < stop else "$END"
            code = self.codes.get(kind, -1)
            while True:
                row = actions[states[top]]
                action = row[code] if code >= 0 else 0
                if action == 0:
                    expected = [s for s, a in zip(self.symbols, row) if a and s.isupper()]  # noqa: B905
                    raise ParseError(index, expected)
                if top + 1 == len(states):
                    states.append(0)
                    nodes.append(_DROPPED)
                if action > 0:
                    top += 1
                    states[top] = action - 1
                    nodes[top] = Node(kind, texts[index], index, _LEAF)
                    break
                rule = self.rules[-action - 1]
                top -= len(rule.keep) - 1
                nodes[top] = _reduce(rule, nodes, top, index)
                states[top] = actions[states[top - 1]][rule.origin] - 1
                if index == stop and states[top] == self.end:
                    return nodes[top]
        raise ParseError(stop, ["$END"])


def _reduce(rule: _Rule, nodes: list[Node], base: int, lookahead: int) -> Node:
    count = len(rule.keep)
    if count == 1 and rule.inline and rule.keep[0] and nodes[base].kind is not _SPLICE:
        return nodes[base]
    children: list[Node] = []
    depth = 0
    for position in range(count):
        if not rule.keep[position]:
            continue
        child = nodes[base + position]
        if child.kind is not _SPLICE:
            children.append(child)
        elif children:
            children.extend(child.children)
        else:
            children = child.children  # taken over, so that long lists grow in linear time
        if child.depth > depth:
            depth = child.depth
    if rule.inline and len(children) == 1:
        return children[0]
    index = nodes[base].index if count else lookahead
    node = Node(_SPLICE if rule.splice else rule.name, "", index, children)
    node.depth = depth if rule.splice else depth + 1
    if node.depth > MAX_DEPTH:
        raise ParseError(index, [])
    return node


_grammars: Final[dict[str, Grammar]] = {}


def grammar(name: str) -> Grammar:
    """The grammar of that name, loaded once."""
    if name not in _grammars:
        _grammars[name] = Grammar(name)
    return _grammars[name]
