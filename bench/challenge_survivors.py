"""Checks each survivor without mihenk's runners. A labeller takes it as true that no test fails."""

import re
import subprocess
from pathlib import Path
from typing import Any

from challenge_commits import Project, git

from mihenk.challenge.misnamed import by_content
from mihenk.challenge.planning import plan_for
from mihenk.challenge.sides import read_sides
from mihenk.config.settings import Settings
from mihenk.git.content import Blobs
from mihenk.git.repository import discover
from mihenk.git.revisions import Comparison
from mihenk.review.challenge_findings import shown_edit
from mihenk.review.describe import FileText
from mihenk.review.policy import Policy
from mihenk.review.reading import read_change
from mihenk.rules.rule import Project as Settled

_FAILURE = r"(?m)^\s*(?:FAILED|ERROR|FAIL|--- FAIL:)\s+(.*?)(?: - .*|\s+\(?[\d.]+m?s\)?)?$"


def false_cards(clone: Path, commit: str, project: Project, cards: list[Any]) -> list[str]:
    """The fingerprints of those with whose edit the project's own command has one more failure."""
    cards = [each for each in cards if each["proof"]["edit"]]
    if not cards:
        return []
    known, false = _failures(clone, project), []
    for card, files in zip(cards, _edited(clone, commit, cards), strict=True):
        for path, data in files.items():
            (clone / path).unlink() if data is None else (clone / path).write_bytes(data)
        # Twice, as a test may fail by chance.
        if all(_failures(clone, project) - known for _ in range(2)):
            false.append(card["fingerprint"])
        git(clone, "checkout", "--force", commit)
    return false


def _failures(clone: Path, project: Project) -> set[str]:
    done = subprocess.run(project.command, cwd=clone, capture_output=True, text=True)
    said = re.sub(r"\x1b\[[0-9;]*m", "", done.stdout + done.stderr)
    return {*re.findall(_FAILURE, said), f"exit {done.returncode}"}


def _edited(clone: Path, commit: str, cards: list[Any]) -> list[dict[str, bytes | None]]:
    """A card shortens its edit, so that is looked up in the plan."""
    comparison, settings = Comparison((f"{commit}^",), commit), Settings()
    with Blobs(discover(clone)) as blobs:
        reading = read_change(blobs, comparison, Policy(settings))
        project = Settled(settings, reading.changes[0].after)
        plan = plan_for(reading.files, by_content(reading.files, project.tree, project.is_test))
        sides = read_sides(blobs, comparison)
    texts = {file.path: FileText(file.path, file.new_text) for file in reading.files}
    edits = {
        (hunk.path, edit.line, shown_edit(edit, texts[hunk.path])): edit
        for hunk in plan.hunks
        for edit in hunk.edits
    }
    own = (edits[each["file"], each["line"], each["proof"]["edit"]] for each in cards)
    return [dict(sides.with_edits([edit])) for edit in own]
