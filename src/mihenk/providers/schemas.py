"""An answer's JSON Schema, in the forms that different vendors take."""

import json
from collections.abc import Callable, Mapping
from typing import Any

Schema = dict[str, Any]

_BOUNDS = ("maxItems", "maxLength", "minLength")


def portable(schema: Mapping[str, Any]) -> Schema:
    """The same schema with each list of types as `anyOf`, the one spelling that all accept."""
    return _rewritten(schema, _one_type_each)


def strict(schema: Mapping[str, Any]) -> Schema:
    """OpenAI's form: objects are closed and need every property, so optional ones may be null."""
    return _rewritten(portable(schema), _closed)


def unbounded(schema: Mapping[str, Any]) -> Schema:
    """Less the bounds on lengths, which hosted services refuse and only a small model needs."""
    return _rewritten(schema, lambda part: {k: v for k, v in part.items() if k not in _BOUNDS})


def with_instruction(system: str, schema: Mapping[str, Any] | None) -> str:
    """The system prompt for a model that no API tells about the schema."""
    if schema is None:
        return system
    return (
        f"{system}\n\nYour final answer is one JSON object, with nothing before or after it, "
        f"that follows this JSON Schema:\n{json.dumps(schema, ensure_ascii=False)}"
    )


def _rewritten(schema: Mapping[str, Any], rewrite: Callable[[Schema], Schema]) -> Schema:
    copy = dict(schema)
    for key in copy.keys() & {"properties", "$defs"}:
        copy[key] = {name: _rewritten(part, rewrite) for name, part in copy[key].items()}
    if "anyOf" in copy:
        copy["anyOf"] = [_rewritten(part, rewrite) for part in copy["anyOf"]]
    if "items" in copy:
        copy["items"] = _rewritten(copy["items"], rewrite)
    return rewrite(copy)


def _one_type_each(schema: Schema) -> Schema:
    if "enum" in schema and "type" not in schema:
        names = {str: "string", int: "integer", float: "number", bool: "boolean"}
        schema["type"] = sorted({names.get(type(value), "null") for value in schema["enum"]})
    if not isinstance(kinds := schema.get("type"), list):
        return schema
    if len(kinds) == 1:
        return {**schema, "type": kinds[0]}
    outer = {"description": schema.pop("description")} if "description" in schema else {}
    if "enum" in schema:
        schema["enum"] = [value for value in schema["enum"] if value is not None]
    options = [{"type": kind} if kind == "null" else {**schema, "type": kind} for kind in kinds]
    return {**outer, "anyOf": options}


def _closed(schema: Schema) -> Schema:
    if "properties" not in schema:
        return schema
    properties = {
        name: part if name in schema.get("required", ()) else _nullable(part)
        for name, part in schema["properties"].items()
    }
    closed = {"required": list(properties), "additionalProperties": False}
    return {**schema, "properties": properties, **closed}


def _nullable(schema: Schema) -> Schema:
    null = {"type": "null"}
    if "anyOf" not in schema:
        return {"anyOf": [schema, null]}
    return schema if null in schema["anyOf"] else {**schema, "anyOf": [*schema["anyOf"], null]}
