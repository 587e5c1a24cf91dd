"""Helpers for the tests of `challenge`."""


class Project:
    """A repository for one of `runners.runner`, with `before` committed and `after` staged."""

    def __init__(self, repo, tool, before, after):
        self.repo, self._env = repo, tool.env
        tool.create(repo.path, {})
        repo.commit({".gitignore": "node_modules\ntarget\nCargo.lock\n", **tool.files, **before})
        repo.stage(after)

    def run(self, *args, **options):
        return self.repo.mihenk(*args, env=self._env, **options)

    def challenge(self, *args, **options):
        done = self.run("challenge", "--json", *args, **options)
        assert "findings" in done.json, done.stderr
        return done


def cards(done):
    return [(each["rule"], each["severity"], each["file"]) for each in done.json["findings"]]


def edits(done):
    """The edit that each card shows."""
    return [each["proof"]["edit"] for each in done.json["findings"] if each["proof"]["edit"]]
