"""Answer the requests that wait in a relay's folder. Each queue has one reader at a time.

    python -m bench.relay next FOLDER --queue NAME   wait for a turn, and print it
    python -m bench.relay page FOLDER ID NUMBER      print more of a long turn
    python -m bench.relay answer FOLDER ID           reply from stdin, and print the next turn
    python -m bench.relay status FOLDER              count each queue's turns

A reply is a list of tool calls, [{"name": ..., "arguments": {...}}], or the final answer as
a JSON object. What the reader of a queue has answered is not printed again, unless with --whole.
"""

import argparse
import sys
import time
from pathlib import Path

if not __package__:  # run by its path, as the other benchmarks are
    sys.path[0] = str(Path(__file__).resolve().parents[1])

from bench.relay_folder import POLL_SECONDS, Folder, Turn
from bench.relay_text import message_from, pages, tools_of

TOOL_SECONDS = 60  # for the results of look-ups, before another conversation is offered


def next_turn(folder: Folder, queue: str, seconds: float, only: str = "") -> Turn | None:
    deadline = time.monotonic() + seconds
    while True:
        waiting = [t for t in folder.turns(queue, answered=False) if only in ("", t.conversation)]
        if waiting or folder.is_finished(queue) or time.monotonic() >= deadline:
            return max(waiting, key=lambda turn: turn.number, default=None)
        time.sleep(POLL_SECONDS)


def page_of(folder: Folder, turn: Turn, number: int, whole: bool) -> str:
    texts = pages(turn, [] if whole else folder.turns(turn.queue, answered=True))
    if not 1 <= number <= len(texts):
        raise ValueError(f"the turn has {len(texts)} pages")
    head = f"conversation {turn.conversation}, turn {turn.number}, page {number} of {len(texts)}"
    if number < len(texts):
        step = f"Read on with: page {turn.id} {number + 1}" + " --whole" * whole
    else:
        allowed = "tool calls or the final answer" if tools_of(turn) else "the final answer"
        step = f"Give {allowed} with: answer {turn.id}"
    return f"##### {head}\n{texts[number - 1]}\n##### {step}"


def upcoming(folder: Folder, queue: str, seconds: float, whole: bool = False) -> str:
    if queue not in folder.queues():
        raise ValueError(f"{folder.path} has no queue {queue}")
    if turn := next_turn(folder, queue, seconds):
        return page_of(folder, turn, 1, whole)
    if folder.is_finished(queue):
        return "##### The queue is finished."
    return "##### Nothing waits yet. Run next again."


def answer(folder: Folder, turn: Turn, typed: str, seconds: float) -> str:
    message = message_from(turn, typed)
    folder.answer(turn, message)
    patience = min(seconds, TOOL_SECONDS) if "tool_calls" in message else 0
    if following := next_turn(folder, turn.queue, patience, only=turn.conversation):
        return page_of(folder, following, 1, whole=False)
    return upcoming(folder, turn.queue, seconds - patience)


def status(folder: Folder) -> str:
    return "\n".join(
        f"{queue}: {len(folder.turns(queue, answered=True))} answered, "
        f"{len(folder.turns(queue, answered=False))} waiting"
        + ", finished"
        * folder.is_finished(queue)
        for queue in folder.queues()
    )


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    named = {name: commands.add_parser(name) for name in ("next", "page", "answer", "status")}
    for command in named.values():
        command.add_argument("folder", type=Path)
    named["next"].add_argument("--queue", required=True)
    for name in ("page", "answer"):
        named[name].add_argument("id")
    named["page"].add_argument("number", type=int)
    for name in ("next", "page"):
        named[name].add_argument("--whole", action="store_true", help="for a new reader")
    for name in ("next", "answer"):
        named[name].add_argument("--wait", type=float, default=500, metavar="SECONDS")
    return parser.parse_args()


def output(args: argparse.Namespace) -> str:
    folder = Folder(args.folder)
    if args.command == "status":
        return status(folder)
    if args.command == "next":
        return upcoming(folder, args.queue, args.wait, args.whole)
    if not (turn := folder.waiting(args.id)):
        raise ValueError(f"no turn {args.id} waits; run next")
    if args.command == "page":
        return page_of(folder, turn, args.number, args.whole)
    return answer(folder, turn, sys.stdin.read(), args.wait)


if __name__ == "__main__":
    try:
        print(output(arguments()))
    except ValueError as error:
        sys.exit(f"Not accepted: {error}")
