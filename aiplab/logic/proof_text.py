"""Cut a written proof into entries: the clauses it assumes, its definitions and its steps.

    Step 1: Resolve C6 and C3           8. Likes(Ava, y)   (6, 3) {x/Ava}
      Unifier: {x=Ava}
      Result C8: Likes(Ava, y)          C6 + C3 with {x=Ava} gives C8: Likes(Ava, y)

Nothing here decides what is right: the clauses stay text.
"""

import re
import unicodedata
from dataclasses import dataclass, field

from aiplab.errors import Place
from aiplab.logic import proof as rules
from aiplab.logic.reasons import split_reason
from aiplab.logic.written import QUOTED


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_ID = r"(?:[^\W\d][\w'-]*|\d+[a-z]?)"
_NUMBERED = r"(?:\(?[A-Za-z]{0,2}\d+'*\)?)"
_RULE_WORDS = {
    r"factor the equations|equality[- ]factor\w*": rules.EQUALITY_FACTORING,
    r"resol\w+|res\b\.?": rules.RESOLUTION,
    r"factor\w*": rules.FACTORING,
    r"(?:para|de)modul\w+|rewrit\w+": rules.PARAMODULATION,
    r"reflexivity": rules.REFLEXIVITY,
    r"evaluat\w+": rules.EVALUATION,
    r"instantiat\w+": rules.INSTANTIATION,
}
_RULE = rf"(?:{'|'.join(_RULE_WORDS)})"
_JOIN = r"(?:\s*[,+&]\s*(?:and\s+)?|\s+(?:and|with|into|against)\s+)"
_FILLER = r"(?:(?:of|on|from|between|clauses?|lines?)\s+)*"
_STOP = r"(?!(?:unifier|result|mgu|gives?|giving|using|with|to|get|we|θ|σ)\b)"
_CITED = rf"{_STOP}(?:\({_ID}\)|{_ID}(?![\w'(-]))"
_PARENTS = rf"{_CITED}(?:{_JOIN}{_FILLER}{_CITED})*"
_PAIR = rf"{_NUMBERED}(?:{_JOIN}{_NUMBERED})+"

_STEP_NUMBER = rf"(?:step\s*(?P<number>\d+)\s*[:.)-]?\s*|\d+[.):]\s*(?={_RULE}))"
_HEADER = _pattern(
    rf"{_STEP_NUMBER}?(?:(?:(?P<rule>{_RULE})(?:\s*:\s*|\s+|(?=\())|from\s+){_FILLER}"
    rf"(?P<parents>\({_PAIR}\)|{_PARENTS})|(?P<pair>{_PAIR}))(?P<rest>.*)"
)
_UNIFIER_WORD = r"(?:unifier|unify|mgu|substitution|subst|theta|sigma|θ|σ)"
_BRACES = r"\{[^{}]*\}"
_UNIFIER = _pattern(
    rf"[\s,;:(]*(?:(?:with|using|under|by)\s+)?(?:the\s+)?"
    rf"(?:(?:{_UNIFIER_WORD}\s*[:=]?\s*)+(?P<named>{_BRACES}|\[[^][]*\]|.*?(?=[,;]?\s*\bresult\b|$))"
    rf"|(?P<bare>\{{[^{{}}]*[=/↦→←>][^{{}}]*\}}|\{{\s*\}})(?=.*\w|.*[□\]}}]|\s*$))\)?(?P<rest>.*)"
)
_RESULT_WORD = (
    r"(?:(?:result|resolvent|gives?|giving|yields?|(?:to|we) (?:get|give|obtain)|therefore)"
    r"(?![\w(])|=>|-+>|[→⇒⊢])"
)
_RESULT = _pattern(rf"[\s,;:]*(?:{_RESULT_WORD}\s*:?\s*)+(?P<rest>.*)")
_LITERAL = r"(?:[¬~□{]|\[\]|[^\W\d]\w*\()"
_LABELLED = _pattern(
    rf"(?:\((?P<a>{_NUMBERED})\)[:.]?|\[(?P<b>{_NUMBERED})\][:.]?(?=\s+[^\s∨|])"
    rf"|(?P<c>{_ID})\s*:(?!-)|(?P<d>[A-Za-z]?\d+[a-z]?)[.)]"
    rf"|(?P<e>[a-z](?=\. )|\d+(?=\s+{_LITERAL}))\.?)"
    r"\s*(?P<clause>.*)"
)
_WHY = (
    rf"(?:(?:by|from)\s+)?(?:(?P<rule>{_RULE})[\s:,(]*{_FILLER})?"
    rf"(?P<parents>{_NUMBERED}(?:{_JOIN}{_NUMBERED})*)(?:[\s,;]*(?:by\s+)?(?P<after>{_RULE}))?"
    rf"[])]?(?:[\s,;:]*(?:(?:with|using)\s+)?(?:{_UNIFIER_WORD}\s*[:=]?\s*)?"
    rf"(?P<unifier>{_BRACES}))?[])]?\.?"
)
# A reason after a clause is set off by a bracket, a word, or a gap.
_JUSTIFIED = _pattern(
    rf"(?P<clause>.*?[^\s∨|∧&→≠,=<>+*(¬~-])(?:\s+[(\[]|\s+(?=by\s|from\s|{_RULE})|\s+--?\s+(?=\D)"
    rf"|\s{{2,}}|\t|\s+(?={_PAIR})){_WHY}"
)
_ASSUMED = r"(?:given|premise|axiom|assumption|(?:from )?(?:the )?(?:kb|negat\w+.*?|goal))"
_ANNOTATION = _pattern(rf"(?<=[^\s∨|])(?:\s+[(\[]{_ASSUMED}[])]|\s{{2,}}{_ASSUMED})$")
# Words in brackets at the end of a line, such as (no substitution needed).
_ASIDE = _pattern(r"\s+\((?!(?:unifier|mgu)\b)[a-z]{2,} (?!or |v )[a-z][a-z !.,-]*\)$")
_SOURCE = _pattern(r"given|premise|axiom|assumption|kb|goal|fact\b|rule|sentence|statement")
_REASON_FIRST = _pattern(rf"(?P<why>[(\[]{_PAIR}[])])\s*:?\s*(?P<clause>[^\s∨|].*)")
_NUMBER_LAST = _pattern(r"(?P<clause>.*[^\s∨|])\s+\((?P<id>C?\d+)\)")
_LOOSE_UNIFIER = _pattern(
    rf"[\s,;]*(?:with|using|under)\s+(?P<named>[^{{}}]*?[=/↦][^{{}}]*?)"
    rf"(?P<rest>,?\s+{_RESULT_WORD}.*)"
)
_RENAME = _pattern(rf"rename\s+(?:in\s+)?(?P<id>{_ID})\s*:?\s*(?P<rest>.*)")
_PREFIX = _pattern(
    r"(?P<word>goal|negated goal|negation of (?:the )?goal|assume the goal|define|skolemi[sz]e"
    r"(?: its denial)?|replace|proved|disproved|inconsistent|note|name|proof|conclusion|clauses"
    r"|kb|knowledge base|date)\s*:\s*(?P<rest>.*)"
)
_COMMENT = re.compile(rf"{QUOTED}|((?:[#%]|//).*)")
_ESCAPE = re.compile(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U(000[0-9a-f]{5}))")


@dataclass
class Entry:
    """`kind` is "clause", "step", "goal", "define", "witnesses" or "other"."""

    kind: str
    place: Place
    text: str = ""
    id: str = ""
    # For a step. `text` is its result, which stands at `result_place`.
    number: int = 0
    rule: str = ""
    parents: list[str] = field(default_factory=list)
    unifier: str | None = None
    renamings: dict[str, str] = field(default_factory=dict)
    restated: list["Entry"] = field(default_factory=list)
    result_place: Place | None = None


def key(name: str) -> str:
    """C8, c8 and 8 are one clause."""
    name = name.strip("()")
    return "C" + name.lstrip("Cc") if re.fullmatch(r"[Cc]?\d+", name) else name


def _unfinished(text: str) -> bool:
    bare = re.sub(QUOTED, "q", text)
    opened = sum(map(bare.count, "([{")) > sum(map(bare.count, ")]}"))
    return opened or bare.endswith(("∨", "|", "≠", "=", "<", "+", "*", " -", " v", " or"))


def _opens_entry(text: str) -> bool:
    patterns = (_LABELLED, _HEADER, _RESULT, _RENAME, _PREFIX)
    return any(one.match(text) for one in patterns) or bool(
        re.match(rf"{_UNIFIER_WORD}\b|\{{", text, re.IGNORECASE)
    )


def _carries_on_remark(before: str, line: str) -> bool:
    """A wrapped `Goal:` or `Skolemise:` line, whose later lines can look like anything."""
    remark, header = _PREFIX.fullmatch(before), _HEADER.match(line)
    if not (remark and remark["rest"]) or _LABELLED.match(line) or _PREFIX.match(line):
        return False
    return not (header and header["parents"])


def _table_row(line: str) -> str:
    """`| 4 | Q | 1, 2 |` of a Markdown table is `4. Q  (1, 2)`."""
    if len(line) < 2 or line[0] + line[-1] != "||":
        return line
    number, clause, *rest = [
        *(cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line[1:-1])),
        "",
    ]
    if not re.fullmatch(rf"{_NUMBERED}\.?", number):
        return ""
    reason = " ".join(rest).strip()
    return f"{number.strip('().')}. {clause}" + (f"  ; {reason}" if reason else "")


def _lines(text: str, file: str) -> list[tuple[Place, str]]:
    """Without comments and Markdown marks, and with wrapped lines joined."""
    found: list[tuple[Place, str]] = []
    indent, label_follows, in_trace = 1 << 30, False, False
    for number, raw in enumerate(unicodedata.normalize("NFC", text).splitlines(), 1):
        line = _ESCAPE.sub(lambda mark: chr(int(mark[mark.lastindex or 0], 16)), raw)
        line = re.sub(r"\*\*|`|[\ufeff\u200b]|\x1b\[[\d;]*m", "", line).replace("\xa0", " ")
        depth = len(line) - len(line.lstrip())
        # The search that `prove --trace` prints is no part of its proof.
        in_trace = line.startswith("Trace:") or (in_trace and depth > 0)
        if in_trace:
            continue
        comment = next((mark for mark in _COMMENT.finditer(line) if mark[1]), None)
        line = "" if label_follows and depth > indent else line
        label_follows = bool(comment and comment[0] == "#" and comment.start() > min(depth, indent))
        if comment and line:
            reason = comment[0].lstrip("#%/ ")
            cites = _pattern(rf"(?={_RULE}\s|from\s|{_PAIR}){_WHY}").fullmatch(reason)
            line = line[: comment.start()].rstrip()
            line += f"  {reason}" if cites and line else ""
        line = _table_row(line.strip())
        if re.match(r"[-*•]\s", line) and _opens_entry(line[1:].lstrip()):
            line = line[1:].lstrip()
        if not line:
            continue
        hangs = depth > indent and bool(found) and not _HEADER.match(found[-1][1])
        if found and (
            line[0] in "∨|"
            or (hangs and _carries_on_remark(found[-1][1], line))
            or (hangs and line[0] == "{" and found[-1][1].endswith(":"))
            or ((hangs or _unfinished(found[-1][1])) and not _opens_entry(line))
            or (hangs and _unfinished(found[-1][1]))
        ):
            found[-1] = (found[-1][0], f"{found[-1][1]} {line}")
        else:
            found.append((Place(file, number, depth + 1, raw), line))
            indent = depth
    return found


def _rule(word: str | None) -> str:
    return next((rule for one, rule in _RULE_WORDS.items() if _pattern(one).match(word or "")), "")


def _cited(text: str) -> list[str]:
    return [key(part.split()[-1]) for part in _pattern(_JOIN).split(text)]


def _label(text: str) -> tuple[str, str]:
    found = _LABELLED.fullmatch(text)
    if found is None:
        return "", text
    return key(found["a"] or found["b"] or found["c"] or found["d"] or found["e"]), found["clause"]


def _continue_step(step: Entry, place: Place, text: str) -> None:
    """Add a line, or the rest of one, to a step that has no result yet."""
    if renamed := _RENAME.fullmatch(text):
        step.renamings[key(renamed["id"])] = renamed["rest"]
        return
    stated = _UNIFIER.fullmatch(text) if step.unifier is None else None
    if stated is None and step.unifier is None and (loose := _LOOSE_UNIFIER.fullmatch(text)):
        step.unifier, text = loose["named"], loose["rest"]
    # Braces that end the step are its result, unless a word before them says otherwise.
    if stated and (stated["bare"] is None or stated["rest"].strip() or text.lstrip()[0] != ":"):
        step.unifier, text = stated["bare"] or stated["named"], stated["rest"]
    result = _RESULT.fullmatch(text)
    text = result["rest"] if result else text.lstrip(" ,;:").rstrip(".")
    name, clause = _label(text.strip())
    if not name and (numbered := _NUMBER_LAST.fullmatch(clause)):
        name, clause = key(numbered["id"]), numbered["clause"]
    if not result and name in step.parents:
        step.restated.append(Entry("clause", place, clause, name))
    elif clause:
        step.id, step.result_place = name, place
        step.text = _ASIDE.sub("", clause)


def entries(text: str, file: str) -> list[Entry]:
    found: list[Entry] = []
    numbers: set[str] = set()
    steps = 0
    for place, line in _lines(text, file):
        last = found[-1] if found else None
        numbers.add(last.id if last else "")
        step = last if last and last.kind == "step" else None
        header, prefix = _HEADER.fullmatch(line), _PREFIX.fullmatch(line)
        if header and not (_RESULT.match(line) and step and not step.text):
            steps = int(header["number"][:9]) if header["number"] else steps + 1
            step = Entry("step", place, number=steps, rule=_rule(header["rule"]))
            step.parents = _cited(header["parents"] or header["pair"])
            found.append(step)
            _continue_step(step, place, _ASIDE.sub("", header["rest"]))
        elif prefix:
            word, rest = prefix["word"].lower(), prefix["rest"]
            kind = {"goal": "goal", "define": "define", "skolemise its denial": "witnesses"}
            if word in kind:
                found.append(Entry(kind[word], place, rest))
            elif word.startswith("negat") and _label(rest)[0]:
                found.append(Entry("clause", place, *_label(rest)[::-1]))
        elif step and not step.text:
            _continue_step(step, place, line)
        elif step and step.unifier is None and (late := _UNIFIER.fullmatch(line)):
            step.unifier = late["bare"] or late["named"]
        else:
            line = _pattern(r"^step\s*\d+\s*[:.)]\s*(?=C\d|$)").sub("", line)
            entry = _clause_entry(place, line, numbers)
            if entry.kind == "step":
                entry.number = steps = steps + 1
            found.append(entry)
    return found


def _is_inside_clause(reason: re.Match[str]) -> bool:
    """In P(A - sk1) or x = A - sk1, the dash subtracts."""
    clause, rest = reason["clause"], reason.string[reason.end("clause") :]
    compares = re.search(r"[=≠<>][^∨|]*$", clause) and re.fullmatch(r" - \w+", rest)
    return _unfinished(clause) or bool(compares)


def _clause_entry(place: Place, line: str, numbers: set[str]) -> Entry:
    name, clause = _label(line)
    if not (name and clause):
        return Entry("other", place, line)
    if first := _REASON_FIRST.fullmatch(clause):
        clause = f"{first['clause']}  {first['why']}"
    reason = _JUSTIFIED.fullmatch(clause) if len(clause) < 2000 else None
    if reason and _is_inside_clause(reason):
        reason = None
    loose = split_reason(reason["clause"] if reason else _ANNOTATION.sub("", clause), numbers)
    # `Search: it chose 24 clauses` is prose.
    if loose and re.search(r"\d|^.$", name) and (loose := split_reason(clause, numbers)):
        words = (_rule(word) for word in re.findall(r"\w+", loose.words))
        rule = next(filter(None, words), "")
        if not loose.cited or (len(loose.cited) == 1 and not rule and _SOURCE.search(loose.words)):
            return Entry("clause", place, loose.clause, name)
        step = Entry("step", place, loose.clause, name, rule=rule, result_place=place)
        step.parents, step.unifier = [key(one) for one in loose.cited], loose.unifier
        return step
    if reason is None:
        return Entry("clause", place, _ANNOTATION.sub("", clause), name)
    step = Entry("step", place, reason["clause"], name, result_place=place)
    step.rule, step.parents = _rule(reason["rule"] or reason["after"]), _cited(reason["parents"])
    step.unifier = reason["unifier"]
    label = step.parents[0] if len(step.parents) == 1 and not step.rule else "C"
    if label[0] != "C" and label not in numbers:  # the statement that gives it, as in (from S2)
        return Entry("clause", place, step.text, name)
    return step
