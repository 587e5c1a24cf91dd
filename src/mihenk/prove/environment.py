"""The environment of a run, which carries its conditions to the code in `inject/`."""

import json
import os
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from mihenk import process
from mihenk.prove.model import Conditions
from mihenk.prove.workspace import Workspace, shared_folder

INJECTED = Path(__file__).parent / "inject"


def environment(space: Workspace, conditions: Conditions, own: Mapping[str, str]) -> dict[str, str]:
    """The user's environment with the conditions. What the project sets itself, `own`, stands."""
    env = process.project_environment()
    # With a cache folder of its own and no leave to fill it, Python would compile all on each run.
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    env |= {
        "TMPDIR": str(space.temp),
        "GIT_OPTIONAL_LOCKS": "0",  # a linked worktree's copy shares its index
        "PYTHONPYCACHEPREFIX": str(shared_folder() / "python"),
        "_MIHENK_PROVE": json.dumps(_request(space, conditions)),
    }
    if conditions.seed is not None:
        env["PYTHONHASHSEED"] = str(conditions.seed)
    if conditions.timezone:
        env["TZ"] = conditions.timezone
    env |= own
    preload = json.dumps(str(INJECTED / "preload.cjs"), ensure_ascii=False)
    env["NODE_OPTIONS"] = f"--require {preload} {env.get('NODE_OPTIONS', '')}".strip()
    env["PYTHONPATH"] = os.pathsep.join(filter(None, (str(INJECTED), env.get("PYTHONPATH"))))
    return env


def process_list(space: Workspace) -> Path:
    """Each process that the injected code reaches adds a line to this file."""
    return space.scratch / "processes"


def _request(space: Workspace, conditions: Conditions) -> dict[str, object]:
    microseconds = None
    if clock := conditions.clock:
        moment = (
            clock.replace(tzinfo=ZoneInfo(conditions.timezone)) if conditions.timezone else clock
        )
        since_epoch = moment.astimezone(UTC) - datetime.fromtimestamp(0, UTC)
        microseconds = since_epoch // timedelta(microseconds=1)
    return {
        "seed": conditions.seed,
        "clock": microseconds,
        "project": str(space.project),
        "root": str(space.root),
        "processes": str(process_list(space)),
    }
