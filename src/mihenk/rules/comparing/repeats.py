"""One edit that is made in many places is one thing to decide on, so it closes a gate once."""

from collections.abc import Callable, Hashable

from mihenk.config.settings import Settings
from mihenk.rules.comparing.multisets import grouped
from mihenk.rules.rule import Hit

# In no more files than this, the same small edit may have been made for different reasons.
_FEW_FILES = 3


def lower_repeats(
    hits: list[Hit], edit_of: Callable[[Hit], Hashable], settings: Settings
) -> list[Hit]:
    """`edit_of` gives what repeats have in common, or nothing for a hit that stands alone."""
    if settings["review.strict_losses"]:
        return hits
    firm = (hit for hit in hits if edit_of(hit) and not (hit.exemption or hit.at_most))
    again: set[int] = set()
    for alike in grouped(firm, edit_of).values():
        in_files = grouped(alike, lambda hit: hit.path).values()
        for group in in_files if len(in_files) <= _FEW_FILES else [alike]:
            again.update(map(id, group[1:]))
    return [hit._replace(at_most="low") if id(hit) in again else hit for hit in hits]
