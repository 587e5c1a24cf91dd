"""Who builds and who checks."""

from typing import NamedTuple

from mihenk.audit.checker import require_tools
from mihenk.config.keys import PROVIDERS
from mihenk.config.settings import Settings, load
from mihenk.errors import MihenkError
from mihenk.loop.record import Options
from mihenk.providers.base import Provider
from mihenk.providers.registry import connect
from mihenk.text import suggest

NOBODY = "none"


class Roles(NamedTuple):
    builder: Provider | None  # None beside a command
    checker: Provider | None

    @classmethod
    def of(cls, options: Options) -> "Roles":
        builder = None if options.builder_command else _connect(options.builder)
        if not (builder or options.builder_command):
            raise MihenkError(
                "the loop needs a builder, and no model is set",
                "Give --builder PROVIDER[:MODEL] or --builder-command CMD, or run `mihenk setup`.",
            )
        if builder and not builder.can_use_tools:
            raise MihenkError(
                f"the provider {builder.name} cannot be the builder: it cannot be kept in a folder",
                "Use claude-cli or an API provider, or run it as a --builder-command.",
            )
        if checker := _connect(options.checker):
            require_tools(checker)
        return cls(builder, checker)

    def credentials(self) -> list[str]:
        """Who will be paid, and with what. A missing key is an error now, before any work."""
        named = (("builder", self.builder), ("checker", self.checker))
        return [
            f"the {role} is {f'{each.name} {each.model}'.strip()}, with {each.credential()}"
            for role, each in named
            if each
        ]


def configured(settings: Settings) -> str:
    """The user's provider and model, as `--builder` would name them."""
    return ":".join(filter(None, (settings["provider"], settings["model"])))


def _connect(named: str) -> Provider | None:
    provider, _, model = named.partition(":")
    if provider.lower() not in (*PROVIDERS, NOBODY):
        hint = suggest(provider, PROVIDERS) or f"The providers are {', '.join(PROVIDERS)}."
        raise MihenkError(f"unknown provider {provider}", hint)
    return connect(load(None, {"provider": provider, "model": model or None}))
