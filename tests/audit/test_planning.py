"""Steps and scenario keys are read as written, and a mistake in one names its line."""

from pathlib import Path

import pytest

from mihenk.audit.rubric import parse_rubric
from mihenk.errors import MihenkError


def scenario(keys, top=""):
    text = f"---\nserve: .\nscenarios:\n  go: {{{keys}}}\n{top}\n---\n1. Calm"
    return parse_rubric(text, "rubric.md", Path(), Path()).plan.scenarios[0]


@pytest.mark.parametrize(
    "written",
    [
        "drag: {target: .a, at: [1, 2], to: {target: .b, at: [3, 4]}}",
        "DRAG: {to: {at: [3, 4], target: .b}, at: [1.0, 2], target: .a}",
    ],
)
def test_a_drag_between_points(written):
    (step,) = scenario(f"action: [{written}]").action
    assert (step.target, step.at, step.text, step.drop_at) == (".a", (1, 2), ".b", (3, 4))


def test_a_scenarios_keys_come_before_the_rubrics():
    top = "device: Pixel 7\ncolor_scheme: dark\nmock: {'**/a': offline}"
    read = scenario("viewport: 300x500, color_scheme: light, mock: {'**/b': {status: 404}}", top)
    assert (read.device.sets_viewport, read.color_scheme) == (False, "light")
    assert [mock.pattern for mock in read.mocks] == ["**/b", "**/a"]
    assert scenario("device: Pixel 7", "viewport: 300x500").device.sets_viewport


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("action: [relaod]", "Did you mean reload?"),
        ("action: [reload: 2]", "cannot take"),
        ("action: [click]", "has no value"),
        ("action: [click: {target: a, at: [1]}]", "at: [40, 20]"),
        ("action: [type: Tea]", "cannot take"),
        ("action: [fill: {a: [b]}]", "needs quotes"),
        ("action: [drag: {target: a}]", 'to: "#done"'),
        ("color_scheme: black", "cannot be `black`"),
        ("mock: {a: online}", "cannot read the mock"),
        ("mock: {a: {status: 99}}", "is not a status"),
        ("mock: {a: {json: 1, body: b}}", "cannot go with"),
        ("mock: {a: {json: &loop [*loop]}}", "nests too deeply"),
        ("mock: {'*.{png': offline}", "brace"),
    ],
)
def test_a_mistake(keys, said):
    with pytest.raises(MihenkError, match=r"^rubric\.md:4: ") as raised:
        scenario(keys)
    assert said in str(raised.value)
