"""The figures and tables of a result: one exhibit for each claim, and one for each metric."""

from dataclasses import dataclass, field

from ascientist.evidence.audit.case import cases_of
from ascientist.evidence.audit.mechanisms import own_mechanisms
from ascientist.evidence.breakdown import breakdown
from ascientist.evidence.claims import claim_figure, effect, sample_of
from ascientist.lab.figures import Figure, metric_title, paired_figure
from ascientist.lab.kinds.wording import as_words, listed
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.breakdown import Breakdown
from ascientist.records.runs.breakdown_words import ranking_sentences
from ascientist.records.runs.finding import ClaimResult, Results
from ascientist.records.runs.measurements import Measured, Place
from ascientist.records.runs.stage_result import CURRENT_RULES
from ascientist.reports import result_tables
from ascientist.reports.forest import MOST_LINES, Line, estimates_picture
from ascientist.reports.picture import svg
from ascientist.reports.readable import effects_picture, metric_axis, readable_breakdown, readable_figure
from ascientist.reports.result_tables import ResultTable
from ascientist.reports.settings_picture import SettingsPicture
from ascientist.reports.typeset.nodes import Node
from ascientist.text import joined, number


@dataclass
class Drawing:
    about: str
    svg: str
    figure: Figure | None = None  # where plotly can show it too

    @classmethod
    def of(cls, figure: Figure, about: str = "Each trial's results") -> "Drawing":
        return cls(about, svg(figure), figure)


@dataclass
class Exhibit:
    heading: str
    drawing: Drawing | None
    tables: list[ResultTable] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    claim: ClaimResult | None = None
    breakdown: Breakdown | None = None


@dataclass
class Section:
    """A part of a report that has pictures of its own."""

    blocks: list[Node] = field(default_factory=list)
    drawings: dict[str, Drawing] = field(default_factory=dict)  # by the name of the picture that the blocks show


def switched_off(plan: Plan, claim: ClaimResult, results: Results) -> list[str]:
    """Lists the claim's mechanism, or else those that only its treatment calls, where they were switched off."""
    if claim.mechanism:
        return [claim.mechanism]
    if claim.test != "difference":
        return []
    own = [own_mechanisms(case) for case in cases_of(plan, claim, results, CURRENT_RULES)]
    working = [name for name in plan.mechanisms if name not in results.closing.failed_knockouts]
    return [name for name in working if own and all(name in names for names in own)]


def claim_exhibits(plan: Plan, claims: list[ClaimResult], results: Results) -> list[Exhibit]:
    exhibits = []
    for index, claim in enumerate(claims, 1):
        exhibit = Exhibit(f"Claim {index}: {claim.statement()}", _claim_drawing(plan, claim, results), claim=claim)
        if claim.parts:
            exhibit.tables.append(result_tables.parts_table(claim))
        # A notebook that is run by hand draws its rows without the knock-outs.
        for name in switched_off(plan, claim, results) if results.knockouts else []:
            left = effect(plan, claim.model_copy(update={"mechanism": name}), results, knocked_out=True).estimate
            exhibit.sentences.append(f"With {name} switched off, on the same seeds, the gain is {number(left)}.")
        exhibits.append(exhibit)
    return exhibits


def metric_exhibits(plan: Plan, results: Results) -> list[Exhibit]:
    """Shows every metric by setting and category. A plan with no version has its trials drawn, if no claim does."""
    if not plan.conditions:
        return [_by_group(each) for each in breakdown(plan, results) if each.rows]
    if results.measured:
        return [_by_setting(plan, results, each) for each in breakdown(plan, results) if each.rows]
    if plan.claims:
        return []
    sample, exhibits = sample_of(plan, results), []
    for name, metric in plan.metrics.items():
        columns = {condition: sample.column(condition, name) for condition in plan.conditions}
        exhibits.append(Exhibit(name, Drawing.of(readable_figure(plan, paired_figure(name, metric.better, columns)))))
    return exhibits


def _claim_drawing(plan: Plan, claim: ClaimResult, results: Results) -> Drawing | None:
    if claim.parts:
        return _parts_drawing(plan, claim)
    if not plan.conditions:
        return Drawing.of(readable_figure(plan, claim_figure(plan, claim, results)), "The rows behind the claim")
    if claim.unit == "trial":
        return Drawing.of(readable_figure(plan, claim_figure(plan, claim, results)))
    return None  # single rows and items say little, and its metric's exhibit draws the conditions


def _parts_drawing(plan: Plan, claim: ClaimResult) -> Drawing:
    # A level such as 0.2 says nothing without its factor's name.
    named = not all(isinstance(level, str) for part in claim.parts for level in part.setting.values())
    lines = [Line(result_tables.setting_label(part.setting, named), part.estimate, part.ci) for part in claim.parts]
    about = "The claim's estimate in each part, with its 95% interval"
    if len(lines) > MOST_LINES:
        about += f", for the first {MOST_LINES} of {len(lines):,}"
    whole = Line("The claim", claim.estimate, claim.ci)
    return Drawing(about, effects_picture(plan, claim, lines[:MOST_LINES], whole))


def _by_setting(plan: Plan, results: Results, found: Breakdown) -> Exhibit:
    title = metric_title(found.metric, plan.metrics[found.metric].better)
    measured = results.measured[Place(next(iter(plan.conditions)), found.metric)]
    axis, factor = metric_axis(plan, found.metric)
    drawn = readable_breakdown(found, factor)
    exhibit = Exhibit(
        heading=f"{title}, by {joined(found.by)}" if found.by else title,
        drawing=_settings_drawing(drawn, axis) if found.by else _conditions_drawing(drawn, axis),
        tables=result_tables.setting_tables(found, measured.sampling.noun, _spread_of(measured)),
        breakdown=found,
    )
    if found.ranking:
        exhibit.sentences += ranking_sentences(found.ranking, len(found.rows), found.by)
    return exhibit


def _by_group(found: Breakdown) -> Exhibit:
    heading = f"{found.metric}, by {joined(found.by)}"
    return Exhibit(heading, None, [result_tables.groups_table(found)], breakdown=found)


def _spread_of(measured: Measured) -> str:
    return "of the score between seeds" if len(measured.values) > 1 else f"between {measured.sampling.noun}s"


def _settings_drawing(found: Breakdown, title: str) -> Drawing:
    picture = SettingsPicture(found, title)
    about = f"Each condition's {as_words(found.metric)} by {listed(found.by)}, with its 95% interval"
    return Drawing(f"{about}, for {picture.portion()}" if picture.portion() else about, picture.svg())


def _conditions_drawing(found: Breakdown, title: str) -> Drawing:
    lines = [Line(name, each.mean, each.ci) for name, each in found.rows[0].conditions.items()]
    about = f"Each condition's {as_words(found.metric)}, with its 95% interval"
    if len(lines) > MOST_LINES:
        about += f", for the first {MOST_LINES} of {len(lines):,}"
    return Drawing(about, estimates_picture(title, title, lines[:MOST_LINES]))
