import os
import pty
import shlex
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


def at_a_terminal(repo, command, env=None):
    """What a person sees who types this."""
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen:
        attempt(repo, "sh", "-c", f"{command} >{shlex.quote(os.ttyname(theirs))} 2>&1", env=env)
        os.write(theirs, b"\0")
        os.close(theirs)
        return b"".join(iter(lambda: screen.read(1), b"\0")).decode()
