"""The environment of a run, which carries its conditions to the code in `inject/`."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from mihenk.checkout.environment import environment_in
from mihenk.checkout.temporary import shared_folder
from mihenk.checkout.working_copy import WorkingCopy
from mihenk.runners.model import Conditions

INJECTED = Path(__file__).parent / "inject"


def environment(
    space: WorkingCopy, conditions: Conditions, own: Mapping[str, str]
) -> dict[str, str]:
    """The user's environment with the conditions. What the project sets itself, `own`, stands."""
    env = environment_in(space, own, preload=[INJECTED / "mihenk_prove_stress.py"])
    # With a cache folder of its own and no leave to fill it, Python would compile all on each run.
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    env |= {
        "TMPDIR": str(space.temp),
        "PYTHONPYCACHEPREFIX": str(shared_folder() / "python"),
        "_MIHENK_PROVE": json.dumps(_request(space, conditions)),
    }
    if conditions.seed is not None and "PYTHONHASHSEED" not in own:
        env["PYTHONHASHSEED"] = str(conditions.seed)
    if conditions.timezone and "TZ" not in own:
        env["TZ"] = conditions.timezone
    preload = json.dumps(str(INJECTED / "preload.cjs"), ensure_ascii=False)
    env["NODE_OPTIONS"] = f"--require {preload} {env.get('NODE_OPTIONS', '')}".strip()
    return env


def process_list(space: WorkingCopy) -> Path:
    """Each process that the injected code reaches adds a line to this file."""
    return space.home / "processes"


def _request(space: WorkingCopy, conditions: Conditions) -> dict[str, object]:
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
        "switch": conditions.switch,
        "root": str(space.root),
        "processes": str(process_list(space)),
    }
