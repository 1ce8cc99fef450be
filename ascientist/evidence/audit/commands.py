"""What must be said of conditions that are commands."""

from collections.abc import Iterator

from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag, Results

_HOW_TO_DECLARE = (
    "To have ascientist split, seal and score, declare the design: `--design design.yaml`, with the kind prediction, "
    "the data and the target. If each seed makes new test data, give `--design simulation`."
)


def has_commands(results: Results) -> bool:
    probes = results.closing.probes
    return any(seen.kind == "command" for seen in probes.observations) if probes else False


def reads_fixed_data(results: Results) -> bool:
    probes = results.closing.probes
    return bool(results.opened) or any(seen.kind == "bundled" for seen in (probes.observations if probes else ()))


def why_not_fresh(results: Results) -> str:
    """For a command that scores itself, with no declared design."""
    if reads_fixed_data(results):
        return (
            "The finding is not fresh: the command scores itself on fixed data, on which the changes were chosen. "
            "Only the seeds were new, so the gain may be smaller on other data, or none."
        )
    return (
        "The finding is not fresh as far as can be told: the command scores itself, and nothing says that its test "
        "data change with the seed. If they are fixed, the changes were chosen on them."
    )


def out_of_sight(case: Case) -> Iterator[Flag]:
    if not case.seen("command"):
        return
    unseen = (
        "hidden errors and made-up numbers" if case.plan.design.owned else "leaks, hidden errors and made-up numbers"
    )
    message = (
        "The audit cannot see inside a command, so only the probes that need no sight of the code apply: that the "
        f"seeds matter, that the conditions differ, that trials repeat, and their CPU time. Read the code for {unseen}."
    )
    yield Flag(check="command", severity="note", message=message)
    if case.plan.has_unknown_test_data:
        yield Flag(check="fixed_data", severity="warn", message=f"{why_not_fresh(case.results)} {_HOW_TO_DECLARE}")
