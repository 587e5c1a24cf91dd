"""Google's Gemini API."""

from typing import TYPE_CHECKING

from mihenk.providers.api import ApiProvider

if TYPE_CHECKING:
    from httpx2 import AsyncClient
    from pydantic_ai.models import Model


class Gemini(ApiProvider):
    name = "gemini"
    price_list = "google"
    default_model = "gemini-3.8-flash"
    default_context = 200_000
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    endpoint_variable = "GOOGLE_GEMINI_BASE_URL"
    takes_any_name = False

    def open(self, http: "AsyncClient") -> "Model":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        provider = GoogleProvider(
            api_key=self.key, base_url=self.endpoint or None, http_client=http
        )
        return GoogleModel(self.model, provider=provider)
