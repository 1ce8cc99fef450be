"""Finds the table that is to be explored, and divides its rows."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ascientist.errors import InputError, Sealed, TooSmallToSeal, suggest
from ascientist.experiments.explorer import clustering
from ascientist.experiments.explorer.clustering import FEWEST_CLUSTERS, Clustering
from ascientist.experiments.notebooks.owned_data import table_named
from ascientist.lab.designs.derived import BadFormula, with_derived
from ascientist.lab.designs.holder import Misfit
from ascientist.lab.designs.observations import Division, divide
from ascientist.lab.designs.splitting import MIXING, shuffled
from ascientist.lab.kinds.rows import as_numbers
from ascientist.records.exploring.exploration import TableExploration
from ascientist.records.plans.design import Design
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs.draw import DataUse
from ascientist.store.datasets import digest_of
from ascientist.store.explorations import ExplorationFiles
from ascientist.store.folder import Store
from ascientist.text import count
from ascientist.workflow.context.bundled_data import bundled_name
from ascientist.workflow.context.datasets import add_data, datasets, shown
from ascientist.workflow.context.people import acting_agent
from ascientist.workflow.context.workspace import Workspace
from ascientist.workflow.discovery.exploring import copies
from ascientist.workflow.discovery.exploring.request import Request
from ascientist.workflow.runs.sealed_rows import SealedRows

SEALED = 0.3
FEWEST_ROWS = 100
MOST_COLUMNS = 1000
MOST_CELLS_SHOWN = 4_000_000


@dataclass
class Table:
    name: str  # as a design names it
    dataset: Dataset
    rows: pd.DataFrame  # which are shared, so nobody may change them

    def explorations(self, workspace: Workspace) -> list[TableExploration]:
        """Those of the table as it is now, oldest first."""
        found = ExplorationFiles(workspace.store).all()
        return [each for each in found if (each.table, each.use.digest) == (self.name, self.dataset.digest)]

    def divided(self, design: Design) -> Division:
        try:
            return divide(with_derived(self.rows, design.derive), design.model_dump())
        except Misfit as misfit:
            raise InputError(f"--cluster: {misfit}") from misfit

    def open_rows(self, design: Design) -> pd.DataFrame:
        return self.rows[self.divided(design).open].reset_index(drop=True)


def name_in_the_study(workspace: Workspace, source: str) -> str:
    """Adds a file or a folder to the study, unless `source` names one of its data sets. Gives the table's name."""
    known = {item.name: item for item in datasets(workspace.folder)}
    name, _, file = source.partition("/")
    path = Path(source).expanduser()
    # The table of runs.csv is named "runs", and so is a folder of the study.
    if name in known and (not path.exists() or (path.is_dir() and known[name].entry != name)):
        dataset = known[name]
    elif known and not (path.exists() or bundled_name(source)):
        raise InputError(f'There is no file "{source}", and no data set of that name; {suggest(source, known)}')
    else:
        dataset, file = _added(workspace, source, known.values()), ""
    tables = [found for part in dataset.parts if (found := dataset.name_in_a_plan(part))]
    if file or len(tables) == 1:
        return f"{dataset.name}/{file}" if file else tables[0]
    if not tables:
        problem = next((part.problem for part in dataset.parts if part.problem), "")
        raise InputError(
            f"{dataset.entry} has no table. {problem or 'Give a CSV, Excel, Parquet, Stata or SPSS file.'}"
        )
    raise InputError(
        f"{dataset.entry} has several tables: {', '.join(tables)}. Name one, as in `ascientist explore "
        f"{shlex.quote(tables[0])}`, or join them into one file."
    )


def _added(workspace: Workspace, source: str, known: Iterable[Dataset]) -> Dataset:
    """A file that the study has, under any name, is not read again: its rows are sealed already."""
    path = Path(source).expanduser()
    digest = digest_of(path) if path.is_file() else ""
    if dataset := next((item for item in known if item.digest == digest and not item.carried), None):
        return dataset
    workspace.progress.step(f"Reading {path.name}")
    dataset = add_data(workspace.folder, workspace.progress.step, workspace.start_study, source, None)
    for remark in dataset.remarks():
        workspace.progress.notice(remark)
    return dataset


def read_table(workspace: Workspace, name: str) -> Table:
    found = datasets(workspace.folder)
    try:
        rows = table_named(name, shown(workspace.folder, found)).reset_index(drop=True)
    except Misfit as misfit:
        raise InputError(str(misfit)) from misfit
    if not 2 <= rows.shape[1] <= MOST_COLUMNS:
        raise InputError(
            f"{name} has {count(rows.shape[1], 'column')}, and exploring takes from 2 to {MOST_COLUMNS:,}. "
            "Check how `ascientist data list` reads it, or keep only the columns of interest."
        )
    return Table(name, next(item for item in found if item.name == name.partition("/")[0]), rows)


def new_exploration(workspace: Workspace, table: Table, request: Request) -> TableExploration:
    """Gives one that is not stored yet. What the researcher declared of the table earlier still holds."""
    earlier = table.explorations(workspace)
    if request.stated_first and (seen := [each.id for each in earlier if each.shows_rows]):
        raise InputError(
            f"Rows of {table.name} were shown in {seen[-1]}, so no hypothesis can now be stated first. Leave "
            "--stated-first out, and the sealed rows test it."
        )
    last = earlier[-1] if earlier else None
    is_blind = request.stated_first or bool(request.hypotheses and last and not last.shows_rows)
    cluster, derive, notices = _clustering(table, request.cluster, last)
    share = 0 if is_blind else SEALED
    design = Design(kind="observations", data=table.name, cluster=cluster, sealed=share, derive=derive, explored=True)
    if not is_blind:
        _check_the_size(table, design)
    division = table.divided(design)
    use = DataUse(
        data=table.dataset.name, file=table.name.partition("/")[2], digest=table.dataset.digest, split=division.split
    )
    open_rows, sealed_rows = int(division.open.sum()), int(division.sealed.sum())
    if not (is_blind or request.hypotheses) and (kept := rows_shown(table.rows.shape[1])) < open_rows:
        notices.append(
            f"The notebook has a random sample of {kept:,} of the open rows, since all would not fit a sandbox. The "
            "ideas are measured on all open rows, and tested on all sealed ones."
        )
    exploration = TableExploration(
        design=design,
        use=use,
        question=request.question,
        weights=_weights(table, request.weights or (last.weights if last else "")),
        randomised=[_column(table, name, "--randomised") for name in request.randomised] or _randomised(last),
        open_rows=open_rows,
        sealed_rows=sealed_rows,
        left_out=len(table.rows) - open_rows - sealed_rows,
        notices=notices,
        fingerprints=copies.fingerprints(table.rows, division.sealed),
    )
    exploration.notices += _on_earlier_work(workspace.store, exploration)
    return exploration


def _on_earlier_work(store: Store, exploration: TableExploration) -> list[str]:
    """Raises Sealed where a coding agent would be shown rows that the study has sealed."""
    originals = copies.originals(store, exploration)
    notices = [f"This is a copy of {each.table}, so the looks at that count here too." for each in originals[:1]]
    is_divided_anew = any(copies.seals_other_rows(each, exploration) for each in originals)
    if is_divided_anew or SealedRows(store).opened_by([exploration.use]):
        if acting_agent():
            raise Sealed(
                f"The study has sealed rows in {exploration.table}, and this would show some, since it divides the "
                "table in another way. Keep the earlier cluster, or ask the researcher to start the exploration."
            )
        notices.append(
            "Earlier work divided this table in another way, and so saw some of the rows that test these hypotheses. "
            "That counts as a look, but do not carry its hypotheses over."
        )
    return notices


def rows_shown(columns: int) -> int:
    return MOST_CELLS_SHOWN // columns


def sample_for_the_notebook(open_rows: pd.DataFrame) -> pd.DataFrame:
    return open_rows.iloc[sorted(shuffled(len(open_rows), MIXING)[: rows_shown(open_rows.shape[1])])]


def _clustering(table: Table, declared: str | None, last: TableExploration | None) -> Clustering:
    if declared and declared.lower() == "none" and declared not in table.rows.columns:
        return Clustering(None, {}, [])
    if not declared and last:
        return Clustering(last.design.cluster, last.design.derive, [])
    try:
        if declared:
            return clustering.declared(table.rows, _column(table, declared, "--cluster"))
        return clustering.found_in(table.rows)
    except BadFormula as fault:
        raise InputError(f"The times of {table.name} cannot be cut into periods: {fault}") from fault


def _check_the_size(table: Table, design: Design) -> None:
    cluster = design.cluster
    size = count(len(table.rows), "row") if len(table.rows) < FEWEST_ROWS else ""
    if cluster and (groups := with_derived(table.rows, design.derive)[cluster].nunique()) < FEWEST_CLUSTERS:
        size = f"{count(groups, 'group')} of {cluster}"
    if size:
        raise TooSmallToSeal(
            f"{table.name} is too small to seal: it has {size}, and that takes {FEWEST_ROWS} rows and, where they come "
            f"in groups, {FEWEST_CLUSTERS} groups. Hypotheses that are stated before anyone looks can be tested on "
            "all rows. Add --stated-first, and a model states them from your --question and the columns' names. Or "
            "give your own, with --stated-first --hypotheses FILE."
        )


def _column(table: Table, name: str, flag: str) -> str:
    if name not in table.rows.columns:
        raise InputError(f'{flag}: {table.name} has no column "{name}"; {suggest(name, table.rows.columns[:200])}')
    return name


def _weights(table: Table, name: str) -> str:
    if name:
        numbers = as_numbers(table.rows[_column(table, name, "--weights")])
        if numbers is None or (numbers < 0).any():
            raise InputError(f'--weights: "{name}" must hold numbers of 0 or more. Name the column of the weights.')
    return name


def _randomised(last: TableExploration | None) -> list[str]:
    return last.randomised if last else []
