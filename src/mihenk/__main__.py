"""Starts mihenk so that it imports nothing from the project that it is run in."""

import atexit
import os
import sys


def main() -> int:
    if given := os.environ.get("PYTHONPATH"):
        unsafe = _in_project(given.split(os.pathsep)) - {os.path.dirname(os.path.dirname(__file__))}
        sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) not in unsafe]

    if sys.platform == "win32":  # which would otherwise run a git.exe of the project's
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"

    # Taking the interpreter apart would add a twentieth to a commit's review. This runs last.
    codes: list[int] = []
    atexit.register(lambda: codes and os._exit(codes[0]))

    from mihenk.cli.main import main as run

    codes.append(run())
    return codes[0]


def _in_project(entries: list[str]) -> set[str]:
    """An empty or relative entry starts at the current folder, and so is always among them."""
    root = here = os.getcwd()
    while not os.path.exists(f"{root}/.git"):
        if root == (root := os.path.dirname(root)):
            root = here
            break
    inside = os.path.normcase(f"{root}/")

    def is_unsafe(entry: str) -> bool:
        return not os.path.isabs(entry) or os.path.normcase(f"{entry}/").startswith(inside)

    return set(map(os.path.abspath, filter(is_unsafe, entries)))


if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # the current folder, from `python -m`
    sys.exit(main())
