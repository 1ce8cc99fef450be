"""The methods of a study. Each delegates, and imports what it needs when it is called."""

from pathlib import Path
from typing import Self

from ascientist.records.plans.resources import Check
from ascientist.study.agents import Agents
from ascientist.study.batches import Batches
from ascientist.study.bundles import Bundles
from ascientist.study.codeblocks import Codeblocks
from ascientist.study.curation import Curation
from ascientist.study.experiments import Experiments
from ascientist.study.exploring import Exploring
from ascientist.study.findings import Findings
from ascientist.study.ideas import Ideas
from ascientist.study.manuscripts import Manuscripts
from ascientist.study.methods import MethodCommands
from ascientist.study.operations import Operations
from ascientist.study.papers import Papers
from ascientist.study.runs import Runs
from ascientist.study.searches import Searches
from ascientist.study.trials import Trials
from ascientist.workflow.context.workspace import Workspace


class StudyCore(
    Papers,
    Ideas,
    Curation,
    Codeblocks,
    Experiments,
    Runs,
    Batches,
    Searches,
    Exploring,
    Findings,
    Trials,
    Manuscripts,
    MethodCommands,
    Bundles,
    Operations,
    Agents,
):
    """All the methods of `ascientist.Study` but its workbench."""

    def __repr__(self) -> str:
        return f"Study({str(self.folder)!r})"

    def init(self) -> Self:
        """Makes the folder a study, if it is none yet. Adding a paper, an idea or an experiment does so too."""
        self._workspace().start_study()
        return self

    def classroom(self, *, tour: bool = False) -> Self:
        """Starts a study for a lesson: a recording stands in for the model, and no container engine is needed.

        With `tour`, it also gets three papers and six ideas, each of which the recording can plan and build.
        """
        from ascientist.workflow.setup.classroom import set_up

        set_up(Workspace(self.folder, quiet=True), tour)
        return self

    def lessons(self) -> list[Path]:
        """Copies the lessons' notebooks into the folder, which need not be a study. None is overwritten."""
        from ascientist.workflow.setup.classroom import copy_lessons

        return copy_lessons(self.folder)

    def doctor(self, *, live: bool = False) -> list[Check]:
        """Checks the study, the models, the sandbox and JupyterLab, at no cost.

        With `live`, it also sends the models a small request of each kind that a study makes, which costs a few cents.
        """
        from ascientist.workflow.setup.doctor import examine

        return examine(self._workspace(), live)

    def lab(self, *options: str) -> int:
        """Runs JupyterLab on the study's workbench notebook, with these options of its own, until it is shut down.

        Returns its exit status.
        """
        from ascientist.workflow.setup.jupyterlab import serve

        return serve(self._workspace(), options)
