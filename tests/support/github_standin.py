"""A loopback GitHub Enterprise Server with one pull request. It refuses what the real one does."""

import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "made-up-token-for-the-stand-in"
LOGIN = "reviewer"
PULL = "/api/v3/repos/shop/app/pulls"
PAGE = 2  # so that every list is paged
LONGEST_BODY = 65_536


class RefusalError(Exception):
    pass


class GitHubStandIn:
    """The pull request is `feature` against `main` in `repo`, which is also served over HTTP."""

    def __init__(self, repo):
        self.repo = repo
        self.reviews, self.comments, self.resolved, self.labels = [], [], set(), []
        self.text = self.stale_base = None
        self.events, self.pushes, self._seconds = [], [], 0
        self.may_post = True
        self.withholds_patches = False
        self.on_request = lambda method, path: None  # may give an answer in place of the real one
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.pull_url = f"{self.url}/shop/app/pull/7"
        self.env = {"GITHUB_TOKEN": TOKEN}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _now(self):
        self._seconds += 1
        return f"2026-01-01T00:00:{self._seconds:02}Z"

    def push(self, files):
        self.pushes.insert(0, {"after": self.repo.commit(files), "timestamp": self._now()})

    def set_label(self, name):
        self.labels = [name]
        self.events += [{"event": "labeled", "label": {"name": name}, "created_at": self._now()}]

    def answer(self, method, address, headers, body):
        path, query = urlsplit(address).path, parse_qs(urlsplit(address).query)
        if special := self.on_request(method, path):
            return special
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}, {}
        if method != "GET" and not self.may_post and path != "/api/graphql":
            return 403, {"message": "Resource not accessible by integration"}, {}
        try:
            found = self._read(path) if method == "GET" else self._write(method, path, body)
        except RefusalError as error:
            return 422, {"message": "Unprocessable Entity", "errors": [str(error)]}, {}
        if found is None:
            return 404, {"message": "Not Found"}, {}
        if not isinstance(found, list):
            return 200, found, {}
        page = int(query.get("page", ["1"])[0])
        link = {"Link": f'<{self.url}{path}?page={page + 1}>; rel="next"'}
        return 200, found[(page - 1) * PAGE : page * PAGE], link if found[page * PAGE :] else {}

    def _read(self, path):
        git = self.repo.git
        if path.startswith("/api/v3/repos/shop/app/compare/"):
            sides = path.rpartition("/")[2].split("...")
            return {"merge_base_commit": {"sha": git("merge-base", *sides)}}
        repository = {"full_name": "shop/app", "clone_url": f"{self.url}/shop/app.git"}
        tip = git("rev-parse", "main")
        pull = {
            "state": "open",
            "base": {"sha": self.stale_base or tip, "ref": "main", "repo": repository},
            "head": {"sha": git("rev-parse", "feature"), "ref": "feature", "repo": repository},
            "title": "Speed up the job",
            "body": self.text,
            "labels": [{"name": name} for name in self.labels],
        }
        files = [
            {"filename": name, **({} if self.withholds_patches else {"patch": self._patch(name)})}
            for name in git("diff", "--name-only", "main...feature").splitlines()
        ]
        return {
            "/api/v3/user": {"login": LOGIN},
            "/api/v3/repos/shop/app/git/ref/heads/main": {"object": {"sha": tip}},
            "/api/v3/repos/shop/app/issues/7/events": self.events,
            "/api/v3/repos/shop/app/activity": self.pushes or None,
            f"{PULL}/7": pull,
            f"{PULL}/7/files": files,
            f"{PULL}/7/reviews": self.reviews,
            f"{PULL}/7/comments": self.comments,
        }.get(path)

    def _write(self, method, path, body):
        if path == "/api/graphql":
            return {"data": self._graphql(body["query"], body["variables"])}
        if any(len(each["body"]) > LONGEST_BODY for each in (body, *body.get("comments", ()))):
            raise RefusalError("Body is too long")
        if (method, path) == ("POST", f"{PULL}/7/reviews"):
            if body.get("event") != "COMMENT":
                raise RefusalError("Can not approve or request changes on your own pull request")
            if not all(map(self._is_in_a_hunk, body["comments"])):
                raise RefusalError("Line could not be resolved")
            for comment in body["comments"]:
                self.add(self.comments, comment)
            review = {"body": body["body"], "commit_id": body["commit_id"]}
            return self.add(self.reviews, review | {"submitted_at": self._now()})
        for verb, place, posts in (
            ("PUT", "7/reviews", self.reviews),
            ("PATCH", "comments", self.comments),
        ):
            if method == verb and (match := re.fullmatch(rf"{PULL}/{place}/(\d+)", path)):
                posts[int(match[1])]["body"] = body["body"]
                return posts[int(match[1])]
        return None

    def add(self, posts, fields, login=LOGIN):
        posts.append(
            {**fields, "id": len(posts), "node_id": f"N{len(posts)}", "user": {"login": login}}
        )
        return posts[-1]

    def _graphql(self, query, variables):
        if query.startswith("mutation"):
            self.resolved.add(variables["id"])
            return {}
        threads = [
            {
                "id": each["node_id"],
                "isResolved": each["node_id"] in self.resolved,
                "viewerCanResolve": True,
                "comments": {"nodes": [{"id": each["node_id"]}]},
            }
            for each in self.comments
        ]
        page = {"pageInfo": {"hasNextPage": False, "endCursor": None}, "nodes": threads}
        return {"repository": {"pullRequest": {"reviewThreads": page}}}

    def _patch(self, path):
        return "@@" + self.repo.git("diff", "main...feature", "--", path).partition("@@")[2]

    def _is_in_a_hunk(self, comment):
        sign = "-" if comment["side"] == "LEFT" else r"\+"
        first, last = comment.get("start_line", comment["line"]), comment["line"]
        hunks = re.findall(rf"(?m)^@@ [^@]*?{sign}(\d+)(?:,(\d+))? ", self._patch(comment["path"]))
        is_in_order = first < last or "start_line" not in comment
        return is_in_order and any(
            int(start) <= first and last < int(start) + int(count or 1) for start, count in hunks
        )


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        standin = self.server.standin
        sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        if self.path.startswith("/shop/app.git/"):
            return self._serve_git(standin.repo, sent)
        status, found, headers = standin.answer(
            self.command, self.path, self.headers, sent and json.loads(sent)
        )
        return self._send(status, headers, json.dumps(found).encode())

    def _serve_git(self, repo, sent):
        address = urlsplit(self.path.removeprefix("/shop/app.git"))
        env = os.environ | {
            "GIT_PROJECT_ROOT": str(repo.path / ".git"),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": address.path,
            "QUERY_STRING": address.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=sent, env=env, capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        self._send(200, dict(line.split(": ", 1) for line in head.decode().splitlines()), body)

    def _send(self, status, headers, body):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = _serve

    def log_message(self, *_):
        pass
