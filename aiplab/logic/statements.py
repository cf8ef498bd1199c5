"""Cut the tokens of a `.fol` text into statements, and settle the tokens that depend on context."""

import re
from typing import Final, final

from aiplab.errors import InputError, Place
from aiplab.logic.source import Source
from aiplab.logic.syntax import is_integer, looks_like_variable
from aiplab.parsing.driver import MAX_DEPTH, Node, ParseError

_CONNECTIVES: Final = {"AND", "OR", "XOR", "IMPLIES", "IMPLIED", "IFF"}
_CONTINUING: Final = _CONNECTIVES | {"_IF", "RELATION"}
_COMPLETE: Final = {"NAME", "QUOTED", "INTEGER", "TRUTH", "_CLOSE", "_RBRACE"}
_WORDS: Final = _CONNECTIVES | {"_NOT", "FORALL", "EXISTS"}
_AFTER_TERM: Final = {"RELATION", "PLUS", "TIMES"}
_CLOSERS: Final = {"(": ")", "[": "]", "{": "}"}
_GOAL_LABELS: Final = {"goal", "query", "question", "prove", "conclusion", "conjecture"}
_DECLARATIONS: Final = {"dynamic", "discontiguous", "table"}
# A variable and the predicate after it with no space between, as in ∀xP(x).
_GLUED: Final = re.compile(r"([a-z][0-9']*)([A-Z].*)")
_LOOK_AHEAD: Final = 500
_STRAYS: Final = {
    "∈": "Write membership as a predicate: forall x (Person(x) -> …).",
    "?": "Write a variable as x, with no question mark.",
    "/": "There is no division: only + - and *.",
    "⊢": "Put each premise on a line, and then `goal: FORMULA`.",
    "⊨": "Put each premise on a line, and then `goal: FORMULA`.",
    "∴": "Write the conclusion as `goal: FORMULA`.",
    "·": "Write & for `and`, or * for a product.",
    "\\": "Write names plainly, with no LaTeX around them.",
}
_QUOTE_IT: Final = "A name with other characters goes in single quotes: 'mr.smith'."


def is_goal_label(label: str) -> bool:
    """`goal`, `Query2` and the like. Taken for a premise, such a line would prove itself."""
    return label.lower().rstrip("0123456789") in _GOAL_LABELS


def is_goal_heading(label: str) -> bool:
    return label.lower() in ("goals", "queries", "questions", "conclusions")


def premise_label(label: str) -> str:
    """A label under which a statement reads back as a premise."""
    return label + "_" if is_goal_label(label) or is_goal_heading(label) else label


@final
class Piece:
    """One statement: its label, and each token's kind, text and index in the source."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.kinds: list[str] = []
        self.texts: list[str] = []
        self.tokens: list[int] = []
        self.has_quantifier = False
        self.is_rule = False
        self.is_query = False
        self.last = 0

    def add(self, kind: str, text: str, token: int) -> None:
        self.kinds.append(kind)
        self.texts.append(text)
        self.tokens.append(token)
        self.last = token

    def complete(self) -> bool:
        return len(self.kinds) > 0 and self.kinds[-1] in _COMPLETE


def comma_error(source: Source, token: int) -> InputError:
    fix = "Join formulas with & or |, or end the statement with ;."
    if (
        token
        and source.texts[token - 1][-1].isdigit()
        and source.kinds[token + 1 : token + 2] == ["INTEGER"]
    ):
        fix = "Write a name such as P1,2 as P(1, 2) or P12."
    return source.error(token, "a comma cannot join formulas", fix)


@final
class Cutter:
    """Gives the statements of a source one at a time."""

    def __init__(self, source: Source, prolog: bool) -> None:
        self.source = source
        self.prolog = prolog
        self.at = 0

    def kind(self, token: int) -> str:
        return self.source.kinds[token] if token < len(self.source.kinds) else "END"

    def skip_lines(self, token: int) -> int:
        while self.kind(token) == "NEWLINE":
            token += 1
        return token

    def next(self) -> Piece | None:
        while self.kind(self.at) in ("NEWLINE", "SEMICOLON", "DOT") or self.skip_declaration():
            self.at += 1
        if self.kind(self.at) == "END":
            return None
        start = self.at
        label = self.label()
        # A heading such as `Facts:` gives way to the label below it.
        while self.kind(self.at) == "NEWLINE":
            self.at = self.skip_lines(self.at)
            below = self.label()
            label = label if is_goal_label(label) else below or label
        piece = Piece(label)
        piece.is_query = label != "" and self.kind(self.at - 1) == "QUERY"
        self.body(piece)
        if not piece.kinds:
            raise self.source.error(start, f"the label {label} has no formula after it")
        return piece

    def text(self, token: int) -> str:
        return self.source.texts[token] if token < len(self.source.texts) else ""

    def skip_declaration(self) -> bool:
        """Prolog's `:- dynamic p/1.` and the like say nothing about what is true."""
        if self.kind(self.at) != "_IF" or self.text(self.at + 1) not in _DECLARATIONS:
            return False
        start = self.at
        while self.kind(self.at) != "DOT":
            self.at += 1
            if self.kind(self.at) in ("END", "_IF") or (
                self.kind(self.at) == "NEWLINE" and self.kind(self.at - 1) != "_COMMA"
            ):
                raise self.source.error(start, "this declaration never ends", "Add its dot.")
        return True

    def label(self) -> str:
        at, texts = self.at, self.source.texts
        kind, after = self.kind(at), self.kind(at + 1)
        if kind == "NAME" or kind == "INTEGER" or kind == "QUOTED" or kind == "DECIMAL":
            closes = after == "_CLOSE" and texts[at + 1] == ")"
            if after == "COLON" or closes or (after == "DOT" and kind == "INTEGER"):
                if is_goal_heading(texts[at]):
                    cause = f"the lines under {texts[at]} would be taken as true"
                    raise self.source.error(at, cause, "Put `goal:` before each of them instead.")
                self.at += 2
                return texts[at]
        elif kind == "QUERY":
            self.at += 1
            return "goal"
        elif kind == "_OPEN" and self.kind(at + 2) == "_CLOSE":
            opens = self.kind(at + 3) in ("NAME", "_NOT", "FORALL", "EXISTS")
            lettered = after == "NAME" and opens and self.text(at + 3) not in ("v", "V", "is")
            if after == "INTEGER" or lettered:
                self.at += 3
                return texts[at + 1]
        return ""

    def body(self, piece: Piece) -> None:
        source = self.source
        brackets: list[int] = []
        while self.at < len(source.kinds):
            at = self.at
            kind, text = source.kinds[at], source.texts[at]
            self.at += 1
            if kind == "NAME":
                self.name(piece, text, at)
            elif kind == "_OPEN" and self.encloses_quantifier(at):
                self.quantifier(piece, at + 1, at)
                self.at += 1
            elif kind == "_OPEN" and self.text(at + 1) == ")" and self.is_applied(at - 1):
                self.at += 1  # Rain() is Rain
                piece.last = at + 1
            elif kind == "_OPEN" or kind == "_LBRACE":
                brackets.append(at)
                if len(brackets) > MAX_DEPTH:
                    raise source.too_deep(at)
                piece.add(kind, text, at)
            elif kind == "_CLOSE" or kind == "_RBRACE":
                self.close(brackets, at)
                piece.add(kind, text, at)
            elif kind == "NEWLINE":
                self.at = self.skip_lines(at)
                if piece.complete() and not self.continues(piece, self.at, len(brackets)):
                    break
            elif kind == "SEMICOLON" and self.prolog and (piece.is_rule or brackets):
                piece.add("ELSE", text, at)
            elif kind == "SEMICOLON" or kind == "DOT":
                self.check_ending(piece, at, len(brackets))
                break
            elif kind == "MINUS" and not piece.complete():
                self.minus(piece, at)
            elif kind in _WORDS and text.isalpha() and self.is_name(piece, at):
                piece.add("NAME", text, at)
            elif kind == "FORALL" or kind == "EXISTS":
                self.quantifier(piece, at, at)
            else:
                piece.is_rule = piece.is_rule or kind == "_IF"
                piece.add(kind, text, at)
        if brackets:
            closer = _CLOSERS[source.texts[brackets[-1]]]
            raise source.error(brackets[-1], "this bracket is never closed", f"Add its {closer}.")

    def name(self, piece: Piece, text: str, at: int) -> None:
        if piece.complete() and (text == "v" or text == "V"):
            piece.add("OR", text, at)
        elif text == "is" and piece.complete() and (self.prolog or piece.is_rule):
            piece.add("RELATION", "=", at)
        elif self.is_filler(at):
            self.quantifier(piece, at + 1, at)
        elif "-" in text and (self.prolog or piece.is_rule) and self.subtracts(piece, text, at):
            for i, part in enumerate(text.split("-")):
                if i:
                    piece.add("MINUS", "-", at)
                piece.add("INTEGER" if is_integer(part) else "NAME", part, at)
        else:
            piece.add("NAME", text, at)

    def is_filler(self, token: int) -> bool:
        """The first word of `for all` or `there exists`."""
        quantifies = self.kind(token + 1) in ("FORALL", "EXISTS")
        return quantifies and self.text(token).lower() in ("for", "there")

    def subtracts(self, piece: Piece, text: str, at: int) -> bool:
        """Whether a name such as N-1 stands in Prolog's arithmetic."""
        if not all(part[0].isupper() or is_integer(part) for part in text.split("-")):
            return False
        before = [kind for kind in piece.kinds[-20:] if kind in ("RELATION", "_COMMA", "_IF")]
        return before[-1:] == ["RELATION"] or self.kind(at + 1) in _AFTER_TERM

    def is_applied(self, token: int) -> bool:
        is_name = token >= 0 and self.kind(token) == "NAME"
        return is_name and self.kind(token + 1) == "_OPEN" and self.source.touching(token)

    def variables_end(self, token: int) -> int:
        """The closing bracket after the variables that start here, or 0 if more is before it."""
        while self.kind(token) == "NAME":
            token += 1
            if self.text(token) == ")":
                return token
            if self.kind(token) == "_COMMA":
                token += 1
            elif self.kind(token) != "NAME" or not looks_like_variable(self.text(token)):
                break
        return 0

    def encloses_quantifier(self, at: int) -> bool:
        """As in (∀x)(∃y)."""
        if self.kind(at + 1) not in ("FORALL", "EXISTS") or self.text(at) != "(":
            return False
        return self.variables_end(at + (3 if self.text(at + 2) == "!" else 2)) > 0

    def ends_statement(self, token: int) -> bool:
        if self.kind(token) != "NEWLINE":
            return self.kind(token) == "SEMICOLON"
        return self.kind(token - 1) in _COMPLETE and self.kind(token + 1) not in _CONTINUING

    def recurs(self, token: int) -> bool:
        """Whether the rest of the statement uses this name as it would a variable."""
        depth = 0
        for later in range(token + 1, token + _LOOK_AHEAD):
            kind = self.kind(later)
            depth += 1 if kind == "_OPEN" else -1 if kind == "_CLOSE" else 0
            if kind == "END" or (depth <= 0 and self.ends_statement(later)):
                break
            if self.text(later) == self.text(token) and self.kind(later + 1) != "_OPEN":
                return True
        return False

    def close(self, brackets: list[int], at: int) -> None:
        source = self.source
        if not brackets:
            fix = "Remove it, or add the bracket that it should close."
            raise source.error(at, f"this {source.texts[at]} closes no bracket", fix)
        opener = brackets.pop()
        wanted = _CLOSERS[source.texts[opener]]
        if source.texts[at] != wanted:
            cause = f"this {source.texts[at]} meets the bracket opened at {source.place(opener)}"
            raise source.error(at, cause, f"Close that one with {wanted}.")

    def continues(self, piece: Piece, token: int, depth: int) -> bool:
        """Whether the line that opens with `token` carries on a complete formula."""
        kind = self.kind(token)
        if depth and kind in ("_CLOSE", "_RBRACE", "_COMMA", "PLUS", "MINUS", "TIMES"):
            return True
        if kind == "NAME" and self.source.texts[token] == "v":
            after = self.kind(token + 1)
            if after == "_OPEN":
                return not self.source.touching(token)
            return after in ("NAME", "QUOTED", "_NOT", "MINUS", "FORALL", "EXISTS", "TRUTH")
        if kind in _CONNECTIVES and self.source.texts[token].istitle():
            return self.kind(token + 1) != "_OPEN" or not self.source.touching(token)
        if kind == "SEMICOLON":
            return self.prolog and piece.is_rule
        return kind in _CONTINUING or (kind == "_COMMA" and piece.is_rule)

    def check_ending(self, piece: Piece, at: int, depth: int) -> None:
        source = self.source
        after = self.kind(at + 1)
        if source.kinds[at] == "DOT":
            words = self.kind(at - 1) in ("NAME", "INTEGER") and after in ("NAME", "INTEGER")
            if words and source.touching(at - 1) and source.touching(at):
                raise source.error(at, "a name cannot hold a dot", _QUOTE_IT)
        elif piece.is_rule and (depth or after not in ("NEWLINE", "END")):
            fix = "Write one rule for each alternative, or end this rule with a dot."
            raise source.error(at, "in a rule, ; could mean `or` or end the statement", fix)

    def minus(self, piece: Piece, at: int) -> None:
        """Before an operand, - is the sign of a number or else negation."""
        if self.kind(at + 1) == "INTEGER":
            piece.add("INTEGER", "-" + self.source.texts[at + 1], at)
            self.at += 1
            piece.last = at + 1
        else:
            piece.add("_NOT", "-", at)

    def is_name(self, piece: Piece, at: int) -> bool:
        """Whether a keyword stands where only a name can, as in `Likes(all, x)` or `Or(a, b)`."""
        kind, after = self.source.kinds[at], self.kind(at + 1)
        if after in ("_COMMA", "_CLOSE", "RELATION"):
            return True
        if kind == "FORALL" or kind == "EXISTS":
            return after == "_OPEN" and not self.source.texts[at].islower()
        capitalised = self.source.texts[at].istitle()
        return kind != "_NOT" and after == "_OPEN" and capitalised and not piece.complete()

    def quantifier(self, piece: Piece, at: int, first: int) -> None:
        """Its spelling starts at the token `first`."""
        source = self.source
        kind, texts = source.kinds[at], source.texts
        token = at + 1
        if kind == "EXISTS" and self.kind(token) == "_NOT" and texts[token] == "!":
            kind, token = "UNIQUE", token + 1
        if texts[at] == "∄":
            piece.add("_NOT", "¬", first)
        piece.add(kind, texts[at], first)
        piece.has_quantifier = True
        closer = self.variables_end(token + 1) if self.text(token) == "(" else 0
        enclosed = closer > 0 and self.kind(closer + 1) not in ("END", "NEWLINE")
        token += 1 if enclosed else 0
        if self.kind(token) != "NAME":
            raise source.error(at, "this quantifier has no variable", "Write it as: forall x (…).")
        glued = _GLUED.fullmatch(texts[token]) if self.kind(token + 1) == "_OPEN" else None
        if glued and not self.recurs(token):
            piece.add("BOUND", glued[1], token)
            piece.add("NAME", glued[2], token)
            self.at = token + 1
            return
        names: list[str] = []
        while True:
            names.append(texts[token])
            piece.add("BOUND", texts[token], token)
            token += 1
            comma = self.kind(token) == "_COMMA"
            if comma:
                token += 1
            if not self.binds(token, names, comma):
                break
        token += 1 if enclosed else 0
        if self.kind(token) == "_IF":
            piece.add("_NOT", "-", token)
        self.at = token + 1 if self.kind(token) in ("DOT", "COLON", "_IF") else token

    def binds(self, token: int, names: list[str], comma: bool) -> bool:
        """Whether a token is one more variable of the quantifier, not the start of its body."""
        if self.kind(token) != "NAME" or self.kind(token + 1) in _AFTER_TERM:
            return False
        name = self.source.texts[token]
        if name in names or self.is_filler(token):
            return False
        if looks_like_variable(name):
            return True
        after = self.kind(token + 1)
        if after == "_OPEN" and (not comma or self.source.touching(token)):
            alike = name[0].isupper() == names[0][0].isupper() and (comma or len(name) == 1)
            return alike and self.recurs(token)
        if comma or after == "COLON":
            return True
        return after == "NAME" and self.text(token + 1) not in ("v", "V", "is")

    def parse(self, piece: Piece) -> Node:
        """The tree of a statement. Its token indexes count within the piece."""
        try:
            return self.source.grammar.parse(piece.kinds, piece.texts, 0, len(piece.kinds))
        except ParseError as error:
            raise self.explain(piece, error.index, error.expected) from None

    def explain(self, piece: Piece, index: int, expected: list[str]) -> InputError:
        source = self.source
        if not expected:
            return source.too_deep(piece.tokens[0])
        for i in range(1, min(index + 1, len(piece.kinds))):
            if piece.texts[i] == "!" and piece.kinds[i + 1 : i + 2] in ([], ["_COMMA"]):
                fix = "State the condition under which each rule holds."
                if piece.is_rule:
                    return source.error(piece.tokens[i], "a cut has no meaning in logic", fix)
        if index == len(piece.kinds):
            place = Place.at(source.file, source.text, source.end(piece.tokens[-1]))
            cause = f"the statement ends too soon, after {piece.texts[-1]}"
            return InputError(cause, place, "Finish the formula.")
        for earlier in range(index + 1):
            if piece.kinds[earlier] in ("DECIMAL", "COLON"):
                index = earlier
                break
        kind, text, token = piece.kinds[index], piece.texts[index], piece.tokens[index]
        if text == "\\" and self.kind(token + 1) == "PLUS":
            fix = "`not` needs a proof that the atom is false: state what is false, and use that."
            return source.error(token, "negation as failure has no meaning in logic", fix)
        if kind == "STRAY":
            shown = text if text.isprintable() else f"U+{ord(text):04X}"
            fix = _STRAYS.get(text, _QUOTE_IT)
            return source.error(token, f"the character {shown} has no meaning here", fix)
        if kind == "DECIMAL":
            fix = f"Scale it to an integer, or quote it as a name: '{text}'."
            return source.error(token, f"{text} is not an integer", fix)
        if kind == "COLON":
            return source.error(token, "a label must open its statement", "Start a new line.")
        if "NAME" in expected:
            wanted = "a formula" if "_NOT" in expected else "a term"
            return source.error(
                token, f"expected {wanted}, but found {text}", f"Put {wanted} here."
            )
        if kind == "_COMMA":
            return comma_error(source, token)
        before = piece.texts[index - 1]
        fix = "Join formulas with a connective such as &, arguments with a comma, and words with _."
        if index == 1:
            fix += " A title or comment opens with #."
        return source.error(token, f"{text} cannot follow {before}", fix)
