"""The event that started a job of GitHub Actions."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from mihenk.config.settings import read_if_present
from mihenk.errors import MihenkError
from mihenk.team.github.pull import commit_id


class Event(NamedTuple):
    number: int | None = None  # of its pull request
    head: str | None = None
    label: str = ""  # the one that was just set
    is_queued: bool = False  # the pull request is in a merge queue


def job_event() -> Event:
    file = os.environ.get("GITHUB_EVENT_PATH")
    try:
        event = json.loads((file and read_if_present(Path(file))) or "{}")
        if pull := event.get("pull_request"):
            label = event["label"]["name"].lower() if event.get("action") == "labeled" else ""
            return Event(pull["number"], commit_id(pull["head"]["sha"]), label)
        # A queue's event names its pull request only in the name of a branch.
        queued = re.search(r"/pr-(\d+)-\w+$", event.get("merge_group", {}).get("head_ref", ""))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise MihenkError(f"{file} holds no event of GitHub", "Check GITHUB_EVENT_PATH.") from error
    return Event(int(queued[1]), is_queued=True) if queued else Event()
