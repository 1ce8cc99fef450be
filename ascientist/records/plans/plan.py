"""A plan: what is asked, what is compared, and what would count as an answer."""

import keyword
import math
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    TypeAdapter,
    field_validator,
    model_validator,
)

from ascientist.errors import suggest
from ascientist.lab.designs.scores import SCORES, score_name
from ascientist.lab.factors import DATASET, Level, Setting, level_text, settings_of
from ascientist.lab.kinds.scope import is_among
from ascientist.lab.protocol import ITEM_COLUMN as ITEM_COLUMN
from ascientist.lab.protocol import MAX_TRIALS as MAX_TRIALS
from ascientist.lab.protocol import ORIGIN_COLUMN
from ascientist.records.base import Location, Record, Text
from ascientist.records.plans.claim import Claim as Claim
from ascientist.records.plans.claim_faults import claim_faults
from ascientist.records.plans.design import Design
from ascientist.records.plans.repository import Repository, command_faults
from ascientist.records.plans.space import Space, TuningBudget, combinations
from ascientist.records.plans.written import Written

StageName = Literal["mini_pilot", "pilot", "full"]
STAGES: tuple[StageName, ...] = get_args(StageName)
STAGE_WORDS = {"mini_pilot": "mini pilot", "pilot": "pilot", "full": "full stage"}
MAX_SETTINGS = 1000
# The checks of the audit that a condition may be excused from.
ALLOWABLE = ("leak", "scored_on_training_data", "swallowed_error", "dropped_failures", "unprobed")
# What a plan writes under a condition, and holds apart from it.
CONDITION_KEYS = ("command", "metrics_file", "allow", "tune")
_UNITS = {
    "simulation": "one trial with data of its own",
    "prediction": "one test row",
    "items": "one item",
    "observations": "one row",
}


def _function_name(name: str) -> str:
    if not name.isidentifier() or keyword.iskeyword(name) or name in ("lab", "trial"):
        raise ValueError(f"{name!r} cannot name a Python function; use letters, digits and underscores")
    return name


def _column_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w .@%/()-]*", name) or name in ("condition", "seed"):
        raise ValueError(f"{name!r} cannot name a metric; use a plain name such as accuracy")
    return name


def _about(written: Any) -> Any:
    """A condition with keys gets here only if they could not be taken apart."""
    if not isinstance(written, dict):
        return written
    keys = ("about", *CONDITION_KEYS)
    for key in written:
        if key not in keys:
            raise ValueError(f'a condition has no key "{key}"; {suggest(str(key), keys)}'.rstrip(".?"))
    if "about" not in written:
        raise ValueError('"about" is missing; say there what the condition does')
    raise ValueError('a condition has keys only in version 2; put "version: 2" at the top of the plan')


FunctionName = Annotated[str, AfterValidator(_function_name)]
MetricName = Annotated[str, AfterValidator(_column_name)]


class Metric(Written):
    better: Literal["higher", "lower"] = Field(description="`higher` or `lower`. A `score` settles it.")
    range: tuple[float | None, float | None] | None = Field(
        default=None, description="`[low, high]`; either may be `null`. A value outside fails the stage."
    )
    repeatable: bool = Field(
        default=True, description="False for a value that the seed does not fix, such as a timing."
    )
    score: str | None = Field(default=None, description="The score that the host computes from the predictions.")
    binary: bool = Field(default=False, description="Whether each value is 0 or 1.")

    @field_validator("range", mode="before")
    @classmethod
    def _infinite_is_open(cls, ends: Any) -> Any:
        if isinstance(ends, list):
            return [None if str(end).lower().lstrip("+-") in ("inf", "infinity", "none") else end for end in ends]
        return ends


_TRIALS: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=1, le=MAX_TRIALS)], config=ConfigDict(defer_build=True))


class Stage(Written):
    trials: int | Literal["all"] = Field(
        description="From 1 to 100,000. The full stage of items or forecasts may take `all`."
    )
    params: dict[str, JsonValue] = Field(
        default_factory=dict, description="Values that the code reads from `trial.params`."
    )

    @field_validator("trials", mode="plain", json_schema_input_type=int | Literal["all"])
    @classmethod
    def _a_number_or_all(cls, trials: Any) -> Any:
        return trials if trials == "all" else _TRIALS.validate_python(trials)

    @property
    def count(self) -> int:
        """The number of trials, or 0 for `all`, which only the data can settle."""
        return 0 if self.trials == "all" else self.trials


class Stages(Record):
    mini_pilot: Stage = Field(description="Finds errors cheaply, with no audit.")
    pilot: Stage = Field(description="Gives a first verdict.")
    full: Stage = Field(description="Runs the frozen code on fresh trials. Only it confirms a claim.")


class Plan(Written):
    version: Literal[1, 2] = Field(default=1, description="Write 2. Version 1 has only plain simulations.")
    title: Text = Field(description="The experiment's name.")
    hypothesis: Text = Field(description="What you expect, in words.")
    unit: Text = Field(description="What one observation is, in words. Version 2 fills it in.")
    method: str = Field(
        default="", description="How the experiment works, in Markdown, for the builder and the report."
    )
    design: Design = Field(default_factory=Design, description="Where the data come from.")
    over: dict[MetricName, list[Level]] = Field(
        default_factory=dict,
        description="Factors with their levels, as in `{noise: [0.1, 0.3]}`. Every trial runs each combination, "
        "or setting; 1,000 at most.",
    )
    conditions: dict[FunctionName, Annotated[Text, BeforeValidator(_about)]] = Field(
        description="What is compared: each Python function's name, with a description."
    )
    command: dict[str, Text] = Field(
        default_factory=dict, description="A shell command that runs in place of a function."
    )
    metrics_file: dict[str, Text] = Field(
        default_factory=dict, description="The file with the command's metrics, if it does not print them as JSON."
    )
    repository: Repository | None = Field(default=None, description="How commands run.")
    allow: dict[str, dict[str, Text]] = Field(
        default_factory=dict, description="Checks of the audit that it may fail, each with the reason."
    )
    tune: dict[str, dict[Text, Space]] = Field(
        default_factory=dict,
        description="Parameters to tune, each with its space. The code reads them from `trial.params`.",
    )
    tuning: TuningBudget = Field(default_factory=TuningBudget, description="How long tuning searches.")
    metrics: dict[MetricName, Metric] = Field(description="What is measured, by name.")
    mechanisms: dict[FunctionName, Text] = Field(
        default_factory=dict, description="Functions that are said to cause the effect, each with a description."
    )
    claims: list[Claim] = Field(
        default_factory=list, description="What the trials should show. With none there is no verdict."
    )
    stages: Stages = Field(description="The size of each stage.")
    limits: list[str] = Field(default_factory=list, description="Sentences on what the result does not show.")
    uses_model: list[str] = Field(default_factory=list, description="The conditions that must call a language model.")
    model_budget: Literal["equal", "unequal"] = Field(
        default="equal", description="`unequal` lets the treatment make more model calls than its baseline."
    )
    work: Literal["equal", "unequal"] = Field(
        default="equal", description="`unequal` lets the treatment compute or tune more."
    )
    codeblocks: list[str] = Field(default_factory=list, description="The codeblocks that the builder may import.")
    packages: list[str] = Field(default_factory=list, description="Packages to install in the sandbox.")

    @model_validator(mode="before")
    @classmethod
    def _with_what_the_design_settles(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        values = {key: value for key, value in values.items() if value is not None}
        design = values.get("design")
        kind = str(
            design.get("kind") or "simulation" if isinstance(design, dict) else getattr(design, "kind", "simulation")
        )
        if (design or values.get("version") == 2) and kind in _UNITS:
            values.setdefault("unit", _unit(kind, design if isinstance(design, dict) else {}))
        if kind == "observations":
            values = {"conditions": {}, "metrics": {}, "stages": {name: {"trials": 1} for name in STAGES}, **values}
        if values.get("version") == 2 and isinstance(values.get("conditions"), dict):
            of_all_commands = values.pop("metrics_file") if isinstance(values.get("metrics_file"), str) else None
            values |= _with_their_keys_apart(values["conditions"])
            if of_all_commands and isinstance(values.get("command"), dict):
                own = values.get("metrics_file", {})
                values["metrics_file"] = dict.fromkeys(values["command"], of_all_commands) | own
        if isinstance(values.get("metrics"), dict):
            values["metrics"] = {name: _as_scored(name, metric, kind) for name, metric in values["metrics"].items()}
        return values

    @property
    def factors(self) -> dict[str, list[Level]]:
        """Those of `over`, after the one that a list of data sets makes."""
        if isinstance(self.design.data, list) and self.design.data:
            return {DATASET: list(self.design.data), **self.over}
        return self.over

    @property
    def has_a_repository(self) -> bool:
        return bool(self.command) or self.repository is not None

    @property
    def needs_code(self) -> bool:
        """Whether a condition is left that is no command of the plan."""
        return any(name not in self.command for name in self.conditions)

    @property
    def has_unknown_test_data(self) -> bool:
        return self.repository is not None and self.repository.test_data == "unknown" and not self.design.owned

    def settings(self) -> list[Setting]:
        return settings_of(self.factors)

    def stage(self, name: StageName) -> Stage:
        stage: Stage = getattr(self.stages, name)
        return stage

    def allowed(self, condition: str, check: str) -> str | None:
        """Why the plan lets the condition fail this check of the audit, if it does."""
        return self.allow.get(condition, {}).get(check)

    def tries(self, condition: str) -> int:
        """How many tries tuning gives the condition. It gets none where it has no two values to choose between."""
        size = combinations(self.tune.get(condition, {}))
        return int(min(size, self.tuning.budget)) if size > 1 else 0

    def objective(self, condition: str) -> Claim | None:
        """The claim on whose metric, and in whose settings, the condition is tuned."""
        return next((claim for claim in self.claims if claim.metric and condition in claim.compared()), None)

    def settings_of(self, claim: Claim) -> list[int]:
        """The places in `settings()` of those that the claim is about."""
        wanted = {**claim.scope.where, claim.factor: claim.levels}
        return [
            place
            for place, setting in enumerate(self.settings())
            if all(is_among(level, wanted[factor]) for factor, level in setting.items() if factor in wanted)
        ]

    def written(self) -> dict[str, Any]:
        """The plan as plain values, without the optional keys that say nothing."""
        written = self.model_dump(mode="json", exclude_defaults=True)
        for name, metric in self.metrics.items():
            if metric.score:  # which settles these
                written["metrics"][name] = {"score": metric.score}
        apart = {key: written.pop(key, {}) for key in CONDITION_KEYS}
        for name, about in self.conditions.items():
            if keys := {key: apart[key][name] for key in CONDITION_KEYS if name in apart[key]}:
                written["conditions"][name] = {"about": about, **keys}
        if self.design.kind == "observations":
            unused = {"conditions": {}, "metrics": {}, "stages": {name: {"trials": 1} for name in STAGES}}
            written = {key: value for key, value in written.items() if value != unused.get(key)}
        return written

    def switched_off(self, rules: int) -> list[str]:
        """The mechanisms that every treatment of a difference is run without, beside those that its claims credit."""
        differences = [claim for claim in self.claims if claim.test == "difference"]
        has_others = any(name != claim.mechanism for name in self.mechanisms for claim in differences)
        return list(self.mechanisms) if has_others and rules >= 4 else []

    def contradictions(self) -> Iterator[tuple[Location, str]]:
        """Each place where the plan names something that it does not define, or cannot hold."""
        yield from self._faults_of_the_design()
        factor_faults = list(self._faults_of_the_factors())
        yield from factor_faults
        for index, claim in enumerate([] if factor_faults else self.claims):
            yield from ((("claims", index, *where), what) for where, what in claim_faults(claim, self))
        for index, name in enumerate(self.uses_model):
            if name not in self.conditions:
                yield (
                    ("uses_model", index),
                    f'uses_model names the condition "{name}"; {suggest(name, self.conditions)}',
                )
        for name, allowed in self.allow.items():
            if self.version == 1 or name not in self.conditions:
                yield ("allow",), '"allow" belongs under a condition, beside "about", in a plan with "version: 2".'
            for check in allowed:
                if check not in ALLOWABLE:
                    yield ("conditions", name, "allow"), f'"{check}" cannot be allowed; {suggest(check, ALLOWABLE)}'
        yield from self._faults_of_the_tuning()
        yield from command_faults(self)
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

    def _faults_of_the_tuning(self) -> Iterator[tuple[Location, str]]:
        for name, spaces in self.tune.items():
            if self.version == 1 or name not in self.conditions:
                yield ("tune",), '"tune" belongs under a condition, beside "about", in a plan with "version: 2".'
                return
            where = ("conditions", name, "tune")
            if self.tries(name) and not self.objective(name):
                fix = 'name it in a claim that has a "metric", or remove "tune".'
                yield where, f'"{name}" cannot be tuned, since no claim says by which metric; {fix}'
            for key in spaces:
                if stage := next((stage for stage in STAGES if key in self.stage(stage).params), None):
                    fix = "rename one of them, or remove it from the params."
                    yield (*where, key), f'"{key}" is tuned, and is in the params of the {STAGE_WORDS[stage]}; {fix}'
                elif key in self.factors:
                    yield (*where, key), f'"{key}" is tuned, and is a factor; rename one of them.'

    def _faults_of_the_design(self) -> Iterator[tuple[Location, str]]:
        design = self.design
        if self.version == 1:
            for key in ("design", "over", "tuning", "work"):
                if key in self.written():
                    yield (key,), f'"{key}" is a key of version 2; put "version: 2" at the top of the plan.'
        yield from ((("design", *where), what) for where, what in self._design_contradictions())
        for key in ("conditions", "metrics", "over", "mechanisms"):
            if design.kind == "observations" and getattr(self, key):
                yield (key,), f'a design of observations has no "{key}", since its claims name columns; remove it.'
            elif design.kind != "observations" and key in ("conditions", "metrics") and not getattr(self, key):
                yield (key,), f'"{key}" is empty; name at least one.'
        for stage in STAGES:
            takes_all = stage == "full" and (design.kind == "items" or design.split.by == "time")
            if self.stage(stage).trials == "all" and not takes_all:
                fix = "only the full stage of items or of a split by time can take all; give a number of trials."
                yield ("stages", stage, "trials"), fix

    def _design_contradictions(self) -> Iterator[tuple[Location, str]]:
        design = self.design
        yield from design.contradictions()
        scored = [metric.score for metric in self.metrics.values() if metric.score]
        if design.kind == "items" and scored and not design.answer:
            yield (), f'the score {scored[0]} needs "answer": the column that holds each item\'s right answer.'
        if design.kind == "prediction" and not scored:
            yield (
                (),
                "no metric has a score for ascientist to compute; give one a score, as in accuracy: {score: accuracy}.",
            )
        if design.kind == "prediction" and len({SCORES[design.kind][name].reads == "numbers" for name in scored}) > 1:
            yield (), f"the scores {', '.join(scored)} are of both classes and numbers; keep those that fit the target."
        taken = {"prediction", "probabilities"} if scored else set()
        if design.split.by == "time":
            taken.add(ORIGIN_COLUMN)
        if design.kind == "items":
            taken |= {ITEM_COLUMN, design.cluster or ITEM_COLUMN, *design.by}
            for name in sorted({"condition", "seed", ITEM_COLUMN} & {design.cluster, *design.by}):
                yield (), f'the results have a column "{name}" of their own; rename that column of the items.'
        for name in sorted(taken & {*self.metrics, *self.over}):
            yield (), f'"{name}" names a column of the results and a metric or factor; rename the metric or factor.'

    def _faults_of_the_factors(self) -> Iterator[tuple[Location, str]]:
        for name, levels in self.over.items():
            if not levels or len(set(map(level_text, levels))) < len(levels):
                yield ("over", name), f'the factor "{name}" needs one level or more, and each only once.'
            if name in self.metrics:
                yield ("over", name), f'"{name}" names a factor and a metric; rename one of them.'
        tables = self.design.tables
        if tables and self.over.get(DATASET, tables) != tables:
            yield ("over", DATASET), f'the design\'s data make the factor "{DATASET}"; list the data sets there alone.'
        if (settings := math.prod(map(len, self.factors.values()))) > MAX_SETTINGS:
            yield (
                ("over",),
                f"the factors make {settings:,} settings, and the limit is {MAX_SETTINGS:,}; use fewer levels.",
            )


def _unit(kind: str, design: dict[str, Any]) -> str:
    """Words what one observation is. The design has not been checked yet."""
    split = design["split"] if isinstance(design.get("split"), dict) else {}
    if split.get("by") == "time":
        return "one forecast"
    if column := design.get("cluster") or split.get("column"):
        return f"all {'items' if kind == 'items' else 'rows'} with the same {column}"
    return _UNITS[kind]


def _with_their_keys_apart(conditions: dict[Any, Any]) -> dict[str, Any]:
    """A condition may be written as `{about: ..., command: ..., allow: {check: why}, tune: {parameter: space}}`."""
    apart: dict[str, Any] = {"conditions": dict(conditions)}
    for name, written in conditions.items():
        if isinstance(written, dict) and isinstance(written.get("command"), str):
            written = {"about": written["command"], **written}
        if isinstance(written, dict) and "about" in written and written.keys() <= {"about", *CONDITION_KEYS}:
            apart["conditions"][name] = written["about"]
            for key in CONDITION_KEYS:
                if written.get(key):
                    apart.setdefault(key, {})[name] = written[key]
    return apart


def _as_scored(name: str, metric: Any, kind: str) -> Any:
    """The metric with what its score settles."""
    if not isinstance(metric, dict) or not isinstance(metric.get("score"), str):
        return metric
    if kind not in SCORES:
        raise ValueError(
            f'the metric "{name}" has a score, which ascientist computes only in a design of prediction or items; '
            'declare one, or give the metric "better" instead'
        )
    known = score_name(metric["score"])
    if known not in SCORES[kind]:
        raise ValueError(f'there is no score "{known}" for {kind}; {suggest(known, SCORES[kind])}'.rstrip(".?"))
    score = SCORES[kind][known]
    if (metric.get("better") or score.better) != score.better:
        raise ValueError(f'{score.better} is better for the score {known}; remove "better" from the metric "{name}"')
    return {**metric, "score": known, "better": score.better, "range": score.range, "binary": False, "repeatable": True}


class AnalysisPlan(Plan):
    """A plan for a table that the researcher has already. No code runs, so its names may be any text."""

    over: dict[Text, list[Level]] = Field(default_factory=dict)
    conditions: dict[Text, str]
    metrics: dict[Text, Metric]


class Experiment(Record):
    """A plan in the study. The plan itself is a file, so that the researcher can edit it."""

    id: str = ""
    title: str
    idea: str | None = None
    with_comments: bool = True
    author: str = Field(default="", description="who added it, or gave its latest version")
    agent: str = Field(default="", description="the same, where that was a coding agent")
    handed_over: str = Field(default="", description="a digest of its files, as a notebook last gave them")
