"""Takes each change of the best version out in turn, and drops those that are not missed."""

from ascientist.errors import InputError
from ascientist.evidence import racing
from ascientist.experiments.improving.calls import Failed
from ascientist.experiments.improving.versions import Texts
from ascientist.records.improving import search_words
from ascientist.records.improving.search import Change, Search
from ascientist.workflow.discovery.improving.at_work import SearchAtWork


def stumble(work: SearchAtWork, failed: Failed, by_the_original: bool) -> None:
    """The best so far has failed on a seed. It is forgiven once; then its latest change goes."""
    search = work.search
    search.stumbles += 1
    work.end_race(with_new_seeds=True)
    if search.stumbles == 1:
        work.say(f"the best version so far failed on a new seed, so the race starts again. {failed.problem}")
        return
    if by_the_original:
        raise InputError(f"The original fails on some seeds, so no gain could be confirmed. {failed.problem}")
    change = search.change(search.best.pop())
    change.outcome, change.output = "failed", failed.output
    change.message = f"It won its race, and then failed on other seeds. {failed.problem}"
    search.stumbles = 0
    work.say(f"{change.name}: {change.message}")


def prune(work: SearchAtWork) -> None:
    """The seeds are new, so a change that won by luck is not missed."""
    search = work.search
    while change := next((each for each in search.best_changes() if not (each.gain_again or each.needed)), None):
        others = [number for number in search.best if number != change.number]
        if work.versions.texts(others) == work.versions.texts(search.best):
            _note_its_heir(search, change)
            drop(work, change, "Later changes have replaced its lines, or hold them.")
            continue
        work.say(f"taking out {change.name}")
        race = work.race(search.best, others, racing.TO_STAY)
        _, failed = work.run(race)
        if failed and (failed.side is not race.best or not others):
            stumble(work, failed, by_the_original=failed.side is race.best)
            continue
        if failed:
            change.needed = True
        else:
            change.gain_again = racing.gain_of(race.gains)
            if race.decision() != "wins":
                if _has_lines_in(change, work.versions.texts(others), work.versions.original):
                    _note_its_heir(search, change)
                drop(work, change, f"On new seeds it was {search_words.gain_words(change.gain_again)}.")
        work.end_race(with_new_seeds=False)
    search.stage = "confirming"
    work.save()


def _has_lines_in(change: Change, texts: Texts, original: Texts) -> bool:
    """Tells whether lines that it added are there without it, since a later change rewrote those around them."""
    for path, _, new in change.edits:
        added = set((new or "").splitlines()) - set(original.get(path, "").splitlines())
        if any(line.strip() for line in added.intersection(texts.get(path, "").splitlines())):
            return True
    return False


def _note_its_heir(search: Search, change: Change) -> None:
    """The next change of the same files is measured with what is left of this one."""
    paths = {edit.path for edit in change.edits}
    later = search.best_changes()[search.best.index(change.number) + 1 :]
    for heir in [each for each in later if paths & {edit.path for edit in each.edits}][:1]:
        heir.replaces += [*change.replaces, change.number]


def drop(work: SearchAtWork, change: Change, why: str) -> None:
    work.search.best.remove(change.number)
    change.outcome, change.message = "dropped", f"{change.message} {why}"
    for other in work.search.best_changes() if work.search.stage == "pruning" else ():
        other.needed = False  # it may have been needed by this one alone
    work.say(f"{change.name} is dropped. {why}")
