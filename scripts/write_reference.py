"""Write the parts of the docs that are made from the code. With --check, only compare them.

Such a part stands between `<!-- generated: NAME -->` and `<!-- end -->`.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from mihenk.cli.parser import whole_parser
from mihenk.config.keys import DOCUMENTED
from mihenk.rules.catalog import RULES, examples_of, text_of
from mihenk.syntax import language_name

PROJECT = Path(__file__).parents[1]
PART = r"(?s)(<!-- generated: (\w+) -->\n).*?(<!-- end -->)"


def rules() -> str:
    rows = [
        f"| [`{name}`](#{name}) | {rule.family} | {rule.severity} | {text_of(name, 'en').title} |"
        for name, rule in RULES.items()
    ]
    table = "\n".join(["| Rule | Family | Severity | Finds |", "|---|---|---|---|", *rows])
    return "\n\n".join([table, *map(_rule, RULES)])


def _rule(name: str) -> str:
    text = text_of(name, "en")
    blocks = [
        f"## {name}",
        text.about.strip(),
        f"**Why:** {text.description['default'].strip()}",
        f"**Fix:** {text.suggestion['default'].strip()}",
    ]
    for example in examples_of(name)[:1]:
        versions = {"Before": example.before, "Flagged": example.flagged, "Quiet": example.quiet}
        fence = f"```{language_name(example.path) or ''}"
        blocks += [
            f"{label}, in `{example.path}`:\n\n{fence}\n{code.strip()}\n```"
            for label, code in versions.items()
            if code is not None
        ]
    return "\n\n".join(blocks)


def settings() -> str:
    rows = [
        f"| `{name}`{' †' * key.user_only} | {key.kind.expects} | "
        f"{'' if key.default is None else f'`{json.dumps(key.default)}`'} | {key.meaning} |"
        for name, key in DOCUMENTED.items()
    ]
    return "\n".join(["| Setting | Value | Default | Meaning |", "|---|---|---|---|", *rows])


def commands() -> str:
    """A table of our own, since argparse's layout differs between versions of Python."""
    told: dict[str, str] = {}
    return "\n\n".join(
        _command(name, parser, told) for name, parser in _subcommands(whole_parser()).items()
    )


def _command(name: str, parser: argparse.ArgumentParser, told: dict[str, str]) -> str:
    rows = _arguments(parser, "")
    # A subcommand with a review's many options is told as a command, so that they are not repeated.
    parts = {word: each for word, each in _subcommands(parser).items() if _has_many_options(each)}
    rows = [row for row in rows if not row.startswith(tuple(f"| `{word} " for word in parts))]
    shared = {row.split("`")[1]: told[row] for row in rows if row in told}
    blocks = [f"## {name}", " ".join((parser.description or "").split())]
    if own := [row for row in rows if row not in told]:
        blocks.append("\n".join(["| Argument | Meaning |", "|---|---|", *own]))
    for other in dict.fromkeys(shared.values()):
        flags = ", ".join(f"`{flag}`" for flag, where in shared.items() if where == other)
        blocks.append(f"As for [{other}](#{other.replace(' ', '-')}): {flags}.")
    told.update(dict.fromkeys(own, name))
    blocks += [_command(f"{name} {word}", each, told) for word, each in parts.items()]
    return "\n\n".join(filter(None, blocks))


def _subcommands(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    listings = (each for each in parser._actions if isinstance(each, argparse._SubParsersAction))
    return {word: each for listing in listings for word, each in listing.choices.items()}


def _has_many_options(parser: argparse.ArgumentParser) -> bool:
    return len(parser._actions) > 15


def _arguments(parser: argparse.ArgumentParser, prefix: str) -> list[str]:
    rows = []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for choice in action._choices_actions:
                rows.append(f"| `{choice.dest}` | {choice.help} |")
                rows += _arguments(action.choices[choice.dest], f"{choice.dest} ")
        elif action.dest != "help" and action.help not in (None, argparse.SUPPRESS):
            value = action.metavar or ",".join(action.choices or ())
            if action.option_strings and action.nargs == argparse.OPTIONAL:
                value = f"[{value}]"
            words = " ".join(filter(None, [", ".join(action.option_strings), value]))
            cells = (f"`{prefix}{words or action.dest}`", action.help % vars(action))
            rows.append("| {} | {} |".format(*(cell.replace("|", "\\|") for cell in cells)))
    return rows


def demo() -> str:
    return f"```console\n{_example('review')}```"


def challenge() -> str:
    """Only its card: how many edits are tried before it depends on the cores."""
    card = _example("challenge").partition("\n\n")[0]
    return f"```console\n{card}\n```"


def _example(name: str) -> str:
    script = [sys.executable, str(PROJECT / "examples/staged.py"), name]
    plain = {"PATH": os.environ["PATH"], "XDG_CONFIG_HOME": os.devnull, "VIRTUAL_ENV": sys.prefix}
    plain["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    return subprocess.check_output(script, env=plain, encoding="utf-8", stderr=subprocess.DEVNULL)


def main() -> int:
    makers = {maker.__name__: maker for maker in (rules, settings, commands, demo, challenge)}
    checking, outdated = "--check" in sys.argv, []
    for page in [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]:
        text = page.read_text(encoding="utf-8")
        fresh = re.sub(PART, lambda part: f"{part[1]}{makers[part[2]]()}\n{part[3]}", text)
        if fresh != text and checking:
            outdated.append(page.name)
        elif fresh != text:
            page.write_text(fresh, encoding="utf-8")
    if outdated:
        print(f"Outdated: {', '.join(outdated)}. Run `make docs`.")
    return len(outdated)


if __name__ == "__main__":
    sys.exit(main())
