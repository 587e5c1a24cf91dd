"""The workflows and hooks that run mihenk, and changes after which one of them checks less."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from mihenk.changes import FileChange
from mihenk.findings import SEVERITIES
from mihenk.rules.comparing.places import added_line, removal
from mihenk.rules.policy_changed.gate_files import GIT_HOOKS, gate_kind
from mihenk.rules.rule import Hit

_GATES = (*reversed(SEVERITIES), "none")
_CALL = (
    r"""(?:^|[\s/"'$])mihenk(?:\.exe)?["']?(?=\s|$)"""
    r"(?!\s+(?:cache|config|doctor|init|install-hook|rules|setup|summary|--version)\b)"
)
_MENTION = r"\b(?:install|add|echo|printf|which|command -v)\s|\[ "
_NARROWING = r"--(?:accept|file|dir|no-flaky|update-baseline)\b(?:[= ][^-\s]\S*)?|MIHENK_ACCEPT=\S+"
_MOST_VALUES = 10_000  # aliases can make a short file endless


class Use(NamedTuple):
    """One place that runs mihenk."""

    covers: frozenset[str]
    limits: frozenset[str]  # whatever may keep it from running, or from failing
    gate: int

    def keeps(self, old: "Use") -> bool:
        return self.covers >= old.covers and self.limits <= old.limits and self.gate <= old.gate


def removed_gates(files: Sequence[FileChange]) -> Iterator[Hit]:
    """A use that only moves to another file is not lost."""
    moved = [use for file in files for use in uses_in(file.path, file.new_text)]
    for file in files:
        new_text = file.new_text if file.path == file.old_path else None
        lost = lost_uses(file.old_path, file.old_text, new_text)
        if lost := [old for old in lost if not any(use.keeps(old) for use in moved)]:
            hit = removal("policy-changed", file, 1, "mihenk")
            removes_call = any(hunk.old for hunk in file.hunks) and "mihenk" in (hit.removed or "")
            if file.added and not removes_call:
                limits = [limit for use in moved for limit in use.limits - lost[0].limits]
                line = added_line(file, 1, min(limits, default="mihenk").split()[0])
                hit = Hit("policy-changed", file.path, line, line)
            yield hit._replace(description="gate", suggestion="gate")


def lost_uses(path: str, old_text: str | None, new_text: str | None) -> list[Use]:
    now = uses_in(path, new_text)
    return [old for old in uses_in(path, old_text) if not any(use.keeps(old) for use in now)]


def uses_in(path: str, text: str | None) -> list[Use]:
    """A file that does not parse runs nothing."""
    if not text or "mihenk" not in text:
        return []
    kind = gate_kind(path)
    if kind == "git hook":
        return list(_in_script(text, {posixpath.basename(path)}, set()))
    if kind == "agent":
        return list(_in_agent_settings(_json(text), path))
    readers = {
        "workflow": _in_workflow,
        "pre-commit": _in_pre_commit,
        "lefthook": _in_lefthook,
        "gitlab": _in_gitlab,
    }
    return list(readers[kind](_yaml(text))) if kind else []


def _in_script(script: str, covers: set[str], limits: set[str]) -> Iterator[Use]:
    limits = set(limits)
    for line in script.replace("\\\n", " ").split("\n"):
        line = re.sub(r"(?:^|\s)#.*", "", line)
        if re.match(r"exit\b|\s*set \+e", line):
            limits.add(line.strip())
        call = re.search(_CALL, line)
        if call and not re.search(_MENTION, re.split(r"[;&|]", line[: call.start() + 1])[-1]):
            rest, gate = line[call.end() :], re.search(r"--fail-on[= ]\W?(\w+)", line)
            own = {*re.findall(_NARROWING, line)}
            own |= {"|| hides its failure"} if re.search(r"\|\|(?!\s*exit(?! 0))", rest) else set()
            words = re.findall(r"--(?:policy-from|with-model|challenge)|(?<=\s)hook \S+", rest)
            yield Use(
                frozenset({*covers, *words}), frozenset(limits | own), _rank(gate and gate[1])
            )


def _in_workflow(workflow: Mapping[str, Any]) -> Iterator[Use]:
    on = workflow.get("on")
    covers, filters = {"github"}, set[str]()
    for event in on if isinstance(on, dict) else _values(on):
        options = _table(_table(on).get(event))
        if event.startswith("pull_request"):
            types = set(_values(options.get("types"))) or {"opened", "synchronize"}
            covers |= {"pull request", *types & {"opened", "synchronize"}}
        elif event in ("push", "merge_group"):
            covers.add(event)
        else:
            continue
        filters |= _settings(options, "paths-ignore", "branches-ignore")
        filters |= {f"{key} filter" for key in ("paths", "branches") if key in options}
    for job in map(_table, _table(workflow.get("jobs")).values()):
        for step in (job, *_tables(job.get("steps"))):
            levels = (workflow, job, step)
            limits = filters.union(*(_settings(each, "if", "continue-on-error") for each in levels))
            variables = (item for each in levels for item in _table(each.get("env")).items())
            limits |= {f"{k} {v}" for k, v in variables if re.match("MIHENK_(?:ACC|REV|RUL)", k)}
            if re.search(r"(?i)/mihenk(?:@|/|\.ya?ml|$)", str(step.get("uses"))):
                gate = _rank(_table(step.get("with")).get("fail-on"))
                yield Use(frozenset(covers), frozenset(limits), gate)
            yield from _in_script("\n".join(_values(step.get("run"))), covers, limits)


def _in_gitlab(pipeline: Mapping[str, Any]) -> Iterator[Use]:
    if any("mihenk" in value for value in _values(pipeline.get("include"))):
        own = _settings(_table(pipeline.get("mihenk")), "allow_failure", "when", "rules", "script")
        yield Use(frozenset({"gitlab"}), frozenset(own), _rank(None))
    for name, job in pipeline.items():
        if isinstance(job, dict) and not name.startswith("."):
            limits = _settings(job, "allow_failure", "when", "rules", "only", "except")
            yield from _in_script("\n".join(_values(job.get("script"))), {"gitlab"}, limits)


def _in_pre_commit(config: Mapping[str, Any]) -> Iterator[Use]:
    for hook in (
        hook for repo in _tables(config.get("repos")) for hook in _tables(repo.get("hooks"))
    ):
        entry = hook.get("entry") or "mihenk hook framework" * (hook.get("id") == "mihenk")
        stages = {f"pre-{each.removeprefix('pre-')}" for each in _values(hook.get("stages"))}
        covers = set(GIT_HOOKS) & stages if stages else set(GIT_HOOKS)
        limits = _settings(hook, "exclude", "files", "types", "types_or", "exclude_types")
        yield from _in_script(" ".join(_values([entry, hook.get("args")])), covers, limits)


def _in_lefthook(config: Mapping[str, Any]) -> Iterator[Use]:
    for name in GIT_HOOKS:
        hook = _table(config.get(name))
        for job in (
            *_tables(hook.get("jobs")),
            *map(_table, _table(hook.get("commands")).values()),
        ):
            limits = _settings(hook, "skip", "only") | _settings(
                job, "skip", "only", "glob", "exclude"
            )
            yield from _in_script("\n".join(_values(job.get("run"))), {name}, limits)


def _in_agent_settings(settings: Mapping[str, Any], path: str) -> Iterator[Use]:
    limits, gemini = _settings(settings, "disableAllHooks"), _table(settings.get("hooksConfig"))
    if gemini.get("enabled") is False or "mihenk" in " ".join(_values(gemini.get("disabled"))):
        limits.add("hooksConfig")
    for event, hooks in _table(settings.get("hooks")).items():
        for command in _values(hooks):
            yield from _in_script(command, {f"{posixpath.dirname(path)} {event}"}, limits)


def _rank(gate: object) -> int:
    name = str(gate).lower()
    return _GATES.index(name if gate and name in _GATES else "medium")


def _settings(table: Mapping[str, Any], *keys: str) -> set[str]:
    """Those of the keys that are set, each with its value."""
    found = {key: " ".join(_values(table.get(key))).lower() for key in keys}
    harmless = {(key, "false") for key in keys if key != "if"} | {("when", "always")}
    return {f"{k} {value}" for k, value in found.items() if value and (k, value) not in harmless}


def _values(data: object) -> list[str]:
    def walk(part: object) -> Iterator[str]:
        yield "" if isinstance(part, dict | list) or part is None else str(part)
        for each in part.values() if isinstance(part, dict) else _list(part):
            yield from walk(each)

    return list(filter(None, islice(walk(data), _MOST_VALUES)))


def _list(data: object) -> list[Any]:
    return data if isinstance(data, list) else []


def _table(data: object) -> dict[str, Any]:
    return data if isinstance(data, dict) else {}


def _tables(data: object) -> list[dict[str, Any]]:
    return list(map(_table, _list(data)))


def _yaml(text: str) -> dict[str, Any]:
    import yaml

    try:  # this loader leaves `on` a word, and takes any tag
        return _table(yaml.load(text, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return {}


def _json(text: str) -> dict[str, Any]:
    try:
        return _table(json.loads(re.sub(r"(?m)^\s*//.*", "", text)))
    except (ValueError, RecursionError):
        return {}
