"""Walking a JSON schema, as a provider's validator does."""


def parts(schema, root=None):
    """The schema and all within it. A definition is walked wherever it is used, which gives the highest counts."""
    root = root or schema
    yield schema
    within = [*schema.get("properties", {}).values(), *schema.get("anyOf", []), *schema.get("allOf", [])]
    if "items" in schema:
        within.append(schema["items"])
    if "$ref" in schema:
        within.append(definition(schema, root))
    for part in within:
        yield from parts(part, root)


def definition(reference, root):
    return root["$defs"][reference["$ref"].rpartition("/")[2]]


def objects(schema):
    return [part for part in parts(schema) if part.get("type") == "object"]


def example(schema, root=None):
    """A value that fits, as a model that is held to the schema would write."""
    root = root or schema
    if "$ref" in schema:
        return example(definition(schema, root), root)
    if "anyOf" in schema:
        return example(schema["anyOf"][0], root)
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "object":
        return {name: example(part, root) for name, part in schema.get("properties", {}).items()}
    if schema["type"] == "array":
        return [example(schema["items"], root)]
    return {"string": "word", "integer": 1, "number": 1.0, "boolean": True, "null": None}[schema["type"]]
