"""Find the files that an `upload` step names. A page could send them anywhere."""

from pathlib import Path

from mihenk import secrets
from mihenk.browser.plan import Step
from mihenk.errors import MihenkError


def files_to_upload(step: Step, folder: Path) -> list[Path]:
    """Each is a file of the project: its repository, or else the rubric's `folder`."""
    folder = folder.resolve()
    root = next((one for one in (folder, *folder.parents) if (one / ".git").exists()), folder)
    paths = []
    for name in step.choices:
        path = (folder / name).resolve()
        if not path.is_relative_to(root) or ".git" in path.relative_to(root).parts:
            refusal = "is outside the project"
        elif secrets.holds_secrets(path.name):
            refusal = "is a kind of file that holds secrets"
        elif not path.is_file():
            refusal = "is not a file"
        else:
            paths.append(path)
            continue
        raise MihenkError(
            f"{step.where}: cannot upload `{name}`, which {refusal}",
            "Name a file of the project, by its path from the rubric's folder.",
        )
    return paths
