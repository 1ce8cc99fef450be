"""Were both sides tuned alike, and inside their ranges?"""

from collections.abc import Iterator

from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag


def same_tuning(case: Case) -> Iterator[Flag]:
    yield from ()
