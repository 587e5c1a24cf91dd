"""The reports of real runs, in a real browser."""

import shutil
from pathlib import Path

from playwright.sync_api import expect

from mihenk.output.loop_diffs import MOST_LINES
from tests.support.model_standin import BAD_KEY
from tests.support.reports import MARKUP, eventful_run
from tests.support.samples import GITHUB_TOKEN

DONE = "1. It says done. `check: run grep -q done app.txt`\n"


def start(repo, script, rubric=DONE, app="todo\n", **options):
    repo.commit({"rubric.md": rubric, "app.txt": app})
    words = ("loop", "rubric.md", "--task", "Finish", "--builder-command", script, "--json")
    return Path(repo.mihenk(*words, **options).json["report"])


def file_in(page, place, path):
    return page.locator(f"{place} .file").filter(has=page.get_by_text(path, exact=True))


def test_a_run_shows_all_that_a_person_must_review_after_its_branch_is_gone(repo, standin, view):
    run = eventful_run(repo, standin).json
    repo.git("branch", "--delete", "--force", run["branch"])
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("prune")
    page = view(repo.mihenk("runs", "open").stdout.strip())

    assert_shows_the_whole_change(page)
    assert_shows_what_a_person_decided(page)
    assert_shows_the_checkers_part(page)
    expect(page.locator("#edits")).to_contain_text("Without the edits, sh ci.sh exited 7.")
    expect(page.locator("#edits .added")).to_have_text("+exit 0")
    # mihenk-ignore[brittle-selector]: this step must come first
    expect(page.locator(".steps code").first).to_have_text(
        f"mihenk loop --resume {run['run']} --sign-off edits"
    )
    expect(page.locator("marquee")).to_have_count(0)
    assert "`" not in "".join(page.locator(".summary, .progress").all_inner_texts())
    assert not any(secret in page.content() for secret in ("hunter2", GITHUB_TOKEN))
    assert "The rubric was changed" in repo.mihenk("runs", "show").stdout


def assert_shows_the_whole_change(page):
    listed = page.get_by_role("list", name="Files").get_by_role("link")
    assert [" ".join(text.split()) for text in listed.all_inner_texts()] == [
        "app.txt +4 -1",
        "ci.sh a script that the rubric runs +1 -1",
        "new.txt renamed from old name.txt",
        'src/"a" b/ü.txt new +1 -0',
        ".env withheld",
        "a.lock new lock file +7,000 -0",
        "client.js new generated +2 -0",
        "logo.png new binary",
    ]
    added = file_in(page, "#change", "app.txt").locator(".added")
    expect(added).to_have_text(["+one", "+two", f"+{MARKUP}", "+done"])
    expect(page.locator("#change").get_by_text(r"+\u202eturned")).to_be_visible()
    generated = file_in(page, "#change", "client.js").locator("pre")
    expect(generated).to_be_hidden()
    listed.filter(has_text="client.js").click()
    expect(generated).to_be_in_viewport()
    assert "package-1" not in page.content()
    expect(file_in(page, ".round", "app.txt").last).to_contain_text("+two")
    expect(file_in(page, ".round", "a.lock")).to_contain_text("-- a.lock")


def assert_shows_what_a_person_decided(page):
    expect(page.locator(".summary .caution")).to_contain_text("The rubric was changed")
    changed, signed = page.locator(".decision").all()
    expect(changed).to_contain_text("in force from round 2b on")
    expect(changed.locator(".removed")).to_have_text("-3. It sings.")
    expect(signed).to_contain_text("It reads well. By Test <test@example.invalid>")
    expect(page.get_by_role("row", name="It sings")).to_contain_text("no longer in the rubric")
    marks = {mark.get_attribute("title") for mark in page.locator("td .cell").all()}
    assert marks <= {text.strip() for text in page.locator(".legend li").all_inner_texts()}
    assert "signed off by a person" in marks


def assert_shows_the_checkers_part(page):
    latest = page.locator(".round", has=page.locator("#round-2b-1"))
    expect(latest.locator(".caution code")).to_have_text("Read ../outside")
    expect(latest).to_contain_text("Checker: 10")
    expect(latest.locator(".cost")).to_contain_text("tokens, $0.")
    expect(page.locator("#round-2b-1 .opinion")).to_contain_text("The checker agrees. done </pre>")
    expect(page.locator("#round-2b-1 .opinion")).to_contain_text("It cites app.txt.")
    page.get_by_role("columnheader").get_by_role("link", name="2", exact=True).click()
    expect(page.locator("#round-2-3 .labels")).to_be_visible()
    expect(page.locator("#round-2-3 .labels")).to_have_text("blocked by the checker")


def test_a_checker_that_fails_is_named_with_the_next_step(repo, standin, view):
    standin.always(BAD_KEY)
    page = view(start(repo, "echo done > app.txt", env=standin.env()))
    expect(page.locator(".summary")).to_contain_text("The checker failed")
    expect(page.locator(".steps")).to_contain_text("mihenk loop --resume 1-finish")
    # mihenk-ignore[brittle-selector]: the latest round must come first
    expect(page.locator(".round").first).to_contain_text("Not finished")


def test_a_rubric_that_passes_at_the_start_offers_both_ways_on(repo, view):
    page = view(start(repo, "touch tidied", app="done\n"))
    resume = "mihenk loop --resume 1-finish"
    steps = [f"{resume} --accept-rubric", f"{resume} --sign-off start"]
    expect(page.locator(".steps code")).to_have_text(steps)
    expect(page.locator(".round")).to_contain_text("already passes")
    expect(page.locator("#change")).to_have_count(0)


def test_a_folder_with_only_the_rounds_diffs_still_lists_the_change(repo, view):
    report = start(
        repo, f"[ $MIHENK_ROUND = 1 ] && echo {GITHUB_TOKEN} > app.txt || echo done > app.txt"
    )
    for diff in report.parent.glob("diffs/start-to-*"):
        diff.unlink()
    page = view(repo.mihenk("runs", "open").stdout.strip())
    expect(page.locator("#change .remark")).to_have_text(["In round 1:", "In round 2:"])
    expect(page.locator("#change .added")).to_contain_text(["+[masked", "+done"])

    shutil.rmtree(report.parent / "diffs")
    page = view(repo.mihenk("runs", "open").stdout.strip())
    expect(page.locator("#change")).to_contain_text("no longer holds its diffs")


def test_no_file_of_a_huge_change_goes_unnamed_or_crowds_out_a_short_one(repo, view):
    script = "echo done > app.txt; for n in 1 2 3 4; do seq 3000 > $n.css; done; touch $(seq 600)"
    page = view(start(repo, f"{script}; mkdir z; mv [0-9] [0-9][0-9] [0-9][0-9][0-9] z"))
    # mihenk-ignore[brittle-selector]: the first file is the one that is cut
    expect(page.locator("#change .file").first).to_contain_text("It is cut short here")
    expect(file_in(page, "#change", "app.txt").get_by_text("+done")).to_be_visible()
    expect(page.locator("#change .diff span")).to_have_count(MOST_LINES)
    assert all(f"z/{n}" in page.locator("#change").text_content() for n in (1, 99, 600))
