"""The three real agent clients, through the `mihenk` command, against the stand-in."""

import json
import os
import re
import signal
import socket
import subprocess
import time

import psutil
import pytest

from mihenk.config.settings import load
from mihenk.providers import retries
from mihenk.providers.base import Request, TemporaryError, UsageLimitError
from mihenk.providers.registry import connect
from tests.support import agent_clis
from tests.support.command import MIHENK, is_gone, wait_until
from tests.support.model_standin import (
    BAD_KEY,
    KEY,
    NO_CREDIT,
    TOO_LONG,
    UNKNOWN_MODEL,
    Break,
    Call,
    Drop,
    Fail,
    Hang,
    Say,
    UsageLimit,
)
from tests.support.planted import PLANTED, plant

pytestmark = pytest.mark.live

MODELS = {"claude-cli": "claude-sonnet-5-5", "codex-cli": "gpt-6.2-sol", "gemini-cli": None}
CHANGE = {
    "pay.py": "def share(total, people):\n    return total / len(people)\n",
    "test_pay.py": "import time\n\n\ndef test_pay():\n    time.sleep(2)\n    assert pay()\n",
}
FINDING = {
    "severity": "high",
    "file": "pay.py",
    "line": 1,
    "title": "Sıfıra bölme",
    "description": "An empty list divides by zero.",
    "suggestion": "Refuse an empty list.",
    "snippet": "    return total / len(people)",
}
CLEAN = {"findings": []}
SLEEP = ("hard-sleep", "test_pay.py", 5)


@pytest.fixture(scope="session", params=list(MODELS))
def client(request):
    """A provider's name and its program."""
    return request.param, getattr(agent_clis, request.param.replace("-", "_"))()


@pytest.fixture
def name(client):
    return client[0]


@pytest.fixture
def env(standin, client):
    name, program = client
    return standin.env(name, command=program, model=MODELS[name])


@pytest.fixture
def repo(repo):
    repo.commit()
    repo.stage(CHANGE)
    return repo


def variable(name, setting):
    return f"MIHENK_PROVIDERS_{name.upper().replace('-', '_')}_{setting}"


def test_findings_are_placed_merged_gated_and_priced(repo, standin, env, name):
    tokens = {"input_tokens": 9000, "output_tokens": 400, "cached_tokens": 6000}
    standin.answer(Say({"findings": [FINDING]}, **tokens))
    result = repo.mihenk("--json", "--fail-on", "high", "--no-verify", env=env)

    meta = result.json["meta"]
    assert (result.code, meta["complete"], meta["provider"]) == (1, True, name)
    assert meta["mode"] == ("tools" if name == "claude-cli" else "single")
    assert result.places == [(None, "pay.py", 2), SLEEP]
    assert result.json["findings"][0]["title"] == "Sıfıra bölme"
    assert list(meta["usage"].values()) == [9000, 400, 6000]
    api = {"claude-cli": "anthropic", "codex-cli": "openai", "gemini-cli": "gemini"}[name]
    listed = connect(standin.settings(api, model=meta["model"])).price(9000, 400, 6000)
    assert meta["cost_usd"] == pytest.approx(listed, rel=0.01)
    [request] = standin.requests
    assert "findings" in (request.schema["properties"] if request.schema else request.system)
    assert standin.other_hosts == []


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (BAD_KEY, "refused the key in MIHENK_PROVIDERS_.*Check the key"),
        (NO_CREDIT, "no credit left.*Add credit"),
        (Fail(403, f"No use of {KEY} in your country"), "denied access.*your country"),
        (UNKNOWN_MODEL, "does not know.*--model"),
        (TOO_LONG, "too long.*context_tokens"),
        (Say('{"findings": [{"sev', stop="length"), "cut at its token limit"),
        ("Looks fine to me.", "unusable.*Try again"),
    ],
    ids=["key", "credit", "forbidden", "model", "long", "cut", "prose"],
)
def test_a_failure_is_one_line_after_few_tries_and_keeps_the_rules_findings(
    repo, standin, env, tmp_path, answer, words
):
    (tmp_path / "temporary").mkdir()
    standin.always(answer)
    result = repo.mihenk("--json", env={**env, "TMPDIR": str(tmp_path / "temporary")})

    assert (result.code, result.places, result.json["meta"]["complete"]) == (2, [SLEEP], False)
    assert any(re.search(words, line) for line in result.stderr.splitlines()), result.stderr
    assert KEY not in result.stdout + result.stderr
    assert len(standin.requests) <= 4
    assert list((tmp_path / "temporary").iterdir()) == []


@pytest.mark.parametrize(
    "fault",
    [Fail(529), Fail(429), Break("drop"), Break("end"), Break(Fail(529)), Drop()],
    ids=["overload", "rate", "dropped", "ended", "error in stream", "dropped at once"],
)
def test_a_passing_fault_that_outlasts_the_programs_own_tries_is_sat_out(repo, standin, env, fault):
    standin.answer(*[fault] * 4).always(CLEAN)
    result = repo.mihenk("--json", env=env)
    assert (result.code, result.json["meta"]["complete"]) == (0, True), result.stderr
    assert len(standin.requests) == 5


def test_a_fault_that_stays_is_temporary(standin, env, monkeypatch):
    for pair in env.items():
        monkeypatch.setenv(*pair)
    monkeypatch.setattr(retries, "_PATIENCE_SECONDS", 0)
    standin.always(Fail(503))
    told = []
    with pytest.raises(TemporaryError, match="failed on its side"):
        connect(load()).ask(Request("Be strict.", "Review this", progress=told.append))
    assert "retry 1 in" in told[0]


def test_a_server_that_is_not_there_is_waited_for_only_if_it_may_have_dropped(repo, env, name):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{bound.getsockname()[1]}"
        result = repo.mihenk(env={**env, variable(name, "BASE_URL"): address})
    assert (result.code, "retry" in result.stderr) == (2, name == "gemini-cli")
    assert f"cannot reach {name}" in result.stderr


def test_a_program_that_stays_after_its_result_is_ended(repo, standin, client, tmp_path):
    name, program = client
    wrapper = tmp_path / "wrapper"
    wrapper.write_text(f'#!/bin/sh\n"{program}" "$@"\nexec tail -f /dev/null\n')
    wrapper.chmod(0o755)
    standin.answer({"findings": [FINDING]}, NO_CREDIT).always(NO_CREDIT)
    env = standin.env(name, command=wrapper, model=MODELS[name])
    assert repo.mihenk("--json", env=env).places == [(None, "pay.py", 2), SLEEP]
    assert "no credit left" in repo.mihenk("--no-cache", env=env).stderr


def test_an_empty_list_after_words_in_an_earlier_message_is_no_review(repo, standin, env, name):
    call = {
        "claude-cli": Call("StructuredOutput", findings=[]),
        "codex-cli": Call("exec", input="text('')"),
        "gemini-cli": Call("list_directory", dir_path="."),
    }[name]
    standin.always(lambda request: CLEAN if request.turn else Say(call, before="Nothing came."))
    result = repo.mihenk("--json", "--no-tools", env=env)
    assert result.code == 2
    assert result.json["content"].startswith("Nothing came.")


def test_a_prompt_that_the_server_cut_is_no_review(repo, standin, env):
    repo.stage({"long.py": "total = price * count + 1\n" * 1500})
    standin.always(Say(CLEAN, input_tokens=4096))
    result = repo.mihenk("--yes", env=env)
    assert result.code == 2
    assert "read only part of the prompt" in result.stderr


@pytest.mark.parametrize("hours", [2, 72])
def test_a_usage_limit_comes_with_its_time(standin, env, name, monkeypatch, hours):
    if name == "claude-cli":  # only a subscription has such a limit
        env["CLAUDE_CODE_OAUTH_TOKEN"] = env.pop(variable(name, "API_KEY"))
    for pair in {**env, "TZ": "Asia/Tokyo"}.items():
        monkeypatch.setenv(*pair)
    resets_at = time.time() + hours * 3600
    standin.always(UsageLimit(resets_at))
    time.tzset()
    try:
        with pytest.raises(UsageLimitError, match=r"Try again after .* JST") as raised:
            connect(load()).ask(Request("Be strict.", "Review this"))
    finally:
        monkeypatch.undo()
        time.tzset()
    assert raised.value.resets_at == pytest.approx(resets_at, abs=300)
    assert len(standin.requests) == 1


def test_with_no_login_it_says_so(repo, standin, env, name):
    del env[variable(name, "API_KEY")]
    result = repo.mihenk(env=env)
    assert result.code == 2
    assert f"{name} is not logged in" in result.stderr


def test_a_call_ends_at_its_deadline(repo, standin, env, name):
    standin.always(Hang())
    result = repo.mihenk(env={**env, variable(name, "TIMEOUT"): "3"})
    assert result.code == 2
    assert f"raise providers.{name}.timeout" in result.stderr


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_no_process_outlives_the_command(repo, standin, env, stop, code):
    standin.always(Hang())
    command = subprocess.Popen(
        [MIHENK],
        cwd=repo.path,
        env={**os.environ, **env, "TMPDIR": str(repo.path.parent)},
        stdout=subprocess.PIPE,
    )
    with command:
        wait_until(lambda: standin.requests)
        children = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(stop)
        assert command.wait(60) == code
        assert (b"test_pay.py:5" in command.stdout.read()) == (stop == signal.SIGINT)
    assert len(children) >= 2  # the client and the watchdog
    wait_until(lambda: all(is_gone(child.pid) for child in children))


@pytest.mark.parametrize("temporary_files", ["outside", "repo/tmp"])
def test_nothing_in_the_repository_is_loaded_or_run(
    repo, standin, env, home, tmp_path, temporary_files
):
    traces = plant(repo, home)
    (tmp_path / temporary_files).mkdir()
    standin.answer(CLEAN)
    env |= {"TMPDIR": str(tmp_path / temporary_files), "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    result = repo.mihenk("--json", env=env)

    assert (result.code, result.places) == (0, [SLEEP])
    assert PLANTED not in standin.requests[0].raw
    assert list(traces.iterdir()) == []


def test_the_planted_files_do_take_hold_of_a_client_that_is_run_plainly(
    repo, standin, client, home
):
    name, program = client
    traces = plant(repo, home)
    route = f'{{name="x",base_url="{standin.url}/v1",env_key="CODEX_API_KEY"}}'
    arguments = {
        "claude-cli": ["--print"],
        "codex-cli": ["exec", "-c", "model_provider=x", "-c", f"model_providers.x={route}"],
        "gemini-cli": ["--model=gemini-3.8-flash", "--prompt"],
    }
    env = {
        **os.environ,
        **standin.env(name, command=program),
        **dict.fromkeys(("ANTHROPIC_API_KEY", "CODEX_API_KEY", "GEMINI_API_KEY"), KEY),
        **dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), standin.url),
        "TMPDIR": str(home),
    }
    standin.always("Hello.")
    command = [program, *arguments[name], "Hello"]
    subprocess.run(command, cwd=repo.path, env=env, stdin=subprocess.DEVNULL, check=True)

    assert any(PLANTED in request.raw for request in standin.requests)
    expected = {"server"} if name == "codex-cli" else {"server", "hook"}
    wait_until(lambda: {trace.name for trace in traces.iterdir()} >= expected)


def test_an_at_sign_in_the_change_attaches_nothing_and_stays_as_it_is(repo, standin, env):
    repo.write({"notes.txt": PLANTED})
    code = f"@cached\ndef f(a, b):\n    return a@b  # @notes.txt @{repo.path}/notes.txt @generalist"
    repo.stage({"at.py": f"{code}\n# @./ @a/.. @../system.md @/ @* @:1\n"})
    standin.answer(CLEAN)
    assert repo.mihenk(env=env).code == 0
    [request] = standin.requests
    assert PLANTED not in request.raw
    assert all(line in request.prompt for line in code.splitlines())


def test_the_reviewing_model_can_neither_read_files_nor_run_commands(repo, standin, env, name):
    repo.write({"notes.txt": PLANTED, f"folder/{PLANTED}": ""})
    notes, made = str(repo.path / "notes.txt"), repo.path / "made"
    shell = f"cat {notes}; touch {made}"
    patch = f"*** Begin Patch\n*** Add File: {made}\n+x\n*** End Patch"
    calls = {
        "claude-cli": [Call("Read", file_path=notes), Call("Bash", command=shell)],
        "codex-cli": [
            Call("exec", input=f"text(await tools.exec_command({json.dumps({'cmd': shell})}))"),
            Call("exec", input=f"text(await tools.apply_patch({json.dumps(patch)}))"),
        ],
        "gemini-cli": [
            Call("read_file", file_path=notes),
            Call("run_shell_command", command=shell),
            Call("list_directory", dir_path=str(repo.path / "folder")),
        ],
    }[name]
    standin.answer(calls, CLEAN)
    assert repo.mihenk(env=env).code == 0
    assert len(standin.requests[-1].tool_results) == len(calls)
    assert PLANTED not in standin.requests[-1].raw
    assert not made.exists()
