"""Sheets as Markdown, as a LaTeX document, and as a Graphviz graph."""

import re
import textwrap
import unicodedata

from aiplab.display import escape
from aiplab.display.sheet import Sheet, reason, remarks, unifier_text
from aiplab.display.tree import fact_text, source
from aiplab.logic.proof import NEGATED_GOAL
from aiplab.logic.syntax import clause_text

_MATH = {
    "¬": r"\neg", "∧": r"\wedge", "∨": r"\vee", "⊕": r"\oplus", "→": r"\rightarrow",
    "↔": r"\leftrightarrow", "∀": r"\forall", "∃": r"\exists", "≠": r"\neq", "□": r"\square",
    "…": r"\ldots",
}  # fmt: skip
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
# Latin letters that pdfLaTeX's T1 fonts lack.
_NOT_IN_T1 = "ĦħĸĿŀŉŦŧſ"
_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage[margin=2cm]{geometry}
\usepackage{amssymb,array,longtable}
\newcolumntype{R}[1]{>{\raggedright\arraybackslash}p{#1\linewidth}}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\renewcommand{\arraystretch}{1.25}
\begin{document}
\raggedright"""
_COLUMNS = ("No.", "Clause", "Reason", "Unifier")


def _rows(sheet: Sheet) -> list[tuple[str, ...]]:
    lines = sheet.proof.premises + sheet.proof.steps if sheet.proof else []
    return [(one.id, clause_text(one.clause), reason(one), unifier_text(one)) for one in lines]


def _lists(sheet: Sheet) -> dict[str, list[str]]:
    lists = dict(sheet.sections)
    if sheet.derivation:
        lists["Derivation"] = [
            f"{fact_text(node)}, by {node.label}"
            + (f" from {', '.join(map(fact_text, node.conditions))}" if node.conditions else "")
            for node in sheet.derivation.nodes()
        ]
    if sheet.proof and (made := remarks(sheet.proof)):
        lists["New names"] = made
    return lists


def markdown(sheets: list[Sheet]) -> str:
    text = escape.markdown
    blocks = []
    for sheet in sheets:
        blocks.append(f"### {text(sheet.title)}")
        for title, lines in _lists(sheet).items():
            blocks += [f"**{text(title)}**", "\n".join([f"- {text(line)}" for line in lines])]
        if rows := _rows(sheet):
            table = [_COLUMNS, ["---"] * len(_COLUMNS), *(map(text, row) for row in rows)]
            blocks.append("\n".join([f"| {' | '.join(row)} |" for row in table]))
        if sheet.verdict:
            blocks.append(f"**{sheet.verdict}:** {text(sheet.meaning)}")
    return "\n\n".join(blocks) + "\n"


def _latex_character(mark: re.Match[str]) -> str:
    character = mark[0]
    if character in _MATH:
        return f"${_MATH[character]}$"
    if character in _GREEK:
        name = unicodedata.name(character).split()[-1].replace("LAMDA", "LAMBDA")
        return f"$\\{name.lower() if character.islower() else name.title()}$"
    if "₀" <= character <= "₉":
        return f"$_{unicodedata.digit(character)}$"
    if "À" <= character <= "ž" and character not in _NOT_IN_T1:
        return character
    return f"\\texttt{{[U+{ord(character):04X}]}}"


def _latex(text: str) -> str:
    """Text mode, so that names stay as they are and long clauses wrap."""
    # {} parts the pairs that TeX would set as one dash or quotation mark.
    text = re.sub(r"[-'`,](?=[-'`,])|[!?](?=`)", r"\g<0>{}", escape.latex(text))
    if len(text) > 100:  # a deeply nested term has no space at which to break
        text = text.replace("(", r"(\allowbreak{}")
    return re.sub(r"[^\x00-\x7f]", _latex_character, text)


def latex(sheets: list[Sheet]) -> str:
    lines = [_PREAMBLE]
    for sheet in sheets:
        lines.append(f"\\subsection*{{{_latex(sheet.title)}}}")
        for title, items in _lists(sheet).items():
            lines += [f"\\textbf{{{_latex(title)}}}", r"\begin{itemize}\setlength{\itemsep}{-1ex}"]
            lines += [*(f"\\item {_latex(item)}" for item in items), r"\end{itemize}"]
        if rows := _rows(sheet):
            lines.append(r"\begin{longtable}{@{}l R{0.43} R{0.19} R{0.24}@{}}")
            lines.append(
                " & ".join([f"\\textbf{{{name}}}" for name in _COLUMNS]) + r"\\\hline\endhead"
            )
            lines += [" & ".join(map(_latex, row)) + r" \\" for row in rows]
            lines.append(r"\end{longtable}")
        if sheet.verdict:
            lines.append(f"\\textbf{{{sheet.verdict}:}} {_latex(sheet.meaning)}")
    return "\n".join([*lines, r"\end{document}"]) + "\n"


def _label(*lines: str) -> str:
    return escape.dot("\n".join([textwrap.fill(line, 56) for line in lines if line]))


def _graph(sheet: Sheet, prefix: str) -> list[str]:
    """Each clause or fact is a box, with an arrow to what is drawn from it."""
    boxes: list[tuple[str, str, list[int]]] = []
    if sheet.derivation:
        nodes = sheet.derivation.nodes()
        numbers = {id(node): k for k, node in enumerate(nodes)}
        for node in nodes:
            colour = "palegreen" if node.fact is None else "white" if node.conditions else "gray92"
            sources = [numbers[id(one)] for one in node.conditions]
            boxes.append(
                (_label(fact_text(node), f"({node.label})" if node.fact else ""), colour, sources)
            )
    elif sheet.proof:
        lines = sheet.proof.premises + sheet.proof.steps
        numbers = {id(line): k for k, line in enumerate(lines)}
        for line in lines:
            colour = "lightyellow" if line.rule == NEGATED_GOAL else "gray92"
            if line.parents:
                colour = "palegreen" if line is sheet.proof.conclusion else "white"
            why = f"{line.rule} {unifier_text(line)}".strip() if line.parents else source(line)
            label = _label(f"{line.id}: {clause_text(line.clause)}", f"({why})")
            boxes.append((label, colour, [numbers[id(parent)] for parent in line.parents]))
    else:
        for title, items in sheet.sections.items():
            boxes.append((_label(title, *items[:100], "…" * (len(items) > 100)), "white", []))
    found = []
    for k, (label, colour, sources) in enumerate(boxes or [('""', "white, style=invis", [])]):
        found.append(f"{prefix}{k} [label={label}, fillcolor={colour}];")
        found += [f"{prefix}{j} -> {prefix}{k};" for j in sources]
    return found


def dot(sheets: list[Sheet]) -> str:
    lines = ["digraph proof {", '  graph [fontname="Helvetica", labelloc=t, pencolor=gray];']
    lines.append('  node [shape=box, style="rounded,filled", fontname="Helvetica"];')
    for k, sheet in enumerate(sheets):
        verdict = f"{sheet.verdict}: {sheet.meaning}" if sheet.verdict else ""
        lines += [f"  subgraph cluster{k} {{", f"    label={_label(sheet.title, verdict)};"]
        lines += [*(f"    {line}" for line in _graph(sheet, f"n{k}_")), "  }"]
    return "\n".join([*lines, "}"]) + "\n"
