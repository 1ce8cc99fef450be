"""A run as a coding agent is shown it: its results, and no text that could quote a sealed row."""

from ascientist.errors import Sealed
from ascientist.evidence.audit.wording import FAULTS
from ascientist.records.runs.challenge import Rival
from ascientist.records.runs.finding import OPINIONS, ClaimResult, Flag
from ascientist.records.runs.run import Run
from ascientist.records.runs.stage_result import StageResult
from ascientist.records.work.operation import Operation
from ascientist.store.folder import Store
from ascientist.workflow.context.people import acting_agent
from ascientist.workflow.runs.sealed_rows import has_had_sealed_rows

WITHHELD = "The details could quote sealed rows, so only a person is shown them."
# The host words these from the plan and from means. Other flags quote what the probes saw in the sandbox.
_OF_THE_HOST = OPINIONS | {
    "knockout",
    "mechanism_unused",
    "trivial",
    "tuning_edge",
    "unequal_budgets",
    "unequal_tuning",
    "unequal_work",
}
_FAILURES = {
    "code": "The code failed on rows that are sealed",
    "limit": "It reached a limit of time, memory or spending",
    "model": "A model's reply could not be used",
    "infeasible": "It cannot be done here",
    "out_of_budget": "The budget is spent",
}


def as_shown(store: Store, run: Run) -> Run:
    """The run itself for a person, and for an agent too unless its code has had sealed rows."""
    if not acting_agent() or not has_had_sealed_rows(store, run):
        return run
    pilots = [result for result in run.results if not has_had_sealed_rows(store, run, result.stage)]
    known = [flag for result in pilots for flag in result.flags]
    shown = run.model_copy()
    shown.results = [result if result in pilots else _result(run, result, known) for result in run.results]
    shown.rivals = [_rival(run, rival) for rival in run.rivals]
    shown.attempts = [
        attempt.model_copy(update={"problem": attempt.problem and WITHHELD, "detail": "", "failure": None})
        for attempt in run.attempts
    ]
    shown.proposed_packages, shown.explorations = [], []
    if run.failure:
        shown.failure = run.failure.model_copy(update={"flag": None})
        shown.reason = f"{_FAILURES[run.failure.kind]}. {WITHHELD}"
    elif run.status == "interrupted" and not run.request:
        shown.reason = "It was cut short."
    return shown


def why_it_ended(store: Store, operation: Operation, run: Run | None) -> str:
    """The operation's reason, unless its error could have come out of a sandbox that had sealed rows."""
    reason = operation.reason or ""
    if not acting_agent() or operation.status != "failed":
        return reason
    may_quote = operation.error in ("failed", "bug")  # the other kinds are found on the host, or in a rehearsal
    if operation.error == "bug" or (run and has_had_sealed_rows(store, run, None if may_quote else "pilot")):
        return f"It failed. {WITHHELD}"
    return reason if operation.by_agent else "It was a person's work, whose error is shown to them."


def check_may_see_rows(store: Store, run: Run, stage: str | None) -> None:
    """Raises Sealed for an agent, where the trials of that stage, or of the latest result, are of sealed rows."""
    stage = stage or (run.results[-1].stage if run.results else "pilot")
    if acting_agent() and has_had_sealed_rows(store, run, stage):
        raise Sealed(
            f"Those trials of {run.id} are of sealed rows, which a coding agent is not shown. Read its claims with "
            "`ascientist status`, or ask for the trials of a pilot on open rows."
        )


def _result(run: Run, result: StageResult, known: list[Flag]) -> StageResult:
    """`known` are the flags that the open rows raised too, in the same words."""
    flags = [flag if flag in known or flag.check in _OF_THE_HOST else _flag(flag) for flag in result.flags]
    reworded = {before.message: after.message for before, after in zip(result.flags, flags, strict=True)}
    checks = [
        check.model_copy(update={"message": reworded.get(check.message, check.message)}) for check in result.checks
    ]
    claims = [_claim(run, claim) for claim in result.claims]
    return result.model_copy(update={"flags": flags, "checks": checks, "claims": claims})


def _flag(flag: Flag) -> Flag:
    sign = f": a sign that {FAULTS[flag.check]}" if flag.check in FAULTS else ""
    return flag.model_copy(update={"message": f'The audit raised "{flag.check}"{sign}. {WITHHELD}'})


def _claim(run: Run, claim: ClaimResult) -> ClaimResult:
    """A category's name is a cell of the table. A factor's level is the plan's own."""
    parts = []
    for part in claim.parts:
        setting = {key: level if key in run.plan.factors else "(sealed)" for key, level in part.setting.items()}
        parts.append(part.model_copy(update={"setting": setting}))
    return claim.model_copy(update={"parts": parts})


def _rival(run: Run, rival: Rival) -> Rival:
    """One that was never rehearsed to the end has had open rows alone, unless the code reads a whole table."""
    shown = rival.model_copy(deep=True)
    for retest in shown.meeting.retests if shown.meeting else ():
        retest.result = _claim(run, retest.result)
    has_met = rival.rehearsal_seconds is not None or any(not use.split for use in run.data_uses)
    if rival.problem and rival.meeting is None and has_met:
        shown.problem = f"It gave no result that counts on the sealed rows. {WITHHELD}"
    return shown
