"""What all records share."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from ascientist.records.display import card

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Location = tuple[str | int, ...]


class Record(BaseModel):
    # Built on first use: a command needs few of them.
    model_config = ConfigDict(defer_build=True, extra="forbid", allow_inf_nan=False)

    def _repr_html_(self) -> str:
        return card(self)


class FrozenRecord(Record):
    model_config = ConfigDict(frozen=True)


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def faults(error: ValidationError) -> list[tuple[Location, str]]:
    """Where each fault of a failed validation lies, and a sentence about it."""
    found = []
    for fault in error.errors():
        name = ".".join(str(part) for part in fault["loc"] if part != "[key]") or "the top level"
        wording = {
            "missing": f'"{name}" is missing; add it.',
            "extra_forbidden": f'"{name}" is not a known key; check its spelling or remove it.',
            "model_type": f'"{name}" must hold keys and their values.',
        }
        plain = f'"{name}": {fault["msg"].removeprefix("Value error, ")}.'
        found.append((fault["loc"], wording.get(fault["type"], plain)))
    return found
