"""Users' text, made safe to put into LaTeX, Markdown, dot and CSV."""

import re

_LATEX = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # or it could open the optional argument of \\ or \item
        "]": "{]}",
    }
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def plain(text: str) -> str:
    """One line, with a space for each control character."""
    return _CONTROL.sub(" ", text)


def latex(text: str) -> str:
    """For text mode. In a formula, wrap it in `\\text{}`."""
    return plain(text).translate(_LATEX)


def markdown(text: str) -> str:
    """For a line of running text or a table cell."""
    text = re.sub(r"[\\`*_\[\]<>|~$&#]", r"\\\g<0>", plain(text))
    return re.sub(r"^(\s*\d+(?=[.)])|\s*(?=[-+=]))", r"\1\\", text)


def dot(text: str) -> str:
    """A whole quoted string, quotes included. Line breaks stay line breaks."""
    text = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return '"' + "\\n".join(map(plain, text.split("\n"))) + '"'


def csv_cell(text: str) -> str:
    """A whole cell, quoted if need be, that a spreadsheet will not run as a formula."""
    if text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text
