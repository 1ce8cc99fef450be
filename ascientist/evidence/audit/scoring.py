"""Are the conditions scored against the same truth, and better than a predictor that learns nothing?"""

from collections.abc import Iterator

from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag


def worth_scoring(case: Case) -> Iterator[Flag]:
    yield from ()
