"""Running a round's commands again, with the files that do the judging as they were."""

from collections.abc import Iterator

from mihenk.audit import commands, pipeline
from mihenk.audit.results import Status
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
    failed = _failures(context, round_, as_they_were)
    # A new test may rest on what the change added to an old helper.
    if failed and without_new_tests != as_they_were:
        failed = min(failed, _failures(context, round_, without_new_tests), key=len)
    diff = context.rubric.mask(inspection.shown_patch(repo, as_they_were, round_.tree))
    return Rerun(edited, shorten(diff, _LONGEST_DIFF), failed)


def _failures(context: Context, round_: Round, tree: str) -> tuple[FailedCommand, ...]:
    try:
        return tuple(_failed_commands(context, round_, tree))
    except MihenkError as error:  # the edits are needed even to prepare it, or to start its page
        return (FailedCommand("set-up", "failed", context.rubric.mask(str(error))),)


def _failed_commands(context: Context, round_: Round, tree: str) -> Iterator[FailedCommand]:
    rubric, job = context.rubric, (context.rubric, context.settings, context.progress)
    commit = run_branch.commit_tree(context.repo, tree, round_.commit, "As they were\n")
    context.worktree.prepare(commit, *job)
    for gate in commands.run_gates(*job):
        if gate.status is Status.FAIL:
            yield FailedCommand(gate.command, gate.reason, gate.output)
    checks = [(item.id, command.text) for item in rubric.items for command in item.commands]
    if not checks:
        return
    with pipeline.site_of(rubric, context.progress) as site:
        for item, command in checks:
            ran = commands.run(command, *job, site and site.address)
            if not ran.passed:
                yield FailedCommand(rubric.mask(command), ran.ending, ran.output, item)
