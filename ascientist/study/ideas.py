"""Making ideas, and taking them to findings unattended."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING

from ascientist.errors import InputError, suggest
from ascientist.records.display import Listing
from ascientist.records.ideas.idea import Idea, Pick, Ranked
from ascientist.records.runs.run import Batch
from ascientist.study.arguments import several
from ascientist.study.base import AnyPath, Base, Scheduler, as_path
from ascientist.workflow.ideas import storage

if TYPE_CHECKING:
    from ascientist.ideas.topics import Topic


class Ideas(Base):
    def generate_ideas(
        self,
        count: int | None = None,
        *,
        guidance: str = "",
        method: str = "genetic",
        papers: Sequence[str] | None = None,
        parents: Sequence[str] | None = None,
        budget_usd: float | None = None,
        workers: int | None = None,
        resume: bool = False,
    ) -> list[Idea]:
        """Has a model propose `count` ideas (6 if left out), from the papers, the codeblocks and earlier ideas.

        A study with no papers draws them from its tables' columns, and shows the model no row. `papers` and `parents`
        limit it to the papers and ideas with those ids. `workers` is the number of model calls at once.

        The same arguments again, or `resume`, go on with a batch that was stopped. `method="directions"` scores five
        directions from the gaps in the papers, and develops the best into a proposal.
        """
        from ascientist.workflow.ideas.generation import generate_ideas
        from ascientist.workflow.ideas.refinement import explore

        if method == "directions":
            if count not in (None, 5) or parents or budget_usd is not None or workers or resume:
                raise InputError("That method gives five directions, and takes only guidance and papers.")
            return Listing(explore(self._workspace(), guidance, several(papers)))
        if method != "genetic":
            raise InputError(f'There is no method "{method}"; {suggest(method, ("genetic", "directions"))}')
        made = generate_ideas(
            self._workspace(),
            6 if count is None else count,
            guidance,
            papers=several(papers),
            parents=several(parents),
            budget_usd=budget_usd,
            workers=workers,
            resume=resume,
        )
        return Listing(made)

    def simplify_idea(self, id: str) -> Idea:
        """Has a model make a new idea that asks the same question with less to build. The old one stays."""
        from ascientist.workflow.ideas.refinement import simplify_idea

        with self._operation("simplify_idea", id) as workspace:
            return simplify_idea(workspace, id)

    def develop_idea(self, id: str) -> Idea:
        """Has a model give an idea a `proposal`, which the planner will read."""
        from ascientist.workflow.ideas.refinement import develop_idea

        with self._operation("develop_idea", id) as workspace:
            return develop_idea(workspace, id)

    def score_ideas(self, *ids: str) -> list[Idea]:
        """Has the model score these ideas, or all that have no `scores` yet. The best comes first."""
        from ascientist.workflow.ideas.refinement import score_ideas

        with self._operation("score_ideas", *ids) as workspace:
            return Listing(score_ideas(workspace, ids))

    def follow_up(self, id: str, count: int = 3) -> list[Idea]:
        """Has a model propose ideas from what a finished run found, or failed to find."""
        from ascientist.workflow.ideas.refinement import follow_up

        with self._operation("follow_up", id, count) as workspace:
            return Listing(follow_up(workspace, id, count))

    def add_idea(self, hypothesis: str, *, name: str | None = None, description: str = "") -> Idea:
        """Adds an idea of your own. `description` has all else that the planner should know."""
        return storage.add_idea(self._workspace(), hypothesis, name, description)

    def ideas(self, *, all: bool = False) -> Listing[Idea]:
        """Lists the ideas, without the duplicates and the replaced versions unless `all`.

        The list's `to_frame()` has the columns `id`, `name`, `hypothesis`, `description`, `metric`, `selected`,
        `dismissed`, `rating`, the counts `ratings` and `comments`, `novelty_score`, `soundness_score`,
        `potential_score`, `origin`, `papers`, `parents`, `duplicate_of`, `replaced_by`, `run` and `created`.
        """
        stored = self._workspace().store.ideas.all()
        return Listing((idea for idea in stored if all or not (idea.duplicate_of or idea.replaced_by)), Idea)

    def idea(self, id: str) -> Idea:
        """Returns the idea with this id, such as "idea-1"."""
        return self._workspace().store.ideas.get(id)

    def import_ideas(
        self,
        path: AnyPath,
        *,
        encoding: str | None = None,
        separator: str | None = None,
        sheet: str | None = None,
        header: int | None = None,
        skip: Sequence[int] | None = None,
    ) -> list[Idea]:
        """Adds the ideas of a table or a JSON, Markdown or YAML file, unless the study has them.

        Where some entries are no ideas, the rest are added and InputError names those; it has `added` and `refused`.
        """
        from ascientist.experiments.tables.declaring import declared
        from ascientist.workflow.ideas.import_export import import_ideas

        options = declared(encoding=encoding, separator=separator, sheet=sheet, header=header, skip=skip)
        return Listing(import_ideas(self._workspace(), as_path(path), options))

    def export_ideas(self, path: AnyPath, ids: Sequence[str] | None = None) -> list[Idea]:
        """Writes these ideas, or all with their duplicates, to a .json or a .csv file, and returns them."""
        from ascientist.workflow.ideas.import_export import export_ideas

        return Listing(export_ideas(self._workspace().store, as_path(path), several(ids)))

    def unfold(self, *ids: str) -> list[Idea]:
        """Marks ideas as no duplicates, so that they are listed again."""
        return Listing(storage.unfold(self._workspace().store, ids))

    def shortlist(self, count: int = 10) -> list[Pick]:
        """Picks untested ideas that are both good and unlike each other, each with its `merit` and `reasons`."""
        from ascientist.workflow.ideas.ranking import shortlist

        return Listing(shortlist(self._workspace(), count))

    def rank_ideas(self) -> list[Ranked]:
        """Lists the ideas with their `effort`, the least first."""
        from ascientist.workflow.ideas.ranking import rank_ideas

        return Listing(rank_ideas(self._workspace()))

    def check_novelty(self, *ids: str) -> list[Idea]:
        """Gives ideas their `novelty`: the nearest papers in the study and at the scholarly services.

        It has a `status`, the `query`, the `time`, the services that were `reached` and `unreached`, and `nearest`.
        Each of the nearest has `title`, `year`, `url`, `paper`, `source`, `passage` and `similarity`.
        """
        from ascientist.workflow.ideas.ranking import check_novelty

        with self._operation("check_novelty", *ids) as workspace:
            return Listing(check_novelty(workspace, ids))

    def idea_map(self) -> dict[str, tuple[float, float]]:
        """Places each idea's id between (0, 0) and (1, 1). Similar ideas lie together; long distances mean little."""
        from ascientist.workflow.ideas.ranking import idea_map

        return idea_map(self._workspace())

    def discover(
        self,
        papers: Sequence[AnyPath] = (),
        *,
        ideas: int | None = None,
        top: int | None = None,
        stage: str = "full",
        guidance: str = "",
        budget_usd: float | None = None,
        rounds: int | None = None,
        repeats: int | None = None,
        scheduler: Scheduler = None,
    ) -> Batch:
        """Goes unattended from papers to reports: it runs `top` ideas (2) out of `ideas` (6), the selected ones first.

        A pilot with no blocking flag goes on to the full stage, unless `stage="pilot"`. A table among `papers` is added
        as data, and ideas are drawn from it if the study has no papers.

        With `budget_usd` or `rounds` it is a campaign, and the batch has a `digest`. Each of `rounds` (3) pilots
        `ideas` (12), takes the `top` (a third) to the full stage, and builds each confirmed one `repeats` times (3).
        The defaults are in brackets.
        """
        paths = [papers] if isinstance(papers, str | PathLike) else papers
        if budget_usd is not None or rounds is not None:
            from ascientist.workflow.discovery.campaigns import run_campaign, terms_of

            terms = terms_of(rounds, ideas, top, repeats, stage, guidance)
            with self._workspace().on(scheduler) as workspace:
                return run_campaign(workspace, paths, terms, budget_usd)
        if repeats is not None:
            raise InputError("--repeats belongs to a campaign. Add --budget or --rounds.")
        from ascientist.workflow.discovery.single_pass import discover

        ideas, top = 6 if ideas is None else ideas, 2 if top is None else top
        with self._workspace().on(scheduler) as workspace:
            return discover(workspace, paths, ideas, top, stage, guidance)

    def demo(self, *, live: bool = False) -> Batch:
        """Runs the demo in this folder: from a recording, or with the model that is set if `live`."""
        from ascientist.workflow.setup.demo import demo

        return demo(self._workspace(), live)

    @staticmethod
    def _map_topics(ideas: Sequence[Idea], places: Mapping[str, tuple[float, float]]) -> list["Topic"]:
        from ascientist.ideas.topics import topics

        return topics(ideas, places)

    def _source_text(self, paper: str) -> str:
        from ascientist.workflow.papers.library import text_of

        store = self._workspace().store
        return text_of(store, store.papers.get(paper))
