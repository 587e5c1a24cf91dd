"""What masking does to findings, through the command."""

import json

SLEEPY = "import time\n\n\ndef test_login():\n    time.sleep(2); f(pw='hunter2')\n"


def test_a_snippet_is_masked_and_its_fingerprint_is_that_of_the_real_code(repo):
    repo.stage({"test_a.py": SLEEPY})
    findings = json.loads(repo.mihenk("--json").stdout)["findings"]
    (finding,) = (each for each in findings if each["rule"] == "hard-sleep")
    assert finding["snippet"] == "    time.sleep(2); f(pw='[masked]')"
    assert finding["fingerprint"] == "9c56d58ca1fa75ff"  # as baselines have it stored


def test_a_password_under_a_telling_name_blocks_no_commit(repo):
    repo.stage({"settings.py": 'SECRET_KEY = "Zq3Lm8TwXv5Rb7Kd"\n'})
    assert json.loads(repo.mihenk("--json").stdout)["findings"] == []
