"""Lets a result print itself, in Python and in a notebook."""

from importlib import import_module


class Shown:
    def render(self, form: str = "text") -> str:
        """As "text" or "html"; a result with proofs also as "tree", "markdown", "latex", "dot"."""
        # By name, because the layers below `display` must work without it.
        return str(import_module("aiplab.display.render").render(self, form))

    def __str__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return self.render("html")
