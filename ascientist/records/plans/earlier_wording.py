"""How claims were worded up to version 2 of the rules. Stored notebooks hold these words, so they never change."""

from ascientist.lab.kinds.base import Kind
from ascientist.lab.kinds.correlation import Correlation
from ascientist.lab.kinds.difference import Difference
from ascientist.lab.kinds.threshold import Threshold
from ascientist.lab.kinds.trend import Trend

LAST_RULES = 2


def earlier_statement(kind: Kind) -> str:
    if not isinstance(kind, Difference | Threshold | Correlation | Trend) or not kind.min_effect:
        return kind.statement()
    least = f"at least {kind.min_effect:g}"
    if isinstance(kind, Difference):
        cause = f", because of {kind.mechanism}" if kind.mechanism else ""
        return f"{kind.treatment} beats {kind.baseline} on {kind.metric} by {least}{cause}"
    if isinstance(kind, Threshold):
        return f"{kind.condition} does better than {kind.value:g} on {kind.metric} by {least}"
    if isinstance(kind, Correlation):
        return f"in {kind.condition}, {kind.x} and {kind.y} are {kind.direction}ly correlated, with |r| of {least}"
    moves = "rises" if kind.direction == "positive" else "falls"
    unit = "for each unit of level" if kind.levels else "a step"
    return f"{kind.metric} {moves} over {', '.join(kind.conditions)} by {least} {unit}"
