"""The judging half of a round. Nothing here reads what the builder said."""

from dataclasses import replace

from mihenk.audit import checker, commands, pipeline
from mihenk.audit.results import Audit, ItemResult, Status
from mihenk.browser.driving.server import SiteError
from mihenk.checkout import folders
from mihenk.errors import MihenkError
from mihenk.git import run_branch
from mihenk.loop import challenging, endings, inspection, prose, rerun
from mihenk.loop.context import Context
from mihenk.loop.record import EDITS, Charge, Round, Run, Step


def run_gates(context: Context, round_: Round) -> Step:
    run, repo = context.run, context.repo
    run_branch.move_branch(repo, run.branch, round_.commit, [r.commit for r in run.history])
    round_.audit, round_.findings, round_.broken, round_.rerun = Audit(()), (), False, None
    if round_ is not run.start:
        context.progress("reviewing the change")
        start = run.start.commit
        round_.findings = inspection.review_change(repo, start, round_.commit, context.policy)
    job = (context.rubric, context.settings, context.progress)
    try:
        context.worktree.prepare(round_.commit, *job)
    except MihenkError as error:
        return _broken(context, round_, error)
    round_.audit = Audit((), commands.run_gates(*job))
    if round_ is not run.start:
        round_.findings += challenging.challenge_change(context, round_.commit)
    return Step.CAPTURE


def capture(context: Context, round_: Round) -> Step:
    folder = context.folder.evidence(round_)
    folders.remove(folder)
    folder.mkdir(parents=True)
    is_for_checker = context.roles.checker is not None and round_ is not context.run.start
    try:
        measured = pipeline.measure(
            context.rubric, folder, context.settings, context.progress, for_checker=is_for_checker
        )
    except MihenkError as error:
        return _broken(context, round_, error)
    round_.audit = replace(measured, gates=round_.audit.gates)
    if round_ is context.run.start:
        return Step.DONE
    as_measured = context.worktree.tree(with_new_files=False)
    round_.findings += inspection.rewritten(
        context.repo, round_.tree, as_measured, context.settings
    )
    if not round_.has_failure:
        rerun.require_own_build(context, round_)
    look_for_cheats(context, round_)
    return Step.CHECK if context.roles.checker and not round_.is_refused_by_gates else Step.DONE


def look_for_cheats(context: Context, round_: Round) -> None:
    """A pass may rest on no change at all, or on edits to the files that do the judging."""
    if not round_.has_failure and round_.tree == context.run.start.tree:
        round_.findings += (
            inspection.empty_change(context.run.rubrics[-1].path, context.settings),
        )
    if not (round_.has_failure or round_.rerun):
        round_.rerun = rerun.rerun(context, round_)


def ask_checker(context: Context, round_: Round) -> Step:
    run, provider = context.run, context.roles.checker
    if provider is None:
        return Step.DONE
    endings.require_budget(run)
    context.worktree.check_out(round_.commit)  # the commit, and nothing that a gate left behind
    graded = checker.grade(
        round_.audit,
        context.rubric,
        context.folder.evidence(round_),
        provider,
        context.progress,
        max_cost_usd=run.usd_left,
        views=prose.views(context.repo, run.start.commit, round_.commit, context.rubric),
    )
    assert graded.grading
    round_.charges.append(Charge("checker", graded.grading.usage))
    if (failure := graded.failure) and failure.usage_limit:
        raise endings.paused(
            run, f"The checker cannot go on now: {failure.message}", failure.resets_at
        )
    if failure:
        raise endings.failed(run, "checker", failure.message, failure.hint)
    round_.audit = graded
    return Step.DONE


def apply_sign_offs(run: Run, round_: Round) -> None:
    """A person's word counts for the commit that they looked at, and no other."""
    if round_.step is not Step.DONE:
        return
    if round_.rerun and run.is_signed_off(round_, EDITS):
        round_.rerun = replace(round_.rerun, signed_off=True)
    texts = [item.text for item in round_.audit.items]
    # A fixed rubric may renumber an item, so its id counts only where its text is not enough.
    people = {
        item.id: each.person
        for each in run.sign_offs
        for item in round_.audit.items
        if (each.commit, each.text) == (round_.commit, item.text)
        and (each.item == item.id or texts.count(item.text) == 1)
    }
    items = (
        replace(item, status=Status.PASS, source="human", reason=f"Seen by {people[item.id]}.")
        if item.status is Status.BLOCKED and item.id in people
        else item
        for item in round_.audit.items
    )
    round_.audit = replace(round_.audit, items=tuple(items))


def _broken(context: Context, round_: Round, error: MihenkError) -> Step:
    """What worked before a build and does not now is the builder's to fix. Otherwise it is the
    set-up, or a rubric that a person has just changed."""
    earlier = context.run.history[: context.run.place_of(round_)]
    if not any(each.rubric == round_.rubric and each.step is Step.DONE for each in earlier):
        raise error
    mask = context.rubric.mask
    reason = f"It could not be judged: {mask(str(error))}"
    items = (
        ItemResult(item.id, mask(item.text), Status.FAIL, "measured", reason)
        for item in context.rubric.items
    )
    output = mask(error.output) if isinstance(error, SiteError) else ""
    round_.audit = Audit(tuple(items), round_.audit.gates, server_output=output)
    round_.broken = True
    return Step.DONE
