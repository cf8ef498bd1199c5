"""Questions as people write them: `P(Burglary | JohnCalls, ¬MaryCalls, Weather=rain)`."""

import re
from typing import NamedTuple

from aiplab.errors import InputError, Place
from aiplab.probability.bayes.network import BayesNet

_ITEM = re.compile(r'(?:"[^"]*"|[^,;|&∧⊥])+|[,;|&∧⊥]')
_WRAPPED = re.compile(r"\s*(?:[Pp]r?)\s*[(\[](.*)[)\]]\s*", re.DOTALL)
_NEGATION = re.compile(r"[¬~!-]\s*|not\s+")


class Question(NamedTuple):
    """Names are spelt as in the network."""

    targets: dict[str, str | None]  # each with its state, if one was given
    given: dict[str, str | None]

    @property
    def evidence(self) -> dict[str, str]:
        return {name: state for name, state in self.given.items() if state is not None}

    @property
    def event(self) -> dict[str, str]:
        return {name: state for name, state in self.targets.items() if state is not None}


def parse_question(net: BayesNet, text: str, given: str = "", states: bool = True) -> Question:
    """`given` is more evidence. With `states`, a bare name in the evidence is true."""
    question = Question({}, {})
    for source, side in ((text, question.targets), (given, question.given)):
        wrapped = _WRAPPED.fullmatch(source)
        for item in _ITEM.finditer(source, *(wrapped.span(1) if wrapped else (0, len(source)))):
            word = item[0].strip()
            place = Place("<query>", 1, item.end() - len(item[0].lstrip()) + 1, source)
            if word == "|":
                side = question.given
            elif word not in ("", "*", *",;&∧⊥"):
                name, state = _item(net, word, place, bare=not states or side is question.targets)
                if side.setdefault(name, state) != state:
                    raise InputError(f"{name} is given two different states", place)
    return question


def _item(net: BayesNet, word: str, place: Place, bare: bool) -> tuple[str, str | None]:
    def unquoted(text: str) -> str:
        text = text.strip()
        return text[1:-1] if text[:1] == text[-1:] and text[:1] in ("'", '"') else text

    name, equals, state = word.partition("=") if net.names.find(word) is None else (word, "", "")
    negation = None if equals or net.names.find(word) is not None else _NEGATION.match(word)
    name = unquoted(name[negation.end() :] if negation else name)
    v = net.names.find(name)
    if v is None:
        if name.count("(") != name.count(")") or name.endswith("!"):
            fix = "Write it as P(X | Y=state, Z=state)."
            raise InputError("this is not a variable or variable=state", place, fix)
        raise net.names.unknown(name, place)
    name, states = net.variables[v], net.states[v]
    if bare and not equals and not negation:
        return name, None
    spellings = [state, state.removeprefix("=")] if equals else ["false" if negation else "true"]
    for spelling in map(unquoted, spellings):
        if (code := states.find(spelling)) is not None:
            return name, states.all[code]
    if equals:
        column = place.column + len(word) - len(state.lstrip())
        raise states.unknown(unquoted(state), place._replace(column=column))
    fix = f"Write, for example, {name}={states.all[0]}."
    raise InputError(f"{name} is not true or false, so it needs a state", place, fix)
