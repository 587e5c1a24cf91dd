"""Every API provider, through its real client, against the stand-in."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from mihenk.providers.base import (
    Image,
    ProviderError,
    Request,
    TemporaryError,
    UsageLimitError,
    Workspace,
)
from mihenk.providers.registry import connect
from mihenk.secrets import MODEL_KEY_VARIABLES
from tests.support.command import wait_until
from tests.support.model_standin import (
    API_PROVIDERS,
    KEY,
    NO_CREDIT,
    TOO_LONG,
    UNKNOWN_MODEL,
    Call,
    Fail,
    Hang,
    ModelStandIn,
    Raw,
    Say,
    UsageLimit,
)
from tests.support.pictures import picture
from tests.support.samples import GITHUB_TOKEN

FINDING = {
    "type": "object",
    "properties": {
        "severity": {"enum": ["high", "low"]},
        "title": {"type": "string", "maxLength": 80},
        "line_end": {"type": ["integer", "null"], "minimum": 1},
        "snippet": {"type": "string"},
    },
    "required": ["severity", "title"],
}
SCHEMA = {
    "type": "object",
    "properties": {"findings": {"type": "array", "items": FINDING, "maxItems": 5}},
    "required": ["findings"],
}
ANSWER = {"findings": [{"severity": "high", "title": "Şifre açıkta"}]}
QUESTION = Request("Be strict.", "Review ığüşöç", SCHEMA)
LONG_QUESTION = Request("Be strict.", "total = price * count + 1\n" * 1500)
PNG, AFTER = picture(), picture(colour="blue")

every_provider = pytest.mark.parametrize("name", API_PROVIDERS)


def ask(standin, name, request=QUESTION, **settings):
    return connect(standin.settings(name, **settings)).ask(request)


def failure_of(standin, name, request=QUESTION, **settings):
    with pytest.raises(ProviderError) as raised:
        ask(standin, name, request, **settings)
    assert raised.value.hint
    assert "\n" not in str(raised.value)
    assert KEY not in str(raised.value)
    return raised.value


@every_provider
def test_an_answer_comes_with_its_usage(standin, name):
    standin.answer(Say(ANSWER, input_tokens=900, output_tokens=40, cached_tokens=600))
    reply = ask(standin, name)
    assert json.loads(reply.text) == ANSWER
    assert reply.usage[:3] == (900, 40, 0 if name == "ollama" else 600)
    assert (reply.usage.cost_usd is None) == (name in ("ollama", "openai-compatible"))
    [request] = standin.requests
    assert request.system.startswith("Be strict.")
    assert request.prompt == "Review ığüşöç"
    assert "findings" in request.schema["properties"]
    assert request.tools == []


@every_provider
def test_an_answer_that_is_not_json_is_returned_as_it_came(standin, name):
    standin.answer("Looks fine to me.")
    assert ask(standin, name).text == "Looks fine to me."


def test_cached_tokens_cost_less(standin):
    standin.answer(Say("a", input_tokens=900), Say("a", input_tokens=900, cached_tokens=800))
    whole, cached = (ask(standin, "anthropic").usage.cost_usd for _ in range(2))
    assert 0 < cached < whole / 2


@every_provider
@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (NO_CREDIT, "no credit left"),
        (TOO_LONG, "context_tokens"),
        (UNKNOWN_MODEL, "does not know"),
        (Say('{"findings": [', stop="length"), "cut at its token limit"),
        (Raw("<html>Welcome to the hotel's network</html>"), "base_url"),
        (Raw("[1]", headers={"content-type": "application/json"}), "base_url"),
        (Say(" "), "empty answer"),
    ],
)
def test_a_lasting_failure_names_its_cause_and_is_not_retried(standin, name, answer, words):
    standin.answer(answer)
    error = failure_of(standin, name)
    assert words in str(error)
    assert not isinstance(error, TemporaryError)


@pytest.mark.parametrize("name", ["anthropic", "openai", "gemini", "openai-compatible"])
def test_a_refusal_is_no_answer_but_is_paid_for(standin, name):
    standin.answer(Say("I cannot help.", stop="refusal", input_tokens=70))
    error = failure_of(standin, name)
    assert "declined" in error.message
    assert error.usage.input_tokens == 70


@every_provider
def test_a_wrong_key_is_named_by_its_setting(standin, name):
    error = failure_of(standin, name, api_key="another-made-up-key")
    assert error.message == f"{name} refused the key in providers.{name}.api_key"
    assert len(standin.requests) == 1


@every_provider
def test_whatever_a_caller_hands_over_is_masked_as_its_preview_shows(standin, name):
    standin.answer(ANSWER)
    images = (Image(f"{GITHUB_TOKEN}.png", PNG),)
    request = Request(f"Mind {GITHUB_TOKEN}", f"a = '{GITHUB_TOKEN}'", SCHEMA, images)
    provider = connect(standin.settings(name))
    provider.ask(request)
    [sent], shown = standin.requests, provider.preview(request)
    assert GITHUB_TOKEN not in sent.raw
    assert (sent.system, sent.prompt.split("\n")[0]) == (shown.system, shown.prompt)


@every_provider
def test_a_long_wait_is_a_usage_limit_with_its_time(standin, name):
    resets_at = time.time() + 7200
    standin.answer(UsageLimit(resets_at))
    error = failure_of(standin, name)
    assert isinstance(error, UsageLimitError)
    assert error.resets_at == pytest.approx(resets_at, abs=600)


@every_provider
def test_a_rate_limit_that_does_not_lift_is_a_usage_limit(standin, name):
    standin.always(Fail(429, "slow down"))
    error = failure_of(standin, name)
    assert isinstance(error, UsageLimitError)
    assert error.resets_at is None


def test_googles_daily_quota_lifts_at_midnight_whatever_wait_it_names(standin):
    details = [{"violations": [{"quotaId": "RequestsPerDayPerModel"}]}, {"retryDelay": "1s"}]
    details[0]["@type"] = "type.googleapis.com/google.rpc.QuotaFailure"
    body = {"code": 429, "message": "Quota", "status": "RESOURCE_EXHAUSTED", "details": details}
    standin.always(Raw(json.dumps({"error": body}), 429, {"content-type": "application/json"}))
    error = failure_of(standin, "gemini", timeout=50)
    assert time.gmtime(error.resets_at + 30)[3:5] == (8, 0)


def test_a_spending_limit_lifts_on_the_day_that_it_names(standin):
    day = time.strftime("%Y-%m-%d", time.gmtime(time.time() + 9 * 86_400))
    words = f"You have reached your specified API usage limits. You will regain access on {day}"
    standin.always(Fail(400, f"{words} at 00:00 UTC."))
    error = failure_of(standin, "anthropic")
    assert time.strftime("%Y-%m-%d %H:%M", time.gmtime(error.resets_at)) == f"{day} 00:00"


def test_a_wait_that_no_calendar_holds_is_an_unknown_time(standin):
    standin.answer(Fail(429, headers={"retry-after": "9" * 30}))
    assert failure_of(standin, "ollama").resets_at is None


def test_a_short_wait_is_sat_out_unless_it_passes_the_deadline(standin):
    standin.answer(Fail(429, headers={"retry-after": "0.2"}), "now")
    assert ask(standin, "ollama").text == "now"
    standin.answer(Fail(429, headers={"retry-after": "50"}))
    assert isinstance(failure_of(standin, "ollama", timeout=45), UsageLimitError)


@every_provider
def test_a_call_ends_at_its_deadline(standin, name):
    standin.always(Hang())
    assert f"providers.{name}.timeout" in failure_of(standin, name, timeout=0.2).hint


@every_provider
def test_a_server_that_is_not_running_is_named(standin, name):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{bound.getsockname()[1]}"
        error = failure_of(standin, name, base_url=f"http://{address}")
    assert f"cannot reach {name} at http://{address}" in error.message
    assert not isinstance(error, TemporaryError)


@every_provider
def test_an_address_that_cannot_be_one_is_a_plain_error(standin, name):
    assert "base_url" in failure_of(standin, name, base_url="http://127.0.0.1:port").hint


@every_provider
def test_a_redirect_does_not_carry_the_key_elsewhere(standin, name):
    with ModelStandIn() as other:
        standin.always(lambda request: Raw("", 307, {"location": other.url + request.path}))
        failure_of(standin, name)
    assert other.requests == []


@every_provider
def test_no_other_vendors_key_is_sent(standin, name, monkeypatch):
    for variable in (*MODEL_KEY_VARIABLES, "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(variable, "someone-elses-key")
    standin.answer("ok")
    ask(standin, name)
    assert "someone-elses" not in str(standin.requests[0])


def test_a_compatible_server_gets_nothing_that_was_meant_for_openai(monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, "meant-for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: meant-for-openai")
    with ModelStandIn(key=None) as standin:
        standin.answer("ok")
        ask(standin, "openai-compatible")
    assert "meant-for-openai" not in str(standin.requests[0])
    assert "authorization" not in standin.requests[0].headers


@pytest.mark.parametrize(
    "refusal", [Fail(400, "unknown field"), Fail(422), Fail(500, "response_format is unsupported")]
)
def test_a_server_that_takes_no_schema_is_asked_in_words_from_then_on(standin, refusal):
    standin.always(lambda request: refusal if request.schema else ANSWER)
    provider = connect(standin.settings("openai-compatible"))
    assert [json.loads(provider.ask(QUESTION).text) for _ in range(2)] == [ANSWER, ANSWER]
    assert [bool(request.schema) for request in standin.requests] == [True, False, False]
    assert '"maxItems": 5' in standin.requests[-1].system


def test_a_rejection_for_another_reason_leaves_the_schema_in_use(standin):
    standin.answer(Fail(400, "no"), Fail(400, "no images here"), ANSWER)
    provider = connect(standin.settings("openai"))
    with pytest.raises(ProviderError, match="no images here"):
        provider.ask(QUESTION)
    provider.ask(QUESTION)
    assert standin.requests[-1].schema


def test_ollama_is_given_its_context_size_and_the_schemas_bounds(standin):
    standin.answer(ANSWER)
    ask(standin, "ollama", context_tokens=8192)
    [request] = standin.requests
    assert request.body["options"] == {"num_ctx": 8192, "num_predict": 2048}
    assert request.schema["properties"]["findings"]["maxItems"] == 5


@pytest.mark.parametrize(("settings", "cap"), [({"context_tokens": 8192}, 2048), ({}, None)])
def test_a_compatible_servers_reply_is_capped_once_its_context_is_known(standin, settings, cap):
    standin.answer(ANSWER)
    ask(standin, "openai-compatible", **settings)
    assert standin.requests[0].body.get("max_tokens") == cap


def test_a_server_that_refuses_the_cap_is_asked_without_it_and_keeps_the_schema(standin):
    refusal = Fail(400, "Unsupported parameter: 'max_tokens'")
    standin.always(lambda request: refusal if "max_tokens" in request.body else ANSWER)
    provider = connect(standin.settings("openai-compatible", context_tokens=8192))
    assert [json.loads(provider.ask(QUESTION).text) for _ in range(2)] == [ANSWER, ANSWER]
    assert [bool(request.schema) for request in standin.requests] == [True, True, True]


def test_a_server_that_asks_for_a_key_is_not_said_to_have_refused_one():
    with ModelStandIn(key=KEY) as standin:
        assert "none is set" in failure_of(standin, "openai-compatible", api_key=None).message


def test_openai_is_told_not_to_keep_the_code(standin):
    standin.answer(ANSWER)
    ask(standin, "openai")
    assert standin.requests[0].body["store"] is False


@every_provider
@pytest.mark.parametrize("read", [2000, 4096])
def test_a_prompt_that_the_server_cut_is_no_answer(standin, name, read):
    standin.always(lambda _request: Say(ANSWER, input_tokens=read))
    assert "only part of the prompt" in failure_of(standin, name, LONG_QUESTION).message


@pytest.mark.parametrize(("name", "is_cut"), [("openai-compatible", True), ("openai", False)])
def test_a_count_that_exactly_fills_a_context_is_a_cut_on_the_users_own_server(
    standin, name, is_cut
):
    standin.always(lambda _request: Say(ANSWER, input_tokens=8192))
    with pytest.raises(ProviderError, match="8,192") if is_cut else contextlib.nullcontext():
        assert ask(standin, name, LONG_QUESTION).usage.input_tokens == 8192


def test_a_prompt_that_only_happens_to_be_as_long_as_a_context_is_answered(standin):
    standin.answer(Say("first", input_tokens=8192), Say("second", input_tokens=8206))
    reply = ask(standin, "openai-compatible", LONG_QUESTION)
    assert (reply.text, reply.usage.input_tokens) == ("second", 8192 + 8206)
    assert len(standin.requests[1].text) > len(standin.requests[0].text)


@pytest.mark.parametrize(
    ("prompt", "counts"),
    [
        (LONG_QUESTION.prompt, {"input_tokens": 12_000, "cached_tokens": 11_990}),
        (LONG_QUESTION.prompt, {"input_tokens": 0}),
        ((" " * 120 + "pass\n") * 1000, {"input_tokens": 3000}),
    ],
    ids=["cached", "not counted", "mostly indentation"],
)
def test_a_low_count_with_another_reason_is_accepted(standin, prompt, counts):
    standin.answer(Say("whole", **counts))
    assert ask(standin, "anthropic", Request("", prompt)).text == "whole"


@every_provider
def test_a_checker_sees_images_reads_files_and_cannot_write(standin, name, tmp_path):
    (tmp_path / "app.js").write_text("fade(200)\n")
    (tmp_path / "after.png").write_bytes(AFTER)
    standin.answer(
        [Call("Read", file_path="app.js"), Call("Read", file_path="after.png")],
        [Call("Write", file_path="app.js", content=""), Call("Read", file_path="../other")],
        ANSWER,
    )
    request = QUESTION._replace(images=(Image("before.png", PNG),), workspace=Workspace(tmp_path))
    reply = ask(standin, name, request)
    first, _, last = standin.requests
    assert (first.tools, first.images) == (["Read", "Grep", "Glob"], [PNG])
    assert "before.png" in first.prompt
    assert first.schema or "findings" in first.system
    assert last.tool_results[0] == "1\tfade(200)"
    assert last.images == [PNG, AFTER]
    assert reply.denied == ("Write", "Read ../other")
    assert json.loads(reply.text) == ANSWER
    assert (tmp_path / "app.js").read_text() == "fade(200)\n"


@every_provider
def test_a_builders_failed_call_does_not_repeat_its_edits(standin, name, tmp_path):
    (tmp_path / "a.txt").write_text("x")
    standin.answer(
        Call("Edit", file_path="a.txt", old_string="x", new_string="xx"), Fail(503), "Done."
    )
    reply = ask(standin, name, Request("Build.", "Go", workspace=Workspace(tmp_path, True)))
    assert (reply.text, (tmp_path / "a.txt").read_text()) == ("Done.", "xx")


def test_a_conversation_stops_at_its_cost_cap_and_says_what_it_spent(standin, tmp_path):
    standin.always(Say(Call("Read", file_path="a"), input_tokens=100_000))
    request = Request("", "Go", workspace=Workspace(tmp_path), max_cost_usd=0.3)
    error = failure_of(standin, "anthropic", request)
    assert "cost cap" in error.message
    assert len(standin.requests) == 2
    assert error.usage.cost_usd == pytest.approx(0.4, abs=0.01)


def test_a_conversation_that_outgrows_the_context_is_not_blamed_on_a_setting(standin, tmp_path):
    standin.answer(Call("Read", file_path="a"), TOO_LONG)
    error = failure_of(standin, "ollama", Request("", "Go", workspace=Workspace(tmp_path)))
    assert "smaller task" in error.hint
    assert error.usage.input_tokens


def test_a_conversation_stops_at_the_turn_limit(standin, tmp_path):
    standin.always(Call("Read", file_path="a"))
    error = failure_of(standin, "ollama", Request("", "Go", workspace=Workspace(tmp_path)))
    assert "turn limit" in error.message
    assert len(standin.requests) == 100


def test_calls_from_several_threads_overlap_and_keep_their_own_answers(standin):
    def once_all_have_asked(request):
        wait_until(lambda: len(standin.requests) == 4)
        return request.prompt

    standin.always(once_all_have_asked)
    provider = connect(standin.settings("openai"))
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(provider.ask, [Request("", word) for word in "abcd"])
    assert [reply.text for reply in replies] == list("abcd")


def test_a_waiting_call_prints_nothing_and_does_not_outlast_ctrl_c(standin):
    script = """
import signal, threading
from mihenk.config.settings import load
from mihenk.providers.base import Request
from mihenk.providers.registry import connect
signal.signal(signal.SIGINT, signal.default_int_handler)
call = threading.Thread(target=connect(load()).ask, args=[Request("", "hi")], daemon=True)
try:
    call.start()
    threading.Event().wait()
except KeyboardInterrupt:
    raise SystemExit(130)
"""
    standin.always(Hang())
    env = {**os.environ, **standin.env("openai", model="gpt-5")}  # a retired model draws a warning
    with subprocess.Popen([sys.executable, "-c", script], env=env, stderr=subprocess.PIPE) as child:
        wait_until(lambda: standin.requests)
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == 130
        assert child.stderr.read() == b""
