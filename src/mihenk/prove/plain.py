"""The runner's own command for a failure, which needs no mihenk. It is run before it is given."""

import re
import shlex
import time
from pathlib import Path

from mihenk import process
from mihenk.prove.model import Cause
from mihenk.prove.trials import Trials
from mihenk.runners.base import Launch
from mihenk.runners.environment import environment
from mihenk.runners.model import PLAIN
from mihenk.runners.names import WILDCARD

# A test that draws random numbers may fail by luck, where the hash seed seems to decide.
_SEED_CHECKS = 8


def plain_command(trials: Trials, cause: Cause) -> str | None:
    """From the project's root. No runner has an option for load, the clock or random seeds."""
    conditions = cause.conditions
    if not cause.is_confirmed or cause.kind in ("load", "rerun") or conditions.clock:
        return None
    if cause.kind != "seed":
        conditions = conditions._replace(seed=None)
    launch = trials.runner.plain(trials.test, conditions)
    if launch is None or (cause.kind == "seed" and "PYTHONHASHSEED" not in launch.env):
        return None
    if conditions.timezone:
        launch = launch._replace(env={"TZ": conditions.timezone, **launch.env})
    checks = _SEED_CHECKS if cause.kind == "seed" else 1
    if not all(_fails(trials, launch, cause.tries) for _ in range(checks)):
        return None
    variables = [f"{name}={shlex.quote(value)}" for name, value in launch.env.items()]
    command = "; ".join([" ".join([*variables, shlex.join(launch.command)])] * cause.tries)
    if launch.cwd == Path():
        return command
    then = "&&" if cause.tries == 1 else "|| exit;"
    return f"(cd {shlex.quote(f'./{launch.cwd}')} {then} {command})"


def _fails(trials: Trials, launch: Launch, times: int) -> bool:
    """Whether its last run fails, and names the test, in a fresh copy."""
    space, (program, *arguments) = trials.space, launch.command
    trials.reset()
    if Path(program).is_absolute():
        program = str(space.path_to_copy(Path(program)))
    elif "/" in program:
        program = str(space.root / launch.cwd / program)
    env = environment(space, PLAIN, {**launch.env, **trials.runner.variables()})
    if not (Path(program).exists() or process.find_program(program)):
        return False
    for _ in range(times):
        left = max(0, trials.deadline - time.monotonic())
        command, cwd = [program, *arguments], space.root / launch.cwd
        done = process.run(command, cwd=cwd, env=env, timeout=left, merge_output=True)
    name = trials.runner.lasting_id(trials.test.id)
    title = max(re.split(r"::| > ", name)[-1].split(WILDCARD), key=len)
    return bool(done.code) and title in done.stdout
