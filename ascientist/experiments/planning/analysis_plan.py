"""Reads a plan for `analyse`. No code runs, so it needs no prose, no stages and no data set of a study."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ascientist.errors import InputError
from ascientist.experiments.planning.plan_file import line_of, load
from ascientist.lab.factors import Level
from ascientist.records.base import Location, faults
from ascientist.records.plans.plan import STAGES, AnalysisPlan, Metric, Plan
from ascientist.text import read_pasted
from ascientist.yaml_text import YamlError, text_documents

# Gives the levels that the table has of a factor, for a plan in which that factor has none yet.
LevelsInTable = Callable[[Plan, str], list[Level]]
_ALL = "all"


class TablePlan(AnalysisPlan):
    """Its table may hold finished scores, so its design need not say what the host would score them on."""

    def _design_contradictions(self) -> Iterator[tuple[Location, str]]:
        design = self.design
        stand_ins = {key: getattr(design, key) or f"({key})" for key in ("data", "target", "answer")}
        whole = self.model_copy(update={"design": design.model_copy(update=stand_ins)})
        if design.kind == "prediction" and not any(metric.score for metric in self.metrics.values()):
            whole.metrics = {"(score)": Metric(better="higher", score="accuracy")}
        return Plan._design_contradictions(whole)


def plan_for_analysis(given: Path | Mapping[str, Any], levels_in_table: LevelsInTable | None = None) -> Plan:
    """Raises InputError for a plan that is not valid.

    With `levels_in_table`, a factor's levels may be `all`, and a claim may be across a factor that `over` lacks.
    """
    if not isinstance(given, Path | Mapping):
        raise InputError("The plan must be a dict or the path of a plan.yaml.")
    try:
        if isinstance(given, Path):
            text = read_pasted(given)
            values, tree = load(text)
            values = _with_names_as_text(values, next(filter(None, text_documents(text)), None))
        else:
            values, tree = _with_names_as_text(dict(given), given), None
        plan = _validated(values, levels_in_table)
        found = list(plan.contradictions())
    except YamlError as error:
        line, what = error.line, error.sentence
        raise InputError(f"{given} line {line}: {what}" if line else f"{given} {what}") from error
    except ValidationError as error:
        found = faults(error)
    if found:
        places = [f"{given} line {line_of(tree, where)}" if tree else "The plan" for where, _ in found[:10]]
        raise InputError("\n".join(f"{place}: {what}" for place, (_, what) in zip(places, found, strict=False)))
    return plan


def _validated(values: Any, levels_in_table: LevelsInTable | None) -> Plan:
    if not isinstance(values, dict):
        return TablePlan.model_validate(values)
    unused = dict.fromkeys(("title", "hypothesis", "unit"), "-") | {"stages": {s: {"trials": 1} for s in STAGES}}
    values = unused | values
    if levels_in_table is None or values.get("version") != 2:
        return TablePlan.model_validate(values)
    if isinstance(values.get("over"), dict):
        values["over"] = {name: [] if levels == _ALL else levels for name, levels in values["over"].items()}
    plan = TablePlan.model_validate(values)
    if plan.design.kind == "observations":
        return plan
    if isinstance(plan.design.data, str):  # a label of the whole table, which may hold several data sets
        plan.design.data = []
    columns = (*plan.factors, *plan.design.by, plan.design.cluster)
    plan.over |= {claim.across: [] for claim in plan.claims if claim.across and claim.across not in columns}
    names = [*plan.conditions, *plan.metrics]
    if all(name in names for claim in plan.claims for name in (*claim.compared(), *claim.measured())):
        plan.over = {name: levels or levels_in_table(plan, name) for name, levels in plan.over.items()}
    else:  # the fault to report is that of the name
        plan.over = {name: levels or [1, 2] for name, levels in plan.over.items()}
    return plan


def _with_names_as_text(values: Any, written: Any) -> Any:
    """A condition may be called 3.10, None or null. `written` is the same plan with its values as they were typed."""
    if not isinstance(values, dict):
        return values
    named = dict(values)
    if isinstance(written.get("conditions"), dict):
        named["conditions"] = {
            str(name): "" if isinstance(about, dict) else about or "" for name, about in written["conditions"].items()
        }
    if isinstance(written.get("claims"), list):
        named["claims"] = [_claim_with_names(*pair) for pair in zip(values["claims"], written["claims"], strict=True)]
    return named


def _claim_with_names(claim: Any, written: Any) -> Any:
    if not isinstance(claim, dict):
        return claim
    named = dict(claim)
    for key in ("treatment", "baseline", "condition"):
        if written.get(key) not in (None, "") and (claim[key] is not None or written[key] == "null"):
            named[key] = _as_text(written[key])
    if isinstance(written.get("conditions"), list):
        named["conditions"] = _as_text(written["conditions"])
    return named


def _as_text(names: Any) -> Any:
    """One name, a list of them, or a list under `any_of`."""
    if isinstance(names, dict):
        return {key: _as_text(value) if isinstance(value, list) else value for key, value in names.items()}
    return list(map(str, names)) if isinstance(names, list) else str(names)
