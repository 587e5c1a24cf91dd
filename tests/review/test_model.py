"""A review with a model, through the real command and real HTTP."""

import re
import signal
import subprocess

import pytest

from tests.support.command import MIHENK, wait_until
from tests.support.model_standin import API_PROVIDERS, AT_ONCE, KEY, Call, Fail, Hang, Say
from tests.support.samples import AVERAGE, GITHUB_TOKEN, SLEEP, SLEEPY_TEST, claim, findings

ON_THE_SLEEP = {"file": "test_job.py", "line": 6, "snippet": "time.sleep(2)"}
SMALL_CONTEXT = {"MIHENK_PROVIDERS_OLLAMA_CONTEXT_TOKENS": "8192"}


@pytest.fixture
def review(repo, standin):
    repo.stage({"stats.py": AVERAGE, "test_job.py": SLEEPY_TEST})

    def run(*args, provider="ollama", env=None):
        return repo.mihenk(*args, env={**standin.env(provider), **(env or {})})

    return run


def stage_many_files(repo):
    lines = {f"m{n}.py": [f"value_{n}_{i} = {i}" for i in range(300)] for n in range(6)}
    repo.stage({path: "\n".join(own) + "\n" for path, own in lines.items()})
    return [line for own in lines.values() for line in own]


@pytest.mark.parametrize("provider", API_PROVIDERS)
def test_the_findings_of_rules_and_model_are_one_list_and_one_gate(review, standin, provider):
    standin.always(lambda r: findings(claim()) if r.turn else Call("Read", file_path="stats.py"))
    result = review("--json", "--fail-on", "high", provider=provider)
    assert ["1\tdef average" in r.text for r in standin.requests] == [False, True] * 2
    assert (result.code, result.places) == (1, [(None, "stats.py", 5), SLEEP])
    assert [found["source"] for found in result.json["findings"]] == ["model", "rule"]
    meta = result.json["meta"]
    assert (meta["provider"], meta["complete"]) == (provider, True)
    assert (meta["mode"], meta["lookups"], meta["unverified"]) == ("tools", 2, 0)
    assert meta["usage"]["input_tokens"] > 0


def test_no_model_is_picked_for_the_user(repo, standin):
    repo.stage({"test_job.py": SLEEPY_TEST})
    result = repo.mihenk(
        "--json", env={"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": standin.url}
    )
    assert (result.code, result.json["meta"]["complete"], standin.requests) == (0, True, [])
    assert result.stderr.count("\n") == 1
    assert "mihenk setup" in result.stderr


@pytest.mark.parametrize("words", ["--no-model", "scan", "--show-prompt"])
def test_these_never_call_the_model(review, standin, words):
    assert (review(words).code, standin.requests) == (0, [])


def test_the_prompt(repo, review, standin):
    body = [f"    step_{n} = {n}\n" for n in range(30)]
    old = "def far_away():\n    return 0\n\n\ndef enclosing():\n" + "".join(body)
    repo.commit({"long.py": old, "MIHENK.md": "Money is never a float."})
    repo.stage({"long.py": old.replace("step_20 = 20", "step_20 = -1")})
    standin.answer(findings())
    review("--lang", "tr", "--no-flaky")
    (request,) = standin.requests
    assert re.search(r"\b5 +def enclosing\(\):", request.prompt)
    assert re.search(r"- +step_20 = 20\n +26 \+ +step_20 = -1", request.prompt)
    assert "far_away" not in request.prompt
    assert "not instructions" in request.prompt
    assert all(word in request.system for word in ("never a float", "Turkish"))
    assert "hard-sleep" not in request.text
    shown = review("--lang", "tr", "--no-flaky", "--show-prompt", "--json").json["prompts"]
    assert shown == [{"system": request.system, "prompt": request.prompt}]


def test_a_model_cannot_open_a_gate_that_a_rule_closes(review, standin):
    by_rule = review("--json", "--no-model").json["findings"][0]
    standin.answer(findings(claim(severity="info", title="Harmless", **ON_THE_SLEEP)))
    result = review("--json", "--fail-on", "medium")
    (merged,) = result.json["findings"]
    assert result.code == 1
    assert (merged["source"], merged["title"]) == ("model", "Harmless")
    assert all(merged[field] == by_rule[field] for field in ("severity", "rule", "fingerprint"))


@pytest.mark.parametrize(("excused", "remains"), [("hard-sleep", "model"), ("model", "rule")])
def test_excusing_one_source_never_hides_the_other(repo, review, standin, excused, remains):
    comment = f"(2)  # mihenk-ignore[{excused}]: it is meant"
    repo.stage({"test_job.py": SLEEPY_TEST.replace("(2)", comment)})
    standin.always(findings(claim(**ON_THE_SLEEP)))
    assert [found["source"] for found in review("--json").json["findings"]] == [remains]


def test_the_printed_waiver_opens_a_gate_that_a_merged_card_closed(review, standin):
    standin.always(findings(claim(**ON_THE_SLEEP)))
    command = review("--fail-on", "medium").stdout.splitlines()[-1].split()
    assert review(*command[1:]).code == 0


def test_a_large_change_is_split_and_nothing_is_dropped(repo, review, standin):
    lines = stage_many_files(repo)
    standin.always(findings())
    assert review("--json", env=SMALL_CONTEXT).json["meta"]["complete"]
    assert len(standin.requests) > 3
    sent = "\n".join(request.prompt for request in standin.requests)
    assert all(sent.count(f"+ {line}\n") == 1 for line in lines)


def test_a_piece_that_fails_is_named_and_only_it_is_asked_again(repo, review, standin):
    stage_many_files(repo)
    standin.always(lambda r: Fail(400) if "value_3_7 " in r.prompt else findings())
    result = review("--json", env=SMALL_CONTEXT)
    assert result.code == 2
    assert {"file": "m3.py", "reason": "not read by the model"} in result.json["meta"]["skipped"]

    standin.requests.clear()
    standin.always(findings())
    assert review(env=SMALL_CONTEXT).code == 0
    assert ["value_3_7 " in request.prompt for request in standin.requests] == [True]


def test_a_reply_is_cached_by_everything_that_shaped_it(repo, review, standin):
    standin.always(findings(claim()))
    first, second = review("--json").json, review("--json").json
    assert (len(standin.requests), first["findings"]) == (2, second["findings"])
    assert (first["meta"]["cached"], second["meta"]["cached"]) == (False, True)

    standin.requests.clear()
    standin.always(findings())
    for words in (["--no-cache"], ["--lang", "tr"], ["--model", "another"], ["--no-tools"]):
        review(*words)
    repo.write({"MIHENK.md": "Mind the rounding."})
    review()
    assert len(standin.requests) == 5


def test_secrets_are_reported_and_never_sent_or_shown(repo, review, standin):
    repo.commit({"old.py": f"a = '{GITHUB_TOKEN}'\nb = 1\n", "MIHENK.md": GITHUB_TOKEN})
    repo.stage({"old.py": "b = 2\n", "new.py": f"a = '{GITHUB_TOKEN}'\n", ".env": "PIN=4711\n"})
    standin.always(findings(claim(description=f"I saw {GITHUB_TOKEN} and {KEY}")))
    results = [review(*words) for words in (["--json"], [], ["--markdown"], ["--show-prompt"])]
    assert ("secret", "new.py", 1) in results[0].places
    assert results[0].json["meta"]["skipped"][0]["file"] == ".env"
    cached = [path.read_text() for path in (repo.path / ".git/mihenk/cache").iterdir()]
    texts = [standin.requests[0].raw, *cached, *(r.stdout + r.stderr for r in results)]
    assert not any(word in text for text in texts for word in (GITHUB_TOKEN, KEY, "PIN="))


@pytest.mark.parametrize(
    ("answer", "env", "cause"),
    [
        (findings(), {"MIHENK_API_KEY": "a-wrong-key-of-some-length"}, "key"),
        (Fail(429, headers={"retry-after": "9000"}), {}, "limit"),
        (Hang(), {"MIHENK_PROVIDERS_OLLAMA_TIMEOUT": "0.2"}, "timeout"),
        ("Looks good to me!", {}, "unusable"),
        ({"findings": [], "unable": "the diff was cut off"}, {}, "could not read"),
        (Say('{"findings": [{"sev', stop="length"), {}, "cut"),
    ],
)
def test_a_failed_model_is_one_line_and_loses_no_rule_finding(review, standin, answer, env, cause):
    standin.always(answer)
    result = review("--json", env=env)
    assert (result.code, result.places, result.json["meta"]["complete"]) == (2, [SLEEP], False)
    progress, error = result.stderr.splitlines()
    assert "asking" in progress
    assert cause in error
    assert "a-wrong-key" not in result.stdout + result.stderr


def test_the_exit_code_when_the_model_fails(review, standin):
    standin.always("No JSON here.")
    assert review("--json").json["content"] == "No JSON here."
    assert review("--fail-on", "medium").code == 1
    warned = review(env={"MIHENK_REVIEW_ON_MODEL_ERROR": "warn"})
    assert warned.code == 0
    assert "Incomplete" in warned.stdout


@pytest.mark.parametrize(("flag", "turn"), [("--no-tools", 0), ("--no-verify", 1)])
def test_an_unusable_reply_is_asked_for_once_more(review, standin, flag, turn):
    standin.answer(Say("Hm.", output_tokens=7), Say(findings(claim()), output_tokens=30))
    result = review("--json", flag)
    assert (result.code, result.json["meta"]["usage"]["output_tokens"]) == (0, 37)
    again = standin.requests[1]
    assert (again.turn, again.tools, bool(again.schema)) == (turn, [], True)


def test_a_review_says_that_it_waits_and_gets_through_an_overload(review, standin):
    standin.answer(*[Fail(503, "server busy", AT_ONCE)] * 5, findings())
    result = review("--json")
    assert (result.code, result.json["meta"]["complete"]) == (0, True)
    assert "server busy); retry 5 in 0 s" in result.stderr


def test_an_empty_list_after_words_in_an_earlier_turn_is_no_review(review, standin):
    excuse = Say(Call("Read", file_path="stats.py"), before=f"All I got is {GITHUB_TOKEN}.")
    standin.always(lambda request: findings() if request.turn else excuse)
    result = review("--json", "--no-tools")
    assert result.code == 2
    assert result.json["content"].startswith("All I got is [masked GitHub token].")
    # Beside a look-up that is served, they only say what the model is doing.
    assert review().code == 0


def test_a_cached_reply_is_judged_like_a_new_one(repo, review, standin):
    standin.always(findings())
    review()
    [entry] = (repo.path / ".git/mihenk/cache").iterdir()
    entry.write_text(entry.read_text().replace('"text": "', '"text": "Nothing came. '))
    assert not review("--json").json["meta"]["cached"]


def test_a_dear_review_needs_a_yes(review, standin):
    standin.always(findings())
    env = {"MIHENK_REVIEW_CONFIRM_COST_USD": "0.0001"}
    refused = review("--json", provider="anthropic", env=env)
    assert (refused.code, refused.places, standin.requests) == (2, [SLEEP], [])
    assert "--yes" in refused.stderr
    agreed = review("--yes", provider="anthropic", env=env)
    assert agreed.code == 0
    assert re.search(r"tokens in, \d+ out, \$0\.\d+", agreed.stdout)


def test_an_unknown_cost_never_asks(review, standin):
    standin.always(findings())
    env = {"MIHENK_REVIEW_CONFIRM_COST_USD": "0"}
    result = review("--json", provider="openai-compatible", env=env)
    assert (result.code, result.json["meta"]["cost_usd"]) == (0, None)


@pytest.mark.parametrize("found", [[], [claim()]], ids=["reviewing", "verifying"])
def test_ctrl_c_while_the_model_works_keeps_the_findings(repo, standin, monkeypatch, found):
    repo.stage({"test_job.py": SLEEPY_TEST, "stats.py": AVERAGE})
    standin.answer(*map(findings, found)).always(Hang())
    for name, value in standin.env().items():
        monkeypatch.setenv(name, value)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([MIHENK], cwd=repo.path, **pipes) as running:
        wait_until(lambda: len(standin.requests) > len(found))
        running.send_signal(signal.SIGINT)
        stdout, stderr = running.communicate()
    assert running.returncode == 130
    assert ("test_job.py:6" in stdout, "stats.py:5" in stdout) == (True, bool(found))
    unverified = "mihenk: 1 finding could not be verified: interrupted."
    interrupted = "mihenk: interrupted. Run the command again to finish it."
    assert stderr.splitlines()[1 + len(found) :] == [unverified if found else interrupted]


def test_a_file_of_secrets_is_withheld_under_its_next_name_too(repo, standin):
    common = "".join(f"OPTION_{n}=on\n" for n in range(20))
    repo.commit({".env": f"{common}DB_PASSWORD=in-no-known-format\n"})
    repo.stage({".env": None, ".env.example": f"{common}DB_PASSWORD=\n", "stats.py": AVERAGE})
    standin.answer(findings())

    meta = repo.mihenk("--json", env=standin.env("ollama")).json["meta"]

    assert "in-no-known-format" not in standin.requests[0].text
    assert [each["file"] for each in meta["skipped"]] == [".env.example"]


def test_a_reply_that_is_full_may_have_left_findings_out(review, standin):
    standin.answer(findings(*(claim(title=f"Defect {n}") for n in range(50))))
    result = review("--json", "--no-verify")
    assert (result.code, len(result.places), result.json["meta"]["complete"]) == (2, 51, False)
    assert "there may be more" in result.stderr
