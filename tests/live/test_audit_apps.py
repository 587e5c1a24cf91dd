"""Audits of real dev servers, started through `start:`."""

import shutil
from pathlib import Path

import psutil
import pytest

from tests.support.command import PROJECT
from tests.support.tools import npm_packages

pytestmark = pytest.mark.live

PASSWORD = "open-sesame-42"
NEXT_APP = {
    "package.json": '{"private": true, "scripts": {"dev": "next dev --webpack -H 127.0.0.1"}}',
    ".gitignore": "node_modules\n.next\n",
    "app/layout.js": """
        export const metadata = { icons: { icon: "data:," } };
        export default function Layout({ children }) {
          return <html lang="en"><body style={{ margin: 0 }}>{children}</body></html>;
        }""",
    "app/login/page.js": """
        import { cookies } from "next/headers";
        import { redirect } from "next/navigation";
        async function signIn(form) {
          "use server";
          if (form.get("password") !== process.env.APP_PASSWORD) redirect("/login");
          (await cookies()).set("member", "yes");
          redirect("/");
        }
        export default function Login() {
          return <form action={signIn}><input name="password" type="password" /></form>;
        }""",
    "app/page.js": """
        import { cookies } from "next/headers";
        import { redirect } from "next/navigation";
        import Shelf from "./shelf";
        export default async function Home() {
          if (!(await cookies()).has("member")) redirect("/login");
          return <Shelf />;
        }""",
    "app/api/shelf/route.js": "export const GET = () => Response.json({ hue: 200 });",
    "app/shelf.js": """
        "use client";
        import { useState } from "react";
        export default function Shelf() {
          const [hue, setHue] = useState(10);
          const [loading, setLoading] = useState(false);
          async function next() {
            setLoading(true);
            setHue((await (await fetch("/api/shelf")).json()).hue);
            setLoading(false);
            scrollTo(0, 0);
          }
          const cards = Array.from({ length: 120 }, (_, n) => (
            <div key={n} className="card" style={{ aspectRatio: "2 / 3", fontSize: 40,
              background: `hsl(${hue + n * 7} 70% 60%)` }}>{hue * n}</div>
          ));
          return <>
            <header style={{ position: "sticky", top: 0, height: 50, background: "white" }}>
              <button id="next" onClick={next}>Next shelf</button>
              {loading && <b id="loading">Loading</b>}
            </header>
            <main style={{ display: "grid", gridTemplateColumns: "repeat(8, 1fr)", gap: 12 }}>
              {cards}
            </main>
          </>;
        }""",
    "rubric.md": """\
---
start: npm run dev
login:
  - open: /login
  - fill: {"[name=password]": "${APP_PASSWORD}"}
  - press: Enter
  - wait_for: .card
scenarios:
  shelf:
    setup: [{scroll: 900}]
    action: [{click: "#next"}]
---
1. The shelf fades. `check: crossfade main`
2. A loading state shows. `check: visible-during #loading`
3. Cards keep their shape. `check: aspect-ratio 2:3 .card`
4. It ends at the top. `check: scroll-reset`
5. The console is clean. `check: no-console-errors`
""",
}


@pytest.fixture(scope="session")
def vite():
    return npm_packages("vite", "vite@8.3.4") / "node_modules"


@pytest.fixture(scope="session")
def next_js():
    return npm_packages("next", "next@16.5.3", "react@19.3.1", "react-dom@19.3.1") / "node_modules"


def statuses(result):
    assert "items" in result.json, result.stderr
    return [item["status"] for item in result.json["items"]]


def running_in(folder):
    everything = psutil.process_iter(["cwd", "cmdline"])
    return [each.info for each in everything if (each.info["cwd"] or "").startswith(str(folder))]


def test_a_vite_app_is_compared_with_its_base(repo, vite):
    shutil.copytree(PROJECT / "examples/posters", repo.path, dirs_exist_ok=True)
    good = (repo.path / "switch.js").read_text()
    keys = f"start: npm run dev -- --port {{port}}\nprepare: ln -s '{vite}' node_modules"
    repo.write(
        {
            "package.json": '{"private": true, "type": "module", "scripts": {"dev": "vite"}}',
            ".gitignore": "node_modules",
            "rubric.md": (repo.path / "rubric.md").read_text().replace("serve: .", keys),
            "switch.js": (repo.path / "switch-faulty.js").read_text(),
        }
    )
    repo.git("add", ".")
    repo.commit()
    repo.write({"switch.js": good})
    (repo.path / "node_modules").symlink_to(vite)

    result = repo.mihenk("audit", "--json", "--base", "HEAD")

    assert statuses(result) == ["pass"] * 7
    assert [item["id"] for item in result.json["items"] if item["change"] == "fixed"] == list(
        "1234"
    )
    assert running_in(repo.path) == []


def test_a_next_app_behind_a_login(repo, next_js):
    repo.write(NEXT_APP)
    (repo.path / "node_modules").symlink_to(next_js)

    env = {"APP_PASSWORD": PASSWORD, "NEXT_TELEMETRY_DISABLED": "1"}
    result = repo.mihenk("audit", "--json", env=env)

    assert statuses(result) == ["fail", "pass", "pass", "pass", "pass"]
    kept = [path for path in Path(result.json["report"]).parent.rglob("*") if path.is_file()]
    assert [path for path in kept if PASSWORD.encode() in path.read_bytes()] == []
    assert running_in(repo.path) == []
