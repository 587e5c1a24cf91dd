import pytest

from mihenk import secrets
from mihenk.secrets import known


@pytest.fixture(autouse=True)
def no_remembered_values(monkeypatch):
    monkeypatch.setattr(secrets, "_hidden", set())
    secrets._long_variables.cache_clear()
    for name in ("strong", "_weak", "_seen", "_whole"):
        monkeypatch.setattr(known, name, type(getattr(known, name))())
