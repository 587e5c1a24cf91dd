"""A run that fails leaves no earlier result at `-o`, and costs the user nothing else."""

import json
import os
import signal
import subprocess

import pytest

from mihenk.audit import reports
from mihenk.audit.pipeline import BASE_FOLDER
from mihenk.cli import typed
from mihenk.cli.earlier_results import cleared
from mihenk.cli.parser import COMMANDS, parse
from mihenk.cli.typed import Typed
from mihenk.config.keys import LANGUAGES
from mihenk.errors import MihenkError
from mihenk.findings import Finding
from mihenk.output import formats
from mihenk.review.result import Review
from tests.support.command import MIHENK, wait_until
from tests.support.samples import SLEEP, SLEEPY_TEST

CLEAN = '{\n  "schema": 1,\n  "findings": []\n}\n'


def files_in(folder):
    return sorted(str(p.relative_to(folder)) for p in folder.rglob("*") if not p.is_dir())


@pytest.mark.parametrize(
    "words",
    [
        *("-o out --bad", "--fail-on dire --output out", "-yoout diff nothing", "scna -o out"),
        *("-d audit -o out --bad", "scan --output=out missing", "remote pr x -o out"),
        "summary -o out",
    ],
)
def test_whatever_fails(repo, words):
    repo.write({"out": CLEAN})
    assert repo.mihenk(*words.split()).code == 2
    assert not (repo.path / "out").exists()


def test_with_json_the_error_takes_its_place(mihenk, tmp_path):
    (tmp_path / "out").write_text("An earlier summary.")
    result = mihenk("summary", "--json", "-o", "out")
    assert json.loads((tmp_path / "out").read_text()) == result.json
    assert "git repository" in result.json["error"]["message"]


@pytest.mark.parametrize("name", formats.FORMATS)
@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("found", [0, 1])
def test_a_result_that_git_tracks_goes_too(repo, name, lang, found):
    finding = Finding("low", "a.py", 1, 1, "Title", "Why", "Fix", "model", "0" * 16)
    review = Review((finding,) * found, 1, (), lang, None, 0)
    repo.stage({"out": formats.render(name, review, formats.View())})
    with cleared(typed.read([]), repo.path / "out"):
        assert not (repo.path / "out").exists()


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_run_that_is_ended(repo, sent, code):
    repo.write({"rubric.md": "- A `check: run true`"})
    assert repo.mihenk("audit", "-o", "out").code == 0
    repo.write({"rubric.md": "- A `check: run touch began; sleep 60`"})
    with subprocess.Popen([MIHENK, "audit", "-o", "out"], cwd=repo.path) as running:
        wait_until((repo.path / "began").exists)
        running.send_signal(sent)
    assert (running.returncode, files_in(repo.path / "out")) == (code, [".gitignore"])


@pytest.mark.parametrize(
    "words",
    [
        *("-o test_new.py", "-o mihenk.toml --json --bad", "-o .env", "-o link", "-o README.md"),
        *("scan notes.txt -o ./notes.txt", "summary -o README.md --json", "-o .git/config"),
        *("audit -o notes.txt --json", "audti -o notes.txt", "prove -o notes.txt"),
        "--output= notes.txt",
    ],
)
def test_the_users_own_files_stay(repo, words):
    repo.commit({"README.md": "Committed"})
    own = dict.fromkeys(("test_new.py", "mihenk.toml", ".env", "notes.txt", "README.md"), "# Mine")
    repo.write(own | {"rubric.md": "- A `check: run true`"})
    (repo.path / "link").symlink_to("test_new.py")
    before = {name: (repo.path / name).read_text() for name in (*own, ".git/config")}

    assert repo.mihenk(*words.split()).code == 2
    assert {name: (repo.path / name).read_text() for name in before} == before


def test_every_command_that_writes_a_file_refuses_the_users_own(repo, capsys):
    repo.write({"a.py": "# Mine"})
    writers = []
    for name in COMMANDS:
        with pytest.raises(SystemExit):
            parse([name, *(["pr"] if name == "remote" else []), "--help"])
        writers += [name] * ("--output FILE" in capsys.readouterr().out)
    assert "challenge" in writers
    for name in writers:
        with pytest.raises(MihenkError, match="would overwrite"):
            cleared(Typed(name, None, []), repo.path / "a.py").__enter__()


def test_a_summary_replaces_release_notes(repo, standin):
    repo.commit({"NEWS.md": "Old"})
    repo.stage({"a.py": "a = 1\n"})
    standin.answer({"overview": "New.", "areas": []})
    assert repo.mihenk("summary", "-o", "NEWS.md", env=standin.env()).code == 0
    assert (repo.path / "NEWS.md").read_text() == "New.\n"


def test_help_removes_nothing(repo):
    repo.write({"out": CLEAN})
    assert [repo.mihenk("-o", "out", flag).code for flag in ("--help", "--version")] == [0, 0]
    assert (repo.path / "out").read_text() == CLEAN


def test_a_link_and_permissions_are_kept(repo, tmp_path):
    repo.stage({"test_job.py": SLEEPY_TEST})
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    repo.mihenk("--json", "-o", link)
    assert (SLEEP[0] in real.read_text(), real.stat().st_mode & 0o777) == (True, 0o600)
    repo.mihenk("-o", link, "--bad")
    assert (link.is_symlink(), real.exists()) == (True, False)


def test_a_glob_may_name_the_earlier_result(repo):
    repo.write({"test_job.py": SLEEPY_TEST, "out": CLEAN})
    assert repo.mihenk("scan", "out", "test_job.py", "-o", "out").code == 0
    assert SLEEP[0] in (repo.path / "out").read_text()


@pytest.mark.parametrize(("place", "descriptor"), [("/dev/stdout", 1), ("/dev/fd/3", 3)])
def test_a_file_that_the_shell_opened_is_added_to(repo, place, descriptor):
    repo.write({"log": CLEAN})
    line = f"exec {descriptor}>> log; {MIHENK} -o {place} --bad; {MIHENK} -o {place}"
    subprocess.run(["sh", "-c", line], cwd=repo.path, check=True)
    assert (repo.path / "log").read_text() == CLEAN + "No findings in 0 files.\n"


def test_a_pipe_stays_a_pipe(repo, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    assert repo.mihenk("--json", "-o", pipe, "--bad").code == 2
    with subprocess.Popen(["cat", pipe], stdout=subprocess.PIPE) as reader:
        repo.mihenk("--json", "-o", pipe)
        assert json.load(reader.stdout)["findings"] == []
    assert pipe.is_fifo()


def test_an_audits_folder_loses_only_what_audits_wrote(repo):
    repo.write({"rubric.md": "- A `check: run true`"})
    repo.mihenk("audit", "-o", "out")
    frames = dict.fromkeys(("before.png", "during-1.png", "after.png", "film/000.jpg"), "")
    evidence = frames | {"facts.json": '{"key_frames": []}'}
    own = ["home/notes.txt", "notes.txt", *(f"photos/{name}" for name in frames)]
    repo.write({f"out/{name}": "" for name in own} | {"out/cut/before.png": ""})
    (repo.path / "out/cut/film").mkdir()
    for scenario in ("home", "gone", f"{BASE_FOLDER}/home"):
        repo.write({f"out/{scenario}/{name}": text for name, text in evidence.items()})
    repo.write({"rubric.md": "- A `check: runn true`"})

    result = repo.mihenk("audit", "--json", "-o", "out")

    assert files_in(repo.path / "out") == sorted([".gitignore", reports.JSON_FILE, *own])
    assert json.loads((repo.path / "out/audit.json").read_text()) == result.json
    repo.write({"rubric.md": "- A `check: run true`"})
    assert repo.mihenk("audit", "-o", "out").code == 0


@pytest.mark.parametrize("name", ["report.html", "audit.json", "page/film/1.mp4", "page/after.png"])
def test_an_audit_overwrites_nothing_of_the_users(repo, name):
    repo.write({"rubric.md": "---\nserve: .\n---\n- Calm", name: "Mine"})
    result = repo.mihenk("audit", "--json", "-o", ".")
    assert (result.code, "would overwrite" in result.stderr) == (2, True)
    assert (repo.path / name).read_text() == "Mine"
