"""Tables as people save them, and their way into a network."""

import numpy as np
import pytest

from aiplab import MLP, InputError
from aiplab.neural.coding import hold_out
from aiplab.neural.dataset import make_dataset, open_table
from aiplab.table import parse_table, read_table

CLEAN = "a,b,kind\n1.5,-2,x\n1000.25,4,y\n3,6,x\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        "sep=|\n" + CLEAN.replace(",", "|"),
        CLEAN.replace("\n", ",\n\n"),
        "Results, 2024\nSecond line\n\n" + CLEAN + "Total,8,\nSource: a survey\n",
        "Results,,\n,,\n" + CLEAN,
        CLEAN.replace("kind\n", "kind\n-,-,-\n"),
        CLEAN.replace("kind\n", "kind\ncm,°C,\n"),
        CLEAN.replace("kind\n", "kind\n(m),1/s,[name]\n"),
        "=======\n" + CLEAN.replace("kind\n", "kind\n--- --- ----\n").replace(",", " "),
        "|a|b|kind|\n|-|:-:|--|\n|1.5|-2|x|\n|1000.25|4|y|\n|3|6|x|\n",
        "+---+-+-+\r\n|a|b|kind|\n+===+=+=+\n|1.5|-2|x|\n|1000.25|4|y|\n|3|6|x|\n+---+-+-+\n",
        "# made by a script\n# " + CLEAN,
        CLEAN.replace("3,6", "a,b,kind\n3,6"),
        'a,b,kind\n"1,5",−2,x\n"1.000,25",4,y\n3,6,x\n',
        'a,b,kind\n$1.50,(2),x\n"$1,000.25",400%,y\n$3,6,x\n',
    ],
)
def test_every_form_reads_alike(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    table = read_table(tmp_path / "t.csv")
    assert (table.names, list(table.columns[2])) == (["a", "b", "kind"], ["x", "y", "x"])
    assert [table.numbers(0).tolist(), table.numbers(1).tolist()] == [[1.5, 1000.25, 3], [-2, 4, 6]]


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("1,2,a\n3,4,b\n", False),
        ("rain,wet\nyes,no\nno,no\n", True),
        ("yes,no\nyes,yes\nno,no\n", False),
        ("?,2,a\n3,4,b\n", False),
        ("5.l,3.5,1.4,a\n4.9,3.0,1.4,a\n", False),
        ("x,2020,2021\n1,2,3\n4,5,6\n", True),
        ("0,1,2,3\n5,6,7,8\n", True),
    ],
)
def test_headers(text, header):
    assert parse_table(text).has_header == header


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n1,2\n3,4,5\n6,7\n", ":3: this row has 3 cells"),
        ("a,b\n1,2\n3,4o\n5,6\n", ":3:3: '4o' is not a finite number"),
        ("a,b\n1,2\n3,inf\n5,6\n", ":3:3: 'inf'"),
        ('a,b\n1,"1,234"\n2,999\n', "could be 1.234 or 1234"),
        ('a,b\n1,"2\n' + "3,4\n" * 30, ":2: .*never closed"),
    ],
)
def test_bad_tables_name_place_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_table(text).numbers(1)


def test_text_empty_cells_and_row_numbers():
    rows = [f"{i},n{i},{i if i else ''} kg,{'RGB'[i % 3]},{'ab'[i % 2]}" for i in range(40)]
    text = (
        "id,name,size,colour,t\n"
        + "\n".join(rows).replace(", kg", ",")
        + "\n40,n,1 kg,r,A\n41,m,1 kg,R,"
    )
    data = make_dataset(parse_table(text))
    assert data.layout.inputs == ["size", "colour=B", "colour=G", "colour=R"]
    assert set(data.y) == {"a", "b"} and data.x[-1].tolist() == [1, 0, 0, 1]
    assert data.x[0, 0] == pytest.approx(data.x[data.train[data.train > 0], 0].mean())
    notes = "\n".join(data.notes)
    for said in ("1 row with no t", "column id", "column name", "filled 1 empty cell", "in kg"):
        assert said in notes


def test_scaling_is_fitted_on_the_training_rows():
    data = make_dataset(open_table("moons.csv"))
    fitted = MLP(epochs=1).fit(*data.training, test=data.held_out).fitted
    assert fitted.scaling.mean == pytest.approx(data.x[data.train].mean(axis=0))
    assert fitted.scaling.mean != pytest.approx(data.x.mean(axis=0))


def test_truth_tables_are_neither_split_nor_scaled():
    rows = [",".join(f"{n:05b}") + f",{n.bit_count() % 2}" for n in range(32)]
    data = make_dataset(parse_table("\n".join(rows).replace("0", "-1")))
    assert data.held_out is None
    assert not MLP(epochs=1).fit(*data.training).fitted.scaling.changes


def test_the_hold_out_is_stratified_and_seeded():
    y = np.repeat([0, 1, 2], [80, 20, 1])
    train, test = hold_out(y, 0.2, True, np.random.default_rng(0))
    assert np.bincount(y[test]).tolist() == [16, 4] and sorted([*train, *test]) == list(range(101))
    again, other = (hold_out(y, 0.2, True, np.random.default_rng(s))[1] for s in (0, 1))
    assert test.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize(
    ("name", "target", "least"),
    [
        ("iris", None, 0.94),
        ("sonar", None, 0.8),
        ("penguins", None, 0.87),
        ("penguins", "species", 0.98),
    ],
)
def test_defaults_work_on_real_tables(corpus, name, target, least):
    table = open_table(str(corpus / "tables" / f"{name}.csv"))
    splits = [make_dataset(table, target, seed=seed) for seed in range(5)]
    runs = [(MLP().fit(*data.training), data) for data in splits]
    assert all(mlp.history.converged for mlp, _ in runs)
    assert np.mean([mlp.score(*data.held_out) for mlp, data in runs]) >= least


def test_a_sparse_row_of_data_is_not_a_footnote():
    table = parse_table("A,B\nt,t\nf,t\nf,\nFrom a survey,\n")
    assert list(table.columns[1]) == ["t", "t", ""] and "line 5" in table.notes[0]


@pytest.mark.parametrize(
    "text", ["a,b\n-,-\n+,+\n", "a,b\n1O,x\n2,x\n", "a,b\nBob,old\nAnn,3\n", "a\n-\n1\n"]
)
def test_a_first_row_of_signs_gaps_or_slips_is_data(text):
    assert len(parse_table(text, header=True)) == 2


def test_a_short_table_converges_by_default():
    x, y = [[1, 2], [2, 3], [3, 1], [4, 5]], [0, 1, 0, 1]
    assert all(MLP(seed=seed).fit(x, y).history.converged for seed in range(3))
