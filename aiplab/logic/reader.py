"""Read `.fol` text: group connectives, settle scope, and tell variables from constants."""

import unicodedata
from typing import Final, final

from aiplab.clock import pulse
from aiplab.errors import InputError
from aiplab.logic.arithmetic import MAX_DIGITS
from aiplab.logic.scope import LEVEL, binders, first_wide, name_of, prefixes_of
from aiplab.logic.source import MAX_DISTINCT, Reading, Source, Statement, Use
from aiplab.logic.statements import Cutter, Piece, comma_error, is_goal_label
from aiplab.logic.substitution import rename_free
from aiplab.logic.syntax import (
    AND,
    CONS,
    EXISTS,
    FORALL,
    IFF,
    IMPLIES,
    NIL,
    OR,
    XOR,
    Atom,
    Compound,
    Formula,
    Not,
    Quantified,
    Term,
    Truth,
    all_distinct,
    equation,
    is_integer,
    join,
    looks_like_variable,
    quantify,
    variable,
)
from aiplab.parsing.driver import MAX_DEPTH, Node

# Spelling out ∃! copies its body, so each level doubles the formula.
MAX_UNIQUE_NESTING: Final = 8

_RELATIONS: Final = {
    "==": "=", "!=": "≠", "\\ne": "≠", "\\neq": "≠", "=<": "<=", "≤": "<=", "\\le": "<=",
    "\\leq": "<=", "≥": ">=", "\\ge": ">=", "\\geq": ">=", "<>": "≠", "/=": "≠", "=/=": "≠",
    "=:=": "=", "=\\=": "≠", "\\=": "≠", "\\==": "≠",
}  # fmt: skip
_OPERATORS: Final = {"PLUS": "+", "MINUS": "-", "TIMES": "*"}
_PROCEDURES: Final = {
    "write", "writeln", "print", "nl", "format", "findall", "bagof", "setof", "assert", "asserta",
    "assertz", "retract", "call", "var", "nonvar", "atom", "number", "integer", "length",
}  # fmt: skip


def read(
    text: str,
    file: str = "<text>",
    *,
    prolog: bool = False,
    known: dict[str, Use] | None = None,
    questions: bool = False,
    variables: set[str] | None = None,
) -> Reading:
    """Read statements whose names must agree with the `known` ones.

    With `questions`, each is read as a goal, whose free variables stay free. `variables` are
    further names to take as variables.
    """
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")
    source = Source(file, text, "fol")
    cutter = Cutter(source, prolog)
    builder = _Builder(source, prolog, known or {}, variables or set())
    piece = cutter.next()
    while piece is not None:
        pulse()
        is_goal = questions or (piece.label != "" and is_goal_label(piece.label))
        statement = builder.statement(piece, cutter.parse(piece), is_goal)
        (builder.reading.goals if is_goal else builder.reading.statements).append(statement)
        piece = cutter.next()
    if builder.unequal is not None and "distinct" not in source.texts:
        names = list(builder.constants)
        listed = ", ".join(names[:30] + ["…"] * (len(names) > 30 or len(names) < 2))
        builder.reading.notes.append(
            f"{source.place(builder.unequal)}: unlike in Prolog, two names differ only if the KB "
            f"says so. Add distinct({listed})."
        )
    return builder.reading


def only_goal(reading: Reading) -> Statement:
    """The one formula of a text that was read with `questions`."""
    if not reading.goals:
        raise InputError("the formula is empty", fix="Give one, such as Likes(Ava, Watermelon).")
    if len(reading.goals) > 1:
        raise InputError("expected one formula", reading.goals[1].place, "Join them with &.")
    return reading.goals[0]


def read_formula(text: str, file: str = "<formula>", prolog: bool = False) -> Formula:
    """One formula. Its free variables stay free."""
    return only_goal(read(text, file, prolog=prolog, questions=True)).formula


@final
class _Builder:
    def __init__(
        self, source: Source, prolog: bool, known: dict[str, Use], variables: set[str]
    ) -> None:
        self.source = source
        self.prolog = prolog
        self.known = known
        self.variables = variables
        self.reading = Reading()
        self.constants: dict[str, Term] = {}
        self.piece = Piece("")
        self.is_goal = False
        self.bound: list[str] = []
        self.free: dict[str, None] = {}
        self.unique_nesting = 0
        self.ambiguous = False
        # The token of the first test, in Prolog's spelling, that two terms differ.
        self.unequal: int | None = None

    def is_prolog(self) -> bool:
        return self.prolog or self.piece.is_rule or self.piece.is_query

    def note(self, node: Node, text: str) -> None:
        if len(self.reading.notes) < 100:
            self.reading.notes.append(f"{self.source.place(self.piece.tokens[node.index])}: {text}")

    def error(self, node: Node, cause: str, fix: str = "") -> InputError:
        return self.source.error(self.piece.tokens[node.index], cause, fix)

    def statement(self, piece: Piece, tree: Node, is_goal: bool) -> Statement:
        self.piece, self.is_goal, self.free, self.ambiguous = piece, is_goal, {}, False
        formula = self.formula(tree)
        if not is_goal and self.free:
            formula = quantify(FORALL, list(self.free), formula)
        if formula.depth > MAX_DEPTH:
            raise self.source.too_deep(piece.tokens[0])
        if piece.texts[0] == "-" and not is_goal and not self.source.touching(piece.tokens[0]):
            self.note(tree, "this - means `not`, and is no bullet")
        statement = Statement(piece.label, formula, self.source, piece.tokens[0], piece.last)
        if is_goal:
            statement.label, statement.free, statement.role = "", tuple(self.free), "conjecture"
        if self.ambiguous:
            self.reading.notes.append(f"{statement.place}: read as {_bracketed(formula)}")
        return statement

    def formula(self, node: Node) -> Formula:
        kind, children = node.kind, node.children
        if kind == "application" or kind == "NAME" or kind == "QUOTED":
            return self.atom(node)
        if kind == "formula":
            return self.chain(children)
        if kind == "negation" or kind == "quantified":
            return self.prefixed(prefixes_of(node), 0, [])
        if kind == "bracket" and len(children) == 1:
            return self.formula(children[0])
        if kind == "bracket" or kind == "sequence":
            if not children:
                raise self.error(node, "these brackets hold no formula", "Put a formula here.")
            allowed = self.is_goal if kind == "sequence" else self.piece.texts[node.index] == "("
            if not (allowed and self.is_prolog()):
                raise comma_error(self.source, self.piece.tokens[children[1].index - 1])
            return self.body(children)
        if kind == "comparison":
            return self.comparison(node)
        if kind == "clause":
            inner = [child for child in children if child.kind == "clause"]
            if 0 < len(inner) < len(children):
                fix = "Put each clause in braces of its own: {{P, Q}, {¬P}}."
                raise self.error(node, "this set holds both clauses and literals", fix)
            return join(AND if inner else OR, [self.formula(child) for child in children])
        if kind == "rule":
            head = self.formula(children[0])
            body = self.body(children[1:])
            self.check_rule_variables(node)
            return Compound(IMPLIES, (body, head))
        if kind == "TRUTH":
            return Truth(node.text in ("⊤", "\\top"))
        fix = "Compare it with =, < or >, or put a connective between two formulas."
        raise self.error(node, "this is a number or a sum, where a formula should be", fix)

    def body(self, items: list[Node]) -> Formula:
        """Prolog's comma is `and`, and its semicolon a looser `or`."""
        alternatives: list[list[Formula]] = [[]]
        for item in items:
            if item.kind == "ELSE":
                alternatives.append([])
                continue
            links = item.children if item.kind == "formula" and len(items) > 1 else []
            if self.prolog and any(link.text == "->" for link in links):
                fix = "Write one rule for each case, with its condition."
                raise self.error(item, "Prolog's if-then-else has no meaning in logic", fix)
            alternatives[-1].append(self.formula(item))
        return join(OR, [join(AND, parts) for parts in alternatives])

    def check_rule_variables(self, node: Node) -> None:
        small = [name for name in self.free if name[0].islower()]
        capital = [name for name in self.free if name[0].isupper()]
        if small and capital:
            cause = f"in a :- rule {capital[0]} is a variable, but {small[0]} looks like one too"
            raise self.error(node, cause, "Write the rule with ->, or quote the constant.")

    def chain(self, items: list[Node]) -> Formula:
        """Operands and connectives by turns."""
        wide, depth = len(items), 0
        if self.piece.has_quantifier:
            wide, depth, ambiguous = first_wide(items, self.bound)
            self.ambiguous = self.ambiguous or ambiguous
        parts = [self.formula(items[i]) for i in range(0, wide, 2)]
        if wide < len(items):
            parts.append(self.prefixed(prefixes_of(items[wide]), depth, items[wide + 1 :]))
        links = [items[i] for i in range(1, 2 * len(parts) - 1, 2)]
        for level in range(4):
            if links:
                parts, links = self.group(parts, links, level)
        return parts[0]

    def prefixed(self, prefixes: list[Node], wide: int, rest: list[Node]) -> Formula:
        """An operand whose first `wide` prefixes also cover the `rest` of its chain."""
        count = wide if rest else len(prefixes) - 1
        outer_bound, outer_nesting = len(self.bound), self.unique_nesting
        for node in prefixes[:count]:
            names = binders(node)
            self.bound.extend(names)
            self.unique_nesting += len(names) if node.children[0].kind == "UNIQUE" else 0
            if self.unique_nesting > MAX_UNIQUE_NESTING:
                raise self.error(node, f"∃! nests deeper than the limit of {MAX_UNIQUE_NESTING}")
            if len(self.bound) > MAX_DEPTH:
                raise self.source.too_deep(self.piece.tokens[node.index])
        body = self.chain([prefixes[count], *rest]) if rest else self.formula(prefixes[count])
        for node in reversed(prefixes[:count]):
            kind = node.children[0].kind
            if node.kind == "negation":
                body = Not(body)
            elif kind == "UNIQUE":
                body = self.exactly_one(binders(node), body)
            else:
                body = quantify(FORALL if kind == "FORALL" else EXISTS, binders(node), body)
        del self.bound[outer_bound:]
        self.unique_nesting = outer_nesting
        return body

    def exactly_one(self, names: list[str], body: Formula) -> Formula:
        """∃!x P(x) is ∃x (P(x) ∧ ∀x' (P(x') → x' = x))."""
        text = str(body)
        others: list[str] = []
        copy = body
        for name in names:
            other = name + "'"
            while other in text or other in names or other in others:
                other += "'"
            others.append(other)
            copy = rename_free(copy, name, other)
        equal: list[Formula] = [
            equation(variable(other), variable(names[i])) for i, other in enumerate(others)
        ]
        only = quantify(FORALL, others, Compound(IMPLIES, (copy, join(AND, equal))))
        return quantify(EXISTS, names, Compound(AND, (body, only)))

    def group(
        self, parts: list[Formula], links: list[Node], level: int
    ) -> tuple[list[Formula], list[Node]]:
        """Join each run of parts that connectives of this level link."""
        joined: list[Formula] = []
        left: list[Node] = []
        start = 0
        for end in range(len(parts)):
            if end == len(links) or LEVEL[links[end].kind] != level:
                run = parts[start : end + 1]
                joined.append(self.fold(run, links[start:end]) if end > start else run[0])
                left.extend(links[end : end + 1])
                start = end + 1
        return joined, left

    def fold(self, parts: list[Formula], links: list[Node]) -> Formula:
        kinds = [link.kind for link in links]
        if kinds[0] == "AND" or ("XOR" not in kinds and kinds[0] == "OR"):
            return join(AND if kinds[0] == "AND" else OR, parts)
        if len(links) > MAX_DEPTH:
            raise self.source.too_deep(self.piece.tokens[links[0].index])
        if "IMPLIED" in kinds:
            if len(links) > 1:
                raise self.error(links[1], "a chain with ← has two readings", "Add brackets.")
            return Compound(IMPLIES, (parts[1], parts[0]))
        if kinds[0] == "IMPLIES":
            result = parts[-1]
            for part in reversed(parts[:-1]):
                result = Compound(IMPLIES, (part, result))
            return result
        result = parts[0]
        for i, kind in enumerate(kinds):
            connective = IFF if kind == "IFF" else XOR if kind == "XOR" else OR
            result = Compound(connective, (result, parts[i + 1]))
        return result

    def comparison(self, node: Node) -> Formula:
        relation = _RELATIONS.get(node.children[1].text, node.children[1].text)
        left, right = self.number(node.children[0]), self.number(node.children[2])
        if node.children[1].text in ("\\=", "\\==") and self.unequal is None:
            self.unequal = self.piece.tokens[node.children[1].index]
        if relation == "=":
            return equation(left, right)
        if relation == "≠":
            return Not(equation(left, right))
        if node.index and self.piece.texts[node.index - 1] == "-":
            fix = "Write 0 - x for the number, or -( … ) for the negation."
            raise self.error(node, "the - before this could negate a number or a formula", fix)
        sides = (left, right) if relation[0] == "<" else (right, left)
        return Atom(Term("<" + relation[1:], sides))

    def number(self, node: Node, in_sum: bool = False) -> Term:
        """An operand of arithmetic or of a comparison, where `5-3` is unlikely to be a name."""
        parts = node.text.split("-") if node.kind == "NAME" else []
        if len(parts) == 2 and parts[0].isdigit() and parts[1].isdigit():
            raise self.hyphenated(node)
        if node.kind == "bracket" and len(node.children) == 1 and in_sum:
            return self.number(node.children[0], True)
        return self.term(node)

    def hyphenated(self, node: Node) -> InputError:
        fix = f"Write {node.text.replace('-', ' - ')} to subtract, or '{node.text}' for a name."
        return self.error(node, f"{node.text} could be a name or a subtraction", fix)

    def atom(self, node: Node) -> Formula:
        head = node.children[0] if node.children else node
        name = name_of(head)
        if head.kind == "NAME":
            if node is head and name.lower() in ("true", "false"):
                return Truth(name.lower() == "true")
            if name == "distinct" and node is not head:
                if len(node.children) > MAX_DISTINCT + 1:
                    raise self.error(node, f"distinct takes at most {MAX_DISTINCT:,} names")
                return all_distinct(tuple([self.term(child) for child in node.children[1:]]))
            if self.piece.is_rule and node is head and name == "fail" and self.prolog:
                return Truth(False)
            if self.prolog and name == "dif" and len(node.children) == 3:
                self.unequal = self.unequal or self.piece.tokens[node.index]
                return Not(equation(self.term(node.children[1]), self.term(node.children[2])))
            if self.bound or name not in self.reading.symbols:
                self.check_predicate(node, name)
        return Atom(self.application(head, node.children[1:], True))

    def check_predicate(self, node: Node, name: str) -> None:
        """Other notations, which here would quietly mean something else."""
        count = len(node.children) - 1
        if count < 0 and 1 < len(name) < 5 and name[0].isupper():
            if all(letter in self.bound for letter in name[1:]):
                fix = f"Write {name[0]}({', '.join(list(name[1:]))}), or '{name}' for a name."
                raise self.error(node, f"{name} would be one name, with no variable in it", fix)
        elif count > 1 and name.lower() in ("forall", "exists"):
            fix = f"Write {name.lower()} x (…), or '{name}' for a predicate."
            raise self.error(node, f"{name} would be a predicate here, and no quantifier", fix)
        elif name in self.known or name in self.reading.symbols:
            return
        elif count > 1 and name.lower() in ("and", "or", "implies", "iff", "xor"):
            self.note(node, f"{name} is a predicate here. The connective goes between formulas.")
        if self.prolog and name in _PROCEDURES and node.index and name not in self.reading.symbols:
            self.note(node, f"{name} is not built in: it is true only where the KB says so")

    def application(self, head: Node, arguments: list[Node], is_predicate: bool) -> Term:
        name = name_of(head)
        if head.kind == "NAME" and (name in self.bound or name in self.free):
            role = "predicate" if is_predicate else "function"
            fix = "A variable can only be an argument or a side of an equation."
            raise self.error(head, f"{name} is a variable, but is used here as a {role}", fix)
        self.declare(head, name, is_predicate, len(arguments))
        return Term(name, tuple([self.term(argument) for argument in arguments]))

    def declare(self, node: Node, name: str, is_predicate: bool, arity: int) -> None:
        first = self.reading.symbols.get(name) or self.known.get(name)
        if first is not None and first.is_predicate == is_predicate and first.arity == arity:
            return
        use = Use(is_predicate, arity, self.source, self.piece.tokens[node.index])
        if first is None:
            self.reading.symbols[name] = use
            return
        where = first.source.place(first.token)
        if first.role != use.role:
            cause = f"{name} is a {use.role} here, but a {first.role} at {where}"
            raise self.error(node, cause, "Give one of them another name.")
        count = f"{arity} argument{'' if arity == 1 else 's'}"
        cause = f"{name} has {count} here, but {first.arity} at {where}"
        raise self.error(node, cause, "Use one number of arguments, or two names.")

    def term(self, node: Node) -> Term:
        kind, children = node.kind, node.children
        if kind == "NAME" or kind == "QUOTED":
            name = name_of(node)
            if kind == "NAME":
                if name == "_" and name not in self.bound:
                    if self.piece.has_quantifier and not self.is_prolog():
                        raise self.error(node, "no quantifier binds _", "Name it, and bind it.")
                    name = f"_{len(self.free) + 1}"
                    while name in self.piece.texts or name in self.free:
                        name += "_"
                    self.free[name] = None
                    return variable(name)
                if name in self.bound or self.is_free_variable(node, name):
                    return variable(name)
            self.declare(node, name, False, 0)
            if name not in self.constants:
                self.constants[name] = Term(name)
            return self.constants[name]
        if kind == "application":
            return self.application(children[0], children[1:], False)
        if kind == "INTEGER":
            if len(node.text) > MAX_DIGITS:
                raise self.error(node, f"an integer may have at most {MAX_DIGITS:,} digits")
            return Term(str(int(node.text)))
        if kind == "arithmetic":
            sides = (self.number(children[0], True), self.number(children[2], True))
            return Term(_OPERATORS[children[1].kind], sides)
        if kind == "bracket":
            groups = len(children) == 1 and children[0].kind == "arithmetic" and not self.prolog
            if self.piece.texts[node.index] == "[" and not groups:
                return self.list_term(node)
            if len(children) == 1:
                return self.term(children[0])
            raise self.error(node, "round brackets hold one term", "A list is written [A, B].")
        fix = "Arguments and the sides of = are terms. Between formulas, use <-> or <-."
        raise self.error(node, "this is a formula, where a term should be", fix)

    def list_term(self, node: Node) -> Term:
        """[], [A, B] or [A | rest]."""
        items = node.children.copy()
        if len(items) > MAX_DEPTH // 2:
            raise self.error(node, f"a list may have at most {MAX_DEPTH // 2} items")
        last = items[-1].children if items and items[-1].kind == "formula" else []
        has_tail = len(last) == 3 and last[1].text == "|"
        terms = [self.term(item) for item in ([*items[:-1], last[0]] if has_tail else items)]
        if has_tail:
            rest = self.term(last[2])
        else:
            self.declare(node, NIL, False, 0)
            rest = Term(NIL)
        for term in reversed(terms):
            self.declare(node, CONS, False, 2)
            rest = Term(CONS, (term, rest))
        return rest

    def is_free_variable(self, node: Node, name: str) -> bool:
        capitals = self.is_prolog()
        if capitals and "-" in name and name[0].isupper():
            raise self.hyphenated(node)
        if name in self.variables or (capitals and (name[0].isupper() or name[0] == "_")):
            self.free[name] = None
            return True
        if "-" in name:
            parts = name.split("-")
            if all(p in self.bound or looks_like_variable(p) or is_integer(p) for p in parts) and (
                not all(is_integer(p) for p in parts)
            ):
                raise self.hyphenated(node)
        if self.prolog or self.piece.is_query:
            return False
        if looks_like_variable(name):
            if self.piece.has_quantifier and not self.is_goal:
                fix = f"Add forall {name} or exists {name}, or check the brackets."
                raise self.error(node, f"no quantifier binds the variable {name}", fix)
            self.free[name] = None
            return True
        if len(name) == 1 and "U" <= name <= "Z":
            fix = (
                f"Write {name.lower()} or forall {name} for a variable, or '{name}' for a constant."
            )
            raise self.error(node, f"{name} could be a variable or a constant", fix)
        return False


def _bracketed(formula: Formula) -> str:
    """The formula with the end of each quantifier's scope made plain."""
    if isinstance(formula, Quantified):
        return f"{formula.quantifier}{formula.name} {_enclosed(formula.body, False)}"
    if isinstance(formula, Not) and not isinstance(formula.body, Atom):
        return "¬" + _enclosed(formula.body, True)
    if isinstance(formula, Compound):
        return f" {formula.connective} ".join([_enclosed(part, True) for part in formula.parts])
    return str(formula)


def _enclosed(formula: Formula, quantifiers_too: bool) -> str:
    enclose = isinstance(formula, Compound) or (quantifiers_too and isinstance(formula, Quantified))
    return f"({_bracketed(formula)})" if enclose else _bracketed(formula)
