"""A part of a plan, which people write by hand."""

from typing import Any

from pydantic import model_validator

from ascientist.records.base import Record


class Written(Record):
    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, values: Any) -> Any:
        """Drops the keys with no value, since people leave one such as `params:` with nothing after it."""
        return {k: v for k, v in values.items() if v is not None} if isinstance(values, dict) else values
