"""What a person changed or vouched for during a run, which its verdict rests on."""

from difflib import unified_diff
from itertools import pairwise
from typing import NamedTuple

from mihenk.loop.record import EDITS, START, Round, Run, SignOff
from mihenk.output.loop_diffs import Line, lines_of
from mihenk.text import count, split_lines


class RubricChange(NamedTuple):
    path: str
    first_round: Round | None  # None if it was changed again before it had judged anything
    lines: list[Line]


def rubric_changes(run: Run) -> list[RubricChange]:
    changes = []
    for place, (old, new) in enumerate(pairwise(run.rubrics), 1):
        hunks = list(unified_diff(split_lines(old.text), split_lines(new.text), lineterm=""))[2:]
        first = next((round_ for round_ in run.history if round_.rubric == place), None)
        changes.append(RubricChange(new.path, first, list(lines_of(hunks))))
    return changes


def signed(sign_off: SignOff) -> str:
    """Such as `item 3`."""
    named = {EDITS: "the edits to files that judge the work", START: "a start that already passes"}
    return named.get(sign_off.item, f"item {sign_off.item}")


def sentences(run: Run) -> list[str]:
    changes = len(run.rubrics) - 1
    often = "" if changes == 1 else f" {count(changes, 'time')}"
    said = [f"The rubric was changed{often} during the run, with `--accept-rubric`."]
    return [
        *(said if changes else ()),
        *(
            f"{each.person} signed off {signed(each)} on {each.commit[:7]}."
            for each in run.sign_offs
        ),
    ]
