"""Finding and validating the JSON in a reply."""

import json
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ascientist.lab.reply import find_json
from ascientist.models.providers.reply_text import with_backslashes, without_thinking
from ascientist.records.base import faults

Schema = TypeVar("Schema", bound=BaseModel)


class Unusable(Exception):
    """What is wrong with a reply, in words for the model that wrote it."""


def parse(text: str, schema: type[Schema]) -> Schema:
    """The reply's JSON object, also where a server wraps it in reasoning tags, a fence or prose."""
    try:
        value = find_json(with_backslashes(without_thinking(text)))
        # Through UTF-8 and back, since JSON can spell half a character, which no file can hold.
        return schema.model_validate_json(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except ValidationError as error:
        raise Unusable(" ".join(sentence for _, sentence in faults(error)[:12])) from error
    except (ValueError, RecursionError) as error:
        raise Unusable(str(error)) from error
