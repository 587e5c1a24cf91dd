"""The MCP tools that run the project's code: `challenge`, `prove` and `audit`.

Each is the command in a process of its own, which may take signals and start an event loop, and
whose tests, servers and browser end with it. None takes a shell command from the client.
"""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from mihenk import process
from mihenk.errors import Exit, MihenkError
from mihenk.review.scan import find_target
from mihenk.team.mcp_server import MOST_FINDINGS, Revisions, failures_shown, inside

Seconds = Annotated[int, Field(ge=1, le=3600, description="The most time that it may take.")]
Tests = Annotated[
    Sequence[str],
    Field(description="Files, FILE:LINE or the runner's names. By default, the staged tests."),
]


def challenge(
    scope: Literal["staged", "unstaged"] = "staged",
    revisions: Revisions = (),
    max_seconds: Seconds = 120,
) -> dict[str, Any]:
    """Find out whether the tests would notice if a change were wrong. Runs them in a copy."""
    side = [] if revisions else [f"--{scope}"]
    result = _command("challenge", *side, f"--max-time={max_seconds}s", given=revisions)
    findings = result["findings"]
    more = max(0, len(findings) - MOST_FINDINGS)
    return result | {"findings": findings[:MOST_FINDINGS], "more_findings": more}


def prove(tests: Tests = (), max_seconds: Seconds = 120) -> dict[str, Any]:
    """Run tests under stress, in a copy, to show that they are flaky and how to make them fail."""
    return _command("prove", f"--max-time={max_seconds}s", given=tests)


def audit(rubric: str = "rubric.md", use_model: bool = True) -> dict[str, Any]:
    """Check the running page against a rubric. Runs the commands that the rubric names."""
    return _command("audit", *([] if use_model else ["--no-model"]), given=[rubric])


def _command(name: str, *options: str, given: Sequence[str]) -> dict[str, Any]:
    with failures_shown():
        root = find_target([]).root
        for word in given:
            if word.startswith("-"):
                raise MihenkError(f"{word} is an option", "These tools take none.")
            inside(root, word)
        command = [*process.own_program("mihenk.__main__"), name, "--json", *options, *given]
        done = process.run(command, timeout=None)
        said = [line.removeprefix("mihenk: ") for line in done.stderr.splitlines()]
        result: dict[str, Any] = json.loads(done.stdout or '{"error": null}')
        if "error" in result:
            raise MihenkError(said[-1] if said else f"{name} ended with code {done.code}")
    return {"passed": done.code == Exit.PASSED, **result, "notices": said[-5:]}
