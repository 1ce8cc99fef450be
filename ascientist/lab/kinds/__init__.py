"""The kinds of claim, one in each module.

The harness and the host both read them, so they lie in `lab`. The records do too, so they import NumPy only inside
the functions that compute.
"""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ascientist.lab.kinds.association import Association
from ascientist.lab.kinds.base import Kind
from ascientist.lab.kinds.change import Change
from ascientist.lab.kinds.correlation import Correlation
from ascientist.lab.kinds.difference import Difference
from ascientist.lab.kinds.equivalence import Equivalence
from ascientist.lab.kinds.groups import Groups
from ascientist.lab.kinds.interaction import Interaction
from ascientist.lab.kinds.moderation import Moderation
from ascientist.lab.kinds.no_worse import NoWorse
from ascientist.lab.kinds.scope import side_in_words
from ascientist.lab.kinds.threshold import Threshold
from ascientist.lab.kinds.trend import Trend

FIRST_KINDS = (Difference, Threshold, Correlation, Trend, Equivalence)  # those that a plan with no version may use
ROW_KINDS = (Groups, Association, Moderation)  # those of the design `observations`
KINDS: dict[str, type[Kind]] = {kind.test: kind for kind in (*FIRST_KINDS, NoWorse, Interaction, Change, *ROW_KINDS)}


def kind_of(claim: Mapping[str, Any]) -> Kind:
    """Returns the claim as an instance of its test's kind. Several treatments or baselines become words."""
    kind = KINDS[claim["test"]]
    claim = {**claim, **{side: side_in_words(claim[side]) for side in ("treatment", "baseline") if side in claim}}
    return kind(**{field.name: claim[field.name] for field in fields(kind) if field.name in claim})
