"""The checker, through a real provider against the stand-in."""

import hashlib
import json
import time
from dataclasses import replace

import pytest

from mihenk.audit import checker, checker_files, judging
from mihenk.audit.results import Audit, Opinion, Reading, Status, from_stored, to_stored
from mihenk.audit.rubric import parse_rubric, read_rubric
from mihenk.browser.evidence import Evidence, Figure, KeyFrame, Outcome
from mihenk.browser.plan import Viewport
from mihenk.checkout import readable
from mihenk.errors import MihenkError
from mihenk.providers.registry import connect
from tests.support.model_standin import API_PROVIDERS, BAD_KEY, Call, ModelStandIn, UsageLimit
from tests.support.pictures import picture

TOKEN = "ghp_" + "a1B2" * 9

RUBRIC = "1. It builds. `check: run echo built well`\n2. It reads well."


@pytest.fixture
def standin():
    with ModelStandIn() as server:
        yield server


def answer(*statuses, evidence=("app.js",)):
    return {
        "items": [
            {"id": str(n), "status": status, "reason": f"Seen {n}.", "evidence": list(evidence)}
            for n, status in enumerate(statuses, 1)
        ]
    }


def run_audit(repo, standin):
    repo.write({"rubric.md": RUBRIC, "app.js": "start()"})
    return repo.mihenk("audit", "--json", env=standin.env())


def results(document):
    return [(item["status"], item["source"]) for item in document["items"]]


def picture_of(name):
    return picture(colour=tuple(hashlib.sha256(name.encode()).digest()[:3]))


def capture_of(folder, name="switch", during=1):
    names = ["before", *(f"during-{n + 1}" for n in range(during)), "after"]
    frames = tuple(KeyFrame(f"{name}/{each}.png", 16 * n, each) for n, each in enumerate(names))
    (folder / name).mkdir(parents=True)
    for frame in frames:
        (folder / frame.name).write_bytes(picture_of(frame.name))
    (folder / name / "facts.json").write_text('{"layout_shift_total": 0.25}')
    return Evidence(name, Viewport(), 500, frames, f"{name}/facts.json", (), (), ())


def grade(repo, standin, front="", captures=(), provider="ollama", **options):
    repo.write({"rubric.md": f"---\n{front}\n---\n- Calm", "app.js": "start()"})
    rubric = read_rubric(repo.path / "rubric.md")
    audit = Audit((judging.measured(rubric.items[0], []),), captures=captures)
    model = connect(standin.settings(provider))
    return checker.grade(audit, rubric, repo.path / "out", model, print, **options)


@pytest.mark.parametrize(
    ("outcomes", "when_it_says"),
    [
        ([], "pass blocked fail"),
        (["pass"], "pass blocked fail"),
        (["pass", "cannot-measure"], "pass blocked fail"),
        (["pass", "blocked", "cannot-measure"], "blocked blocked blocked"),
        (["blocked", "fail", "pass"], "fail fail fail"),
    ],
)
def test_the_checker_is_only_ever_stricter_than_a_check(tmp_path, outcomes, when_it_says):
    (item,) = parse_rubric("- A", "r.md", tmp_path, tmp_path).items
    measured = judging.measured(item, [Reading("c", "s", Outcome(each), "") for each in outcomes])
    opinions = [Opinion(status, "", ()) for status in (Status.PASS, Status.BLOCKED, Status.FAIL)]
    assert [judging.with_opinion(measured, o).status for o in opinions] == when_it_says.split()


def test_it_reads_the_source_and_decides_what_has_no_check(repo, standin):
    standin.answer(Call("Read", file_path="app.js"), answer("pass", "pass"))
    result = run_audit(repo, standin)

    assert (result.code, results(result.json)) == (0, [("pass", "measured"), ("pass", "model")])
    assert result.json["items"][1]["evidence"] == ["app.js"]
    assert result.json["meta"]["usage"]["input_tokens"] > 0
    assert "built well" in standin.requests[0].prompt
    assert "start()" in standin.requests[1].tool_results[0]


@pytest.mark.parametrize(
    ("unusable", "complaint"),
    [
        ("Looks good to me!", "is not the JSON"),
        (answer("approved"), "is not the JSON"),
        (answer(), "leaves out item 1"),
        (answer("pass", evidence=["gone.js", "../rubric.md"]), "without citing a file that exists"),
        ({"items": answer("pass")["items"] + answer("fail")["items"]}, "more than one status"),
    ],
)
def test_an_unusable_answer_is_asked_for_once_more(repo, standin, unusable, complaint):
    standin.answer(unusable, answer("pass"))
    audit = grade(repo, standin)
    assert (audit.verdict, audit.complete) == ("approve", True)
    assert complaint in standin.requests[1].prompt
    assert standin.requests[1].turn == 0


def test_an_answer_is_understood_however_it_is_spelt(repo, standin):
    item = {"id": 1, "status": "PASS", "reason": TOKEN, "evidence": ["./app.js:12-14", "gone.js"]}
    standin.answer(f"Here it is:\n```json\n{json.dumps({'items': [item]})}\n```")
    (result,) = grade(repo, standin).items
    assert (result.status, result.evidence) == ("pass", ("app.js",))
    assert result.reason == "[masked GitHub token]"


@pytest.mark.parametrize("failure", [BAD_KEY, answer("pass")], ids=["refused", "an item short"])
def test_after_two_failures_its_items_are_blocked_and_measurements_kept(repo, standin, failure):
    standin.answer(failure, failure)
    result = run_audit(repo, standin)

    assert (result.code, results(result.json)) == (2, [("pass", "measured"), ("blocked", "model")])
    assert not result.json["meta"]["complete"]
    assert result.json["meta"]["error"]["message"] in result.stderr
    assert len(standin.requests) == 2


def test_a_missing_key_loses_no_measurement(repo):
    repo.write({"rubric.md": RUBRIC})
    result = repo.mihenk("audit", "--json", "--provider", "anthropic")
    assert (result.code, results(result.json)) == (2, [("pass", "measured"), ("blocked", "model")])
    assert "ANTHROPIC_API_KEY" in result.json["meta"]["error"]["hint"]


def test_a_failed_checker_approves_nothing_and_excuses_nothing(repo, standin):
    standin.always(BAD_KEY)
    audit = grade(repo, standin)
    passed, failed = (replace(audit.items[0], status=s) for s in (Status.PASS, Status.FAIL))
    assert replace(audit, items=(passed,)).verdict == "blocked"
    assert replace(audit, items=(passed,)).exit == 2
    assert replace(audit, items=(failed,)).exit == 1


def test_a_usage_limit_is_recognisable_and_not_asked_again(repo, standin):
    resets_at = time.time() + 7200
    standin.answer(UsageLimit(resets_at))
    failure = grade(repo, standin).failure
    assert failure.usage_limit
    assert failure.resets_at == pytest.approx(resets_at, abs=600)


def test_nothing_is_asked_with_no_budget(repo, standin):
    assert not grade(repo, standin, max_cost_usd=0).complete
    assert standin.requests == []


def test_a_copy_that_changes_during_grading_voids_the_answer(repo, standin, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    def tamper(_request):
        next(tmp_path.glob("mihenk-*/0/app.js")).write_text("finished()")
        return answer("pass")

    standin.answer(tamper)
    audit = grade(repo, standin)
    assert (audit.items[0].status, audit.exit) == ("blocked", 2)
    assert "changed during grading" in audit.failure.message


def test_a_provider_with_no_tools_is_refused_before_anything_runs(repo):
    repo.write({"rubric.md": "---\ngates: touch ran\n---\n- A"})
    result = repo.mihenk("audit", env={"MIHENK_PROVIDER": "codex-cli"})
    assert result.code == 2
    assert "codex-cli cannot be the checker" in result.stderr
    assert not (repo.path / "ran").exists()


@pytest.mark.parametrize("provider", API_PROVIDERS)
def test_it_gets_the_key_frames_first_and_can_only_read_its_copy(repo, standin, provider):
    capture = capture_of(repo.path / "out")
    standin.answer(
        Call("Read", file_path="switch/facts.json"),
        Call("Read", file_path=str(repo.path / "app.js")),
        Call("Write", file_path="app.js", content="finished()"),
        answer("pass", evidence=["switch/during-1.png"]),
    )
    audit = grade(repo, standin, "serve: .\nscenarios: {switch: }", (capture,), provider)

    first, last = standin.requests[0], standin.requests[-1]
    assert first.images == [picture_of(frame.name) for frame in capture.frames]
    assert sorted(first.tools) == ["Glob", "Grep", "Read"]
    assert ["Refused" in said for said in last.tool_results] == [False, True, True]
    assert [call.split()[0] for call in audit.grading.denied] == ["Read", "Write"]
    assert (audit.verdict, audit.items[0].evidence) == ("approve", ("switch/during-1.png",))


def test_frames_that_do_not_fit_are_shared_out_and_named(repo, standin):
    captures = tuple(capture_of(repo.path / "out", name, during=12) for name in "ab")
    standin.answer(answer("pass"))
    grade(repo, standin, "serve: .\nscenarios: {a: , b: }", captures)

    (request,) = standin.requests
    names = {picture_of(f.name): f.name for capture in captures for f in capture.frames}
    sent = [names[image] for image in request.images]
    assert [name[0] for name in sent] == ["a"] * 10 + ["b"] * 10
    assert {"b/before.png", "b/after.png"} <= set(sent)
    assert request.prompt.count("not attached") == 8


def test_the_first_message_holds_the_facts_and_each_picture_and_text_once(repo, standin):
    out = repo.path / "out"
    captures = [
        replace(capture_of(out, name), page_texts=(f"{name}/page-text.txt",)) for name in "ab"
    ]
    for name in ("a/before.png", "b/before.png", "b/during-1.png"):
        (out / name).write_bytes(picture_of("alike"))
    for name in "ab":
        (out / name / "page-text.txt").write_text("Our address" + " and more" * 10_000)
    standin.answer(answer("pass", evidence=["b/page-text.txt"]))

    audit = grade(repo, standin, "serve: .\nscenarios: {a: , b: }", tuple(captures))

    (request,) = standin.requests
    distinct = ("alike", "a/during-1.png", "a/after.png", "b/after.png")
    assert request.images == list(map(picture_of, distinct))
    assert request.prompt.count("the same picture as a/before.png, attached image 1") == 2
    assert request.prompt.count("Our address") == request.prompt.count("only the start") == 1
    assert "layout_shift_total: 0.25" in request.prompt
    assert audit.verdict == "approve"


def test_an_audit_is_stored_and_read_back(repo, standin):
    standin.answer(answer("fail"))
    audit = grade(repo, standin, "serve: .", (capture_of(repo.path / "out"),))
    reading = Reading("fps 50", "switch", Outcome.FAIL, "", (), Figure(41, "fps", "higher"))
    audit = replace(audit, items=(replace(audit.items[0], readings=(reading,)),))

    stored = json.loads(json.dumps(to_stored(audit)))
    assert from_stored(stored) == audit
    assert from_stored(stored).items[0].status is Status.FAIL
    with pytest.raises(MihenkError, match="another version"):
        from_stored(stored | {"version": 2})


def copy_of(repo, tmp_path, front="", rubric_path="rubric.md", captures=()):
    repo.write({rubric_path: f"---\n{front}\n---\n- Calm"})
    rubric = read_rubric(repo.path / rubric_path, repo.path)
    copy = readable.ReadableCopy(tmp_path / "copy")
    checker_files.fill(copy, rubric, captures, repo.path / "out", {})
    return copy


def test_the_copy_leaves_out_what_the_checker_must_not_see(repo, tmp_path):
    withheld = [
        *("ignored.log", "private/notes.txt", "local.json", "web/.env.production", "deploy.pem"),
        *("CLAUDE.md", "web/Agents.md", ".claude/settings.json", ".mcp.json", ".cursor/rules/a"),
        *(".github/copilot-instructions.md", ".husky/pre-commit", "mihenk.toml", "MIHENK.md"),
        *("out/report.html", "switch/during-9.png", "switch/facts.json"),
        *("docs/report.html", "docs/audit.json", "docs/a/after.png", "docs/a/film/1.jpg"),
    ]
    kept = {".gitignore": "*.log", ".mihenkignore": "private/", "switch/a.js": "", "a.png": "\0"}
    kept |= {"docs/guide.md": "", "out/notes.md": "", "web/report.html": ""}
    repo.write(dict.fromkeys(withheld, "planted") | kept | {"program": "\0"})
    (tmp_path / "outside.txt").write_text("planted")
    links = {"far": "../outside.txt", "up": "..", "env": "web/.env.production", "near": "a.png"}
    for name, target in links.items():
        (repo.path / name).symlink_to(target)

    copy = copy_of(repo, tmp_path, "copy: local.json", captures=[capture_of(repo.path / "out")])

    assert set(copy.sources) == {*kept, "near", "rubric.md"}
    on_disk = [path for path in copy.root.rglob("*") if not path.is_dir()]
    assert len(on_disk) == len(copy.sources) + len(copy.evidence)
    assert not any(path.is_symlink() or b"planted" in path.read_bytes() for path in on_disk)


def test_the_copy_masks_secrets_and_login_values(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("PIN", "4711")
    repo.write({"seed.js": f"token = '{TOKEN}'\npin = 4711\n"})
    copy = copy_of(repo, tmp_path, 'serve: .\nlogin: {fill: {input: "${PIN}"}}')
    assert (
        copy.root / "seed.js"
    ).read_text() == "token = '[masked GitHub token]'\npin = [masked]\n"


def test_source_narrows_the_copy_from_the_rubrics_folder(repo, tmp_path):
    repo.write({"src/a.js": "", "src/a.test.js": "", "api/b.py": ""})
    copy = copy_of(repo, tmp_path, "source: [../src, '!../**/*.test.js']", "rubrics/r.md")
    assert copy.sources == ["src/a.js"]


def test_a_large_picture_is_copied_after_the_source(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(readable, "LARGEST_FILE_BYTES", 50)
    repo.write({"a.png": "\0" * 60, "b.js": "b" * 60, "c.js": ""})
    copy = copy_of(repo, tmp_path)
    assert (copy.sources[-1], copy.too_large) == ("a.png", ["b.js"])


def test_a_full_copy_keeps_what_is_nearest_the_rubric(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(readable, "MOST_BYTES", 100)
    repo.write({"api/b.py": "b" * 60, "web/a.js": "a" * 60})
    copy = copy_of(repo, tmp_path, rubric_path="web/r.md")
    assert (copy.sources, copy.too_large) == (["web/a.js", "web/r.md"], ["api/b.py"])
