"""A claim: what the plan says that the trials will show."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, SerializationInfo, SerializerFunctionWrapHandler, model_serializer, model_validator

from ascientist.errors import suggest
from ascientist.lab.factors import Level, level_text
from ascientist.lab.kinds import KINDS, kind_of
from ascientist.lab.kinds.base import Kind
from ascientist.lab.kinds.scope import Scope
from ascientist.records.base import Record
from ascientist.records.plans.earlier_wording import LAST_RULES, earlier_statement

if TYPE_CHECKING:
    Test = str
else:
    Test = Literal[tuple(KINDS)]

_DIRECTIONS = {"increasing": "positive", "decreasing": "negative"}


# The keys that say where a claim holds, and not what it compares. Any test may have them in a plan of version 2.
SCOPE_KEYS = ("where", "at_least", "per", "across", "relative", "hypothesis")
_WRITTEN_WHERE_SET = ("weights", "binary", "randomised")


class AnyOf(Record):
    any_of: list[str] = Field(min_length=1, description="Conditions, of which one is enough.")
    same: bool = Field(default=False, description="With `at_least`, one treatment must win in all those settings.")

    @model_serializer(mode="wrap")
    def _same_only_where_set(self, write: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in write(self).items() if value}


class Claim(Record):
    """A claim as a plan holds it. Its kind says which fields it has; the others stay empty, and are not written out."""

    test: Test = Field(description="One of the tests above.")
    metric: str = Field(default="", description="The metric that is tested.")
    treatment: str | AnyOf = Field(default="", description="The condition or group that should win.")
    baseline: str | list[str] | AnyOf = Field(
        default="", description="What it is compared with. Of a list, it must beat each."
    )
    condition: str = Field(default="", description="The one condition that is tested.")
    conditions: list[str] = Field(default_factory=list, description="A trend's conditions, in order.")
    levels: list[Level] = Field(
        default_factory=list,
        description="Two levels of the factor or moderator; in a trend, a number for each condition.",
    )
    x: str = Field(default="", description="One metric.")
    y: str = Field(default="", description="Another metric.")
    direction: Literal["positive", "negative"] | None = Field(
        default=None, description="`positive` or `negative`; also `increasing` or `decreasing`."
    )
    value: float = Field(default=0.0, description="The value to beat.")
    margin: float = Field(default=0.0, ge=0, description="The largest difference that does not matter.")
    min_effect: float = Field(
        ge=0, description="The smallest effect that matters. Support needs an estimate this large."
    )
    mechanism: str | None = Field(
        default=None, description="The mechanism said to cause the gain. The audit switches it off."
    )
    factor: str = Field(default="", description="A factor of `over`.")
    outcome: str = Field(default="", description="The column to explain.")
    by: str = Field(default="", description="The column of groups.")
    predictor: str = Field(default="", description="The column that explains it.")
    moderator: str = Field(default="", description="The column that changes the slope.")
    adjust: list[str] = Field(default_factory=list, description="Columns to control for.")
    weights: str = Field(default="", description="The column of a survey's weights.")
    binary: bool = Field(default=False, description="Words an outcome of 0 and 1 as a rate.")
    randomised: bool = Field(
        default=False, description='You assigned the groups or predictor at random, so the answer may say "cause".'
    )
    where: dict[str, Level | list[Level]] = Field(
        default_factory=dict,
        description="Tests these levels alone, as in `{noise: 0.3}`, and not the mean of all settings.",
    )
    at_least: int | None = Field(default=None, ge=1, description="The number of settings in which it must hold.")
    per: str | None = Field(default=None, description="Makes `at_least` count this factor's levels.")
    across: str | None = Field(
        default=None,
        description="Generalises over this factor. Each level is one observation, so it needs six or more.",
    )
    relative: bool = Field(
        default=False, description="Gives the effect, `min_effect` and `margin` as shares of the baseline."
    )
    hypothesis: str = Field(default="", description="Words under which reports group the claim.")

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
        own = ("test", *needed, *optional, *SCOPE_KEYS)
        if foreign := [key for key in values if key in Claim.model_fields and key not in own]:
            raise ValueError(f'"{foreign[0]}" does not belong here; {keys}')
        unknown = values.keys() - cls.model_fields.keys()  # pydantic names these, and one may be the missing key
        if not unknown and (missing := [key for key in needed if key not in values]):
            raise ValueError(f'"{missing[0]}" is missing; {keys}')
        if "direction" in values:
            values["direction"] = _DIRECTIONS.get(str(values["direction"]), values["direction"])
        if test == "trend" and isinstance(values.get("levels"), list | tuple):
            values["levels"] = _numbers(values["levels"])
        if test == "groups":
            values |= {key: _as_text(values[key]) for key in ("treatment", "baseline") if key in values}
        of_columns = ("outcome", "by", "predictor", "moderator", "adjust", "weights")
        values |= {key: _as_text(values[key]) for key in of_columns if key in values}
        if isinstance(values.get("adjust"), str):
            values["adjust"] = [values["adjust"]]
        return {"min_effect": 0.0, **values}

    @model_serializer(mode="wrap")
    def _only_the_keys_of_its_test(
        self, write: SerializerFunctionWrapHandler, info: SerializationInfo
    ) -> dict[str, Any]:
        needed, optional = KINDS[self.test].needed_keys(), KINDS[self.test].optional_keys()
        written = write(self)
        if info.exclude_defaults:  # a needed key may equal its field's default, as a threshold of 0 does
            written |= {key: getattr(self, key) for key in needed if key not in written}
        optional = [key for key in optional if key not in _WRITTEN_WHERE_SET or getattr(self, key)]
        scope = [key for key in SCOPE_KEYS if getattr(self, key)]
        foreign = Claim.model_fields.keys() - {"test", *needed, *optional, *scope}
        return {key: value for key, value in written.items() if key not in foreign}

    @property
    def kind(self) -> Kind:
        """The claim as an instance of its kind, which holds all that differs between tests."""
        return kind_of(self._keys())

    @property
    def scope(self) -> Scope:
        """Where the claim must hold, and between which conditions."""
        return Scope.of(self._keys())

    def _keys(self) -> dict[str, Any]:
        return self.model_dump(include=set(Claim.model_fields))

    def treatments(self) -> list[str]:
        return _names(self.treatment)

    def baselines(self) -> list[str]:
        return _names(self.baseline)

    def compared(self) -> list[str]:
        """Lists the conditions that the claim is about, in the order of its figure."""
        if self.outcome:  # its treatment and baseline are groups of rows
            return []
        return self.conditions or list(dict.fromkeys([*_names(self.condition), *self.baselines(), *self.treatments()]))

    def measured(self) -> list[str]:
        return [name for name in (self.metric, self.x, self.y) if name]

    def columns(self) -> list[str]:
        """Lists the columns that a claim about rows names."""
        if not self.outcome:
            return []
        named: list[str | None] = [self.outcome, self.by, self.predictor, self.moderator, *self.adjust, self.weights]
        named += [*self.where, self.per, self.across]
        return list(dict.fromkeys(name for name in named if name))

    def statement(self, rules: int | None = None) -> str:
        """Says the claim in words: today's, or those of an earlier version of the rules."""
        if rules is not None and rules <= LAST_RULES:
            return earlier_statement(self.kind)
        return self.scope.statement(self.kind.statement())

    def impossibilities(self) -> Iterator[str]:
        """Yields each reason why no trials could decide the claim."""
        sides = [self.conditions, self.treatments(), self.baselines()]
        on_both_sides = set(self.treatments()) & set(self.baselines())
        # Among alternatives a name may stand on both sides, as in "one of these beats another".
        may_repeat = isinstance(self.treatment, AnyOf) and len(set(self.baselines())) > 1
        if any(len(set(names)) < len(names) for names in sides) or (on_both_sides and not may_repeat):
            yield f"the claim compares a {'group' if self.outcome else 'condition'} with itself; name different ones."
        else:
            yield from self.kind.impossibilities()


def _numbers(levels: Sequence[Any]) -> list[float]:
    try:
        return [float(level) for level in levels]
    except (TypeError, ValueError):
        raise ValueError("the levels of a trend must be numbers, one for each condition") from None


def _as_text(named: Any) -> Any:
    """Gives the names of groups or columns as text, since YAML reads 1 and true as values."""
    if isinstance(named, dict) and "any_of" in named:
        return {**named, "any_of": _as_text(named["any_of"])}
    if isinstance(named, list):
        return [_as_text(name) for name in named]
    return level_text(named) if isinstance(named, int | float) else named


def _names(named: str | list[str] | AnyOf) -> list[str]:
    if isinstance(named, AnyOf):
        return named.any_of
    if isinstance(named, str):
        return [named] if named else []
    return named
