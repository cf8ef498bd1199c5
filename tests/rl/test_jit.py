import os
import subprocess
import sys

from aiplab.jit import BREAK_EVEN, compiled, fastest, kernel


@kernel
def square(x):
    return x * x


@kernel(fastmath=True)
def sum_of_squares(n):
    total = 0
    for i in range(n):
        total += square(i)
    return total


def test_both_forms_agree_and_size_picks_between_them():
    assert fastest(sum_of_squares, 10) is sum_of_squares
    fast = fastest(sum_of_squares, BREAK_EVEN + 1)
    assert fast is compiled(sum_of_squares)
    assert fast(100) == sum_of_squares(100) == 99 * 100 * 199 // 6
    assert fast.targetoptions["fastmath"]
    assert not compiled(square).targetoptions["fastmath"]


def test_cache_is_used_and_notices_a_callee_in_another_file(tmp_path):
    header = "from aiplab.jit import kernel\n"
    (tmp_path / "outer.py").write_text(
        header + "from inner import g\n@kernel\ndef f():\n    return g()\n"
    )
    script = (
        "import sys, outer; from aiplab.jit import compiled\n"
        "print(outer.f(), 'numba' in sys.modules)\n"
        "f = compiled(outer.f); print(f(), len(f.stats.cache_hits))"
    )

    def run():
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    (tmp_path / "inner.py").write_text(header + "@kernel\ndef g():\n    return 1\n")
    assert run() == ["1", "False", "1", "0"]
    assert run() == ["1", "False", "1", "1"]
    (tmp_path / "inner.py").write_text(header + "@kernel\ndef g():\n    return 2\n")
    assert run() == ["2", "False", "2", "0"]
