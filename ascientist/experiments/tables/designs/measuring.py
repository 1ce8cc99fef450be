"""Chooses how a table is read for its plan's design."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from ascientist.errors import InputError
from ascientist.experiments.tables.designs.forecasts import measured_origins
from ascientist.experiments.tables.designs.items import measured_items
from ascientist.experiments.tables.designs.predictions import NEEDS_SHARE, measured_predictions
from ascientist.experiments.tables.designs.source import PROBABILITY, Source
from ascientist.experiments.tables.designs.trials import measured_trials
from ascientist.experiments.tables.trial_columns import no_column
from ascientist.experiments.tables.trial_layouts import PREDICTION, has_metric
from ascientist.lab.tables import wording
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.measurements import Measurements

_NOT_HELD = (
    "ascientist did not split these data, so no rows were sealed, and nothing checked that the test rows were kept out "
    "of training and tuning."
)


def measure(source: Source) -> tuple[Source, Measurements]:
    """The measurements, and the source with their notices and with the part of the plan that they cover.

    A condition or a metric that no claim is about is only for the breakdown. Where the table cannot give it, it is
    left out with a notice.
    """
    if not source.table.cells.rows:
        raise InputError(f"{source.table.name} has no rows. Give one for each condition and observation.")
    plan = source.plan
    conditions = {name for claim in plan.claims for name in claim.compared()} or set(plan.conditions)
    metrics = {name for claim in plan.claims for name in claim.measured()} or set(plan.metrics)
    spare_conditions, spare_metrics = len(conditions) < len(plan.conditions), len(metrics) < len(plan.metrics)
    # What is dropped for lack of a partner must not depend on a condition that no claim is about.
    wanted = conditions if source.declared.drop_unpaired else plan.conditions
    try:
        own, measured = _measured(source, wanted, plan.metrics)
        reason = "With --drop-unpaired, only the claims' conditions are read."
    except InputError as error:
        if not (spare_conditions or spare_metrics):
            raise
        reason = str(error).removeprefix(source.table.name).lstrip(": ")
        reason = f"The table {reason}" if reason[0].islower() else reason
        own, measured = _measured(source, conditions, metrics)
        for more in [(conditions, plan.metrics), (wanted, metrics)] if spare_conditions and spare_metrics else ():
            with suppress(InputError):
                own, measured = _measured(source, *more)
    left_out = [
        name for name in (*plan.conditions, *plan.metrics) if name not in own.plan.conditions | own.plan.metrics
    ]
    if left_out:
        own.notices.append(f"Left out {wording.names(left_out)}, which no claim is about. {reason}")
    return own, measured


def _measured(source: Source, conditions: Collection[str], metrics: Collection[str]) -> tuple[Source, Measurements]:
    plan: Plan = source.plan.model_copy(
        update={
            "conditions": {name: about for name, about in source.plan.conditions.items() if name in conditions},
            "metrics": {name: metric for name, metric in source.plan.metrics.items() if name in metrics},
        }
    )
    own = replace(source, plan=plan, notices=list(source.notices), unread=source.plan.conditions.keys() - conditions)
    read = {"simulation": measured_trials, "items": measured_items, "prediction": _of_a_prediction}[plan.design.kind]
    return own, read(own)


def _of_a_prediction(source: Source) -> Measurements:
    plan, table = source.plan, source.table
    source.notices.append(_NOT_HELD)
    scored = [name for name, metric in plan.metrics.items() if metric.score]
    given = [name for name in scored if has_metric(table, list(plan.conditions), name)]
    predicts = any(has_metric(table, list(plan.conditions), name) for name in (PREDICTION, PROBABILITY))
    target = source.column(plan.design.target)
    if target is not None and scored and (predicts or not given):
        return measured_predictions(source, target)
    if predicts and not scored and not all(has_metric(table, list(plan.conditions), name) for name in plan.metrics):
        raise InputError(
            "No metric of the plan scores predictions. Give one a score, as in accuracy: {score: accuracy}."
        )
    if predicts and scored and not given:
        lacks = no_column(table, plan.design.target) if plan.design.target else 'The design names no "target".'
        raise InputError(f"{lacks} Predictions are scored against the target's column.")
    if given:
        source.notices.append(f"The values of {wording.names(given)} were taken as given, and not scored again.")
    if plan.design.split.by == "time":
        return measured_origins(source)
    measured = measured_trials(source)
    if max(each.values.size for each in measured.values()) > 1:
        if not source.declared.test_share:
            raise InputError(
                f"{table.name} has scores, and no predictions with their target. {NEEDS_SHARE} If all seeds were "
                "scored on the same test rows, their scores cannot show the noise of that sample: give the predictions."
            )
        source.notices.append(
            "Each seed was taken for another split. If all were scored on the same test rows, the interval is too "
            "narrow: give the predictions."
        )
    return measured
