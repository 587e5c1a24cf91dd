"""Record many small scenarios in one browser, and keep the recordings themselves."""

import pytest

from mihenk.audit.rubric import parse_rubric
from mihenk.browser import scenarios
from mihenk.browser.capture import capture

HEAD = "<!doctype html><meta charset=utf-8><link rel=icon href=data:,>"


def recordings(folder, files, written, check="no-console-errors", top="viewport: 400x300"):
    """`written` has each scenario's keys by its name. The first stands on line 5."""
    for name, text in files.items():
        (folder / name).write_text(HEAD * name.endswith(".html") + text)
    lines = "".join(f"  {name}: {{{keys}}}\n" for name, keys in written.items())
    text = f"---\nserve: .\n{top}\nscenarios:\n{lines}---\n1. It works. `check: {check}`"
    plan = parse_rubric(text, "rubric.md", folder, folder).plan
    found = {}

    def keep(recording, *_):
        found[recording.scenario.name] = recording

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scenarios, "write_evidence", keep)
        capture(plan, folder / "evidence")
    return found


def said(recording):
    """What the page reported of itself with `console.warn`."""
    assert not recording.fault, recording.fault
    return [message.text for message in recording.messages]
