"""A rubric's YAML front matter. It is read as nodes, which know their lines and guess no types."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import yaml

from mihenk.browser.plan import (
    Plan,
    Scenario,
    Site,
    Step,
    parse_network_delay,
    parse_steps,
    parse_viewport,
)
from mihenk.errors import MihenkError
from mihenk.text import shorten, suggest

FORMAT_VERSION = "1"
MOST_SCENARIOS = 50
_SITE_KEYS = ("serve", "start", "url")
_CAPTURE_KEYS = ("viewport", "network_delay")
_SCENARIO_KEYS = ("open", "setup", "action", *_CAPTURE_KEYS)
KEYS = (
    *("version", *_SITE_KEYS, "prepare", "copy", *_CAPTURE_KEYS),
    *("login", "scenarios", "gates", "source", "protect"),
)
_NULL = "tag:yaml.org,2002:null"
_QUOTES = "Text that starts with # or holds ': ' needs quotes, as does ${NAME} inside { }."


class Written(NamedTuple):
    """A command, path or pattern, and the place where it stands: `rubric.md:12`."""

    text: str
    where: str


class Value(NamedTuple):
    """The value of `key`, which stands on `line` of the file `name`."""

    key: str
    node: yaml.Node
    name: str
    line: int

    @property
    def where(self) -> str:
        return f"{self.name}:{self.line + 1}"

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error(f"`{self.key}` takes plain text here", _QUOTES)
        if self._is_empty():
            raise self.error(f"`{self.key}` has no value", _QUOTES)
        return str(self.node.value).strip()

    def entries(self) -> list["Value"]:
        """A list's entries. One value alone is a list of one."""
        if not isinstance(self.node, yaml.SequenceNode):
            return [] if self._is_empty() else [self]
        return [self._replace(node=node, line=node.start_mark.line) for node in self.node.value]

    def texts(self) -> tuple[Written, ...]:
        return tuple(Written(entry.text(), entry.where) for entry in self.entries())

    def pairs(self) -> list["Value"]:
        if self._is_empty():
            return []
        if not isinstance(self.node, yaml.MappingNode):
            found = self.node.value if isinstance(self.node, yaml.ScalarNode) else "a list"
            raise self.error(
                f"{self.key} must hold `name: value` lines, not `{shorten(found, 60)}`",
                "Put a colon and a space after each name.",
            )
        keys = (self._replace(node=key, line=key.start_mark.line) for key, _ in self.node.value)
        return [
            key._replace(key=key.text(), node=node)
            for key, (_, node) in zip(keys, self.node.value, strict=True)
        ]

    def fields(self, known: Collection[str]) -> dict[str, "Value"]:
        fields: dict[str, Value] = {}
        for value in self.pairs():
            key = value.key.lower()
            if key not in known:
                hint = suggest(key, known) or f"The keys here are {', '.join(known)}."
                raise value.error(f"unknown key `{shorten(value.key, 60)}`", hint)
            if key in fields:
                raise value.error(f"the key `{key}` is given twice", "Keep one of them.")
            fields[key] = value
        return fields

    def plain(self) -> str | None:
        """The text exactly as written, or None for a list or a mapping."""
        return self.node.value if isinstance(self.node, yaml.ScalarNode) else None

    def error(self, message: str, hint: str) -> MihenkError:
        return MihenkError(f"{self.where}: {message}", hint)

    def _is_empty(self) -> bool:
        return self.node.tag == _NULL or self.node.value == ""


def split(text: str, name: str) -> tuple[dict[str, Value], str]:
    """The front matter's fields, and the text with those lines blank, so that lines still count."""
    # Below a title, `---` may be a mere rule, so there a known key must follow it.
    opening = re.search(
        rf"(?im)\A\s*---[ \t]*\n|^---[ \t]*\n(?=(?:[ \t]*\n|#.*\n){{0,9}}(?:{'|'.join(KEYS)}):)",
        text,
    )
    if not opening:
        return {}, text
    above = "\n" * text.count("\n", 0, opening.end())
    closing = re.compile(r"(?m)^(?:---|\.\.\.)[ \t]*$").search(text, opening.end())
    if not closing:
        raise MihenkError(
            f"{name}:{len(above)}: the front matter that `---` opens is never closed",
            "End it with another line of three dashes.",
        )
    node = _compose(above + text[opening.end() : closing.start()], name)
    blank = "\n" * text.count("\n", opening.start(), closing.end())
    body = text[: opening.start()] + blank + text[closing.end() :]
    if node is None:
        return {}, body
    front = Value("the front matter", node, name, node.start_mark.line)
    for value in front.pairs():  # a later format has keys that are unknown here
        if value.key.lower() == "version" and value.text() != FORMAT_VERSION:
            raise value.error(
                f"this is version `{value.text()}`, and mihenk reads version {FORMAT_VERSION}",
                "Upgrade mihenk, or correct the version.",
            )
    return front.fields(KEYS), body


def plan_of(fields: dict[str, Value], folder: Path) -> Plan | None:
    """What to capture, as yet with no checks. None for a rubric with no page."""
    site = _site(fields, folder)
    usual = _with_capture_keys(Scenario("page", site.where if site else ""), fields)
    written = fields["scenarios"].pairs() if "scenarios" in fields else []
    scenarios = tuple(_scenario(value, usual) for value in written[:MOST_SCENARIOS])
    login = _steps(fields.get("login"))
    if len(written) > MOST_SCENARIOS:
        raise written[MOST_SCENARIOS].error(
            f"more than {MOST_SCENARIOS} scenarios", "Split the rubric in two."
        )
    names = [scenario.name.lower() for scenario in scenarios]
    for position, value in enumerate(written):
        if names[position] in names[:position]:
            raise value.error(f"two scenarios are named `{value.key}`", "Rename one of them.")
    if site:
        return Plan(site, scenarios or (usual,), login)
    if scenarios or login:
        value = fields["scenarios" if scenarios else "login"]
        raise value.error(f"`{value.key}` needs a page", "Add `serve`, `start` or `url`.")
    return None


def _compose(text: str, name: str) -> yaml.Node | None:
    try:
        node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        lines = text.rstrip().split("\n")
        mark = error.context_mark if "end" in str(error.problem).split()[-1] else error.problem_mark
        line = min((mark or error.problem_mark).line, len(lines) - 1)  # type: ignore[union-attr]
        raise MihenkError(
            f"{name}:{line + 1}: invalid YAML at `{shorten(lines[line].strip(), 60)}`: "
            f"{error.problem}",
            f"Indent with spaces. {_QUOTES}",
        ) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise MihenkError(f"{name}:{line}: a control character", "Remove it.") from error
    except RecursionError as error:
        raise MihenkError(f"{name}:1: the front matter nests too deeply", "Flatten it.") from error
    return node


def _site(fields: dict[str, Value], folder: Path) -> Site | None:
    given = {key: fields[key].text() for key in _SITE_KEYS if key in fields}
    if not given:
        return None
    first, *others = given
    if first == "serve" and others:
        raise fields[others[0]].error(f"`{others[0]}` cannot go with `serve`", "Keep one of them.")
    if "url" in given and not re.match(r"(?i)https?://[^\s/]", given["url"]):
        raise fields["url"].error(
            f"`{given['url']}` is not an address", "Write it like http://localhost:3000."
        )
    return Site(folder, fields[first].where, **given)


def _scenario(value: Value, usual: Scenario) -> Scenario:
    # The name is also a folder's, and stands in citations of evidence.
    if not re.fullmatch(r"[^\W_][\w -]{0,59}", value.key):
        raise value.error(
            f"`{shorten(value.key, 70)}` cannot name a scenario",
            "Use up to 60 letters, digits, spaces and dashes.",
        )
    fields = value._replace(key=f"the scenario `{value.key}`").fields(_SCENARIO_KEYS)
    return replace(
        _with_capture_keys(usual, fields),
        name=value.key,
        where=fields.get("open", value).where,
        open=fields["open"].text() if "open" in fields else usual.open,
        setup=_steps(fields.get("setup")),
        action=_steps(fields.get("action")),
    )


def _with_capture_keys(scenario: Scenario, fields: dict[str, Value]) -> Scenario:
    if size := fields.get("viewport"):
        scenario = replace(scenario, viewport=parse_viewport(size.text(), size.where))
    if delay := fields.get("network_delay"):
        delay_ms = parse_network_delay(delay.text(), delay.where)
        scenario = replace(scenario, network_delay_ms=delay_ms)
    return scenario


def _steps(value: Value | None) -> tuple[Step, ...]:
    steps = []
    for entry in value.entries() if value else ():
        for step in entry._replace(key="a step").pairs():
            argument: object = step.plain()
            if isinstance(step.node, yaml.MappingNode):
                argument = {field.key: field.plain() for field in step.pairs()}
            steps += parse_steps(step.key.lower(), argument, step.where)
    return tuple(steps)
