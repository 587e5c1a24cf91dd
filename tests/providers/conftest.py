import pytest

from mihenk.providers import conversation


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(conversation, "RETRY_PAUSES", (0, 0))
