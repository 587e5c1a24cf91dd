"""What the builder is told at the start of a round."""

import json
from pathlib import Path
from typing import NamedTuple

from mihenk import templates
from mihenk.audit.checker_request import MOST_IMAGES, first_of_each_picture
from mihenk.audit.results import Status
from mihenk.loop import trend
from mihenk.loop.context import Context
from mihenk.loop.record import Round
from mihenk.providers.base import Image

_MOST_LISTED = 30


class Brief(NamedTuple):
    system: str
    text: str
    images: tuple[Image, ...]


def brief_for(context: Context, *, goes_on: bool) -> Brief:
    run, last = context.run, context.run.head
    failed = [item for item in last.audit.items if item.status is Status.FAIL]
    folder = context.folder.evidence(last)
    cited = dict.fromkeys(name for item in failed for name in item.evidence)
    evidence = [name for name in cited if (folder / name).is_file()]
    is_a_model = context.roles.builder is not None
    pictures = first_of_each_picture([name for name in evidence if name.endswith(".png")], folder)
    attached = list(dict.fromkeys(pictures.values()))[: MOST_IMAGES * is_a_model]
    text = templates.render(
        __package__,
        "builder-brief.md",
        run=run,
        last=last,
        rubric=context.rubric,
        failed=failed,
        spoilt=trend.blocked_by_a_build(run, last),
        marks={item.id: trend.mark_of(run, last, item) for item in last.audit.items},
        frames={frame.name: frame for capture in last.audit.captures for frame in capture.frames},
        # A model's tools do not reach the evidence; a command can open it.
        paths={} if is_a_model else {name: folder / name for name in evidence},
        attached=attached,
        problems=_problems(last, folder) if failed else {},
        protected=context.protection.files(),
        most_listed=_MOST_LISTED,
        goes_on=goes_on,
    )
    system = templates.render(__package__, "builder-system.md")
    return Brief(system, context.rubric.mask(text), tuple(_image(folder, n) for n in attached))


def _problems(round_: Round, folder: Path) -> dict[str, list[str]]:
    """By scenario, what a developer would see in the browser's console and network panel."""
    problems = {}
    for capture in round_.audit.captures:
        if (folder / capture.facts).is_file():
            facts = json.loads((folder / capture.facts).read_bytes())
            errors = (each["text"] for each in facts["console"] if each["level"] == "error")
            if found := list(dict.fromkeys([*errors, *facts.get("failed_requests", ())])):
                problems[capture.scenario] = found
    return problems


def _image(folder: Path, name: str) -> Image:
    return Image(name, (folder / name).read_bytes())
