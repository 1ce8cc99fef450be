"""What a search found, in the sentences that the terminal, the report and the workbench share."""

from ascientist.records.improving.search import OUTCOME_WORDS, Change, Gain, Search
from ascientist.records.runs.answer import answer as answer_of_a_run
from ascientist.records.runs.claim_remarks import interval_text
from ascientist.records.runs.run import Run
from ascientist.text import count, joined, number


def question(search: Search) -> str:
    goal = search.goal
    return f"Can {goal.name} be changed so that its {goal.metric} is {'lower' if goal.lower else 'higher'}?"


def answer(search: Search, run: Run | None) -> str:
    """`run` is the one in which the result met the original. Only that can confirm a gain."""
    tried, best = count(len(search.changes), "change"), len(search.best)
    if run is None and search.stage == "done":
        return f"No gain was found. {_why_none(search)}"
    if run is None or (run.status != "failed" and run.passed != "full"):
        return f"Nothing is confirmed yet. Of {tried} tried so far, {best:,} won a race."
    if run.status == "failed":
        return f"No gain is confirmed, since the final run failed. {run.reason}"
    if not run.confirmed:
        held = answer_of_a_run(run.plan, run.finding, run.stage)
        return f"No gain is confirmed. {count(best, 'change')} looked better in the search. In the final run: {held}"
    claim = run.claims[0]
    after, before = claim.means
    data = "sealed rows" if run.plan.design.owned and run.plan.design.sealed else "new seeds"
    sentences = [
        f"A gain is {'established' if run.established else 'confirmed'}.",
        f"On {data}, {search.goal.metric} went from {value(before)} to {value(after)}, which is "
        f"{number(claim.estimate)} better (95% interval {claim.interval()}).",
        f"Of {tried} tried, {best:,} {'was' if best == 1 else 'were'} kept.",
    ]
    unsure = [
        change for change in search.best_changes() if not (change.final_gain and (change.final_gain.ci[0] or 0) > 0)
    ]
    if unsure:
        sentences.append(f"That is their gain together. For {len(unsure):,} of them, a gain of its own is not certain.")
    if claim.look > 1:
        sentences.append(f"This was look {claim.look} at the sealed rows, so the interval is wider.")
    if not any(check.name == "fresh" and check.status == "passed" for check in run.checks):
        sentences.append("It is not fresh: the interval covers only the seeds, and on other data there may be no gain.")
    if search.doubt:
        sentences.append(search.doubt)
    if unanswered := sum(question.answer is None for question in run.questions):
        sentences.append(f"The challenger has {count(unanswered, 'question')} on it: read that before you apply it.")
    return " ".join(sentences)


def _why_none(search: Search) -> str:
    changes = search.changes
    raced = sum(change.gain is not None for change in changes)
    if not changes:
        return "No change was tried."
    if not raced:
        return f"Of {count(len(changes), 'change')} tried, none could be raced: each was refused, or failed."
    unraced = f" Another {len(changes) - raced:,} could not be raced." if raced < len(changes) else ""
    answer = f"Of {count(raced, 'change')} raced, none did better than the original on seed after seed.{unraced}"
    gains = [change.gain for change in changes if change.gain and change.outcome != "same"]
    is_settled = search.goal.lower or (search.goal.design is not None and search.goal.design.owned)
    if gains and not is_settled and all(gain.estimate < 0 for gain in gains):
        answer += f" Each gave a lower {search.goal.metric}, which counts as worse unless you give --lower."
    return answer


def outcome(change: Change, run: Run | None) -> str:
    """A change is kept only if the final run confirms the result that it is part of."""
    if change.outcome == "kept" and not (run and run.confirmed):
        return "won its race"
    return OUTCOME_WORDS[change.outcome]


def noise(search: Search) -> str:
    """Empty until the original has been measured."""
    original = search.original
    if original is None:
        return ""
    return (
        f"The original has {search.goal.metric} {value(original.mean)}, with a standard deviation of "
        f"{number(original.noise)} over {count(original.runs, 'run')} of {number(original.seconds)} s."
    )


def gain_words(gain: Gain) -> str:
    direction = "better" if gain.estimate >= 0 else "worse"
    if gain.ci == (None, None):
        return f"{number(abs(gain.estimate))} {direction}"
    return f"{number(abs(gain.estimate))} {direction} (a gain of {interval_text(gain.ci)})"


def measured_gain(search: Search, change: Change) -> str:
    """What a change of the result is worth, by the final run."""
    if change.final_gain is None:
        return "Its own gain could not be measured, since the other changes do not run without it."
    against = "the other changes without it" if len(search.best) > 1 else "the original"
    if change.needed:
        against = "the code before it (the later changes need it)"
    gain = change.final_gain
    remarks = "" if (gain.ci[0] or 0) > 0 else " So the final run does not show that this change helps by itself."
    if change.replaces:
        names = joined([f'"{search.change(each).name}"' for each in change.replaces])
        remarks += f" That includes any gain of {names}, whose lines it rewrote."
    direction = " (lower is better)" if search.goal.lower else ""
    return (
        f"Gain in {search.goal.metric}{direction} against {against}: {number(gain.estimate)}, "
        f"95% interval {interval_text(gain.ci)}.{remarks}"
    )


def value(score: float) -> str:
    """A digit more than a gain has, so that two scores can be told apart."""
    return f"{score:,.0f}" if 9999.5 <= abs(score) < 1e9 else f"{score + 0.0:.4g}"
