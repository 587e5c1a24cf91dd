"""One conversation with an API model: its turns, tools, retries and deadline."""

import asyncio
import logging
import time
import warnings

import httpx2
from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from mihenk.providers.api import ApiProvider
from mihenk.providers.api_errors import Failure, NoStreamError, explain, failure_inside
from mihenk.providers.base import MAX_TURNS, ProviderError, Reply, Request
from mihenk.providers.failures import Cause, check_whole_prompt_was_read, fills_a_context
from mihenk.providers.limits import SPARE_TURNS
from mihenk.providers.pictures import media_type
from mihenk.providers.retries import Retries
from mihenk.providers.schemas import with_instruction
from mihenk.providers.tools import Toolbox
from mihenk.providers.usage import Usage

STALLED_SECONDS = 600.0  # after which the vendors' own clients try a silent call again
_CONNECT_SECONDS = 15.0
_PADDING = "\n\nThat is the end of the instructions. The request itself comes next."
_STOPS = {"length": Cause.CUT, "content_filter": Cause.REFUSAL}

for _library in ("anthropic", "openai", "google_genai"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


async def converse(provider: ApiProvider, request: Request) -> Reply:
    warnings.filterwarnings(
        "ignore", module=r"(pydantic_ai|genai_prices|anthropic|openai|google|mihenk\.providers)\b"
    )
    seconds = provider.seconds_for(request)
    # The deadline below is the one that counts. A server of the user's own may be very slow.
    silence = None if provider.self_hosted else max(STALLED_SECONDS, provider.timeout)
    timeout = httpx2.Timeout(silence, connect=_CONNECT_SECONDS)
    try:
        http = httpx2.AsyncClient(timeout=timeout)  # redirects stay off: they would carry the key
        conversation = _Conversation(provider, http, request)
    except (httpx2.InvalidURL, ValueError, OSError) as error:  # an address, proxy or certificate
        raise Cause.ROUTE.error(provider, str(error)) from error
    try:
        async with http, asyncio.timeout(seconds) as deadline:
            return await conversation.run(deadline)
    except TimeoutError:
        raise Cause.TIMEOUT.error(provider, f"{seconds:g} s", usage=conversation.usage) from None
    except ProviderError as error:
        error.usage = conversation.usage
        raise


class _Conversation:
    def __init__(self, provider: ApiProvider, http: httpx2.AsyncClient, request: Request) -> None:
        self.usage = Usage()
        self._provider, self._model, self._request = provider, provider.open(http), request
        self._retries = Retries(request, provider.seconds_for(request))
        self._received: httpx2.Response | None = None
        http.event_hooks["response"].append(self._receive)
        self._tools = Toolbox.of(request)
        self._enforce_schema = (
            request.schema is not None
            and provider.takes_schema
            and not (request.workspace and provider.self_hosted)
        )
        content: list[ai.UserContent] = [request.prompt]
        for image in request.images:
            content += [image.name, _picture(image.data)]
        first = ai.UserPromptPart(content if request.images else request.prompt)
        self._messages: list[ai.ModelMessage] = [ai.ModelRequest([first])]
        self._sent = [request.system, request.prompt]
        self._padding = ""
        self._was_capped = self._must_answer = self._has_objected = False
        self._earlier: list[str] = []

    async def run(self, deadline: asyncio.Timeout) -> Reply:
        limits = self._request.limits
        turns = limits.turns + SPARE_TURNS + 1 if limits else MAX_TURNS
        for _ in range(turns):
            response = await self._response_to_whole_prompt()
            self._postpone(deadline, None)
            following: list[ai.ModelRequestPart]
            if response.tool_calls:
                following = [*await self._use_tools(response)]
            elif objection := self._objection_to(reply := self._reply(response.text or "")):
                following = [ai.UserPromptPart(objection)]
            else:
                return reply
            self._messages += [response, ai.ModelRequest(following)]
            self._retries.begin_turn()
            self._postpone(deadline, self._retries.deadline)
        raise Cause.TURNS.error(self._provider, str(turns))

    def _postpone(self, deadline: asyncio.Timeout, until: float | None) -> None:
        """Where the time is for each turn, that of the tools does not count."""
        if self._request.limits:
            deadline.reschedule(until)

    async def _use_tools(self, response: ai.ModelResponse) -> list[ai.ToolReturnPart]:
        cap, meter = self._request.max_cost_usd, self._tools.meter
        if cap is not None and (self.usage.cost_usd or 0) >= cap:
            raise Cause.BUDGET.error(self._provider)
        if meter.is_capped:
            if self._must_answer:
                raise Cause.TURNS.error(self._provider)
            # Not at once, since a change of `tool_choice` loses the cached prompt.
            self._insist()
        meter.begin_turn(self.usage.cost_usd)
        lookups = len(meter.lookups)
        results = [await self._use_tool(call) for call in response.tool_calls]
        if len(meter.lookups) > lookups or meter.is_capped:
            self._earlier.clear()
        elif response.text:
            self._earlier.append(response.text)
        return results

    def _objection_to(self, reply: Reply) -> str | None:
        if self._has_objected or not (objection := self._request.objection(reply)):
            return None
        self._has_objected = True
        self._earlier.clear()
        if self._provider.self_hosted:  # it can be held to the schema only without the tools
            self._insist()
        return objection

    def _insist(self) -> None:
        self._must_answer = True
        if self._provider.self_hosted:
            self._enforce_schema = bool(self._request.schema) and self._provider.takes_schema

    def _reply(self, text: str) -> Reply:
        is_builder = self._has_used_tools() and not self._request.limits
        if not (text.strip() or is_builder):  # a builder may end without a word
            raise (Cause.EMPTY if self.usage.input_tokens else Cause.GARBLED).error(self._provider)
        said = (tuple(self._tools.denied), tuple(self._earlier))
        looked = (tuple(self._tools.meter.lookups), self._tools.meter.is_capped)
        return Reply(text, self.usage, self._provider.model, *said, *looked)

    def _has_used_tools(self) -> bool:
        return len(self._messages) > 1

    async def _response_to_whole_prompt(self) -> ai.ModelResponse:
        response = self._checked(await self._next_response())
        read = response.usage.input_tokens
        if self._provider.self_hosted and fills_a_context(read, 1):
            # That may be chance. If so, a longer prompt has more tokens; if it was cut, it has not.
            self._padding += _PADDING
            response = self._checked(await self._next_response())
            if response.usage.input_tokens <= read:
                raise Cause.SHORTENED.error(self._provider, f"it stopped at {read:,} tokens")
        return response

    async def _next_response(self) -> ai.ModelResponse:
        self._retries.reset()
        dropped_schema = False
        while isinstance(outcome := await self._try_once(), Failure):
            if self._was_capped and outcome.is_about_the_cap:
                self._provider.caps_reply = False
            elif self._enforce_schema and outcome.may_be_the_schema:
                self._enforce_schema, dropped_schema = False, True
            elif self._request.limits and not self._has_used_tools() and outcome.may_be_the_tools:
                error = Cause.REJECTED.error(self._provider, outcome.detail)
                error.may_be_the_tools = True
                raise error
            else:
                await asyncio.sleep(self._pause_or_give_up(outcome))
        if dropped_schema and not self._must_answer:
            self._provider.takes_schema = False
        return outcome

    async def _try_once(self) -> ai.ModelResponse | Failure:
        # Each turn of a conversation with tools repeats all the turns before it.
        settings: ModelSettings = {"cache": True} if self._request.workspace else {}
        if self._must_answer:
            settings["tool_choice"] = "none"
        self._received, self._was_capped = None, self._provider.caps_reply
        if self._was_capped:
            settings["max_tokens"] = self._provider.reply_tokens
        try:
            response = await self._call(settings)
        except Exception as error:  # given a strange reply, an SDK can raise anything
            return explain(error, self._received)
        self.usage = self.usage.plus(self._usage_of(response))
        stopped = Failure(Cause.SERVER) if response.finish_reason == "error" else None
        if self._provider.streams and response.finish_reason is None:
            stopped = Failure(Cause.DROPPED, "it is incomplete")
        return failure_inside(self._received) or stopped or response

    async def _call(self, settings: ModelSettings) -> ai.ModelResponse:
        model, messages, asked = self._model, self._messages, self._parameters()
        if not self._provider.streams:
            return await model_request(
                model, messages, model_settings=settings, model_request_parameters=asked
            )
        async with model_request_stream(
            model, messages, model_settings=settings, model_request_parameters=asked
        ) as stream:
            async for _event in stream:
                pass
            return stream.get()

    async def _receive(self, response: httpx2.Response) -> None:
        self._received, self._provider.has_answered = response, True
        is_stream = "text/event-stream" in response.headers.get("content-type", "")
        if self._provider.streams and response.is_success and not is_stream:
            await response.aread()  # it may say what went wrong
            raise NoStreamError

    def _pause_or_give_up(self, failure: Failure) -> float:
        cause, detail, wait, should_retry = failure
        if cause is Cause.TOO_LONG and self._has_used_tools():
            cause = Cause.OUTGROWN
        error = cause.error(self._provider, detail, resets_at=time.time() + wait if wait else None)
        return self._retries.pause_after(error, wait, should_retry)

    def _parameters(self) -> ModelRequestParameters:
        system, schema = self._request.system, self._request.schema
        if self._provider.self_hosted or not self._enforce_schema:
            system = with_instruction(system, schema)
        system += self._padding
        answer, any_name = None, self._provider.takes_any_name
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
                for name, purpose, arguments in self._tools.offered(any_name=any_name)
            ],
            output_mode="native" if answer else "text",
            output_object=answer,
        )

    def _usage_of(self, response: ai.ModelResponse) -> Usage:
        used = response.usage
        tokens = (used.input_tokens, used.output_tokens, used.cache_read_tokens)
        if not any(tokens) and not response.parts:
            return Usage()  # a failure, which must not make the cost of the rest unknown
        return Usage(*tokens, self._provider.price(*tokens, used.cache_write_tokens))

    def _checked(self, response: ai.ModelResponse) -> ai.ModelResponse:
        read = Usage(response.usage.input_tokens)
        check_whole_prompt_was_read(self._provider, "\n".join(self._sent), read)
        if cause := _STOPS.get(response.finish_reason or ""):
            raise cause.error(self._provider)
        return response

    async def _use_tool(self, call: ai.ToolCallPart) -> ai.ToolReturnPart:
        result = await asyncio.to_thread(self._tools.use, call.tool_name, call.args_as_json_str())
        if isinstance(result, bytes):
            return ai.ToolReturnPart(call.tool_name, _picture(result), call.tool_call_id)
        self._sent.append(result)
        return ai.ToolReturnPart(call.tool_name, result, call.tool_call_id)


def _picture(fitted: bytes) -> ai.BinaryContent:
    return ai.BinaryContent(fitted, media_type=media_type(fitted))
