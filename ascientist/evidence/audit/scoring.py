"""Are the conditions scored against the same truth, and better than a predictor that learns nothing?"""

from collections.abc import Iterator

from ascientist.evidence.audit.case import Case
from ascientist.evidence.trivial import credited, trivial_score
from ascientist.records.runs.finding import Flag, Observation


def worth_scoring(case: Case) -> Iterator[Flag]:
    yield from _better_than_trivial(case)
    yield from _one_truth(case)


def _better_than_trivial(case: Case) -> Iterator[Flag]:
    for name in credited(case.claim):
        score = trivial_score(case.plan, case.claim, name, case.results) if name in case.conditions else None
        if score and not score.beaten:
            message = (
                f"{name} does not beat a predictor that learns nothing: {score.sentence()}. "
                "Look at what it predicts, and choose a metric that rewards what it should learn."
            )
            yield case.flag("trivial", False, message, name)


def _one_truth(case: Case) -> Iterator[Flag]:
    if not case.treatment:
        return
    ours, theirs = (_truths(case, name) for name in (case.treatment, case.baseline))
    for trial in sorted(ours.keys() & theirs.keys()):
        if _fingerprints(ours[trial]).isdisjoint(_fingerprints(theirs[trial])):
            one, other = ours[trial][0].evidence, theirs[trial][0].evidence
            alike = one.rpartition(" against ")[2] == other.rpartition(" against ")[2]
            message = (
                f"The conditions are not scored against the same true values: on one seed, {one}, and "
                f"{f'{case.baseline} against as many others' if alike else other}. "
                "Score both on the same test rows, and in the same units."
            )
            yield case.flag("scored_differently", False, message, ours[trial][0])
            return


def _truths(case: Case, condition: str) -> dict[tuple[float, float], list[Observation]]:
    """Gives what was seen of the true values behind the claim's metric, by setting and seed."""
    found: dict[tuple[float, float], list[Observation]] = {}
    for seen in filter(case.claimed, case.seen("truth", "truth_of_split", condition=condition)):
        found.setdefault((seen.facts.get("setting", 0), seen.facts.get("seed", 0)), []).append(seen)
    return found


def _fingerprints(observations: list[Observation]) -> set[float]:
    return {value for seen in observations for key, value in seen.facts.items() if key.startswith("fingerprint")}
