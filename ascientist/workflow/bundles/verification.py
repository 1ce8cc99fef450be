"""Running a bundle's notebook again in a sandbox, and saying what reproduced."""

import json
import secrets
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from nbformat import NotebookNode

from ascientist.bundles import comparing
from ascientist.errors import InputError
from ascientist.evidence.finding import conclude
from ascientist.experiments.notebooks.execution import Execution
from ascientist.experiments.notebooks.rendering import OWN_PREFIX
from ascientist.lab.protocol import DATA_FOLDER, calls_file
from ascientist.models.gateway import Live, Playback, ReplySource, read_exchanges
from ascientist.records.bundle import CheckedClaim, Verification
from ascientist.records.finding import Finding
from ascientist.records.plan import STAGE_WORDS
from ascientist.records.provenance import Provenance
from ascientist.records.settings import Settings
from ascientist.sandbox.base import MountedData
from ascientist.sandbox.environments import packages
from ascientist.store.datasets import digest_of, open_to_all
from ascientist.store.folder import create_study
from ascientist.text import one_line
from ascientist.workflow.bundles import export
from ascientist.workflow.bundles.inspection import Bundle, cell_name, inspect, open_bundle
from ascientist.workflow.context import datasets
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.runs.executor import Executor

MOST_DIFFERENCES = 40


def verify(path: Path, settings: Settings, fresh_seeds: bool, given: Sequence[str], quiet: bool) -> Verification:
    """The settings are the reviewer's: nothing in a bundle chooses the sandbox, its limits or a model."""
    with tempfile.TemporaryDirectory(prefix="ascientist-", ignore_cleanup_errors=True) as scratch:
        bundle = open_bundle(path, Path(scratch, "bundle"))
        create_study(Path(scratch, "study"))  # for the data that is given, and the log of new model calls
        workspace = Workspace(Path(scratch, "study"), quiet)
        workspace.settings = settings.model_copy(deep=True)
        workspace.settings.sandbox.packages = []
        return _Rerun(bundle, workspace, fresh_seeds).verification(given)


class _Rerun:
    def __init__(self, bundle: Bundle, workspace: Workspace, fresh_seeds: bool) -> None:
        self._bundle, self._workspace, self._fresh = bundle, workspace, fresh_seeds
        self._run = bundle.run.model_copy(update={"seed": 10**6 + secrets.randbelow(10**9)} if fresh_seeds else {})
        self._timed = not all(metric.repeatable for metric in self._run.plan.metrics.values())
        self._differences, self._notes = inspect(bundle)

    def verification(self, given: Sequence[str]) -> Verification:
        run, workspace = self._run, self._workspace
        source, shown = self._source(), self._data(given)
        bench = self._bench(source)
        doing = f"Running the {STAGE_WORDS[run.stage]} {'on fresh seeds' if self._fresh else 'again'}"
        workspace.progress.step(doing)
        seconds = workspace.settings.limits.seconds(run.stage)
        execution = bench.execute(
            run,
            run.stage,
            seconds,
            shown,
            lambda done, total: workspace.progress.tick(f"{doing}, trial {done} of {total}"),
        )
        finding = conclude(run.plan, execution.results).with_opinions_of(run) if execution.results else None
        if finding is None:
            problem = str(execution.problem)
            self._differences.append(f"The notebook did not run to its end: {problem}")
            self._notes += ["To change a setting, give --study a folder with a study.toml."] * ("study.toml" in problem)
        else:
            self._compare(execution, finding)
        claims = list(self._claims(finding))
        self._note_versions(bench, execution)
        differences = [one_line(each)[:600] for each in dict.fromkeys(self._differences)]
        if len(differences) > MOST_DIFFERENCES:
            differences[MOST_DIFFERENCES:] = [f"There are {len(differences) - MOST_DIFFERENCES:,} more differences."]
        return Verification(
            reproduced=not differences,
            differences=differences,
            notes=[one_line(each)[:600] for each in self._notes[:MOST_DIFFERENCES]],
            title=one_line(run.plan.title),
            claims=claims,
            **(finding or Finding()).model_dump(include={"verdict", "confirmed", "flags"}),
            standing=finding.standing(run.stage) if finding else "none, as the notebook did not run to its end",
            seed=run.seed,
            fresh_seeds=self._fresh,
            sandbox=bench.sandbox.describe(),
            cost_usd=workspace.store.calls.usage().cost_usd,
        )

    def _source(self) -> ReplySource:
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
            return Playback(read_exchanges(name := calls_file(run.stage), self._bundle.read(name)))
        except InputError as error:
            self._differences.append(str(error))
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
                    raise InputError(
                        f'The bundle has only the hash of the data set "{item.entry}", from '
                        f"{one_line(item.source)[:200]}{', and what was given has another' if given else ''}. "
                        "Give it with --data PATH."
                    )
                entry.parent.mkdir(exist_ok=True)
                supplied.pop(item.digest).rename(entry)
            elif digest_of(entry) != item.digest:
                self._differences.append(f"{DATA_FOLDER}/{item.entry} is not the data that the run used.")
            open_to_all(entry)
            found.append(MountedData(item.name, entry, digest_of(entry)))
        return list({item.path: item for item in found}.values())

    def _bench(self, source: ReplySource) -> Executor:
        """With the recorded versions, where this machine can have them."""
        run, recorded = self._run, export.environment(self._run)
        named = [*run.plan.packages, *run.packages]
        exact = packages.pins({name: recorded[name] for name in packages.offered(named) if name in recorded})
        self._workspace.sandbox  # noqa: B018 (a failure to build the standard environment is no matter of versions)
        try:
            return Executor(self._workspace, run.codeblocks, [*named, *exact], source, recorded)
        except packages.Unfetched:
            return Executor(self._workspace, run.codeblocks, named, source)

    def _compare(self, execution: Execution, finding: Finding) -> None:
        run, bundle = self._run, self._bundle
        for flag, sentence in comparing.flags(run.flags, finding.flags):
            (self._differences if flag.severity == "block" else self._notes).append(sentence)
        if self._fresh:
            if (models := sorted({exchange.model for exchange in execution.exchanges})) != run.models:
                self._notes.append(f"The rerun called {', '.join(models)}, and the run {', '.join(run.models)}.")
            return
        for name, content in execution.files.items():
            self._differences += comparing.rows(name, bundle.read(name), content, run.plan)
        for condition in run.plan.conditions:
            reported, used = (usage.get(condition) for usage in (run.model_usage, execution.usage))
            if (reported and (reported.calls, str(reported))) != (used and (used.calls, str(used))):
                self._differences.append(f"The model calls of {condition} are reported as {reported}, and are {used}.")
            elif reported and used and reported.adjusted != used.adjusted:
                self._differences.append(f"The changes to the model calls of {condition} are not those reported.")
        self._notes += Provenance(model_usage=execution.usage).call_remarks()
        if self._timed:
            self._notes.append("A metric that the plan marks as not repeatable was not compared row by row.")
        elif bundle.notebook:
            stored, fresh = _printed(bundle.notebook), _printed(execution.notebook)
            for id, text in stored.items():
                where = f"{cell_name(run, id)}, its output"
                if found := comparing.text(where, text, fresh.get(id, ""), worded_alike=bundle.worded_alike):
                    # The experiment's own code is free to print the time.
                    (self._notes if id.startswith(OWN_PREFIX) or id == "trials" else self._differences).append(found)

    def _claims(self, finding: Finding | None) -> Iterator[CheckedClaim]:
        run = self._run
        blocks = finding and [flag for flag, _ in comparing.flags(run.flags, finding.flags) if flag.severity == "block"]
        for index, claim in enumerate(run.plan.claims):
            reported = run.claims[index] if index < len(run.claims) else None
            rerun = finding.claims[index] if finding else None
            how = reported and rerun and comparing.claim(reported, rerun, numbers=not (self._fresh or self._timed))
            if how:
                self._differences.append(f"Claim {index + 1}, {'anew' if self._fresh else 'in the rerun'}: {how}.")
            reproduced = bool(reported and rerun and not how and not blocks)
            yield CheckedClaim(statement=claim.statement(), reproduced=reproduced, reported=reported, rerun=rerun)

    def _note_versions(self, bench: Executor, execution: Execution) -> None:
        def python(closing: object) -> dict[str, str]:
            return {name: version for name, version in getattr(closing, "versions", {}).items() if name == "Python"}

        then = python(self._run.attempts[-1].closing) | export.environment(self._run)
        now = python(execution.results and execution.results.closing) | bench.sandbox.versions()
        if other := comparing.versions(then, now):
            self._notes.append(f"The rerun had other versions: {'; '.join(other)}.")


def _printed(notebook: NotebookNode) -> dict[str, str]:
    """What each cell printed, with the values of its figures."""

    def shown(output: NotebookNode) -> str:
        if output.output_type == "stream":
            return str(output.text) if output.name == "stdout" else ""
        figure = output.get("data", {}).get("application/vnd.plotly.v1+json")
        return f"{json.dumps(figure, sort_keys=True)}\n" if figure else ""

    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return {cell.get("id", ""): "".join(map(shown, cell.outputs)) for cell in cells}
