"""A model served by Ollama."""

from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from mihenk.config.settings import Settings
from mihenk.providers.api import ApiProvider

if TYPE_CHECKING:
    from httpx2 import AsyncClient
    from pydantic_ai.models import Model


class Ollama(ApiProvider):
    name = "ollama"
    default_context = 32_768
    default_concurrency = 1  # it queues further calls, whose deadlines would run meanwhile
    key_variables = ("OLLAMA_API_KEY",)
    endpoint_variable = "OLLAMA_HOST"
    needs_key = False
    self_hosted = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.endpoint = _address(self.endpoint)

    def estimate_cost(self, input_tokens: int, output_tokens: int, cached: int = 0) -> None:
        return None

    def open(self, http: "AsyncClient") -> "Model":
        from mihenk.providers.ollama_chat import OllamaChat

        return OllamaChat(self, http)


def _address(host: str) -> str:
    """OLLAMA_HOST may lack the scheme, host or port, and users add the `/v1` of other tools."""
    if "://" not in host:
        name, _, port = urlsplit(f"//{host}").netloc.rpartition(":")
        if not port.isdigit():
            name, port = host.rstrip("/"), "11434"
        host = f"http://{name or '127.0.0.1'}:{port}"
    return host.rstrip("/").removesuffix("/v1")
