"""The public object. It delegates, and imports what a method needs when that method is called."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from ascientist.records.call import Call, Usage
from ascientist.records.idea import Idea
from ascientist.records.paper import Paper
from ascientist.records.plan import Experiment
from ascientist.records.resources import Check
from ascientist.records.run import Batch, Run
from ascientist.workflow import ideas, status
from ascientist.workflow.workspace import Workspace

AnyPath = str | PathLike[str]


class Study:
    """A folder of papers, ideas, experiments and runs. Each command has its twin here.

    Methods raise InputError for a wrong file, argument or setting, and AscientistError where the work
    could not be done. Progress goes to standard error unless `quiet`. Paths in records are relative to `folder`.
    """

    def __init__(self, folder: AnyPath = ".", *, quiet: bool = False) -> None:
        self.folder = _path(folder)
        self._quiet = quiet

    def __repr__(self) -> str:
        return f"Study({str(self.folder)!r})"

    def _workspace(self) -> Workspace:
        return Workspace(self.folder, self._quiet)  # anew each time, so that edited settings count

    def init(self) -> "Study":
        """Makes the folder a study, if it is none yet. Adding a paper, an idea or an experiment does so too."""
        self._workspace().start_study()
        return self

    def doctor(self) -> list[Check]:
        """Checks the study, the models and the sandbox, at no cost."""
        from ascientist.workflow.doctor import examine

        return examine(self._workspace())

    def add_papers(self, *paths: AnyPath) -> list[Paper]:
        """Adds PDF, LaTeX, Markdown and text files, or folders of them.

        Where some cannot be read, the rest are added and InputError names those.
        """
        from ascientist.workflow.papers import add_papers

        return add_papers(self._workspace(), [_path(path) for path in paths])

    def papers(self) -> list[Paper]:
        return self._workspace().store.papers.all()

    def generate_ideas(self, count: int = 6, *, guidance: str = "") -> list[Idea]:
        """New ideas from pairs of the study's papers."""
        from ascientist.workflow.ideation import generate_ideas

        return generate_ideas(self._workspace(), count, guidance)

    def add_idea(self, hypothesis: str, *, name: str | None = None, description: str = "") -> Idea:
        return ideas.add_idea(self._workspace(), hypothesis, name, description)

    def ideas(self, *, all: bool = False) -> list[Idea]:
        """The ideas, without the duplicates unless `all`."""
        return [idea for idea in self._workspace().store.ideas.all() if all or not idea.duplicate_of]

    def comment(self, idea: str, text: str, *, author: str | None = None) -> Idea:
        """Adds a comment, which the planner will read."""
        return ideas.comment(self._workspace().store, idea, text, author)

    def select(self, *ids: str) -> list[Idea]:
        """Marks ideas for `discover` to run first."""
        return ideas.select(self._workspace().store, ids)

    def plan(self, idea: str) -> Experiment:
        """A new experiment, whose plan can be edited at experiments/ID/plan.yaml."""
        from ascientist.workflow.experiments import plan_idea

        return plan_idea(self._workspace(), idea)

    def add_experiment(self, folder: AnyPath) -> Experiment:
        """Copies in a plan.yaml, and the experiment.py beside it if there is one."""
        from ascientist.workflow.experiments import add_experiment

        return add_experiment(self._workspace(), _path(folder))

    def experiments(self) -> list[Experiment]:
        return self._workspace().store.experiments.all()

    def run(self, id: str, *, stage: str = "pilot", repeats: int = 1) -> Batch:
        """Runs an experiment, or takes a run further. `stage="full"` approves the full stage.

        A run that fails comes back with that status and its reason; it raises nothing.
        """
        from ascientist.workflow.runs import run_experiment

        return run_experiment(self._workspace(), id, stage, repeats)

    def status(self) -> list[Run]:
        """Every run as it stands now, also those that another process is running."""
        return status.all_runs(self._workspace().store)

    def usage(self) -> Usage:
        """The tokens and cost of all the study's model calls."""
        return self._workspace().store.calls.usage()

    def calls(self) -> list[Call]:
        """Every model call, with its prompt, reply, tokens and cost."""
        return self._workspace().store.calls.all()

    def report(self, id: str, *, format: str = "html") -> Path:
        """Writes the report of a run, or of an experiment's latest run, and returns its path.

        Raises AscientistError if the notebook or the trial files are no longer those that the run made.
        """
        from ascientist.workflow.reporting import report

        return report(self._workspace().store, id, format)

    def discover(
        self, papers: Sequence[AnyPath] = (), *, ideas: int = 6, top: int = 2, stage: str = "full", guidance: str = ""
    ) -> Batch:
        """Goes unattended from papers to reports for `top` ideas: the selected ones first, then new ones.

        A pilot with no blocking flag goes on to the full stage, unless `stage="pilot"`.
        """
        from ascientist.workflow.discovery import discover

        paths = [papers] if isinstance(papers, str | PathLike) else papers
        return discover(self._workspace(), [_path(path) for path in paths], ideas, top, stage, guidance)

    def demo(self, *, live: bool = False) -> Batch:
        """Runs the demo in this folder: from a recording, or with the model that is set if `live`."""
        from ascientist.workflow.demo import demo

        return demo(self._workspace(), live)


def _path(path: AnyPath) -> Path:
    return Path(path).expanduser().absolute()
