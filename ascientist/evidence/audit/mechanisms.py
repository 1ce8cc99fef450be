"""Is the gain caused by what the claim credits?"""

from collections.abc import Iterator

import numpy as np

from ascientist.evidence.audit.case import Case
from ascientist.evidence.audit.trials import really_differ, tells_apart
from ascientist.evidence.claims import effect
from ascientist.records.runs.finding import Flag


def called_and_needed(case: Case) -> Iterator[Flag]:
    claim, results = case.claim, case.results
    name = claim.mechanism
    if name is None or not case.decides:
        return
    if not results.closing.mechanism_calls.get(case.treatment, {}).get(name):
        message = f"The claim credits {name}, but {case.treatment} never calls it."
        yield case.flag("mechanism_unused", True, message, case.treatment)
        return
    on, off = case.column(case.treatment, claim.metric), case.column(case.treatment, claim.metric, off=name)
    left = effect(case.plan, claim, results, knocked_out=True).estimate
    if claim.verdict == "support" and left >= claim.estimate / 2:
        message = (
            f"With {name} switched off, {case.treatment} keeps {left / claim.estimate:.0%} of its gain in "
            f"{claim.metric} ({left:.3g} of {claim.estimate:.3g}), so {name} is not what causes it."
        )
        yield case.flag("knockout", True, message, name)
    elif np.array_equal(on, off) and tells_apart(case, case.treatment):
        message = (
            f"With {name} switched off, {case.treatment} gives the same {claim.metric} in {case.all_observations()}. "
            f"What {name} returns is not used, or makes no difference, so the trials do not test it."
        )
        tie = np.array_equal(on, case.column(case.baseline, claim.metric)) and really_differ(case)
        yield case.flag("knockout", not tie, message, name)
