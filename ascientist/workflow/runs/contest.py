"""One challenge at work. Each rival is rehearsed on open data, vetted, and then meets the frozen treatment."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from ascientist.errors import AscientistError, BadReply, InputError
from ascientist.evidence.retests import is_a_straw_man, retests
from ascientist.experiments.challenging import challenger, rival_runs, vetting
from ascientist.experiments.challenging.rival_code import fault_of
from ascientist.experiments.challenging.rival_runs import RivalRun
from ascientist.experiments.notebooks.execution import Execution
from ascientist.experiments.notebooks.layout import notebook_bytes
from ascientist.lab.protocol import calls_file, trials_file
from ascientist.models.agent import Agent
from ascientist.models.gateway import write_exchanges
from ascientist.records.plans.plan import MAX_TRIALS, StageName
from ascientist.records.runs.cell_numbers import by_position
from ascientist.records.runs.challenge import Meeting, Query, Rival
from ascientist.records.runs.establishment import fallen_to
from ascientist.records.runs.run import Run
from ascientist.records.runs.versions import Cell
from ascientist.sandbox.base import MountedData
from ascientist.store import files
from ascientist.workflow.context.datasets import datasets, shown
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.findings.evidence import evidence_of
from ascientist.workflow.findings.notebook_analysis import add_analysis
from ascientist.workflow.runs.executor import Executor
from ascientist.workflow.runs.tuning import TuningFailed, tune

MOST_REPAIRS = 2
FULL_STAGES = 3  # a challenge's executions may take so many times as long as the full stage did
FEWEST_TRIALS = 10
_AS_WRITTEN = ("name", "kind", "about", "author", "replaces", "code", "tune", "split")


class NotCounted(Exception):
    """Says why a rival does not count."""

    def __init__(self, problem: str, detail: str = "", failed: bool = False) -> None:
        super().__init__(problem)
        self.detail = detail
        self.failed = failed  # it did not run to its end


class Contest:
    def __init__(self, workspace: Workspace, run: Run) -> None:
        self._workspace = workspace
        self._run = run
        self._seconds = 0.0

    def close(self) -> None:
        if "_executor" in vars(self):
            self._executor.standby.close()

    def save(self) -> Run:
        """People may answer, rate and veto meanwhile, so only what a challenge adds is written."""
        store, own = self._workspace.store, self._run
        with store.runs.editing(own.id) as run:
            run.rivals, run.challengers = own.rivals, own.challengers
            run.questions += own.questions[len(run.questions) :]
            run.usage = store.calls.usage(run.id)
        return run

    def waiting(self) -> list[int]:
        return [place for place, rival in enumerate(self._run.rivals) if rival.outcome == "waiting"]

    def ask_the_challenger(self) -> None:
        agent, brief = self._agent, self._brief
        self._say("a model looks for fairer baselines to test the finding against")
        rivals, questions = challenger.object_to(agent, self._run, brief)
        asked = {question.text for question in self._run.questions}
        self._run.questions += [question for question in questions if question.text not in asked]
        self._enter(rivals, agent.provider.label)

    def enter_own(self, rivals: Sequence[Rival]) -> None:
        """A researcher's rival that cannot be run is an error, and leaves no trace. They can mend it."""
        for rival in rivals:
            try:
                self._rehearse(rival)
            except NotCounted as problem:
                if problem.failed:
                    cell = len(self._run.versions[-1].cells) + 1
                    raise InputError(f"{rival.name}, which ran as cell {cell}, failed. {problem}") from None
                rival.problem = str(problem)
        self._enter(rivals, rivals[0].author)

    def run_waiting(self) -> None:
        for place in self.waiting():
            try:
                if self._run.rivals[place].rehearsal_seconds is None:
                    self._rehearse_and_mend(place)
                self._meet(place)
            except NotCounted as problem:
                self._run.rivals[place].problem = str(problem)
            rival = self._run.rivals[place]
            self.save()
            self._say(f"against {rival.name}, {rival.outcome_words()}")

    def _enter(self, rivals: Sequence[Rival], author: str) -> None:
        run = self._run
        known = self._known_rivals()
        run.challengers.append(author)
        authors = {run.agent, self._workspace.store.experiments.get(run.experiment).author}
        for rival in [*known, *rivals]:
            rival.by_its_author = not run.built and rival.author in authors
            rival.challenge = len(run.challengers)
            run.rivals.append(rival)
        self.save()

    def _known_rivals(self) -> list[Rival]:
        """Those to which another run of the experiment fell, and which still run. A new run does not escape them."""
        run, known = self._run, []
        met = [(rival.code, rival.split) for rival in run.rivals]
        for other in runs_of(self._workspace.store, run.experiment):
            for fallen in fallen_to(other):
                rival = Rival(**fallen.model_dump(include=set(_AS_WRITTEN)))
                if (rival.code, rival.split) in met or not rival_runs.fits(run, rival) or fault_of(run, rival):
                    continue
                met.append((rival.code, rival.split))
                try:
                    self._rehearse(rival)
                    known.append(rival)
                except NotCounted as problem:
                    notice = f"{other.id} fell to {rival.name}, which cannot be run against {run.id}. {problem}"
                    self._workspace.progress.notice(notice)
        return known

    def _rehearse_and_mend(self, place: int) -> None:
        for repairs in range(MOST_REPAIRS + 1):
            rival = self._run.rivals[place]
            try:
                return self._rehearse(rival)
            except NotCounted as problem:
                if repairs == MOST_REPAIRS:
                    raise
                self._say(f"repairing {rival.name}. {problem}")
                self._run.rivals[place] = self._mended(rival, problem)
                self.save()
        return None

    def _mended(self, rival: Rival, problem: NotCounted) -> Rival:
        cells = [*self._run.versions[-1].cells, Cell(source=rival.code)]
        said = str(problem) if problem.failed else by_position(str(problem), cells)  # an error has positions already
        try:
            mended = challenger.mend(self._agent, self._run, self._brief, rival, said, problem.detail)
        except BadReply:
            raise NotCounted(f"Its author could not mend it. {problem}") from None
        if mended is None:
            raise NotCounted(f"Its author withdrew it. {problem}")
        return mended.model_copy(update={"challenge": rival.challenge, "seconds": rival.seconds})

    def _rehearse(self, rival: Rival) -> None:
        """Raises NotCounted. A split that the host makes has no code to try, and only has to fit the data."""
        run = self._run
        if rival.split:
            self._check_split(rival)
            rival.rehearsal_seconds = 0.0
            return
        if problem := vetting.problem_in_its_code(run, rival):
            raise NotCounted(problem)
        if rival.tune:
            self._tune(rival)
        rehearsal = rival_runs.rehearsal(run, rival)
        execution = self._execute(rival, rehearsal, "pilot", f"trying {rival.name} on the pilot's first trials")
        assert execution.results
        rows = vetting.PilotRows(run.plan, self._pilot_rows, execution.files[trials_file("pilot")])
        if problem := vetting.problem_in_its_rehearsal(run, rival, rehearsal.plan, execution.results, rows):
            raise NotCounted(problem)
        rival.remark = vetting.remark_on(run, rival, rows)
        work = execution.results.closing.work.values()
        rival.rehearsal_seconds = sum(each.cpu_seconds for each in work) * len(run.plan.settings())

    def _check_split(self, rival: Rival) -> None:
        from ascientist.experiments.notebooks.owned_data import owned_data  # which needs pandas
        from ascientist.lab.designs.holder import Misfit

        meeting = rival_runs.meeting(self._run, rival, 0, self._run.plan.stages.full.count)
        try:
            owned_data(meeting.plan, "full", meeting.frozen, self._data).holder.check()
        except Misfit as misfit:
            raise NotCounted(f"The split does not fit the data: {misfit}") from None

    def _tune(self, rival: Rival) -> None:
        doing = f"tuning {rival.name}"
        self._say(doing)

        def on_tries(done: int, total: int) -> None:
            self._workspace.progress.tick(f"{self._run.id}: {doing}, try {done} of {total}", done, total)

        try:
            tuning = tune(self._executor, rival_runs.search(self._run, rival), self._data, on_tries)
        except TuningFailed as error:
            raise NotCounted(str(error), error.execution.detail, failed=True) from None
        rival.tuned = tuning.chosen[rival.name]
        rival.seconds += tuning.seconds
        self._seconds += tuning.seconds

    def _meet(self, place: int) -> None:
        run, rival = self._run, self._run.rivals[place]
        planned, study_seed = run.plan.stages.full.count, self._workspace.settings.seed
        seed = secrets.randbits(31) if study_seed is None else 2**31 + (study_seed * 1000 + run.seed) * 1000 + place
        meeting = self._meeting(place, seed, self._affordable_trials(rival))
        is_undecided = rival.model_copy(update={"meeting": meeting}).outcome == "undecided"
        if is_undecided and not run.plan.design.owned:
            with suppress(NotCounted):  # as where the time runs out, which leaves it undecided
                meeting = self._meeting(place, seed, min(2 * planned, MAX_TRIALS))
        rival.meeting = meeting
        if rival.is_fair and rival.kind != "split" and is_a_straw_man(run.plan, meeting.retests):
            raise NotCounted(f"It is much weaker than the baseline, and so no fairer. {meeting.retests[0].sentence()}.")

    def _affordable_trials(self, rival: Rival) -> int:
        """The plan's number, or fewer where that would pass this rival's share of what the challenge has left."""
        run = self._run
        planned = run.plan.stages.full.count
        if run.plan.design.kind == "items" or run.plan.design.split.by == "time" or not rival.rehearsal_seconds:
            return planned
        full_seconds = run.attempts[-1].seconds
        left = (FULL_STAGES * full_seconds - self._seconds) / len(self.waiting())
        share = max(left, full_seconds / 4)  # to save less than that is not worth the trials
        return min(planned, max(FEWEST_TRIALS, int(share / rival.rehearsal_seconds)))

    def _meeting(self, place: int, seed: int, trials: int) -> Meeting:
        run, rival, store = self._run, self._run.rivals[place], self._workspace.store
        meeting = rival_runs.meeting(run, rival, seed, trials)
        execution = self._execute(rival, meeting, "full", f"running {rival.name} on fresh seeds")
        assert execution.results
        folder = store.run_folder(run.id) / f"rival-{place + 1}-{rival.name}"
        found = retests(meeting.plan, execution.results, rival_runs.claims_at_stake(run, rival))
        judged = [retest.result for retest in found]
        add_analysis(execution.notebook, meeting.plan, meeting.versions[-1].cells, execution.results, judged)
        notebook = files.write(folder / "full.ipynb", notebook_bytes(execution.notebook))
        for name, content in (run.files | execution.files).items():
            files.write(folder / name, content)
        if vetting.is_indistinguishable(run, rival, meeting.plan, execution.results):
            self._ask_about_the_same_values(rival)
            raise NotCounted(
                "It gives the treatment's very values in every trial. Either it is the treatment in disguise, or the "
                "treatment's idea does nothing. Mark that idea as a mechanism, and the audit will tell."
            )
        calls = ""
        if execution.exchanges:
            path = files.write(folder / calls_file("full"), write_exchanges(execution.exchanges))
            calls = store.evidence.keep(path.read_bytes())
        return Meeting(seed=seed, trials=trials, retests=found, notebook=store.relative(notebook), calls=calls)

    def _ask_about_the_same_values(self, rival: Rival) -> None:
        if rival.kind in ("tuned", "budget", "ablation"):
            text = (
                f"{rival.name} was written without the claimed idea, and gives the treatment's very values in every "
                "trial. Does it have that idea after all? If not, the idea does nothing."
            )
            self._run.questions.append(Query(text=text, author=rival.author))

    def _execute(self, rival: Rival, run: RivalRun, stage: StageName, doing: str) -> Execution:
        """Raises NotCounted unless it has results. What went wrong on sealed rows is never shown to a model."""
        self._say(doing)

        def on_trials(done: int, total: int) -> None:
            self._workspace.progress.tick(f"{run.id}: {doing}, trial {done} of {total}", done, total)

        seconds = self._workspace.settings.limits.seconds(stage)
        execution = self._executor.execute(run, stage, seconds, self._data, on_trials)
        if execution.ending == "crashed":  # which is no fault of the rival's, so it goes on waiting
            raise AscientistError(f"{execution.problem} Run `ascientist resume` to finish the challenge.")
        rival.seconds += execution.seconds
        self._seconds += execution.seconds
        if execution.results is None:
            raise NotCounted(str(execution.problem).replace(" in experiment.py", ""), execution.detail, failed=True)
        return execution

    def _say(self, doing: str) -> None:
        self._workspace.progress.step(f"{self._run.id}: {doing}")

    @cached_property
    def _agent(self) -> Agent:
        workspace = self._workspace
        return workspace.agent(workspace.settings.models.reviewing_role(), self._run.id)

    @cached_property
    def _brief(self) -> dict[str, Any]:
        results = evidence_of(self._workspace.store, self._run).results
        return challenger.briefing(self._run, results, self._workspace.resources(self._executor.sandbox.machine()))

    @cached_property
    def _executor(self) -> Executor:
        run, workspace = self._run, self._workspace
        if run.plan.uses_model:
            workspace.connect_trials()
        packages = [*run.plan.packages, *run.added_packages]
        executor = Executor(workspace, run.codeblocks, packages, workspace.live(run.id))
        executor.stays_warm = True
        return executor

    @cached_property
    def _data(self) -> Sequence[MountedData]:
        """The data sets that the finding used, and no others: a rival may know no more than the treatment did."""
        folder = self._workspace.folder
        current = {item.name: item for item in datasets(folder)}
        for item in self._run.data:
            if item.name not in current or current[item.name].digest != item.digest:
                raise InputError(
                    f'The data set "{item.name}" was changed or removed after {self._run.id} used it. Restore it, or '
                    f"run {self._run.experiment} again."
                )
        return shown(folder, self._run.data)

    @cached_property
    def _pilot_rows(self) -> bytes:
        """Of a study from before evidence was kept, they may be lost."""
        name = trials_file("pilot")
        pilots = [result for result in self._run.results if result.stage == "pilot" and name in result.evidence]
        return self._workspace.store.evidence.read(pilots[-1].evidence[name]) if pilots else b""
