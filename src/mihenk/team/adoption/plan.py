"""The parts that a repository needs, in order. None overwrites anything, so each can run twice."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mihenk.config.settings import BASELINE_FILE, GUIDANCE_FILES, REPO_FILE
from mihenk.git.content import Blobs
from mihenk.git.repository import Repository
from mihenk.git.trees import LinkedTree
from mihenk.review import baseline
from mihenk.review.first_baseline import fingerprints_in
from mihenk.review.options import Options
from mihenk.review.policy import policy_in_folder
from mihenk.review.scan import Target, scan
from mihenk.team import program
from mihenk.team.adoption import ci, hooks
from mihenk.team.adoption.parts import Done, Part, create, kept, rendered
from mihenk.team.adoption.source import Source
from mihenk.team.agents import settings
from mihenk.team.agents.protocols import AGENTS
from mihenk.text import count


class Choice(NamedTuple):
    baseline: bool
    hooks: bool
    agents: Sequence[str]
    host: str | None
    source: Source | None


def agents_in(root: Path) -> list[str]:
    return [name for name, a in AGENTS.items() if any((root / sign).exists() for sign in a.signs)]


def parts_for(repo: Repository, choice: Choice, progress: Callable[[str], None]) -> Iterator[Part]:
    root = repo.root
    # A new MIHENK.md would take the place of guidance that is read under its other name.
    guidance = next((n for n in GUIDANCE_FILES if os.path.lexists(root / n)), GUIDANCE_FILES[0])
    yield Part(REPO_FILE, partial(create, root, REPO_FILE, rendered(REPO_FILE)))
    yield Part(guidance, partial(create, root, guidance, rendered(GUIDANCE_FILES[0])))
    if choice.baseline:
        yield Part(BASELINE_FILE, partial(_first_baseline, repo, progress))
    if choice.hooks:
        yield from hooks.parts_for(repo, choice.source)
    for name in choice.agents:
        yield Part(AGENTS[name].file, partial(_agent_hooks, root, name))
    if choice.host:
        yield Part(
            f"a job for {choice.host}", partial(ci.add_job, root, choice.host, choice.source)
        )


def _first_baseline(repo: Repository, progress: Callable[[str], None]) -> Done:
    """Work that is not committed yet is still to be reviewed, so its findings stay out."""
    if os.path.lexists(repo.root / BASELINE_FILE):
        return kept(BASELINE_FILE)
    policy = policy_in_folder(repo.root)
    found = scan(Target(repo.root, repo, (".",)), policy, Options(progress=progress)).findings
    if head := repo.resolve("HEAD"):
        with Blobs(repo) as blobs:
            old = fingerprints_in(LinkedTree(head, blobs), {f.file for f in found}, policy.settings)
        found = tuple(finding for finding in found if finding.fingerprint in old)
    baseline.update(repo.root, found, outdated=lambda _entry: False)
    advice = "`mihenk scan --no-baseline` shows the known findings." if found else ""
    if secrets := sum(finding.rule == "secret" for finding in found):
        advice += f" They include {count(secrets, 'possible secret')}: revoke any that is real."
    said = f"wrote {BASELINE_FILE}, with {count(len(found), 'known finding')}"
    return Done(said, BASELINE_FILE, advice=advice)


def _agent_hooks(root: Path, name: str) -> Done:
    agent = AGENTS[name]
    if settings.installed_in(root, name):
        return Done(f"kept {agent.file}, which already runs mihenk")
    settings.install(root, name, with_model=False)
    undo = f"mihenk install-hook --agent {name} --uninstall"
    advice = agent.advice if program.is_on_path() else program.NOT_ON_PATH
    return Done(f"added hooks for {agent.title} to {agent.file}", agent.file, undo, advice)
