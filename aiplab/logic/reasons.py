"""The reason that follows a clause in a written proof, in whatever words it is given.

Mortal(Socrates)   R[1a, 2] {x=Socrates}
Mortal(Socrates)   (resolving 1 with 2, substituting Socrates for x)
{¬Man(x), Mortal(x)} Premise
"""

import re
from collections.abc import Container
from typing import NamedTuple

from aiplab.parsing.driver import grammar

_ENDS = {"NAME", "QUOTED", "INTEGER", "TRUTH", "_CLOSE", "_RBRACE"}
_OPENS = {"NAME", "INTEGER", "_OPEN", "_LBRACE", "SEMICOLON", "COLON"}
_BINDS = r"\s*(?::=|[=/↦→←])\s*"
_TERM = r"[\w']+(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))?"
_BINDING = re.compile(
    rf"(?<![\w'])(?:(?P<value>{_TERM}) for (?P<name>[u-z][\d']*)\b"
    rf"|(?!(?:θ|σ|mgu|theta|sigma|unifier){_BINDS}\W){_TERM}{_BINDS}{_TERM})"
)
_WORD = re.compile(r"[^\W_][\w']*")


class Reason(NamedTuple):
    """`cited` are the numbers in `words` as they were typed."""

    clause: str
    words: str
    cited: list[str]
    unifier: str | None


def _clause_end(text: str) -> int:
    """Where a complete clause meets something that no connective joins to it."""
    lexer = grammar("fol")
    (kinds, texts), offsets = lexer.scan(text), lexer.offsets(text)
    if not {"FORALL", "EXISTS"}.isdisjoint(kinds):
        return len(text)
    depth, complete = 0, False
    for i, kind in enumerate(kinds):
        spaced = text[offsets[i] - 1].isspace()
        is_or = complete and texts[i] in ("v", "V")
        if complete and not depth and not is_or:
            dashes = kind == "MINUS" and kinds[i + 1 : i + 2] == ["MINUS"]
            applies = kind == "_OPEN" and kinds[i - 1] in ("NAME", "QUOTED")
            # In `Man (x)` the bracket holds arguments, and in `Rain (1, 2)` parents.
            if applies and (not spaced or not re.search(r"\d", text[offsets[i] :].split(")")[0])):
                pass
            elif kind in _OPENS or dashes or texts[i] in ("–", "—"):
                return offsets[i]
        depth += (kind in ("_OPEN", "_LBRACE")) - (kind in ("_CLOSE", "_RBRACE"))
        complete = kind in _ENDS and not is_or
    return len(text)


def split_reason(text: str, is_number: Container[str]) -> Reason | None:
    """None if nothing follows the clause. `is_number` holds the clause numbers seen so far."""
    empty = re.match(r"(?:the )?empty clause\b", text, re.IGNORECASE)
    end = empty.end() if empty else _clause_end(text)
    words = text[end:]
    # A literal that lacks its ∨ is a slip in the clause, and no remark on it.
    if not words or re.match(r"(?!R\(\d|[Rr]es)[^\W\d][\w']*\(", words):
        return None
    pairs = [
        f"{one['name']}={one['value']}" if one["name"] else one[0]
        for one in _BINDING.finditer(words)
    ]
    cited = []
    for word in _WORD.findall(_BINDING.sub(" ", words)):
        # In 1a, the letter may only pick a literal of clause 1.
        bare = word if word in is_number else re.sub(r"(?<=\d)[a-z]$", "", word)
        if bare in is_number or re.fullmatch(r"[Cc]?\d+", bare):
            cited.append(bare)
    return Reason(text[:end].rstrip(), words, cited, ", ".join(pairs) or None)
