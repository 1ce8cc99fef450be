"""A task's JSON schema, as a model is shown it. The reply is validated against the whole one."""

from typing import Any

# Titles only cost tokens. A key has a default so that older recordings still play, and a model is to give every key.
# Azure refuses a default, and some strict modes a length.
_LEFT_OUT = ("title", "default", "minLength")


def for_a_model(schema: Any) -> Any:
    if isinstance(schema, list):
        return [for_a_model(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    # A property may itself be called "title", and is then a dict.
    kept = {key: for_a_model(value) for key, value in schema.items() if key not in _LEFT_OUT or isinstance(value, dict)}
    if schema.get("type") == "object":
        kept["required"] = list(schema.get("properties", {}))
    return kept
