"""Pinned copies of the agent CLIs, for live tests. Each function gives the program's path.

Call them from session fixtures. Hand the path to mihenk as `providers.<name>.command`, as
`ModelStandIn.env(provider, command=path)` does.
"""

import shlex

from tests.support.tools import conda_packages, npm_packages


def claude_cli():
    folder = npm_packages("claude-cli", "@anthropic-ai/claude-code@2.1.358")
    return folder / "node_modules/.bin/claude"


def codex_cli():
    return npm_packages("codex-cli", "@openai/codex@0.177.3") / "node_modules/.bin/codex"


def copilot_cli():
    return npm_packages("copilot-cli", "@github/copilot@1.0.102") / "node_modules/.bin/copilot"


def gemini_cli():
    """Gemini CLI needs a recent Node, so it comes with one, behind a script that picks it."""
    node = conda_packages("gemini-node", "nodejs=24") / "bin"
    folder = npm_packages("gemini-cli", "@google/gemini-cli@0.72.0")
    launcher = folder / "gemini"
    if not launcher.exists():
        program = folder / "node_modules/.bin/gemini"
        path = f"{shlex.quote(str(node))}:$PATH"
        launcher.write_text(f'#!/bin/sh\nPATH={path} exec {shlex.quote(str(program))} "$@"\n')
        launcher.chmod(0o755)
    return launcher
