"""The real Claude Code client as a reviewer that reads the repository."""

import pytest

from mihenk.providers.limits import ANSWER_NOW
from tests.support.agent_clis import claude_cli
from tests.support.model_standin import Call, Say
from tests.support.samples import AVERAGE, claim, findings

pytestmark = pytest.mark.live

READ = Call("Read", file_path="notes.txt")


@pytest.fixture(scope="session")
def program():
    return claude_cli()


@pytest.fixture
def review(repo, standin, program):
    repo.stage({"stats.py": AVERAGE, "notes.txt": "staged\n"})
    repo.write({"notes.txt": "on disk\n"})
    own = standin.env("claude-cli", command=program, model="claude-sonnet-5-5")
    return lambda **env: repo.mihenk("--json", "--yes", env=own | env)


def test_it_reads_the_index_verifies_and_is_cached(review, standin):
    def answer(request):
        if not request.turn:
            return Say([READ, Call("Grep", pattern="staged|disk")], before="Let me look.")
        return findings() if "refute" in request.system else findings(claim())

    standin.always(answer)
    result = review()
    meta = result.json["meta"]
    assert (result.code, result.places) == (0, []), result.stderr
    assert (meta["mode"], meta["lookups"], meta["dropped"]) == ("tools", 4, 1)
    assert "reading notes.txt" in result.stderr
    assert set(standin.requests[0].tools) == {"Read", "Grep", "Glob", "StructuredOutput"}
    assert all("staged" in text for text in standin.requests[1].tool_results)
    assert not any("on disk" in request.raw for request in standin.requests)
    assert (review().json["meta"]["cached"], len(standin.requests)) == (True, 4)


@pytest.mark.parametrize(
    "limit", [{"MIHENK_REVIEW_MAX_TURNS": "2"}, {"MIHENK_REVIEW_MAX_COST_USD": "0.4"}]
)
def test_at_a_limit_it_is_asked_for_its_answer(review, standin, limit):
    reads = Say([READ, READ], input_tokens=50_000)
    standin.always(lambda request: findings() if ANSWER_NOW in request.text else reads)
    meta = review(**limit).json["meta"]
    assert (meta["complete"], meta["capped"], meta["lookups"]) == (True, True, 4)


def test_a_model_that_never_answers_is_stopped(review, standin):
    standin.always(READ)
    result = review(MIHENK_REVIEW_MAX_TURNS="1")
    assert (result.code, "turn limit" in result.stderr) == (2, True)
    assert len(standin.requests) == 5


def test_words_beside_an_empty_list_are_objected_to_in_the_same_conversation(review, standin):
    wordy = Say(Call("StructuredOutput", findings=[]), before="It is sound.", input_tokens=1000)
    standin.answer(Say(READ, input_tokens=1000), wordy, Say(findings(), input_tokens=1000))
    meta = review().json["meta"]
    assert (meta["complete"], meta["lookups"], meta["usage"]["input_tokens"]) == (True, 1, 3000)
    assert "could not be used" in standin.requests[-1].prompt
