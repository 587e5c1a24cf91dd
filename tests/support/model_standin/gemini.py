"""Google's Gemini API."""

import base64
import json
import time

from tests.support.model_standin.script import as_events, as_json, require, subschemas

_RPC = "type.googleapis.com/google.rpc."
_KNOWN = {
    "key": (400, "API key not valid. Please pass a valid API key."),
    "credit": (429, "Your prepayment credits are depleted. Please go to AI Studio to add more."),
    "too-long": (
        400,
        "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
    ),
    "model": (404, "models/unknown is not found for API version v1beta."),
}
_STATUSES = {
    400: "INVALID_ARGUMENT",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}


def read(request):
    body = request.body
    require(body["contents"], "contents is not specified")
    request.model = request.path.partition("/models/")[2].partition(":")[0]
    request.system = _text(request, body.get("systemInstruction", {}).get("parts", []))
    request.schema = body.get("generationConfig", {}).get("responseJsonSchema")
    request.tools = [
        function["name"]
        for tool in body.get("tools", [])
        for function in tool.get("functionDeclarations", [])
    ]
    for part in subschemas(request.schema or {}):
        require(not {"maxItems", "maxLength"} & part.keys(), "the schema has too many states")
    for tool in body.get("tools", []):
        for function in tool.get("functionDeclarations", []):
            names = function.get("parameters_json_schema", {}).get("properties", {})
            require(all(map(str.isidentifier, names)), "a parameter's name is not valid")
    require(request.tools or not body.get("tools"), "tools[0].tool_type must be initialized")
    calls = 0
    for content in body["contents"]:
        if content["role"] == "model":
            request.turn += 1
            calls += sum("functionCall" in part for part in content["parts"])
            continue
        for result in filter(None, (part.get("functionResponse") for part in content["parts"])):
            _text(request, result.get("parts", []))
            values = result["response"].values()
            request.tool_results.append(
                "\n".join(v if isinstance(v, str) else json.dumps(v) for v in values)
            )
        if text := _text(request, content["parts"]):
            request.user_texts.append(text)
    require(calls == len(request.tool_results), "each function call needs one function response")


def _text(request, parts):
    for part in parts:
        if inline := part.get("inlineData") or part.get("inline_data"):
            request.images.append(base64.urlsafe_b64decode(inline["data"]))
    return "\n".join(part["text"] for part in parts if "text" in part)


def answer(request, turn):
    parts = [{"functionCall": {"name": call.name, "args": call.arguments}} for call in turn.calls]
    words = [{"text": turn.text}] if turn.text or not parts else []
    candidate = {
        "content": {"role": "model", "parts": words + parts},
        "finishReason": {"end": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}[turn.stop],
    }
    response = {
        "candidates": [candidate],
        "modelVersion": request.model,
        "usageMetadata": {
            "promptTokenCount": turn.input_tokens,
            "cachedContentTokenCount": turn.cached_tokens,
            "candidatesTokenCount": turn.output_tokens,
            "totalTokenCount": turn.input_tokens + turn.output_tokens,
        },
    }
    return as_events([response], named=False) if "alt=sse" in request.path else as_json(response)


def fail(failure):
    status, message = _KNOWN.get(failure.kind, (failure.status, failure.message))
    error = {"code": status, "message": message, "status": _STATUSES.get(status, "INTERNAL")}
    if failure.kind == "key":
        error["details"] = [{"@type": _RPC + "ErrorInfo", "reason": "API_KEY_INVALID"}]
    return as_json({"error": error}, status, failure.headers)


def limit(resets_at):
    delay = f"{max(0, round(resets_at - time.time()))}s"
    error = {
        "code": 429,
        "message": "Resource has been exhausted.",
        "status": _STATUSES[429],
        "details": [{"@type": _RPC + "RetryInfo", "retryDelay": delay}],
    }
    return as_json({"error": error}, 429)
