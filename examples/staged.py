"""Run mihenk on a staged change in a new repository: `before/` is committed, and `after/` staged.

python examples/staged.py review|challenge
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# For each example, the command as it is shown, and what keeps it from asking a model or failing.
COMMANDS = {"review": ("mihenk", "--no-model"), "challenge": ("mihenk challenge", "--fail-on=none")}
IDENTITY = ("-c", "user.name=Demo", "-c", "user.email=demo@example.invalid")


def main(name: str) -> int:
    example, (command, option) = Path(__file__).parent / name, COMMANDS[name]
    with tempfile.TemporaryDirectory() as repo:

        def git(*args: str) -> None:
            subprocess.run(["git", *IDENTITY, *args], cwd=repo, check=True)

        git("init", "--quiet")
        shutil.copytree(example / "before", repo, dirs_exist_ok=True)
        git("add", ".")
        git("commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message", "Start")
        shutil.copytree(example / "after", repo, dirs_exist_ok=True)
        git("add", ".")
        print(f"$ {command}", flush=True)
        return subprocess.run([sys.executable, "-m", *command.split(), option], cwd=repo).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if sys.argv[1:] and sys.argv[1] in COMMANDS else __doc__)
