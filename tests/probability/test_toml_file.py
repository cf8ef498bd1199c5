import pytest

from aiplab.display import escape
from aiplab.errors import InputError
from aiplab.toml_file import parse_toml

TEXT = '''# a = [
map = """
x = [ "#
"""
when = 2020-01-01 10:00:00
"a.b" . c = [1, [2, 'x]'], # 3
  {d = 4, e.f = 5},]
[[layer]]
size = 6
[[layer]]
size = 7
[layer.more]
g = 8
'''


@pytest.mark.parametrize(
    ("path", "start"),
    [
        (("a.b", "c", 1, 1), "'x]'"),
        (("a.b", "c", 2, "e", "f"), "5"),
        (("layer", 0, "size"), "6"),
        (("layer", 1, "size"), "7"),
        (("layer", 1, "more", "g"), "8"),
        (("layer", 1, "more", "absent"), "layer.more"),
        (("map",), '"""'),
    ],
)
def test_a_value_is_located(path, start):
    place = parse_toml(TEXT).place(*path)
    assert place.text[place.column - 1 :].startswith(start)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = 1\nb = [rain]", r"(?s)f:2:6.*in quotes"),
        ("a = .5", "digit before"),
        ("a = [1,\n", "f:1:8"),
        ("a = 1\na = 2\n", "twice"),
        ("a = " + "[" * 50_000, "nests too deeply"),
        ("a = " + "9" * 5000, "too long"),
    ],
)
def test_a_syntax_error_is_located(text, message):
    with pytest.raises(InputError, match=message):
        parse_toml(text, "f")


def test_an_unknown_key_gets_the_nearest():
    with pytest.raises(InputError, match=r"(?s)f:2:1.*Did you mean step"):
        parse_toml("\nsetp = 1", "f").check_keys(["step", "map"])


def test_text_stays_text():
    assert escape.latex(r"\a_%") == r"\textbackslash{}a\_\%"
    assert escape.markdown("1. *a|b*") == r"1\. \*a\|b\*"
    assert escape.dot('a"\\\nb') == r'"a\"\\\nb"'
    assert escape.csv_cell('=1,"a"') == '"\'=1,""a"""'
    assert escape.csv_cell("-0.5") == "-0.5"
