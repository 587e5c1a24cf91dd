"""What all providers share: their settings, key and prices."""

import os
from typing import Any, ClassVar, final

from mihenk.config.keys import variable_of
from mihenk.config.settings import Settings
from mihenk.errors import MihenkError
from mihenk.providers.base import ProviderError, Reply, Request
from mihenk.providers.outgoing import outgoing

_MOST_REPLY_TOKENS = 32_000


class Configured:
    """A subclass states its vendor's defaults, and adds `send`."""

    name: str
    can_use_tools = True
    default_model: ClassVar[str | None] = None  # None when the user must choose
    default_context: ClassVar[int] = 128_000
    default_concurrency: ClassVar[int] = 4
    key_variables: ClassVar[tuple[str, ...]] = ()
    endpoint_variable: ClassVar[str] = ""
    price_list: ClassVar[str | None] = None  # the vendor's name in genai-prices
    # A server that the user runs enforces a schema as a grammar, so the model never sees it and
    # cannot call a tool beside it. It may also cut a prompt to its context without a word.
    self_hosted: ClassVar[bool] = False
    # Once it has, a server that cannot be reached is down for now, and not at another address.
    has_answered = False
    retries_to_connect: ClassVar[int] = 2  # until then

    def __init__(self, settings: Settings) -> None:
        def own(name: str) -> Any:
            return settings[self.setting(name)]

        model = settings["model"] or own("model") or self.default_model
        if model is None:
            raise self.unset("model")
        self.model: str = model
        self.endpoint: str = own("base_url") or os.environ.get(self.endpoint_variable, "").strip()
        self.context_tokens: int = own("context_tokens") or self.default_context
        self.reply_tokens = min(_MOST_REPLY_TOKENS, self.context_tokens // 4)
        self.concurrency: int = own("concurrency") or self.default_concurrency
        self.timeout: float = own("timeout")
        keys: list[tuple[str, str]] = [(own("api_key") or "", self._key_setting(settings))]
        keys += [(os.environ.get(name, "").strip(), name) for name in self.key_variables]
        self.key, self.key_source = next((pair for pair in keys if pair[0]), ("", ""))

    @final
    def ask(self, request: Request) -> Reply:
        self.credential()
        return self.send(outgoing(request))

    @final
    def preview(self, request: Request) -> Request:
        return self.worded(outgoing(request))

    def send(self, request: Request) -> Reply:
        """Only `ask` calls this, with a request that is safe to send."""
        raise NotImplementedError

    def worded(self, request: Request) -> Request:
        """The request with whatever `send` adds to its text."""
        return request

    def credential(self) -> str:
        raise NotImplementedError

    def setting(self, name: str) -> str:
        return f"providers.{self.name}.{name}"

    def unset(self, name: str) -> MihenkError:
        return MihenkError(
            f"{self.name} needs {self.setting(name)}, which is not set",
            f"Set {variable_of(name)}, or run: mihenk config set {self.setting(name)} VALUE",
        )

    def seconds_for(self, request: Request) -> float:
        return self.timeout if request.timeout is None else request.timeout

    def estimate_cost(self, input_tokens: int, output_tokens: int, cached: int = 0) -> float | None:
        return self.price(input_tokens, output_tokens, cached)

    def price(
        self, sent: int, received: int, cached: int = 0, stored: int = 0, *, model: str = ""
    ) -> float | None:
        """Dollars for these tokens. Of those sent, some came from the cache and some filled it."""
        model = model or self.model
        if not model or not (self.price_list or self.endpoint):
            return None
        from genai_prices import Usage, calc_price

        usage = Usage(
            input_tokens=sent,
            output_tokens=received,
            cache_read_tokens=cached,
            cache_write_tokens=stored,
        )
        try:
            if self.price_list:
                priced = calc_price(usage, model, provider_id=self.price_list)
            else:
                priced = calc_price(usage, model, provider_api_url=self.endpoint)
        except (LookupError, ValueError):
            return None
        return float(priced.total_price) or None

    def check_key(self) -> None:
        """An HTTP library would refuse such a key with a message that quotes it."""
        if not (self.key.isascii() and self.key.isprintable()):
            raise ProviderError(
                f"the key in {self.key_source} holds characters that no key has",
                "Copy the key again.",
            )

    def _key_setting(self, settings: Settings) -> str:
        name = self.setting("api_key")
        if settings.origin(name) != "environment":
            return name
        variables = (variable_of("api_key"), variable_of(name))
        return next((v for v in variables if os.environ.get(v, "").strip() == settings[name]), name)
