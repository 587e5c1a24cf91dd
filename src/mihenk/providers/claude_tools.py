"""mihenk's own tools, served to Claude Code in place of its own, which would show secrets.

It takes them as an MCP server of type `sdk`, whose messages travel in control requests on its
output, and their answers on its input. `--safe-mode` turns off every other type of server.
"""

import base64
import json
from collections.abc import Callable
from typing import Any

from mihenk import __version__
from mihenk.providers.agent_run import Event
from mihenk.providers.base import ProviderError
from mihenk.providers.pictures import media_type
from mihenk.providers.tools import Toolbox
from mihenk.providers.usage import Usage

_SERVER = "mihenk"
ARGUMENTS = [
    "--permission-mode=dontAsk",
    f"--allowedTools=mcp__{_SERVER}",
    "--mcp-config="
    + json.dumps({"mcpServers": {_SERVER: {"type": "sdk", "name": _SERVER, "alwaysLoad": True}}}),
]
SWITCHES = {
    "CLAUDE_AGENT_SDK_MCP_NO_PREFIX": "1",  # the tools keep the names that the prompts use
    "MAX_MCP_OUTPUT_TOKENS": "100000",  # the tools have their own limit
}


class ToolServer:
    def __init__(
        self, tools: Toolbox, message: Callable[[str], str], spent: Callable[[list[Event]], Usage]
    ) -> None:
        self.denied, self.meter, self.calls = tools.denied, tools.meter, 0
        self._tools, self._message, self._spent = tools, message, spent
        self._turns: dict[str, Event] = {}

    def message(self, text: str) -> str:
        return self._message(text)

    def answer(self, event: Event) -> str:
        if "mcp_servers" in event and event.get("subtype") == "init":
            _require_server(event["mcp_servers"])
        if event.get("type") == "assistant":
            self._count_turn(event)
        if event.get("type") != "control_request":
            return ""
        response: dict[str, Any] = {"subtype": "error", "error": "not supported"}
        if event["request"]["subtype"] == "mcp_message":
            message = event["request"]["message"]
            reply = {"jsonrpc": "2.0", "id": message.get("id", 0), **self._outcome(message)}
            response = {"subtype": "success", "response": {"mcp_response": reply}}
        response["request_id"] = event["request_id"]
        return json.dumps({"type": "control_response", "response": response}) + "\n"

    def _count_turn(self, event: Event) -> None:
        """Each block of a turn is an event of its own."""
        turn, served = event["message"], {name for name, *_ in self._tools.offered()}
        if turn["id"] not in self._turns and any(b.get("name") in served for b in turn["content"]):
            self._turns[turn["id"]] = event
            self.meter.begin_turn(self._spent(list(self._turns.values())).cost_usd)

    def _outcome(self, message: Event) -> dict[str, object]:
        result: dict[str, object] = {}
        match message["method"]:
            case "initialize":
                result = {
                    "protocolVersion": message["params"]["protocolVersion"],
                    "capabilities": {"tools": {}},
                    "serverInfo": {"name": _SERVER, "version": __version__},
                }
            case "tools/list":
                result["tools"] = [
                    {"name": name, "description": purpose, "inputSchema": arguments}
                    for name, purpose, arguments in self._tools.offered()
                ]
            case "tools/call":
                result["content"] = [self._call(message["params"])]
            case method if "id" in message and method != "ping":
                return {"error": {"code": -32601, "message": "Method not found"}}
        return {"result": result}

    def _call(self, call: Event) -> dict[str, str]:
        self.calls += 1
        result = self._tools.use(call["name"], json.dumps(call.get("arguments", {})))
        if isinstance(result, str):
            return {"type": "text", "text": result}
        data = base64.b64encode(result).decode()
        return {"type": "image", "mimeType": media_type(result), "data": data}


def _require_server(servers: list[Event]) -> None:
    """With no tools, the model would be paid to say that it cannot work."""
    if not any(each["name"] == _SERVER and each["status"] == "connected" for each in servers):
        error = ProviderError(
            "claude-cli did not take mihenk's tools",
            "Update Claude Code, and check that no policy blocks MCP servers and that no wrapper "
            "holds back its input. Or use an API provider.",
        )
        error.may_be_the_tools = True
        raise error
