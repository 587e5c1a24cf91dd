"""What `--show-prompt` prints: the requests, as they would be sent."""

from collections.abc import Sequence

from mihenk.output.json import document
from mihenk.output.masking import masks_arguments
from mihenk.providers.base import Request
from mihenk.text import inert


@masks_arguments
def as_text(requests: Sequence[Request]) -> str:
    if not requests:
        return "Nothing would be sent.\n"
    parts = [f"===== system =====\n{requests[0].system}"]
    for number, request in enumerate(requests, 1):
        parts.append(f"===== request {number} of {len(requests)} =====\n{request.prompt}")
    return inert("\n".join(parts))


def as_json(requests: Sequence[Request]) -> str:
    return document({"prompts": [{"system": r.system, "prompt": r.prompt} for r in requests]})
