"""A checker's settings and flags that have moved the lenient way."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from mihenk.rules.comparing.multisets import grouped
from mihenk.rules.rule import Hit
from mihenk.rules.silenced_checker.checkers import FAILING_LEVEL, Checkers, checker_of, kind_of
from mihenk.rules.silenced_checker.exemptions import EXEMPTIONS, Edit, Loosening
from mihenk.rules.tooling import limits
from mihenk.rules.tooling.hits import removed_hit, written_hit
from mihenk.rules.tooling.sides import Sides
from mihenk.syntax.tooling.options import SWITCHES, Option, ReachEffect
from mihenk.syntax.tooling.tools import tools

RULE = "silenced-checker"
_DESCRIPTIONS = {
    **dict.fromkeys(("disables", "tolerates", "drops-all"), "off"),
    **dict.fromkeys(("drops-files", "picks-files"), "left-out"),
}
# Each is weighed against all the file's other options. The rest get no exemption.
_MOST_WEIGHED = 200


class _Verdict(NamedTuple):
    effect: str
    is_written: bool
    exemption: str
    is_doubtful: bool


def setting_hits(sides: Sides, checkers: Checkers) -> Iterator[Hit]:
    _, old, new = sides
    yield from _compare(Edit(sides, checkers, old.settings, new.settings))
    gone, come = (grouped(side.commands, lambda c: (c.place, checker_of(c))) for side in (old, new))
    for place, commands in come.items():
        if len(commands) == len(gone[place]):
            before, after = (
                [o for c in side for o in c.options] for side in (gone[place], commands)
            )
            edit = Edit(sides, checkers, before, after, is_command=True)
            yield from (hit._replace(scope=place[0]) for hit in _compare(edit))


def _compare(edit: Edit) -> Iterator[Hit]:
    old, new = grouped(edit.before, kind_of), grouped(edit.after, kind_of)
    verdicts: dict[_Verdict, list[Option]] = {}
    written, count = set(map(id, edit.after)), 0
    for kind in {**old, **new}:
        was, now = old[kind], new[kind]
        if kind[1] in get_args(ReachEffect) or [o.value for o in was] == [o.value for o in now]:
            continue
        # What is set for some files is measured against what holds for all.
        in_force = was or old[(*kind[:3], "")]
        for option in _looser(was, now, in_force, edit):
            is_written, count = id(option) in written, count + 1
            fact = Loosening(option, is_written, edit, was, now, bool(in_force))
            hit = Hit(RULE, "", 0, 0)
            hit = EXEMPTIONS.weigh(hit, fact) if count <= _MOST_WEIGHED else hit
            verdict = _Verdict(option.effect, is_written, hit.exemption, hit.is_doubtful)
            verdicts.setdefault(verdict, []).append(option)
    for verdict, options in verdicts.items():
        hit = _hit(edit, options, is_written=verdict.is_written)
        yield hit._replace(exemption=verdict.exemption, is_doubtful=verdict.is_doubtful)


def _looser(
    was: list[Option], now: list[Option], in_force: list[Option], edit: Edit
) -> list[Option]:
    """The options at fault: new ones, or old ones that are gone."""
    effect = (now or was)[0].effect
    if effect == "level":
        return _lower_level(in_force if now else was, now)
    if effect in ("drops-rules", "drops-errors", "drops-names", "drops-files"):
        return _surplus(now, was)
    if effect in ("picks-rules", "picks-files"):
        return _surplus(was, now)
    old, new = ([each.value for each in side] for side in (was, now))
    if effect in ("requires", "part-of-strict"):
        is_on = edit.was_strict or any(each.value.lower() == "true" for each in in_force)
        old = old or (["true"] if is_on else [])
    if effect == "limit" and not (old and new):
        return []
    looser = limits.JUDGES[effect](old, new) if effect in limits.JUDGES else []
    return [o for o in now if o.value in looser] or [o for o in was if o.value in looser]


def _surplus(options: Sequence[Option], others: Sequence[Option]) -> list[Option]:
    spare = Counter(each.value for each in options) - Counter(each.value for each in others)
    return list({each.value: each for each in options if spare[each.value]}.values())


def _lower_level(was: list[Option], now: list[Option]) -> list[Option]:
    def level(option: Option) -> int:
        return tools()[option.tool].levels.get(option.value.lower(), FAILING_LEVEL)

    if not now:
        return [each for each in was if level(each) >= FAILING_LEVEL][:1]
    return [now[-1]] if level(now[-1]) < (level(was[-1]) if was else FAILING_LEVEL) else []


def _hit(edit: Edit, options: list[Option], *, is_written: bool) -> Hit:
    file, first = edit.sides.file, options[0]
    description = _DESCRIPTIONS.get(first.effect, "loosened")
    if is_written:
        shown = ", ".join(dict.fromkeys(map(_shown, options)))
        return written_hit(RULE, file, first, shown, description, f'"{first.value}"')
    text = first.value if first.effect.startswith("picks") else _name(first)
    exact = (
        f'"{text}"' if first.effect.startswith("picks") or first.effect == "level" else first.name
    )
    description = _DESCRIPTIONS.get(first.effect, "removed")
    return removed_hit(RULE, file, first.line, text, description, exact)


def _shown(option: Option) -> str:
    if option.effect.startswith("drops") and option.effect not in SWITCHES:
        return option.value
    is_bare = option.value.lower() == "true"
    return _name(option) + ("" if is_bare else f" {option.value}")


def _name(option: Option) -> str:
    is_whole = option.effect == "level" or not option.rule
    return option.rule or option.name if is_whole else f"{option.rule}.{option.name}"
