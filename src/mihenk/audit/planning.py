"""The keys of a rubric that say how to reach its page, and what to record there."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

from mihenk.audit.front_matter import CAPTURE_KEYS, Value
from mihenk.audit.mocks import mocks_of
from mihenk.browser.plan import (
    Device,
    Plan,
    Scenario,
    Site,
    Step,
    parse_network_delay,
    parse_steps,
    parse_viewport,
)
from mihenk.text import shorten

MOST_SCENARIOS = 50
MOST_STEPS = 100  # in one list
_SITE_KEYS = ("serve", "start", "url")
_SCENARIO_KEYS = ("open", "setup", "action", *CAPTURE_KEYS)
_COLOR_SCHEMES: dict[str, Literal["light", "dark"]] = {"light": "light", "dark": "dark"}
_REDUCED_MOTION = {"reduce": True, "true": True, "no-preference": False, "false": False}
_DEEPEST_ARGUMENT = 3  # as in `drag: {.card: {target: .list, at: [5, 5]}}`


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
    return Site(
        folder, fields[first].where, given.get("serve"), given.get("start"), given.get("url")
    )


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
    if name := fields.get("device"):
        scenario = replace(scenario, device=Device(name.text(), name.where))
    if size := fields.get("viewport"):
        device = scenario.device and scenario.device._replace(sets_viewport=False)
        viewport = parse_viewport(size.text(), size.where)
        scenario = replace(scenario, viewport=viewport, device=device)
    if scheme := fields.get("color_scheme"):
        scenario = replace(scenario, color_scheme=scheme.one_of(_COLOR_SCHEMES))
    if motion := fields.get("reduced_motion"):
        scenario = replace(scenario, reduced_motion=motion.one_of(_REDUCED_MOTION))
    if mock := fields.get("mock"):
        scenario = replace(scenario, mocks=(*mocks_of(mock), *scenario.mocks))
    if delay := fields.get("network_delay"):
        delay_ms = parse_network_delay(delay.text(), delay.where)
        scenario = replace(scenario, network_delay_ms=delay_ms)
    return scenario


def _steps(value: Value | None) -> tuple[Step, ...]:
    steps: list[Step] = []
    for entry in value.entries() if value else ():
        if entry.is_text() and re.fullmatch(r"\w+", word := entry.text().lower()):
            steps += parse_steps(word, None, entry.where)
        else:
            for step in entry._replace(key="a step").pairs():
                steps += parse_steps(step.key.lower(), _argument(step), step.where)
        if len(steps) > MOST_STEPS:
            raise entry.error(f"more than {MOST_STEPS} steps", "Use fewer, or more scenarios.")
    return tuple(steps)


def _argument(value: Value, depth: int = 0, *, takes_lists: bool = False) -> object:
    """Elsewhere than in a list of points, options or files, `[` begins a selector."""
    takes_lists |= depth == 0 and value.key.lower() in ("select", "upload")
    if value.is_mapping() and depth < _DEEPEST_ARGUMENT:
        return {f.key: _argument(f, depth + 1, takes_lists=takes_lists) for f in value.pairs()}
    if value.is_list() and depth and (takes_lists or value.key == "at"):
        return [entry.verbatim() for entry in value.entries()]
    return value.verbatim()
