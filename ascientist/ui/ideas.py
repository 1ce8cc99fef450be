"""The view of ideas: browse, triage, comment, revise, and ask for more."""

from typing import Any, ClassVar

from traitlets import Enum, List, Unicode, observe, validate

from ascientist.errors import InputError
from ascientist.records import display
from ascientist.records.ideas.idea import Idea
from ascientist.study import StudyCore
from ascientist.ui import idea_page, pictures
from ascientist.ui.idea_list import FILTERS, ORDERS, Search, is_open
from ascientist.ui.idea_marks import Marks, State
from ascientist.ui.papers import described
from ascientist.ui.uploads import DropTarget
from ascientist.ui.view import Page, action

_FIRST_ROWS = 40
_MAX_ROWS = 200
_MOST_PLANNED_AT_ONCE = 10  # each plan is a process, and costs money
_ON_ONE_IDEA = {"revise_idea": "ideator", "simplify_idea": "ideator", "develop_idea": "ideator", "plan": "planner"}


class IdeaBrowser(DropTarget):
    """Lists the ideas of `study`, to be rated, selected, commented on and revised.

    Its traits are:

    - `current`: the id of the idea in view.
    - `selected`: the ids of the selected ideas. Setting it changes the study: it selects those, and no other.
    - `query`: words that an idea or its comments must hold. It also takes `"a phrase"`, `-word`, `idea-7`, and
      `paper-2` for the ideas from that paper.
    - `show`: "open", "unrated", "selected", "commented", "dismissed", "duplicates", "shortlist" or "all".
    - `sort`: "newest", "oldest", "rating", "score", "comments", "name" or "effort".
    - `listed`, read-only: the ids that `query` and `show` leave, in order.
    """

    _name = "ideas"
    _watches: ClassVar = {"ideas", "papers", "experiments"}

    current = Unicode(None, allow_none=True, help="The id of the idea in view.").tag(sync=True)
    selected = List(Unicode(), help="The ids of the selected ideas. Setting it selects those, and no other.")
    query = Unicode(help='Words that an idea must hold; also "a phrase", -word and paper-3.').tag(sync=True)
    show = Enum([*FILTERS, "shortlist"], "open").tag(sync=True)
    sort = Enum([*ORDERS, "effort"], "newest").tag(sync=True)
    listed = List[str](read_only=True, help="The ids that the query and the filter leave, in order.")

    _open_count = 0
    _known = 0  # ideas in the study when the list was made
    _edition = 0  # rises when rows that the front end holds may be out of date
    _ready = False

    def __init__(self, study: StudyCore, **traits: Any) -> None:
        self._search = Search()
        self._marks = Marks(study)
        self._data_names: list[str] = []
        self._revising: set[str] = set()  # the view turns to their new versions
        super().__init__(study, **traits)

    @validate("selected")
    def _select_these(self, proposal: Any) -> list[str]:
        wanted, stored = set(proposal["value"]), set(self._stored_selection())
        if wanted != stored:
            self.study.select(*sorted(wanted - stored))
            self.study.select(*(stored - wanted), selected=False)
            self._feed.refresh()
        return self._stored_selection()

    def _stored_selection(self) -> list[str]:
        return [idea.id for idea in self._now.ideas.values() if idea.selected]

    @observe("query", "show", "sort")
    def _on_filter_change(self, change: Any) -> None:
        if change["new"] == "shortlist" and change["name"] == "show":
            self._ask("shortlist")
        elif change["new"] == "effort" and change["name"] == "sort":
            self._ask("rank_ideas")
        if self._ready:
            with self._feed.lock, self.hold_sync():
                self._list()
                if self.current not in self.listed:
                    self.current = next(iter(self.listed), None)

    def _follow(self, changed: set[str]) -> None:
        ideas = self._now.ideas
        if changed & {"operations", "papers"}:  # data is in no snapshot, but an operation adds it
            self._data_names = self._data()
        if not changed & {"ideas", "shortlist", "rank_ideas"}:
            return
        self._edition += 1
        self._open_count = sum(map(is_open, ideas.values()))
        # A mark or a rating moves no row, so that the list holds still under the keys. A new idea does.
        if len(ideas) != self._known or changed & {"shortlist", "rank_ideas"} or not self._ready:
            self._list()
        self._ready = True
        self.selected = self._stored_selection()
        if self.current not in ideas or "shortlist" in changed:
            self.current = next(iter(self.listed), None)
        if self.current in self._revising and (newer := ideas[self.current].replaced_by):
            self._revising.remove(self.current)
            self.current = newer

    def _list(self) -> None:
        ideas = self._now.ideas
        if self.show == "shortlist":
            found = [ideas[pick["id"]] for pick in self._answers.get("shortlist", [])]
        elif self.sort == "effort":
            places = {ranked["id"]: place for place, ranked in enumerate(self._answers.get("rank_ideas", []))}
            found = sorted(filter(FILTERS[self.show], ideas.values()), key=lambda idea: places.get(idea.id, len(ideas)))
        else:
            found = sorted(filter(FILTERS[self.show], ideas.values()), key=ORDERS[self.sort])
        self._known = len(ideas)
        self._edition += 1
        self.set_trait("listed", [idea.id for idea in self._search(self.query, found)])

    def _make_page(self) -> Page:
        now = self._now
        idea = now.ideas.get(self.current or "")
        planned = {experiment.idea for experiment in now.experiments.values()}
        waiting = [now.ideas[id] for id in self.selected if id not in planned]
        unplanned = [each.id for each in waiting if not each.pattern]
        from_tables = [each.pattern.exploration for each in waiting if each.pattern]
        return {
            "edition": self._edition,
            "total": len(now.ideas),
            "listed": len(self.listed),
            "position": self.listed.index(self.current) if self.current in self.listed else None,
            "rows": self._rows(0, _FIRST_ROWS),
            "query": self.query,
            "papers": len(now.papers),
            "data": self._data_names,
            "selected": len(self.selected),
            "unplanned": len(unplanned),
            "to_plan": unplanned[:_MOST_PLANNED_AT_ONCE],
            "to_test": {"count": len(from_tables), "exploration": from_tables[-1]} if from_tables else None,
            "undo": self._marks.latest,
            "mapped": len(self._answers.get("idea_map", ())),
            "idea": self._detail(idea) if idea else None,
        }

    def _detail(self, idea: Idea) -> Page:
        plot = pictures.plot_of(self.study, idea) if idea.pattern else None
        return {**idea_page.detail(idea, self._now), "notes": self._notes(idea.id), "plot": plot}

    def _data(self) -> list[str]:
        """The data sets that stand in for papers."""
        if self._now.papers or not (self.study.folder / "datasets").exists():
            return []
        return [dataset.name for dataset in self.study.data() if not dataset.carried]

    def _stale(self) -> bool:
        return list(self._page.get("data", [])) != self._data_names

    def _notes(self, id: str) -> list[str]:
        """Why it is on the shortlist, or what makes its effort."""
        if self.show == "shortlist":
            picks = self._answers.get("shortlist", [])
            return [f"On the shortlist: {'; '.join(pick['reasons'])}" for pick in picks if pick["id"] == id]
        ranks = self._answers.get("rank_ideas", []) if self.sort == "effort" else []
        return [_effort_note(ranked["effort"]) for ranked in ranks if ranked["id"] == id]

    def _static(self) -> str:
        listed = [self._now.ideas[id] for id in self.listed]
        return display.page("Ideas", {"Ideas": listed}, "There are no ideas to show.")

    @action
    def _rows(self, start: int, count: int) -> list[Page]:
        ids = self.listed[max(0, start) :][: min(count, _MAX_ROWS)]
        return [idea_page.row(self._now.ideas[id]) for id in ids]

    @action
    def _prepare_search(self) -> None:
        self._search.prepare(self._now.ideas)

    @action
    def _points(self) -> list[list[Any]]:
        """For the map: the place, state and parents of each listed idea."""
        places = self._answers.get("idea_map", {})
        ideas = (self._now.ideas[id] for id in self.listed if id in places)
        return [[i.id, *places[i.id], i.name[:80], i.selected, i.dismissed, i.rating, i.parents] for i in ideas]

    @action
    def _map(self) -> None:
        if len(self._answers.get("idea_map", ())) != len(self._now.ideas):
            self._ask("idea_map")

    @action
    def _topics(self) -> list[Page]:
        """For the map: the names of its regions, from the listed ideas."""
        places = self._answers.get("idea_map", {})
        ideas = [self._now.ideas[id] for id in self.listed]
        return [topic._asdict() for topic in self.study._map_topics(ideas, places)]

    @action
    def _ids(self, first: str | None = None, last: str | None = None) -> list[str]:
        """The listed ideas from one to another, in either order, or else all."""
        listed = self.listed
        if last is None:
            return listed
        ends = [listed.index(id) for id in (first, last) if id and id in listed]
        return listed[min(ends) : max(ends) + 1] if ends else []

    @action
    def _select(self, ids: list[str], on: bool) -> None:
        self._mark(ids, "selected", on)

    @action
    def _dismiss(self, ids: list[str], on: bool) -> None:
        self._mark(ids, "dismissed", on)

    def _mark(self, ids: list[str], state: State, on: bool) -> None:
        with self._feed.lock:
            self._feed.refresh()  # undoing restores what the ideas are now
            self._marks.mark([self._now.ideas[id] for id in ids], state, on)

    @action
    def _undo(self) -> None:
        with self._feed.lock:
            self._feed.refresh()
            undone = set(self._marks.undo(self._now.ideas))
            self._feed.refresh()
            if not undone <= set(self.listed):
                self._list()
            if self.current not in undone:
                self.current = next((id for id in self.listed if id in undone), self.current)
            self._show()

    @action
    def _paper(self, id: str) -> Page:
        text = self.study._source_text(id)
        paper = self.study.paper(id)
        return {**described(paper, self.study.folder), **idea_page.paper_text(paper, text)}

    @action
    def _rate(self, id: str, stars: int | None) -> None:
        self.study.rate(id, stars, author=self.author)

    @action
    def _comment(self, id: str, text: str) -> None:
        self.study.comment(id, text, author=self.author)

    @action
    def _unfold(self, id: str) -> None:
        self.study.unfold(id)

    @action
    def _save(self, id: str | None, texts: dict[str, str]) -> None:
        """A new version with the fields that were changed, or with no id a new idea."""
        if id:
            idea = self.study.edit_idea(id, author=self.author, **idea_page.from_form(texts))
        else:
            name = texts.get("name", "").strip() or None
            description = texts.get("description", "").strip()
            idea = self.study.add_idea(texts.get("hypothesis", ""), name=name, description=description)
        self._feed.refresh()
        self.current = idea.id

    @action
    def _work_on(self, task: str, ids: list[str]) -> None:
        if task == "plan" and (from_tables := [id for id in ids if self._now.ideas[id].pattern]):
            raise InputError(
                f"{from_tables[0]} comes from a table, and a plan of its own would use up a look at the sealed rows. "
                "Test it with the others under Tables."
            )
        if task != "check_novelty":
            self._need_model(_ON_ONE_IDEA[task])
        for id in ids:
            self._submit(task, id)
        if task == "revise_idea":
            self._revising.update(ids)

    @action
    def _generate(self, count: int, guidance: str, method: str) -> None:
        if not (self._now.papers or self._data() or method == "parents"):
            raise InputError("This study has no papers or data to draw ideas from. Add some under Papers, or a table.")
        self._need_model("ideator")
        if method == "directions":
            self._submit("generate_ideas", guidance=guidance, method=method)
        else:
            self._submit(
                "generate_ideas", count, guidance=guidance, parents=self.selected if method == "parents" else None
            )

    @action
    def _score(self) -> None:
        self._need_model("ideator")
        self._submit("score_ideas", *self.listed[:100])

    @action
    def _import(self, batch: str) -> None:
        for path in sorted(self._dropped(batch).iterdir()):
            self._submit("import_ideas", path)

    @action
    def _export(self, suffix: str) -> str:
        """Exports the listed ideas, under a name that no file has."""
        ending = "csv" if suffix == "csv" else "json"
        names = (f"ideas.{ending}" if number == 1 else f"ideas-{number}.{ending}" for number in range(1, 10_000))
        name = next(name for name in names if not (self.study.folder / name).exists())
        self.study.export_ideas(self.study.folder / name, ids=self.listed)
        return name


def _effort_note(effort: Page) -> str:
    points = "not known" if effort["points"] is None else effort["points"]
    lacks = f". It lacks: {'; '.join(effort['lacks'])}" if effort["lacks"] else ""
    return f"Effort: {points}{lacks}"
