"""The meta-analysis of an experiment's runs."""

from collections.abc import Sequence

from ascientist.errors import InputError
from ascientist.evidence.meta import synthesise
from ascientist.evidence.tries import changes
from ascientist.records.findings.meta import Meta
from ascientist.records.runs.run import Run
from ascientist.reports.formats import meta_report
from ascientist.store import files
from ascientist.store.folder import Store
from ascientist.workflow.context.run_status import runs_of


def meta_analysis(store: Store, id: str) -> Meta:
    """Pools all ended runs of one version: the given run's, or the experiment's latest."""
    named = runs_of(store, id)
    if not named:
        raise InputError(f"{id} has not been run. Start it with `ascientist run {id} --repeats 5`.")
    every = named if store.runs.number(id) is None else runs_of(store, named[-1].experiment)
    runs = [run for run in every if not changes(run, named[-1])]
    ended = [run for run in runs if run.status != "running"]
    if not ended:
        raise InputError(f"{named[-1].id} is still running. `ascientist status` shows how far it is.")
    return write_meta(store, ended, every)


def write_meta(store: Store, runs: Sequence[Run], every: Sequence[Run] = ()) -> Meta:
    """Pools the runs of the last one's version, since a revision may have changed what another claims.

    `every` is all of the experiment's runs, where they have been read already.
    """
    runs = [run for run in runs if not changes(run, runs[-1])]
    meta = synthesise(runs)
    folder = store.experiment_folder(runs[0].experiment)
    others = len(every or runs_of(store, runs[0].experiment)) - len(runs)
    for name, text in meta_report(meta, runs, others).items():
        files.write(folder / name, text)
    meta.report = store.relative(folder / "meta.html")
    return meta
