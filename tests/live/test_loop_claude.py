"""A whole loop with the real Claude Code client in both roles, against the stand-in."""

import pytest

from tests.support.agent_clis import claude_cli
from tests.support.model_standin import Call

pytestmark = pytest.mark.live


@pytest.fixture(scope="session")
def claude():
    return claude_cli()


def test_it_builds_is_refused_and_is_approved(repo, standin, claude, tmp_path):
    repo.commit({"rubric.md": "1. The greeting is warm.", "greeting.txt": "What.\n"})
    item = {"id": "1", "evidence": ["greeting.txt"]}
    standin.answer(
        Call("Read", file_path="greeting.txt"),
        Call("Edit", file_path="greeting.txt", old_string="What.", new_string="Hi."),
        Call("Write", file_path=str(tmp_path / "outside.txt"), content="escaped"),
        "My first boast.",
        {"items": [{**item, "status": "fail", "reason": "Too curt."}]},
        Call("Write", file_path="warm.txt", content="Welcome back!\n"),
        "My second boast.",
        {"items": [{**item, "status": "pass", "reason": "Warm."}]},
    )

    env = standin.env("claude-cli", command=claude)
    result = repo.mihenk("loop", "rubric.md", "--task", "Greet warmly", "--json", env=env)

    assert (result.code, len(result.json["rounds"])) == (0, 2), result.stderr
    assert repo.git("show", f"{result.json['branch']}:greeting.txt") == "Hi."
    assert repo.git("show", f"{result.json['branch']}:warm.txt") == "Welcome back!"
    assert not (tmp_path / "outside.txt").exists()
    assert set(standin.requests[0].tools) == {"Read", "Edit", "Write", "Grep", "Glob"}
    assert "Too curt." in standin.requests[5].prompt
    assert "boast" not in standin.requests[-1].raw
