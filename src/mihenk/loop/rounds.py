"""The loop: build, commit, judge, and again. The record is written after every step."""

import time
from collections.abc import Callable

from mihenk.errors import MihenkError
from mihenk.loop import building, endings, judging
from mihenk.loop.context import Context
from mihenk.loop.record import Ending, Round, Step, Stop, StoppedError

_STEPS: dict[Step, Callable[[Context, Round], Step]] = {
    Step.BUILD: building.build,
    Step.COMMIT: building.commit,
    Step.GATES: judging.run_gates,
    Step.CAPTURE: judging.capture,
    Step.CHECK: judging.ask_checker,
}
_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 2, 900


def run_to_its_end(context: Context, on_judged: Callable[[Round], None]) -> Ending:
    run, waits = context.run, 0
    while True:
        run.ending = None
        context.save()
        run.ending = ending = _run_until_stopped(context, on_judged)
        context.save()
        if ending.stop is not Stop.PAUSED or not run.options.wait:
            return ending
        _wait(context, ending, waits)
        waits += 1


def _run_until_stopped(context: Context, on_judged: Callable[[Round], None]) -> Ending:
    run = context.run
    try:
        # The release that stored this round may not have looked.
        if run.current is not run.start and run.current.step in (Step.CHECK, Step.DONE):
            judging.look_for_cheats(context, run.current)
        while True:
            round_ = run.current
            if round_.step is not Step.DONE:
                if _take_step(context, round_) is Step.DONE:
                    on_judged(round_)
            elif ending := endings.after_a_round(run):
                return ending
            else:
                run.history.append(Round(round_.number + 1, len(run.rubrics) - 1, Step.BUILD))
    except StoppedError as stopped:
        return stopped.ending
    except MihenkError as error:
        return Ending(
            Stop.ERROR, context.rubric.mask(error.message), context.rubric.mask(error.hint)
        )


def _take_step(context: Context, round_: Round) -> Step:
    began = time.monotonic()
    try:
        round_.step = _STEPS[round_.step](context, round_)
        judging.apply_sign_offs(context.run, round_)
        return round_.step
    finally:
        round_.seconds += time.monotonic() - began
        context.save()


def _wait(context: Context, pause: Ending, earlier_waits: int) -> None:
    """Until the limit lifts or, where nobody says when that is, twice as long as last time."""
    backoff = min(_FIRST_WAIT_SECONDS * 2**earlier_waits, _LONGEST_WAIT_SECONDS)
    until = max(pause.resets_at or 0, time.time() + backoff)
    context.notice(f"{pause.message} Waiting until {endings.clock_time(until)}.")
    while (left := until - time.time()) > 0:
        time.sleep(min(left, 60))  # in parts, as a laptop may sleep meanwhile
