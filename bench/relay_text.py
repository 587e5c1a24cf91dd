"""A relayed request as text to read, and a typed reply as the assistant's message."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

import jsonschema

from bench.relay_folder import Json, Turn, digest

PAGE_CHARACTERS = 24_000  # an agent's shell may cut output at 30,000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_SYSTEM_ROLES = ("system", "developer")


def pages(turn: Turn, seen: list[Turn]) -> list[str]:
    """What this turn adds to the turns that its reader has answered."""
    known = {block for earlier in seen for block in _standing_blocks(earlier)}
    own = [earlier for earlier in seen if earlier.conversation == turn.conversation]
    read = max((len(e.messages) + 1 for e in own if e.number < turn.number), default=0)
    parts = []
    for title, text in _standing_blocks(turn):
        if (title, text) not in known:
            parts.append(f"=== {title} {digest(text)[:4]} ===\n{text}")
        elif not read:
            parts.append(f"=== {title} {digest(text)[:4]}: as shown before ===")
    parts += _new_messages(turn, read)
    text = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], "\n\n".join(parts))
    return re.findall(
        rf"(?s).{{1,{PAGE_CHARACTERS}}}\Z|.{{1,{PAGE_CHARACTERS}}}\n|.{{{PAGE_CHARACTERS}}}", text
    )


def tools_of(turn: Turn) -> dict[str, Json]:
    offered = turn.request.get("tools", []) if turn.request.get("tool_choice") != "none" else []
    return {tool["function"]["name"]: tool["function"] for tool in offered}


def message_from(turn: Turn, typed: str) -> Json:
    """A list is tool calls, and an object is the final answer. Anything else is a ValueError."""
    reply = json.loads(typed)
    if isinstance(reply, dict):
        _check(reply, _answer_form(turn), "the answer")
        return {"role": "assistant", "content": json.dumps(reply, ensure_ascii=False)}
    if not (tools := tools_of(turn)):
        raise ValueError("this turn has no tools; give the final answer as a JSON object")
    call = {
        "type": "object",
        "required": ["name", "arguments"],
        "properties": {"name": {"enum": list(tools)}},
    }
    _check(reply, {"type": "array", "minItems": 1, "items": call}, "the calls")
    calls = []
    for index, given in enumerate(reply):
        _check(given["arguments"], tools[given["name"]]["parameters"], given["name"])
        function = {"name": given["name"], "arguments": json.dumps(given["arguments"])}
        calls.append({"id": f"call_{turn.id}_{index}", "type": "function", "function": function})
    return {"role": "assistant", "content": None, "tool_calls": calls}


def _standing_blocks(turn: Turn) -> Iterator[tuple[str, str]]:
    yield "INSTRUCTIONS", _instructions(turn)
    if tools := tools_of(turn):
        yield "TOOLS", "\n".join(json.dumps(tool, ensure_ascii=False) for tool in tools.values())
    if "response_format" in turn.request:
        yield "ANSWER FORM", json.dumps(_answer_form(turn), ensure_ascii=False)


def _new_messages(turn: Turn, start: int) -> Iterator[str]:
    calls = {
        call["id"]: "{name} {arguments}".format(**call["function"])
        for message in turn.messages
        for call in message.get("tool_calls", [])
    }
    for message in turn.messages[start:]:
        if message["role"] == "tool":
            yield f"=== RESULT of {calls[message['tool_call_id']]} ===\n{_text(message)}"
        elif message["role"] not in _SYSTEM_ROLES and _text(message):
            yield f"=== {message['role'].upper()} ===\n{_text(message)}"


def _instructions(turn: Turn) -> str:
    return "\n\n".join(_text(m) for m in turn.messages if m["role"] in _SYSTEM_ROLES)


def _text(message: Json) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content)


def _answer_form(turn: Turn) -> Json:
    """Where mihenk does not have the server enforce a schema, it ends the instructions with it."""
    if form := turn.request.get("response_format", {}).get("json_schema"):
        return form["schema"]
    with suppress(ValueError):
        return json.loads(_instructions(turn).rpartition("\n")[2])
    return {}


def _check(value: object, schema: Json, name: str) -> None:
    try:
        jsonschema.validate(value, schema)
    except jsonschema.ValidationError as error:
        raise ValueError(f"{name}, at {error.json_path}: {error.message[:500]}") from None
