"""Reading and writing the Bayesian Interchange Format. The grammar is `grammars/bif.lark`."""

import re

from aiplab.errors import InputError, Place
from aiplab.parsing.driver import Node, ParseError, grammar
from aiplab.probability.bayes.drafts import Draft, DraftTable
from aiplab.probability.bayes.network import BayesNet
from aiplab.probability.names import Names

_TERMINALS = {
    "LBRACE": "{", "RBRACE": "}", "LPAR": "(", "RPAR": ")", "LSQB": "[", "RSQB": "]",
    "SEMICOLON": ";", "VBAR": "|", "ROW": "a row", "QUOTED": "a name", "WORD": "a name or number",
}  # fmt: skip
_BARE = re.compile(r'(?!(?i:property)$)(?:[^\s,;|(){}\[\]"/]|/(?![/*]))+')


def parse(text: str, file: str) -> BayesNet:
    return _Reader(text, file).network()


class _Reader:
    """A spot is the index of a token."""

    def __init__(self, text: str, file: str) -> None:
        self.text = text
        self.file = file
        self.grammar = grammar("bif")

    def place(self, token: int) -> Place:
        offset = min(self.grammar.offsets(self.text)[token], len(self.text.rstrip()))
        return Place.at(self.file, self.text, offset)

    def blocks(self) -> list[Node]:
        kinds, texts = self.grammar.scan(self.text)
        try:
            return self.grammar.parse(kinds, texts, 0, len(kinds)).children
        except ParseError as error:
            found = repr(texts[error.index][:30]) if error.index < len(texts) else "the end"
            kinds = error.expected
            if "QUOTED" in kinds:  # then keywords are only names
                kinds = [kind for kind in kinds if kind[0] != "_" and kind != "WORD"]
            names = [_TERMINALS.get(kind, kind[1:].lower()) for kind in kinds]
            cause = f"not valid BIF: found {found}, but expected {' or '.join(names)}"
            raise InputError(cause, self.place(error.index)) from None

    def network(self) -> BayesNet:
        blocks = self.blocks()
        declared: dict[str, Node] = {}
        for block in blocks:
            if block.kind == "variable":
                name = _name(block.children[0])
                if declared.setdefault(name, block) is not block:
                    raise InputError(f"{name} is declared twice", self.place(block.index + 1))
        if not declared:
            raise InputError("this file declares no variables", Place(self.file))
        draft = Draft({name: self.states(name, b) for name, b in declared.items()}, self.place)
        title = ""
        for block in blocks:
            if block.kind == "network":
                title = " ".join(map(_name, block.children))
            elif block.kind == "probability":
                family = [draft.variable(_name(n), n.index) for n in block.children[0].children]
                table = draft.table(family[0], family[1:], block.index)
                for entry in block.children[1:]:
                    self.fill(table, entry)
        for name in declared:
            if name not in draft.tables:
                place = self.place(declared[name].index + 1)
                raise InputError(f"{name} has no probability block", place)
        return draft.network("" if title == "unknown" else title)

    def states(self, name: str, block: Node) -> Names:
        _, kind, count, listing = block.children
        if kind.text.lower() != "discrete":
            raise InputError("only discrete variables can be read", self.place(kind.index))
        try:
            Names([name], "a variable")
            states = Names(map(_name, listing.children), f"a state of {name}")
        except InputError as error:
            raise InputError(error.cause, self.place(listing.index)) from None
        if count.text != str(len(states)):
            cause = f"{name} is said to have {count.text} states, but lists {len(states)}"
            raise InputError(cause, self.place(count.index), "Quote a name that has a space in it.")
        return states

    def fill(self, table: DraftTable[int], entry: Node) -> None:
        if entry.kind == "ROW":
            labels, words = entry.text[1:-1].replace(",", " ").split(")")
            table.add(labels.split(), self.numbers(words.split(), entry), entry.index)
            return
        numbers = self.numbers([word.text for word in entry.children[-1].children], entry)
        if entry.kind == "row":
            table.add(list(map(_name, entry.children[:-1])), numbers, entry.index)
        elif entry.kind == "default":
            table.put(-1, numbers, entry.index)
        elif len(numbers) != (size := table.height * len(table.states)):
            cause = f"the table of {table.name} needs {size} numbers, but has {len(numbers)}"
            raise InputError(cause, self.place(entry.index))
        else:  # the variable's own state changes slowest, and its last parent's fastest
            for row in range(table.height):
                table.put(row, numbers[row :: table.height], entry.index)

    def numbers(self, words: list[str], entry: Node) -> list[float]:
        numbers: list[float] = []
        try:
            numbers.extend(map(float, words))
        except ValueError:
            cause = f"{words[len(numbers)][:40]!r} is not a number"
            raise InputError(cause, self.place(entry.index)) from None
        return numbers


def _name(node: Node) -> str:
    return node.children[0].text if node.kind == "keyword" else node.text.strip('"')


def _quoted(name: str) -> str:
    if '"' in name or not name.isprintable():
        raise InputError(f"BIF cannot hold the name {name!r}", fix="Save the network as TOML.")
    return name if _BARE.fullmatch(name) else f'"{name}"'


def write(net: BayesNet) -> str:
    names = list(map(_quoted, net.variables))
    lines = [f"network {_quoted(net.name or 'unknown')} {{", "}"]
    for name, states in zip(names, net.states, strict=True):
        listing = ", ".join(map(_quoted, states.all))
        lines += [f"variable {name} {{", f"  type discrete [ {len(states)} ] {{ {listing} }};", "}"]
    for v, table in enumerate(net.tables):
        given = ", ".join(names[parent] for parent in net.parents[v])
        lines.append(f"probability ( {names[v]}{' | ' * bool(given)}{given} ) {{")
        for labels, row in zip(net.rows(v), table.reshape(-1, table.shape[-1]), strict=True):
            head = f"({', '.join(map(_quoted, labels))})" if labels else "table"
            lines.append(f"  {head} {', '.join(map(repr, row.tolist()))};")
        lines.append("}")
    return "\n".join(lines) + "\n"
