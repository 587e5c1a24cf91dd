"""`policy-changed`: the change loosens the standard that it is judged by."""

import re
from collections.abc import Iterator
from contextlib import suppress

from mihenk.changes import Change, FileChange
from mihenk.config.settings import BASELINE_FILE, IGNORE_FILES, REPO_FILE, Layer, Settings, parse
from mihenk.errors import MihenkError
from mihenk.findings import SEVERITIES
from mihenk.patterns import matcher
from mihenk.rules.catalog import RULES, severity_of
from mihenk.rules.rule import Hit
from mihenk.rules.weakened.comparison import Comparison
from mihenk.rules.weakened.places import added_line, removal
from mihenk.text import one_line, shorten, split_lines

RULE = "policy-changed"

_LOUDEST_FIRST = (*SEVERITIES, None)
_STRICTEST_GATE_FIRST = (*reversed(SEVERITIES), "none")
_RUBRIC_KEYS = {"scenarios", "gates", "protect", "serve", "network_delay"}
# Pages of a site have some of these too, but then they also have a title or a layout.
_SHARED_KEYS = {"start", "url", "prepare", "copy", "viewport", "login", "source", "version"}


def check(comparison: Comparison) -> Iterator[Hit]:
    for file in comparison.policy_files:
        names = (file.path, file.old_path)
        # A file that does not parse stops every review, so it loosens nothing.
        with suppress(MihenkError):
            if REPO_FILE in names:
                yield from _settings(file)
            elif BASELINE_FILE in names:
                yield from _baseline(file)
            elif any(name in IGNORE_FILES for name in names):
                yield from _ignores(file, comparison.change)
            else:
                yield from _rubric(file)


def _sides(file: FileChange, name: str) -> tuple[str | None, str | None]:
    """The texts that were and are in force; under any other name a file is not."""
    return (
        file.old_text if file.old_path == name else None,
        file.new_text if file.path == name else None,
    )


def _settings(file: FileChange) -> Iterator[Hit]:
    old_text, new_text = _sides(file, REPO_FILE)
    was = {}
    with suppress(MihenkError):
        was = parse(old_text, REPO_FILE)
    now = parse(new_text, REPO_FILE)
    for key, detail in _loosened(was, now):
        needles = (detail, key.rpartition(".")[2], *key.split(".")[1:-1])
        is_written = key in now and (not detail or detail in now[key])
        if is_written and file.added:
            table = f"[{key.rpartition('.')[0]}"
            start = (new_text or "").count("\n", 0, max((new_text or "").find(table), 0)) + 1
            line = added_line(file, start, *needles)
            hit = Hit(RULE, file.path, line, line)
        else:
            hit = removal(RULE, file, 1, *needles)
        setting = shorten(one_line(f"{key} {detail}"), 80)
        yield hit._replace(scope=setting, description="setting", values={"setting": setting})


def _loosened(was: dict[str, object], now: dict[str, object]) -> Iterator[tuple[str, str]]:
    """Each looser key, with the path pattern at fault where there is one."""
    old, new = (Settings(Layer(REPO_FILE, values)) for values in (was, now))
    strictness = {
        "review.flaky": int,
        "review.fail_on": lambda level: -_STRICTEST_GATE_FIRST.index(level),
        "review.on_model_error": lambda answer: answer == "error",
        "rules.over-mock.max_mocks": lambda most: -most,
    }
    for key, rank in strictness.items():
        if rank(new[key]) < rank(old[key]):
            yield key, ""
    for pattern in _newly_matched(new["review.test_paths"], old["review.test_paths"]):
        yield "review.test_paths", pattern
    # `review.flaky` has had its own finding.
    old, new = (side.override(REPO_FILE, {"review.flaky": True}) for side in (old, new))
    for rule in RULES:
        if _is_lower(rule, _sample("*"), old, new):
            yield f"rules.{rule}.severity", ""
            continue
        key = f"rules.{rule}.paths"
        for pattern in {**old[key], **new[key]}:
            if _is_lower(rule, _sample(pattern), old, new):
                yield key, pattern


def _is_lower(rule: str, path: str, old: Settings, new: Settings) -> bool:
    was, now = (_LOUDEST_FIRST.index(severity_of(rule, path, side)) for side in (old, new))
    return now > was


def _sample(pattern: str) -> str:
    """A path that the pattern matches, and that a narrower pattern would not."""
    path = pattern.strip().removeprefix("!").removeprefix("/")
    path = re.sub(r"\[[!^][^\]]*\]|\?", "¤", path)
    path = re.sub(r"\[(.)[^\]]*\]", r"\1", path)
    return re.sub(r"\*+|(?<=/)$", "¤¤", path).replace("\\", "")


def _newly_matched(was: list[str], now: list[str]) -> list[str]:
    """The patterns, of either list, for which `now` matches a path that `was` does not."""
    if was == now:
        return []
    matched, matches = matcher(was), matcher(now)
    unchanged = set(was) & set(now)
    # Where a pattern stands matters only to those that take paths back.
    suspects = [p for p in dict.fromkeys(now + was) if p not in unchanged or p.startswith("!")]
    if len(suspects) * len(now + was) > 100_000:  # too many to try each against all
        return [p for p in now if p not in unchanged] + [p for p in suspects if p[0] == "!"]
    return [p for p in suspects if matches(_sample(p)) and not matched(_sample(p))]


def _ignores(file: FileChange, change: Change) -> Iterator[Hit]:
    def in_force(side: int) -> list[str]:
        tree = (change.before, change.after)[side]
        texts = (
            _sides(file, name)[side] if name in (file.path, file.old_path) else tree.read(name)
            for name in IGNORE_FILES
        )
        lines = split_lines(next((text for text in texts if text is not None), ""))
        return [line.strip() for line in lines if line.strip() and not line.startswith("#")]

    if patterns := _newly_matched(in_force(0), in_force(1)):
        setting = shorten(one_line(", ".join(patterns)), 80)
        line = added_line(file, 1, patterns[0])
        is_written = patterns[0] in (file.new_text or "") and file.added
        hit = (
            Hit(RULE, file.path, line, line) if is_written else removal(RULE, file, 1, patterns[0])
        )
        yield hit._replace(scope=setting, description="ignore", values={"setting": setting})


def _baseline(file: FileChange) -> Iterator[Hit]:
    was, now = map(_fingerprints, _sides(file, BASELINE_FILE))
    if added := sorted(now - was):
        line = added_line(file, 1, added[0])
        scope, values = " ".join(added), {"count": f"{len(added):,}"}
        yield Hit(RULE, file.path, line, line, scope, "baseline", values=values)


def _fingerprints(text: str | None) -> set[str]:
    import json

    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return {str(entry["fingerprint"]) for entry in json.loads(text or "")["findings"]}
    return set()


def _rubric(file: FileChange) -> Iterator[Hit]:
    if not file.old_text or not _is_rubric(file.old_path, file.old_text):
        return
    old, new = split_lines(file.old_text), split_lines(file.new_text or "")
    for hunk in file.hunks:
        was = [old[number - 1].rstrip() for number in hunk.old if old[number - 1].strip()]
        now = [new[number - 1].rstrip() for number in hunk.new if new[number - 1].strip()]
        if was != now:
            line = file.nearest_line(hunk.old.start) if not now else hunk.new.start
            end, removed = (hunk.new[-1], None) if now else (line, "\n".join(was))
            yield Hit(RULE, file.path, line, end, "", "rubric", "rubric", removed=removed)


def _is_rubric(path: str, text: str) -> bool:
    if "rubric" in path.rpartition("/")[2].lower():
        return True
    if text.lstrip().startswith("---"):
        front_matter = text.lstrip()[3:].partition("\n---")[0]
        keys = set(re.findall(r"(?m)^(\w+):", front_matter))
        if keys & _RUBRIC_KEYS or (keys <= _SHARED_KEYS and keys & {"start", "url"}):
            return True
    if "`check:" not in text:
        return False
    # A page about rubrics shows its marks in code blocks, tables and running text.
    prose = "".join(re.split(r"(?m)^ *(?:```|~~~).*", text)[::2])
    return bool(
        re.search(r"(?m)^ *(\d+[.)]|[-*+]) .*(\n +)?`check: *[a-z-]+[^`\n]*`\s*(`|$)", prose)
    )
