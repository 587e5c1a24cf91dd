import asyncio
import os

from mcp import Client, StdioServerParameters

from tests.support.command import MIHENK
from tests.support.samples import QUIET_TEST, SLEEPY_TEST


def test_the_sdks_client_reviews_and_scans(repo):
    repo.commit({"test_job.py": QUIET_TEST, "test_old.py": SLEEPY_TEST})
    repo.stage({"test_job.py": SLEEPY_TEST})
    server = StdioServerParameters(
        command=MIHENK, args=["mcp"], cwd=repo.path, env=dict(os.environ)
    )

    async def converse():
        async with Client(server) as client:
            calls = (("review", {}), ("scan", {}), ("scan", {"paths": [".."]}))
            return await client.list_tools(), [await client.call_tool(*call) for call in calls]

    listed, (review, scan, outside) = asyncio.run(converse())

    files = [[f["file"] for f in each.structured_content["findings"]] for each in (review, scan)]
    assert {tool.name for tool in listed.tools} == {"review", "scan"}
    assert files == [["test_job.py"], ["test_job.py", "test_old.py"]]
    assert review.structured_content["passed"] is False
    assert (outside.is_error, "outside the project" in outside.content[0].text) == (True, True)


def test_with_the_flag_it_also_runs_the_projects_code(repo):
    test = "from fee import fee\n\n\ndef test_fee():\n    assert fee(1) == 1\n"
    rubric = "1. It is built. `check: run test -f built`\n"
    repo.commit({"fee.py": "def fee(n):\n    return n\n", "test_fee.py": test, "rubric.md": rubric})
    repo.stage({"fee.py": "def fee(n):\n    return n + 1\n"})
    env = os.environ | {"PATH": os.pathsep.join([os.path.dirname(MIHENK), os.environ["PATH"]])}
    words = ["mcp", "--allow-running"]
    server = StdioServerParameters(command=MIHENK, args=words, cwd=repo.path, env=env)
    calls = (
        ("challenge", {}),
        ("prove", {}),
        ("audit", {}),
        ("audit", {"rubric": "missing.md"}),
        ("audit", {"rubric": "../rubric.md"}),
        ("prove", {"tests": ["--command=touch ran"]}),
    )

    async def converse():
        async with Client(server) as client:
            return [await client.call_tool(*call) for call in calls]

    *results, missing, outside, option = asyncio.run(converse())

    challenge, prove, audit = (each.structured_content for each in results)
    assert [each["passed"] for each in (challenge, prove, audit)] == [False, True, False]
    assert [found["rule"] for found in challenge["findings"]] == ["failing-test"]
    assert "touches no test" in prove["notices"][-1]
    assert audit["items"][0]["status"] == "fail"
    for refused, words in ((missing, "missing.md"), (outside, "outside"), (option, "an option")):
        assert (refused.is_error, words in refused.content[0].text) == (True, True)
