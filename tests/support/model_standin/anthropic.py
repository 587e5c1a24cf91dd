"""Anthropic's Messages API."""

import base64
import json
import time
import uuid

from tests.support.model_standin.script import as_events, as_json, require, subschemas

_REFUSED_KEYWORDS = {"maxItems", "maxLength", "minLength", "minimum", "maximum"}
_KNOWN = {
    "key": (401, "authentication_error", "invalid x-api-key"),
    "credit": (
        400,
        "invalid_request_error",
        "Your credit balance is too low to access the Anthropic API.",
    ),
    "too-long": (
        400,
        "invalid_request_error",
        "prompt is too long: 250000 tokens > 200000 maximum",
    ),
    "model": (404, "not_found_error", "model: unknown"),
}
_TYPES = {
    400: "invalid_request_error",
    403: "permission_error",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


def read(request):
    body = request.body
    require("anthropic-version" in request.headers, "anthropic-version: header is required")
    require(body["max_tokens"] > 0 and body["messages"], "max_tokens and messages are required")
    request.model = body["model"]
    request.system = _text(request, body.get("system", ""))
    request.tools = [tool["name"] for tool in body.get("tools", [])]
    if form := body.get("output_config", {}).get("format"):
        request.schema = form["schema"]
        for part in subschemas(request.schema):
            require(not _REFUSED_KEYWORDS & part.keys(), "schema: unsupported keyword")
            if part.get("type") == "object":
                require(part.get("additionalProperties") is False, "schema: object is not closed")
    for tool in body.get("tools", []):
        if tool["name"] == "StructuredOutput":
            request.schema = tool["input_schema"]
    _read_messages(request)


def _read_messages(request):
    unanswered = set()
    for message in request.body["messages"]:
        blocks = _blocks(message["content"])
        if message["role"] == "assistant":
            request.turn += 1
            unanswered |= {block["id"] for block in blocks if block["type"] == "tool_use"}
            continue
        for block in blocks:
            if block["type"] == "tool_result":
                unanswered.remove(block["tool_use_id"])
                request.tool_results.append(_text(request, block.get("content", "")))
        if text := _text(request, blocks):
            request.user_texts.append(text)
    require(not unanswered, "tool_use ids were found without tool_result blocks")


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text(request, content):
    blocks = _blocks(content)
    request.images += [
        base64.b64decode(block["source"]["data"]) for block in blocks if block["type"] == "image"
    ]
    return "\n".join(block["text"] for block in blocks if block["type"] == "text")


def answer(request, turn):
    blocks = [{"type": "text", "text": turn.text}] if turn.text else []
    blocks += [
        {
            "type": "tool_use",
            "id": f"toolu_{uuid.uuid4().hex}",
            "name": c.name,
            "input": c.arguments,
        }
        for c in turn.calls
    ]
    stops = {"end": "end_turn", "length": "max_tokens", "refusal": "refusal"}
    stop = {"stop_reason": "tool_use" if turn.calls else stops[turn.stop], "stop_sequence": None}
    usage = {
        "input_tokens": turn.input_tokens - turn.cached_tokens,
        "cache_read_input_tokens": turn.cached_tokens,
        "cache_creation_input_tokens": 0,
        "output_tokens": turn.output_tokens,
    }
    message = {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "usage": usage,
    }
    if not request.body.get("stream"):
        return as_json({**message, **stop, "content": blocks})
    events = [{"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": {**block, **empty}},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    events += [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    return as_events(events)


def fail(failure):
    plain = (failure.status, _TYPES.get(failure.status, "api_error"), failure.message)
    status, kind, message = _KNOWN.get(failure.kind, plain)
    error = {"type": "error", "error": {"type": kind, "message": message}}
    return as_json(error, status, failure.headers)


def limit(resets_at):
    error = {"type": "rate_limit_error", "message": "This request would exceed your rate limit."}
    unified = {
        "status": "rejected",
        "reset": int(resets_at),
        "representative-claim": "five_hour",
        "5h-reset": int(resets_at),
        "5h-utilization": "1.0",
    }
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in unified.items()}
    headers["retry-after"] = max(0, round(resets_at - time.time()))
    return as_json({"type": "error", "error": error}, 429, headers)
