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
