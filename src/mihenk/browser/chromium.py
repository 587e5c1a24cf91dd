"""Finding a Chrome or Chromium to drive, without starting one."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from mihenk import extras
from mihenk.errors import MihenkError

_PROGRAMS = (
    "google-chrome-stable",
    "google-chrome",
    "chromium",
    "chromium-browser",
    "chrome",
    "/opt/google/chrome/chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_IN_PLAYWRIGHTS_FOLDER = (
    "chromium-*/chrome-linux*/chrome",
    "chromium-*/chrome-mac*/*.app/Contents/MacOS/*",
)


def require_extra() -> None:
    """Raise unless the libraries of the `audit` extra are installed."""
    extras.require("audit", "auditing a page")


def find_browser(setting: str | None = None) -> Path:
    """The program that `audit.browser` names, else an installed one, else Playwright's own."""
    if setting:
        if found := shutil.which(os.path.expanduser(setting)):
            return Path(found)
        raise MihenkError(
            f"audit.browser is {setting}, which is not a program",
            "Run: mihenk config set audit.browser PATH",
        )
    if found := next(filter(None, map(shutil.which, _PROGRAMS)), None):
        return Path(found)
    folder = playwrights_folder()
    if own := [path for pattern in _IN_PLAYWRIGHTS_FOLDER for path in folder.glob(pattern)]:
        return max(own, key=lambda path: path.stat().st_mtime)
    command = shlex.join([sys.executable, "-m", "playwright", "install", "--with-deps", "chromium"])
    raise MihenkError("found no Chrome or Chromium", f"Run: {command}")


def playwrights_folder() -> Path:
    if chosen := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        return Path(chosen)
    if sys.platform == "darwin":
        return Path.home() / "Library/Caches/ms-playwright"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ms-playwright"
