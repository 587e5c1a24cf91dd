"""The keys of a rubric that say how to reach its page, and what to record there."""

import re
from dataclasses import replace
from pathlib import Path

from mihenk.audit.front_matter import Value
from mihenk.browser.plan import (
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
_SCENARIO_KEYS = ("open", "setup", "action", "viewport", "network_delay")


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
    if size := fields.get("viewport"):
        scenario = replace(scenario, viewport=parse_viewport(size.text(), size.where))
    if delay := fields.get("network_delay"):
        delay_ms = parse_network_delay(delay.text(), delay.where)
        scenario = replace(scenario, network_delay_ms=delay_ms)
    return scenario


def _steps(value: Value | None) -> tuple[Step, ...]:
    steps: list[Step] = []
    for entry in value.entries() if value else ():
        for step in entry._replace(key="a step").pairs():
            steps += parse_steps(step.key.lower(), _argument(step), step.where)
            if len(steps) > MOST_STEPS:
                raise step.error(f"more than {MOST_STEPS} steps", "Use fewer, or more scenarios.")
    return tuple(steps)


def _argument(step: Value) -> str | dict[str, str]:
    if step.is_mapping():
        return {field.key: field.verbatim() for field in step.pairs()}
    return step.verbatim()
