"""Measures the original and its noise, before anything is paid for."""

from pathlib import PurePosixPath

from ascientist.errors import InputError
from ascientist.experiments.improving.calls import Failed
from ascientist.experiments.improving.races import Measurement
from ascientist.lab.commands import placeholders
from ascientist.lab.protocol import SECONDS_METRIC
from ascientist.records.improving import search_words
from ascientist.records.improving.search import Search
from ascientist.text import shorten
from ascientist.workflow.discovery.improving.at_work import SearchAtWork


class OriginalFails(InputError):
    """There is nothing to improve on."""


def measure(work: SearchAtWork) -> None:
    search = work.search
    work.say("measuring the original")
    measurement = Measurement(work.side([], work.timeout), work.most_pairs, search.goal.metric == SECONDS_METRIC)
    _, failed = work.run(measurement)
    if failed:
        raise OriginalFails(_why(search, failed))
    search.original = original = measurement.result()
    is_scored_by_the_host = search.goal.design is not None and search.goal.design.owned
    if is_scored_by_the_host and not original.repeatable:
        raise OriginalFails(
            "The original gives other predictions when it is run again on the same rows, so nobody could check its "
            "result. Seed its randomness with {seed}. Nothing was paid for."
        )
    work.workspace.progress.notice(
        f"{search_words.noise(search)} {'Lower' if search.goal.lower else 'Higher'} is better."
    )
    for notice in _notices(search):
        search.notices.append(notice)
        work.workspace.progress.notice(notice)
    work.end_race(with_new_seeds=False)
    search.stage = "searching"
    work.save()


def _why(search: Search, failed: Failed) -> str:
    problem = failed.problem.replace("under packages in plan.yaml", "in requirements.txt")
    sentences = [f"The original does not run, so nothing was tried or paid for. {problem}"]
    for path in search.ignored:
        if PurePosixPath(path).name in failed.problem:
            sentences.append(f"git ignores {path}, so it was left out. To take it along, give --include {path}")
            break
    design = search.goal.design
    if design and design.owned and (named := [path for path in search.data if path in failed.problem]):
        sentences.append(f"{named[0]} is withheld if it may hold the design's answers. Read {{train}} and {{test}}.")
    if "was still running" in failed.problem:
        sentences.append("To allow it longer, give --timeout SECONDS.")
    printed = f"\nThe end of its output:\n{shorten(failed.output, 1500)}" if failed.output.strip() else ""
    return " ".join(sentences) + printed


def _notices(search: Search) -> list[str]:
    goal, original, notices = search.goal, search.original, []
    assert original
    if not original.noise:
        has_a_seed = "seed" in placeholders.named_in(goal.command)
        fix = "Let the seed change the data or the training" if has_a_seed else "Give the command {seed}"
        notices.append(
            f"Every run of the original gave the same {goal.metric}. With no noise a lucky change looks like a real "
            f"one, so the audit will confirm no gain. {fix}, or declare the design."
        )
    if not original.repeatable:
        notices.append(
            f"The value of {goal.metric} does not repeat for a seed, as with a timing. So the sides take "
            "turns, and a rerun is compared by its verdict alone."
        )
        if not goal.check:
            notices.append("Only the command's exit status says that a result is still right. --check adds a test.")
    return notices
