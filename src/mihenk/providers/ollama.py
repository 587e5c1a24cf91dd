"""A model served by Ollama."""

from typing import TYPE_CHECKING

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


def _address(given: str) -> str:
    """As Ollama reads OLLAMA_HOST, less the `/v1` that users add for other tools."""
    given = given.strip("\"'").strip()
    if given == "ollama.com":
        return "https://ollama.com"
    scheme, has_scheme, rest = given.partition("://")
    place, slash, path = (rest if has_scheme else given).partition("/")
    if place.count(":") > 1 and "[" not in place and "@" not in place:
        place = f"[{place}]"
    host, colon, port = place.rpartition(":")
    if not colon or port.endswith("]") or "@" in port:
        host, port = place, ""
    if not (port.isascii() and port.isdigit() and int(port) < 2**16):
        port = "" if has_scheme else "11434"  # with a scheme, that scheme's own
    # The same variable tells a server to listen on every address, which is none to connect to.
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(host, host)
    address = f"{scheme if has_scheme else 'http'}://{host}{port and f':{port}'}{slash}{path}"
    return address.rstrip("/").removesuffix("/v1")
