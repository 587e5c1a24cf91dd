"""A fault in the page fails its scenario. Any other names its line, and leaves no process."""

import shlex
import socket
import sys

import pytest

from mihenk.audit.rubric import parse_rubric
from mihenk.browser.capture import capture
from mihenk.browser.driving import real_time_tab, server
from mihenk.browser.driving.uploads import files_to_upload
from mihenk.browser.plan import Step
from mihenk.errors import MihenkError
from tests.support.command import is_gone
from tests.support.recording import recordings

SERVER = f"{shlex.quote(sys.executable)} -m http.server {{port}} --bind 127.0.0.1"
PAGE = """<button id=hang onclick='for (;;);'>Hang</button>
<button id=throw onclick=missing()>Throw</button>
<button id=off disabled>Off</button><button id=hidden hidden>Hidden</button><img src=gone.png>
<x-b id=own>Own</x-b><script>own.disabled = true</script>
<input id=fixed readonly><select><option>Jam</select>
<div style="position: relative"><button id=covered>Under</button>
<p id=cover style="position: absolute; inset: 0; margin: 0"></p></div>"""


def failure(folder, front_matter):
    (folder / "index.html").write_text(PAGE)
    rubric = parse_rubric(f"---\n{front_matter}\n---\n1. Calm", "rubric.md", folder, folder)
    with pytest.raises(MihenkError) as raised:
        capture(rubric.plan, folder / "evidence")
    return str(raised.value)


def test_a_mistake_in_a_later_step_is_not_hidden_by_a_fault(tmp_path):
    start = f"start: sleep 600 & echo $! > pid; {SERVER}"
    steps = "[{click: '#gone'}, {click: 'a[['}]"
    said = failure(tmp_path, f"{start}\nscenarios:\n  go:\n    action: {steps}")
    assert said.startswith("rubric.md:5: `click: a[[` failed")
    assert is_gone(int((tmp_path / "pid").read_text()))


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("device: Pixl 7", "rubric.md:3: unknown device `Pixl 7`. Did you mean Pixel 7?"),
        ("login: [click: nav]", "rubric.md:3: `click: nav` failed: after 5 s, `nav` matches no"),
    ],
)
def test_what_no_scenario_could_get_past(tmp_path, lines, said):
    assert failure(tmp_path, f"serve: .\n{lines}").startswith(said)


def test_a_page_too_broken_to_log_in_to_fails_with_its_evidence(tmp_path):
    files = {"index.html": "<h1>Shop</h1><script src=app.js></script>", "app.js": "\nconst x = (;"}
    found = recordings(tmp_path, files, {"home": ""}, top="login: [click: nav]")["home"]
    assert "`nav` matches nothing" in found.fault
    assert found.messages[0].text.endswith("/app.js:2:12")


def test_a_compilers_message_outlasts_its_stack(tmp_path):
    script = "echo 'App.jsx: a tag is not closed'; seq -f '    at frame%g' 99; exit 1"
    (tmp_path / "serve.sh").write_text(script)
    assert "a tag is not closed" in failure(tmp_path, "start: sh serve.sh")


def test_a_browser_that_does_not_start_is_named_and_was_given_playwrights_switches(tmp_path):
    program = tmp_path / "my browser"
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$0.given"; echo No screen >&2; exit 1')
    program.chmod(0o755)
    plan = parse_rubric("---\nserve: .\n---\n1. Calm", "rubric.md", tmp_path, tmp_path).plan
    with pytest.raises(MihenkError, match="my browser did not start: No screen"):
        capture(plan, tmp_path / "evidence", browser=str(program))

    given = program.with_suffix(".given").read_text().splitlines()
    (disabled,) = (word.partition("=")[2] for word in given if "--disable-features=" in word)
    assert {"PaintHolding", "WebUIOmniboxPopup"} <= set(disabled.split(","))
    assert "--host-resolver-rules=MAP nowhere.invalid ~NOTFOUND" in given


def test_a_site_that_is_not_running(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        said = failure(tmp_path, f"url: http://127.0.0.1:{closed.getsockname()[1]}")
    assert said.startswith("rubric.md:2: cannot reach http://127.0.0.1")


@pytest.mark.parametrize("name", ["../outside.txt", "link.txt", ".env", "missing.txt"])
def test_only_the_projects_plain_files_are_uploaded(tmp_path, name):
    project = tmp_path / "project"
    (project / ".git").mkdir(parents=True)
    (project / ".env").write_text("")
    (tmp_path / "outside.txt").write_text("")
    (project / "link.txt").symlink_to(tmp_path / "outside.txt")
    with pytest.raises(MihenkError, match=f"here: cannot upload `{name}`"):
        files_to_upload(Step("upload", "input", "here", choices=(name,)), project)


def test_a_fault_in_the_page_fails_its_scenario_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(real_time_tab, "HANG_SECONDS", 8)
    expected = {
        "action: [click: '#gone']": "`#gone` matches nothing",
        "setup: [click: '#hidden']": "`#hidden` is hidden",
        "action: [click: '#covered']": "is covered by p#cover",
        "action: [click: '#off']": "is disabled",
        "action: [fill: {'#fixed': a}]": "is read-only",
        "action: [select: {select: Tea}]": 'has no option "Tea"',
        "action: [click: '#throw', wait_for: nav]": "after 15 s, `nav` matches nothing",
        "action: [click: '#hang']": "the page hung",
        "action: [back]": "no earlier page",
        "open: /gone.html": "HTTP 404",
        "action: [click: '#own']": "is disabled",
        "action: [hover: '#off']": "",
    }
    keys = {f"s{number}": written for number, written in enumerate(expected)}
    found = list(recordings(tmp_path, {"index.html": PAGE}, keys).values())

    for line, (recording, reason) in enumerate(zip(found, expected.values(), strict=True), 5):
        assert (reason in recording.fault, bool(recording.fault)) == (True, bool(reason)), line
        assert f"(rubric.md:{line})" in recording.fault or not reason
        assert len(recording.after.picture.image.getcolors(1 << 16)) > 1, "a blank picture"
    thrown = found[6].messages[-1].text
    assert thrown.startswith("Uncaught ReferenceError: missing is not defined\n    at ")
    assert [(r.url[-8:], r.outcome) for r in found[0].requests] == [("gone.png", "404")]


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
