"""Each entry of each tool's pack, written into a change that must draw a finding."""

import json
import re

import pytest
import tomlkit

from mihenk.syntax.tooling.directives import suppressions_in
from mihenk.syntax.tooling.entries import read_entries
from mihenk.syntax.tooling.facts import read_tooling
from mihenk.syntax.tooling.formats import checker_format_of, format_of
from mihenk.syntax.tooling.options import EFFECTS, SWITCHES, is_own_file
from mihenk.syntax.tooling.tools import expanded, tools
from tests.rules.casebook import file_change, hits_of

TOOLS = tools().values()
# Before and after, where None is absent. `dual` is a folder that holds code and tests.
EDITS = {
    **dict.fromkeys(("drops-all", "tolerates", "disables", "relaxes"), (None, "true")),
    **dict.fromkeys(("insists", "fails-retried", "requires", "part-of-strict"), ("true", None)),
    **dict.fromkeys(("drops-paths", "drops-files", "drops-names", "picks-names"), (None, "dual")),
    **dict.fromkeys(("drops-rules", "drops-errors", "unmeasured"), (None, "dual")),
    **dict.fromkeys(("ceiling", "limit", "retries", "allowance"), ("1", "9")),
    "picks-paths": ("tests/", "tests/dual"),
    "picks-files": ("tests/", "tests/dual"),
    "picks-rules": ("dual", None),
    "covers": ("true", None),
    "floor": ("9", "1"),
}


def each_tool(field):
    chosen = [tool for tool in TOOLS if getattr(tool, field)]
    return pytest.mark.parametrize("tool", chosen, ids=lambda tool: tool.name)


def filled(pattern, tool):
    """Something that the pattern matches."""
    for blank, text in [("**.", ""), ("**", "a"), ("<rule>", "a"), ("<path>", "dual"), ("… ", "")]:
        pattern = pattern.replace(blank, text)
    pattern = pattern.replace("TASK", "test").replace("?", "-")
    return pattern.replace("*", "x")


def edit_of(effect, entry, tool):
    name, _, value = filled(entry, tool).partition("=")
    if effect == "level":
        return name, (max(tool.levels, key=tool.levels.get), min(tool.levels, key=tool.levels.get))
    return name, tuple(side and (value or side) for side in EDITS[effect])


def is_found(tool, path, old, new):
    lines = [
        f"{sign} {each}" for sign, text in (("-", old), ("+", new)) for each in text.split("\n")
    ]
    code = [
        f"tests/{at}/test_a.{end}" for at in ("dual", "other") for end in tool.extensions or ["py"]
    ]
    others = [file_change(each, [f"  #[test] ``` {tool.name}"])[0] for each in code]
    named = file_change("tools.cfg", [f"  {' '.join(expanded([*tool.commands, *tool.builds]))}"])[0]
    hits = hits_of([file_change(path, lines)[0], named, *others])
    return any(not hit.exemption for hit in hits)


def recipe(command):
    return f"test:\n\t{command}"


def command_of(tool):
    return filled(expanded([*tool.commands, *tool.builds, "?"])[0], tool)


@each_tool("name")
def test_each_command_is_missed_when_it_may_fail(tool):
    commands = [filled(each, tool) for each in expanded([*tool.commands, *tool.builds])]
    commands += [f"npm run {filled(task, tool)}" for task in expanded(tool.tasks)]
    commands += [f"{filled(wrapper, tool).replace('[23]', '3')} jest" for wrapper in tool.wrappers]
    for command in commands if tool.role != "wrapper" else ():
        assert is_found(tool, "Makefile", recipe(command), recipe(f"{command} || true")), command


@each_tool("steps")
def test_each_step_is_missed_when_it_goes(tool):
    for step in expanded(tool.steps):
        assert is_found(
            tool, ".pre-commit-config.yaml", f"repos: [hooks: [id: {step}]]", "repos: []"
        )


@each_tool("job")
def test_each_key_of_a_job(tool):
    for effect, entries in tool.job.items():
        for name, _, value in (entry.partition("=") for entry in entries):
            job = "test:\n  script: pytest"
            assert is_found(tool, ".gitlab-ci.yml", job, f"{job}\n  {name}: {value or 2}"), name
            assert effect in EFFECTS


@each_tool("flags")
def test_each_flag(tool):
    def written(name, value, effect):
        is_bare = effect in SWITCHES and value == "true"
        return recipe(
            command_of(tool) + (f" {name}" + f"={value}" * (not is_bare) if value else "")
        )

    for effect, entries in tool.flags.items():
        for entry in expanded(entries):
            name, values = edit_of(effect, entry, tool)
            old, new = (written(name, value, effect) for value in values)
            assert is_found(tool, "Makefile", old, new), entry


def as_text(form, keys, value):
    """A settings file that holds only this key, or with no value one of no meaning."""
    keys, value = (keys, value) if value else ([*keys[:-1], "other"], "other")
    if form == "lines":
        return value
    if form == "ini":
        return (
            f"[{keys[0]}]\n{'.'.join(keys[1:])} = {value}"
            if keys[1:]
            else f"[a]\n{keys[0]} = {value}"
        )
    if form == "xml":
        return "".join([*(f"<{key}>" for key in keys), value, *(f"</{key}>" for key in keys[::-1])])
    if form == "code":
        blocks = [f"{'  ' * depth}{key} {{" for depth, key in enumerate(keys[:-1])]
        return "\n".join([*blocks, f"{'  ' * len(blocks)}{keys[-1]} = '{value}'"])
    for key in reversed(keys):
        value = {key: value}
    if form == "toml":
        return tomlkit.dumps(value)
    return "export default " * (form == "script") + json.dumps(value)


def places_of(tool, table):
    for file in expanded(table["files"]):
        name, _, section = filled(file.replace("*", "Shop.props", file == "*"), tool).partition("#")
        name = "package.json" if file == "*" else name
        form = checker_format_of(name, "") or format_of(name, "")
        assert form, name
        yield name, form, section.split(".") if section else []


def keys_of(table):
    return [(effect, each) for effect in EFFECTS for each in expanded(table.get(effect, ()))]


@each_tool("settings")
def test_each_key_in_the_first_file_and_the_first_key_in_each_file(tool):
    for table in tool.settings:
        assert table.keys() <= {*EFFECTS, "files", "flags", "scopes", "ignored_keys"}
        keys = [each for each in keys_of(table) if each[0] != "inherits"]
        first, *others = places_of(tool, table)
        pairs = [(first, key) for key in keys] + [
            (place, key) for place in others for key in keys[:1]
        ]
        for (path, form, section), (effect, entry) in pairs:
            name, values = edit_of(effect, entry, tool)
            old, new = (as_text(form, [*section, *name.split(".")], value) for value in values)
            assert is_found(tool, path, old, new), (path, entry)


@each_tool("settings")
def test_keys_that_hold_flags_or_name_other_settings(tool):
    for table in tool.settings:
        path, form, section = next(places_of(tool, table))
        for kind in ("flags", "inherits"):
            for key in table.get(kind, ()):
                effect = next(iter(tool.flags)) if kind == "flags" else kind
                value = f"{tool.flags[effect][0]} dual" if kind == "flags" else "base"
                keys = [*section, *filled(key, tool).split(".")]
                text = value if form == "options" else as_text(form, keys, value)
                assert effect in [each.effect for each in read_tooling(path, text, form).settings]


@each_tool("hooks")
def test_each_hook(tool):
    for hook in tool.hooks:
        path, code = hook["example"]["path"], hook["example"]["code"]
        for name in hook.get("within", [""]):
            named = re.sub(r"(?<=def )pytest_\w+", name, code)
            assert is_found(tool, path, "", named), named


@each_tool("directives")
def test_each_directive(tool):
    for form in tool.directives:
        example, reach = form["example"], form.get("reach")
        is_refused = reach != "opt-in" and form.get("fails_a_round", True)
        assert [each.tool for each in suppressions_in(example)] == [tool.name] * is_refused
        # One that is narrow counts only on old code, which the rule's own cases show.
        for extension in tool.extensions[: 1 if reach and not form.get("is_narrow") else 0]:
            start = "<?php\n" * (extension == "php")
            sides = (f"{start}x", f"{start}{example}\nx")[:: -1 if reach == "opt-in" else 1]
            assert is_found(tool, f"cart.{extension}", *sides), example
            if "until" in form:
                ended = f"{start}{example.replace('disable', 'disable a')}\nx\n// {form['until']}"
                hits = hits_of(
                    [file_change(f"a.{extension}", [f"+ {x}" for x in ended.split("\n")])[0]]
                )
                assert "file" not in [hit.description for hit in hits], example


@pytest.mark.parametrize("form", ["json", "yaml", "neon", "script", "toml", "ini", "xml", "code"])
def test_a_file_that_is_cut_short_is_read_or_passed_over(form):
    text = as_text(form, ["a", "b", "c"], "true")
    assert read_entries(text, form)
    for size in range(len(text)):
        assert len(read_entries(text[:size], form) or []) <= 3


def test_a_shared_file_is_no_tools_own():
    assert is_own_file("mypy", "shop/mypy.ini")
    assert not is_own_file("mypy", "pyproject.toml")
