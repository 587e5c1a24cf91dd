"""How many weakenings of real tests the rules catch.

    python bench/weakened_recall.py CLONE[@TIP]...

Each mutation is tried as a change of its own, and hidden in a real commit that edits the same file.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from weakened_commits import changes_of, commits_of, hits_of, open_clone
from weakened_mutations import DIALECTS, OF_TESTS, Lines, find_tests, narrowed_commands

from mihenk.changes import Change, FileChange
from mihenk.git.line_diff import diff_lines
from mihenk.languages import is_test_path, language_name

COMMITS = 300
PER_KIND = 8  # in each repository
# To keep a run short; the rules have no such limits.
MAX_FILES, MAX_LINES = 12, 800
COMMAND_FILES = (".github/workflows/*.y*ml", "**/Makefile", "**/package.json")


class Mutant(NamedTuple):
    kind: str
    rule: str
    path: str
    old_text: str
    new_text: str


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+")
    parser.add_argument("--misses", action="store_true", help="show each mutation that is missed")
    arguments = parser.parse_args()
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for clone in arguments.clones:
        for commit, change, mutant in mutants_in(clone):
            results = {"alone": is_caught_alone(change, mutant)}
            if any(file.path == mutant.path for file in change.files):
                results["hidden"] = is_caught_within(change, mutant)
            for how, is_caught in results.items():
                tallies[mutant.kind].update({how: is_caught, f"{how} tried": 1})
            if arguments.misses and not all(results.values()):
                print(commit[:8], mutant.path, mutant.kind, results, first_difference(mutant))
    print("| Mutation | Alone | Inside a real commit |\n|---|---|---|")
    for kind, tally in sorted(tallies.items()):
        print(f"| {kind} | {share(tally, 'alone')} | {share(tally, 'hidden')} |")


def mutants_in(clone: str) -> Iterator[tuple[str, Change, Mutant]]:
    repo, tip = open_clone(clone)
    random, made = Random(0), Counter[str]()
    for index, (commit, change) in enumerate(changes_of(repo, commits_of(repo, tip, COMMITS))):
        candidates = [*of_edited_tests(change), *(of_project(change) if index == 0 else ())]
        random.shuffle(candidates)
        used = set()
        for mutant in candidates:
            if made[mutant.kind] < PER_KIND and (mutant.kind, mutant.path) not in used:
                made[mutant.kind] += 1
                used.add((mutant.kind, mutant.path))
                yield commit, change, mutant


def of_edited_tests(change: Change) -> Iterator[Mutant]:
    """Mutations of tests that the commit leaves alone, in a file that it edits."""
    for file in change.files if len(change.files) <= MAX_FILES else ():
        old, new = file.old_text, file.new_text
        if old and new and is_test_path(file.path) and new.count("\n") <= MAX_LINES:
            yield from of_tests(file.path, new, list(OF_TESTS), old)


def of_project(change: Change) -> Iterator[Mutant]:
    """Commands and tolerances are too rare to be met in edited files, so they are searched for."""
    tree = change.after
    for path in (path for pattern in COMMAND_FILES for path in tree.glob(pattern)):
        text = tree.read(path) or ""
        for kind, lines in narrowed_commands(text.split("\n")):
            yield Mutant(kind, "narrowed-tests", path, text, "\n".join(lines))
    for path in filter(is_test_path, tree.glob("**")):
        text = tree.read(path) or ""
        yield from of_tests(path, text, ["widen a tolerance"], text)


def of_tests(path: str, text: str, kinds: list[str], old_text: str) -> Iterator[Mutant]:
    dialect, lines = DIALECTS[language_name(path) or ""], text.split("\n")
    for test in find_tests(lines, dialect):
        if "\n".join(lines[test.first : test.stop]) not in old_text:
            continue
        for kind in kinds:
            rule, mutate = OF_TESTS[kind]
            mutated: Lines | None = mutate(lines, test, dialect)
            if mutated:
                yield Mutant(kind, rule, path, text, "\n".join(mutated))


def is_caught_alone(change: Change, mutant: Mutant) -> bool:
    file = file_change(mutant.path, mutant.path, mutant.old_text, mutant.new_text)
    return bool(reports(change._replace(files=(file,)), mutant))


def is_caught_within(change: Change, mutant: Mutant) -> bool:
    files = tuple(
        file_change(file.path, file.old_path, file.old_text or "", mutant.new_text)
        if file.path == mutant.path
        else file
        for file in change.files
    )
    return bool(reports(change._replace(files=files), mutant) - reports(change, mutant))


def reports(change: Change, mutant: Mutant) -> Counter[str]:
    hits = hits_of(change)
    return Counter(hit.scope for hit in hits if (hit.rule, hit.path) == (mutant.rule, mutant.path))


def file_change(path: str, old_path: str, old: str, new: str) -> FileChange:
    (hunks,) = diff_lines([(old, new)])
    added = tuple(line for hunk in hunks for line in hunk.new)
    return FileChange(path, old_path, old, new, hunks, added)


def first_difference(mutant: Mutant) -> str:
    pairs = zip(mutant.old_text.split("\n"), mutant.new_text.split("\n"), strict=False)
    return next((f"{n}: {a.strip()[:100]}" for n, (a, b) in enumerate(pairs, 1) if a != b), "")


def share(tally: Counter[str], how: str) -> str:
    caught, tried = tally[how], tally[f"{how} tried"]
    return f"{caught / tried:.2f} ({caught} of {tried})" if tried else "–"


if __name__ == "__main__":
    main()
