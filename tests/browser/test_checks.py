"""Each check on pages whose answers are known. One capture serves them all."""

import asyncio
import json
from pathlib import Path

import pytest

from mihenk.browser.capture import capture
from mihenk.browser.check_syntax import parse_check
from mihenk.browser.driving.real_time_tab import Tab
from mihenk.browser.plan import Plan, Scenario, Site, Step, Viewport

FADE, BLANK, LOADING = "crossfade #grid", "never-blank .poster", "visible-during #loading"
SHAPE, SHIFT, TOP, QUIET = (
    "aspect-ratio 2:3 .poster",
    "no-layout-shift",
    "scroll-reset",
    "no-console-errors",
)
EXPECTED = {
    "fade": dict.fromkeys((FADE, BLANK, LOADING, SHAPE, SHIFT, TOP, QUIET), "pass")
    | {"crossfade #none": "fail", "never-blank #none": "fail", "visible-during #none": "fail"}
    | {"aspect-ratio 1:1 .poster": "fail", "aspect-ratio 1:1 #none": "fail"},
    "brief": {FADE: "fail"},
    "cut": {FADE: "fail", BLANK: "pass"},
    "cards": {FADE: "fail", BLANK: "fail", LOADING: "pass"},
    "flash": {FADE: "fail", BLANK: "fail"},
    "dip": {FADE: "fail", BLANK: "fail"},
    "scripted": {FADE: "pass"},
    "transition": {FADE: "pass", BLANK: "pass"},
    "zoom": {FADE: "pass", SHAPE: "pass", SHIFT: "pass"},
    "behind": {LOADING: "fail"},
    "careless": dict.fromkeys((SHAPE, SHIFT, TOP, QUIET), "fail"),
}
SCROLL, CLICK = Step("scroll", "300", "here"), Step("click", "button", "here")


def scenario(name, checks=(), way=None, setup=(SCROLL,), action=(CLICK,)):
    parsed = tuple(parse_check(text, "here") for text in checks)
    address = f"/gallery.html?{way or name}"
    return Scenario(name, "here", address, setup, action, Viewport(480, 320), checks=parsed)


@pytest.fixture(scope="module")
def captured(tmp_path_factory):
    idle = (Step("click", "#idle", "here"),)
    scenarios = (
        *(scenario(name, checks) for name, checks in EXPECTED.items()),
        scenario("from the top", [TOP], "cut", setup=()),
        scenario("idle", EXPECTED["careless"] | {FADE: ""}, "cut", action=idle),
        scenario("still", [SHAPE, QUIET, FADE], "cut", action=()),
        scenario("no checks", way="fade"),
        scenario("empty", way="dip"),
        scenario("slow", ["fps 2", "fps 30"]),
    )
    folder = tmp_path_factory.mktemp("evidence")
    plan = Plan(Site(Path(__file__).parent, "here", serve="."), scenarios)
    with pytest.MonkeyPatch.context() as patch:
        # As on a busy machine, the click arrives late where frames are counted in real time.
        patch.setattr(Tab, "before_input", lambda _: asyncio.sleep(1))
        return folder, {each.scenario: each for each in capture(plan, folder)}


def outcomes(evidence):
    return [each.outcome.value for each in evidence.measurements]


def test_the_checks(captured):
    folder, found = captured
    for name, expected in EXPECTED.items():
        measured = {each.check.text: each for each in found[name].measurements}
        said = {text: each.outcome.value for text, each in measured.items()}
        assert said == expected, (name, [each.reason for each in measured.values()])
        assert all((folder / file).is_file() for m in measured.values() for file in m.evidence)
    assert "160 ms" in found["fade"].measurements[0].reason

    assert set(outcomes(found["idle"])) == {"fail"}, "a dead control fails its scenario"

    # What the rubric's author must change is blocked, and says what it lacks.
    assert outcomes(found["still"]) == ["pass", "pass", "blocked"]
    assert outcomes(found["from the top"]) == ["blocked"]
    assert "scroll: 1200" in found["from the top"].measurements[0].reason

    # A machine too busy to draw an empty page at that rate cannot blame the page.
    assert outcomes(found["slow"])[1] in ("fail", "blocked")
    assert "frames a second" in found["slow"].measurements[0].reason

    # With no selector to help, the key frames hold the loader, the blend and the emptiest moment.
    times = {frame.why: frame.time_ms for frame in found["no checks"].frames}
    assert any(0 < time < 400 for why, time in times.items() if "wait" in why)
    assert any(440 < time < 540 for why, time in times.items() if "peak" in why)
    assert any(100 < f.time_ms < 170 for f in found["empty"].frames if "emptiest" in f.why)
    facts = json.loads((folder / found["careless"].facts).read_text())
    assert "missing is not defined" in facts["console"][0]["text"]
