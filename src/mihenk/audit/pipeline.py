"""An audit from start to end: gates, measurements, then the checker."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from mihenk.audit import checker, commands, judging
from mihenk.audit.commands import Progress
from mihenk.audit.items import Item
from mihenk.audit.reports import BASE_FOLDER
from mihenk.audit.results import Audit, Base, ItemResult, Reading, Status
from mihenk.audit.rubric import Rubric
from mihenk.browser.capture import capture, serving
from mihenk.browser.chromium import find_browser, require_extra
from mihenk.browser.driving.server import RunningSite
from mihenk.browser.evidence import Evidence, Outcome
from mihenk.checkout import builds, folders
from mihenk.checkout.checkout import of_commit
from mihenk.config.settings import Settings
from mihenk.errors import MihenkError
from mihenk.git.checkouts import commit_of
from mihenk.git.repository import Repository
from mihenk.git.run_branch import files_of
from mihenk.providers.base import Provider


def audit(
    rubric: Rubric, folder: Path, settings: Settings, provider: Provider | None, progress: Progress
) -> Audit:
    """Judge every item, whatever the gates say. The evidence goes into `folder`."""
    require_means(rubric, settings, provider)
    gates = commands.run_gates(rubric, settings, progress)
    try:
        measured = measure(rubric, folder, settings, progress, for_checker=provider is not None)
    except MihenkError as error:
        # A failed build is the likeliest reason that there is no page.
        failed = [f"`{g.command}` {g.reason}" for g in gates if g.status is Status.FAIL]
        error.hint += f" Before that, the gate {failed[0]}." if failed else ""
        raise
    measured = replace(measured, gates=gates)
    return checker.grade(measured, rubric, folder, provider, progress) if provider else measured


def require_means(rubric: Rubric, settings: Settings, provider: Provider | None) -> None:
    """Refuse now, before any slow command has run, what would stop the audit later."""
    if provider:
        checker.require_tools(provider)
    if rubric.plan:
        require_extra()
        find_browser(settings["audit.browser"])


def measure(
    rubric: Rubric, folder: Path, settings: Settings, progress: Progress, *, for_checker: bool
) -> Audit:
    """Capture the page, if there is one, and run every check. No gate is run, no model asked."""
    captures: list[Evidence] = []
    with site_of(rubric, progress) as site:
        if rubric.plan and site:
            plan, browser = (
                replace(rubric.plan, wants_content=for_checker),
                settings["audit.browser"],
            )
            captures = capture(
                plan, folder, address=site.address, browser=browser, progress=progress
            )
        job = (rubric, settings, progress, site and site.address)
        items = []
        for item in rubric.items:
            ran = [commands.run_check(command, *job) for command in item.commands]
            result = judging.measured(item, [*_page_readings(item, captures), *ran])
            items.append(replace(result, text=rubric.mask(item.text)))
        output = rubric.mask(site.output()) if site else ""
    return Audit(tuple(items), captures=tuple(captures), server_output=output)


def site_of(rubric: Rubric, progress: Progress) -> AbstractContextManager[RunningSite | None]:
    """Keeps its page up, if it has one."""
    if not rubric.plan:
        return nullcontext()
    rubric.hide_secrets()
    site = rubric.plan.site
    site = replace(
        site, start=site.start and rubric.localized(site.start), env=rubric.environment()
    )
    return serving(replace(rubric.plan, site=site), progress)


def audit_with_base(
    rubric: Rubric,
    folder: Path,
    settings: Settings,
    provider: Provider | None,
    progress: Progress,
    *,
    repo: Repository,
    revision: str,
) -> tuple[Audit, Base]:
    """Audit the working tree, and a revision by the same rubric."""
    require_own_page(rubric, "--base")
    require_means(rubric, settings, provider)
    commit = commit_of(repo, revision)

    def base_progress(message: str) -> None:
        progress(f"{revision}: {message}")

    with of_commit(repo, commit) as checkout:
        earlier = rubric.moved_to(checkout)
        written = commands.prepare(earlier, checkout, settings, base_progress)
        stale = builds.stale_copies(checkout, rubric.copied(), files_of(repo, commit))
        current = audit(rubric, folder, settings, provider, progress)
        try:
            before = audit(earlier, folder / BASE_FOLDER, settings, provider, base_progress)
            _require_rebuilt(earlier, stale, written)
        except MihenkError as error:
            # The rubric has just worked, so the fault lies with the revision's checkout.
            reason = rubric.mask(error.message)
            items = (
                ItemResult(i.id, i.text, Status.BLOCKED, "measured", reason) for i in current.items
            )
            return current, Base(revision, commit, Audit(tuple(items)), reason)
    return current, Base(revision, commit, before)


def _require_rebuilt(earlier: Rubric, stale: dict[str, str], written: set[str]) -> None:
    """The user's build in a revision's checkout would have the working tree judged twice."""
    if not stale:
        return
    now = folders.stamps(earlier.root)
    paths = [path for path in stale if not earlier.is_released(path)]
    if paths and all(path not in written and now.get(path) == stale[path] for path in paths):
        raise MihenkError(
            f"`copy` brings {paths[0]} as you built it, from other code. Build it in `prepare`"
        )


def require_own_page(rubric: Rubric, needed_by: str) -> None:
    """Refuse a rubric whose page would be the same whichever checkout is judged."""
    if not rubric.plan or (site := rubric.plan.site).start:
        return
    if site.serve is None:
        raise MihenkError(
            f"{site.where}: {needed_by} must see its own checkout, and `url` alone shows whatever "
            "is running",
            "Add `start` with the command that starts the app, or use `serve`.",
        )
    served = (rubric.folder / site.serve).resolve()
    if Path(site.serve).is_absolute() or not served.is_relative_to(rubric.root.resolve()):
        raise MihenkError(
            f"{site.where}: {needed_by} must see its own checkout, and `{site.serve}` is not in it",
            "Give `serve` a relative path inside the repository.",
        )


def _page_readings(item: Item, captures: Sequence[Evidence]) -> list[Reading]:
    measured = [
        Reading(m.check.text, each.scenario, m.outcome, m.reason, m.evidence, m.figure)
        for each in captures
        for m in each.measurements
        if (each.scenario, m.check) in item.checks
    ]
    # An item that only runs a command says nothing of the page.
    judged = {reading.scenario for reading in measured}
    faults = [
        Reading(
            "steps",
            each.scenario,
            Outcome.FAIL,
            each.fault,
            (each.frames[-1].name,) if each.frames else (),
        )
        for each in captures
        if each.fault and each.scenario in item.scenarios and each.scenario not in judged
        if item.checks or not item.commands
    ]
    return [*measured, *faults]
