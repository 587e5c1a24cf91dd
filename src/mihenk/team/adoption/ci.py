"""The CI job, for the host that a repository is on."""

import re
from pathlib import Path

from mihenk.config.settings import read_if_present
from mihenk.git import remotes
from mihenk.git.repository import Repository
from mihenk.rules.policy_changed.own_gates import uses_in
from mihenk.team.adoption.parts import Done, add_to_yaml, create, parsed, rendered
from mihenk.team.adoption.source import Source

HOSTS = ("github", "gitlab")
_WORKFLOW, _PIPELINE = ".github/workflows/mihenk.yml", ".gitlab-ci.yml"
_NO_SOURCE = (
    "This copy of mihenk does not know where it came from. Set the CI variable MIHENK_SOURCE to "
    "what pip should install, such as git+https://HOST/OWNER/mihenk: until then the job fails. "
)


def host_of(repo: Repository) -> str | None:
    """A server of one's own may have any name, and then the project's files tell."""
    for _name, address in sorted(remotes.addresses(repo), key=lambda each: each[0] != "origin"):
        server = re.match(r"(?:[\w+]+://)?(?:[^/@]*@)?([^/:]*)", address.lower())
        if server and (found := [host for host in HOSTS if host in server[1]]):
            return found[0]
    if (repo.root / _PIPELINE).exists():
        return "gitlab"
    return "github" if (repo.root / ".github").is_dir() else None


def add_job(root: Path, host: str, source: Source | None) -> Done:
    listed = root.glob(".github/workflows/*.y*ml") if host == "github" else [root / _PIPELINE]
    for name in sorted(file.relative_to(root).as_posix() for file in listed):
        if uses_in(name, read_if_present(root / name)):
            return Done(f"kept {name}, which already runs mihenk")
    advice = "" if source else _NO_SOURCE
    if host == "gitlab":
        return _add_gitlab_job(root, source, f'{advice}Turn on "Pipelines must succeed".')
    advice += "Make `mihenk` a required check, or a pull request could just delete the workflow."
    return create(root, _WORKFLOW, rendered("github.yml", source=source), advice)


def _add_gitlab_job(root: Path, source: Source | None, advice: str) -> Done:
    text = read_if_present(root / _PIPELINE)
    pipeline = parsed(text or "", _PIPELINE)
    stages = pipeline.get("stages") if isinstance(pipeline, dict) else None
    job = rendered(
        "gitlab.yml",
        source=source,
        stage=stages[0] if isinstance(stages, list) and stages and "test" not in stages else "test",
        # A first job for merge requests would make a pipeline of its own, and that alone would
        # decide whether they can be merged.
        on_branches=text is not None and "merge_request" not in text.lower(),
    )
    if text is None:
        return create(root, _PIPELINE, job, advice)

    def with_job(old: dict[str, object]) -> object:
        return None if "mihenk" in old else old | parsed(job, _PIPELINE)

    return add_to_yaml(root, _PIPELINE, lambda old: f"{old}\n{job}", with_job, advice)
