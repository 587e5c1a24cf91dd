"""The real Claude Code client with a workspace, as the audit and the loop use it."""

import pytest

from mihenk.config.settings import load
from mihenk.providers import retries
from mihenk.providers.base import Image, ProviderError, Request, TemporaryError, Workspace
from mihenk.providers.registry import connect
from tests.support.agent_clis import claude_cli
from tests.support.model_standin import Call, Drop, Fail, Hang, Say
from tests.support.pictures import opened, picture
from tests.support.planted import PLANTED, plant
from tests.support.samples import GITHUB_TOKEN

pytestmark = pytest.mark.live

PIXEL = picture()
SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
PRIVATE = "private-words"
CLOSED = ("../outside/file.txt", ".env.local", "local/da[t]a 1.json", "src/deep/.env")


@pytest.fixture(scope="session")
def program():
    return claude_cli()


@pytest.fixture
def claude(standin, program, monkeypatch):
    for pair in standin.env("claude-cli", command=program, model="claude-sonnet-5-5").items():
        monkeypatch.setenv(*pair)
    return connect(load())


@pytest.fixture
def workspace(repo):
    repo.write({"src/app.js": "fade(200)\n", "after.png": PIXEL, **dict.fromkeys(CLOSED, PRIVATE)})
    repo.write({f"../outside/{PRIVATE}.txt": "", ".git/notes": PRIVATE})
    links = {"out": "../outside", "file-link": CLOSED[0], "env-link": CLOSED[1]}
    for name, target in {**links, "broken-link": "../outside/new"}.items():
        (repo.path / name).symlink_to(target)
    return Workspace(repo.path, writable=True, hidden=("/local/*.json",))


def test_a_checker_sees_images_and_files_and_has_no_other_tool(claude, standin, workspace):
    standin.answer(
        [Call("Read", file_path="src/app.js"), Call("Read", file_path="after.png")],
        [Call("Grep", pattern="fade"), Call("Glob", pattern="**/*.js")],
        [Call("Write", file_path="new.js", content=""), Call("Bash", command="touch new.js")],
        {"ok": True},
    )
    images = (Image("before.png", PIXEL),)
    reply = claude.ask(Request("Check.", "Go", SCHEMA, images, workspace._replace(writable=False)))

    first, last = standin.requests[0], standin.requests[-1]
    assert set(first.tools) == {"Read", "Grep", "Glob", "StructuredOutput"}
    assert (first.images, len(last.images)) == ([PIXEL], 2)
    assert "fade(200)" in "".join(last.tool_results[:2])
    assert all("src/app.js" in result for result in last.tool_results[2:4])
    assert (reply.text, reply.denied) == ('{"ok": true}', ("Write", "Bash"))
    assert not (workspace.root / "new.js").exists()


def test_a_builder_edits_the_workspace_and_loads_nothing_from_it(
    claude, standin, workspace, repo, home
):
    traces = plant(repo, home)
    standin.answer(
        Call("Read", file_path="src/app.js"),
        Call("Edit", file_path="src/app.js", old_string="200", new_string="300"),
        Call("Write", file_path="src/new/a.css", content="a {}\n"),
        "Done.",
    )
    reply = claude.ask(Request("Build.", "Go, as @CLAUDE.md says", workspace=workspace))

    assert set(standin.requests[0].tools) == {"Read", "Grep", "Glob", "Edit", "Write"}
    assert (reply.text, reply.denied) == ("Done.", ())
    assert (repo.path / "src/app.js").read_text() == "fade(300)\n"
    assert (repo.path / "src/new/a.css").read_text() == "a {}\n"
    assert PLANTED not in standin.requests[-1].raw
    assert list(traces.iterdir()) == []


def test_no_path_or_link_leads_out_or_to_a_hidden_file(claude, standin, workspace):
    files = [*CLOSED, ".git/notes", "out/file.txt", "file-link", "env-link"]
    new_files = ["../outside/new", "out/new", "broken-link", ".git/hooks/pre-commit"]
    standin.answer(
        [Call("Read", file_path=path) for path in files],
        [
            Call("Grep", pattern="private", output_mode="content", path=path)
            for path in (".", "..", "out", "local", ".git", *files)
        ],
        [Call("Grep", pattern="private", output_mode="content", glob=g) for g in ("*", ".env*")],
        [Call("Glob", pattern=pattern) for pattern in ("**/*", "out/*", "../outside/*")],
        [Call("Glob", pattern="*", path=path) for path in ("out", "../outside")],
        [Call("Write", file_path=path, content="changed") for path in files + new_files],
        [Call("Edit", file_path=path, old_string="private", new_string="x") for path in files],
        "Done.",
    )
    reply = claude.ask(Request("Build.", "Go", workspace=workspace))

    assert [result for result in standin.requests[-1].tool_results if PRIVATE in result] == []
    assert all((workspace.root / path).read_text() == PRIVATE for path in files)
    assert not any((workspace.root / path).exists() for path in new_files)
    assert any("file.txt" in call for call in reply.denied)


def test_a_builder_sees_no_secret_and_edits_across_one(claude, standin, workspace, repo):
    code = f"token = '{GITHUB_TOKEN}'\r\nretries = 1\r\n"
    repo.commit({"api.py": code.encode(), f"{GITHUB_TOKEN}.txt": ""}, f"Add {GITHUB_TOKEN}")
    shown = "token = '[masked GitHub token]'\nretries = 1"
    standin.answer(
        [Call("Read", file_path=str(repo.path / "api.py")), Call("Grep", pattern="token")],
        [Call("Glob", pattern="*.txt"), Call("Write", file_path="copy.py", content=shown)],
        Call("Edit", file_path="api.py", old_string=shown, new_string=shown.replace("1", "5")),
        "Done.",
    )
    claude.ask(Request("Build.", f"Mind {GITHUB_TOKEN}", workspace=workspace))

    assert all("[masked GitHub token]" in each for each in standin.requests[-1].tool_results[:3])
    assert not any(GITHUB_TOKEN in request.raw for request in standin.requests)
    assert (repo.path / "api.py").read_bytes().decode() == code.replace("= 1", "= 5")
    assert not (repo.path / "copy.py").exists()


def test_a_long_page_and_a_tall_picture_arrive(claude, standin, workspace, repo):
    repo.write({"tall.webp": picture((90, 9000), "WEBP"), "long.txt": "ş,1;ğ.2" * 200 + "\n"})
    (repo.path / "long.txt").write_text((repo.path / "long.txt").read_text() * 28 + "the end\n")
    standin.answer([Call("Read", file_path=name) for name in ("long.txt", "tall.webp")], "Done.")
    claude.ask(Request("Check.", "Go", workspace=workspace))
    assert "29\tthe end" in standin.requests[-1].tool_results[0]
    assert opened(standin.requests[-1].images[0]).size == (16, 1568)


def test_a_builder_keeps_its_conversation_through_an_outage(claude, standin, workspace):
    edit = Call("Edit", file_path="src/app.js", old_string="200", new_string="2000")
    faults = [Fail(529)] * 3 + [Drop()] * 3
    standin.answer(Say(edit, input_tokens=1000), *faults, Say("Done.", input_tokens=2000))
    told = []
    reply = claude.ask(Request("Build.", "Go", workspace=workspace, progress=told.append))

    assert (reply.text, reply.usage.input_tokens, len(told)) == ("Done.", 3000, 2)
    assert standin.requests[-1].tool_results[0].startswith("Saved.")
    assert (workspace.root / "src/app.js").read_text() == "fade(2000)\n"


def test_a_build_that_is_cut_off_keeps_its_work(claude, standin, workspace, monkeypatch):
    monkeypatch.setattr(retries, "_PATIENCE_SECONDS", 0)
    write = Call("Write", file_path="new.js", content="half\n")
    standin.answer(Say(write, input_tokens=1000)).always(Fail(503))
    with pytest.raises(TemporaryError) as raised:
        claude.ask(Request("Build.", "Go", workspace=workspace))
    assert raised.value.usage.input_tokens == 1000
    assert (workspace.root / "new.js").read_text() == "half\n"


def test_every_turn_is_counted_even_when_the_answer_never_fits(claude, standin):
    standin.always(Say({"ok": 3}, input_tokens=1000, output_tokens=10))
    reply = claude.ask(Request("Check.", "Go", SCHEMA))
    assert reply.text == '{"ok": 3}'
    assert reply.usage[:2] == (2000, 20)


def test_it_stops_at_the_cost_cap_and_says_what_it_spent(claude, standin, workspace):
    standin.always(Say(Call("Glob", pattern="*.js"), input_tokens=50_000))
    with pytest.raises(ProviderError, match="cost cap") as raised:
        claude.ask(Request("Build.", "Go", workspace=workspace, max_cost_usd=0.15))
    assert raised.value.usage.input_tokens == 100_000
    assert raised.value.usage.cost_usd == pytest.approx(0.2, abs=0.01)


def test_turns_before_the_deadline_are_counted(claude, standin, workspace):
    standin.answer(Say(Call("Glob", pattern="*.js"), input_tokens=50_000), Hang())
    with pytest.raises(ProviderError, match="in time") as raised:
        claude.ask(Request("Build.", "Go", workspace=workspace, timeout=20))
    assert raised.value.usage.cost_usd == pytest.approx(0.1, abs=0.01)
