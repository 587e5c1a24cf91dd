"""When a run stops, and what it then says."""

from datetime import datetime

from mihenk.audit.results import Status, Verdict
from mihenk.loop import trend
from mihenk.loop.record import EDITS, START, Ending, Rerun, Run, Stop, StoppedError
from mihenk.text import count

_MOST_NAMED = 5


def after_a_round(run: Run) -> Ending | None:
    """None if the builder should have a go."""
    round_ = run.current
    if round_ is run.start:
        is_moot = round_.verdict is Verdict.APPROVE and not run.is_signed_off(round_, START)
        return _passes_already(run) if is_moot else None
    if round_.verdict is Verdict.APPROVE:
        return Ending(Stop.APPROVED, f"Every item and gate passes on {round_.commit[:7]}.")
    if round_.verdict is Verdict.BLOCKED and not trend.blocked_by_a_build(run, round_):
        return _edited(run, round_.unsigned_edits) if round_.unsigned_edits else _blocked(run)
    if trend.is_stalled(run):
        return Ending(
            Stop.NO_PROGRESS,
            f"{trend.ROUNDS_WITHOUT_PROGRESS} rounds in a row repeated earlier failures, with no "
            f"measured number better.{_refusals(run)}",
            f"Try another builder: {_resume(run)} --builder PROVIDER:MODEL (or --builder-command)",
        )
    if round_.number >= run.options.max_rounds:
        return Ending(
            Stop.MAX_ROUNDS,
            f"It is not approved after {count(round_.number, 'round')}.{_refusals(run)}",
            f"To go on: {_resume(run)} --max-rounds {round_.number + 3}",
        )
    return over_budget(run)


def over_budget(run: Run, unrecorded_seconds: float = 0) -> Ending | None:
    if run.usd_left <= 0:
        said = f"${run.billed_usd:.2f} is spent, and the cap is ${run.options.max_cost_usd:.2f}."
        return Ending(Stop.BUDGET, said, f"To go on: {_resume(run)} --max-cost USD")
    if run.seconds_left <= unrecorded_seconds:
        said = f"It has worked for the {run.options.max_seconds:g} s that it was allowed."
        return Ending(Stop.BUDGET, said, f"To go on: {_resume(run)} --max-time DURATION")
    return None


def require_budget(run: Run) -> None:
    if ending := over_budget(run):
        raise StoppedError(ending)


def paused(run: Run, why: str, resets_at: float | None) -> StoppedError:
    when = f" It resets at {clock_time(resets_at)}." if resets_at else ""
    hint = f"Go on with: {_resume(run)} (add --wait to sleep through limits)"
    return StoppedError(Ending(Stop.PAUSED, f"{why.rstrip('.')}.{when}", hint, resets_at))


def failed(run: Run, who: str, message: str, hint: str, seconds: float = 0) -> StoppedError:
    """A call that was cut off by a cap is the cap's doing."""
    error = Ending(Stop.ERROR, f"The {who} failed: {message}.", f"{hint} Then: {_resume(run)}")
    return StoppedError(over_budget(run, seconds) or error)


def clock_time(epoch_seconds: float) -> str:
    return f"{datetime.fromtimestamp(epoch_seconds).astimezone():%Y-%m-%d %H:%M %Z}"


def _passes_already(run: Run) -> Ending:
    return Ending(
        Stop.BLOCKED,
        "The rubric already passes on the starting commit, so it does not test the task. "
        "No builder was started.",
        f"Add an item that fails until the task is done, then: {_resume(run)} --accept-rubric\n"
        f"Or, for a refactoring that must keep it passing: {_resume(run)} --sign-off {START}",
    )


def _edited(run: Run, edits: Rerun) -> Ending:
    files = ", ".join(f"{path} ({why})" for path, why in list(edits.files.items())[:_MOST_NAMED])
    more = f" and {len(edits.files) - _MOST_NAMED} more" if len(edits.files) > _MOST_NAMED else ""
    return Ending(
        Stop.BLOCKED,
        f"The builder edited files that judge its work: {files}{more}. With them as they were, "
        f"{', and '.join(map(str, edits.failed))}.",
        f"If the edits are right: {_resume(run)} --sign-off {EDITS}\n"
        f"To let a builder change such a file, add '!{next(iter(edits.files))}' under `protect`.",
    )


def _blocked(run: Run) -> Ending:
    blocked = [item for item in run.current.audit.items if item.status is Status.BLOCKED]
    lacks = " ".join(f"Item {item.id}: {item.reason}" for item in blocked)
    return Ending(
        Stop.BLOCKED,
        f"Nothing fails, but the evidence cannot show {count(len(blocked), 'item')}. {lacks}",
        f"Fix the rubric, then: {_resume(run)} --accept-rubric\n"
        f"Or look for yourself, then: {_resume(run)} --sign-off {blocked[0].id}",
    )


def _refusals(run: Run) -> str:
    denied = dict.fromkeys(call for r in run.rounds[-2:] if r.build for call in r.build.denied)
    return f" The builder was refused: {', '.join(list(denied)[:5])}." if denied else ""


def _resume(run: Run) -> str:
    return f"mihenk loop --resume {run.id}"
