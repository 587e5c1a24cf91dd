"""An audit as one HTML file that needs nothing beside it."""

from pathlib import Path

from mihenk import templates
from mihenk.audit.pipeline import BASE_FOLDER
from mihenk.audit.results import Audit, Base
from mihenk.audit.rubric import Rubric
from mihenk.output import audit_words
from mihenk.output.audit_pictures import Pictures


def render(audit: Audit, rubric: Rubric, folder: Path, base: Base | None = None) -> str:
    """`folder` holds the audit's evidence."""
    return templates.render(
        __package__,
        "audit.html",
        audit=audit,
        title=rubric.mask(rubric.title),
        rubric_name=rubric.name,
        pictures=Pictures(audit, folder, "now"),
        base=base,
        base_pictures=base and Pictures(base.audit, folder / BASE_FOLDER, "base"),
        words=audit_words,
    )
