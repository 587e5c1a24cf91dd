import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from bench.relay_folder import Folder, Turn
from bench.relay_server import serve
from bench.relay_text import PAGE_CHARACTERS, message_from, pages
from tests.support.command import PROJECT

FORM = {"type": "object", "required": ["findings"]}
GREP = {"name": "Grep", "parameters": {"type": "object", "required": ["pattern"]}}
CALLS = json.dumps([{"name": "Grep", "arguments": {"pattern": p}} for p in ("one", "two")])


def request(prompt="the change", *later):
    system = {"role": "system", "content": f"Review it.\n{json.dumps(FORM)}"}
    messages = [system, {"role": "user", "content": prompt}, *later]
    return {"model": "m", "messages": messages, "tools": [{"type": "function", "function": GREP}]}


def with_results(message):
    results = [
        {"role": "tool", "tool_call_id": call["id"], "content": f"match {index}"}
        for index, call in enumerate(message["tool_calls"])
    ]
    return request("the change", message, *results)


def relay(*arguments, stdin=""):
    command = [sys.executable, "-m", "bench.relay", *map(str, arguments)]
    return subprocess.run(command, cwd=PROJECT, input=stdin, capture_output=True, text=True)


@pytest.fixture
def folder(tmp_path):
    folder = Folder(tmp_path)
    folder.open("tools-1")
    folder.open("verify-1")
    return folder


@pytest.fixture
def post(folder):
    with serve(folder) as address:
        yield lambda queue, body: httpx2.post(
            f"{address}/{queue}/chat/completions", json=body, timeout=60
        )


def test_a_conversation_is_answered_from_a_shell_and_played_back(folder, post):
    def converse(queue):
        calls = post(queue, request()).json()["choices"][0]["message"]
        reply = post(queue, with_results(calls)).json()
        folder.finish(queue)
        return reply["choices"][0]["message"]["content"]

    with ThreadPoolExecutor() as pool:
        answered = pool.submit(converse, "tools-1")
        first = relay("next", folder.path, "--queue", "tools-1").stdout
        second = relay("answer", folder.path, first.split()[-1], stdin=CALLS).stdout
        wrong = relay("answer", folder.path, second.split()[-1], stdin="{}")
        last = relay("answer", folder.path, second.split()[-1], stdin='{"findings": []}').stdout

    assert "Review it." in first
    assert "the change" in first
    assert 'RESULT of Grep {"pattern": "two"} ===\nmatch 1' in second
    assert "Review it." not in second
    assert "the change" not in second
    assert (wrong.returncode, "'findings' is a required" in wrong.stderr) == (1, True)
    assert "The queue is finished" in last
    assert answered.result() == converse("verify-1") == '{"findings": []}'
    assert list((folder.path / "verify-1").glob("*.json")) == []


def test_a_review_that_goes_another_way_does_not_reach_a_verifier(folder, post):
    first = Turn("tools-1", request())
    calls = message_from(first, CALLS)
    folder.ask(first)
    folder.answer(first, calls)
    reworded = request()
    reworded["messages"][0]["content"] = "Review it well."

    assert post("verify-1", reworded).status_code == 400
    assert post("verify-1", with_results(calls)).status_code == 400
    assert folder.turns("verify-1", answered=False) == []


def test_instructions_are_printed_once_for_a_reader():
    [text] = pages(Turn("q", request("another change")), [Turn("q", request())])
    assert "another change" in text
    assert "Review it." not in text
    assert text.count("as shown before") == 2


@pytest.mark.parametrize("prompt", ["a line\n" * 9000, "x" * 60_000], ids=["lines", "one line"])
def test_pages_lose_nothing(prompt):
    texts = pages(Turn("q", request(prompt)), [])
    assert "".join(texts).endswith(prompt)
    assert max(map(len, texts)) <= PAGE_CHARACTERS + 1


def test_escape_codes_stay_text():
    assert pages(Turn("q", request("\x1b[2J")), [])[0].endswith(r"\x1b[2J")


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("no findings", "Expecting value"),
        ("[]", "the calls"),
        ('[{"name": "Bash", "arguments": {}}]', "'Bash' is not one of"),
        ('[{"name": "Grep", "arguments": {}}]', "'pattern' is a required"),
    ],
)
def test_a_wrong_reply_is_refused(typed, reason):
    with pytest.raises(ValueError, match=reason):
        message_from(Turn("q", request()), typed)


def test_a_turn_without_tools_takes_no_calls():
    with pytest.raises(ValueError, match="no tools"):
        message_from(Turn("q", request() | {"tool_choice": "none"}), CALLS)
