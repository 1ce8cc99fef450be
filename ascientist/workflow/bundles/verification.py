"""Running a bundle's notebook again in a sandbox, and saying what reproduced.

Nothing is signed, so a forger can make a bundle that agrees with itself. Explorations are not rerun. What the record
says of tries in tuning, rivals that do not count, costs, times and opinions is its author's word.
"""

import secrets
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ascientist.bundles import comparing
from ascientist.errors import InputError
from ascientist.evidence.finding import conclude, seen_by
from ascientist.evidence.retests import retests
from ascientist.evidence.rules import conclude_by
from ascientist.experiments.challenging import rival_code, rival_runs, vetting
from ascientist.experiments.notebooks.execution import Execution
from ascientist.lab.protocol import DATA_FOLDER, calls_file
from ascientist.models.gateway import Live, Playback, ReplySource, read_exchanges
from ascientist.records.findings.bundle import CheckedClaim, Verification
from ascientist.records.plans.plan import STAGE_WORDS
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs.answer import answer, question
from ascientist.records.runs.challenge import Rival
from ascientist.records.runs.finding import Finding, Flag, Results
from ascientist.records.runs.provenance import Provenance
from ascientist.records.runs.run import Run
from ascientist.records.runs.stage_result import CURRENT_RULES
from ascientist.records.runs.summary import rival_sentences
from ascientist.records.settings import Settings
from ascientist.sandbox.base import MountedData
from ascientist.sandbox.environments import packages
from ascientist.store.datasets import digest_of, open_to_all
from ascientist.store.folder import create_study
from ascientist.text import one_line
from ascientist.workflow.bundles import export, notebook_checks
from ascientist.workflow.bundles.inspection import inspect
from ascientist.workflow.bundles.reading import Bundle, open_bundle
from ascientist.workflow.bundles.true_report import write_true_report
from ascientist.workflow.context import datasets
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.runs.curves import can_have_curves, curves_of
from ascientist.workflow.runs.executor import Executor

MOST_SENTENCES = 40


def verify(path: Path, settings: Settings, fresh_seeds: bool, given: Sequence[str], quiet: bool) -> Verification:
    """The settings are the reviewer's: nothing in a bundle chooses the sandbox, its limits or a model."""
    with tempfile.TemporaryDirectory(prefix="ascientist-", ignore_cleanup_errors=True) as scratch:
        bundle = open_bundle(path, Path(scratch, "bundle"))
        create_study(Path(scratch, "study"))  # for the data that is given, and the log of new model calls
        workspace = Workspace(Path(scratch, "study"), quiet)
        workspace.settings = settings.model_copy(deep=True)
        workspace.settings.sandbox.packages = []
        workspace.runs_a_bundle = True
        return _Rerun(bundle, workspace, fresh_seeds).verification(path, given)


class _Rerun:
    def __init__(self, bundle: Bundle, workspace: Workspace, fresh_seeds: bool) -> None:
        self._bundle = bundle
        self._workspace = workspace
        self._fresh = fresh_seeds
        self._run = bundle.run.model_copy()
        if fresh_seeds:
            self._run.seed = 10**6 + secrets.randbelow(10**9)
            self._run.full_seed = None if bundle.run.full_seed is None else self._run.seed
        self._timed = not all(metric.repeatable for metric in self._run.plan.metrics.values())
        self._checklist = inspect(bundle)
        self._rivals_today: list[Rival] = []  # those that today's rules give another outcome

    def verification(self, path: Path, given: Sequence[str]) -> Verification:
        run, checklist = self._run, self._checklist
        source = self._source(calls_file(run.stage))
        data = self._data(given)
        executor = self._executor(source)
        execution = self._execute(executor, run, data, f"the {STAGE_WORDS[run.stage]}")
        judged = rerun = None
        if execution.results:
            judged = conclude_by(self._bundle.result.rules, run.plan, execution.results)
            self._compare(execution, judged)
            rerun = self._with_result(judged, data)
        else:
            checklist.differs(f"The notebook did not run to its end: {execution.problem}")
            if execution.failure and execution.failure.settings_can_mend:
                checklist.notes.append("To change a setting, give --study a folder with a study.toml.")
        claims = list(self._claims(judged))
        self._note_versions(executor, execution)
        finding = rerun.finding if rerun else Finding()
        standing = finding.standing(run.stage) if judged else "none, as the notebook did not run to its end"
        today = self._by_todays_rules(execution.results)
        report = self._write_true_report(path, execution.results, rerun)
        differences = _shortened(checklist.differences, "differences")
        blocked_today = bool(today and today.blocked)
        return Verification(
            reproduced=not differences,
            differences=differences,
            notes=_shortened(checklist.unchecked_notes() + checklist.notes, "notes"),
            unchecked=list(checklist.unchecked),
            report=str(report) if report else None,
            title=one_line(run.plan.title),
            question=question(run.plan),
            answer="" if differences else answer(run.plan, finding, run.stage),
            claims=claims,
            verdict=finding.verdict,
            confirmed=finding.confirmed and not blocked_today,
            standing=standing,
            checks=finding.checks,
            rivals=[" ".join(rival_sentences(rerun, rival)) for rival in rerun.rivals] if rerun else [],
            established=finding.established and not (differences or blocked_today),
            rules=self._bundle.result.rules,
            by_todays_rules=today.standing(run.stage) if today and today.standing(run.stage) != standing else None,
            flags=finding.flags,
            seed=run.draw(run.stage).seed,
            fresh_seeds=self._fresh,
            sandbox=executor.sandbox.describe(),
            cost_usd=self._workspace.store.calls.usage().cost_usd,
        )

    def _execute(self, executor: Executor, run: Run, data: Sequence[MountedData], what: str) -> Execution:
        progress, stage = self._workspace.progress, self._run.stage
        doing = f"Running {what} {'on fresh seeds' if self._fresh else 'again'}"
        progress.step(doing)

        def on_trials(done: int, total: int) -> None:
            progress.tick(f"{doing}, trial {done} of {total}", done, total)

        seconds = self._workspace.settings.limits.seconds(stage)
        return executor.execute(run, stage, seconds, data, on_trials)

    def _with_result(self, judged: Finding, data: Sequence[MountedData]) -> Run:
        """The bundle's run with the rerun's result, with each rival's meeting held again, and its curves anew."""
        run = self._bundle.run
        keys = ("verdict", "claims", "flags", "checks", "trivial", "simulated")
        result = self._bundle.result.model_copy(update={key: getattr(judged, key) for key in keys})
        rivals = [self._met_again(place, rival, data) for place, rival in enumerate(run.rivals)]
        has_curves = (run.curves or run.plan.design.explored) and can_have_curves(run)
        curves = curves_of(run, data) if has_curves else []
        self._checklist.differences += comparing.curves(run.curves, curves)
        return run.model_copy(update={"results": [result], "rivals": rivals, "curves": curves})

    def _met_again(self, place: int, rival: Rival, data: Sequence[MountedData]) -> Rival:
        run, stored, checklist = self._bundle.run, rival.meeting, self._checklist
        if stored is None or rival.problem:
            return rival
        if problem := rival_code.fault_of(run, rival) or vetting.problem_in_its_code(run, rival):
            checklist.differs(f"The rival {rival.name} is counted, and should not be. {problem}")
            return rival.model_copy(update={"problem": problem})
        meeting = rival_runs.meeting(
            run, rival, self._run.seed + place + 1 if self._fresh else stored.seed, stored.trials
        )
        executor = self._executor(self._source(export.rival_calls_file(place)))
        execution = self._execute(executor, meeting, data, f"the rival {rival.name}")
        if execution.results is None:
            checklist.differs(f"The rival {rival.name} did not run to its end: {execution.problem}")
            return rival.model_copy(update={"problem": execution.problem})

        def judged(results: Results) -> Rival:
            found = retests(meeting.plan, results, rival_runs.claims_at_stake(run, rival))
            return rival.model_copy(update={"meeting": stored.model_copy(update={"retests": found})})

        again = judged(execution.results)
        checklist.differences += comparing.rival(rival, again, numbers=not (self._fresh or self._timed))
        if self._bundle.result.rules < CURRENT_RULES:
            today = judged(seen_by(CURRENT_RULES, execution.results))
            if today.outcome != again.outcome:
                self._rivals_today.append(today)
                checklist.notes.append(self._by_today(today))
        return again

    def _by_today(self, rival: Rival) -> str:
        return f"By today's rules: {' '.join(rival_sentences(self._bundle.run, rival))}"

    def _by_todays_rules(self, results: Results | None) -> Finding | None:
        """Where earlier rules judged the run. What today's audit finds in the rerun is noted."""
        run, result = self._run, self._bundle.result
        if results is None or result.rules == CURRENT_RULES:
            return None
        today = conclude(run.plan, results)
        raised = {(flag.check, flag.severity) for flag in result.flags}
        for flag in today.flags:
            if (flag.check, flag.severity) not in raised:
                self._checklist.notes.append(f"Today's audit ({flag.severity}): {flag.message}")
        falls = [fall for rival in self._rivals_today if (fall := rival.flag())]
        return today.with_flags(run.remarked_flags() + falls, run.stage)

    def _write_true_report(self, path: Path, results: Results | None, rerun: Run | None) -> Path | None:
        """Only a rerun can vouch for a report. One on fresh seeds has other rows, and says that it does."""
        checklist = self._checklist
        if results is None or rerun is None or not (checklist.unchecked or checklist.differences):
            return None
        alerts = [self._by_today(rival) for rival in self._rivals_today]
        if differences := _shortened(checklist.differences, "differences"):
            alerts.insert(0, f"The bundle did not reproduce, so this rerun establishes nothing. {differences[0]}")
        origin = "its rerun on fresh seeds" if self._fresh else "its rerun"
        try:
            return write_true_report(self._bundle, path, rerun, results, origin, alerts)
        except (ValueError, LookupError, TypeError):  # a stranger's record can break a report
            checklist.differs(f"No report can be made from {export.RECORD_FILE}.")
            return None

    def _source(self, name: str) -> ReplySource:
        run, workspace = self._run, self._workspace
        if self._fresh and run.models:
            if not workspace.settings.models.for_trials():
                raise InputError(
                    "Fresh seeds make new model calls, which no recording has. Set ASCIENTIST_MODEL and its key; "
                    f"the run used {one_line(', '.join(run.models))[:200]}."
                )
            workspace.connect_trials()
            workspace.progress.notice(f"The new model calls may cost up to ${workspace.settings.limits.run_usd:g}.")
            return Live(workspace.settings, workspace.store.calls, "verify", workspace.connect)
        try:
            return Playback(read_exchanges(name, self._bundle.read(name)))
        except InputError as error:
            self._checklist.differs(str(error))
            return Playback([])

    def _data(self, given: Sequence[str]) -> list[MountedData]:
        """Each data set that the run used: the bundle's copy, or the one that is given."""
        workspace, found = self._workspace, []
        supplied = {}
        for number, source in enumerate(given):
            added = datasets.add_data(
                workspace.folder, workspace.progress.notice, lambda: None, source, f"given-{number}"
            )
            supplied[added.digest] = workspace.folder / DATA_FOLDER / added.entry
        for item in self._run.data:
            entry = self._bundle.folder / DATA_FOLDER / item.entry
            if not entry.exists():
                if item.digest not in supplied:
                    raise InputError(_lacking(item, bool(given)))
                entry.parent.mkdir(exist_ok=True)
                supplied.pop(item.digest).rename(entry)
            digest = digest_of(entry)
            if digest != item.digest:
                self._checklist.differs(f"{DATA_FOLDER}/{item.entry} is not the data that the run used.")
            open_to_all(entry)
            found.append(MountedData(item.name, entry, digest, item.model_dump_json()))
        return list({item.path: item for item in found}.values())

    def _executor(self, source: ReplySource) -> Executor:
        """With the recorded versions, where this machine can have them."""
        run, recorded = self._run, export.environment(self._run)
        named = [*run.plan.packages, *run.packages]
        exact = packages.pins({name: recorded[name] for name in packages.offered(named) if name in recorded})
        self._workspace.prepare_sandbox()  # a failure to build the standard environment is no matter of versions
        try:
            return Executor(self._workspace, run.codeblocks, [*named, *exact], source, recorded)
        except packages.Unfetched:
            return Executor(self._workspace, run.codeblocks, named, source)

    def _compare(self, execution: Execution, finding: Finding) -> None:
        run, bundle = self._run, self._bundle
        notebook = f"{run.stage}.ipynb"
        for flag, sentence in comparing.flags(bundle.result.flags, finding.flags):
            if flag.severity == "block":
                self._checklist.differs(sentence)
            else:
                self._checklist.notes.append(sentence)
        if execution.results and execution.results.closing.held != getattr(run.attempts[-1].closing, "held", []):
            self._checklist.differs("The rerun split the data into other open and sealed rows than are reported.")
        if self._fresh and run.plan.design.owned:
            self._checklist.notes.append("The seeds are fresh, and the data are those that the run had.")
        if self._fresh:
            self._checklist.skip(notebook, "its outputs are of other seeds than the rerun's")
            if (models := sorted({exchange.model for exchange in execution.exchanges})) != run.models:
                self._checklist.notes.append(
                    f"The rerun called {', '.join(models)}, and the run {', '.join(run.models)}."
                )
            return
        if _audit_of(bundle.result.flags) != _audit_of(finding.flags):  # the probes' observations are the author's word
            for name in (export.RECORD_FILE, "report.html", "report.md", notebook):
                self._checklist.skip(name, "its flags are not those that the rerun's audit raises")
        for name, content in execution.files.items():
            stored = bundle.read(name)
            self._checklist.differences += comparing.results(name, stored, content, run.plan, bundle.result.rules)
        for condition in run.plan.conditions:
            reported, used = (usage.get(condition) for usage in (run.model_usage, execution.usage))
            if (reported and (reported.calls, str(reported))) != (used and (used.calls, str(used))):
                self._checklist.differs(f"The model calls of {condition} are reported as {reported}, and are {used}.")
            elif reported and used and reported.adjusted != used.adjusted:
                self._checklist.differs(f"The changes to the model calls of {condition} are not those reported.")
        self._checklist.notes += Provenance(model_usage=execution.usage).call_remarks()
        if self._timed:
            self._checklist.notes.append("A metric that the plan marks as not repeatable was not compared row by row.")
            self._checklist.skip(notebook, "its outputs hold values that no rerun repeats")
        else:
            notebook_checks.check_outputs(bundle, execution.notebook, self._checklist)

    def _claims(self, finding: Finding | None) -> Iterator[CheckedClaim]:
        run = self._run
        other_flags = comparing.flags(run.flags, finding.flags) if finding else []
        blocks = [flag for flag, _ in other_flags if flag.severity == "block"]
        for index, claim in enumerate(run.plan.claims):
            reported = run.claims[index] if index < len(run.claims) else None
            rerun = finding.claims[index] if finding else None
            how = reported and rerun and comparing.claim(reported, rerun, numbers=not (self._fresh or self._timed))
            if how:
                self._checklist.differs(f"Claim {index + 1}, {'anew' if self._fresh else 'in the rerun'}: {how}.")
            reproduced = bool(reported and rerun and not how and not blocks)
            yield CheckedClaim(statement=claim.statement(), reproduced=reproduced, reported=reported, rerun=rerun)

    def _note_versions(self, executor: Executor, execution: Execution) -> None:
        def python(closing: object) -> dict[str, str]:
            return {name: version for name, version in getattr(closing, "versions", {}).items() if name == "Python"}

        then = python(self._run.attempts[-1].closing) | export.environment(self._run)
        now = python(execution.results and execution.results.closing) | executor.sandbox.versions()
        if other := comparing.versions(then, now):
            self._checklist.notes.append(f"The rerun had other versions: {'; '.join(other)}.")


def _lacking(item: Dataset, was_given: bool) -> str:
    lack = f'The bundle has only the hash of the data set "{item.entry}", from {one_line(item.source)[:200]}'
    if not was_given:
        return f"{lack}. Give it with --data PATH."
    return (
        f"{lack}, and what was given has another. It must be the author's very file, of {item.bytes:,} bytes. "
        "Saving it again, even with other line endings, changes the hash."
    )


def _audit_of(flags: list[Flag]) -> set[tuple[str, str, str]]:
    return {(flag.check, flag.severity, flag.message) for flag in flags}


def _shortened(sentences: list[str], noun: str) -> list[str]:
    lines = [one_line(sentence)[:600] for sentence in dict.fromkeys(sentences)]
    if len(lines) > MOST_SENTENCES:
        lines[MOST_SENTENCES:] = [f"There are {len(lines) - MOST_SENTENCES:,} more {noun}."]
    return lines
