"""OpenAI's Responses API."""

from typing import TYPE_CHECKING

from mihenk.providers.api import ApiProvider
from mihenk.providers.schemas import Schema, strict, unbounded

if TYPE_CHECKING:
    from httpx2 import AsyncClient
    from pydantic_ai.models import Model


class OpenAI(ApiProvider):
    name = price_list = "openai"
    default_model = "gpt-6.2-sol"
    key_variables = ("OPENAI_API_KEY",)
    endpoint_variable = "OPENAI_BASE_URL"

    def adapt(self, schema: Schema) -> Schema:
        return strict(unbounded(schema))

    def open(self, http: "AsyncClient") -> "Model":
        from openai import AsyncOpenAI
        from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
        from pydantic_ai.providers.openai import OpenAIProvider

        client = AsyncOpenAI(
            api_key=self.key,
            base_url=self.endpoint or "https://api.openai.com/v1",
            http_client=http,
            max_retries=0,
        )
        return OpenAIResponsesModel(
            self.model,
            provider=OpenAIProvider(openai_client=client),
            # This API keeps each request, and so the user's code, unless it is told not to.
            settings=OpenAIResponsesModelSettings(openai_store=False),
        )
