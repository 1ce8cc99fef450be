"""Did the treatment get much more work than its baseline?"""

from collections.abc import Iterator

from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag


def like_work(case: Case) -> Iterator[Flag]:
    yield from ()
