"""Where an audit's evidence and report are kept."""

import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from mihenk.git.repository import Repository
from mihenk.storage import cache_folder

REPORT_FILE = "report.html"
JSON_FILE = "audit.json"
KEPT = 20


def new_folder(repo: Repository | None) -> Path:
    """An empty folder among the latest audits. Older ones are removed."""
    audits = (repo.data_dir if repo else cache_folder()) / "audits"
    audits.mkdir(parents=True, exist_ok=True)
    for old in sorted(audits.iterdir(), reverse=True)[KEPT - 1 :]:
        shutil.rmtree(old, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=f"{datetime.now(UTC):%Y%m%d-%H%M%S.%f}-", dir=audits))


def chosen_folder(path: Path) -> Path:
    """The user's own folder. Git ignores one that is made here, so no later checker reads it."""
    if not path.is_dir():
        path.mkdir(parents=True)
        (path / ".gitignore").write_text("*\n")
    for stale in (REPORT_FILE, JSON_FILE):  # must not pass for the result of an audit that fails
        (path / stale).unlink(missing_ok=True)
    return path.resolve()
