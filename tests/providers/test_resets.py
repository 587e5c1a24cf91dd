import time
from datetime import UTC, datetime

import pytest

from mihenk.providers.resets import reset_time

NOW = datetime(2030, 3, 5, 9, 0, tzinfo=UTC).timestamp()
MINUTE, HOUR, DAY = 60, 3600, 86_400


@pytest.fixture(autouse=True)
def noon_in_istanbul():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "TRT-3")
        patch.setattr(time, "time", lambda: NOW)
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("message", "seconds"),
    [
        ("Resource has been exhausted.\nSuggested retry after 7151s.", 7151),
        ("Your quota will reset after 2h3m4s.", 2 * HOUR + 3 * MINUTE + 4),
        ("Please try again in 1m 2.5s.", 62.5),
        ("Please retry in 500ms", 0.5),
        ("You will regain access on 2030-03-06 at 09:00 UTC.", DAY),
        ("You’ve hit your usage limit. Try again at 12:29 PM.", 30 * MINUTE),
        ("Upgrade, or try again at 11:59 PM.", 12 * HOUR),
        ("Try again at Mar 7th, 2030 12:59 AM.", DAY + 13 * HOUR),
    ],
)
def test_the_time_is_read_from_the_words(message, seconds):
    assert reset_time(message) == NOW + seconds


@pytest.mark.parametrize("message", ["Try again later.", "Try again at Feb 31st, 2030 1:00 AM"])
def test_no_time_is_made_up(message):
    assert reset_time(message) is None
