"""One throwaway copy: the files that it holds for a run, and the runner that stays loaded in it."""

import contextlib
import glob
import os
import re
from pathlib import Path

from mihenk.challenge.model import Files
from mihenk.challenge.server import Server
from mihenk.challenge.suites.suite import Selection, Suite
from mihenk.checkout import folders
from mihenk.checkout.layout import Layout
from mihenk.checkout.temporary import shared_folder
from mihenk.checkout.working_copy import working_copy
from mihenk.runners.environment import environment
from mihenk.runners.model import PLAIN


class Copy:
    def __init__(self, project: Path, layout: Layout) -> None:
        self._stack = contextlib.ExitStack()
        self.space = self._stack.enter_context(working_copy(project, layout))
        self.held: Files = {}
        self.written: set[Path] = set()
        self._server: Server | None = None
        self._served_with: object = None
        self._stamps: dict[str, str] | None = None

    def hold(self, files: Files) -> None:
        """Make it the project with these files, and without what the last run left."""
        space = self.space
        if self._stamps is not None and (
            not set(self.held) <= set(files) or self._stamps != folders.stamps(space.mirror)
        ):
            space.reset()
            self.held, self._stamps = {}, None
        else:
            folders.sweep(space.temp)
        for path, data in files.items():
            if path not in self.held or self.held[path] != data:
                self._write(space.root / path, data)
        self.held, self._stamps = files, self._stamps or folders.stamps(space.mirror)

    @property
    def keeps_nothing(self) -> bool:
        return bool(self._server and self._server.keeps_nothing)

    def server_for(self, suite: Suite, selection: Selection) -> Server | None:
        """It is started again if it would miss something, such as other settings."""
        folder = self.space.home / "server"
        if (launch := suite.server(selection, self.space, folder)) is None:
            return None
        settings = (file for file in self.written if re.fullmatch(suite.settings, file.name))
        needed = launch, {file: file.is_file() and file.read_bytes() for file in settings}
        if self._served_with != needed:
            self.stop_server()
        if self._server is None:
            self._server = Server(launch, environment(self.space, PLAIN, launch.env), folder)
            self._served_with = needed
        return self._server

    def forget_modules(self, suite: Suite) -> None:
        """A run of all tests is the last word on an edit, so no old module may take part."""
        if suite.keeps_modules and not self.keeps_nothing:
            self.stop_server()

    def stop_server(self) -> None:
        if self._server:
            self._server.close()
        self._server = None

    def close(self) -> None:
        with self._stack:
            self.stop_server()

    def _write(self, file: Path, data: bytes | None) -> None:
        if not file.parent.resolve().is_relative_to(self.space.home):
            return  # among the installed packages, which are the user's own
        # One that is left as it is keeps its place in the compilers' caches. One that is put back
        # must be newer than its last build.
        if file not in self.written and data and file.is_file() and file.read_bytes() == data:
            return
        self.written.add(file)
        is_program = os.access(file, os.X_OK) or (data or b"").startswith(b"#!")
        with contextlib.suppress(NotADirectoryError):
            folders.remove(file)
        # Python takes a file of the same size, written in the same second, to be unchanged.
        cache = Path(shared_folder(), "python", *file.parent.parts[1:])
        for compiled in cache.glob(f"{glob.escape(file.stem)}.*.pyc"):
            compiled.unlink()
        if data is not None:
            for folder in filter(Path.is_file, file.parents):
                folder.unlink()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
            file.chmod(0o755 if is_program else 0o644)
        name = file.relative_to(self.space.mirror).as_posix()
        if data is not None and self._stamps and folders.is_file(self._stamps.get(name)):
            self._stamps[name] = folders.stamp(file.lstat())
        else:
            self._stamps = None
