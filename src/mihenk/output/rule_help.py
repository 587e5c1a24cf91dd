"""The rules' own text, for `mihenk rules`."""

import textwrap

from mihenk.config.settings import Settings
from mihenk.output.json import unmasked_document
from mihenk.output.labels import Labels
from mihenk.output.style import Style
from mihenk.rules.catalog import RULES, examples_of, severity_of, text_of


def listing(settings: Settings, style: Style) -> str:
    return "\n".join(
        f"{style.paint(rule.ljust(20), 'bold')}{_level(rule, settings):8}"
        f"{text_of(rule, settings['lang']).title}"
        for rule in RULES
    )


def explanation(rule: str, settings: Settings, style: Style) -> str:
    text, labels = text_of(rule, settings["lang"]), Labels(settings["lang"])
    blocks = [
        style.paint(f"{rule} ({_level(rule, settings)}): {text.title}", "bold"),
        "\n".join(style.wrap(text.about)),
        "\n".join(style.wrap(f"{labels('why')}: {text.description['default']}")),
        "\n".join(style.wrap(f"{labels('fix')}: {text.suggestion['default']}")),
    ]
    for example in examples_of(rule):
        versions = {"before": example.before, "flagged": example.flagged, "quiet": example.quiet}
        blocks += [
            f"{style.paint(f'{labels(name)} ({example.path}):', 'dim')}\n"
            + textwrap.indent(code.strip("\n"), "    ")
            for name, code in versions.items()
            if code is not None
        ]
    return "\n\n".join(blocks)


def as_json(rules: list[str], settings: Settings) -> str:
    def fields(rule: str) -> dict[str, object]:
        text = text_of(rule, settings["lang"])
        return {
            "id": rule,
            "family": RULES[rule].family,
            "severity": _level(rule, settings),
            "title": text.title,
            "about": text.about,
            "description": text.description["default"],
            "suggestion": text.suggestion["default"],
            "examples": [example._asdict() for example in examples_of(rule)],
        }

    return unmasked_document({"rules": list(map(fields, rules))})


def _level(rule: str, settings: Settings) -> str:
    return severity_of(rule, "", settings) or "off"
