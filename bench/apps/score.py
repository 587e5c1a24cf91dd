"""Sets verdicts against their labels, and prints the figures."""

from collections import Counter, defaultdict
from statistics import median
from typing import NamedTuple

LEAST_WITH_CHECK, LEAST_RIGHT = 0.90, 0.95
KINDS = ("right", "false pass", "false fail", "blocked")


class Verdict(NamedTuple):
    status: str
    reason: str


Verdicts = dict[int, Verdict]
Checked = dict[str, dict[int, bool]]
"""By app and item, whether the item has a check."""


class Run(NamedTuple):
    """One tool on one variant of an app."""

    tool: str
    app: str
    variant: str
    repeat: int
    seconds: float
    verdicts: Verdicts
    failing: dict[int, str]

    def verdict(self, item: int) -> Verdict:
        return self.verdicts.get(item, Verdict("blocked", "no verdict"))

    def kind(self, item: int) -> str:
        status = self.verdict(item).status
        if status == "blocked":
            return status
        return "right" if (status == "fail") == (item in self.failing) else f"false {status}"


def judged(runs: list[Run], checked: Checked) -> list[tuple[Run, int]]:
    """An item with no check is left to a model, so it counts for neither tool."""
    return [(run, item) for run in runs for item, has in checked[run.app].items() if has]


def unsteady(pairs: list[tuple[Run, int]]) -> dict[str, Counter[str]]:
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for run, item in pairs:
        seen[f"{run.app} {run.variant} {item}"][run.verdict(item).status] += 1
    return {place: statuses for place, statuses in seen.items() if len(statuses) > 1}


def print_wrong(pairs: list[tuple[Run, int]]) -> None:
    wrong: dict[str, list[tuple[Run, int]]] = defaultdict(list)
    for run, item in pairs:
        if run.kind(item) != "right":
            wrong[f"{run.kind(item)}: {run.app} {run.variant} {item}"].append((run, item))
    for title, [(run, item), *again] in wrong.items():
        print(f"  {title}" + (f" ({len(again) + 1} times)" if again else ""))
        print(f"    the page: {run.failing.get(item, 'is as the item says')}")
        print(f"    the tool: {run.verdict(item).reason}")


def report_tool(runs: list[Run], checked: Checked) -> dict[str, bool]:
    """Prints one tool's figures, and tells of each target whether it is met."""
    pairs = judged(runs, checked)
    kinds = Counter(run.kind(item) for run, item in pairs)
    passes: dict[int, float] = defaultdict(float)
    for run in runs:
        passes[run.repeat] += run.seconds
    share, changing = kinds["right"] / len(pairs), unsteady(pairs)
    print(f"\n{runs[0].tool}: {len(pairs)} verdicts, {share:.1%} right")
    print("  " + ", ".join(f"{kind} {kinds[kind]}" for kind in KINDS))
    print(f"  {median(passes.values()):.0f} s a pass (the median of {len(passes)})")
    if len(passes) > 1:
        print(f"  repeats {'differ' if changing else 'agree'}")
    for place, statuses in changing.items():
        print(f"    {place}: {', '.join(f'{name} {n}' for name, n in statuses.items())}")
    print_wrong(pairs)
    targets = {f"at least {LEAST_RIGHT:.0%} right": share >= LEAST_RIGHT}
    targets["no false pass"] = not kinds["false pass"]
    if len(passes) > 1:
        targets[f"the same verdicts {len(passes)} times"] = not changing
    return targets


def report(runs: list[Run], checked: Checked) -> bool:
    """Prints all figures, and tells whether mihenk meets its targets."""
    items = [has for app in checked.values() for has in app.values()]
    share = sum(items) / len(items)
    print(f"\nitems with a check: {sum(items)} of {len(items)}, {share:.1%}")
    targets = {f"at least {LEAST_WITH_CHECK:.0%} with a check": share >= LEAST_WITH_CHECK}
    for tool in dict.fromkeys(run.tool for run in runs):
        met = report_tool([run for run in runs if run.tool == tool], checked)
        if tool == "mihenk":
            targets |= met
    return report_targets(targets)


def report_targets(targets: dict[str, bool]) -> bool:
    print()
    for target, is_met in targets.items():
        print(f"{target}: {'ok' if is_met else 'MISSED'}")
    return all(targets.values())
