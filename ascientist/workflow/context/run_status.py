"""Finding runs, as they stand now."""

from ascientist.errors import InputError
from ascientist.records.run import Run
from ascientist.store.folder import Store


def all_runs(store: Store) -> list[Run]:
    return [as_it_stands(store, run) for run in store.runs.all()]


def runs_of(store: Store, id: str) -> list[Run]:
    """The run with this id, or every run of the experiment with this id, oldest first."""
    if store.runs.number(id) is not None:
        return [as_it_stands(store, store.runs.get(id))]
    if store.ideas.number(id) is not None:
        raise InputError(f'"{id}" is an idea. Make an experiment of it first, with `ascientist plan {id}`.')
    experiment = store.experiments.get(id)
    return [run for run in all_runs(store) if run.experiment == experiment.id]


def as_it_stands(store: Store, run: Run) -> Run:
    if run.status == "running" and not store.is_worked_on(run.id):
        run = store.runs.get(run.id)  # it may have ended since it was read
        if run.status == "running":
            run.status, run.activity, run.reason = "interrupted", "", "The process that ran it ended."
            run.trials_done = None
    return run
