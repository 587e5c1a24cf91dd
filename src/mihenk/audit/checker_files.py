"""Which of the source and the evidence the checker's copy holds: all that its tools can reach."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from mihenk.audit.reports import JSON_FILE, REPORT_FILE
from mihenk.audit.rubric import Rubric
from mihenk.browser.evidence import FILE_NAME, Evidence
from mihenk.checkout.readable import ReadableCopy
from mihenk.config.settings import read_if_present
from mihenk.git.listing import files_under
from mihenk.patterns import PathTest, matcher, within
from mihenk.secrets import holds_secrets

# By path: the text to show in place of a file's own, or None to leave the file out.
Replacements = Mapping[str, str | None]

# What would instruct an agent, run a hook for it, change its settings or blind its search.
_FOR_AGENTS = (
    *("claude*.md", "agent.md", "agents*.md", "gemini.md", "qwen.md", "mihenk.md", "mihenk.toml"),
    *(".claude", ".claude.json", ".codex", ".gemini", ".agents", ".continue", ".roo", ".kiro"),
    *(".junie", ".amazonq", ".aider*", ".cursor*", ".windsurf*", ".clinerules", ".goosehints"),
    *(".rules", ".opencode", "opencode.json", ".mcp.json", "mcp.json", "copilot-instructions.md"),
    *("*.instructions.md", "*.prompt.md", "**/.github/agents", "**/.github/skills"),
    *("**/.github/hooks", ".git", ".husky", ".githooks", ".ignore", ".rgignore"),
)


def fill(
    copy: ReadableCopy,
    rubric: Rubric,
    captures: Sequence[Evidence],
    folder: Path,
    replacements: Replacements,
) -> None:
    """Source keeps its path in the project, and evidence its name in `folder`."""
    for name in (name for capture in captures for name in capture.files):
        copy.add_evidence(name, folder / name)
    root = rubric.root.resolve()
    texts = {root / name: text for name, text in replacements.items()}
    # Another checkout's own rubric may differ from the one that is in force.
    texts[rubric.folder.resolve() / os.path.basename(rubric.name)] = rubric.text
    shown = {
        name: texts.get(path, path) for name, path in _sources(rubric, captures, folder).items()
    }
    copy.add_sources({name: each for name, each in shown.items() if each is not None}, rubric.mask)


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
    is_copied = within(rubric.copied())
    scenarios = "|".join(re.escape(capture.scenario) for capture in captures)
    like_evidence = re.compile(rf"(?i)(?:{scenarios})(?:/(?:{FILE_NAME})(?:/.*)?)?")
    return lambda name: (
        holds_secrets(name)
        or is_for_agents(name.lower())
        or is_ignored(name)
        or is_copied(name)
        or bool(like_evidence.fullmatch(name))
    )


def _from_audits(names: Sequence[str], root: Path, current: Path) -> PathTest:
    """What audits wrote into the project, which would show the checker an earlier verdict."""
    reports = ((root / name).parent for name in names if os.path.basename(name) == REPORT_FILE)
    folders = {current.resolve(), *(each for each in reports if (each / JSON_FILE).is_file())}
    within = "|".join(re.escape(f"{folder}/") for folder in folders)
    written = re.compile(
        rf"(?:{within})(?:{REPORT_FILE}|{JSON_FILE}|.+/(?:(?:{FILE_NAME})|film/[^/]+\.jpg))"
    )
    return lambda name: bool(written.fullmatch(f"{root}/{name}"))
