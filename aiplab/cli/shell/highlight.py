"""Colours for a line as it is typed."""

import re
from collections.abc import Callable

from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.lexers import Lexer

from aiplab.cli.shell import catalogue
from aiplab.cli.shell.words import COMMENT, QUOTED

_STYLES = {
    "comment": "ansibrightblack",
    "quoted": "ansigreen",
    "option": "ansicyan",
    "quantifier": "ansimagenta bold",
    "connective": "ansiyellow",
    "variable": "italic",
}
_TOKEN = re.compile(
    rf"(?P<comment>{COMMENT})|(?P<quoted>{QUOTED})|(?P<option>(?<!\S)--[a-z][\w-]*)"
    r"|(?P<quantifier>[∀∃]|\\?\b(?:forall|exists|all)\b)"
    r"|(?P<connective>[¬~!∧&^∨|⊕→←↔⇒⇔≠]|<?[-=]+>|:-|\\[a-z]+|\b(?:not|and|or|xor|implies|iff)\b(?!-))"
    r"|(?P<variable>\b[u-z]\d*\b)|\w+|\s+|."
)


class LineLexer(Lexer):
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        def line(number: int) -> StyleAndTextTuples:
            pieces: StyleAndTextTuples = [
                (_STYLES.get(token.lastgroup or "", ""), token[0])
                for token in _TOKEN.finditer(document.lines[number])
            ]
            if number == 0 and pieces and pieces[0][1] in catalogue.NAMES:
                pieces[0] = ("ansiblue bold", pieces[0][1])
            return pieces

        return line
