"""The planner's reply, and the plan's values that it stands for.

Strict JSON schemas allow no free-form mapping, and Anthropic's only 16 unions and few parts in all. So the reply has
lists of named things where the plan has mappings, and one line of YAML where a value may have several shapes.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, JsonValue, WithJsonSchema

from ascientist.experiments.planning.plan_file import MAX_VALUES
from ascientist.lab.kinds import KINDS, ROW_KINDS
from ascientist.models.replies import Unusable
from ascientist.records.plans.claim import SCOPE_KEYS, Test
from ascientist.records.plans.design import DesignKind
from ascientist.records.plans.plan import STAGES
from ascientist.yaml_text import YamlError, typed_document

# What can be left empty is not offered as null, which is read all the same. So is a value in place of its YAML.
_Name = Annotated[str | None, WithJsonSchema({"type": "string"})]
_Names = Annotated[list[str] | None, WithJsonSchema({"type": "array", "items": {"type": "string"}})]
_Number = Annotated[float | None, WithJsonSchema({"type": "number"})]
_Count = Annotated[int | None, WithJsonSchema({"type": "integer"})]
_Yaml = Annotated[JsonValue, WithJsonSchema({"type": "string"})]
_EMPTY: tuple[Any, ...] = (None, "", [], {})


class Named(BaseModel):
    name: str = Field(description="a Python identifier")
    description: str


class ConditionDraft(Named):
    allow: _Yaml = Field(default=None, description='nearly always ""; else as "{swallowed_error: the reason}"')
    tune: _Yaml = Field(default=None, description='as "{rate: {log: [0.001, 1]}, depth: [2, 4, 8]}", or ""')

    def as_condition(self) -> Any:
        keys = _filled({"allow": _read("allow", self.allow), "tune": _read("tune", self.tune)})
        return {"about": self.description, **keys} if keys else self.description


class DesignDraft(BaseModel):
    """Give the keys of the design's kind. Leave the others empty: "", [] or 0, as their type allows."""

    kind: DesignKind = "simulation"
    data: _Names = Field(default=None, description="names of data sets, or name/file for a table in a folder")
    target: _Name = None
    features: _Names = Field(default=None, description="empty for all columns but the target and the split's")
    split_by: Literal["random", "group", "time"] = "random"
    split_column: _Name = None
    horizon: _Count = None
    sealed: float | None = Field(default=None, description="the share of rows; null for the usual 0.3")
    id: _Name = None
    answer: _Name = None
    cluster: _Name = None
    by: _Names = None
    repeats: _Count = None
    files: _Yaml = Field(default=None, description='for a column of paths, as "{column: path, data: images}"')

    def as_design(self) -> dict[str, Any]:
        if self.kind == "simulation":
            return _filled({"kind": self.kind, "fixed": self.data})
        data = self.data[0] if self.data and len(self.data) == 1 else self.data
        own: dict[str, Any] = {"cluster": self.cluster, "sealed": self.sealed}
        if self.kind == "prediction":
            horizon = self.horizon if self.split_by == "time" else None
            split = _filled({"by": self.split_by, "column": self.split_column, "horizon": horizon or None})
            own = {"target": self.target, "features": self.features, "split": split, "sealed": self.sealed}
            if self.cluster and self.cluster != self.split_column:
                raise Unusable('A prediction has no "cluster"; split by group, with that column as "split_column".')
        elif self.kind == "items":
            own = {"id": self.id, "answer": self.answer, "cluster": self.cluster, "by": self.by}
            own["repeats"] = self.repeats or None
        if self.kind != "observations":
            own["files"] = _read("files", self.files)
        return _filled({"kind": self.kind, "data": data, **own})


class MetricDraft(BaseModel):
    name: str = Field(description="a Python identifier")
    score: _Name = Field(default=None, description='the host\'s score, or "" where the condition reports the metric')
    better: Literal["higher", "lower"]
    low: float | None = Field(description="the least possible value, or null")
    high: float | None = Field(description="the greatest possible value, or null")
    binary: bool = Field(default=False, description="true where every value is 0 or 1")
    repeatable: bool = Field(description="false only for a timing or the like")

    def as_metric(self) -> dict[str, Any]:
        if self.score:
            return {"score": self.score}
        ends = None if self.low is None and self.high is None else (self.low, self.high)
        return {"better": self.better, "range": ends, "binary": self.binary, "repeatable": self.repeatable}


class ClaimDraft(BaseModel):
    """Give the keys of the claim's test and scope. Leave the others empty: "", [], 0 or false, as their type allows."""

    hypothesis: _Name = Field(default=None, description="in one sentence, just what this claim tests")
    test: Test = "difference"
    metric: _Name = None
    treatment: _Yaml = Field(default=None, description='a name, or "{any_of: [a, b]}"')
    baseline: _Yaml = Field(default=None, description='a name, "[a, b]" or "{any_of: [a, b]}"')
    condition: _Name = None
    conditions: _Names = None
    factor: _Name = None
    levels: _Yaml = Field(default=None, description='as "[0.1, 0.3]"')
    x: _Name = None
    y: _Name = None
    outcome: _Name = None
    by: _Name = None
    predictor: _Name = None
    moderator: _Name = None
    adjust: _Names = None
    direction: Literal["positive", "negative"] | None = None
    value: _Number = None
    margin: _Number = None
    min_effect: _Number = None
    relative: bool = False
    mechanism: _Name = None
    where: _Yaml = Field(default=None, description='as "{noise: 0.3, dataset: [wine, iris]}"')
    at_least: _Count = None
    per: _Name = None
    across: _Name = None

    def as_claim(self) -> dict[str, Any]:
        kind = KINDS[self.test]
        optional = [key for key in kind.optional_keys() if key != "min_effect"]
        given = self.model_dump(include={"test", *kind.needed_keys(), *optional, *SCOPE_KEYS})
        given["at_least"] = self.at_least or None
        for key in given.keys() & {"where", "levels"}:
            given[key] = _read(key, given[key])
        for key in given.keys() & {"treatment", "baseline"}:
            if kind not in ROW_KINDS:  # a group's name may be any text
                given[key] = _read_conditions(key, given[key])
        return _filled(given)


class StageDraft(BaseModel):
    trials: Annotated[int | Literal["all"], WithJsonSchema({"type": "integer"})] = Field(description="0 for all")
    params: _Yaml = Field(description='as "{steps: 200, rates: [0.1, 1]}", or ""')

    def as_stage(self) -> dict[str, Any]:
        params = _read("params", self.params)
        if isinstance(params, list) and all(isinstance(p, dict) and p.keys() == {"name", "value"} for p in params):
            _refuse_repeats([str(each["name"]) for each in params])  # as recorded replies have them
            params = {str(each["name"]): each["value"] for each in params}
        return _filled({"trials": self.trials or "all", "params": params})


class PlanDraft(BaseModel):
    title: str
    hypothesis: str
    design: DesignDraft = Field(default_factory=DesignDraft)
    unit: str
    method: str
    over: _Yaml = Field(default=None, description='factors, as "{noise: [0.1, 0.3], shape: [moons, blobs]}", or ""')
    conditions: list[ConditionDraft]
    metrics: list[MetricDraft]
    mechanisms: list[Named]
    claims: list[ClaimDraft]
    mini_pilot: StageDraft
    pilot: StageDraft
    full: StageDraft
    limits: list[str]
    codeblocks: list[str]
    packages: list[str]
    uses_model: list[str] = Field(default_factory=list, description="the conditions that call a language model")
    model_budget: Literal["equal", "unequal"] = "equal"
    tuning_budget: _Count = Field(default=None, description="tries for each condition with `tune`; 0 for the usual")
    work: Literal["equal", "unequal"] = "equal"

    def as_plan(self) -> dict[str, Any]:
        """Raises Unusable for what a plan's own checks could not see."""
        groups: list[Sequence[Named | MetricDraft]] = [self.conditions, self.metrics, self.mechanisms]
        for group in groups:
            _refuse_repeats([item.name for item in group])
        # Recorded replies are from before designs, and their claims have no words.
        if "design" in self.model_fields_set and not all((claim.hypothesis or "").strip() for claim in self.claims):
            raise Unusable('Give each claim its "hypothesis": one sentence that says just what it tests.')
        plan = {
            "version": 2,
            **self.model_dump(include={"title", "hypothesis", "method", "limits", "codeblocks", "packages"}),
            **self.model_dump(include={"uses_model", "model_budget", "work"}),
            "tuning": {"budget": self.tuning_budget or None},
            "unit": self.unit.strip() or None,
            "design": self.design.as_design(),
            "over": _read("over", self.over),
            "conditions": {item.name: item.as_condition() for item in self.conditions},
            "mechanisms": {item.name: item.description for item in self.mechanisms},
            "metrics": {item.name: item.as_metric() for item in self.metrics},
            "claims": [claim.as_claim() for claim in self.claims],
        }
        if self.design.kind != "observations":
            plan["stages"] = {name: getattr(self, name).as_stage() for name in STAGES}
        return plan


def _read(key: str, written: Any) -> Any:
    if not isinstance(written, str):
        return written
    try:
        return typed_document(written, MAX_VALUES)[0]
    except YamlError as error:
        raise Unusable(f'"{key}" is {written[:200]!r}, and {error.sentence}') from error


def _read_conditions(key: str, written: Any) -> Any:
    """A plain name stays text, since a condition may be called null."""
    is_name = isinstance(written, str) and not written.lstrip().startswith(("[", "{", "any_of:"))
    return written if is_name else _read(key, written)


def _filled(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value not in _EMPTY}


def _refuse_repeats(names: Sequence[str]) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise Unusable(f'The name "{name}" is given twice in one list.')
