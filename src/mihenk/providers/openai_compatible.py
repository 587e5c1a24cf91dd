"""Any server that copies OpenAI's Chat Completions API."""

from typing import TYPE_CHECKING

from mihenk.config.settings import Settings
from mihenk.providers.api import ApiProvider
from mihenk.providers.schemas import Schema, strict

if TYPE_CHECKING:
    import httpx2
    from pydantic_ai.models import Model

_PLAIN_HEADERS = (
    "host",
    "accept",
    "accept-encoding",
    "content-length",
    "content-type",
    "user-agent",
)


class OpenAICompatible(ApiProvider):
    name = "openai-compatible"
    default_context = 32_768
    default_concurrency = 2
    needs_key = False
    self_hosted = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if not self.endpoint:
            raise self.unset("base_url")
        # Left to itself, a local server lets a model repeat itself until the deadline. A cap
        # that was guessed would cut a hosted model short, so it needs the context's real size.
        self.caps_reply = bool(settings[self.setting("context_tokens")])

    def adapt(self, schema: Schema) -> Schema:
        return strict(schema)

    def open(self, http: "httpx2.AsyncClient") -> "Model":
        from openai import AsyncOpenAI
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.profiles.openai import OpenAIModelProfile
        from pydantic_ai.providers.openai import OpenAIProvider

        http.event_hooks["request"].append(self._keep_to_own_headers)
        client = AsyncOpenAI(
            api_key="replaced",
            base_url=self.endpoint.rstrip("/").removesuffix("/chat/completions"),
            http_client=http,
            max_retries=0,
        )
        # No profile is guessed from the model's name, and the schema keeps its bounds.
        return OpenAIChatModel(
            self.model,
            provider=OpenAIProvider(openai_client=client),
            profile=lambda _guessed: OpenAIModelProfile(
                supports_json_schema_output=True,
                # Ollama knows only the older `max_tokens`.
                openai_chat_supports_max_completion_tokens=False,
            ),
        )

    async def _keep_to_own_headers(self, request: "httpx2.Request") -> None:
        """The SDK adds whatever the OPENAI_* variables hold, which is meant for OpenAI alone."""
        for name in set(request.headers) - set(_PLAIN_HEADERS):
            del request.headers[name]
        if self.key:
            request.headers["authorization"] = f"Bearer {self.key}"
