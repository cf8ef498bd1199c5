"""Training worked out by hand, with the trainer's numbers put in: as text, Markdown or LaTeX."""

import re
from collections.abc import Iterable, Iterator, Sequence

from aiplab.display import escape
from aiplab.display.neural_text import factor, number, print_table, print_wrapped, products
from aiplab.neural.backprop import BETA1, BETA2, EPSILON
from aiplab.neural.experiment import Run
from aiplab.neural.network import Network
from aiplab.neural.perceptron import Perceptron
from aiplab.neural.trainer import Rule, Step

_UNITS = 8  # of a wider layer, or a longer sum, only the start is shown
_PATTERNS = 4

Section = tuple[str, list[str]]  # a heading and its equations

_FUNCTIONS = {"sigmoid": "σ", "tanh": "tanh", "relu": "ReLU", "linear": ""}
_LATEX = str.maketrans(
    {"δ": r"\delta ", "Δ": r"\Delta ", "σ": r"\sigma ", "×": r"\times ", "→": r"\to ",
     "½": r"\tfrac12", "²": "^2", "…": r"\cdots "}
)  # fmt: skip


class _Working:
    """The equations of one update. Inputs are x, hidden units h, and outputs o."""

    def __init__(self, network: Network, rule: Rule, step: Step) -> None:
        self.network, self.rule, self.step = network, rule, step
        self.last = len(network.sizes) - 1
        self.weights = network.layers(step.before)

    def name(self, layer: int, unit: int) -> str:
        if layer in (0, self.last):
            return f"{'o' if layer else 'x'}{unit + 1}"
        return f"h{layer}.{unit + 1}" if self.last > 2 else f"h{unit + 1}"

    def units(self, layer: int) -> range:
        return range(min(_UNITS, self.network.sizes[layer]))

    def more(self, layer: int, text: str = "…") -> list[str]:
        return [text] * (self.network.sizes[layer] > _UNITS)

    def kind(self, layer: int) -> str:
        return self.network.output if layer == self.last else self.network.activation

    def sections(self) -> Iterator[Section]:
        step = self.step
        yield f"Update {step.number}, in epoch {step.epoch}", []
        for row in range(len(step.rows) if len(step.rows) <= _PATTERNS else 1):
            x = [*map(number, step.outputs[0][row, :_UNITS]), *self.more(0)]
            t = [*map(number, step.targets[row, :_UNITS]), *self.more(self.last)]
            pattern = f"x = ({', '.join(x)}), t = ({', '.join(t)})"
            which = f", pattern {row + 1} of {len(step.rows)}" * (len(step.rows) > 1)
            yield "Forward pass" + which, [pattern, *self.forward(row)]
            if len(step.rows) == 1:
                yield "Error", [self.error()]
            yield "Backward pass" + which, list(self.backward(row))
        if len(step.rows) > 1:
            yield "Error, summed over the batch", [f"E = {number(step.error)}"]
        yield "New weights", list(self.updates())

    def forward(self, row: int) -> Iterator[str]:
        for layer, (weights, biases) in enumerate(self.weights, 1):
            inputs, nets = self.step.outputs[layer - 1][row], self.step.nets[layer][row]
            for j in self.units(layer):
                name, net = self.name(layer, j), number(nets[j])
                terms = products(weights[j, :_UNITS], inputs[:_UNITS]) + self.more(layer - 1)
                yield f"net({name}) = {' + '.join([*terms, factor(biases[j])])} = {net}"
                if self.kind(layer) == "softmax":
                    powers = [f"exp({number(z)})" for z in nets[:_UNITS]] + self.more(layer)
                    applied = f"exp({net}) / ({' + '.join(powers)}) = "
                else:
                    function = _FUNCTIONS[self.kind(layer)]
                    applied = f"{function}({net}) = " if function else ""
                yield f"{name} = {applied}{number(self.step.outputs[layer][row, j])}"
            yield from self.more(layer)

    def error(self) -> str:
        pairs = list(zip(self.step.targets[0], self.step.outputs[-1][0], strict=True))
        if self.rule.loss == "squared":
            terms = [f"({number(t)} - {factor(o)})²" for t, o in pairs]
        else:
            terms = [f"{number(t)} × ln({number(o)})" for t, o in pairs if t]
            if self.network.output == "sigmoid":
                terms += [f"{number(1 - t)} × ln(1 - {number(o)})" for t, o in pairs if t != 1]
        total = " + ".join(terms[:_UNITS] + ["…"] * (len(terms) > _UNITS))
        sign = "½ × " if self.rule.loss == "squared" else "-"
        return f"E = {sign}({total}) = {number(self.step.error)}"

    def backward(self, row: int) -> Iterator[str]:
        step = self.step
        for layer in range(self.last, 0, -1):
            for j in self.units(layer):
                o = step.outputs[layer][row, j]
                slope = {
                    "sigmoid": f" × {factor(o)} × (1 - {factor(o)})",
                    "tanh": f" × (1 - {factor(o)}²)",
                    "relu": f" × {int(o > 0)}",
                }.get(self.kind(layer), "")
                if layer == self.last:
                    blame = f"{number(step.targets[row, j])} - {factor(o)}"
                    slope *= self.rule.loss == "squared"
                else:
                    onward = self.weights[layer][0][:_UNITS, j]
                    terms = products(step.deltas[layer + 1][row, :_UNITS], onward)
                    blame = " + ".join(terms + self.more(layer + 1))
                formula = f"({blame}){slope}" if slope else blame
                yield f"δ({self.name(layer, j)}) = {formula} = {number(step.deltas[layer][row, j])}"
            yield from self.more(layer)

    def updates(self) -> Iterator[str]:
        places = self.network.layers(self.network.places())
        for layer in range(self.last, 0, -1):
            weights, biases = places[layer - 1]
            for j in self.units(layer):
                name, delta = self.name(layer, j), self.step.deltas[layer][:, j]
                for i in self.units(layer - 1):
                    terms = products(delta, self.step.outputs[layer - 1][:, i])
                    link = f"{self.name(layer - 1, i)}→{name}"
                    yield from self.update(f"w({link})", weights[j, i], terms, self.rule.decay)
                yield from self.more(layer - 1)
                yield from self.update(f"b({name})", biases[j], list(map(factor, delta)), 0)
            yield from self.more(layer)

    def update(self, name: str, at: int, terms: list[str], decay: float) -> Iterator[str]:
        step, rule = self.step, self.rule
        old, new, rate = number(step.before[at]), number(step.after[at]), number(rule.rate)
        if len(terms) == 1:
            pull = terms[0]
        else:
            total = f"({' + '.join(terms)})" if len(terms) <= _PATTERNS else factor(step.sums[at])
            pull = f"{total} / {len(terms)}"
        if decay:
            pull = f"({pull} - {number(decay)} × {factor(step.before[at])})"
        mean, previous = step.mean[at], factor(step.previous_mean[at])
        if rule.optimiser == "adam":
            square, n = number(step.square[at]), step.number
            yield f"m = {BETA1} × {previous} + {1 - BETA1:.1f} × {pull} = {number(mean)}"
            earlier = number(step.previous_square[at])
            yield f"v = {BETA2} × {earlier} + {1 - BETA2:.3f} × ({pull})² = {square}"
            move = (
                f"({number(mean)} / (1 - {BETA1}^{n})) / "
                f"(sqrt({square} / (1 - {BETA2}^{n})) + {EPSILON})"
            )
            yield f"{name} = {old} + {rate} × {move} = {new}"
        elif rule.momentum:
            carried = f"{number(rule.momentum)} × {previous}"
            yield f"Δ{name} = {rate} × {pull} + {carried} = {number(mean)}"
            yield f"{name} = {old} + {factor(mean)} = {new}"
        else:
            yield f"{name} = {old} + {rate} × {pull} = {new}"


def show_backprop_trace(run: Run, form: str, summary: Sequence[str]) -> None:
    """Markdown and LaTeX make a whole document, which ends with `summary`."""
    plan = run.plan
    network = Network(plan.sizes, plan.activation, plan.output, run.history.steps[0].before)
    inputs = run.data.layout.inputs
    named = [f"x{i} is {name}" for i, name in enumerate(inputs[:_UNITS], 1) if name != f"x{i}"]
    legend = ["Inputs, as the network sees them: " + ", ".join(named) + "."] * bool(named)
    sections = (
        s for step in run.history.steps for s in _Working(network, plan.rule, step).sections()
    )
    if form == "latex":
        parts = [*map(escape.latex, legend), *map(_latex_section, sections)]
        print(_latex_document(parts, summary))
    elif form == "markdown":
        parts = list(map(escape.markdown, legend))
        for heading, lines in sections:
            parts.append(f"{'###' if lines else '##'} {heading}")
            parts += ["\n".join(f"- {line}" for line in lines)] * bool(lines)
        print("\n\n".join([*parts, *map(escape.markdown, summary)]))
    else:
        for line in legend:
            print_wrapped(line)
        for heading, lines in sections:
            print_wrapped(heading if lines else "\n" + heading, style="" if lines else "bold")
            for line in lines:
                print_wrapped(line, indent=2)
        print()


def _latex_section(section: Section) -> str:
    heading, lines = section
    if not lines:
        return rf"\section*{{{heading}}}"
    rows = " \\\\\n".join(map(_latex_equation, lines))
    return f"\\subsection*{{{heading}}}\n\\begin{{align*}}\n{rows}\n\\end{{align*}}"


def _latex_equation(line: str) -> str:
    rows, length = [""], 0
    for piece in re.split(r"(?= [+=/] )", line):
        if length and length + len(piece) > 64:
            rows.append(r"&\quad {}")
            length = 0
        rows[-1] += piece
        length += len(piece)
    text = " \\\\\n".join(rows)
    text = text.replace(" = ", " &= ", 1) if " = " in text else "&" + text
    text = re.sub(r"\b([xho])(\d+(?:\.\d+)?)", r"\1_{\2}", text)
    text = re.sub(r"\^(\d+)", r"^{\1}", text)
    text = re.sub(r"([\d.]+)e([-+])0*(\d+)", r"{(\1 \\cdot 10^{\2\3})}", text)
    text = re.sub(r"\b(net|ReLU|tanh|exp|ln|sqrt)\b", r"\\mathrm{\1}", text)
    return text.translate(_LATEX)


def _latex_document(parts: Iterable[str], summary: Sequence[str]) -> str:
    opening = (
        "\\documentclass{article}\n\\usepackage[margin=2cm]{geometry}\n"
        "\\usepackage{amsmath,longtable}\n\\allowdisplaybreaks\n\\begin{document}"
    )
    words = [escape.latex(line).replace("η", r"$\eta$").replace("²", "$^2$") for line in summary]
    return "\n\n".join([opening, *parts, *words, r"\end{document}"])


def show_perceptron_trace(model: Perceptron, form: str, summary: Sequence[str]) -> None:
    """One row per pattern: x, t, net, y, Δw and the new w."""
    count, several = model.weights.shape[1] - 1, len(model.weights) > 1
    shown = range(min(count, _UNITS))
    picked = [*shown, count]
    weights = [f"w{i + 1}" for i in shown] + ["b"]
    head = ["epoch", *["unit"] * several, *(f"x{i + 1}" for i in shown), "t", "net", "y"]
    head += [f"Δ{name}" for name in weights] + weights
    rows = [
        ["start", *[str(unit + 1)] * several, *[""] * (len(shown) + 3 + len(picked))]
        + [number(w, 5) for w in start[picked]]
        for unit, start in enumerate(model.start)
    ]
    for line in model.trace:
        values = [*line.x[shown], line.t, line.net, line.y, *line.change[picked], *line.w[picked]]
        labels = [str(line.epoch), *[str(line.unit + 1)] * several]
        rows.append(labels + [number(value, 5) for value in values])
    if form == "latex":
        titles = [re.sub(r"(\d+)", r"_{\1}", h).translate(_LATEX) for h in head]
        titles = [h if h in ("epoch", "unit", "net") else f"${h}$" for h in titles]
        body = "".join(" & ".join(row) + " \\\\\n" for row in rows)
        size = "\\scriptsize\\tabcolsep=2pt\n" * (len(head) > 10)
        top = f"\\begin{{longtable}}{{{'r' * len(head)}}}\n{' & '.join(titles)} \\\\ \\hline\n"
        print(_latex_document([f"{{{size}{top}{body}\\end{{longtable}}}}"], summary))
    elif form == "markdown":
        for row in (head, ["--:"] * len(head), *rows):
            print(f"| {' | '.join(row)} |")
        print("".join(f"\n{escape.markdown(line)}\n" for line in summary), end="")
    else:
        print_table(head, rows)
        if count > _UNITS:
            print(f"(the first {_UNITS} of {count} inputs)")
        print()
