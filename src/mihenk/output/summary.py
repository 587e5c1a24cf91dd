"""A summary of a change, for the terminal, as Markdown and as JSON."""

from mihenk.output import markup
from mihenk.output.json import document
from mihenk.output.labels import Labels
from mihenk.output.masking import masks_arguments
from mihenk.output.review_json import meta_fields
from mihenk.output.style import Style
from mihenk.review.summary import Summary
from mihenk.secrets import mask
from mihenk.text import one_line


@masks_arguments
def as_text(summary: Summary, style: Style) -> str:
    def bullet(change: str) -> str:
        return "- " + "\n  ".join(style.wrap(change, 2))

    areas = [
        "\n".join([style.paint(name, "bold"), *map(bullet, changes)])
        for name, changes in _areas(summary)
    ]
    gaps = [style.paint("\n".join(style.wrap(gap)), "yellow") for gap in _gaps(summary)]
    return "\n\n".join(["\n".join(style.wrap(summary.digest.overview)), *areas, *gaps]) + "\n"


@masks_arguments
def as_markdown(summary: Summary, _style: Style) -> str:
    areas = [
        "\n".join([f"### {markup.text(name)}\n", *(f"- {markup.prose(c)}" for c in changes)])
        for name, changes in _areas(summary)
    ]
    gaps = [f"**{markup.text(gap)}**" for gap in _gaps(summary)]
    return "\n\n".join([markup.prose(summary.digest.overview), *areas, *gaps]) + "\n"


def as_json(summary: Summary, _style: Style) -> str:
    meta = meta_fields(summary.model, summary.lang, summary.skipped)
    meta["complete"] = not summary.unread
    return document({**summary.digest.fields(), "meta": meta})


def _areas(summary: Summary) -> list[tuple[str, list[str]]]:
    """`masked` leaves the keys of a mapping alone, and here a model wrote them."""
    return [(mask(name), changes) for name, changes in summary.digest.areas.items()]


def _gaps(summary: Summary) -> list[str]:
    labels, files = Labels(summary.lang), [one_line(skip.file) for skip in summary.unread]
    return [f"{labels('not summarised', labels.some(files))}."] if files else []
