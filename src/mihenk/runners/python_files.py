"""The files that mark the folder of a Python package."""

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
PYTEST_SETTINGS = (
    *("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)
