"""Every attempt at one question, so that a second try is never hidden."""

from collections.abc import Callable, Sequence

from ascientist.records.findings.history import MOST_LISTED, History, Try, TrySummary
from ascientist.records.runs.run import Run
from ascientist.records.runs.versions import changed_parts


def history(own: str, summaries: Sequence[TrySummary], load: Callable[[str], Run]) -> History:
    """The history that these tries make, which come oldest first. Only those that a report lists are loaded."""
    first_places: dict[str, int] = {}
    for place, summary in enumerate(summaries):
        first_places.setdefault(summary.version, place)
    numbers = {version: number for number, version in enumerate(first_places, 1)}

    def changed_at(place: int) -> list[str]:
        if place == 0 or first_places[summaries[place].version] != place:
            return []
        return changes(load(summaries[place - 1].run), load(summaries[place].run))

    own_place = [summary.run for summary in summaries].index(own)
    tries = []
    for place in sorted({own_place, *range(len(summaries))[-MOST_LISTED:]}):
        run = load(summaries[place].run)
        version = numbers[summaries[place].version]
        tries.append(
            Try(
                run=run.id, experiment=run.experiment, version=version, changed=changed_at(place), outcome=run.outcome()
            )
        )
    own_version = summaries[own_place].version
    began = first_places[own_version]
    return History(
        tries=tries,
        runs=len(summaries),
        full_attempts=sum(summary.full_attempts for summary in summaries),
        version=numbers[own_version],
        changed=changed_at(began),
        results_seen=any(summary.has_result for summary in summaries[:began]),
    )


def changes(before: Run, after: Run) -> list[str]:
    """The parts of the plan that differ, and the code where it is not left to a builder."""
    changed = changed_parts(before.plan, after.plan)
    both_written = before.versions and after.versions
    if _given_code(before) != _given_code(after) or (both_written and before.files != after.files):
        changed.append("the code")
    return changed


def _given_code(run: Run) -> object:
    return None if run.built else [version.cells for version in run.versions[:1]]
