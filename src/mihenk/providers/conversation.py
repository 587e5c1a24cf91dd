"""One conversation with an API model: its turns, tools, retries and deadline."""

import asyncio
import json
import logging
import time
import warnings

import httpx2
from pydantic_ai import exceptions
from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from mihenk.providers.api import ApiProvider
from mihenk.providers.base import MAX_TURNS, ProviderError, Reply, Request, Usage
from mihenk.providers.failures import Cause, cause_of, check_whole_prompt_was_read
from mihenk.providers.schemas import with_instruction
from mihenk.providers.tools import Picture, Toolbox

RETRY_PAUSES = (0.5, 2.0)
LONGEST_PAUSE = 60.0
_CONNECT_SECONDS = 15.0
_PASSING = (Cause.LIMIT, Cause.SERVER, Cause.CONNECTION)
_STOPS = {"length": Cause.CUT, "content_filter": Cause.REFUSAL, "error": Cause.SERVER}
_CAUSES: dict[type[Exception], Cause] = {
    exceptions.ModelAuthenticationError: Cause.KEY,
    exceptions.ModelQuotaExceededError: Cause.CREDIT,
    exceptions.ModelRateLimitError: Cause.LIMIT,
    exceptions.ModelContextWindowExceededError: Cause.TOO_LONG,
    exceptions.ModelNotFoundError: Cause.MODEL,
    exceptions.ContentFilterError: Cause.REFUSAL,
    exceptions.ModelConnectionError: Cause.CONNECTION,
    httpx2.TransportError: Cause.CONNECTION,
    exceptions.UserError: Cause.REJECTED,
}

for _library in ("anthropic", "openai", "google_genai"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


async def converse(provider: ApiProvider, request: Request) -> Reply:
    warnings.filterwarnings(
        "ignore", module=r"(pydantic_ai|genai_prices|anthropic|openai|google|mihenk\.providers)\b"
    )
    seconds = provider.seconds_for(request)
    # The deadline below is the one that counts. Redirects stay off, as they would carry the key.
    timeout = httpx2.Timeout(seconds + _CONNECT_SECONDS, connect=_CONNECT_SECONDS)
    try:
        http = httpx2.AsyncClient(timeout=timeout)
        conversation = _Conversation(provider, provider.open(http), request)
    except (httpx2.InvalidURL, ValueError, OSError) as error:  # an address, proxy or certificate
        raise Cause.CONNECTION.error(provider, str(error)) from error
    try:
        async with http, asyncio.timeout(seconds):
            return await conversation.run()
    except TimeoutError:
        raise Cause.TIMEOUT.error(provider, f"{seconds:g} s", usage=conversation.usage) from None
    except ProviderError as error:
        error.usage = conversation.usage
        raise


class _Conversation:
    def __init__(self, provider: ApiProvider, model: Model, request: Request) -> None:
        self.usage = Usage()
        self._provider, self._model, self._request = provider, model, request
        self._deadline = time.monotonic() + provider.seconds_for(request)
        self._tools = Toolbox(request.workspace)
        self._enforce_schema = (
            request.schema is not None
            and provider.takes_schema
            and not (request.workspace and provider.schema_is_a_grammar)
        )
        content: list[ai.UserContent] = [request.prompt]
        for image in request.images:
            content += [image.name, ai.BinaryContent(image.png, media_type="image/png")]
        first = ai.UserPromptPart(content if request.images else request.prompt)
        self._messages: list[ai.ModelMessage] = [ai.ModelRequest([first])]
        self._sent = [request.system, request.prompt]

    async def run(self) -> Reply:
        for _ in range(MAX_TURNS):
            response = await self._next_response()
            self._check(response)
            if not response.tool_calls:
                denied = tuple(self._tools.denied)
                return Reply(response.text or "", self.usage, self._provider.model, denied)
            cap = self._request.max_cost_usd
            if cap is not None and (self.usage.cost_usd or 0) >= cap:
                raise Cause.BUDGET.error(self._provider)
            results = [await self._use_tool(call) for call in response.tool_calls]
            self._messages += [response, ai.ModelRequest(results)]
        raise Cause.TURNS.error(self._provider, str(MAX_TURNS))

    async def _next_response(self) -> ai.ModelResponse:
        pauses = list(RETRY_PAUSES)
        dropped_schema = False
        # Each turn of a conversation with tools repeats all the turns before it.
        settings: ModelSettings = {"cache": True} if self._request.workspace else {}
        while True:
            try:
                response = await model_request(
                    self._model,
                    self._messages,
                    model_settings=settings,
                    model_request_parameters=self._parameters(),
                )
            except Exception as error:  # given a strange reply, an SDK can raise anything
                cause, detail = _explain(error)
                if self._enforce_schema and _may_be_the_schema(cause, detail):
                    self._enforce_schema, dropped_schema = False, True
                else:
                    await self._pause_or_give_up(error, cause, detail, pauses)
                continue
            if dropped_schema:
                self._provider.takes_schema = False
            return response

    async def _pause_or_give_up(
        self, error: Exception, cause: Cause, detail: str, pauses: list[float]
    ) -> None:
        asked = error.retry_after if isinstance(error, exceptions.ModelAPIError) else None
        if cause in _PASSING and pauses:
            pause = max(pauses.pop(0), asked or 0)
            if pause <= min(LONGEST_PAUSE, self._deadline - time.monotonic()):
                return await asyncio.sleep(pause)
        resets_at = time.time() + asked if asked else None
        raise cause.error(self._provider, detail, resets_at=resets_at) from error

    def _parameters(self) -> ModelRequestParameters:
        system, schema = self._request.system, self._request.schema
        if self._provider.schema_is_a_grammar or not self._enforce_schema:
            system = with_instruction(system, schema)
        answer = None
        if schema is not None and self._enforce_schema:
            answer = OutputObjectDefinition(
                self._provider.adapt(dict(schema)), "answer", strict=True
            )
        return ModelRequestParameters(
            instruction_parts=[ai.InstructionPart(system)] if system else [],
            function_tools=[
                ToolDefinition(
                    name=name, description=purpose, parameters_json_schema=arguments, strict=False
                )
                for name, purpose, arguments in self._tools.offered()
            ],
            output_mode="native" if answer else "text",
            output_object=answer,
        )

    def _check(self, response: ai.ModelResponse) -> None:
        used = response.usage
        tokens = (used.input_tokens, used.output_tokens, used.cache_read_tokens)
        turn = Usage(*tokens, self._provider.price(*tokens, used.cache_write_tokens))
        self.usage = self.usage.plus(turn)
        check_whole_prompt_was_read(self._provider, "\n".join(self._sent), turn)
        if cause := _STOPS.get(response.finish_reason or ""):
            raise cause.error(self._provider)

    async def _use_tool(self, call: ai.ToolCallPart) -> ai.ToolReturnPart:
        result = await asyncio.to_thread(self._tools.use, call.tool_name, call.args_as_json_str())
        if isinstance(result, Picture):
            picture = ai.BinaryContent(result.data, media_type=result.media_type)
            return ai.ToolReturnPart(call.tool_name, picture, call.tool_call_id)
        self._sent.append(result)
        return ai.ToolReturnPart(call.tool_name, result, call.tool_call_id)


def _explain(error: Exception) -> tuple[Cause, str]:
    """The cause of a library's error, and the service's own words about it."""
    cause = next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), None)
    if isinstance(error, exceptions.ModelHTTPError):
        words = _message_in(error.body)
        cause = cause or cause_of(error.status_code, words) or Cause.REJECTED
        return cause, f"HTTP {error.status_code}: {words}".removesuffix(": ")
    if cause is Cause.CONNECTION:
        return cause, str(error.__cause__ or error)
    return cause or Cause.GARBLED, str(error).partition("\n")[0] if cause else ""


def _message_in(body: object) -> str:
    if isinstance(body, str) and body.startswith("{"):
        try:
            body = json.loads(body)
        except ValueError:
            return ""
    if isinstance(body, dict):
        return _message_in(body.get("error") or body.get("message") or body.get("detail"))
    return "" if body is None or str(body).lstrip().startswith("<") else str(body)


def _may_be_the_schema(cause: Cause, detail: str) -> bool:
    """Servers have no common way to say that they take no schema, or not this one."""
    words = ("schema", "response_format", "grammar")
    return cause is Cause.REJECTED or (cause is Cause.SERVER and any(w in detail for w in words))
