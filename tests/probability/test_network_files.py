import re

import numpy as np
import pyagrum
import pytest
from numpy.testing import assert_allclose

from aiplab import BayesNet, InputError
from aiplab.files import locate

HEAD = """network n { property "a; b"; }
variable A { type discrete [ 2 ] { t, f }; property position = (1, 2); }
variable B { type discrete[2] {t f}; }  // no commas
variable "C" { /* ; */ type discrete [ 2 ] { "t", "f" }; }
probability ( A ) { table 0.2, 0.8; }
probability ( B ) { table .6 4e-1; }
probability ( C | A, B ) {
"""
NETWORKS = "alarm andes asia cancer child earthquake hepar2 insurance munin1 pigs sachs win95pts"


def with_rows(rows):
    return BayesNet.parse(HEAD + rows + "\n}", "bif", "n.bif")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("(f,t) .3, .7; (t,t) .9, .1; (f,f) .1, .9; (t,f) .7, .3;", 0.34),
        ('("f" "t") .3 /**/ .7; (t,t) .9 .1; (f,f) .1, // x\n .9; (t,f) .7, .3;', 0.34),
        ("table .9 .7 .3 .1  .1 .3 .7 .9;", 0.34),
        ("(t,t) 0.9, 0.1; default 0.2, 0.8;", 0.284),
        ("default 0.2, 0.8; (t,t) 0.9, 0.1;", 0.284),
    ],
)
def test_rows_go_by_their_labels(rows, expected):
    assert_allclose(with_rows(rows).query("C")["t"], expected)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("default .5 .5; (t,f) 1.2, -0.2;", r"n.bif:8:16: the row P\(C \| A=t, B=f\) holds 1.2"),
        ("default .5 .6;", "n.bif:8:1: .* sums to 1.1"),
        ("(t,t) 1 0;", r"n.bif:7:1: the row P\(C \| A=t, B=f\) is missing"),
        ("(t,t) 1 0; (t,t) 1 0;", "8:12: .* given twice"),
        ("(t,ff) 1 0;", "(?s)ff is not a state of B.*Did you mean f"),
        ("(t) 1 0;", "each of its 2 parents"),
        ("(t,t) 1;", "needs 2 numbers"),
        ("(t,t) 1 O;", "'O' is not a number"),
        ("table 1 0;", "needs 8 numbers"),
        ("(t,t) 1 0", "9:1: not valid BIF: found '}', but expected"),
        ("default 1 0; } probability (A) { table 1 0;", "second table"),
        ("default 1 0; } probability (D) { table 1 0;", "D is not a variable"),
    ],
)
def test_bad_bif_names_the_place(rows, message):
    with pytest.raises(InputError, match=message):
        with_rows(rows)


@pytest.mark.parametrize(
    ("row", "expected"), [("0.7, 0.2, 0.1", 0.7), ("0.333, 0.333, 0.333", 1 / 3)]
)
def test_rounded_rows_are_normalised(row, expected):
    net = BayesNet.parse(f'[A]\nstates = ["x", "y", "z"]\np = [{row}]')
    assert_allclose(net.tables[0][0], expected)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Earthquake"]', '"Earthqake"]', "(?s)b:11:24: Earthqake.*Did you mean Earthquake"),
        ("0.29", "1.29", r"b:14:1: the row P\(Alarm \| Burglary=false, Earthquake=true\)"),
        ('p."false, true" = 0.29', "", "Earthquake=true. is missing"),
        ("p = 0.001", 'parents = ["MaryCalls"]\np = [0.1, 0.2]', "cycle: .*Alarm → MaryCalls"),
        ("p = 0.001", "prob = 0.001", "unknown key prob"),
        ("p = 0.001", "p.true = 0.001", "no parents"),
        ("p.true = 0.90", "p.ture = 0.90", "Did you mean true"),
    ],
)
def test_bad_toml_names_the_place(old, new, message):
    with pytest.raises(InputError, match=message):
        BayesNet.parse(locate("burglary.toml").read_text().replace(old, new), file="b")


@pytest.mark.parametrize("form", ["toml", "bif"])
def test_awkward_names_survive_saving(form, tmp_path):
    states = ["default", "a, b", "table", ">=7.5", "x//y", "property", "é\\", "(1)"]
    table = np.random.default_rng(0).dirichlet([1, 1], len(states))
    net = BayesNet(
        [
            ("version", states, [], [1 / 8] * 8),
            ("my variable", ["default", "type"], ["version"], table),
            ("network", ["1"], ["my variable"], [[1], [1]]),
        ]
    )
    again = BayesNet.load(net.save(tmp_path / f"n.{form}"))
    assert again.variables == net.variables
    assert again.states[0].all == tuple(states)
    assert again.layout.values.tolist() == net.layout.values.tolist()


def test_pyagrum_reads_what_is_written(tmp_path):
    net = BayesNet.load(locate("burglary.toml"))
    peer = pyagrum.loadBN(str(net.save(tmp_path / "b.bif")))
    assert_allclose(
        peer.cpt("Alarm")[{"Burglary": "false", "Earthquake": "true"}], [0.29, 0.71], 1e-6
    )


@pytest.mark.parametrize("name", NETWORKS.split())
def test_agreement_with_pyagrum(name, corpus, tmp_path):
    path = corpus / "bif" / f"{name}.bif"
    net, text = BayesNet.load(path), path.read_text()
    if name == "child":  # pyAgrum cannot read names such as Asy/Patch and >=7.5
        odd = {state for states in net.states for state in states.all if not state.isidentifier()}
        spelt = {state: f"odd{k}" for k, state in enumerate(sorted(odd))}
        text = re.sub(r"[^\s,(){};]+", lambda word: spelt.get(word[0], word[0]), text)
    (tmp_path / "n.bif").write_text(text)
    peer, random = pyagrum.loadBN(str(tmp_path / "n.bif")), np.random.default_rng(1)
    for number, world in enumerate(net.sample(8).tolist()):
        target, *seen = random.permutation(len(world))[:4].tolist()
        engine = pyagrum.VariableElimination(peer)
        engine.setEvidence({net.variables[v]: world[v] for v in seen})
        expected = engine.posterior(net.variables[target]).tolist()
        evidence = {net.variables[v]: net.states[v].all[world[v]] for v in seen}
        found = [net.query(net.variables[target], evidence)]
        found += [net.marginals(evidence)[net.variables[target]]] if number == 0 else []
        for posterior in found:
            assert_allclose(list(posterior.values()), expected, atol=1e-6)
