import json
import subprocess
import sys

import pytest

from bench.relay_folder import Folder
from bench.relay_text import message_from, tools_of
from bench.review_cases import LABELS, MODES, Case, clone, read_cases, shards
from bench.review_scores import report
from tests.support.command import MIHENK, PROJECT, wait_until
from tests.support.repo import Repo

NO_LABELS = "repo,commit,finding,label,why\n"
FAULTY = "def half(n):\n    return n * 2\n"


@pytest.fixture
def case(tmp_path):
    repo = Repo.create(tmp_path / "clones" / "owner+name")
    repo.commit({"maths.py": "def half(n):\n    return n / 2\n", "use.py": "half(4)\n"})
    commit = repo.commit({"maths.py": FAULTY})
    fix = repo.commit({"maths.py": "def half(n):\n    return n // 2\n"})
    return Case("Python", "owner/name", commit, fix, "maths.py:2-2", "It doubles.")


def finding(title, line=2, severity="high"):
    words = {"title": title, "description": "It is wrong.", "suggestion": "Divide."}
    return {"file": "maths.py", "line": line, "line_end": line, "severity": severity, **words}


def test_a_clone_has_no_later_history(case, tmp_path):
    clone(case, tmp_path / "clones", tmp_path / "copy")
    copy = Repo(tmp_path / "copy")
    assert (copy.path / "maths.py").read_text() == FAULTY
    assert case.fix not in copy.git("cat-file", "--batch-all-objects", "--batch-check")


def test_no_shard_has_two_cases_of_a_repository():
    cases = read_cases(LABELS / "review-cases.csv")
    split = shards(cases, 4)
    assert sorted(case for shard in split for case in shard) == sorted(cases)
    assert [len({case.repo for case in shard}) for shard in split] == list(map(len, split))


def test_a_label_decides_what_is_found(tmp_path):
    faulty = Case("Python", "owner/name", "a" * 40, "b" * 12, "maths.py:2-2", "It doubles.")
    clean = Case("Python", "owner/name", "c" * 40, "", "", "")
    findings = {
        "diff": [finding("Naming", severity="low"), finding("Far away", line=90)],
        "tools": [finding("Doubles"), finding("Far away", line=90)],
        "verify": [finding("Doubles")],
    }
    usage = {"input_tokens": 1, "output_tokens": 1}
    meta = {"lookups": 0, "dropped": 0, "unverified": 0, "usage": usage}
    (tmp_path / "results").mkdir()
    for case in (faulty, clean):
        for mode, own in findings.items():
            saved = {"seconds": 5, "relayed": True, "review": {"findings": own, "meta": meta}}
            case.result_path(tmp_path, mode).write_text(json.dumps(saved))
    labels = tmp_path / "labels.csv"
    labels.write_text(NO_LABELS)

    before = list(report([faulty, clean], tmp_path, labels, everywhere=False))
    candidates = [text for text in before if text.startswith("unlabelled")]
    decided = {text.split()[1]: "same" if "Doubles" in text else "other" for text in candidates}
    labels.write_text(NO_LABELS + "".join(f"{key},{label},\n" for key, label in decided.items()))
    after = list(report([faulty, clean], tmp_path, labels, everywhere=True))

    assert len(candidates) == 2
    assert "| Defects found, of 1 | 0 | 0 | 0 |" in before
    assert "| Defects found, of 1 | 0 | 1 | 1 |" in after
    assert "| `medium` or worse on clean changes | 1 | 2 | 1 |" in after
    assert "| Seconds, median | 5 | 5 | 10 |" in after
    assert ["Far away" in text for text in after if text.startswith("unlabelled")] == [True]


def test_a_relayed_run_asks_a_verifier_only_to_verify_and_resumes(case, tmp_path):
    cases, output, folder = tmp_path / "cases.csv", tmp_path / "out", Folder(tmp_path / "relay")
    cases.write_text(f"{','.join(Case._fields)}\n{','.join(case)}\n")
    command = [sys.executable, "bench/review_quality.py", "run", output, "--cases", cases]
    command += ["--clones", tmp_path / "clones", "--relay", folder.path, "--shards", "1"]
    command += ["--mihenk", MIHENK]

    def reply_to(turn):
        if tools_of(turn) and turn.number == 1:
            return message_from(turn, '[{"name": "Grep", "arguments": {"pattern": "half"}}]')
        found = finding("Doubles") | {"snippet": "    return n * 2"}
        answer = {"findings": [] if turn.queue == "verify-1" else [found]}
        return {"role": "assistant", "content": json.dumps(answer)}

    def answer_until_done():
        for queue in folder.queues():
            for turn in folder.turns(queue, answered=False):
                folder.answer(turn, reply_to(turn))
        return run.poll() is not None

    with subprocess.Popen(command, cwd=PROJECT) as run:
        try:
            wait_until(answer_until_done)
        finally:
            run.kill()
    again = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)

    assert (run.returncode, again.returncode, again.stdout) == (0, 0, "")
    reviews = [json.loads(case.result_path(output, mode).read_text())["review"] for mode in MODES]
    counts = [(len(r["findings"]), r["meta"]["lookups"], r["meta"]["dropped"]) for r in reviews]
    assert counts == [(1, 0, 0), (1, 1, 0), (0, 2, 1)]
    assert [len(folder.turns(queue, answered=True)) for queue in folder.queues()] == [1, 2, 2]
    assert all(map(folder.is_finished, folder.queues()))
