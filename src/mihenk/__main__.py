"""Starts mihenk so that it imports nothing from the project that it is run in."""

import os
import sys


def main() -> int:
    if given := os.environ.get("PYTHONPATH"):
        unsafe = _in_project(given.split(os.pathsep)) - {os.path.dirname(os.path.dirname(__file__))}
        sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) not in unsafe]

    from mihenk.cli.main import main as run

    return run()


def _in_project(entries: list[str]) -> set[str]:
    """An empty or relative entry starts at the current folder, and so is always among them."""
    root = here = os.getcwd()
    while root != "/" and not os.path.exists(f"{root}/.git"):
        root = os.path.dirname(root)
    inside = f"{here if root == '/' else root}/"
    return {os.path.abspath(e) for e in entries if e[:1] != "/" or f"{e}/".startswith(inside)}


if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # the current folder, from `python -m`
    sys.exit(main())
