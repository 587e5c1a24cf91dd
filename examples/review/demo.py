"""Review a staged change in a new repository: `before/` is committed, and `after/` staged."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
IDENTITY = ("-c", "user.name=Demo", "-c", "user.email=demo@example.invalid")


def main() -> int:
    with tempfile.TemporaryDirectory() as repo:

        def git(*args: str) -> None:
            subprocess.run(["git", *IDENTITY, *args], cwd=repo, check=True)

        git("init", "--quiet")
        shutil.copytree(HERE / "before", repo, dirs_exist_ok=True)
        git("add", ".")
        git("commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message", "Add up an order")
        shutil.copytree(HERE / "after", repo, dirs_exist_ok=True)
        git("add", ".")
        print("$ mihenk", flush=True)
        return subprocess.run([sys.executable, "-m", "mihenk", "--no-model"], cwd=repo).returncode


if __name__ == "__main__":
    sys.exit(main())
