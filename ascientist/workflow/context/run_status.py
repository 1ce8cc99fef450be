"""Finding runs, as they stand now."""

from ascientist.errors import InputError
from ascientist.records.runs.run import Run
from ascientist.store.folder import Store
from ascientist.store.searches import SearchFiles, is_search


def all_runs(store: Store) -> list[Run]:
    return [as_it_stands(store, run) for run in store.runs.all()]


def runs_of(store: Store, id: str) -> list[Run]:
    """The run with this id, or every run of the experiment with this id, oldest first."""
    if store.runs.number(id) is not None:
        return [as_it_stands(store, store.runs.get(id))]
    if store.ideas.number(id) is not None:
        raise InputError(f'"{id}" is an idea. Make an experiment of it first, with `ascientist plan {id}`.')
    if is_search(id):
        search = SearchFiles(store).get(id)
        if search.run:
            raise InputError(f'"{id}" is a search. Name its final run instead: {search.run}.')
        raise InputError(f'"{id}" is a search, and has no final run. `ascientist report {search.id}` says how it went.')
    return [as_it_stands(store, run) for run in store.runs.of_experiment(store.experiments.get(id).id)]


def latest_run(store: Store, id: str) -> Run:
    """The run with this id, or the latest of the experiment with this id."""
    if not (runs := runs_of(store, id)):
        raise InputError(f"{id} has not been run. Start it with `ascientist run {id}`.")
    return runs[-1]


def as_it_stands(store: Store, run: Run) -> Run:
    if run.status == "running" and not store.is_worked_on(run.id):
        run = store.runs.get(run.id)  # it may have ended since it was read
        if run.status == "running":
            run.status = "interrupted"
            run.reason = "The process that ran it ended before it was done."
            run.activity = ""
            run.trials_done = None
    return run
