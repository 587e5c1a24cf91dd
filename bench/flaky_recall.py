"""How many faults planted in real tests the rules catch, for the rules that the corpus lacks.

The mutations go by line patterns, not by mihenk's reading of the code.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from flaky_precision import checkouts
from sampling import arguments

from mihenk.config.settings import Settings
from mihenk.git.listing import files_under
from mihenk.git.trees import FolderTree
from mihenk.languages import is_test_path
from mihenk.rules.rule import Project
from mihenk.rules.run import check_tests
from mihenk.text import decode

PER_KIND = 25  # in each repository
SCRIPT = (".js", ".jsx", ".ts", ".tsx")


class Mutation(NamedTuple):
    kind: str
    rule: str
    suffixes: tuple[str, ...]
    pattern: str  # for one line
    replacement: str


def six(line: str) -> str:
    return r"\g<0>" + "".join(f"\n\\1    {line.format(n)}" for n in range(6))


ASSERTS = ("drop the `await` of an assertion", "missing-await")
ACTS = ("drop the `await` of an action", "missing-await")
SHORTENS = ("shorten a time-out", "short-timeout")
MOCKS = ("add six mocks", "over-mock")
MUTATIONS = (
    Mutation(*ASSERTS, SCRIPT, r"^(\s*)await (expect[(.])", r"\1\2"),
    Mutation(*ASSERTS, SCRIPT, r"^(\s*)await ((vi\.)?waitFor\(|\w+\.findBy)", r"\1\2"),
    Mutation(*ASSERTS, (".cs",), r"^(\s*)await ((Assert|Should)\.\w+Async)", r"\1\2"),
    Mutation(
        *ACTS, SCRIPT, r"^(\s*)await (.*\.(click|fill|type|press|hover|tab)\(.*\);?)$", r"\1\2"
    ),
    Mutation(*SHORTENS, SCRIPT, r"^(\s*await .*\{ ?timeout: )([2-9]|\d\d)\d{3}\b", r"\g<1>200"),
    Mutation(
        *SHORTENS,
        (".go",),
        r"(?P<head>case <-time\.After\()\d+ \* time\.Second(?=\):\n\s*t\.Fatal)",
        r"\g<head>200 * time.Millisecond",
    ),
    Mutation(*SHORTENS, (".java",), r"(\.(get|await|atMost)\()([2-9]|\d\d), ", r"\g<1>1, "),
    Mutation(*SHORTENS, (".py",), r"(\.get\(timeout=)(\d\d+|[A-Z_]+)\)", r"\g<1>0.5)"),
    Mutation(*SHORTENS, (".rb",), r"(expect\(\w+\.wait\()([2-9]|\d\d)\)", r"\g<1>0.2)"),
    Mutation(*MOCKS, SCRIPT, r"^( *)(it|test)\(['\"].*=> \{$", six("const m{} = jest.fn();")),
    Mutation(*MOCKS, (".py",), r"^( *)def test_\w+\(.*\):$", six("m{} = Mock()")),
    Mutation(*MOCKS, (".java",), r"^( *)@Test\n.*void .*\{$", six("var m{} = mock(A.class);")),
    Mutation(*MOCKS, (".cs",), r"^( *)\[Fact\]\n.*\n *\{$", six("var m{} = new Mock<A>();")),
    Mutation(*MOCKS, (".rb",), r"^( *)it ['\"].* do$", six("m{} = double")),
)


def sites(folder: Path) -> Iterator[tuple[Mutation, str, re.Match[str]]]:
    for path in sorted(filter(is_test_path, files_under(folder))):
        if (folder / path).is_file():
            text = decode((folder / path).read_bytes())
            for mutation in (each for each in MUTATIONS if path.endswith(each.suffixes)):
                matches = re.finditer(mutation.pattern, text, re.MULTILINE)
                yield from ((mutation, path, match) for match in matches)


def is_caught(project: Project, mutation: Mutation, path: str, match: re.Match[str]) -> bool:
    text, planted = match.string, match.expand(mutation.replacement)
    first = text.count("\n", 0, match.start()) + 1 + len(re.match(r"\n*", planted)[0])
    last = text.count("\n", 0, match.start()) + 1 + planted.count("\n")
    hits = check_tests(path, text[: match.start()] + planted + text[match.end() :], project)
    return any(h.rule == mutation.rule and h.line <= last and first <= h.line_end for h in hits)


def main() -> None:
    tallies: dict[str, Counter[bool]] = defaultdict(Counter)
    args = arguments(__doc__)
    for repo, _, folder in checkouts(args.clones):
        project, by_kind = Project(Settings(), FolderTree(folder, None)), defaultdict(list)
        for site in sites(folder):
            by_kind[site[0].kind].append(site)
        for kind, own in by_kind.items():
            for mutation, path, match in Random(args.half).sample(own, min(len(own), PER_KIND)):
                caught = is_caught(project, mutation, path, match)
                tallies[kind][caught] += 1
                if not caught:
                    line = match.string.count("\n", 0, match.end()) + 1
                    print(f"missed: {repo} {path}:{line} {match[0].strip()[:100]!r}")
    print("| Mutation | Caught |\n|---|---|")
    for kind, tally in sorted(tallies.items()):
        print(f"| {kind} | {tally[True] / tally.total():.2f} ({tally[True]} of {tally.total()}) |")


if __name__ == "__main__":
    main()
