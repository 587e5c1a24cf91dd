"""A secret in every text of a result shows in no format.

The results are built from their types, so a field that is added later is filled too.
"""

import base64
import json
import re
import types
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from enum import Enum
from pathlib import Path
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import pytest
from PIL import Image

from mihenk.audit.pipeline import BASE_FOLDER
from mihenk.audit.results import Audit, Base, Status
from mihenk.audit.rubric import parse_rubric
from mihenk.cli import console
from mihenk.errors import MihenkError
from mihenk.output import (
    agent,
    audit_html,
    audit_json,
    audit_terminal,
    formats,
    github,
    prompts,
    prove_json,
    prove_text,
    summary,
)
from mihenk.output.json import render_error
from mihenk.output.style import Style
from mihenk.prove.model import Report
from mihenk.providers.base import Request
from mihenk.review.result import Review
from mihenk.review.summary import Summary
from mihenk.team import mcp_server
from mihenk.team.github import markers
from mihenk.team.github.address import locate
from mihenk.team.github.checking import Checked
from mihenk.team.github.client import Client
from mihenk.team.github.posting import post
from mihenk.team.github.pull import read_pull
from tests.support.github_standin import TOKEN, GitHubStandIn
from tests.support.samples import GITHUB_TOKEN

PART = GITHUB_TOKEN[4:10]  # what is left of it when it is wrapped, cut or escaped
PLANTED = f"a {GITHUB_TOKEN}"
NARROW = Style(width=40)
# These hold one of a few fixed words, though their type is `str`.
FIXED = {"lang": "en", "rule": "hard-sleep"}
SIMPLE = {str: PLANTED, object: PLANTED, Any: PLANTED, int: 1, float: 1.0, Path: Path("a")}
SIMPLE |= {datetime: datetime(2026, 1, 1), MihenkError: MihenkError(PLANTED, PLANTED), bytes: b""}


def planted(kind, choice=0):
    """`choice` picks among the values of each flag and each set of words."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind in SIMPLE:
        return SIMPLE[kind]
    if kind is bool:
        return bool(choice % 2)
    if origin is Literal or (isinstance(kind, type) and issubclass(kind, Enum)):
        values = parts or list(kind)
        return values[choice % len(values)]
    if origin is Callable:
        return print
    if origin in (Union, types.UnionType):
        return planted(parts[0], choice)
    if origin in (dict, Mapping):
        # A `Mapping` holds fields under our own names. A `dict` may be keyed by anything.
        return {PLANTED if origin is dict else "name": planted(parts[1], choice)}
    if origin:
        return origin(planted(part, choice) for part in parts if part is not ...)
    fields = get_type_hints(kind).items()
    return kind(**{name: FIXED.get(name) or planted(part, choice) for name, part in fields})


def assert_masked(*texts):
    for text in texts:
        assert PART not in text
        assert "masked" in text


pytestmark = pytest.mark.parametrize("choice", range(4))


def test_a_review(choice):
    review = planted(Review, choice)
    view = formats.View(NARROW, waiver=lambda _: PLANTED)
    shown = {name: formats.render(name, review, view) for name in formats.FORMATS}
    assert_masked(*shown.values(), github.annotations(review, view))
    assert all(json.loads(shown[name]) for name in ("json", "sarif", "gitlab"))


def test_what_an_agent_is_told(choice):
    review = planted(Review, choice)
    assert_masked(
        agent.brief(review.findings, review.skipped, "en"),
        agent.for_user(review.findings, review),
        json.dumps(mcp_server._document(review)),
    )


def test_a_pull_requests_review(repo, choice):
    repo.commit({"a": ""})
    repo.git("branch", "feature")
    with GitHubStandIn(repo) as server:
        project, number = locate(server.pull_url, None)
        with Client(project, TOKEN, print) as client:
            policy = types.SimpleNamespace(settings={"review.min_severity": "info"})
            checked = Checked(read_pull(client, number), planted(Review, choice), policy, None, any)
            post(client, checked, even_if_clean=True)
    (posted,) = server.reviews
    assert_masked(posted["body"], str(markers.read(posted["body"])))


def test_a_summary(choice):
    renders = (summary.as_text, summary.as_markdown, summary.as_json)
    assert_masked(*(render(planted(Summary, choice), NARROW) for render in renders))


def test_proofs(choice):
    report = planted(Report, choice)
    assert_masked(
        prove_json.render(report),
        prove_text.render(report, NARROW),
        prove_text.render_replay(report, NARROW),
    )


def test_prompts_errors_and_notices(choice, capsys):
    requests = [planted(Request, choice)]
    console.notice(PLANTED)
    said = capsys.readouterr().err
    error = render_error(planted(MihenkError))
    assert_masked(prompts.as_text(requests), prompts.as_json(requests), error, said)


def test_an_audit_which_keeps_its_pictures(tmp_path, choice):
    audit = planted(Audit, choice)
    audit = replace(
        audit,
        captures=(replace(audit.captures[0], facts=f"{PLANTED} .json"),),
        items=(replace(audit.items[0], status=list(Status)[choice % 3]),),
    )
    base = Base(PLANTED, PLANTED, audit, PLANTED if choice % 2 else None)
    for folder in (tmp_path, tmp_path / BASE_FOLDER):
        folder.mkdir(exist_ok=True)
        Image.new("RGB", (8, 8)).save(folder / PLANTED, "PNG")
        (folder / audit.captures[0].facts).write_text(PLANTED)
    rubric = parse_rubric(f"# {PLANTED}\n- A", PLANTED, tmp_path, tmp_path)

    page = audit_html.render(audit, rubric, tmp_path, base)

    assert_masked(
        page,
        audit_json.render(audit, Path(PLANTED), base),
        audit_terminal.render(audit, PLANTED, PLANTED, NARROW, base),
    )
    pictures = re.findall(r'src="data:image/jpeg;base64,([^"]*)"', page)
    assert {base64.b64decode(picture, validate=True)[:2] for picture in pictures} == {b"\xff\xd8"}
