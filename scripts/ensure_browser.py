"""Make sure that there is a Chrome or Chromium for `mihenk audit`: `make setup` runs this.

One that is installed will do. Otherwise this installs Playwright's own or, when that cannot be
had, the system's package.
"""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator

from mihenk import process
from mihenk.browser.chromium import find_browser
from mihenk.errors import MihenkError

PLAYWRIGHT = [sys.executable, "-m", "playwright"]
PACKAGE_COMMANDS = {
    "apt-get": ["apt-get update", "apt-get install --yes --no-install-recommends chromium"],
    "dnf": ["dnf install --assumeyes chromium"],
    "zypper": ["zypper --non-interactive install chromium"],
    "pacman": ["pacman --sync --noconfirm --needed chromium"],
    "apk": ["apk add chromium"],
    "brew": ["brew install --cask google-chrome"],
}
# Playwright tries each of its mirrors several times, and by default waits 30 s for each.
CONNECT_MS = "3000"
DOWNLOAD_SECONDS = 600


def working_browser() -> str | None:
    """Its path. Playwright's download cannot start without some of the system's libraries."""
    try:
        path = str(find_browser(os.environ.get("MIHENK_AUDIT_BROWSER")))
    except MihenkError:
        return None
    return path if process.run([path, "--version"], timeout=60).code == 0 else None


def as_root(command: list[str]) -> list[str]:
    if os.geteuid() == 0 or command[0] == "brew" or not shutil.which("sudo"):
        return command
    return ["sudo", *command] if sys.stdin.isatty() else ["sudo", "--non-interactive", *command]


def run(command: list[str]) -> None:
    print(shlex.join(command), flush=True)
    subprocess.run(command, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"}, check=False)


def download() -> bool:
    print("Downloading Playwright's Chromium", flush=True)
    done = process.run(
        [*PLAYWRIGHT, "install", "--no-shell", "chromium"],
        env={"PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT": CONNECT_MS, **os.environ},
        timeout=DOWNLOAD_SECONDS,
    )
    if done.code != 0:
        print("The download failed", flush=True)
    return done.code == 0


def remedies() -> Iterator[list[str]]:
    """The commands to try, for as long as no browser works."""
    if download():
        yield as_root([*PLAYWRIGHT, "install-deps", "chromium"])
    if manager := next(filter(shutil.which, PACKAGE_COMMANDS), None):
        yield from (as_root(command.split()) for command in PACKAGE_COMMANDS[manager])


def main() -> int:
    if not working_browser():
        for command in remedies():
            if working_browser():
                break
            run(command)
    if path := working_browser():
        print(f"Browser: {path}")
        return 0
    print(
        "Found no Chrome or Chromium that starts, and could not install one. "
        "Install either, or name it in MIHENK_AUDIT_BROWSER.",
        file=sys.stderr,
    )
    return 1


if __name__ == "__main__":
    sys.exit(main())
