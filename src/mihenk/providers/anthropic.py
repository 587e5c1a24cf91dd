"""Anthropic's Messages API."""

from typing import TYPE_CHECKING

from mihenk.providers.api import ApiProvider

if TYPE_CHECKING:
    from httpx2 import AsyncClient
    from pydantic_ai.models import Model


class Anthropic(ApiProvider):
    name = price_list = "anthropic"
    default_model = "claude-sonnet-5-5"
    default_context = 200_000
    key_variables = ("ANTHROPIC_API_KEY",)
    endpoint_variable = "ANTHROPIC_BASE_URL"
    streams = True  # or a network may drop the idle connection of a long reply

    def open(self, http: "AsyncClient") -> "Model":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        client = AsyncAnthropic(
            api_key=self.key,
            base_url=self.endpoint or "https://api.anthropic.com",
            http_client=http,
            max_retries=0,
        )
        return AnthropicModel(
            self.model,
            provider=AnthropicProvider(anthropic_client=client),
            settings={"max_tokens": self.reply_tokens},
        )
