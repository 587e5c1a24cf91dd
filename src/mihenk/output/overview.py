"""Many findings in a few lines: how many there are of each rule and in each folder."""

from collections import Counter
from collections.abc import Sequence

from mihenk.findings import SEVERITIES, Finding
from mihenk.output.labels import Labels
from mihenk.output.style import Style
from mihenk.text import one_line

_MOST_FOLDERS = 8


def by_rule(findings: Sequence[Finding], labels: Labels, style: Style) -> list[str]:
    counts = Counter((finding.severity, labels.origin(finding)) for finding in findings)
    ordered = sorted(counts, key=lambda key: (SEVERITIES.index(key[0]), -counts[key], key[1]))
    width = max(len(rule) for _severity, rule in ordered)
    rows = [
        f"{counts[severity, rule]:7,}  {rule:{width}}  {style.paint(labels.badge(severity), 'dim')}"
        for severity, rule in ordered
    ]
    return [style.paint(labels("by rule"), "bold"), *rows]


def by_folder(findings: Sequence[Finding], labels: Labels, style: Style) -> list[str]:
    counts = _folders([finding.file.split("/")[:-1] for finding in findings]).most_common()
    rows = [f"{number:7,}  {one_line(folder)}" for folder, number in counts[:_MOST_FOLDERS]]
    if rest := counts[_MOST_FOLDERS:]:
        rows.append(f"{sum(number for _, number in rest):7,}  {labels('other folders', len(rest))}")
    return [style.paint(labels("by folder"), "bold"), *rows]


def _folders(paths: list[list[str]]) -> Counter[str]:
    """A folder that holds most of them, as `tests` often does, is counted by its subfolders."""
    counts: Counter[str] = Counter()
    inside, depth = paths, 0
    while inside:
        here = Counter(tuple(path[: depth + 1]) for path in inside)
        [(largest, number)] = here.most_common(1)
        goes_on = 2 * number > len(paths) and len(largest) > depth
        counts.update(
            {
                "/".join(f or ["."]) + "/": n
                for f, n in here.items()
                if not (goes_on and f == largest)
            }
        )
        inside = [path for path in inside if goes_on and tuple(path[: depth + 1]) == largest]
        depth += 1
    return counts


def worst(findings: Sequence[Finding], most: int) -> list[Finding]:
    """Within a severity, one of each rule comes before a second of any."""
    seen: Counter[str | None] = Counter()
    ranked = []
    for index, finding in enumerate(findings):
        ranked.append((SEVERITIES.index(finding.severity), seen[finding.rule], index))
        seen[finding.rule] += 1
    return [findings[index] for *_, index in sorted(ranked)[:most]]
