"""What a CI file says around its commands: when a job starts, where it runs and what fails it."""

from collections.abc import Iterator, Sequence

from mihenk.syntax.tooling.entries import PREREQUISITES, Entry, Keys
from mihenk.syntax.tooling.options import Effect, Option, meanings
from mihenk.syntax.tooling.tools import tools

_FILTERS: dict[str, Effect] = {"paths": "picks-changes", "paths-ignore": "drops-changes"}


def job_options(entries: Sequence[Entry]) -> dict[Keys, list[Option]]:
    """By the keys of what they hold for."""
    around: dict[Keys, list[Option]] = {}
    for keys, option in (*_matrices(entries), *_filters(entries)):
        around.setdefault(keys, []).append(option)
    known = meanings(tools()["ci"].job)
    names = {meaning.name for meaning in known}
    for keys, written, line in entries:
        keys = keys[:-1] if keys[-2:] in (("retry", "max"), ("stages", "0")) else keys
        for meaning in known if keys and keys[-1] in names else ():
            if meaning.name == keys[-1] and (value := meaning.value_of(written)) is not None:
                option = Option(meaning.effect, meaning.name, value, line)
                around.setdefault(keys[:-1], []).append(option)
    return around


def triggers_in(entries: Sequence[Entry]) -> Iterator[Option]:
    """A switch that is on in a workflow which runs before a change is merged."""
    own = [each for each in entries if each.keys[:1] == ("on",)]
    named = [(each.name.split(".")[1:] or [each.value], each) for each in own]
    for event, limits in tools()["ci"].events.items() if own else ():
        found = [(keys, entry) for keys, entry in named if keys[0] == event]
        values = [entry.value for keys, entry in found if keys[-1] in limits]
        if found and (not values or "**" in values):
            yield Option("insists", "pull_request", "true", found[0][1].line, "ci")
            return


def needs_in(entries: Sequence[Entry]) -> dict[str, dict[str, int]]:
    """For each job or target, those that must succeed before it, with their lines."""
    found: dict[str, dict[str, int]] = {}
    for entry in entries:
        keys = [key for key in entry.keys if not key.isdigit()]
        keys = keys[:-1] if keys[-2:] == ["needs", "job"] else keys
        if keys[:1] == [PREREQUISITES] and keys[1:]:
            for target in keys[1].removesuffix(":").split():
                found.setdefault(target, {}).update(dict.fromkeys(entry.value.split(), entry.line))
        elif keys[1:] and keys[-1] in ("needs", "requires"):
            found.setdefault(keys[-2], {})[entry.value] = entry.line
        elif keys[:1] == ["jobs"] and keys[2:]:
            found.setdefault(keys[1], {})
    return {name: needed for name, needed in found.items() if not name.startswith(".")}


def _matrices(entries: Sequence[Entry]) -> Iterator[tuple[Keys, Option]]:
    for entry in (each for each in entries if "matrix" in each.keys[2:-1]):
        at = entry.keys.index("matrix", 2)
        axis, job = entry.name.rpartition(".")[2], entry.keys[: at - 1]
        effect: Effect = "drops-variants" if entry.keys[at + 1] == "exclude" else "covers"
        # A value with parts of its own is a shard, whose tests move from one to another.
        depth = 3 + (entry.keys[at + 1] in ("include", "exclude"))
        if len(entry.keys) - at == depth:
            yield job, Option(effect, axis, entry.value, entry.line, scope=axis)


def _filters(entries: Sequence[Entry]) -> Iterator[tuple[Keys, Option]]:
    """Those of the first event that it has, as any other repeats them or comes after the merge."""
    own = [each for each in entries if each.keys[:1] == ("on",) and each.keys[1:]]
    events = {each.keys[1] for each in own}
    event = next((each for each in tools()["ci"].events if each in events), "")
    for keys, value, line in own:
        if keys[1] == event and keys[2:] and (effect := _FILTERS.get(keys[2])):
            effect = "drops-changes" if value.startswith("!") else effect
            yield (), Option(effect, keys[2], value.lstrip("!"), line)
