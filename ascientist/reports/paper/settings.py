"""A run's results by setting and category, as values that a paper may refer to."""

from dataclasses import replace

from ascientist.lab.factors import in_words
from ascientist.records.runs.breakdown import Ranking
from ascientist.records.runs.breakdown_words import mean_text, spread_text
from ascientist.records.runs.claim_remarks import interval_text
from ascientist.records.runs.finding import p_value
from ascientist.reports.exhibits import Exhibit
from ascientist.reports.paper.material import Place, Value, slug
from ascientist.reports.result_tables import MOST_SETTINGS
from ascientist.text import joined

MOST_MEANS = 600  # that the writer is given, of all metrics together


def named_breakdowns(run: str, exhibits: list[Exhibit]) -> dict[str, Exhibit]:
    """Names the exhibits of metrics. Two claims on observations may split one outcome by one column differently."""
    named: dict[str, Exhibit] = {}
    for exhibit in exhibits:
        if found := exhibit.breakdown:
            name = f"{run}.{slug(found.metric)}.by_{slug('_'.join(found.by) or 'condition')}"
            named[f"{name}_{len(named) + 1}" if name in named else name] = exhibit
    return named


def breakdown_values(run: str, exhibits: dict[str, Exhibit], place: Place) -> dict[str, Value]:
    values: dict[str, Value] = {}
    breakdowns = {name: exhibit.breakdown for name, exhibit in exhibits.items() if exhibit.breakdown}
    for name, breakdown in breakdowns.items():
        conditions = len(breakdown.rows[0].conditions)
        room = max(1, min(MOST_SETTINGS, MOST_MEANS // (conditions * len(breakdowns))))
        for index, row in enumerate(breakdown.rows[:room], 1):
            for condition, each in row.conditions.items():
                own, about = (
                    f"{run}.{slug(condition)}.{slug(breakdown.metric)}",
                    f"mean {breakdown.metric} of {condition}",
                )
                if condition == breakdown.metric:  # a group of observations
                    about = f"mean {breakdown.metric}"
                if breakdown.by:
                    own, about = f"{name}.{index}.{slug(condition)}", f"{about} at {in_words(row.setting)}"
                bounds = tuple(end for end in each.ci if end is not None)
                values[own] = Value(about, mean_text(each.mean), place, (each.mean,))
                details = {
                    "interval": Value(f"the 95% interval of the {about}", interval_text(each.ci), place, bounds),
                    "rank": Value(f"the rank of the {about}", f"{each.rank:g}", place),
                }
                if each.sd is not None:
                    details["sd"] = Value(
                        f"the standard deviation beside the {about}", spread_text(each.mean, each.sd), place, (each.sd,)
                    )
                values |= {f"{own}.{part}": replace(value, detail=True) for part, value in details.items()}
        if breakdown.ranking:
            over = f"on {breakdown.metric}, over {joined(breakdown.by)}"
            values |= {f"{name}.{part}": value for part, value in _ranking(breakdown.ranking, over, place).items()}
    return values


def _ranking(ranking: Ranking, over: str, place: Place) -> dict[str, Value]:
    values = {
        f"mean_rank.{slug(condition)}": Value(f"mean rank of {condition} {over}; 1 is best", f"{rank:.2f}", place)
        for condition, rank in ranking.mean_ranks.items()
    }
    statistic = ranking.reported_statistic()
    if statistic is not None and ranking.p is not None:
        values["friedman"] = Value(f"Friedman's statistic {over}", f"{statistic:.3f}", place)
        values["friedman_p"] = Value(f"p-value of Friedman's test {over}", p_value(ranking.p), place)
    if (difference := ranking.critical_difference) is not None:
        values["critical_difference"] = Value("Nemenyi's critical difference of mean ranks", f"{difference:.3f}", place)
    return values
