"""A network as TOML: a table for each variable.

[Rain]
p = 0.2                     # states are true and false unless listed

[Grass]
states = ["dry", "damp", "wet"]
parents = ["Rain"]
p.true = [0, 0.1, 0.9]
p.false = [0.8, 0.2, 0]
"""

import tomli_w

from aiplab.errors import InputError, Place
from aiplab.probability.bayes.drafts import Draft, DraftTable
from aiplab.probability.bayes.network import BayesNet
from aiplab.probability.distributions import read_number, read_numbers
from aiplab.probability.names import Names, read_names
from aiplab.toml_file import KeyPath, TomlFile, parse_toml

_BOOLEAN = ("true", "false")


def parse(text: str, source: str) -> BayesNet:
    file = parse_toml(text, source)
    if isinstance(file.get("transition"), list):
        fix = "Use it with `aiplab hmm`."
        raise InputError("this is an HMM, not a Bayesian network", Place(source), fix)
    states = {}
    for name, value in file.data.items():
        if isinstance(value, dict):
            states[name] = _states(file, name)
        elif name == "version":
            file.check_version()
        elif name != "name":
            fix = f"A variable is a table: [{name}], with its p on the next line."
            raise file.error(f"unknown key {name}", name, fix=fix, key=True)
    if not states:
        raise file.error("this file has no variables", fix="See `aiplab bayes --help`.")
    draft: Draft[KeyPath] = Draft(states, lambda path: file.place(*path, key=True))
    for name in states:
        given = file.get(name, "parents")
        parents = read_names(file, f"a parent of {name}", name, "parents").all if given else ()
        found = [draft.variable(parent, (name, "parents", k)) for k, parent in enumerate(parents)]
        _fill(file, draft.table(name, found, (name,)))
    return draft.network("" if "name" in states else str(file.get("name", default="")))


def _states(file: TomlFile, name: str) -> Names:
    if not name.strip() or not name.isprintable():
        raise file.error(f"{name!r} cannot name a variable", name, key=True)
    file.check_keys(["states", "parents", "p"], name)
    if "p" not in file.data[name]:
        raise file.error(f"{name} has no probabilities", name, fix="Give them as p = …")
    kind = f"a state of {name}"
    listed = "states" in file.data[name]
    return read_names(file, kind, name, "states") if listed else Names(_BOOLEAN, kind)


def _fill(file: TomlFile, table: DraftTable[KeyPath]) -> None:
    def row(*path: str | int) -> list[float]:
        if isinstance(file.get(*path), list):
            return read_numbers(file, *path)
        first = read_number(file, *path)  # of two states, the first one's probability is enough
        return [first, float(f"{1 - first:.15f}")] if len(table.states) == 2 else [first]

    path = (table.name, "p")
    rows = file.get(*path)
    if isinstance(rows, dict) and table.parents:
        for key in rows:
            labels = [label.strip() for label in key.split(",")]
            if len(table.parents) == 1 and table.parent_states[0].find(key) is not None:
                labels = [key]
            elif key == "default":
                table.put(-1, row(*path, key), (*path, key))
                continue
            table.add(labels, row(*path, key), (*path, key))
    elif isinstance(rows, dict):
        raise file.error(f"{table.name} has rows, but no parents", *path, fix="List its parents.")
    elif not table.parents:
        table.put(0, row(*path), path)
    elif isinstance(rows, list) and len(rows) == table.height:
        for number in range(table.height):
            table.put(number, row(*path, number), (*path, number))
    else:
        example = ", ".join(states.all[0] for states in table.parent_states)
        cause = f"{table.name} needs {table.height} rows, one for each case of its parents"
        raise file.error(cause, *path, fix=f'Write each as p."{example}" = …')


def _key(name: str) -> str:
    return tomli_w.dumps({name: 0}).removesuffix(" = 0\n")


def _list(names: tuple[str, ...] | list[str]) -> str:
    return "[" + ", ".join(tomli_w.dumps({"a": name})[4:-1] for name in names) + "]"


def write(net: BayesNet) -> str:
    heading = {"version": 1, "name": net.name}
    lines = [tomli_w.dumps({k: v for k, v in heading.items() if v and k not in net.variables})]
    for v, name in enumerate(net.variables):
        lines += [f"[{_key(name)}]", f"states = {_list(net.states[v].all)}"]
        rows = net.tables[v].reshape(-1, len(net.states[v])).tolist()
        if not net.parents[v]:
            lines += [f"p = {rows[0]}", ""]
            continue
        lines.append(f"parents = {_list([net.variables[u] for u in net.parents[v]])}")
        if any("," in s or s != s.strip() for u in net.parents[v] for s in net.states[u].all):
            lines += ["p = [", *(f"  {row}," for row in rows), "]"]
        else:
            keys = (_key(", ".join(labels)) for labels in net.rows(v))
            lines += [f"p.{key} = {row}" for key, row in zip(keys, rows, strict=True)]
        lines.append("")
    return "\n".join(lines)
