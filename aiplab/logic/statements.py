"""Cut the tokens of a `.fol` text into statements, and settle the tokens that depend on context."""

from typing import Final, final

from aiplab.errors import InputError, Place
from aiplab.logic.source import Source
from aiplab.logic.syntax import looks_like_variable
from aiplab.parsing.driver import MAX_DEPTH, Node, ParseError

_CONNECTIVES: Final = {"AND", "OR", "XOR", "IMPLIES", "IMPLIED", "IFF"}
_CONTINUING: Final = _CONNECTIVES | {"_IF", "RELATION"}
_COMPLETE: Final = {"NAME", "QUOTED", "INTEGER", "TRUTH", "_CLOSE", "_RBRACE"}
_WORDS: Final = _CONNECTIVES | {"_NOT", "FORALL", "EXISTS"}
_AFTER_TERM: Final = {"RELATION", "PLUS", "TIMES"}
_CLOSERS: Final = {"(": ")", "[": "]", "{": "}"}
_QUOTE_IT: Final = "A name with other characters goes in single quotes: 'mr.smith'."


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

    def add(self, kind: str, text: str, token: int) -> None:
        self.kinds.append(kind)
        self.texts.append(text)
        self.tokens.append(token)

    def complete(self) -> bool:
        return len(self.kinds) > 0 and self.kinds[-1] in _COMPLETE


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
        while self.kind(self.at) in ("NEWLINE", "SEMICOLON", "DOT"):
            self.at += 1
        if self.kind(self.at) == "END":
            return None
        start = self.at
        label = self.label()
        # A heading such as `Facts:` gives way to the label below it.
        while self.kind(self.at) == "NEWLINE":
            self.at = self.skip_lines(self.at)
            below = self.label()
            label = label if label.lower() == "goal" else below or label
        piece = Piece(label)
        self.body(piece)
        if not piece.kinds:
            raise self.source.error(start, f"the label {label} has no formula after it")
        return piece

    def label(self) -> str:
        at, texts = self.at, self.source.texts
        kind, after = self.kind(at), self.kind(at + 1)
        if kind == "NAME" or kind == "INTEGER" or kind == "QUOTED" or kind == "DECIMAL":
            closes = after == "_CLOSE" and texts[at + 1] == ")"
            if after == "COLON" or closes or (after == "DOT" and kind == "INTEGER"):
                self.at += 2
                return texts[at]
        elif kind == "_OPEN" and after == "INTEGER" and self.kind(at + 2) == "_CLOSE":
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
                piece.add("OR" if text == "v" and piece.complete() else kind, text, at)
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
            elif kind == "SEMICOLON" or kind == "DOT":
                self.check_ending(piece, at, len(brackets))
                break
            elif kind == "MINUS" and not piece.complete():
                self.minus(piece, at)
            elif kind in _WORDS and text.isalpha() and self.is_name(piece, at):
                piece.add("NAME", text, at)
            elif kind == "FORALL" or kind == "EXISTS":
                self.quantifier(piece, at)
            else:
                piece.is_rule = piece.is_rule or kind == "_IF"
                piece.add(kind, text, at)
        if brackets:
            closer = _CLOSERS[source.texts[brackets[-1]]]
            raise source.error(brackets[-1], "this bracket is never closed", f"Add its {closer}.")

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
        return kind in _CONTINUING or (kind == "_COMMA" and piece.is_rule)

    def check_ending(self, piece: Piece, at: int, depth: int) -> None:
        source = self.source
        after = self.kind(at + 1)
        if source.kinds[at] == "DOT":
            words = self.kind(at - 1) in ("NAME", "INTEGER") and after in ("NAME", "INTEGER")
            if words and source.touching(at - 1) and source.touching(at):
                raise source.error(at, "a name cannot hold a dot", _QUOTE_IT)
        elif piece.is_rule and (self.prolog or depth or after not in ("NEWLINE", "END")):
            fix = "Write one rule for each alternative, or end this rule with a dot."
            raise source.error(at, "in a rule, ; could mean `or` or end the statement", fix)

    def minus(self, piece: Piece, at: int) -> None:
        """Before an operand, - is the sign of a number or else negation."""
        if self.kind(at + 1) == "INTEGER":
            piece.add("INTEGER", "-" + self.source.texts[at + 1], at)
            self.at += 1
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

    def quantifier(self, piece: Piece, at: int) -> None:
        source = self.source
        kind, texts = source.kinds[at], source.texts
        token = at + 1
        if kind == "EXISTS" and self.kind(token) == "_NOT" and texts[token] == "!":
            kind, token = "UNIQUE", token + 1
        piece.add(kind, texts[at], at)
        piece.has_quantifier = True
        if self.kind(token) != "NAME":
            raise source.error(at, "this quantifier has no variable", "Write it as: forall x (…).")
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
        if self.kind(token) == "_IF":
            piece.add("_NOT", "-", token)
        self.at = token + 1 if self.kind(token) in ("DOT", "COLON", "_IF") else token

    def binds(self, token: int, names: list[str], comma: bool) -> bool:
        """Whether a token is one more variable of the quantifier, not the start of its body."""
        if self.kind(token) != "NAME" or self.kind(token + 1) in _AFTER_TERM:
            return False
        name = self.source.texts[token]
        if name in names:
            return False
        if looks_like_variable(name) or not comma:
            return looks_like_variable(name)
        applied = self.kind(token + 1) == "_OPEN" and self.source.touching(token)
        return not (applied and name[0].isupper() and names[0][0].islower())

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
        if index == len(piece.kinds):
            place = Place.at(source.file, source.text, source.end(piece.tokens[-1]))
            cause = f"the statement ends too soon, after {piece.texts[-1]}"
            return InputError(cause, place, "Finish the formula.")
        for earlier in range(index + 1):
            if piece.kinds[earlier] in ("DECIMAL", "COLON"):
                index = earlier
                break
        kind, text, token = piece.kinds[index], piece.texts[index], piece.tokens[index]
        if kind == "STRAY":
            shown = text if text.isprintable() else f"U+{ord(text):04X}"
            return source.error(token, f"the character {shown} has no meaning here", _QUOTE_IT)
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
            fix = "Join formulas with & or |, or end the statement with ;."
            return source.error(token, "a comma cannot join formulas", fix)
        before = piece.texts[index - 1]
        fix = "Join formulas with a connective such as &, arguments with a comma, and words with _."
        if index == 1:
            fix += " A title or comment opens with #."
        return source.error(token, f"{text} cannot follow {before}", fix)
