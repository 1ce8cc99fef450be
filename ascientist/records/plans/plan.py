"""A plan: what is asked, what is compared, and what would count as an answer."""

import keyword
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field, JsonValue, field_validator, model_validator

from ascientist.errors import suggest
from ascientist.records.base import Location, Record, Text
from ascientist.records.plans.claim import Claim as Claim

StageName = Literal["mini_pilot", "pilot", "full"]
STAGES: tuple[StageName, ...] = get_args(StageName)
STAGE_WORDS = {"mini_pilot": "mini pilot", "pilot": "pilot", "full": "full stage"}
MAX_TRIALS = 100_000


def _function_name(name: str) -> str:
    if not name.isidentifier() or keyword.iskeyword(name) or name in ("lab", "trial"):
        raise ValueError(f"{name!r} cannot name a Python function; use letters, digits and underscores")
    return name


def _column_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w .@%/()-]*", name) or name in ("condition", "seed"):
        raise ValueError(f"{name!r} cannot name a metric; use a plain name such as accuracy")
    return name


FunctionName = Annotated[str, AfterValidator(_function_name)]
MetricName = Annotated[str, AfterValidator(_column_name)]


class _Written(Record):
    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, values: Any) -> Any:
        """Drops the keys with no value, since people leave one such as `params:` with nothing after it."""
        return {k: v for k, v in values.items() if v is not None} if isinstance(values, dict) else values


class Metric(_Written):
    better: Literal["higher", "lower"]
    range: tuple[float | None, float | None] | None = None
    repeatable: bool = True

    @field_validator("range", mode="before")
    @classmethod
    def _infinite_is_open(cls, ends: Any) -> Any:
        if isinstance(ends, list):
            return [None if str(end).lower().lstrip("+-") in ("inf", "infinity", "none") else end for end in ends]
        return ends


class Stage(_Written):
    trials: int = Field(ge=1, le=MAX_TRIALS)
    params: dict[str, JsonValue] = Field(default_factory=dict)


class Stages(Record):
    mini_pilot: Stage
    pilot: Stage
    full: Stage


class Plan(_Written):
    title: Text
    hypothesis: Text
    unit: Text
    method: str = ""
    conditions: dict[FunctionName, Text] = Field(min_length=1)
    metrics: dict[MetricName, Metric] = Field(min_length=1)
    mechanisms: dict[FunctionName, Text] = Field(default_factory=dict)
    claims: list[Claim] = Field(default_factory=list)
    stages: Stages
    limits: list[str] = Field(default_factory=list)
    uses_model: list[str] = Field(default_factory=list)
    model_budget: Literal["equal", "unequal"] = "equal"
    codeblocks: list[str] = Field(default_factory=list)
    packages: list[str] = Field(default_factory=list)

    def stage(self, name: StageName) -> Stage:
        stage: Stage = getattr(self.stages, name)
        return stage

    def written(self) -> dict[str, Any]:
        """The plan as plain values, without the optional keys that say nothing."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def contradictions(self) -> Iterator[tuple[Location, str]]:
        """Each place where the plan names something that it does not define, or cannot hold."""
        for index, claim in enumerate(self.claims):
            for kind, known, keys in (
                ("condition", list(self.conditions), ("treatment", "baseline", "condition", "conditions")),
                ("metric", list(self.metrics), ("metric", "x", "y")),
                ("mechanism", list(self.mechanisms), ("mechanism",)),
            ):
                for key, named in claim.model_dump(include=set(keys), exclude_none=True).items():
                    names = named if isinstance(named, list) else [named]
                    for name in names:
                        if name not in known:
                            yield ("claims", index, key), f'the claim names the {kind} "{name}"; {suggest(name, known)}'
            for reason in claim.impossibilities():
                yield ("claims", index), reason
        for index, name in enumerate(self.uses_model):
            if name not in self.conditions:
                yield (
                    ("uses_model", index),
                    f'uses_model names the condition "{name}"; {suggest(name, self.conditions)}',
                )
        for name, metric in self.metrics.items():
            low, high = metric.range or (None, None)
            if low is not None and high is not None and low >= high:
                yield ("metrics", name), f'the range of "{name}" is empty; write it as [low, high].'
        for stage in STAGES:
            for key, value in self.stage(stage).params.items():
                if value is None and (":" in key or "=" in key):
                    yield (
                        ("stages", stage, "params", key),
                        f'"{key}" has no value; write "name: value", with the space.',
                    )
        for name in sorted(self.mechanisms.keys() & self.conditions.keys()):
            yield ("mechanisms", name), f'"{name}" names a condition and a mechanism; rename one of them.'


class AnalysisPlan(Plan):
    """A plan for a table that the researcher has already. No code runs, so its names may be any text."""

    conditions: dict[Text, str] = Field(min_length=1)
    metrics: dict[Text, Metric] = Field(min_length=1)


class Experiment(Record):
    """A plan in the study. The plan itself is a file, so that the researcher can edit it."""

    id: str = ""
    title: str
    idea: str | None = None
    with_comments: bool = True
