"""A copy of the working tree as it is on disk, which can be put back as it was."""

import contextlib
import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from mihenk.checkout import folders, temporary
from mihenk.checkout.checkout import Checkout
from mihenk.checkout.cloning import can_clone
from mihenk.checkout.layout import Kind, Layout
from mihenk.errors import MihenkError
from mihenk.git.listing import files_under
from mihenk.git.trees import FolderTree
from mihenk.patterns import matcher

MAX_FILES = 200_000
# These may depend on a folder beside the project, as `replace x => ../x` does.
_MANIFESTS = (
    *("go.mod", "go.work", "Cargo.toml", "package.json", "tsconfig*.json", "pyproject.toml"),
    *("*requirements*.txt", "pytest.ini", "conftest.py", "Gemfile", "composer.json", "mix.exs"),
)
_UPWARDS = r"(?<![\w./])(?:\.\./)+[\w@-][\w.@/-]*"


class WorkingCopy(Checkout):
    def __init__(self, project: Path, home: Path, layout: Layout) -> None:
        super().__init__(project, home)
        self.temp = home / "tmp"
        self._layout = layout
        self._made: dict[str, str] = {}
        self.mirror.mkdir()

    def reset(self) -> None:
        """Make the copy like the project again, and empty its temporary folder."""
        folders.remove(self.temp)
        self.temp.mkdir()
        found = folders.stamps(self.mirror)
        changed = {self.mirror / name for name, _ in found.items() ^ self._made.items()}
        if self._made and not changed:
            return
        around = {folder for path in changed for folder in path.parents}
        for path, entry in self._layout.entries.items():
            if entry.kind in (Kind.REPOSITORY, Kind.VIRTUALENV) and self.place_of(path) in around:
                changed.add(self.place_of(path))
        # Outermost first: what stood below a folder must not be looked for behind a new link.
        for path in sorted(changed):
            with contextlib.suppress(NotADirectoryError):
                folders.remove(path)
        self.fill(self._layout)
        self._made = folders.stamps(self.mirror)


@contextlib.contextmanager
def working_copy(project: Path, layout: Layout) -> Iterator[WorkingCopy]:
    with temporary.empty_folder(temporary.folder_for_copies(project)) as home:
        copy = WorkingCopy(project, home, layout)
        copy.reset()
        yield copy


def layout_of(
    project: Path, wanted: Sequence[Path] = (), tests: Sequence[str] = (), command: str = ""
) -> Layout:
    """`wanted` is copied at any size. So is, if small, what `tests` or `command` find at `../`."""
    files = files_under(project)
    if len(files) > MAX_FILES:
        raise MihenkError(
            f"{project} holds over {MAX_FILES:,} files, too many to copy",
            "Run mihenk in the project's own folder, and have git ignore generated files.",
        )
    copies = temporary.folder_for_copies(project)
    layout = Layout(project, copies, can_clone=can_clone(project, copies))
    layout.add_project(files, wanted)
    tree, names = FolderTree(project, None), (*filter(matcher(_MANIFESTS), files), *tests)
    for name, text in [("command", command), *((name, tree.read(name) or "") for name in names)]:
        for path in _beside(project, name, text):
            layout.add_if_small(path)
    return layout


def paths_named(entry: str, folder: Path) -> list[Path]:
    """The files and folders that a path or glob names."""
    found = glob.glob(entry, root_dir=folder, recursive=True, include_hidden=True)
    names = [entry] if os.path.lexists(folder / entry) else sorted(found)
    return [Path(os.path.normpath(folder / name)) for name in names]


def _beside(project: Path, file: str, text: str) -> Iterator[Path]:
    """What a file names outside the project, from its own folder or else from the root."""
    for written in re.findall(_UPWARDS, text):
        starts = ((project / file).parent, project)
        paths = (Path(os.path.normpath(start / written)) for start in starts)
        path = next(filter(os.path.lexists, paths), project)
        if not (path.is_relative_to(project) or project.is_relative_to(path)):
            yield path
