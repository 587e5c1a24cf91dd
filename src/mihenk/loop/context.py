"""What the steps of one run share."""

from collections.abc import Callable
from functools import cached_property

from mihenk.audit.rubric import Rubric, parse_rubric
from mihenk.config.keys import KEYS
from mihenk.config.settings import Layer, Settings, load
from mihenk.git.repository import Repository
from mihenk.loop.protection import Protection
from mihenk.loop.record import Run
from mihenk.loop.roles import Roles
from mihenk.loop.store import RunFolder
from mihenk.loop.worktree import Worktree
from mihenk.review.policy import Policy, policy_at

Say = Callable[[str], None]


class Context:
    def __init__(
        self, repo: Repository, folder: RunFolder, run: Run, progress: Say, notice: Say
    ) -> None:
        self.repo, self.folder, self.run, self.notice = repo, folder, run, notice
        self.roles = Roles.of(run.options)
        self.worktree = Worktree(repo, run)
        self._progress = progress

    def save(self) -> None:
        self.folder.save(self.run)

    def progress(self, message: str) -> None:
        self._progress(f"{self.run.current.name}: {message}")

    @cached_property
    def rubric(self) -> Rubric:
        """The pinned one, whatever the worktree holds."""
        pinned, root = self.run.rubrics[-1], self.repo.root
        rubric = parse_rubric(pinned.text, pinned.path, (root / pinned.path).parent, root)
        return rubric.moved_to(self.worktree.checkout)

    @cached_property
    def settings(self) -> Settings:
        pinned = {name: value for name, value in self.run.settings.items() if name in KEYS}
        return Settings(Layer("the start of the run", pinned), *load().layers)

    @cached_property
    def policy(self) -> Policy:
        return policy_at(self.repo, self.run.start.commit)._replace(settings=self.settings)

    @cached_property
    def protection(self) -> Protection:
        return Protection(self.repo, self.run.start.commit, self.rubric, self.run.rubrics[-1].path)
