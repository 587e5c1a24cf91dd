import subprocess
import sys

import pytest

from mihenk.config.keys import PROVIDERS
from mihenk.config.settings import Settings, load
from mihenk.errors import MihenkError
from mihenk.providers.base import ProviderError, Request
from mihenk.providers.registry import connect


def provider(name, **own):
    values = {f"providers.{name}.{key}": value for key, value in own.items()}
    return connect(Settings().override("test", {"provider": name, **values}))


def test_no_provider_is_picked_for_the_user(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    assert connect(load()) is None


def test_connecting_to_any_provider_needs_no_key_and_loads_no_sdk():
    script = f"""
import sys
from mihenk.config.settings import Settings
from mihenk.providers.registry import connect
for name in {PROVIDERS}:
    values = {{"provider": name, "model": "m", f"providers.{{name}}.base_url": "http://127.0.0.1"}}
    assert connect(Settings().override("test", values)).name == name
print(sys.modules.keys() & {{"pydantic", "pydantic_ai", "httpx2", "asyncio", "genai_prices"}})
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_model_is_the_general_setting_then_the_providers_own_then_the_default():
    own = {"provider": "anthropic", "providers.anthropic.model": "own"}
    assert connect(Settings().override("test", {**own, "model": "general"})).model == "general"
    assert connect(Settings().override("test", own)).model == "own"
    assert provider("anthropic").model.startswith("claude-")


@pytest.mark.parametrize(
    ("name", "given", "missing"),
    [
        ("ollama", {}, "providers.ollama.model"),
        ("openai-compatible", {"model": "m"}, "providers.openai-compatible.base_url"),
    ],
)
def test_a_setting_with_no_default_is_named(name, given, missing):
    with pytest.raises(MihenkError, match=f"mihenk config set {missing}"):
        provider(name, **given)


@pytest.mark.parametrize("name", ["anthropic", "openai", "gemini"])
def test_a_missing_key_names_its_variable(name):
    with pytest.raises(ProviderError, match=f"Set {name.upper()}_API_KEY"):
        provider(name).ask(Request("", "hello"))


def test_the_credential_is_named_by_where_it_was_found(monkeypatch):
    monkeypatch.setenv("MIHENK_PROVIDER", "gemini")
    monkeypatch.setenv("GOOGLE_API_KEY", "made-up-key-1")
    assert connect(load()).credential() == "GOOGLE_API_KEY"
    monkeypatch.setenv("MIHENK_API_KEY", "made-up-key-2")
    assert connect(load()).credential() == "MIHENK_API_KEY"
    assert provider("gemini", api_key="made-up-key-3").credential() == "providers.gemini.api_key"


def test_a_badly_pasted_key_is_refused_without_being_shown():
    with pytest.raises(ProviderError, match="Copy the key again") as raised:
        provider("openai", api_key="made-up\nkey").ask(Request("", "hello"))
    assert "made-up" not in str(raised.value)


@pytest.mark.parametrize("name", ["anthropic", "openai", "gemini"])
def test_default_models_have_a_price_and_unknown_ones_have_none(name):
    assert 0.01 < provider(name).estimate_cost(100_000, 2_000) < 1
    assert provider(name, model="never-heard-of").estimate_cost(100_000, 2_000) is None


def test_a_subscription_has_no_price_by_the_token():
    assert provider("claude-cli", model="claude-sonnet-5-5").estimate_cost(1000, 1000) is None
    with_key = provider("claude-cli", model="claude-sonnet-5-5", api_key="made-up-key")
    assert with_key.estimate_cost(1000, 1000) > 0


@pytest.mark.parametrize(
    ("host", "address"),
    [
        ("", "http://127.0.0.1:11434"),
        ("box", "http://box:11434"),
        ("box:8080", "http://box:8080"),
        (":8080", "http://127.0.0.1:8080"),
        ('"box:8080"', "http://box:8080"),
        ("box/ollama", "http://box:11434/ollama"),
        ("box:99999", "http://box:11434"),
        ("http://box", "http://box"),
        ("http://:8080", "http://127.0.0.1:8080"),
        ("ollama.com", "https://ollama.com"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("fd00::2", "http://[fd00::2]:11434"),
        ("[::]:8080", "http://[::1]:8080"),
        ("https://me:word@box", "https://me:word@box"),
        ("[::1]", "http://[::1]:11434"),
        ("https://box.example/v1/", "https://box.example"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, address):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert provider("ollama", model="m").endpoint == address
