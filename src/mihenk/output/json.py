"""JSON documents. Within a schema, fields are only ever added."""

import json
from collections.abc import Mapping

from mihenk.errors import MihenkError
from mihenk.output.masking import masks_arguments

SCHEMA = 1


@masks_arguments
def document(fields: Mapping[str, object]) -> str:
    return unmasked_document(fields)


def unmasked_document(fields: Mapping[str, object]) -> str:
    """For what is masked already, and for mihenk's own text, such as an example of a secret."""
    # ASCII escapes keep control characters and undecodable file names harmless and exact.
    return json.dumps({"schema": SCHEMA, **fields}, indent=2) + "\n"


def render_error(error: MihenkError) -> str:
    return document({"error": {"message": error.message, "hint": error.hint}})
