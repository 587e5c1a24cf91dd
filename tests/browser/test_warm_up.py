"""A scenario changes the server's data once, although a development server is warmed up first."""

import threading
from http import HTTPStatus

import pytest
from websockets.sync.server import serve

from mihenk.audit.rubric import parse_rubric
from mihenk.browser.capture import capture

PAGE = """<!doctype html><link rel=icon href=data:,><button onclick="chat.send('hi')">Send</button>
<script>chat = new WebSocket('/chat'); chat.onmessage = event => document.title = event.data;
if (location.search) new WebSocket('/_next/webpack-hmr')</script>"""


@pytest.mark.parametrize(("path", "is_warmed"), [("/", False), ("/?hot", True)])
def test_a_message_is_sent_once(tmp_path, path, is_warmed):
    received, said = [], []

    def page(connection, request):
        if "Upgrade" in request.headers:
            return None
        response = connection.respond(HTTPStatus.OK, PAGE)
        del response.headers["Content-Type"]
        return response

    def chat(connection):
        for message in connection:
            received.append(message)
            connection.send(message)

    with serve(chat, "127.0.0.1", 0, process_request=page) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.socket.getsockname()[1]}"
        scenario = f"scenarios: {{send: {{open: '{path}', action: [click: button]}}}}"
        text = f"---\nurl: {url}\n{scenario}\n---\n1. Quiet `check: no-console-errors`"
        plan = parse_rubric(text, "rubric.md", tmp_path, tmp_path).plan
        capture(plan, tmp_path / "evidence", progress=said.append)

    assert received == ["hi"]
    assert ("Warming up send" in said) == is_warmed
