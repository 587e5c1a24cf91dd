"""Choose a model, try it on a two-line sample, and save the choice in your own settings.

On a terminal it asks for what the options leave open. Nothing is saved unless the model answers.
"""

import argparse
import os
import sys
from getpass import getpass

from mihenk.cli import console
from mihenk.config import edit
from mihenk.config.keys import PROVIDERS, variable_of
from mihenk.config.settings import Settings, load, user_file
from mihenk.errors import Exit, MihenkError
from mihenk.providers.base import Provider
from mihenk.providers.registry import connect
from mihenk.team.trial import try_model
from mihenk.text import one_line

EXAMPLES = (
    "mihenk setup",
    "mihenk setup --provider anthropic               with the key in ANTHROPIC_API_KEY",
    "mihenk setup --provider openai --key-stdin < key.txt",
    "mihenk setup --provider ollama --model qwen3-coder",
)
_ABOUT = {
    "anthropic": "Claude, with an API key",
    "openai": "GPT, with an API key",
    "gemini": "Gemini, with an API key",
    "ollama": "a model on your own machine",
    "openai-compatible": "any Chat Completions server, such as vLLM or OpenRouter",
    "claude-cli": "Claude Code, with its login",
    "codex-cli": "Codex, with its login",
    "gemini-cli": "Gemini CLI, with an API key or a business login",
}

Choices = dict[str, str | None]  # by the last part of a provider's setting; None leaves it alone


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--provider", metavar="NAME", type=str.lower, choices=PROVIDERS, help=", ".join(PROVIDERS)
    )
    parser.add_argument("--model", metavar="NAME", help="the provider's model")
    parser.add_argument("--base-url", metavar="URL", help="the API's address, if not the usual one")
    parser.add_argument("--key-stdin", action="store_true", help="read the API key from stdin")


def run(args: argparse.Namespace) -> Exit:
    current, name = load(), args.provider or _ask_for_provider()
    key = sys.stdin.readline().strip() if args.key_stdin else None
    choices: Choices = {"base_url": args.base_url, "model": args.model, "api_key": key or None}
    if console.is_interactive():
        choices = _ask_for_rest(name, choices, current)
    values = _values(name, choices, current)
    _try(name, values)
    for setting, value in values.items():
        edit.set_for_user(setting, value)
    console.notice(f"saved in {user_file()}. Stage a change and run `mihenk`.")
    for variable in map(variable_of, ("provider", "model")):
        if os.environ.get(variable):
            console.notice(f"{variable} is set, and wins over that file.")
    return Exit.PASSED


def _values(name: str, choices: Choices, current: Settings) -> dict[str, str]:
    values = {f"providers.{name}.{part}": value for part, value in choices.items() if value}
    # The general `model` would win over this provider's own, so a new choice clears it.
    if current["model"] and (choices["model"] or current["provider"] != name):
        values["model"] = ""
    return values | {"provider": name}


def _settings(name: str, values: dict[str, str]) -> Settings:
    return load(flags={"provider": name}).override("setup", values)


def _connect(name: str, values: dict[str, str]) -> Provider:
    provider = connect(_settings(name, values))
    assert provider
    return provider


def _try(name: str, values: dict[str, str]) -> None:
    try:
        provider = _connect(name, values)
        with console.progress() as progress:
            progress(f"trying {provider.name} with {provider.credential()}")
            outcome = try_model(provider, _settings(name, values))
    except MihenkError as error:
        raise MihenkError(f"nothing was saved: {error.message}", error.hint) from error
    console.notice(f"{outcome}.")


def _ask_for_provider() -> str:
    if not console.is_interactive():
        raise MihenkError(
            "there is no terminal to ask on", f"Pass --provider with one of {', '.join(PROVIDERS)}."
        )
    numbered = {str(number): name for number, name in enumerate(PROVIDERS, 1)}
    menu = "".join(f"  {n}  {name:19}{_ABOUT[name]}\n" for n, name in numbered.items())
    console.say(f"Who should run the model? The rules need none.\n\n{menu}\n")
    while True:
        said = _ask(f"Provider (1 to {len(PROVIDERS)})").lower()
        if said in numbered or said in PROVIDERS:
            return numbered.get(said, said)


def _ask_for_rest(name: str, given: Choices, current: Settings) -> Choices:
    choices = dict(given)

    def saved(part: str) -> str:
        return current[f"providers.{name}.{part}"] or ""

    while name == "openai-compatible" and not choices["base_url"]:
        choices["base_url"] = _ask("Address, up to /v1", saved("base_url"))
    # These two serve whatever their owner has put there, so they have no usual model.
    while name in ("ollama", "openai-compatible") and not choices["model"]:
        choices["model"] = _ask("Model", saved("model"))
    provider = _connect(name, _values(name, choices, current))
    if not choices["model"]:
        usual = provider.model or "its own default"
        # A default that is not written down follows mihenk's upgrades.
        choices["model"] = said if (said := _ask("Model", usual)) != usual else None
    if not (choices["api_key"] or name == "ollama" or name.endswith("-cli")):
        choices["api_key"] = getpass(f"API key, not shown{_key_at_hand(provider)}: ").strip()
    return choices


def _key_at_hand(provider: Provider) -> str:
    try:
        return f" (Enter to go on with {provider.credential()})"
    except MihenkError:
        return ""


def _ask(question: str, default: str = "") -> str:
    console.say(f"{question} [{one_line(default)}]: " if default else f"{question}: ")
    if not (line := sys.stdin.readline()):
        raise MihenkError("nothing was saved: the input ended", "Run `mihenk setup` again.")
    return line.strip() or default
