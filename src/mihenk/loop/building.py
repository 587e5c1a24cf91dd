"""The builder's half of a round: its work, and the commit of what it may change."""

import os
import time
from functools import cache

from mihenk import process
from mihenk.git import run_branch
from mihenk.loop import endings, inspection
from mihenk.loop.brief import Brief, brief_for
from mihenk.loop.context import Context
from mihenk.loop.record import Build, Charge, Round, Step
from mihenk.providers.base import Provider, ProviderError, Request, TemporaryError, Workspace
from mihenk.secrets import MODEL_KEY_VARIABLES
from mihenk.storage import write_atomically
from mihenk.text import one_line, shorten

TRY_AGAIN_LATER = 75  # EX_TEMPFAIL
_LONGEST_SUMMARY = 4000


def build(context: Context, round_: Round) -> Step:
    run, worktree = context.run, context.worktree
    endings.require_budget(run)
    run_branch.require_not_checked_out(context.repo, run.branch)
    # An attempt that was cut off has left work, which need not be paid for again.
    goes_on = round_.attempts > 0 and worktree.holds(run.head.commit)
    if not goes_on:
        worktree.check_out(run.head.commit)
    worktree.put_copies_aside()
    round_.attempts += 1
    context.save()
    context.progress("the builder is working")
    brief, began = brief_for(context, goes_on=goes_on), time.monotonic()
    if provider := context.roles.builder:
        done, hint = _ask_model(context, round_, provider, brief)
    else:
        done, hint = _run_command(context, round_, brief), "Fix --builder-command."
    # Its word and its exit code prove nothing either way: whatever it changed is judged.
    if done.failure and worktree.tree(with_new_files=True) == run.head.tree:
        raise endings.failed(run, "builder", done.failure, hint, time.monotonic() - began)
    round_.build = done
    return Step.COMMIT


def commit(context: Context, round_: Round) -> Step:
    repo, parent = context.repo, context.run.head
    if not context.worktree.holds(parent.commit):
        return Step.BUILD  # the worktree was removed, with the work in it
    built = context.worktree.tree(with_new_files=True)
    tree, refused = context.protection.sift(parent.commit, built)
    subject = shorten(one_line(context.run.task), 60)
    made = run_branch.commit_tree(repo, tree, parent.commit, f"Round {round_.number}: {subject}\n")
    _store_diffs(context, round_, made)
    round_.left_out = tuple(inspection.finding_of(hit, context.settings) for hit in refused)
    round_.commit, round_.tree = made, tree
    return Step.GATES


def _store_diffs(context: Context, round_: Round, made: str) -> None:
    run, folder = context.run, context.folder
    # File by file, so that no mask reaches across one and takes it off the list.
    mask = cache(context.rubric.mask)
    for since, path in ((run.head, folder.diff(round_)), (run.start, folder.whole_diff(round_))):
        diff = inspection.shown_patch(context.repo, since.commit, made)
        write_atomically(path, "".join(map(mask, inspection.by_file(diff))))


def _ask_model(
    context: Context, round_: Round, provider: Provider, brief: Brief
) -> tuple[Build, str]:
    run, mask = context.run, context.rubric.mask
    request = Request(
        brief.system,
        brief.text,
        images=brief.images,
        workspace=Workspace(context.worktree.root, writable=True),
        timeout=run.seconds_left,
        max_cost_usd=run.usd_left,
        progress=context.progress,
    )
    try:
        reply = provider.ask(request)
    except ProviderError as error:
        round_.charges.append(Charge("builder", error.usage))
        if isinstance(error, TemporaryError):
            why = f"The builder cannot go on now: {mask(error.message)}"
            raise endings.paused(run, why, error.resets_at) from None
        return Build("", failure=mask(error.message)), mask(error.hint)
    round_.charges.append(Charge("builder", reply.usage))
    return Build(shorten(mask(reply.text), _LONGEST_SUMMARY), tuple(map(mask, reply.denied))), ""


def _run_command(context: Context, round_: Round, brief: Brief) -> Build:
    run = context.run
    # It is an agent of the user's choosing, so unlike a gate it keeps their keys.
    keys = {name: os.environ[name] for name in MODEL_KEY_VARIABLES if name in os.environ}
    done = process.run(
        run.options.builder_command,
        timeout=run.seconds_left,
        cwd=context.worktree.root,
        env={**context.rubric.environment(), **keys, "MIHENK_ROUND": str(round_.number)},
        stdin=f"{brief.system}\n{brief.text}",
        merge_output=True,
    )
    if done.code == TRY_AGAIN_LATER:
        raise endings.paused(run, "The builder's command asks to be tried again later", None)
    said = context.rubric.mask_output(done.stdout).strip()[-_LONGEST_SUMMARY:]
    ending = "it was stopped at the time cap" if done.code is None else f"it exited {done.code}"
    last_words = f": {one_line(said)[-200:]}" if said else ""
    return Build(said, failure="" if done.code == 0 else ending + last_words)
