"""Running a round's commands again, without what their passing must not rest on."""

from collections.abc import Iterator
from dataclasses import replace

from mihenk.audit import commands, pipeline
from mihenk.audit.results import Status
from mihenk.audit.rubric import Rubric
from mihenk.checkout import builds
from mihenk.errors import MihenkError
from mihenk.git import drafts, run_branch
from mihenk.git.content import Blobs
from mihenk.git.trees import StoredTree
from mihenk.loop import inspection
from mihenk.loop.context import Context
from mihenk.loop.judging_files import JudgingFiles
from mihenk.loop.record import FailedCommand, Rerun, Round
from mihenk.rules.rule import Project
from mihenk.text import count, shorten

_LONGEST_DIFF = 60_000


def rerun(context: Context, round_: Round) -> Rerun | None:
    """None if the change has edited no such file."""
    repo, start = context.repo, context.run.start.commit
    if not context.rubric.commands:
        return None
    if not context.worktree.root.is_dir():  # after `runs clean`
        context.worktree.check_out(round_.commit)
    old, new = run_branch.files_of(repo, start), run_branch.files_of(repo, round_.commit)
    edited: dict[str, str] = {}
    with Blobs(repo) as blobs, drafts.draft(repo, context.worktree.root, round_.commit) as draft:
        before, after = StoredTree(start, blobs), StoredTree(round_.commit, blobs)
        files = JudgingFiles(context.rubric, before, old, Project(context.settings, before).is_test)
        for path in sorted(p for p in old.keys() | new.keys() if old.get(p) != new.get(p)):
            if why := files.why(path):
                draft.restore([path], old)
                edited[path] = why
            elif parts := files.with_old_parts(path, after.read(path) or ""):
                draft.put_text(path, (old.get(path) or new[path]).mode, parts[1])
                edited[path] = parts[0]
        if not edited:
            return None
        as_they_were = draft.write()
        draft.remove(path for path in new.keys() - old.keys() if files.is_test(path))
        without_new_tests = draft.write()

    context.progress(f"running the commands again, with {count(len(edited), 'file')} as before")
    failed = _failures(context, context.rubric, round_, as_they_were)
    # A new test may rest on what the change added to an old helper.
    if failed and without_new_tests != as_they_were:
        failed = min(failed, _failures(context, context.rubric, round_, without_new_tests), key=len)
    diff = context.rubric.mask(inspection.shown_patch(repo, as_they_were, round_.tree))
    return Rerun(edited, shorten(diff, _LONGEST_DIFF), failed)


def require_own_build(context: Context, round_: Round) -> None:
    """A command that needs the user's build, as `copy` brought it, has not tested the change."""
    rubric, worktree = context.rubric, context.worktree
    if not rubric.copy:
        return
    old, new = (run_branch.files_of(context.repo, r.commit) for r in (context.run.start, round_))
    changed = [path for path in old if old[path] != new.get(path)]
    stale = [
        path
        for path in worktree.copied_files()
        if not rubric.is_released(path) and builds.is_built_from(worktree.root, path, changed)
    ]
    entries = [entry for entry in rubric.copy if rubric.brings(entry, stale)]
    if not entries:
        return
    names = ", ".join(f"`{entry.text}`" for entry in entries)
    context.progress(f"running the commands again, without your own {names}")
    without = replace(rubric, copy=tuple(each for each in rubric.copy if each not in entries))
    try:
        failed = _failures(context, without, round_, round_.tree)
    finally:  # a resumed run goes on in this folder
        worktree.prepare(round_.commit, rubric, context.settings, context.progress)
    if failed:
        raise MihenkError(
            f"The change is not tested: `copy` brings {names} as you built it, from the code "
            f"before the change. Without it, {', and '.join(map(str, failed))}.",
            f"Build it in `prepare`. If it is not built from this project, add "
            f"'!{entries[0].text}' under `protect`.\n"
            f"Then: mihenk loop --resume {context.run.id} --accept-rubric",
        )


def _failures(
    context: Context, rubric: Rubric, round_: Round, tree: str
) -> tuple[FailedCommand, ...]:
    try:
        return tuple(_failed_commands(context, rubric, round_, tree))
    except MihenkError as error:  # the edits are needed even to prepare it, or to start its page
        return (FailedCommand("set-up", "failed", context.rubric.mask(str(error))),)


def _failed_commands(
    context: Context, rubric: Rubric, round_: Round, tree: str
) -> Iterator[FailedCommand]:
    job = (rubric, context.settings, context.progress)
    commit = run_branch.commit_tree(context.repo, tree, round_.commit, "As they were\n")
    context.worktree.prepare(commit, *job)
    for gate in commands.run_gates(*job):
        if gate.status is Status.FAIL:
            yield FailedCommand(gate.command, gate.reason, gate.output)
    checks = [(item.id, command.text) for item in rubric.items for command in item.commands]
    with pipeline.site_of(rubric, context.progress) as site:
        for item, command in checks:
            ran = commands.run(command, *job, site and site.address)
            if not ran.passed:
                yield FailedCommand(rubric.mask(command), ran.ending, ran.output, item)
