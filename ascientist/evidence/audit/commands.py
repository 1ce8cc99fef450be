"""What must be said of conditions that are commands."""

from collections.abc import Iterator

from ascientist.evidence.audit.case import Case
from ascientist.records.runs.finding import Flag, Results

_HOW_TO_DECLARE = (
    "To have ascientist split, seal and score, declare a design of the kind prediction, with its data and target: in "
    "the plan, or with `improve --design design.yaml`. If each seed makes new test data, remove `test_data: unknown` "
    "from the plan, or give `improve --design simulation`."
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
            "The finding is not fresh: the command scores itself on fixed data, which the pilots and any search saw. "
            "Only the seeds were new, so the gain may be smaller on other data, or none."
        )
    return (
        "The finding is not fresh as far as can be told: the command scores itself, and nothing says that its test "
        "data change with the seed. If they are fixed, the pilots and any search saw them too."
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
