"""Read TPTP problems in the FOF and CNF dialects, with their includes."""

import os
from pathlib import Path
from typing import Final, final

from aiplab.clock import pulse
from aiplab.errors import InputError
from aiplab.files import read_text
from aiplab.logic.source import MAX_DISTINCT, Reading, Source, Statement, Use
from aiplab.logic.syntax import (
    AND,
    EXISTS,
    FORALL,
    IFF,
    IMPLIES,
    OR,
    XOR,
    Atom,
    Compound,
    Formula,
    Not,
    Term,
    Truth,
    all_distinct,
    equation,
    is_integer,
    join,
    quantify,
    unquote,
    variable,
)
from aiplab.parsing.driver import MAX_DEPTH, Node, ParseError

SUFFIXES: Final = (".p", ".ax", ".tptp")
MAX_INCLUDE_DEPTH: Final = 50

_ASSUMED: Final = {
    "axiom", "hypothesis", "definition", "assumption", "lemma", "theorem", "corollary", "plain",
    "negated_conjecture",
}  # fmt: skip
_TYPED: Final = {"tff", "thf", "tcf", "tpi"}
_SPELT: Final = {
    "LPAR": "(", "RPAR": ")", "LSQB": "[", "RSQB": "]", "COMMA": ",", "DOT": ".", "COLON": ":",
}  # fmt: skip


def read_tptp(text: str, file: str = "<text>") -> Reading:
    """Conjectures become goals; every other formula is assumed."""
    reader = _Reader()
    for statement in reader.read(Source(file, text, "tptp")):
        is_goal = statement.role == "conjecture"
        (reader.reading.goals if is_goal else reader.reading.statements).append(statement)
    return reader.reading


def find_include(name: str, includer: Path) -> Path | None:
    # A library keeps Axioms/ beside Problems/, one or two folders above a problem.
    folder = includer.parent
    for root in [folder, Path(os.environ.get("TPTP", folder)), *includer.parents[1:3]]:
        if os.path.isfile(root / name):
            return root / name
    return None


@final
class _Reader:
    def __init__(self) -> None:
        self.reading = Reading()
        self.open_files: list[Path] = []
        self.included: dict[Path, list[Statement]] = {}

    def read(self, source: Source) -> list[Statement]:
        self.open_files.append(Path(source.file).resolve())
        builder = _Builder(source, self.reading.symbols)
        statements: list[Statement] = []
        kinds = source.kinds
        first = 0
        while first < len(kinds):
            pulse()
            stop = first + 1
            while stop < len(kinds) and kinds[stop - 1] != "DOT":
                stop += 1
            entry = _parse(source, first, stop)
            if entry.kind == "include":
                statements.extend(self.include(source, entry))
            else:
                statements.append(builder.statement(entry, stop - 1))
            first = stop
        self.open_files.pop()
        return list(dict.fromkeys(statements))

    def include(self, source: Source, entry: Node) -> list[Statement]:
        quoted = entry.children[1]
        name = quoted.text.strip("'")
        found = find_include(name, self.open_files[-1])
        if found is None:
            fix = "Put it beside this file, or set $TPTP to the library's folder."
            raise source.error(quoted.index, f"cannot find the included file {name}", fix)
        path = found.resolve()
        if path in self.open_files:
            cycle = [file.name for file in self.open_files[self.open_files.index(path) :]]
            cause = f"the includes form a cycle: {' → '.join([*cycle, path.name])}"
            raise source.error(quoted.index, cause, "Remove one of them.")
        if len(self.open_files) > MAX_INCLUDE_DEPTH:
            raise source.error(quoted.index, f"includes nest deeper than {MAX_INCLUDE_DEPTH} files")
        if path not in self.included:
            self.included[path] = self.read(Source(str(path), read_text(path), "tptp"))
        statements = self.included[path]
        if source.kinds[quoted.index + 1] != "COMMA":
            return statements
        labels = {statement.label for statement in statements}
        for wanted in entry.children[2:]:
            if _name(wanted) not in labels:
                raise source.error(wanted.index, f"{name} has no formula named {wanted.text}")
        chosen = {_name(wanted) for wanted in entry.children[2:]}
        return [statement for statement in statements if statement.label in chosen]


def _parse(source: Source, first: int, stop: int) -> Node:
    word = source.texts[first]
    if word in _TYPED:
        fix = "aiplab reads the untyped dialects, fof and cnf."
        raise source.error(first, f"{word} is a typed dialect of TPTP, which is not supported", fix)
    if word not in ("fof", "cnf", "include"):
        raise source.error(first, f"expected fof, cnf or include, but found {word}")
    try:
        entry = source.grammar.parse(source.kinds, source.texts, first, stop)
    except ParseError as error:
        raise _explain(source, error.index, stop, error.expected) from None
    if (entry.kind == "include") != (word == "include"):
        raise source.error(first, "expected fof(name, role, formula). or include('file').")
    return entry


def _explain(source: Source, token: int, stop: int, expected: list[str]) -> InputError:
    if not expected:
        return source.too_deep(token)
    if token == stop:
        return source.error(token - 1, "this entry is not finished", "An entry ends with ).")
    text = source.texts[token]
    fix = f"Expected {' or '.join([_SPELT.get(kind, kind.lower()) for kind in expected])}."
    if source.kinds[token] in ("BINARY", "AMPERSAND", "VBAR") and "RPAR" in expected:
        fix = "TPTP needs brackets where different connectives meet."
    elif "VARIABLE" in expected and "WORD" in expected:
        fix = "Expected a formula or a term."
    return source.error(token, f"unexpected {text if text.isprintable() else ascii(text)}", fix)


def _name(token: Node) -> str:
    return unquote(token.text) if token.kind == "QUOTED" else token.text


@final
class _Builder:
    def __init__(self, source: Source, symbols: dict[str, Use]) -> None:
        self.source = source
        self.symbols = symbols
        self.leaves: dict[str, Term] = {}
        self.bound: list[str] = []
        self.free: dict[str, int] = {}

    def statement(self, entry: Node, last: int) -> Statement:
        language, name, role, tree = entry.children[:4]
        if role.text != "conjecture" and role.text not in _ASSUMED:
            fix = "Use axiom, hypothesis, conjecture or negated_conjecture."
            raise self.source.error(role.index, f"the role {role.text} is not supported", fix)
        self.free = {}
        formula = self.formula(tree)
        if self.free:
            if language.text == "fof":
                loose = next(iter(self.free))
                fix = f"Add ! [{loose}] : or ? [{loose}] :, or check the brackets."
                raise self.source.error(self.free[loose], f"no quantifier binds {loose}", fix)
            formula = quantify(FORALL, list(self.free), formula)
        if formula.depth > MAX_DEPTH:
            raise self.source.too_deep(entry.index)
        statement = Statement(_name(name), formula, self.source, entry.index, last)
        statement.role = role.text
        return statement

    def formula(self, node: Node) -> Formula:
        kind, children = node.kind, node.children
        if kind == "conjunction" or kind == "disjunction":
            return join(AND if kind == "conjunction" else OR, [self.formula(c) for c in children])
        if kind == "negation":
            return Not(self.formula(children[0]))
        if kind == "equation":
            equal = equation(self.term(children[0]), self.term(children[2]))
            return equal if children[1].text == "=" else Not(equal)
        if kind == "binary":
            return _binary(children[1].text, self.formula(children[0]), self.formula(children[2]))
        if kind == "quantified":
            names = [child.text for child in children[1:-1]]
            self.bound.extend(names)
            body = self.formula(children[-1])
            del self.bound[-len(names) :]
            return quantify(FORALL if children[0].text == "!" else EXISTS, names, body)
        head = children[0] if children else node
        if node.text == "$true" or node.text == "$false":
            return Truth(node.text == "$true")
        if head.text == "$distinct" and len(children) <= MAX_DISTINCT + 1:
            return all_distinct(tuple([self.term(child) for child in children[1:]]))
        if head.kind in ("VARIABLE", "NUMBER", "OBJECT"):
            raise self.source.error(node.index, f"{head.text} is a term, where a formula should be")
        return Atom(self.application(head, children, True))

    def term(self, node: Node) -> Term:
        if node.children:
            return self.application(node.children[0], node.children, False)
        text = node.text
        if node.kind == "VARIABLE" and text not in self.bound:
            self.free.setdefault(text, node.index)
        leaf = self.leaves.get(text)
        if leaf is None:
            if node.kind == "VARIABLE":
                leaf = variable(text)
            elif node.kind == "NUMBER":
                if not is_integer(text.removeprefix("+")) or len(text) > MAX_DEPTH:
                    raise self.source.error(node.index, "the only numbers supported are integers")
                leaf = Term(str(int(text)))
            else:
                leaf = self.application(node, node.children, False)
            self.leaves[text] = leaf
        return leaf

    def application(self, head: Node, children: list[Node], is_predicate: bool) -> Term:
        if head.kind == "DEFINED":
            cause = f"{head.text} belongs to the typed dialects, which are not supported"
            raise self.source.error(head.index, cause)
        name = _name(head)
        arguments = tuple([self.term(children[i]) for i in range(1, len(children))])
        if name not in self.symbols:
            self.symbols[name] = Use(is_predicate, len(arguments), self.source, head.index)
        return Term(name, arguments)


def _binary(operator: str, left: Formula, right: Formula) -> Formula:
    if operator == "<=":
        return Compound(IMPLIES, (right, left))
    if operator[0] == "~":
        return Not(Compound(OR if operator == "~|" else AND, (left, right)))
    return Compound(
        IMPLIES if operator == "=>" else IFF if operator == "<=>" else XOR, (left, right)
    )
