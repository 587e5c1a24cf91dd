"""Providers that are called over HTTP. Their libraries are slow to load, so they load on use."""

from typing import TYPE_CHECKING, ClassVar

from mihenk import extras
from mihenk.errors import MihenkError
from mihenk.providers.base import ProviderError, Reply, Request
from mihenk.providers.configured import Configured
from mihenk.providers.schemas import Schema, portable, unbounded, with_instruction

if TYPE_CHECKING:
    from httpx2 import AsyncClient
    from pydantic_ai.models import Model


class ApiProvider(Configured):
    needs_key: ClassVar[bool] = True
    # Turned off once the service has refused a schema and answered without one.
    takes_schema = True
    # Whether a request asks for at most `reply_tokens`, until the service refuses that.
    caps_reply = False
    streams: ClassVar[bool] = False
    # Whether the name of a tool's argument may be such as `-i`.
    takes_any_name: ClassVar[bool] = True

    def open(self, http: "AsyncClient") -> "Model":
        """The vendor's model, calling through this client, with its own retries off."""
        raise NotImplementedError

    def adapt(self, schema: Schema) -> Schema:
        return portable(schema if self.self_hosted else unbounded(schema))

    def credential(self) -> str:
        try:
            extras.require("models", f"the provider {self.name}")
        except MihenkError as error:
            raise ProviderError(error.message, error.hint) from error
        if self.needs_key and not self.key:
            raise ProviderError(
                f"{self.name} has no API key",
                f"Set {self.key_variables[0]}, or run: "
                f"mihenk config set {self.setting('api_key')} KEY",
            )
        self.check_key()
        return self.key_source or "no key"

    def worded(self, request: Request) -> Request:
        if self.takes_schema and not self.self_hosted:
            return request
        return request._replace(system=with_instruction(request.system, request.schema))

    def send(self, request: Request) -> Reply:
        from mihenk.providers import background

        return background.run(self._converse(request))

    async def _converse(self, request: Request) -> Reply:
        from mihenk.providers.conversation import converse

        return await converse(self, request)
