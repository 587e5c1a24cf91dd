"""The checker's copy of the source and the evidence: all that its tools can reach."""

import hashlib
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mihenk.audit.commands import copied_paths
from mihenk.audit.reports import JSON_FILE, REPORT_FILE
from mihenk.audit.rubric import Rubric
from mihenk.browser.evidence import Evidence
from mihenk.config.settings import read_if_present
from mihenk.git.listing import files_under
from mihenk.patterns import PathTest, matcher
from mihenk.secrets import holds_secrets
from mihenk.text import decode

LARGEST_FILE_BYTES = 2**20
MOST_BYTES = 64 * 2**20
MOST_FILES = 20_000
# What would instruct an agent, run a hook for it, change its settings or blind its search.
_FOR_AGENTS = (
    *("claude*.md", "agent.md", "agents*.md", "gemini.md", "qwen.md", "mihenk.md", "mihenk.toml"),
    *(".claude", ".claude.json", ".codex", ".gemini", ".agents", ".continue", ".roo", ".kiro"),
    *(".junie", ".amazonq", ".aider*", ".cursor*", ".windsurf*", ".clinerules", ".goosehints"),
    *(".rules", ".opencode", "opencode.json", ".mcp.json", "mcp.json", "copilot-instructions.md"),
    *("*.instructions.md", "*.prompt.md", "**/.github/agents", "**/.github/skills"),
    *("**/.github/hooks", ".git", ".husky", ".githooks", ".ignore", ".rgignore"),
)
_EVIDENCE = r"(?:facts\.json|(?:before|after|during-\d+)\.png)"
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


class Copy(NamedTuple):
    root: Path
    evidence: tuple[str, ...]
    sources: tuple[str, ...]
    too_large: tuple[str, ...]  # source files that were left out for their size

    def holds(self, name: str) -> bool:
        return name in self.evidence or name in self.sources


def make_copy(root: Path, rubric: Rubric, captures: Sequence[Evidence], folder: Path) -> Copy:
    """Fill `root`. Source keeps its path in the project, and evidence its name in `folder`."""
    frames = [frame.name for capture in captures for frame in capture.frames]
    evidence = (*frames, *(capture.facts for capture in captures))
    for name in evidence:
        shutil.copyfile(folder / name, _place(root, name))
    sources: list[str] = []
    too_large = []
    room = MOST_BYTES
    for name, path in _sources(rubric, captures, folder).items():
        size = path.stat().st_size
        if size > min(room, LARGEST_FILE_BYTES) or len(sources) >= MOST_FILES:
            too_large.append(name)
        elif (content := _masked(path, rubric)) is not None:
            _place(root, name).write_bytes(content)
            sources.append(name)
            room -= size
    return Copy(root, evidence, tuple(sources), tuple(too_large))


def fingerprint(root: Path) -> dict[Path, bytes]:
    """Differs after any change to the tree."""
    return {
        path: hashlib.sha256(path.read_bytes()).digest() if path.is_file() else b""
        for path in root.rglob("*")
    }


def _sources(rubric: Rubric, captures: Sequence[Evidence], folder: Path) -> dict[str, Path]:
    """The real file behind each name that the checker may read, those nearest the rubric first."""
    root = rubric.root.resolve()
    is_wanted = rubric.matcher(rubric.source) if rubric.source else lambda _name: True
    listed = files_under(root)
    is_withheld, is_output = _withheld(rubric, captures), _from_audits(listed, root, folder)
    names = [
        name for name in listed if is_wanted(name) and not (is_withheld(name) or is_output(name))
    ]
    near = f"{rubric.folder.relative_to(rubric.root).as_posix()}/"
    names.sort(key=lambda name: not name.startswith(near))
    # A link is followed only to a file that the checker could read anyway.
    admitted = {root / name for name in names}
    real = {name: Path(os.path.realpath(root / name)) for name in names}
    return {name: path for name, path in real.items() if path in admitted and path.is_file()}


def _withheld(rubric: Rubric, captures: Sequence[Evidence]) -> PathTest:
    is_for_agents = matcher(_FOR_AGENTS)
    is_ignored = matcher((read_if_present(rubric.root / ".mihenkignore") or "").split("\n"))
    copied = [path for entry in rubric.copy for path in copied_paths(rubric, entry, rubric.root)]
    places = tuple(f"{path}/" for path in copied)
    scenarios = "|".join(re.escape(capture.scenario) for capture in captures)
    like_evidence = re.compile(rf"(?i)(?:{scenarios})(?:/{_EVIDENCE}(?:/.*)?)?")
    return lambda name: (
        holds_secrets(name)
        or is_for_agents(name.lower())
        or is_ignored(name)
        or f"{name}/".startswith(places)
        or bool(like_evidence.fullmatch(name))
    )


def _from_audits(names: Sequence[str], root: Path, current: Path) -> PathTest:
    """What audits wrote into the project, which would show the checker an earlier verdict."""
    reports = ((root / name).parent for name in names if os.path.basename(name) == REPORT_FILE)
    folders = {current.resolve(), *(each for each in reports if (each / JSON_FILE).is_file())}
    within = "|".join(re.escape(f"{folder}/") for folder in folders)
    written = re.compile(
        rf"(?:{within})(?:{REPORT_FILE}|{JSON_FILE}|.+/(?:{_EVIDENCE}|film/[^/]+\.jpg))"
    )
    return lambda name: bool(written.fullmatch(f"{root}/{name}"))


def _masked(path: Path, rubric: Rubric) -> bytes | None:
    """None for a binary file other than a picture: it cannot be masked, nor read."""
    # Another checkout's own rubric may differ from the one that is in force.
    is_rubric = path == rubric.folder.resolve() / os.path.basename(rubric.name)
    content = rubric.text.encode() if is_rubric else path.read_bytes()
    if b"\0" in content:
        return content if path.suffix.lower() in _PICTURES else None
    return rubric.mask(decode(content)).encode()


def _place(root: Path, name: str) -> Path:
    path = root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
