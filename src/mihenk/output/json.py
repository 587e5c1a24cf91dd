"""JSON documents. Within a schema, fields are only ever added."""

import json
from collections.abc import Mapping

from mihenk.errors import MihenkError
from mihenk.secrets import mask

SCHEMA = 1


def document(fields: Mapping[str, object]) -> str:
    # ASCII escapes keep control characters and undecodable file names harmless and exact.
    return json.dumps({"schema": SCHEMA, **fields}, indent=2) + "\n"


def render_error(error: MihenkError) -> str:
    return document({"error": {"message": mask(error.message), "hint": mask(error.hint)}})
