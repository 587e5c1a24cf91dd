"""A Chat Completions provider on loopback, which waits for each answer in the relay's folder."""

import json
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bench.relay_folder import POLL_SECONDS, Folder, Json, Turn

CHARACTERS_A_TOKEN = 4


@contextmanager
def serve(folder: Folder) -> Iterator[str]:
    """Yields the address. A queue's base URL is ADDRESS/QUEUE."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            status, reply = respond(folder, Turn(self.path.split("/")[1], request))
            body = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def respond(folder: Folder, turn: Turn) -> tuple[int, Json]:
    turn_id = turn.id
    if folder.answer_to(turn_id) is None:
        if reason := refusal(folder, turn):
            return 400, {"error": {"message": reason}}
        folder.ask(turn)
    while (message := folder.answer_to(turn_id)) is None:
        time.sleep(POLL_SECONDS)
    # In whole hundreds: mihenk takes a count that is a power of two for a prompt that was cut.
    read = math.ceil(tokens([turn.messages, turn.request.get("tools", [])]) / 100) * 100
    written = tokens(message)
    stop = "tool_calls" if message.get("tool_calls") else "stop"
    return 200, {
        "id": turn_id,
        "object": "chat.completion",
        "created": int(time.time()),
        "model": turn.request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        },
    }


def refusal(folder: Folder, turn: Turn) -> str | None:
    if turn.queue not in folder.queues():
        return f"the relay has no queue {turn.queue}"
    if turn.request.get("stream"):
        return "the relay does not stream"
    # If a review that is played back goes another way, none of it may reach a verifier.
    if turn.number > 1:
        begun = (known.conversation for known in folder.turns(turn.queue, answered=True))
        is_foreign = turn.conversation not in begun
    else:
        others = (queue for queue in folder.queues() if queue != turn.queue)
        known = (known for queue in others for known in folder.turns(queue, answered=True))
        is_foreign = task_of(turn) in (task_of(first) for first in known if first.number == 1)
    return "this conversation began in another queue; has mihenk changed?" if is_foreign else None


def task_of(turn: Turn) -> tuple[bool, list[Json]]:
    prompts = [message for message in turn.messages if message["role"] == "user"]
    return "tools" in turn.request, prompts


def tokens(value: object) -> int:
    return math.ceil(len(json.dumps(value, ensure_ascii=False)) / CHARACTERS_A_TOKEN)
