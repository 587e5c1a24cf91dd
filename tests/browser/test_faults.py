"""What keeps a page from being recorded names its line, and leaves no process behind."""

import shlex
import socket
import sys

import pytest

from mihenk.audit.rubric import parse_rubric
from mihenk.browser.capture import capture
from mihenk.browser.driving import server, tab
from mihenk.errors import MihenkError
from tests.support.command import is_gone

SERVER = f"{shlex.quote(sys.executable)} -m http.server {{port}} --bind 127.0.0.1"
PAGE = "<link rel=icon href=data:,><button onclick='for (;;);'>Hang</button>"


def failure(folder, front_matter):
    (folder / "index.html").write_text(PAGE)
    rubric = parse_rubric(f"---\n{front_matter}\n---\n1. Calm", "rubric.md", folder, folder)
    with pytest.raises(MihenkError) as raised:
        capture(rubric.plan, folder / "evidence")
    return str(raised.value)


def test_a_missing_element_stops_the_whole_server(tmp_path):
    start = f"start: sleep 600 & echo $! > pid; {SERVER}"
    said = failure(tmp_path, f"{start}\nscenarios:\n  go:\n    action: [{{click: '#gone'}}]")
    assert said.startswith("rubric.md:5: cannot click `#gone`")
    assert is_gone(int((tmp_path / "pid").read_text()))


def test_a_page_that_hangs(tmp_path, monkeypatch):
    monkeypatch.setattr(tab, "HANG_SECONDS", 10)
    said = failure(tmp_path, "serve: .\nscenarios:\n  go:\n    action: [{click: button}]")
    assert said.startswith("rubric.md:5: the page hung at `click: button`")


@pytest.mark.parametrize(
    ("command", "cause"), [("echo Oops; exit 3", "Oops"), ("sleep 600", "did not listen")]
)
def test_a_server_that_never_starts(tmp_path, monkeypatch, command, cause):
    monkeypatch.setattr(server, "START_SECONDS", 0 if command.startswith("sleep") else 60)
    said = failure(tmp_path, f"start: {command}")
    assert (said.startswith("rubric.md:2: "), cause in said) == (True, True)


def test_a_server_that_is_already_on_the_port_is_not_trusted(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = failure(tmp_path, f"start: {SERVER}\nurl: http://127.0.0.1:{port}")
    assert f"port {port} is already taken" in said
