"""A claim: what the plan says that the trials will show."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, SerializationInfo, SerializerFunctionWrapHandler, model_serializer, model_validator

from ascientist.errors import suggest
from ascientist.lab.kinds import KINDS, kind_of
from ascientist.lab.kinds.base import Kind
from ascientist.records.base import Record

if TYPE_CHECKING:
    Test = str
else:
    Test = Literal[tuple(KINDS)]

_DIRECTIONS = {"increasing": "positive", "decreasing": "negative"}


class Claim(Record):
    """A claim as a plan holds it. Its kind says which fields it has; the others stay empty, and are not written out."""

    test: Test
    metric: str = ""
    treatment: str = ""
    baseline: str = ""
    condition: str = ""
    conditions: list[str] = Field(default_factory=list, description="of a trend, in order")
    levels: list[float] = Field(default_factory=list, description="of a trend's conditions; else 0, 1, 2, ...")
    x: str = ""
    y: str = ""
    direction: Literal["positive", "negative"] | None = None
    value: float = 0.0
    margin: float = Field(default=0.0, ge=0)
    min_effect: float = Field(ge=0)
    mechanism: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _has_the_keys_of_its_test(cls, values: Any) -> Any:
        if not isinstance(values, dict) or "test" not in values:
            return values
        test = str(values["test"])
        if test not in KINDS:
            raise ValueError(f'there is no test "{test}"; {suggest(test, KINDS)}'.rstrip(".?"))
        values = {key: value for key, value in values.items() if value is not None or key not in Claim.model_fields}
        needed, optional = KINDS[test].needed_keys(), KINDS[test].optional_keys()
        keys = f"a claim of the test {test} has {', '.join(needed)}"
        if foreign := [key for key in values if key in Claim.model_fields and key not in ("test", *needed, *optional)]:
            raise ValueError(f'"{foreign[0]}" does not belong here; {keys}')
        unknown = values.keys() - cls.model_fields.keys()  # pydantic names these, and one may be the missing key
        if not unknown and (missing := [key for key in needed if key not in values]):
            raise ValueError(f'"{missing[0]}" is missing; {keys}')
        if "direction" in values:
            values["direction"] = _DIRECTIONS.get(str(values["direction"]), values["direction"])
        return {"min_effect": 0.0, **values}

    @model_serializer(mode="wrap")
    def _only_the_keys_of_its_test(
        self, write: SerializerFunctionWrapHandler, info: SerializationInfo
    ) -> dict[str, Any]:
        needed, optional = KINDS[self.test].needed_keys(), KINDS[self.test].optional_keys()
        written = write(self)
        if info.exclude_defaults:  # a needed key may equal its field's default, as a threshold of 0 does
            written |= {key: getattr(self, key) for key in needed if key not in written}
        foreign = Claim.model_fields.keys() - {"test", *needed, *optional}
        return {key: value for key, value in written.items() if key not in foreign}

    @property
    def kind(self) -> Kind:
        """The claim as an instance of its kind, which holds all that differs between tests."""
        return kind_of(vars(self))

    def compared(self) -> list[str]:
        """Lists the conditions that the claim is about, in the order of its figure."""
        return self.conditions or [name for name in (self.condition, self.baseline, self.treatment) if name]

    def measured(self) -> list[str]:
        return [name for name in (self.metric, self.x, self.y) if name]

    def statement(self) -> str:
        return self.kind.statement()

    def impossibilities(self) -> Iterator[str]:
        """Yields each reason why no trials could decide the claim."""
        if len(set(self.compared())) < len(self.compared()):
            yield "the claim compares a condition with itself; name different ones."
        yield from self.kind.impossibilities()
