import os
import subprocess

from tests.support.command import MIHENK


def attempt(repo, *command, env=None, stdin=""):
    """Run a command with mihenk on PATH. Gives its exit code and all that it said."""
    path = {"PATH": os.pathsep.join([os.path.dirname(MIHENK), os.environ["PATH"]])}
    done = subprocess.run(
        command,
        cwd=repo.path,
        env=os.environ | path | (env or {}),
        input=stdin,
        capture_output=True,
        text=True,
    )
    return done.returncode, done.stdout + done.stderr
