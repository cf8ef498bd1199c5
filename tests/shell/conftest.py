import io

import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AIPLAB_HISTORY", str(tmp_path / ".history"))


@pytest.fixture
def pipe(cli, monkeypatch):
    """Pipe lines into `aiplab`."""

    def run(*lines, arguments=()):
        data = "\n".join(lines).encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return cli(*arguments)

    return run


@pytest.fixture
def write(tmp_path):
    def run(name, *lines):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return run
