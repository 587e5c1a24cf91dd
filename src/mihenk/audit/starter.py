"""A first rubric, fitted to the project that is in its folder."""

import json
from pathlib import Path
from typing import Any

from mihenk import templates
from mihenk.config.settings import read_if_present
from mihenk.errors import MihenkError

_LOCK_FILES = {
    "pnpm-lock.yaml": ("pnpm", "pnpm install --frozen-lockfile"),
    "yarn.lock": ("yarn", "yarn install --frozen-lockfile"),
    "bun.lock": ("bun", "bun install --frozen-lockfile"),
    "bun.lockb": ("bun", "bun install --frozen-lockfile"),
    "package-lock.json": ("npm", "npm ci"),
}
# These take no notice of the variable PORT, as most other servers do.
_NEED_PORT_FLAG = ("vite", "astro", "ng", "webpack", "webpack-dev-server", "gatsby", "eleventy")
_SERVERS = {
    "manage.py": "python manage.py runserver {port}",
    "bin/rails": "bin/rails server --port {port}",
    "artisan": "php artisan serve --port {port}",
    "hugo.toml": "hugo server --port {port}",
    "mkdocs.yml": "mkdocs serve --dev-addr localhost:{port}",
}
_STATIC_FOLDERS = (".", "public", "site", "www", "docs", "dist", "build")
_TEST_COMMANDS = {
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "pyproject.toml": "python -m pytest",
    "package.json": "npm test",
    "Makefile": "make test",
}


def write_starter(path: Path) -> None:
    folder = path.parent
    keys = _node_keys(folder) or _other_keys(folder)
    copied = [name for name in (".env", ".env.local") if (folder / name).is_file()]
    tests = [command for name, command in _TEST_COMMANDS.items() if (folder / name).exists()]
    text = templates.render(
        __package__,
        "starter.md",
        keys=keys | ({"copy": f"[{', '.join(copied)}]"} if copied else {}),
        has_page=bool(keys),
        test_command=tests[0] if tests else None,
    )
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError as error:
        raise MihenkError(
            f"{path} exists already", "Name another file: mihenk audit --init NAME.md"
        ) from error


def _node_keys(folder: Path) -> dict[str, str]:
    scripts = _scripts(folder / "package.json")
    script = next((name for name in ("dev", "start", "serve") if name in scripts), None)
    if script is None:
        return {}
    found = [tools for name, tools in _LOCK_FILES.items() if (folder / name).exists()]
    manager, install = found[0] if found else ("npm", "npm install")
    start = f"{manager} run {script}"
    words = str(scripts[script]).split()
    if any(word in _NEED_PORT_FLAG or word.startswith("--port") or word == "-p" for word in words):
        start += " -- --port {port}" if manager == "npm" else " --port {port}"
    gates = [f"{manager} run {name}" for name in ("lint", "typecheck") if name in scripts]
    keys = {"start": start, "prepare": install}
    return keys | ({"gates": f"[{', '.join(gates)}]"} if gates else {})


def _scripts(manifest: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read_if_present(manifest) or "{}").get("scripts", {}))
    except (ValueError, TypeError, AttributeError) as error:
        raise MihenkError(f"cannot read the scripts in {manifest}", "Fix the file.") from error


def _other_keys(folder: Path) -> dict[str, str]:
    for name, command in _SERVERS.items():
        if (folder / name).exists():
            return {"start": command}
    for name in _STATIC_FOLDERS:
        if (folder / name / "index.html").is_file():
            return {"serve": name}
    return {}
