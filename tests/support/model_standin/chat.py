"""OpenAI's Chat Completions API, which other servers copy."""

import base64
import json
import time
import uuid

from tests.support.model_standin.script import as_json, require, subschemas

_KNOWN = {
    "key": (401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided."),
    "credit": (429, "insufficient_quota", "insufficient_quota", "You exceeded your current quota."),
    "too-long": (
        400,
        "invalid_request_error",
        "context_length_exceeded",
        "Your input exceeds the context window of this model.",
    ),
    "model": (404, "invalid_request_error", "model_not_found", "The model does not exist."),
}


def read(request):
    body = request.body
    request.model = body["model"]
    request.tools = [tool["function"]["name"] for tool in body.get("tools", [])]
    if form := body.get("response_format", {}).get("json_schema"):
        request.schema = checked_schema(form)
    unanswered = set()
    for message in body["messages"]:
        if message["role"] == "assistant":
            request.turn += 1
            unanswered |= {call["id"] for call in message.get("tool_calls") or []}
        elif message["role"] == "tool":
            unanswered.remove(message["tool_call_id"])
            request.tool_results.append(text_of(request, message["content"]))
        else:
            require(not unanswered, "a message with tool_calls must be followed by tool messages")
            add_message(request, message)
    require(request.user_texts and not unanswered, "messages are incomplete")


def add_message(request, message):
    text = text_of(request, message["content"])
    if message["role"] == "user":
        request.user_texts.append(text)
    else:
        request.system = f"{request.system}\n{text}" if request.system else text


def text_of(request, content):
    if isinstance(content, str):
        return content
    for part in content:
        if address := part.get("image_url"):
            address = address if isinstance(address, str) else address["url"]
            request.images.append(base64.b64decode(address.partition(";base64,")[2]))
    return "\n".join(part["text"] for part in content if "text" in part)


def checked_schema(form):
    require(form["name"], "the schema needs a name")
    for part in subschemas(form["schema"]):
        if form.get("strict") and "properties" in part:
            require(part.get("additionalProperties") is False, "schema: object is not closed")
            require(set(part.get("required", ())) == set(part["properties"]), "schema: required")
    return form["schema"]


def answer(request, turn):
    message = {"role": "assistant", "content": turn.text or None}
    if turn.stop == "refusal":
        message = {"role": "assistant", "content": None, "refusal": turn.text}
    if turn.calls:
        message["tool_calls"] = [
            {
                "id": f"call_{uuid.uuid4().hex}",
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
            }
            for call in turn.calls
        ]
    reason = "tool_calls" if turn.calls else "length" if turn.stop == "length" else "stop"
    return as_json(
        {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": request.model,
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {
                "prompt_tokens": turn.input_tokens,
                "completion_tokens": turn.output_tokens,
                "total_tokens": turn.input_tokens + turn.output_tokens,
                "prompt_tokens_details": {"cached_tokens": turn.cached_tokens},
            },
        }
    )


def fail(failure):
    kind = "server_error" if failure.status >= 500 else "invalid_request_error"
    code = "rate_limit_exceeded" if failure.status == 429 else None
    plain = (failure.status, kind, code, failure.message)
    status, kind, code, message = _KNOWN.get(failure.kind, plain)
    error = {"message": message, "type": kind, "param": None, "code": code}
    return as_json({"error": error}, status, failure.headers)


def limit(resets_at):
    error = {
        "message": "The usage limit has been reached",
        "type": "usage_limit_reached",
        "resets_at": int(resets_at),
    }
    return as_json({"error": error}, 429, {"retry-after": max(0, round(resets_at - time.time()))})
