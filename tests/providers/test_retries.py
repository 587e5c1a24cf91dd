"""Passing faults of the API providers: which are retried, when, and under what name."""

import json
import time

import pytest

from mihenk.providers import conversation, retries
from mihenk.providers.base import ProviderError, Request, TemporaryError, UsageLimitError
from mihenk.providers.registry import connect
from tests.support.model_standin import (
    API_PROVIDERS,
    KEY,
    Break,
    Drop,
    Fail,
    Hang,
    ModelStandIn,
    Raw,
)

every_provider = pytest.mark.parametrize("name", API_PROVIDERS)
QUESTION = Request("Be strict.", "Review this")
JSON = {"content-type": "application/json"}


def failure_of(provider):
    with pytest.raises(ProviderError) as raised:
        provider.ask(QUESTION)
    return raised.value


def pauses(monkeypatch, *, wait=None, seconds_a_try=0):
    """The pauses of a call that keeps failing, on a clock that only they and the tries move."""
    monkeypatch.setattr(retries, "FIRST_PAUSE", 0.5)
    made, error = [], TemporaryError("overloaded")
    error.retries = retries.MOST_RETRIES
    with monkeypatch.context() as clock:
        clock.setattr(time, "monotonic", lambda: sum(made) + seconds_a_try * len(made))
        policy = retries.Retries(QUESTION, 300)
        try:
            while True:
                made.append(policy.pause_after(error, wait))
        except TemporaryError:
            return made


def test_the_pauses_double_with_jitter_and_last_about_a_minute(monkeypatch):
    made = pauses(monkeypatch)
    longest = [0.5, 1, 2, 4, 8, 16, 32]
    assert all(0.75 * most <= pause <= most for pause, most in zip(made, longest, strict=True))
    assert made != pauses(monkeypatch)


def test_no_pause_is_shorter_than_the_service_asks_nor_passes_the_deadline(monkeypatch):
    assert pauses(monkeypatch, wait=55) == [55] * 5
    assert pauses(monkeypatch, wait=61) == []


def test_tries_that_are_slow_to_fail_are_fewer(monkeypatch):
    assert len(pauses(monkeypatch, seconds_a_try=40)) == 2


@every_provider
def test_each_kind_of_passing_fault_is_sat_out(standin, name):
    provider = connect(standin.settings(name))
    statuses = [Fail(status) for status in (408, 409, 429, 500, 502, 504, 529)]
    breaks = [Drop(), Break("drop"), Break("end"), Break(Fail(529)), Break(Fail(429))]
    for faults in (statuses, [*breaks, Raw("<html>Bad gateway</html>", 502)]):
        told = []
        standin.answer(*faults, "at last")
        assert provider.ask(QUESTION._replace(progress=told.append)).text == "at last"
        assert len(told) == len(faults)


@every_provider
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (Fail(500, f"broke on {KEY}\n\x1b[2J"), r"side (HTTP 500: broke on [masked] \x1b[2J)"),
        (Break(Fail(529, "Overloaded")), "failed on its side (Overloaded)"),
        (Break("end"), "broke off"),
        (Drop(), "broke off"),
    ],
)
def test_a_fault_that_outlasts_the_retries_is_temporary_and_named(standin, name, fault, words):
    standin.always(fault)
    error = failure_of(connect(standin.settings(name)))
    assert (type(error), len(standin.requests)) == (TemporaryError, 8)
    assert words in error.message


@pytest.mark.parametrize("name", ["anthropic", "openai", "gemini", "openai-compatible"])
def test_an_error_in_mid_reply_keeps_its_own_cause(standin, name):
    provider = connect(standin.settings(name))
    standin.answer(Break(Fail(400, "bad input")))
    assert "rejected the request (bad input)" in failure_of(provider).message
    standin.always(Break(Fail(429)))
    assert isinstance(failure_of(provider), UsageLimitError)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("ollama", {"message": {"content": "half"}, "done": False}),
        ("openai-compatible", {"choices": [{"error": {"code": 502}, "finish_reason": "error"}]}),
        ("gemini", {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}),
    ],
)
def test_a_reply_that_says_it_is_unfinished_is_asked_for_again(standin, name, body):
    standin.answer(Raw(json.dumps(body), headers=JSON), "whole")
    assert connect(standin.settings(name)).ask(QUESTION).text == "whole"


@every_provider
def test_the_services_own_advice_is_taken(standin, name):
    provider = connect(standin.settings(name))
    standin.answer(Fail(400, headers={"x-should-retry": "true"}), "now")
    assert provider.ask(QUESTION).text == "now"
    standin.answer(Fail(503, headers={"x-should-retry": "false"}))
    assert "failed on its side" in failure_of(provider).message
    standin.answer(Fail(503, headers={"retry-after-ms": "900000", "retry-after": "1"}))
    assert failure_of(provider).resets_at  # the wait is too long to sit out, so it is passed on


@every_provider
@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (Fail(403, "Country, region, or territory not supported"), "denied access (HTTP 403: Cou"),
        (Raw("<html>Blocked by your company</html>", 403), "denied access (HTTP 403)"),
        (Fail(400, "User location is not supported for the API use."), "denied access"),
        (Fail(403, "Your API key was reported as leaked."), "refused the key"),
        (Fail(429, "Request too large for gpt on tokens per min (TPM)"), "too long"),
    ],
)
def test_a_refusal_is_not_retried_and_has_its_own_cause(standin, name, refusal, words):
    standin.answer(refusal)
    error = failure_of(connect(standin.settings(name)))
    assert words in error.message
    assert not isinstance(error, TemporaryError)


def test_a_proxy_that_refuses_is_named(standin, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", standin.url)
    settings = standin.settings("openai", base_url=standin.url.replace("http", "https"))
    assert "the proxy says: 403" in failure_of(connect(settings)).message


def test_a_server_that_goes_away_is_waited_for_only_if_it_had_answered():
    with ModelStandIn() as standin:
        standin.answer("here")
        known, unknown = connect(standin.settings()), connect(standin.settings())
        known.ask(QUESTION)
    errors = failure_of(known), failure_of(unknown)
    assert [(type(e), e.retries) for e in errors] == [(TemporaryError, 7), (ProviderError, 2)]


@pytest.mark.parametrize("name", ["anthropic", "openai", "gemini"])
def test_a_call_that_stalls_does_not_hold_a_long_conversation(standin, name, monkeypatch):
    monkeypatch.setattr(conversation, "STALLED_SECONDS", 0.3)
    standin.answer(Hang()).always("now")
    provider = connect(standin.settings(name, timeout=0.1))
    assert provider.ask(QUESTION._replace(timeout=60)).text == "now"
