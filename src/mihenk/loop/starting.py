"""Starting a run, and taking one up again."""

import contextlib
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mihenk.audit import pipeline
from mihenk.audit.results import Status, Verdict
from mihenk.audit.rubric import Rubric, read_rubric
from mihenk.config.keys import KEYS
from mihenk.config.settings import Settings
from mihenk.errors import MihenkError
from mihenk.git import run_branch
from mihenk.git.repository import Repository
from mihenk.loop import judging, store, worktree
from mihenk.loop.context import Say
from mihenk.loop.record import EDITS, START, Options, PinnedRubric, Round, Run, SignOff, Step, Stop
from mihenk.loop.roles import NOBODY, Roles, configured
from mihenk.loop.store import RunFolder
from mihenk.text import count


@contextlib.contextmanager
def started(
    repo: Repository,
    rubric: Rubric,
    task: str,
    settings: Settings,
    given: Mapping[str, Any],
    notice: Say,
) -> Iterator[tuple[RunFolder, Run]]:
    """A new run, locked. `given` holds the `Options` that the person chose."""
    commit = repo.resolve("HEAD")
    if not commit:
        raise MihenkError("the loop starts from a commit, and there is none", "Commit first.")
    defaults = Options(
        builder=configured(settings),
        builder_command="",
        checker=configured(settings),
        max_rounds=settings["loop.max_rounds"],
        max_cost_usd=settings["loop.max_cost_usd"],
        max_seconds=settings["loop.max_seconds"],
        wait=False,
    )
    options = _with(defaults, given)
    pinned = _pin(rubric, settings)
    _introduce(options, rubric, notice)
    if left_out := [path for path in run_branch.uncommitted_paths(repo) if path != pinned.path]:
        notice(
            f"the run starts from {commit[:7]}, so uncommitted work in "
            f"{count(len(left_out), 'path')} is left out, such as {left_out[0]}"
        )
    folder = store.create(repo, task)
    tree = repo.text("rev-parse", f"{commit}^{{tree}}")
    run = Run(
        id=folder.id,
        task=rubric.mask(task),
        started=time.time(),
        worktree=worktree.new_name(repo, folder.id),
        options=options,
        settings={name: settings[name] for name, key in KEYS.items() if not key.user_only},
        rubrics=[pinned],
        history=[Round(0, 0, Step.GATES, commit=commit, tree=tree)],
    )
    with folder.locked():
        yield folder, run


@contextlib.contextmanager
def resumed(
    repo: Repository,
    name: str | None,
    settings: Settings,
    given: Mapping[str, Any],
    notice: Say,
    *,
    accepts_rubric: bool,
    sign_offs: Sequence[str],
) -> Iterator[tuple[RunFolder, Run]]:
    """A stored run, locked, and ready for its next step."""
    folder = store.find(repo, name)
    with folder.locked():
        run = folder.load(to_resume=True)
        options, stop = _with(run.options, given), run.ending and run.ending.stop
        has_new_checker = options.checker != run.options.checker
        run.options = options
        rubric = _rubric_now(repo, run)
        is_changed = rubric is not None and rubric.text != run.rubrics[-1].text
        if is_changed and not accepts_rubric:
            raise MihenkError(
                f"{run.rubrics[-1].path} has changed since the run pinned it",
                f"If the change is yours: mihenk loop --resume {run.id} --accept-rubric",
            )
        for item in sign_offs:
            _sign_off(repo, run, item)
        if rubric and is_changed:
            run.rubrics.append(_pin(rubric, settings))
        if is_changed or (has_new_checker and stop is Stop.BLOCKED):
            _judge_again(run)
        if is_changed or stop is Stop.NO_PROGRESS:
            run.retried_after = run.head.number
        if run.current.step is Step.CAPTURE:
            run.current.step = Step.GATES  # a gate may build what the capture needs
        _introduce(options, rubric, notice)
        yield folder, run


def _with(options: Options, given: Mapping[str, Any]) -> Options:
    chosen = {name: value for name, value in given.items() if value is not None}
    if "builder" in chosen or "builder_command" in chosen:
        options = replace(options, builder="", builder_command="")
    return replace(options, **chosen)


def _introduce(options: Options, rubric: Rubric | None, notice: Say) -> None:
    roles = Roles.of(options)
    for line in roles.credentials():
        notice(line)
    if any(each and each.estimate_cost(1000, 1000) is None for each in roles):
        notice("a model's price is not known beforehand: the cap on cost counts what is reported")
    if options.checker == NOBODY and rubric:
        notice("there is no checker, so only checks decide, and an item with none is blocked")


def _pin(rubric: Rubric, settings: Settings) -> PinnedRubric:
    pipeline.require_own_page(rubric, "the loop")
    pipeline.require_means(rubric, settings, None)
    path = rubric.folder.relative_to(rubric.root) / Path(rubric.name).name
    return PinnedRubric(path.as_posix(), rubric.mask(rubric.title), rubric.text)


def _rubric_now(repo: Repository, run: Run) -> Rubric | None:
    """None where the person's checkout no longer has it, as on another branch."""
    path = repo.root / run.rubrics[-1].path
    return read_rubric(path, repo.root) if path.exists() else None


def _judge_again(run: Run) -> None:
    """The same commit, under what the person has changed. A build in progress goes on."""
    last, rubric = run.current, len(run.rubrics) - 1
    if last.step is Step.DONE and last is not run.start:
        again = Round(last.number, rubric, Step.GATES, again=last.again + 1)
        run.history.append(
            replace(again, commit=last.commit, tree=last.tree, left_out=last.left_out)
        )
    else:
        last.rubric, last.step = rubric, Step.GATES if last.commit else last.step


def _sign_off(repo: Repository, run: Run, what: str) -> None:
    last = run.current
    open_to_a_person = _open_to_a_person(run, last) if last.step is Step.DONE else {}
    edits = last.unsigned_edits
    if what not in open_to_a_person and edits and any(what == each.item for each in edits.failed):
        what = EDITS
    if what not in open_to_a_person:
        others = f"These are: {', '.join(open_to_a_person)}." if open_to_a_person else "Nothing is."
        raise MihenkError(f"`{what}` is not blocked, so it cannot be signed off", others)
    person = run_branch.user_of(repo)
    signed = (last.commit, what, open_to_a_person[what], f"{person.name} <{person.email}>")
    run.sign_offs.append(SignOff(*signed, time.time()))
    judging.apply_sign_offs(run, last)


def _open_to_a_person(run: Run, last: Round) -> dict[str, str]:
    """What can be signed off, with the words that go on record."""
    if last is run.start:
        return {START: "The rubric passes at the start."} if last.verdict is Verdict.APPROVE else {}
    blocked = {item.id: item.text for item in last.audit.items if item.status is Status.BLOCKED}
    if edits := last.unsigned_edits:
        blocked[EDITS] = f"Edits to {', '.join(edits.files)}"
    return blocked
