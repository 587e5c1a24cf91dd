"""Every setting: its name, kind, default and meaning. The reference page is made from this."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from mihenk.findings import SEVERITIES

FORMAT_VERSION = 1
LANGUAGES = ("en", "tr")
PROVIDERS = (
    "anthropic",
    "openai",
    "gemini",
    "ollama",
    "openai-compatible",
    "claude-cli",
    "codex-cli",
    "gemini-cli",
)
# A rule is a folder there that has a text. Each one's severity is a setting.
RULES_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "rules")
RULES = tuple(
    folder.replace("_", "-")
    for folder in sorted(os.listdir(RULES_FOLDER))
    if os.path.exists(f"{RULES_FOLDER}/{folder}/text.toml")
)


class Kind(NamedTuple):
    """`read` takes a TOML value or typed text to the real value, or raises `ValueError`."""

    expects: str
    read: Callable[[Any], Any]


class Key(NamedTuple):
    kind: Kind
    default: Any
    meaning: str
    # A repository is untrusted input: it never chooses an endpoint, a key, a command or a bill.
    user_only: bool = False


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError
    return value.strip()


def _choice(*options: str) -> Kind:
    return Kind(
        f"one of {', '.join(options)}", lambda value: options[options.index(_text(value).lower())]
    )


def _switch(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError
    return word in ("true", "yes", "on", "1")


def _number(expects: str, parse: Callable[[str], float], least: float, most: float = 1e9) -> Kind:
    def read(value: object) -> float:
        number = parse(str(value))
        if not least <= number <= most:
            raise ValueError
        return number

    return Kind(expects, read)


def _patterns(value: object) -> list[str]:
    if isinstance(value, str) and value.lstrip().startswith('["'):
        import json

        value = json.loads(value)
    items = value if isinstance(value, list) else _text(value).split(",")
    return [pattern for pattern in map(_text, items) if pattern]


def _url(value: object) -> str:
    if not _text(value).lower().startswith(("http://", "https://")):
        raise ValueError
    return _text(value)


def _levels_by_path(value: object) -> dict[str, str]:
    if isinstance(value, str):
        value = dict(pair.rsplit("=", 1) for pair in _patterns(value))
    if not isinstance(value, dict):
        raise ValueError
    return {pattern.strip(): LEVEL.read(level) for pattern, level in value.items()}


TEXT = Kind("text", _text)
SWITCH = Kind("true or false", _switch)
PATTERNS = Kind("a list of path patterns", _patterns)
SECONDS = _number("a number of seconds above 0", float, 0.001)
LEVEL = _choice(*SEVERITIES, "off")

_GENERAL = {
    "lang": Key(_choice(*LANGUAGES), "en", "The language of findings."),
    "provider": Key(_choice(*PROVIDERS, "none"), "none", "Who runs the model.", user_only=True),
    "model": Key(TEXT, None, "The model; unset, the provider's default.", user_only=True),
    "review.flaky": Key(SWITCH, True, "Run the flaky-test rules."),
    "review.fail_on": Key(
        _choice(*SEVERITIES, "none"), "none", "The least severity that closes the gate."
    ),
    "review.min_severity": Key(
        _choice(*SEVERITIES), "info", "The least severity that is shown as a card."
    ),
    "review.on_model_error": Key(
        _choice("error", "warn"), "error", "Whether a failed model call exits 2 or only warns."
    ),
    "review.strict_losses": Key(
        SWITCH, False, "A lost test or check keeps its severity even in a change that reworks more."
    ),
    "review.test_paths": Key(PATTERNS, [], "Test files besides the conventional ones."),
    "review.tools": Key(SWITCH, True, "Let the model read the repository.", user_only=True),
    "review.verify": Key(
        SWITCH, True, "Have the model try to refute its findings of `medium` or worse.", True
    ),
    "review.max_turns": Key(
        _number("a whole number from 1 to 100", int, 1, 100),
        20,
        "The most turns of look-ups in one conversation.",
        user_only=True,
    ),
    "review.max_read_bytes": Key(
        _number("a whole number from 1", int, 1),
        200_000,
        "The most that look-ups may return in one conversation.",
        user_only=True,
    ),
    "review.max_cost_usd": Key(
        _number("a number of dollars", float, 0),
        0.4,
        "The most that look-ups and verification may add to the cost of each part of a change.",
        user_only=True,
    ),
    "review.confirm_cost_usd": Key(
        _number("a number of dollars", float, 0),
        0.5,
        "Ask first when a review is expected to cost more than this.",
        user_only=True,
    ),
    "rules.over-mock.max_mocks": Key(
        _number("a whole number", int, 0), 5, "The most mocks that one test may set up."
    ),
    "checkout.copy": Key(
        PATTERNS, [], "Paths or globs that `prove` and `challenge` copy whatever their size."
    ),
    "audit.command_timeout": Key(
        SECONDS, 900, "The deadline of each gate, `run` check and `prepare` command, in seconds."
    ),
    "audit.browser": Key(
        TEXT, None, "The Chrome or Chromium program; unset, it is searched for.", user_only=True
    ),
    "loop.max_rounds": Key(
        _number("a whole number from 1", int, 1), 6, "The most rounds of a run.", user_only=True
    ),
    "loop.max_seconds": Key(
        SECONDS, 7200, "The most working time of a run, in seconds.", user_only=True
    ),
    "loop.max_cost_usd": Key(
        _number("a number of dollars above 0", float, 1e-9),
        10.0,
        "The most that a run may be billed.",
        user_only=True,
    ),
}
_PER_RULE = {
    "severity": Key(LEVEL, None, "The rule's severity, or `off`."),
    "paths": Key(
        Kind('a table of pattern and severity, such as "legacy/**" = "off"', _levels_by_path),
        {},
        "The rule's severity by path pattern; the last match wins.",
    ),
}
_PER_PROVIDER = {
    "api_key": Key(TEXT, None, "The API key; unset, the vendor's usual variable.", True),
    "base_url": Key(Kind("an http or https address", _url), None, "The API's address.", True),
    "model": Key(TEXT, None, "The model for this provider when `model` names none.", True),
    "command": Key(TEXT, None, "The program of a CLI provider, if it is not on PATH.", True),
    "context_tokens": Key(
        _number("a whole number from 2048", int, 2048),
        None,
        "The model's context size; a larger change is split.",
        True,
    ),
    "concurrency": Key(
        _number("a whole number from 1 to 32", int, 1, 32), None, "Calls made at once.", True
    ),
    "timeout": Key(
        SECONDS,
        300,
        "The deadline of one call, in seconds, retries included.",
        True,
    ),
}

KEYS: dict[str, Key] = {
    **_GENERAL,
    **{f"rules.{rule}.{name}": key for rule in RULES for name, key in _PER_RULE.items()},
    **{f"providers.{p}.{name}": key for p in PROVIDERS for name, key in _PER_PROVIDER.items()},
}
DOCUMENTED: dict[str, Key] = {
    **_GENERAL,
    **{f"rules.<id>.{name}": key for name, key in _PER_RULE.items()},
    **{f"providers.<name>.{name}": key for name, key in _PER_PROVIDER.items()},
}


def variable_of(name: str) -> str:
    """`review.fail_on` is `MIHENK_REVIEW_FAIL_ON` in the environment."""
    return "MIHENK_" + name.upper().replace(".", "_").replace("-", "_")


def is_secret(name: str) -> bool:
    return name.endswith(".api_key")
