"""A rubric: what to capture and run, and the items to judge."""

import os
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mihenk import process, secrets
from mihenk.audit import front_matter, planning
from mihenk.audit.front_matter import Written
from mihenk.audit.items import Body, Item, without_comments
from mihenk.browser.plan import Plan
from mihenk.browser.private import PrivateValues
from mihenk.checkout.checkout import Checkout
from mihenk.checkout.environment import environment_in
from mihenk.checkout.working_copy import paths_named
from mihenk.errors import MihenkError
from mihenk.patterns import PathTest, matcher, within
from mihenk.text import decode

LARGEST_BYTES = 256 * 1024


class Challenge(NamedTuple):
    command: str | None = None
    max_seconds: int | None = None


@dataclass(frozen=True)
class Rubric:
    name: str  # the file, as the user named it
    text: str  # all of it: to pin a rubric, keep this and parse it again
    root: Path  # of the project: the repository's, or else the rubric's folder
    folder: Path  # the rubric's own, in `root`: paths start here and commands run here
    title: str
    body: str  # the Markdown, whose headings and prose give the items their context
    items: tuple[Item, ...]
    plan: Plan | None  # None when there is no page
    gates: tuple[Written, ...]
    prepare: tuple[Written, ...]
    copy: tuple[Written, ...]
    source: tuple[Written, ...]
    protect: tuple[Written, ...] | None  # None when the key is absent
    challenge: Challenge | None = None  # of each round's change, in a loop
    checkout: Checkout | None = None  # the throwaway one that `root` is, if it is not the user's

    def moved_to(self, checkout: Checkout) -> "Rubric":
        """This same rubric, for a throwaway checkout of the project."""
        folder = checkout.root / self.folder.relative_to(self.root)
        return replace(parse_rubric(self.text, self.name, folder, checkout.root), checkout=checkout)

    def environment(self) -> dict[str, str]:
        """That of its commands."""
        return environment_in(self.checkout) if self.checkout else process.project_environment()

    def localized(self, command: str) -> str:
        """A command that names the user's own folder would judge that, and not the checkout."""
        return self.checkout.to_copy(command) if self.checkout else command

    def copied(self, entry: Written | None = None) -> list[str]:
        """What `copy`, or one entry of it, names among the user's files, by paths from the root."""
        folder = self._project / self.folder.relative_to(self.root)
        paths = (
            p for each in ([entry] if entry else self.copy) for p in paths_named(each.text, folder)
        )
        return [os.path.relpath(path, self._project) for path in paths]

    def brings(self, entry: Written, paths: Iterable[str]) -> bool:
        """Whether an entry of `copy` covers any of these paths."""
        return any(map(within(self.copied(entry)), paths))

    def matcher(self, patterns: Iterable[Written]) -> PathTest:
        """A test of paths from `root`, for patterns that were written from the rubric's folder."""
        prefix = re.sub(r"[][*?\\]", r"\\\g<0>", self.folder.relative_to(self.root).as_posix())
        return matcher(_rooted(pattern.text, prefix) for pattern in patterns)

    @property
    def commands(self) -> tuple[Written, ...]:
        """Its gates and `run` checks."""
        return (*self.gates, *(command for item in self.items for command in item.commands))

    @cached_property
    def is_released(self) -> PathTest:
        """Whether a `!pattern` under `protect` lets a builder change a file as it likes."""
        exceptions = (pattern for pattern in self.protect or () if pattern.text.startswith("!"))
        return self.matcher(pattern._replace(text=pattern.text[1:]) for pattern in exceptions)

    def mask(self, text: str) -> str:
        """The text without secrets, nor the values that `login` reads from the environment."""
        return self._private.mask(text)

    def mask_output(self, text: str) -> str:
        """The same for what a command printed, which may hold any value that it could read."""
        return self._private.mask_output(text)

    @property
    def _project(self) -> Path:
        return self.checkout.project if self.checkout else self.root

    @cached_property
    def _private(self) -> PrivateValues:
        self.hide_secrets()
        return PrivateValues(self.plan.login if self.plan else ())

    def hide_secrets(self) -> None:
        """From now on, mask the values that its commands and its server can read from files."""
        secrets.hide_credentials(self._project)
        secrets.hide_credentials(self._project / self.folder.relative_to(self.root))
        for name in self.copied():
            secrets.hide_contents(self._project / name)


def read_rubric(path: Path, root: Path | None = None) -> Rubric:
    """The rubric in a file. `root` is that of the repository around it, if there is one."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise MihenkError(
            f"cannot read the rubric {path}: {error.strerror}",
            "Check the path, or write a starter with `mihenk audit --init`.",
        ) from error
    if len(data) > LARGEST_BYTES:
        raise MihenkError(f"{path} is over {LARGEST_BYTES // 1024} KB", "Split the rubric.")
    text = decode(data)
    if damage := re.search("[\0\ufffd]", text):
        line = text.count("\n", 0, damage.start()) + 1
        raise MihenkError(f"{path}:{line}: this is not UTF-8 text", "Save the rubric as UTF-8.")
    if "\x1b" in text:  # before an item's number, one would turn the item into prose
        line = text.count("\n", 0, text.index("\x1b")) + 1
        raise MihenkError(f"{path}:{line}: this holds a terminal's colour code", "Remove it.")
    folder = path.parent.resolve()
    return parse_rubric(text, str(path), folder, root or folder)


def parse_rubric(text: str, name: str, folder: Path, root: Path) -> Rubric:
    # Some keyboards type a no-break space by accident, after the key that gives # or a backtick.
    plain = re.sub(r"\r\n?", "\n", text).replace("\xa0", " ")
    fields, markdown = front_matter.split(plain, name)
    plan = planning.plan_of(fields, folder)
    scenarios = tuple(scenario.name for scenario in plan.scenarios) if plan else ()
    body = Body(name, scenarios).read(markdown)

    def listed(key: str) -> tuple[Written, ...]:
        return fields[key].texts() if key in fields else ()

    for pattern in (*listed("source"), *listed("protect")):
        _check_pattern(pattern)
    return Rubric(
        name=name,
        text=text,
        root=root,
        folder=folder,
        title=body.title or os.path.basename(name),
        body=without_comments(markdown).strip(),
        items=tuple(body.items),
        plan=plan and _with_checks(plan, body.items),
        gates=listed("gates"),
        prepare=listed("prepare"),
        copy=listed("copy"),
        source=listed("source"),
        protect=listed("protect") if "protect" in fields else None,
        challenge=_challenge(fields["challenge"]) if "challenge" in fields else None,
    )


def _challenge(value: front_matter.Value) -> Challenge | None:
    if not value.is_mapping():
        return Challenge() if value.one_of({"true": True, "false": False}) else None
    fields = value.fields(Challenge._fields)
    seconds = fields.get("max_seconds")
    if seconds and not (seconds.text().isdecimal() and int(seconds.text())):
        raise seconds.error("`max_seconds` takes a whole number from 1", "Write one such as 300.")
    command = fields["command"].text() if "command" in fields else None
    return Challenge(command, int(seconds.text()) if seconds else None)


def _with_checks(plan: Plan, items: list[Item]) -> Plan:
    asked = dict.fromkeys(pair for item in items for pair in item.checks)
    scenarios = (
        replace(scenario, checks=tuple(check for name, check in asked if name == scenario.name))
        for scenario in plan.scenarios
    )
    return replace(plan, scenarios=tuple(scenarios))


def _check_pattern(pattern: Written) -> None:
    try:
        matcher([pattern.text])
    except MihenkError as error:
        raise MihenkError(f"{pattern.where}: {error.message}", error.hint) from error


def _rooted(pattern: str, prefix: str) -> str:
    path = pattern.removeprefix("!")
    # As in a .gitignore file, a bare name matches at any depth.
    depth = "" if "/" in path.rstrip("/") or path.rstrip("/") in (".", "..") else "**/"
    rooted = posixpath.normpath(f"/{prefix}/{depth}{path}")
    negation = "!" if pattern.startswith("!") else ""
    return negation + ("**" if rooted == "/" else rooted + "/" * path.endswith("/"))
