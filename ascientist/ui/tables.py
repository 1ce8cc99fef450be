"""The view of tables: add one, have its open rows explored, and test the chosen ideas once on the sealed rows."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from traitlets import Unicode, validate

from ascientist.errors import InputError, NeedsAgreement, TooSmallToSeal
from ascientist.lab.tables.formats import FORMATS, ending_of
from ascientist.records import display
from ascientist.records.exploring.display import digest_html
from ascientist.records.exploring.exploration import HYPOTHESES_FILE, TableDigest, TableExploration
from ascientist.records.plans.resources import DataPart, Dataset
from ascientist.records.work.operation import Operation
from ascientist.text import count, joined, typed
from ascientist.ui import pictures, table_files, table_page
from ascientist.ui.forms import amount
from ascientist.ui.uploads import DropTarget
from ascientist.ui.view import Page, action

_MOST_TABLES_OF_A_FOLDER = 100


class _Table(NamedTuple):
    dataset: Dataset
    part: DataPart  # with no reading, where the file could not be read


class TableExplorer(DropTarget):
    """Explores the open rows of a table in `study`, and tests the selected ideas on its sealed rows.

    The trait `current` is the name of the table in view.
    """

    _name = "tables"
    _watches: ClassVar = {"ideas", "runs", "operations", "settings"}

    current = Unicode(None, allow_none=True, help="The name of the table in view.").tag(sync=True)

    def __init__(self, *arguments: Any, **traits: Any) -> None:
        self._tables: dict[str, _Table] = {}
        self._explorations: list[TableExploration] = []
        self._stamps: object = None
        self._digests: dict[str, TableDigest] = {}
        self._awaited: str | None = None  # the job whose table is to be shown when it has been added
        self._is_behind = False
        super().__init__(*arguments, **traits)

    @validate("current")
    def _take_an_exploration_for_its_table(self, proposal: Any) -> str | None:
        name: str | None = proposal["value"]
        if name and name not in self._tables and name.startswith("exploration-"):
            return next((each.table for each in self.study._explorations() if each.id == name), name)
        return name

    def _follow(self, changed: set[str]) -> None:
        if not self._awake:
            return
        job = self._now.operations.get(self._awaited or "")
        has_ended = job is not None and not job.live
        if (stamps := self.study._table_stamps()) != self._stamps or has_ended:
            self._tables = _tables_of(self.study.data()) if (self.study.folder / "datasets").exists() else {}
            self._explorations = self.study._explorations()
            self._stamps, self._digests, self._is_behind = stamps, {}, True
        elif changed & {"ideas", "runs"}:
            self._digests = {}
        if job and has_ended:
            self._awaited = None
            added = job.result.get("name") if isinstance(job.result, dict) else None
            names = [name for name, each in self._tables.items() if each.dataset.name == added]
            self.current = names[0] if names else self.current
        if self.current not in self._tables:
            explored = [each.table for each in reversed(self._explorations) if each.table in self._tables]
            self.current = next(iter([*explored, *self._tables]), None)

    def _stale(self) -> bool:
        return self._is_behind

    def _latest(self, name: str) -> TableExploration | None:
        """Gives the last exploration of the table as it is now, which is the one that a test goes on with."""
        digest = self._tables[name].dataset.digest
        own = [each for each in self._explorations if (each.table, each.use.digest) == (name, digest)]
        return own[-1] if own else None

    def _digest(self, exploration: TableExploration) -> TableDigest:
        if exploration.id not in self._digests:
            self._digests[exploration.id] = self.study._table_digest(exploration.id)
        return self._digests[exploration.id]

    def _work_on(self, name: str) -> list[Operation]:
        operations = self._now.operations.values()
        return [job for job in operations if job.task == "explore" and job.call.arguments[:1] == [name]]

    def _make_page(self) -> Page:
        self._is_behind = False
        return {
            "rows": [self._row(name) for name in self._tables],
            "model": self._now.settings.models.of("ideator"),
            "adding": self._awaited is not None,
            "table": self._detail(self.current) if self.current in self._tables else None,
        }

    def _row(self, name: str) -> Page:
        part = self._tables[name].part
        badge = None
        if any(job.live for job in self._work_on(name)):
            badge = {"text": "at work", "tone": "busy"}
        elif not part.reading or part.reading.doubts:
            badge = {"text": "in doubt" if part.reading else "not read", "tone": "warn"}
        elif self._latest(name):
            badge = {"text": "explored", "tone": "plain"}
        size = [count(part.shape[0], "row"), count(part.shape[1], "column")] if part.reading else []
        return {"id": name, "size": size, "badge": badge}

    def _detail(self, name: str) -> Page:
        part = self._tables[name].part
        latest, work = self._latest(name), self._work_on(name)
        refused = work[-1] if work and not work[-1].cleared else None
        others = {each.use.model_dump_json(): each for each in self._explorations if each.table == name}
        return {
            **self._row(name),
            **table_files.remarks([part]),
            "problem": "" if part.reading else part.problem,
            "columns": list(part.columns),
            "has_more_columns": bool(part.reading) and part.shape[1] > len(part.columns),
            "busy": any(job.live for job in work),
            "stopped": next((job.id for job in reversed(work) if job.waits), None),
            "too_few_rows": bool(part.reading) and part.shape[0] < self.study._fewest_rows_to_seal(),
            "too_small": _first_sentence(refused) if refused and refused.error == TooSmallToSeal.code else None,
            "needs_agreement": bool(refused and refused.error == NeedsAgreement.code),
            "exploration": self._exploration(latest) if latest else None,
            "earlier": [
                {"id": each.id, "division": each.division(), "report": self._file(each, "digest.html")}
                for each in others.values()
                if not latest or each.use != latest.use
            ],
        }

    def _exploration(self, latest: TableExploration) -> Page:
        digest = self._digest(latest)
        alike = [each for each in self._explorations if each.use == latest.use]
        by_hand = [path for each in alike if (path := self._file(each, HYPOTHESES_FILE))]
        with_notebook = next((each for each in alike if f"/{each.id}/" in (digest.notebook or "")), latest)
        return {
            **table_page.page(digest, self._now),
            **latest.model_dump(include={"id", "weights", "randomised"}),
            "cluster": latest.design.cluster,
            "is_sealed": latest.shows_rows,
            "notebook": digest.notebook,
            "notebook_by": with_notebook.explorer,
            "hypotheses": by_hand[-1] if by_hand else None,
            "report": self._file(latest, "digest.html"),
            "untested": {idea: why for each in alike for idea, why in each.untested.items()},
        }

    def _file(self, exploration: TableExploration, name: str) -> str | None:
        path = f"explorations/{exploration.id}/{name}"
        return path if (self.study.folder / path).exists() else None

    def _static(self) -> str:
        digests = [digest_html(self._digest(latest)) for name in self._tables if (latest := self._latest(name))]
        return "<hr>".join(digests) or display.page("Tables", {}, "No table has been explored yet.")

    def _take(self, paths: Sequence[Path]) -> None:
        """Adds the files as data, and turns to the last of them."""
        for path in paths:
            self._awaited = self._add_data(path)
        self._is_behind = True

    def _add_data(self, path: Path, **options: str) -> str:
        if self._within:  # whose own line shows the job
            return self.study.submit("add_data", path, **options).id
        return self._submit("add_data", path, **options)

    def _start(self, name: str, **options: Any) -> None:
        self._table(name)
        if any(job.live for job in self._work_on(name)):
            raise InputError(f"Work on {name} is under way. Wait for it, or stop it.")
        self._submit("explore", name, **options)

    def _table(self, name: str) -> _Table:
        if name not in self._tables:
            raise InputError(f"The study no longer has the table {name}. Drop its file here again.")
        return self._tables[name]

    def _as_file(self, name: str, text: str) -> Path:
        """The same text gets the same path, so that asking again resumes the work."""
        content = text.encode(errors="replace")
        path = self._dropped(hashlib.sha256(content).hexdigest()[:16], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    @action
    def _add_dropped(self, batch: str) -> None:
        """A text file counts as a table only where nothing else does, since it may be the table's codebook."""
        dropped = sorted(self._dropped(batch).iterdir())
        tables = list(filter(table_files.is_a_table, dropped)) or list(filter(table_files.may_be_a_table, dropped))
        self._take(tables)
        if others := [path.name for path in dropped if path not in tables]:
            raise InputError(
                f"Left out {joined(others[:5])}. A table is a CSV, Excel, Parquet, Stata or SPSS file. Drop a codebook "
                "on the form's Codebook field, and papers under Papers."
            )

    @action
    def _settle_decimal(self, name: str, mark: str) -> None:
        entry = self.study.folder / "datasets" / self._table(name).dataset.entry
        self._add_data(entry, decimal=mark)

    @action
    def _explore(self, name: str, form: dict[str, str], agreed_to: str | None, stated_first: bool = False) -> None:
        """`agreed_to` is the model that the page named when its user agreed."""
        self._need_model("ideator")
        model = self._now.settings.models.of("ideator")
        if agreed_to != model:
            raise InputError(f"Nothing was sent. First tick the box that lets {model} see this table.")
        options = _declared(form) | {"budget_usd": amount(form.get("budget", ""), "budget")}
        if codebook := form.get("codebook", "").strip():
            options["codebook"] = self._as_file("codebook.txt", codebook)
        self._start(name, **options, stated_first=stated_first, ideas_only=True, agreed=True)

    @action
    def _explore_by_hand(self, name: str, form: dict[str, str]) -> None:
        self._start(name, **_declared(form), by_hand=True)

    @action
    def _state_first(self, name: str, form: dict[str, str], hypotheses: str) -> None:
        if not hypotheses.strip():
            raise InputError("Write at least one hypothesis first.")
        path = self._as_file(HYPOTHESES_FILE, hypotheses)
        self._start(name, **_declared(form), hypotheses=path, stated_first=True, ideas_only=True)

    @action
    def _read_hypotheses(self, name: str) -> None:
        self._table(name)
        latest = self._latest(name)
        if not (latest and (path := self._exploration(latest)["hypotheses"])):
            raise InputError(f'{name} has no {HYPOTHESES_FILE}. "Explore it myself" writes one.')
        self._start(name, hypotheses=self.study.folder / path, ideas_only=True)

    @action
    def _resume(self, id: str) -> None:
        self._submit("resume", id)

    @action
    def _select(self, ids: list[str], on: bool) -> None:
        self.study.select(*ids, selected=on)

    @action
    def _test(self, name: str, ids: list[str]) -> None:
        """`ids` are the ideas that the button counted. The look cannot be undone, so it takes those or none."""
        with self._feed.lock:
            self._feed.refresh()
            self._table(name)
            latest = self._latest(name)
            if not (latest and ids and set(ids) == set(table_page.selected(self._digest(latest), self._now))):
                raise InputError("The selection has changed, so nothing was tested. Check it, and press again.")
            self._start(name, selected=True)

    @action
    def _figures(self, idea: str, run: str | None = None) -> list[Page]:
        """They are large, and a finding's are read from its rows, so they are sent only when they come into view."""
        if run is None:
            return list(filter(None, [pictures.plot_of(self.study, self._now.ideas[idea])]))
        tested = self._now.runs[run]
        drawings = [*self.study._drawn_rows(tested), *self.study._drawn_curves(tested)]
        return [pictures.picture(drawing.svg, drawing.about) for drawing in drawings]


def _tables_of(datasets: Sequence[Dataset]) -> dict[str, _Table]:
    """A file that looks like a table and could not be read is listed too, so that its problem is seen."""
    tables: dict[str, _Table] = {}
    for dataset in (each for each in datasets if not each.carried):
        named = [(name, part) for part in dataset.parts if (name := dataset.name_in_a_plan(part))]
        if not named and ending_of(Path(dataset.entry)) in FORMATS:
            named = [(dataset.name, part) for part in dataset.parts[:1] if part.problem]
        tables |= {name: _Table(dataset, part) for name, part in named[:_MOST_TABLES_OF_A_FOLDER]}
    return tables


def _declared(form: dict[str, str]) -> dict[str, Any]:
    question, randomised = form.get("question", ""), form.get("randomised")
    return {
        "question": question.strip() and typed(question, "question"),
        "cluster": form.get("cluster") or None,
        "weights": form.get("weights") or None,
        "randomised": [randomised] if randomised else None,
    }


def _first_sentence(job: Operation) -> str:
    """The rest of the error names the command's options."""
    return (job.reason or "").partition(" Hypotheses that are stated")[0]
