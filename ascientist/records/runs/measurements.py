"""A stage's results by observation, which is what the statistics of a plan of version 2 start from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from pydantic import Field

from ascientist.records.base import Record

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Sampling:
    """What the observations are, and how they depend on each other."""

    name: str  # one metric's measurements with the same name are paired; those with other names are independent
    noun: str  # of one observation: trial, item, row or forecast
    clusters: "NDArray[np.intp] | None" = None  # of each observation, numbered from 0
    cluster_noun: str = "cluster"
    overlap: int | None = None  # set, they are in order of time, and each shares rows with so many that follow it
    long_memory: bool = True  # whether a series' interval looks for slow swings; not before LONG_MEMORY_RULES
    test_share: float = 0.0  # test rows for each training row, where the observations resample one data set
    categories: "Mapping[str, NDArray[np.str_]]" = field(default_factory=dict)  # column: each observation's value


@dataclass(frozen=True)
class Measured:
    """One metric of one condition in one setting. The mean of `values` is the metric.

    `values` has a column for each observation. It has one row, except where every seed meets the same observations,
    as on sealed rows: then there is a row for each seed. For a score that is no mean over rows, such as an AUC, the
    values are its linearisation, so that the error of their mean is the score's.
    """

    values: "NDArray[np.float64]"
    sampling: Sampling
    binary: bool = False  # declared or known: every value is 0 or 1
    linearised: bool = False  # single values may then lie outside the metric's range


class Place(NamedTuple):
    condition: str
    metric: str
    setting: int = 0  # its place in `Plan.settings()`
    off: str | None = None  # the mechanism that was switched off


Measurements = dict[Place, Measured]


class Holding(Record):
    """How the host divided one table."""

    data: str
    rows: int = Field(description="those that the design can use")
    sealed: int = Field(description="of those; for items, the ones that no pilot saw")
    left_out: int = Field(default=0, description="rows that lack a target, a group, a time or an answer")
    given: int = Field(default=0, description="the stage's items or trials, or its rows before `prepare`")
    positive: str = Field(default="", description="the class that scores such as recall are about")
    sealed_times: tuple[str, str] | None = Field(default=None, description="the first and the last")
