"""OpenAI's Responses API."""

import json
import time
import uuid

from tests.support.model_standin import chat
from tests.support.model_standin.script import Raw, as_events, as_json, require

fail, limit = chat.fail, chat.limit


def read(request):
    body = request.body
    request.model = body["model"]
    request.system = body.get("instructions") or ""
    request.tools = _names(body.get("tools") or [])
    form = (body.get("text") or {}).get("format", {})
    if form.get("type") == "json_schema":
        request.schema = chat.checked_schema(form)
    unanswered, speaking = set(), False
    for item in body["input"]:
        kind = item.get("type", "message")
        spoke = kind.endswith("_call") or item.get("role") == "assistant"
        request.turn += spoke and not speaking
        speaking = spoke
        if kind.endswith("_call"):
            unanswered.add(item["call_id"])
        elif kind.endswith("_call_output"):
            unanswered.remove(item["call_id"])
            request.tool_results.append(chat.text_of(request, item["output"]))
        elif "tools" in item:
            request.tools += _names(item["tools"])
        elif kind == "message" and not spoke:
            chat.add_message(request, item)
    require(not unanswered, "No tool output found for function call")


def _names(tools):
    return [
        name
        for tool in tools
        for name in (_names(tool["tools"]) if "tools" in tool else [tool.get("name", tool["type"])])
    ]


def _call(call):
    item = {
        "id": f"fc_{uuid.uuid4().hex}",
        "call_id": f"call_{uuid.uuid4().hex}",
        "name": call.name,
    }
    if call.name == "exec":  # Codex's one tool, whose input is JavaScript that calls the others
        return {**item, "type": "custom_tool_call", "input": call.arguments["input"]}
    return {**item, "type": "function_call", "arguments": json.dumps(call.arguments)}


def answer(request, turn):
    output = [_call(call) for call in turn.calls]
    if turn.text or not turn.calls:
        part = {"type": "output_text", "text": turn.text, "annotations": []}
        if turn.stop == "refusal":
            part = {"type": "refusal", "refusal": turn.text}
        message = {"type": "message", "id": f"msg_{uuid.uuid4().hex}", "role": "assistant"}
        output.insert(0, {**message, "status": "completed", "content": [part]})
    cut = turn.stop == "length"
    response = {
        "id": f"resp_{uuid.uuid4().hex}",
        "object": "response",
        "created_at": int(time.time()),
        "model": request.model,
        "status": "incomplete" if cut else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
        "output": output,
        "usage": {
            "input_tokens": turn.input_tokens,
            "input_tokens_details": {"cached_tokens": turn.cached_tokens},
            "output_tokens": turn.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": turn.input_tokens + turn.output_tokens,
        },
    }
    if not request.body.get("stream"):
        return as_json(response)
    begun = {**response, "status": "in_progress", "output": [], "usage": None}
    return as_events(
        [
            {"type": "response.created", "response": begun},
            *(
                {"type": "response.output_item.done", "output_index": index, "item": item}
                for index, item in enumerate(output)
            ),
            {"type": f"response.{response['status']}", "response": response},
        ]
    )


def failed(error, begun):
    """A response that failed after its status was sent. `begun` is the start of its stream."""
    response = {
        "id": f"resp_{uuid.uuid4().hex}",
        "object": "response",
        "created_at": int(time.time()),
        "model": "failed",
        "status": "failed",
        "error": {"code": error["code"] or error["type"], "message": error["message"]},
        "output": [],
    }
    if begun is None:
        return as_json(response)
    last = as_events([{"type": "response.failed", "response": response}])
    return Raw(begun + last.body, headers=last.headers)
