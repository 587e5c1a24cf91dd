"""A run as JSON. Within a schema, fields are only ever added."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mihenk.loop import trend
from mihenk.loop.record import Round, Run
from mihenk.loop.store import RunFolder
from mihenk.output import audit_json, loop_words
from mihenk.output.json import document
from mihenk.output.review_json import finding_fields


def render(run: Run, report: Path) -> str:
    ending, best = run.ending, trend.best(run)
    return document(
        {
            **_heading(run, report),
            "message": ending and ending.message,
            "hint": ending and ending.hint,
            "resets_at": ending and ending.resets_at,
            "best": best and best.commit,
            "sign_offs": [asdict(each) for each in run.sign_offs],
            "start": _round(run, run.start),
            "rounds": [_round(run, round_) for round_ in run.rounds],
        }
    )


def listing(runs: Sequence[tuple[RunFolder, Run]]) -> str:
    listed = [
        {**_heading(run, folder.report), "state": loop_words.state(run, folder)}
        for folder, run in runs
    ]
    return document({"runs": listed})


def _heading(run: Run, report: Path) -> dict[str, Any]:
    is_priced = all(charge.usage.cost_usd is not None for charge in run.charges)
    return {
        "run": run.id,
        "branch": run.branch,
        "report": str(report),
        "stop": run.ending and run.ending.stop,
        "task": run.task,
        "started": run.started,
        "seconds": round(run.seconds, 1),
        "cost_usd": run.billed_usd if is_priced else None,
    }


def _round(run: Run, round_: Round) -> dict[str, Any]:
    tokens = round_.usage._asdict()
    return {
        "number": round_.number,
        "commit": round_.commit,
        **audit_json.fields(round_.audit),
        "verdict": round_.verdict,
        "findings": [finding_fields(each) for each in (*round_.left_out, *round_.findings)],
        "rerun": round_.rerun and asdict(round_.rerun),
        "regressions": trend.regressions(run, round_),
        "finished": loop_words.is_finished(round_),
        "build": round_.build and asdict(round_.build),
        "seconds": round(round_.seconds, 1),
        "cost_usd": tokens.pop("cost_usd"),
        "usage": tokens,
    }
