"""Is the gain caused by what the claim credits?"""

from collections.abc import Iterator

import numpy as np

from ascientist.evidence.audit.case import Case
from ascientist.evidence.audit.trials import really_differ, too_alike_for_chance
from ascientist.evidence.claims import effect, values
from ascientist.records.runs.finding import Flag


def called_and_needed(case: Case) -> Iterator[Flag]:
    claim, results = case.claim, case.results
    name = claim.mechanism
    if name is None:
        return
    if not results.closing.mechanism_calls.get(claim.treatment, {}).get(name):
        message = f"The claim credits {name}, but {claim.treatment} never calls it."
        yield case.flag("mechanism_unused", True, message, claim.treatment)
        return
    on, off = case.column(claim.treatment, claim.metric), values(results.knockouts[name], claim.treatment, claim.metric)
    left = effect(case.plan, claim, results, knocked_out=True).estimate
    if claim.verdict == "support" and left >= claim.estimate / 2:
        message = (
            f"With {name} switched off, {claim.treatment} keeps {left / claim.estimate:.0%} of its gain in "
            f"{claim.metric} ({left:.3g} of {claim.estimate:.3g}), so {name} is not what causes it."
        )
        yield case.flag("knockout", True, message, name)
    elif np.array_equal(on, off) and too_alike_for_chance(on):
        message = (
            f"With {name} switched off, {claim.treatment} gives the same {claim.metric} in all {len(on)} trials. "
            f"What {name} returns is not used, or makes no difference, so the trials do not test it."
        )
        tie = np.array_equal(on, case.column(claim.baseline, claim.metric)) and really_differ(case)
        yield case.flag("knockout", not tie, message, name)
