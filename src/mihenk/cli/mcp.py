"""Serve the tools `review` and `scan` to a coding agent, over the Model Context Protocol on stdio.

They work on the repository around the folder that the server is started in.
"""

import argparse
from collections.abc import Callable
from typing import cast

from mihenk import extras
from mihenk.cli import streams
from mihenk.errors import Exit, refuse_on_windows

EXAMPLES = (
    "claude mcp add mihenk -- mihenk mcp",
    "codex mcp add mihenk -- mihenk mcp",
    "gemini mcp add mihenk mihenk mcp",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--allow-running",
        action="store_true",
        help="also serve challenge, prove and audit, which run the project's code",
    )


def run(args: argparse.Namespace) -> Exit:
    extras.require("mcp", "the MCP server")
    from mihenk.team.mcp_server import serve

    running: list[Callable[..., object]] = []
    if args.allow_running:
        refuse_on_windows("--allow-running")
        from mihenk.team.mcp_running import audit, challenge, prove

        running = [challenge, prove, audit]
    try:
        serve(running)
    except* OSError as errors:  # the SDK writes by itself, and answers a tool's own errors
        streams.give_up("stdout", cast(OSError, errors.exceptions[0]))
    return Exit.PASSED
