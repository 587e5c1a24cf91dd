"""A copy of a project: where each of the user's paths is in it, and putting them there."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from mihenk.checkout import folders, packages, temporary
from mihenk.checkout.cloning import can_clone, copy_file
from mihenk.checkout.layout import Entry, Kind, Layout
from mihenk.git import checkouts
from mihenk.git.repository import GitError, Repository, discover
from mihenk.process import own_program

_MIHENK = Path(__file__).parents[1]


class Checkout:
    """The copy of `project` is at `root`. That, and whatever else it needs, is inside `home`."""

    def __init__(self, project: Path, home: Path, root: Path | None = None) -> None:
        self.project, self.home = project, home
        # Under its whole path, so that `../library` can be beside it.
        self.mirror = home / "copy"
        self.root = root or _below(self.mirror, project)
        self.packages = home / "packages"  # views of installed ones that `root` does not hold
        self._left_out: set[Path] = set()

    @property
    def left_out_names(self) -> tuple[str, ...]:
        return tuple(sorted(os.path.relpath(path, self.project) for path in self._left_out))

    @cached_property
    def redirection(self) -> packages.Redirection:
        # Packages are often installed once, from any of the worktrees, and used in all.
        worktrees = list(map(str, checkouts.worktrees_of(self.project)))
        builder = [*own_program("mihenk.checkout.extensions"), str(self.home / "builds")]
        return packages.Redirection(worktrees, str(self.root), builder)

    def place_of(self, path: Path) -> Path:
        if path.is_relative_to(self.project):
            return self.root / path.relative_to(self.project)
        return _below(self.mirror, path)

    def to_copy(self, text: str) -> str:
        """A command or a variable's value, with each path into the project leading to the copy."""
        within = rf"(?<![\w.-]){re.escape(str(self.project))}(?![\w.-])[^\s:;,'\"`&|<>()]*"
        return re.sub(
            within, lambda path: str(self.path_to_copy(Path(path[0]))) + _slash(path[0]), text
        )

    def from_copy(self, text: str) -> str:
        return text.replace(str(self.root), str(self.project))

    def path_to_copy(self, path: Path) -> Path:
        """What stands for a path of the user's: in the copy, or among its installed packages."""
        if path.is_relative_to(self.home):
            return path
        is_own = path.is_relative_to(self.project)
        for folder in reversed((path, *path.parents)):
            if is_own and self.project.is_relative_to(folder):
                continue
            if packages.is_conda_environment(folder):
                return path
            part = path.relative_to(folder).parts[:1]
            in_virtualenv = (
                packages.is_virtualenv(folder) and set(part) <= packages.VIRTUALENV_PARTS
            )
            if in_virtualenv and path.is_relative_to(_MIHENK):
                return path  # what mihenk has a runner load, which no view of packages holds
            if in_virtualenv or (is_own and packages.is_node_modules(folder)):
                return self._view_of(folder) / path.relative_to(folder)
        return self.place_of(path) if is_own else path

    def user_base(self) -> Path:
        """In the place of `~/.local`. Its `bin` redirects the project's programs on PATH."""
        base = self.packages / "user"
        if not base.exists():
            packages.layer_user_base(base, self.redirection)
            (base / "bin").mkdir()
            for name, target in packages.programs_linked_to(self.project).items():
                (base / "bin" / name).symlink_to(self.place_of(target))
        return base

    def new_layout(self) -> Layout:
        return Layout(self.project, self.home.parent, can_clone=self._can_clone)

    def fill(self, layout: Layout) -> None:
        """Make each entry of the layout that is not there."""
        self._left_out |= layout.left_out
        for path, entry in layout.entries.items():
            if not os.path.lexists(place := self.place_of(path)):
                self._make(path, entry, place)

    def bring(self, path: Path) -> None:
        """Copy one of the user's files or folders, at any size, over whatever is in its place."""
        layout = self.new_layout()
        layout.add(path)
        folders.remove(self.place_of(path))
        self.fill(layout)

    def check_out(self, repo: Repository, commit: str, branch: str | None = None) -> None:
        """Write a commit into `root`, which must hold none of its files."""
        layout = self.new_layout()
        for link in filter(Path.is_symlink, checkouts.check_out(repo, self.root, commit, branch)):
            path = self.project / link.relative_to(self.root)
            layout.entries[path] = layout.add_link(path, os.readlink(link))
            link.unlink()
        self.fill(layout)

    def replace_links_to_project(self, names: Iterable[str]) -> None:
        """For links that a command has made, as `ln -s` to the user's `node_modules` does."""
        for place in (self.root / name for name in names):
            target = Path(os.path.realpath(place)) if place.is_symlink() else self.home
            if not target.is_relative_to(self.project) or target.is_relative_to(self.home):
                continue
            place.unlink()
            layout = self.new_layout()
            layout.add_if_small(target)
            if (own := self.place_of(target)) != place:
                place.symlink_to(own)
            if not os.path.lexists(own):
                self.fill(layout)

    @cached_property
    def _can_clone(self) -> bool:
        return can_clone(self.project, self.home)

    def _view_of(self, installed: Path) -> Path:
        own = self.place_of(installed)
        is_there = packages.is_virtualenv(own) or packages.is_node_modules(own)
        if installed.is_relative_to(self.project) and is_there:
            return own
        view = _below(self.packages, installed)
        if not view.exists():
            layout = self.new_layout()
            layout.share(installed)
            for path, entry in layout.entries.items():
                is_inside = path.is_relative_to(installed)
                place = _below(self.packages, path) if is_inside else self.place_of(path)
                if not os.path.lexists(place):
                    self._make(path, entry, place)
        return view

    def _make(self, path: Path, entry: Entry, place: Path) -> None:
        place.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileNotFoundError):  # the user has removed it meanwhile
            match entry.kind:
                case Kind.FILE:
                    copy_file(path, place)
                case Kind.VARIABLES:
                    text = self.to_copy(os.fsdecode(path.read_bytes()))
                    place.write_bytes(os.fsencode(text))
                    shutil.copystat(path, place)
                case Kind.FOLDER:
                    place.mkdir()
                case Kind.LINK:
                    place.symlink_to(entry.target)
                case Kind.REDIRECTED_LINK:
                    place.symlink_to(self.place_of(Path(entry.target)))
                case Kind.VIRTUALENV:
                    packages.layer_virtualenv(path, place, self.redirection)
                case Kind.REPOSITORY:
                    _copy_repository(path.parent, place.parent)


@contextlib.contextmanager
def of_commit(repo: Repository, commit: str) -> Iterator[Checkout]:
    """A temporary checkout, with nothing that git ignores."""
    with temporary.empty_folder(temporary.folder_for_copies(repo.root)) as home:
        checkout = Checkout(repo.root, home)
        checkout.check_out(repo, commit)
        yield checkout


def _copy_repository(folder: Path, place: Path) -> None:
    try:
        repo = discover(folder)
    except GitError:
        return  # such as a worktree whose repository is gone, or one that another user owns
    if repo.root == folder.resolve():
        checkouts.copy_repository(repo, place)


def _below(folder: Path, path: Path) -> Path:
    return folder / path.relative_to(path.anchor)


def _slash(path: str) -> str:
    return "/" if path.endswith("/") else ""
