"""Ollama's own chat API. Its copy of OpenAI's has no way to set the context size."""

from collections.abc import Iterator, Sequence
from typing import Any

import httpx2
from pydantic import BaseModel
from pydantic_ai import messages as ai
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.usage import RequestUsage

from mihenk.providers.configured import Configured


class _Function(BaseModel):
    name: str
    arguments: dict[str, Any] | None = None


class _Call(BaseModel):
    function: _Function


class _Message(BaseModel):
    content: str = ""
    tool_calls: list[_Call] = []


class _Answer(BaseModel):
    message: _Message
    done_reason: str = "stop"
    prompt_eval_count: int = 0
    eval_count: int = 0


class OllamaChat(Model):
    def __init__(self, ollama: Configured, http: httpx2.AsyncClient) -> None:
        super().__init__()
        self._ollama, self._http = ollama, http

    @property
    def model_name(self) -> str:
        return self._ollama.model

    @property
    def system(self) -> str:
        return self._ollama.name

    async def request(
        self,
        messages: list[ai.ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ai.ModelResponse:
        key = self._ollama.key
        response = await self._http.post(
            f"{self._ollama.endpoint}/api/chat",
            json=self._body(messages, model_request_parameters, model_settings or {}),
            headers={"authorization": f"Bearer {key}"} if key else {},
        )
        if not response.is_success:
            raise ModelHTTPError(
                response.status_code, self.model_name, response.text, headers=response.headers
            )
        answer = _Answer.model_validate_json(response.content)
        calls = [call.function for call in answer.message.tool_calls]
        return ai.ModelResponse(
            [
                ai.TextPart(answer.message.content),
                *(ai.ToolCallPart(call.name, call.arguments) for call in calls),
            ],
            usage=RequestUsage(
                input_tokens=answer.prompt_eval_count, output_tokens=answer.eval_count
            ),
            finish_reason="length" if answer.done_reason == "length" else "stop",
        )

    def _body(
        self,
        messages: list[ai.ModelMessage],
        asked: ModelRequestParameters,
        settings: ModelSettings,
    ) -> object:
        system = "\n\n".join(part.content for part in asked.instruction_parts or ())
        tools = [
            {"name": t.name, "description": t.description, "parameters": t.parameters_json_schema}
            for t in asked.function_tools
            if settings.get("tool_choice") != "none"  # Ollama has no such field
        ]
        return {
            "model": self.model_name,
            "messages": [{"role": "system", "content": system}, *_in_ollamas_form(messages)],
            "tools": [{"type": "function", "function": tool} for tool in tools],
            "stream": False,
            # Left to itself, Ollama drops whatever does not fit and answers all the same.
            "truncate": False,
            "shift": False,
            "options": {
                "num_ctx": self._ollama.context_tokens,
                "num_predict": self._ollama.reply_tokens,
            },
            **({"format": asked.output_object.json_schema} if asked.output_object else {}),
        }


def _in_ollamas_form(messages: list[ai.ModelMessage]) -> Iterator[dict[str, object]]:
    for message in messages:
        if isinstance(message, ai.ModelResponse):
            calls = [
                {"function": {"name": call.tool_name, "arguments": call.args_as_dict()}}
                for call in message.tool_calls
            ]
            yield {"role": "assistant", "content": message.text or "", "tool_calls": calls}
            continue
        for part in message.parts:
            if isinstance(part, ai.ToolReturnPart):
                yield {"role": "tool", "tool_name": part.tool_name, **_content(part.content)}
            elif isinstance(part, ai.UserPromptPart):
                yield {"role": "user", **_content(part.content)}


def _content(content: object) -> dict[str, object]:
    items = content if isinstance(content, Sequence) and not isinstance(content, str) else [content]
    return {
        "content": "\n".join(item for item in items if isinstance(item, str)),
        "images": [item.base64 for item in items if isinstance(item, ai.BinaryContent)],
    }
