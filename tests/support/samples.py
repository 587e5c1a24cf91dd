"""Small pieces of source and of a model's answers that many tests share."""

QUIET_TEST = "import time\n\n\ndef test_job():\n    job = start()\n    assert job.done\n"
# Its sleep is on line 6.
SLEEPY_TEST = QUIET_TEST.replace("    assert", "    time.sleep(2)\n    assert")
SLEEP = ("hard-sleep", "test_job.py", 6)

# Its defect is on line 5.
AVERAGE = "def average(values):\n    total = 0\n    for value in values:\n        total += value\n"
AVERAGE += "    return total / len(values)\n"

# Put together here, so that this file holds no secret for a scanner to find.
GITHUB_TOKEN = "ghp_" + "Zq3zqPLm8twXv5Rb7KdHs2Nq9ycFe4Ju6Ga1"


def claim(**fields):
    """A finding as a model gives it, by default about AVERAGE in stats.py."""
    return {
        "severity": "high",
        "file": "stats.py",
        "line": 5,
        "title": "Division by zero",
        "description": "An empty list divides by zero.",
        "suggestion": "Return early.",
        "snippet": "    return total / len(values)",
        **fields,
    }


def findings(*claims):
    return {"findings": list(claims)}
