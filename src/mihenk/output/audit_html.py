"""An audit as one HTML file that needs nothing beside it."""

from datetime import datetime
from pathlib import Path

from mihenk import templates
from mihenk.audit.reports import BASE_FOLDER
from mihenk.audit.results import Audit, Base, Status
from mihenk.audit.rubric import Rubric
from mihenk.browser.evidence import Evidence
from mihenk.output import audit_words, code_spans
from mihenk.output.audit_pictures import Pictures
from mihenk.output.masking import masks_arguments


def render(audit: Audit, rubric: Rubric, folder: Path, base: Base | None = None) -> str:
    """`folder` holds the audit's evidence."""
    return _page(audit, rubric.mask(rubric.title), rubric.name, folder, base)


@masks_arguments
def _page(audit: Audit, title: str, rubric_name: str, folder: Path, base: Base | None) -> str:
    return templates.render(
        __package__,
        "audit.html",
        audit=audit,
        title=title,
        rubric_name=rubric_name,
        made=datetime.now().astimezone(),
        featured=_featured(audit),
        pictures=Pictures(audit, folder, "now"),
        base=base,
        base_pictures=base and Pictures(base.audit, folder / BASE_FOLDER, "base"),
        words=audit_words,
        code_spans=code_spans,
    )


def _featured(audit: Audit) -> Evidence | None:
    """The scenario to put beside the verdict: one that shows a fault, and a film before a still."""
    faults = {name for item in audit.items if item.status is Status.FAIL for name in item.evidence}

    def interest(capture: Evidence) -> tuple[bool, bool]:
        is_faulty = bool(capture.fault) or any(frame.name in faults for frame in capture.frames)
        return is_faulty, len(capture.film) > 1

    return max((each for each in audit.captures if each.frames), key=interest, default=None)
