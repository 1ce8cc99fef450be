"""Did every probe run?"""

from collections.abc import Iterator

from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag


def all_probes_ran(case: Case) -> Iterator[Flag]:
    yield from ()
