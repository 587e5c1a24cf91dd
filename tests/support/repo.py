import subprocess

from tests.support.command import run_mihenk


class Repo:
    """A real git repository. Files are `{path: text or bytes}`; None deletes one."""

    def __init__(self, path):
        self.path = path

    @classmethod
    def create(cls, path, *options):
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "--quiet", *options)
        return repo

    def git(self, *args, check=True):
        done = subprocess.run(
            ["git", *map(str, args)], cwd=self.path, capture_output=True, text=True
        )
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def stage(self, files):
        self.write(files)
        self.git("--literal-pathspecs", "add", "--force", "--", *files)

    def commit(self, files=None, message="A change"):
        if files:
            self.stage(files)
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def mihenk(self, *args, cwd=".", **options):
        return run_mihenk(*args, cwd=self.path / cwd, **options)
