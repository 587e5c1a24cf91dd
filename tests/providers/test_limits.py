"""A conversation whose look-ups are limited, with every API's real client."""

import json

import pytest

from mihenk.providers.base import Limits, ProviderError, Request, Workspace
from mihenk.providers.limits import ANSWER_NOW
from mihenk.providers.registry import connect
from mihenk.review.model.reply import SCHEMA
from tests.support.model_standin import API_PROVIDERS, Call, Fail, Say

every_provider = pytest.mark.parametrize("name", API_PROVIDERS)
READ = Call("Read", file_path="a.txt")
CLEAN = {"findings": []}


@pytest.fixture
def ask(standin, tmp_path):
    (tmp_path / "a.txt").write_text("one\ntwo\nthree\n")

    def run(name, turns=9, read_bytes=999, cost_usd=9.0, **fields):
        limits = Limits(turns, read_bytes, cost_usd)
        request = Request("Review.", "Go", SCHEMA, (), Workspace(tmp_path), limits=limits, **fields)
        return connect(standin.settings(name)).ask(request)

    return run


def may_call_tools(request):
    forbids = ('"tool_choice":"none"', '"tool_choice":{"type":"none"}', '"mode":"NONE"')
    sent = json.dumps(request.body, separators=(",", ":"))
    return bool(request.tools) and not any(words in sent for words in forbids)


@every_provider
def test_past_its_turns_the_model_is_asked_and_then_made_to_answer(ask, standin, name):
    standin.always(lambda request: READ if may_call_tools(request) else CLEAN)
    told = []
    reply = ask(name, turns=2, progress=told.append)
    assert (json.loads(reply.text), len(reply.lookups), reply.is_capped) == (CLEAN, 2, True)
    assert standin.requests[-1].tool_results[2:] == [ANSWER_NOW] * 2
    assert told == ["reading a.txt"] * 2


def test_to_use_all_of_its_turns_is_no_cap(ask, standin):
    standin.answer(READ, READ, CLEAN)
    assert not ask("ollama", turns=2).is_capped


def test_a_model_that_never_answers_is_an_error(ask, standin):
    standin.always(READ)
    with pytest.raises(ProviderError, match="turn limit"):
        ask("ollama", turns=1)
    assert len(standin.requests) == 4


def test_a_result_is_cut_to_the_bytes_that_are_left(ask, standin):
    standin.answer([READ, READ, READ], CLEAN)
    assert ask("ollama", read_bytes=27).is_capped
    _whole, cut, refused = standin.requests[1].tool_results
    assert (cut, refused) == (f"1\tone\n(The rest is cut off.) {ANSWER_NOW}", ANSWER_NOW)


def test_at_its_cost_the_model_is_asked_for_its_answer(ask, standin):
    standin.answer(*[Say(READ, input_tokens=100_000)] * 2, CLEAN)
    assert len(ask("anthropic", cost_usd=0.3).lookups) == 1
    assert standin.requests[-1].tool_results[-1] == ANSWER_NOW


@every_provider
def test_an_objection_is_made_once_in_the_same_conversation(ask, standin, name):
    standin.answer(READ, "First.", "Second.")
    reply = ask(name, objection=lambda reply: f"Not {reply.text}")
    last = standin.requests[-1]
    assert (reply.text, last.user_texts[-1], len(last.tool_results)) == ("Second.", "Not First.", 1)


@pytest.mark.parametrize(
    ("name", "mark"), [("anthropic", "cache_control"), ("openai", "prompt_cache_options")]
)
def test_the_prompt_is_cached_and_the_schema_has_no_bounds(ask, standin, name, mark):
    standin.answer(CLEAN)
    ask(name)
    [request] = standin.requests
    assert mark in request.body
    assert not any(
        f'"{bound}"' in json.dumps(request.schema) for bound in ("maxItems", "maxLength")
    )


def test_anthropic_is_streamed(ask, standin):
    standin.answer(CLEAN)
    ask("anthropic")
    assert standin.requests[0].body["stream"]


def test_gemini_is_offered_names_that_it_takes_and_they_work(ask, standin):
    standin.answer(Call("Grep", pattern="TWO", ignore_case=True), CLEAN)
    ask("gemini")
    assert "ignore_case" in standin.requests[0].raw
    assert standin.requests[1].tool_results == ["a.txt:2:two"]


@pytest.mark.parametrize(
    ("answer", "may_be"),
    [
        (Fail(400, "small does not support tools"), True),
        (Fail(500, "tools param requires --jinja flag"), True),
        (Fail(404, "No endpoints found that support tool use"), True),
        (Fail(404, "no such model"), False),
        (Fail(403), False),
    ],
)
def test_a_refusal_of_tools_is_told_from_other_failures(ask, standin, answer, may_be):
    standin.answer(answer)
    with pytest.raises(ProviderError) as raised:
        ask("openai-compatible")
    assert raised.value.may_be_the_tools == may_be
