"""The search proper: one change after another is made, vetted and raced."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from statistics import median

from ascientist.errors import BadReply, InputError, LimitReached
from ascientist.evidence import racing
from ascientist.experiments.improving import proposer
from ascientist.experiments.improving.calls import Failed
from ascientist.experiments.improving.policy import Policy
from ascientist.experiments.improving.races import Race
from ascientist.experiments.improving.versions import Texts, diff, edits_between
from ascientist.lab.edits import BadEdit, Edit
from ascientist.models.failures import PromptCut, Rejected
from ascientist.records.improving import search_words
from ascientist.records.improving.search import Change, Outcome
from ascientist.records.plans.carried import Carried
from ascientist.records.runs.run import RESEARCHER
from ascientist.text import count, shorten
from ascientist.workflow.context.datasets import datasets
from ascientist.workflow.discovery.improving import given_patches
from ascientist.workflow.discovery.improving.at_work import SearchAtWork
from ascientist.workflow.discovery.improving.confirming import seconds_to_close
from ascientist.workflow.discovery.improving.pruning import stumble

_MOST_BAD_REPLIES = 3  # in a row
_USUAL_RUNS = 10  # of a race
_MOST_DIFF = 100_000
_OUTCOMES: dict[racing.Decision | None, Outcome] = {
    "wins": "kept",
    "loses": "lost",
    "same": "same",
    "undecided": "promising",
    None: "unfinished",
}


class Attempts:
    def __init__(self, work: SearchAtWork, most: int, seconds: float, policy: Policy) -> None:
        self._work = work
        self._search = work.search
        self._most = most
        self._seconds = seconds
        self._policy = policy
        self._bad_replies = 0

    def make_all(self) -> None:
        search = self._search
        while True:
            self.race_the_latest()
            search.ending = search.ending or self._reason_to_end()
            if search.ending:
                break
            if search.patch_files is None:
                self._ask_the_model()
            else:
                self._read_the_next_patch(search.patch_files)
        self._work.workspace.progress.step(f"{search.id}: {search.ending}")
        self._work.end_race(with_new_seeds=True)
        search.stage = "pruning"
        self._work.save()

    def race_the_latest(self) -> None:
        changes = self._search.changes
        if changes and changes[-1].outcome == "racing":
            self._race(changes[-1])

    def call_off_the_race(self) -> None:
        """Ends a race that was cut short, and that its proposer has not gone on with."""
        changes = self._search.changes
        if changes and changes[-1].outcome == "racing":
            self._work.end_race(with_new_seeds=False)
            self._end(changes[-1], "unfinished", "Its race was stopped.")

    def enter_edits(self, change: Change, edits: Sequence[Edit]) -> None:
        try:
            self._enter(change, given_patches.GivenPatches(self._work).edited(edits))
        except BadEdit as error:
            self._add(change, "failed", f"An edit does not apply: {str(error).rstrip('.')}.")

    def enter_patch(self, change: Change, text: Callable[[], str], earlier: list[str]) -> None:
        """`earlier` are the patch files that it may be written on top of."""
        given = given_patches.GivenPatches(self._work)
        try:
            written = text()
            change.diff = shorten(written, _MOST_DIFF)
            patch = given.read(written)
            change.reason = change.reason or patch.subject
            if refusal := self._work.guard.refusal_of_paths(given.known_paths(patch)):
                self._add(change, "refused", refusal)
            else:
                self._enter(change, given.on_the_best(patch, earlier))
        except (BadEdit, InputError) as error:
            self._add(change, "failed", f"The patch does not apply: {str(error).rstrip('.')}.")

    def _reason_to_end(self) -> str:
        search = self._search
        if search.patch_files is not None and len(search.changes) == len(search.patch_files):
            return "All the patches were tried."
        if len(search.changes) >= self._most:
            return f"It made its {count(self._most, 'attempt')}."
        if self._work.seconds + _USUAL_RUNS * search.run_seconds > self._deadline():
            return "The time that is left is needed to confirm the result."
        if self._bad_replies == _MOST_BAD_REPLIES:
            return f"The model gave no usable change {_MOST_BAD_REPLIES} times in a row."
        return ""

    def _deadline(self) -> float:
        return self._seconds - seconds_to_close(self._search, len(self._search.best) + 1)

    def _ask_the_model(self) -> None:
        work, search = self._work, self._search
        agent, base = work.workspace.agent("builder"), self._policy(search)
        work.say(f"a model looks for change {len(search.changes) + 1}")
        shown = search.model_copy()  # comments may come while it thinks
        change = Change(number=len(search.changes) + 1, name="No usable reply", author=agent.provider.label, base=base)
        try:
            proposal = proposer.propose(agent, shown, base, work.versions.texts(base), self._background())
        except LimitReached as limit:
            search.ending = "Its budget is spent." if limit.source == work.operation.id else str(limit)
            return
        except (BadReply, Rejected, PromptCut) as error:
            self._bad_replies += 1
            self._add(change, "failed", str(error))
            return
        self._bad_replies = 0
        search.comments_read = len(shown.comments)
        if proposal.texts is None:
            work.save()
            if len(search.comments) == search.comments_read:
                search.ending = f"The model saw nothing more to try: {proposal.reason}"
            return
        change.name, change.reason = proposal.name, proposal.reason
        self._enter(change, proposal.texts)

    def _background(self) -> proposer.Background:
        work, store = self._work, self._work.workspace.store
        repository, design = Carried.of(work.files).repository, self._search.goal.design
        own = {*(repository.data.values() if repository else ()), *(design.datasets if design else ())}
        data = [item for item in datasets(store.folder) if item.name in own]
        machine = work.executor.sandbox.machine()
        return proposer.Background(machine, data, store.papers.all(), store.ideas.all(), work.timeout)

    def _read_the_next_patch(self, names: list[str]) -> None:
        search, given = self._search, given_patches.GivenPatches(self._work)
        name = names[len(search.changes)]
        change = Change(number=len(search.changes) + 1, name=name, author=RESEARCHER, base=list(search.best))
        self.enter_patch(change, partial(given.text, name), names[: len(search.changes)])

    def _enter(self, change: Change, texts: Texts) -> None:
        before = self._work.versions.texts(change.base)
        change.edits, change.diff = (
            edits_between(before, texts),
            shorten(diff(before, texts), _MOST_DIFF) or change.diff,
        )
        try:
            refusal = self._work.guard.refusal(before, texts)
        except BadEdit as error:
            self._add(change, "failed", f"It cannot run, since {error}.")
            return
        if refusal:
            self._add(change, "refused", refusal)
        elif not change.edits:
            self._add(change, "same", "The best version so far has it already.")
        else:
            self._search.changes.append(change)
            self._work.save()

    def _add(self, change: Change, outcome: Outcome, message: str) -> None:
        self._search.changes.append(change)
        self._end(change, outcome, message)

    def _end(self, change: Change, outcome: Outcome, message: str) -> None:
        change.outcome, change.message = outcome, message
        self._work.say(f"{change.name}: {search_words.outcome(change, None)}. {message}")

    def _race(self, change: Change) -> None:
        work, search = self._work, self._search
        search.activity = f"racing change {change.number}, {change.name}"
        work.save()
        base = change.base
        while True:
            standing = [number for number in base if search.change(number).outcome != "failed"]
            version, started = [*standing, change.number], time.monotonic()
            race = work.race(version, search.best, racing.TO_KEEP)
            runs, failed = work.run(race, self._deadline())
            change.runs += runs
            change.seconds += time.monotonic() - started
            if failed and failed.side is race.best:
                stumble(work, failed, by_the_original=not search.best)
            elif failed and base == change.base and (groundwork := given_patches.groundwork(search, change)):
                base = [*base, *groundwork]
            else:
                break
        outcome, message = self._judged(change, race, failed)
        change.run_seconds = median(race.new.seconds) if race.new.seconds else None
        if outcome == "kept":
            for number in version[len(search.best) : -1]:
                search.change(number).outcome = "kept"
                search.change(number).won_with = change.number
                search.change(number).message = f"It won together with change {change.number}."
            search.best = version
        work.end_race(with_new_seeds=outcome == "kept")
        self._end(change, outcome, message)

    def _judged(self, change: Change, race: Race, failed: Failed | None) -> tuple[Outcome, str]:
        if failed:
            change.output = failed.output
            return "failed", failed.problem
        outcome = _OUTCOMES[race.decision()]
        if outcome == "kept" and not race.repeats():
            return "failed", "It gave another value when a seed was run again, so nobody could check it. Seed it."
        if not race.gains:
            return outcome, "The time ran out before its first pair of runs."
        change.gain = racing.gain_of(race.gains)
        seeds = count(len(race.gains), "seed")
        if outcome == "same":
            return outcome, f"It gave the very values of the best so far on {seeds}."
        return outcome, f"On {seeds} it was {search_words.gain_words(change.gain)}."
