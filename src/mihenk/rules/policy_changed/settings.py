"""Settings in the repository's file that a change loosens."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import dropwhile
from typing import Any

from mihenk.changes import FileChange
from mihenk.config.settings import REPO_FILE, Layer, Settings, parse
from mihenk.errors import MihenkError
from mihenk.findings import SEVERITIES
from mihenk.rules.catalog import RULES, severity_of
from mihenk.rules.comparing.places import added_line, removal, texts_under
from mihenk.rules.policy_changed.patterns import newly_matched, samples_of
from mihenk.rules.rule import Hit
from mihenk.text import one_line, shorten

_LOUDEST_FIRST = (*SEVERITIES, None)
_STRICTEST_GATE_FIRST = (*reversed(SEVERITIES), "none")
_MAX_PATTERNS = 200


def _cap(most: float | None) -> float:
    return float("inf") if most is None else most


# For each setting with an order: a number that grows as it gets looser.
LOOSENESS: dict[str, Callable[[Any], float]] = {
    "review.flaky": lambda is_on: not is_on,
    "review.strict_losses": lambda is_on: not is_on,
    "review.fail_on": _STRICTEST_GATE_FIRST.index,
    "review.min_severity": _STRICTEST_GATE_FIRST.index,
    "review.on_model_error": lambda answer: answer != "error",
    "rules.over-mock.max_mocks": _cap,
}


def loosened_settings(file: FileChange, in_force: Settings) -> Iterator[Hit]:
    old_text, new_text = texts_under(REPO_FILE, file)
    was: dict[str, Any] = {}
    with suppress(MihenkError):
        was = parse(old_text, REPO_FILE)
    now = parse(new_text, REPO_FILE)
    # The file also overrides the user's own, which may be stricter than the defaults.
    users = list(dropwhile(lambda layer: layer.origin != REPO_FILE, in_force.layers))[1:]
    for key, pattern in dict.fromkeys([*_looser(was, now, []), *_looser(was, now, users)]):
        is_written = key in now and (not pattern or pattern in now[key])
        setting = shorten(one_line(f"{key} {pattern}"), 80)
        hit = _place(file, key, pattern, is_written=is_written)
        yield hit._replace(scope=setting, description="setting", values={"setting": setting})


def _place(file: FileChange, key: str, pattern: str, *, is_written: bool) -> Hit:
    table, _, name = key.rpartition(".")
    needles = (pattern, name, *table.split(".")[1:])
    if not is_written or not file.added:
        return removal("policy-changed", file, 1, *needles)
    text = file.new_text or ""
    line = added_line(file, text.count("\n", 0, max(text.find(f"[{table}"), 0)) + 1, *needles)
    return Hit("policy-changed", file.path, line, line)


def _looser(
    was: Mapping[str, Any], now: Mapping[str, Any], beneath: Sequence[Layer]
) -> Iterator[tuple[str, str]]:
    """Each looser key, with the path pattern at fault where there is one."""
    old, new = (Settings(Layer(REPO_FILE, values), *beneath) for values in (was, now))
    for key, looseness in LOOSENESS.items():
        if looseness(new[key]) > looseness(old[key]):
            yield key, ""
    for pattern in newly_matched(new["review.test_paths"], old["review.test_paths"]):
        yield "review.test_paths", pattern
    # `review.flaky` has had its own finding.
    old, new = (side.override(REPO_FILE, {"review.flaky": True}) for side in (old, new))
    for rule in RULES:
        yield from _lower_severities(rule, old, new)


def _lower_severities(rule: str, old: Settings, new: Settings) -> Iterator[tuple[str, str]]:
    def is_lower(path: str) -> bool:
        was, now = (_LOUDEST_FIRST.index(severity_of(rule, path, side)) for side in (old, new))
        return now > was

    key = f"rules.{rule}.paths"
    patterns = {**old[key], **new[key]}
    if old[f"rules.{rule}.severity"] != new[f"rules.{rule}.severity"] and is_lower("¤/¤"):
        yield f"rules.{rule}.severity", ""
    elif list(old[key].items()) == list(new[key].items()):
        return
    elif len(patterns) > _MAX_PATTERNS:  # too many to try each against all
        yield key, ""
    else:
        yield from ((key, each) for each in patterns if any(map(is_lower, samples_of(each))))
