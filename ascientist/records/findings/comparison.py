"""Two runs side by side. Each was tested on its own, and nothing here tests one against the other."""

from typing import Any

from pydantic import Field

from ascientist.lab.protocol import REPOSITORY_FOLDER
from ascientist.records.base import Record
from ascientist.records.plans.plan import StageName
from ascientist.records.runs.checks import FindingCheck
from ascientist.records.runs.claim_remarks import interval_text
from ascientist.records.runs.finding import Verdict
from ascientist.text import count, number

NO_TEST = (
    "No test between the two runs was made. Each interval is about its own run, so neither a gap nor an overlap "
    "between them shows whether the runs differ. To test that, make both variants conditions of one plan."
)


class ComparedRun(Record):
    id: str
    experiment: str
    title: str
    stage: StageName
    outcome: str
    question: str
    answer: str
    established: bool
    checks: list[FindingCheck]


class Estimate(Record):
    run: str
    claim: int = Field(description="its number in the run's plan, from 1")
    label: str
    statement: str
    estimate: float
    ci: tuple[float | None, float | None]
    min_effect: float
    verdict: Verdict
    trials: int
    unit: str
    blocked: bool
    pilot: bool

    def figures(self) -> str:
        return f"{number(self.estimate)} ({interval_text(self.ci)}), {count(self.trials, self.unit)}"

    def standing(self) -> str:
        return f"{self.verdict}, but blocked" if self.blocked else self.verdict


class Axis(Record):
    """The estimates of one quantity, which alone can share a scale."""

    title: str
    estimates: list[Estimate]
    svg: str = Field(default="", exclude=True, repr=False)


class Change(Record):
    title: str
    lines: list[list[str]] = Field(description='[mark, text]: "-" is in the first run, "+" in the second, "=" in both')


class Circumstance(Record):
    """Something beside the plan and the code that differs, such as the data or a package's version."""

    name: str
    values: tuple[str, str]


class Comparison(Record):
    runs: tuple[ComparedRun, ComparedRun]
    axes: list[Axis]
    plan: list[Change] = Field(description="each of these three is empty where the runs are the same in it")
    code: list[Change]
    files: list[Change]
    circumstances: list[Circumstance]
    note: str = NO_TEST

    def checks(self) -> dict[str, list[str]]:
        """Each check's status in each run, in words."""
        statuses = [{check.name: check.status_words for check in run.checks} for run in self.runs]
        return {name: [own.get(name, "no result") for own in statuses] for name in statuses[0] | statuses[1]}

    def differences(self) -> dict[str, list[Change]]:
        if any(change.title.startswith(f"{REPOSITORY_FOLDER}/") for change in self.files):
            return {"Plan": self.plan, "Cells": self.code, "The repository, and files beside the cells": self.files}
        return {"Plan": self.plan, "Code": self.code, "Files beside the code": self.files}

    def legend(self) -> str:
        first, second = self.runs
        return f"Lines marked - are in {first.id} alone, and lines marked + in {second.id} alone."

    def __str__(self) -> str:
        from ascientist.records.findings.comparison_display import as_lines

        return "\n".join(as_lines(self))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        from ascientist.records.findings.comparison_display import as_html

        return as_html(self)
