"""The apps, their variants, and the verdicts that each variant should get."""

import importlib
import tomllib
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from bench.apps.proxy import Fault

APPS = ("django_admin", "fava", "maildev", "radicale", "rapidoc")
VARIANTS = ("clean", "first", "second")


class Variant(NamedTuple):
    faults: list[Fault]
    failing: dict[int, str]
    """The items that are false of the page, with the cause. Every other item is true of it."""


def module(app: str, name: str) -> ModuleType:
    return importlib.import_module(f"bench.apps.{app}.{name}")


def rubric_path(app: str) -> Path:
    return Path(__file__).with_name(app) / "rubric.md"


def read_variant(app: str, name: str) -> Variant:
    labels = tomllib.loads(rubric_path(app).with_name("faults.toml").read_text("utf-8"))
    planted = [] if name == "clean" else labels[name]
    causes = [*labels.get("own", []), *planted]
    return Variant(
        [Fault(each["what"], each["path"], each["new"], each.get("old")) for each in planted],
        {item: cause["what"] for cause in causes for item in cause["fails"]},
    )
