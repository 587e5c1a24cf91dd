"""From settings to the chosen provider."""

from importlib import import_module

from mihenk.config.settings import Settings
from mihenk.errors import refuse_on_windows
from mihenk.providers.base import Provider

_CLASSES = {
    "anthropic": "Anthropic",
    "openai": "OpenAI",
    "gemini": "Gemini",
    "ollama": "Ollama",
    "openai-compatible": "OpenAICompatible",
    "claude-cli": "ClaudeCli",
    "codex-cli": "CodexCli",
    "gemini-cli": "GeminiCli",
}


def connect(settings: Settings) -> Provider | None:
    """The provider that the settings name, if any. This loads no SDK and needs no key."""
    name = settings["provider"]
    if name == "none":
        return None
    if name.endswith("-cli"):
        refuse_on_windows(f"the provider {name}")
    module = import_module(f"{__package__}.{name.replace('-', '_')}")
    provider: Provider = getattr(module, _CLASSES[name])(settings)
    return provider
