"""Reading settings: flags, then the environment, the repository's file and the user's."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mihenk.config.keys import FORMAT_VERSION, KEYS, is_secret, variable_of
from mihenk.errors import MihenkError
from mihenk.secrets import hide
from mihenk.storage import config_folder
from mihenk.text import decode, shorten, suggest

REPO_FILE = "mihenk.toml"
BASELINE_FILE = ".mihenk-baseline.json"
# The first of each that exists is read; the second is CommitBrief's name for it.
IGNORE_FILES = (".mihenkignore", ".commitbriefignore")
GUIDANCE_FILES = ("MIHENK.md", "COMMITBRIEF.md")
POLICY_FILES = (REPO_FILE, BASELINE_FILE, *IGNORE_FILES, *GUIDANCE_FILES)


class Layer(NamedTuple):
    origin: str
    values: Mapping[str, Any]


class Settings:
    """Checked values by dotted name, such as `settings["review.flaky"]`."""

    def __init__(self, *layers: Layer, warnings: tuple[str, ...] = ()) -> None:
        self.layers = layers
        self.warnings = warnings

    def __getitem__(self, name: str) -> Any:
        layer = self._layer_of(name)
        return layer.values[name] if layer else KEYS[name].default

    def origin(self, name: str) -> str:
        layer = self._layer_of(name)
        return layer.origin if layer else "default"

    def override(self, origin: str, values: Mapping[str, Any]) -> "Settings":
        """These settings beneath more values, of which None means "not given"."""
        given = {k: check(k, v, origin) for k, v in values.items() if v is not None}
        return Settings(Layer(origin, given), *self.layers, warnings=self.warnings)

    def with_repo_file(self, text: str | None) -> "Settings":
        """These settings as they would be if the repository's file held this text."""
        other = next(layer for layer in load(text).layers if layer.origin == REPO_FILE)
        return Settings(*(other if layer.origin == REPO_FILE else layer for layer in self.layers))

    def for_agent(self) -> "Settings":
        """Without what the user's own file says of the gate, since an agent can edit it unseen."""

        def counts(name: str) -> bool:
            return KEYS[name].user_only or not name.startswith(("rules.", "review."))

        layers = (
            layer._replace(values={k: v for k, v in layer.values.items() if counts(k)})
            if layer.origin == str(user_file())
            else layer
            for layer in self.layers
        )
        return Settings(*layers, warnings=self.warnings)

    def _layer_of(self, name: str) -> Layer | None:
        for layer in self.layers:
            if name in layer.values:
                return layer
            # A model is named for the provider beside it; it does not follow a switch to another.
            if name == "model" and layer.values.get("provider") not in (None, "none"):
                return self._model_beneath(layer)
        return None

    def _model_beneath(self, chooser: Layer) -> Layer | None:
        beneath = Settings(*self.layers[self.layers.index(chooser) + 1 :])
        same = beneath["provider"] in (chooser.values["provider"], "none")
        return beneath._layer_of("model") if same else None


def user_file() -> Path:
    return config_folder() / "config.toml"


def read_if_present(path: Path) -> str | None:
    try:
        return decode(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise MihenkError(f"cannot read {path}: {error.strerror}", "Fix or remove it.") from error


def load(repo_text: str | None = None, flags: Mapping[str, Any] | None = None) -> Settings:
    """The settings in force, given the text of the repository's file and the command's flags."""
    repo = parse(repo_text, REPO_FILE)
    ignored = [name for name in repo if KEYS[name].user_only]
    warnings = [
        f"{name} in {REPO_FILE} is ignored, as a repository may not set it. "
        f"Use: mihenk config set {name} VALUE"
        for name in ignored
    ]
    settings = Settings(
        Layer("environment", _from_environment()),
        Layer(REPO_FILE, {name: repo[name] for name in repo if name not in ignored}),
        Layer(str(user_file()), parse(read_if_present(user_file()), str(user_file()))),
        warnings=tuple(warnings),
    ).override("flag", flags or {})
    # A key that was set beside one provider must not go to another that a flag names.
    provider = settings.layers[1].values.get("provider") or settings["provider"]
    if provider == "none":
        return settings
    shorthands = {
        f"providers.{provider}.{name}": os.environ.get(variable_of(name)) or None
        for name in ("base_url", "api_key")
    }
    return settings.override("environment", shorthands)


def parse(text: str | None, origin: str) -> dict[str, Any]:
    """The checked values in one settings file."""
    if not text:
        return {}
    import tomllib

    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MihenkError(f"{origin} is not valid TOML: {error}", "Fix the file.") from error
    values = dict(_flatten(table))
    version = values.pop("version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise MihenkError(
            f"{origin} has version {version!r}, and this mihenk reads version {FORMAT_VERSION}",
            "Upgrade mihenk, or correct the version.",
        )
    return {name: check(name, value, origin) for name, value in values.items()}


def check(name: str, value: object, origin: str) -> Any:
    """The value as its setting's kind."""
    kind = KEYS[known(name, origin)].kind
    try:
        checked = kind.read(value)
    except ValueError:
        shown = "this value" if is_secret(name) else shorten(repr(value), 60)
        raise MihenkError(
            f"{name} cannot be {shown} ({origin})", f"It must be {kind.expects}."
        ) from None
    if is_secret(name):
        hide(checked)
    return checked


def known(name: str, origin: str) -> str:
    if name not in KEYS:
        raise MihenkError(
            f"unknown setting {shorten(name, 80)} ({origin})",
            suggest(name, KEYS) or "`mihenk config show` lists the settings.",
        )
    return name


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for word, value in table.items():
        name = prefix + word.lower()
        if isinstance(value, dict) and name not in KEYS and name.count(".") < 2:
            yield from _flatten(value, name + ".")
        else:
            yield name, value


def _from_environment() -> dict[str, Any]:
    return {
        name: check(name, value, variable_of(name))
        for name in KEYS
        if (value := os.environ.get(variable_of(name)))
    }
