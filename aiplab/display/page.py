"""Lines of styled text that wrap between literals. Rich is loaded only to colour them."""

import os
import shutil
import sys

from aiplab.display.console import console, shows_unicode

# A piece of text and its Rich style.
Span = tuple[str, str]

_CSS = {
    "bold": "font-weight:bold", "dim": "opacity:.65", "red": "color:#d73a49",
    "green": "color:#22863a", "yellow": "color:#b08800", "cyan": "color:#1b8aa5",
    "magenta": "color:#a347ba",
}  # fmt: skip


class Page:
    def __init__(self) -> None:
        self.width = max(40, shutil.get_terminal_size().columns)
        self.encoding = None if shows_unicode(sys.stdout) else "ascii"
        self.rows: list[list[Span]] = []

    def blank(self) -> None:
        if self.rows and self.rows[-1]:
            self.rows.append([])

    def spelt(self, text: str) -> str:
        return text.encode(self.encoding, "aiplab").decode() if self.encoding else text

    def add(self, *spans: Span | str, indent: int = 0, hang: int = 4) -> None:
        """One line. If too long it breaks between spans, or else at spaces, and hangs."""
        row: list[Span] = [(" " * indent, "")]
        used, start = indent, indent
        for span in spans:
            text, style = (span, "") if isinstance(span, str) else span
            text = self.spelt(text)
            if not text.isprintable():
                text = "".join(c if c.isprintable() else "?" for c in text)
            whole = used + len(text) <= self.width or (
                indent + hang + len(text) <= self.width and used > indent + 16
            )
            for piece in [text] if whole else text.replace(" ", "\0 ").split("\0"):
                if used + len(piece) > self.width and used > start:
                    self.rows.append(row)
                    used = start = indent + hang
                    row, piece = [(" " * used, "")], piece.lstrip()
                row.append((piece, style))
                used += len(piece)
        self.rows.append(row)

    def __str__(self) -> str:
        return "".join(["".join([text for text, _ in row]).rstrip() + "\n" for row in self.rows])

    def html(self) -> str:
        """For a notebook."""
        from html import escape

        def styled(text: str, style: str) -> str:
            css = ";".join([_CSS[word] for word in style.split()])
            return f'<span style="{css}">{escape(text)}</span>' if css else escape(text)

        rows = ["".join([styled(*span) for span in row]) for row in self.rows]
        return '<pre style="line-height:1.3">' + "\n".join(rows) + "</pre>"

    def show(self) -> None:
        if sys.stdout.isatty() or os.environ.get("FORCE_COLOR"):
            from rich.text import Text

            lines = Text("\n").join(Text.assemble(*row) for row in self.rows)
            console().print(lines, soft_wrap=True)
        else:
            sys.stdout.write(str(self))
