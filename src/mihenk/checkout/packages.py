"""Installed packages: the only files that a copy shares with the project."""

import contextlib
import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

INJECTED = Path(__file__).parent / "inject"
NODE_CACHES = (".cache", ".vite", ".vitest")
NODE_STORES = (".pnpm", ".store", ".bun", ".deno")
# Anything else in a virtualenv's folder is the user's own.
VIRTUALENV_PARTS = {"bin", "lib", "lib64", "include", "share", "etc", "man", "pyvenv.cfg"}
# These find the project's code from where they themselves lie, so they are copied, at any size.
ALWAYS_COPIED = ("vendor", ".yarn")
# What is installed or built from these no longer matches them after an edit.
COMPILED_SOURCES = tuple(
    f"*.{extension}"
    for extension in """c h cc cpp cxx hh hpp hxx inc m mm cu cuh s S asm f f90 F90 pyx pxd pxi i
        rs go zig nim swift java kt scala cs proto prisma""".split()  # noqa: SIM905
)
_SYSTEM_FOLDERS = (
    *(f"{top}/{name}/" for top in ("", "/usr", "/usr/local") for name in ("bin", "lib", "share")),
    *("/nix/store/", "/gnu/store/", "/opt/homebrew/"),
)
_LEFT_BY_NODE_INSTALLERS = (".bin", ".package-lock.json", ".modules.yaml", ".yarn-integrity")
_LARGEST_SCRIPT_BYTES = 2**16


class Redirection(NamedTuple):
    """The arguments of `redirect` in `inject/mihenk_checkout.py`."""

    worktrees: list[str]
    root: str
    builder: list[str]  # the command of `extensions.py`


def is_virtualenv(path: Path) -> bool:
    return os.path.isfile(path / "pyvenv.cfg")


def is_node_modules(path: Path) -> bool:
    return path.name == "node_modules" and os.path.isdir(path)


def was_installed(node_modules: Path) -> bool:
    """And not written by hand, as a test's fixture may be."""
    return any(os.path.lexists(node_modules / name) for name in _LEFT_BY_NODE_INSTALLERS)


def is_conda_environment(path: Path) -> bool:
    return os.path.isdir(path / "conda-meta")


def is_installed(path: Path) -> bool:
    """Whether a real path lies in a package that was installed for a project or for the system."""
    return f"{path}/".startswith(_SYSTEM_FOLDERS) or any(
        folder.name == "node_modules" or is_virtualenv(folder) or is_conda_environment(folder)
        for folder in path.parents
    )


def depends_on_own_code(node_modules: Path) -> bool:
    """Whether an installed package needs one that is only linked in, as a workspace's are.

    Node follows links before it looks for dependencies, so if shared it would load the original.
    """
    packages = [*node_modules.glob("[!.@]*"), *node_modules.glob("@*/*")]
    own = {
        path.relative_to(node_modules).as_posix()
        for path in packages
        if path.is_symlink() and not is_installed(path.resolve())
    }
    for path in packages if own else ():
        with contextlib.suppress(OSError, ValueError, TypeError, AttributeError):
            manifest = json.loads((path / "package.json").read_bytes())
            needed = {*manifest.get("dependencies", ()), *manifest.get("peerDependencies", ())}
            if needed & own and is_installed(path.resolve()):
                return True
    return False


def programs_linked_to(project: Path) -> dict[str, Path]:
    """Those on PATH, by name, that are links to the project's code, as `npm link` makes them."""
    programs: dict[str, Path] = {}
    # Each folder once: /bin is often /usr/bin, with its hundreds of links.
    folders = dict.fromkeys(map(os.path.realpath, filter(os.path.isabs, os.get_exec_path())))
    for folder in reversed(folders):
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                programs.pop(entry.name, None)
                real = os.path.realpath(entry) if entry.is_symlink() else ""
                if real.startswith(f"{project}/") and not is_installed(Path(real)):
                    programs[entry.name] = Path(real)
    return programs


def layer_virtualenv(original: Path, target: Path, redirection: Redirection) -> None:
    """Make an empty virtualenv that sees the original's packages, and the copy's code.

    An installer that is run in the copy, as by `uv run` or `pip install -e .`, then writes here,
    and cannot point the user's own environment at a folder that is about to go.
    """
    target.mkdir(parents=True)
    shutil.copyfile(original / "pyvenv.cfg", target / "pyvenv.cfg")
    for name in ("share", "etc"):
        if (original / name).is_dir():
            (target / name).symlink_to(original / name)
    for packages in original.glob("lib/*/site-packages"):
        own = target / packages.relative_to(original)
        _add_start_up(own, f"site.addsitedir({str(packages)!a})", redirection)
        (own / "original.pth").write_bytes(bytes(packages))  # for tools that run no code
    (target / "bin").mkdir()
    for program in original.glob("bin/*"):
        own = target / "bin" / program.name
        is_small = program.is_file() and program.stat().st_size <= _LARGEST_SCRIPT_BYTES
        if program.is_symlink() or not is_small or b"\0" in (script := program.read_bytes()):
            own.symlink_to(program)
        else:  # a script names its environment's interpreter
            own.write_bytes(script.replace(bytes(original), bytes(target)))
            shutil.copymode(program, own)


def layer_user_base(target: Path, redirection: Redirection) -> None:
    """The same for a Python in no virtualenv, as a folder for PYTHONUSERBASE to name."""
    original = os.environ.get("PYTHONUSERBASE", "")
    for version in ("", *(f"3.{minor}" for minor in range(7, 21))):  # on macOS it has none
        packages = target / f"lib/python{version}/site-packages"
        _add_start_up(packages, f"mihenk_checkout.add_user_site({original!a})", redirection)


def _add_start_up(packages: Path, code: str, redirection: Redirection) -> None:
    """Python runs the lines of a .pth file that begin with `import`."""
    packages.mkdir(parents=True)
    (packages / "mihenk_checkout.py").symlink_to(INJECTED / "mihenk_checkout.py")
    redirect = f"mihenk_checkout.redirect(*{tuple(redirection)!a})"
    (packages / "mihenk_checkout.pth").write_text(
        f"import site, mihenk_checkout; {code}; {redirect}\n"
    )
