import json

import pytest

from mihenk.audit.rubric import read_rubric
from mihenk.audit.starter import write_starter


def package(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


def starter_for(repo, files):
    repo.write(files)
    write_starter(repo.path / "rubric.md")
    return read_rubric(repo.path / "rubric.md")


@pytest.mark.parametrize(
    ("files", "serve", "start"),
    [
        (package(dev="vite") | {"index.html": ""}, None, "npm run dev -- --port {port}"),
        (package(dev="vite") | {"pnpm-lock.yaml": ""}, None, "pnpm run dev --port {port}"),
        (package(dev="next dev"), None, "npm run dev"),
        (package(dev="next dev -p 3001"), None, "npm run dev -- --port {port}"),
        ({"manage.py": ""}, None, "python manage.py runserver {port}"),
        ({"public/index.html": ""}, "public", None),
    ],
)
def test_the_starter_finds_the_page(repo, files, serve, start):
    site = starter_for(repo, files).plan.site
    assert (site.serve, site.start) == (serve, start)


def test_the_starter_finds_what_a_fresh_checkout_needs(repo):
    files = package(dev="vite", lint="eslint") | {"package-lock.json": "", ".env.local": ""}
    rubric = starter_for(repo, files)
    found = [each.text for each in (*rubric.prepare, *rubric.copy, *rubric.gates)]
    assert found == ["npm ci", ".env.local", "npm run lint"]


def test_a_project_with_no_page_is_judged_by_its_tests(repo):
    rubric = starter_for(repo, {"go.mod": ""})
    assert rubric.plan is None
    assert rubric.items[-1].commands[0].text == "go test ./..."


def test_init_never_overwrites(mihenk, tmp_path):
    assert mihenk("audit", "--init").code == 0
    (tmp_path / "rubric.md").write_text("- Mine")
    assert mihenk("audit", "--init").code == 2
    assert (tmp_path / "rubric.md").read_text() == "- Mine"
