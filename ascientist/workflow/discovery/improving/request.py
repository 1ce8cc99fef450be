"""What `improve` is given, and the goal that it makes."""

import math
import shlex
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ascientist.errors import InputError
from ascientist.experiments.planning.plan_file import MAX_VALUES
from ascientist.lab.designs.scores import PREDICTION_SCORES, score_name
from ascientist.records.base import FrozenRecord, faults
from ascientist.records.improving.search import Goal
from ascientist.records.plans.design import Design
from ascientist.text import read_pasted, typed
from ascientist.yaml_text import YamlError, typed_document

MOST_ATTEMPTS = 1000
USUAL_ATTEMPTS = 20


class Request(FrozenRecord):
    """Its fields are the options of `Study.improve`."""

    command: str | None
    metric: str | None
    lower: bool
    edit: list[str]
    include: list[str]
    check: str | None
    design: str | dict[str, Any] | None
    metrics_file: str | None
    patches: Path | None
    attempts: int | None
    budget_usd: float | None
    hours: float | None
    timeout: float | None
    one_at_a_time: bool = False

    @classmethod
    def of(cls, **options: Any) -> "Request":
        for name, words in (("budget_usd", "budget"), ("hours", "number of hours"), ("timeout", "timeout")):
            if isinstance(options[name], int | float) and not 0 < options[name] < math.inf:
                raise InputError(f"The {words} must be a number above 0.")
        try:
            request = cls(**options)
        except ValidationError as error:
            raise InputError(faults(error)[0][1]) from error
        if request.attempts is not None and not 1 <= request.attempts <= MOST_ATTEMPTS:
            raise InputError(f"The number of attempts must be from 1 to {MOST_ATTEMPTS:,}.")
        if request.one_at_a_time and (request.patches or request.attempts or request.budget_usd or request.hours):
            raise InputError(
                "With --one-at-a-time you give each change and say when to stop. Leave out --patches, --attempts, "
                "--budget and --hours."
            )
        return request

    @property
    def most_attempts(self) -> int:
        """A model goes on for as long as its money or time lasts, if it is given either."""
        return self.attempts or (MOST_ATTEMPTS if self.patches or self.budget_usd or self.hours else USUAL_ATTEMPTS)


def goal_of(source: Path, request: Request) -> Goal:
    is_a_notebook = source.is_file() and source.suffix == ".ipynb"
    if not is_a_notebook and not source.is_dir():
        fix = f"Give its folder, with --edit {shlex.quote(source.name)}." if source.exists() else "Check the path."
        raise InputError(f"{source} is no folder or notebook. {fix}")
    command = request.command
    if is_a_notebook and not command:
        name = shlex.quote(f"./{source.name}")
        command = f"papermill {name} {name} --kernel python3 --language python --no-progress-bar -p seed {{seed}}"
    if not command:
        raise InputError('Give the command that scores the code, as in --command "python train.py --seed {seed}".')
    if not request.metric:
        raise InputError("Give the metric to improve, as in --metric accuracy.")
    design = _design(request.design)
    return Goal(
        name=source.resolve().name,
        command=typed(command, "command"),
        metric=typed(request.metric, "metric"),
        lower=_is_lower_better(request.metric, request.lower, design),
        edit=request.edit or ([source.name] if is_a_notebook else []),
        include=request.include,
        check=request.check,
        metrics_file=request.metrics_file,
        timeout=request.timeout,
        design=design,
    )


def _is_lower_better(metric: str, lower: bool, design: Design | None) -> bool:
    score = PREDICTION_SCORES.get(score_name(metric)) if design and design.owned else None
    if score and lower and score.better == "higher":
        raise InputError(f"Higher is better for {metric}. Leave out --lower.")
    return score.better == "lower" if score else lower


def _design(given: str | dict[str, Any] | None) -> Design | None:
    """A file may hold the design's keys, or a plan that has them under `design`."""
    if given is None:
        return None
    if given == "simulation":
        return Design()
    where = given if isinstance(given, str) else "The design"
    if isinstance(given, str) and not Path(given).is_file():
        raise InputError(f"There is no file {given}. Give --design a YAML file with a design, or the word simulation.")
    try:
        values = typed_document(read_pasted(Path(given)), MAX_VALUES)[0] if isinstance(given, str) else given
        keys = values.get("design", values) if isinstance(values, dict) else None
        if not isinstance(keys, dict) or "kind" not in keys:
            raise InputError(f'{where} has no "kind". Write, for example: {{kind: prediction, data: NAME, target: y}}')
        design = Design.model_validate(keys)
    except YamlError as error:
        raise InputError(f"{where} line {error.line}: {error.sentence}") from error
    except ValidationError as error:
        raise InputError(f"{where}: {faults(error)[0][1]}") from error
    if design.kind not in ("simulation", "prediction") or (isinstance(design.data, list) and design.data):
        raise InputError(f"{where}: a search takes a simulation, or a prediction on one table. Declare one of those.")
    return design
