"""Ollama's own chat API."""

import base64
import time

from tests.support.model_standin import chat
from tests.support.model_standin.script import as_json, require

_KNOWN = {
    "key": (401, "unauthorized"),
    "credit": (402, "payment required"),
    "too-long": (400, "the input length exceeds the context length"),
    "model": (404, "model 'unknown' not found"),
}


def read(request):
    body = request.body
    require(body["stream"] is False, "the stand-in does not stream Ollama's answers")
    request.model = body["model"]
    request.schema = body.get("format")
    request.tools = [tool["function"]["name"] for tool in body.get("tools", [])]
    for message in body["messages"]:
        require(isinstance(message["content"], str), "content must be a string")
        request.images += map(base64.b64decode, message.get("images", []))
        if message["role"] == "assistant":
            request.turn += 1
        elif message["role"] == "tool":
            request.tool_results.append(message["content"])
        else:
            chat.add_message(request, message)


def answer(request, turn):
    message = {"role": "assistant", "content": turn.text}
    if turn.calls:
        message["tool_calls"] = [
            {"function": {"name": call.name, "arguments": call.arguments}} for call in turn.calls
        ]
    return as_json(
        {
            "model": request.model,
            "message": message,
            "done": True,
            "done_reason": "length" if turn.stop == "length" else "stop",
            "prompt_eval_count": turn.input_tokens,
            "eval_count": turn.output_tokens,
        }
    )


def fail(failure):
    status, message = _KNOWN.get(failure.kind, (failure.status, failure.message))
    return as_json({"error": message}, status, failure.headers)


def limit(resets_at):
    headers = {"retry-after": max(0, round(resets_at - time.time()))}
    return as_json({"error": "you have reached your usage limit"}, 429, headers)
