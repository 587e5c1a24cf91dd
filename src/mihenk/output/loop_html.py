"""A run as one HTML file that needs nothing beside it."""

from dataclasses import replace
from datetime import datetime

from mihenk import templates
from mihenk.audit.results import Audit
from mihenk.loop import trend
from mihenk.loop.record import Round, Run
from mihenk.loop.store import RunFolder
from mihenk.output import audit_words, code_spans, loop_decisions, loop_diffs, loop_words
from mihenk.output.audit_pictures import Pictures
from mihenk.output.masking import masks_arguments


@masks_arguments
def render(run: Run, folder: RunFolder) -> str:
    rounds = loop_words.judged(run)
    audits = {round_.label: _with_evidence_at_hand(round_, folder) for round_ in rounds}
    return templates.render(
        __package__,
        "loop.html",
        run=run,
        rounds=rounds,
        audits=audits,
        pictures={
            r.label: Pictures(audits[r.label], folder.evidence(r), f"round-{r.label}")
            for r in rounds
        },
        change=loop_diffs.of_whole_change(run, folder) if run.rounds else None,
        round_diffs={r.label: loop_diffs.of_round(run, r, folder) for r in rounds if r.build},
        regressions={round_.label: trend.regressions(run, round_) for round_ in rounds},
        best=trend.best(run),
        local_time=lambda seconds: datetime.fromtimestamp(seconds).astimezone(),
        words=loop_words,
        audit_words=audit_words,
        code_spans=code_spans,
        decisions=loop_decisions,
        diffs=loop_diffs,
    )


def _with_evidence_at_hand(round_: Round, folder: RunFolder) -> Audit:
    """Evidence is large, and a person may have removed it."""
    kept = (c for c in round_.audit.captures if (folder.evidence(round_) / c.facts).is_file())
    return replace(round_.audit, captures=tuple(kept))
