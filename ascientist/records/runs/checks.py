"""The checks that a finding lists, and what it takes to be established."""

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from ascientist.records.base import FrozenRecord

CheckName = Literal["fresh", "audited", "scored", "nontrivial", "fair", "attributed", "challenged"]
CheckStatus = Literal["passed", "failed", "not_done", "not_applicable"]
CHECK_NAMES: tuple[CheckName, ...] = get_args(CheckName)
_NEEDED = ("fresh", "audited", "fair", "challenged")


class FindingCheck(FrozenRecord):
    name: CheckName
    status: CheckStatus
    message: str

    @property
    def status_words(self) -> str:
        return self.status.replace("_", " ")


def holding_back(checks: Iterable[FindingCheck]) -> list[FindingCheck]:
    """Lists the checks that keep a confirmed finding from being established."""
    return [each for each in checks if each.status == "failed" or (each.status == "not_done" and each.name in _NEEDED)]


def without_support(checks: Sequence[FindingCheck]) -> list[FindingCheck]:
    """Lists the checks that still matter where no claim is supported, and so none could be weakened."""
    held = holding_back(checks)
    return [each for each in checks if each.name != "challenged" and (each.status == "passed" or each in held)]
