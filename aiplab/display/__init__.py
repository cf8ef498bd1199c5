"""Results as terminal text, LaTeX, Markdown, dot and plots."""
