import shlex

import pytest

RUBRIC = "1. It says done. `check: run grep -q done app.txt`\n"


@pytest.fixture
def loop(repo):
    """Starts a run with a shell script for a builder, in a repository with one commit."""

    def start(script, *options, rubric=RUBRIC, files=None, **how):
        repo.commit({"rubric.md": rubric, "app.txt": "todo\n", **(files or {})})
        builder = ("--builder-command", script) if script else ()
        task = ("--task", "Finish the app")
        return repo.mihenk("loop", "rubric.md", *task, *builder, *options, "--json", **how)

    return start


@pytest.fixture
def briefs(tmp_path):
    """`briefs.keep` is a command that keeps the brief of each call; `briefs()` reads them."""
    folder = tmp_path / "briefs"
    folder.mkdir()

    def read():
        return [path.read_text() for path in sorted(folder.iterdir())]

    read.keep = "cat > {0}/$(ls {0} | wc -l | tr -d ' ')".format(shlex.quote(str(folder)))
    return read
