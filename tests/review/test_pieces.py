"""Splitting a change for a model, sending the pieces and keeping the replies."""

import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mihenk.changes import FileChange, Hunk
from mihenk.providers.base import Reply, Request
from mihenk.providers.registry import connect
from mihenk.providers.usage import Usage
from mihenk.review.model import cache, excerpts
from mihenk.review.model.answer import Parsed
from mihenk.review.model.batch import Batch
from mihenk.review.model.pieces import split, tokens_in
from mihenk.review.options import Options
from tests.support.model_standin import AT_ONCE, Fail


def added(path, lines):
    numbers = range(1, len(lines) + 1)
    text = "".join(f"{line}\n" for line in lines)
    return FileChange(path, path, None, text, (Hunk(range(1, 1), numbers),), tuple(numbers))


def send(standin, folder, requests, **options):
    settings = standin.settings(**options)
    batch = Batch(connect(settings), folder, Options())
    return batch.send(
        [Request("system", f"piece {n}") for n in range(requests)], lambda *_: Parsed({}), list
    )


@given(st.lists(st.lists(st.integers(1, 3000), min_size=1, max_size=20), max_size=5))
def test_every_piece_fits_and_together_they_hold_everything(lengths):
    files = [added(f"{n}.txt", ["ş" * each for each in own]) for n, own in enumerate(lengths)]
    pieces = split(files, tokens=400)
    assert all(tokens_in(piece.text) <= 400 for piece in pieces)
    assert sum(piece.text.count("ş") for piece in pieces) == sum(map(sum, lengths))


def test_an_edit_to_one_file_leaves_most_pieces_as_they_were():
    files = [added(f"{n:02}.txt", ["some text"] * 10) for n in range(60)]
    before = split(files, tokens=500)
    after = split([added("00.txt", ["some text"] * 25), *files[1:]], tokens=500)
    assert len(before) > 10
    assert len(set(after) - set(before)) <= 2


@pytest.mark.parametrize(("path", "rows"), [("a.yaml", 11), ("a.txt", 11), ("a.zig", 62)])
def test_indentation_is_taken_for_a_function_in_code_alone(path, rows):
    text = "top:\n" + "".join(f"  key_{n}: 1\n" for n in range(60))
    file = FileChange(path, path, text, text, (Hunk(range(30, 31), range(30, 31)),), (30,))
    assert len(excerpts.rows(file)) == rows


def test_calls_run_side_by_side_up_to_the_limit(standin, tmp_path):
    together, running, peaks = threading.Barrier(3, timeout=60), set(), []

    def answer(request):
        running.add(request.prompt)
        together.wait()
        peaks.append(len(running))
        together.wait()
        running.remove(request.prompt)
        return "fine"

    standin.always(answer)
    _answers, run = send(standin, tmp_path, 9, concurrency=3)
    assert (run.error, max(peaks)) == (None, 3)


def test_a_model_that_keeps_failing_is_not_sent_every_piece(standin, tmp_path):
    standin.always(Fail(400))
    answers, _run = send(standin, tmp_path, 20, concurrency=1)
    assert len(standin.requests) == 3
    assert all(answer.error for answer in answers)


def test_an_outage_is_sat_out_for_one_piece_alone(standin, tmp_path):
    standin.always(Fail(503, headers=AT_ONCE))
    send(standin, tmp_path, 20, concurrency=1)
    assert {request.prompt for request in standin.requests} == {"piece 0"}


def test_the_cache_is_bounded(standin, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MOST_ENTRIES", 3)
    standin.always("fine")
    send(standin, tmp_path, 8)
    assert len(list((tmp_path / "cache").iterdir())) == 3


def test_a_damaged_entry_is_a_miss(standin, tmp_path):
    replies, provider = cache.ReplyCache(tmp_path), connect(standin.settings())
    replies.put(provider, Request("a", "b"), Reply("fine", Usage(), "m"))
    assert replies.get(provider, Request("a", "b")).text == "fine"
    next((tmp_path / "cache").iterdir()).write_text('{"text')
    assert replies.get(provider, Request("a", "b")) is None
