"""Lark turns a grammar into LALR tables once; they are kept beside it as JSON."""

import json
from contextlib import suppress
from typing import Any

from aiplab.errors import InputError
from aiplab.files import shipped, write_atomic


def load_tables(name: str) -> dict[str, Any]:
    """The tables of `grammars/NAME.lark`. A wheel ships them; a checkout makes them."""
    grammar = shipped("grammars") / f"{name}.lark"
    stored = grammar.with_suffix(".tables.json")
    source = grammar.read_text(encoding="utf-8")
    tables: dict[str, Any] = json.loads(stored.read_bytes()) if stored.exists() else {}
    if tables.get("source") != source:
        tables = _build(source)
        with suppress(InputError):
            write_atomic(stored, json.dumps(tables))
    return tables


def _build(source: str) -> dict[str, Any]:
    from lark import Lark
    from lark.parsers.lalr_analysis import LALR_Analyzer, Shift

    lark = Lark(source, parser="lalr", lexer="basic", maybe_placeholders=False)
    analyzer = LALR_Analyzer(lark.parser.parser_conf, strict=True)
    analyzer.compute_lalr()  # type: ignore[no-untyped-call]
    table: Any = analyzer.parse_table
    symbols = sorted({str(symbol) for row in table.states.values() for symbol in row})
    rules = list(lark.rules)
    # 0 is an error, n > 0 shifts to state n - 1, and n < 0 reduces by rule -n - 1.
    actions = [[0] * len(symbols) for _ in table.states]
    for state, row in table.states.items():
        for symbol, (action, to) in row.items():
            code = to + 1 if action is Shift else -rules.index(to) - 1
            actions[state][symbols.index(symbol)] = code
    return {
        "source": source,
        "symbols": symbols,
        "actions": actions,
        "start": table.start_states["start"],
        "end": table.end_states["start"],
        "terminals": [
            [str(t.name), t.pattern.to_regexp(), t.name in lark.ignore_tokens]
            for t in sorted(lark.terminals, key=lambda t: (-t.priority, -t.pattern.max_width))
        ],
        "rules": [
            {
                "name": str(rule.alias or rule.origin.name),
                "origin": symbols.index(rule.origin.name) if rule.origin.name in symbols else -1,
                "inline": bool(rule.options.expand1 and not rule.alias),
                "keep": [not getattr(symbol, "filter_out", False) for symbol in rule.expansion],
            }
            for rule in rules
        ],
    }
