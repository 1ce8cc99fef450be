"""Plans."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ascientist.errors import InputError
from ascientist.records.display import Listing
from ascientist.records.plans.plan import Experiment
from ascientist.records.plans.plan_file import CostEstimate, PlanFile
from ascientist.records.plans.proposal import ProposedExperiment
from ascientist.study.arguments import several
from ascientist.study.base import AnyPath, Base, as_path
from ascientist.text import decoding

if TYPE_CHECKING:
    import pandas as pd


class Experiments(Base):
    def plan(
        self,
        idea: str,
        *,
        repository: AnyPath | None = None,
        edit: Sequence[str] | None = None,
        include: Sequence[str] | None = None,
    ) -> Experiment:
        """Has a model turn an idea into a new experiment, whose plan can be edited at experiments/ID/plan.yaml.

        With `repository`, its conditions run in a frozen copy of that folder, whose code the models read. `edit` names
        the files that they may patch in the copy, and `include` those to take along though git ignores them.
        """
        from ascientist.workflow.plans.creation import plan_idea

        root = None if repository is None else as_path(repository)
        options = {"repository": root, "edit": several(edit), "include": several(include)}
        with self._operation("plan", idea, **{key: value for key, value in options.items() if value}) as workspace:
            return plan_idea(workspace, idea, root=root, edit=several(edit), include=several(include))

    def add_experiment(
        self, folder: AnyPath | None = None, *, encoding: str | None = None, replace: str | None = None
    ) -> Experiment:
        """Copies in a folder with all its modules and data, or a notebook with those that its code names.

        With no path, it takes the cells that this notebook has run, after `%load_ext ascientist`.
        With `replace`, the folder or notebook becomes the next version of that experiment.
        """
        from ascientist.workflow.plans.own_experiments import add_experiment, add_this_notebook

        workspace = self._workspace()
        with decoding(encoding, workspace.progress.notice):
            if folder is not None:
                return add_experiment(workspace, as_path(folder), replace)
            if replace:
                raise InputError("`replace` needs a path. This notebook's cells replace the experiment of their title.")
            return add_this_notebook(workspace)

    def propose_experiment(self, notebook: AnyPath) -> ProposedExperiment:
        """Has a model turn an ordinary notebook into an experiment, as a new notebook beside it. It shows as a diff.

        The model sees no outputs and no values of a table. Nothing is run or added, and the notebook stays as it is.
        """
        from ascientist.workflow.plans.proposing import propose_experiment

        return propose_experiment(self._workspace(), as_path(notebook))

    def try_out(self, *, stage: str = "mini_pilot") -> "pd.DataFrame":
        """Runs this notebook's experiment from the top in its own kernel, on open data, and returns the rows.

        An error has its real traceback. `stage="pilot"` runs more trials. Nothing is tuned, audited or judged.
        """
        from ascientist.workflow.plans.trying import try_out

        return try_out(self._workspace(), stage)

    def open_rows(self, experiment: str | None = None) -> "pd.DataFrame":
        """Returns the rows that a pilot of the experiment gets, or of this notebook's plan. None is sealed.

        Its command is `ascientist experiment rows`.
        """
        from ascientist.workflow.plans.trying import open_rows
        from ascientist.workflow.runs.open_rows import open_rows_of

        return open_rows(self._workspace()) if experiment is None else open_rows_of(self._workspace(), experiment)

    def scratch_notebook(self, experiment: str) -> Path:
        """Writes an experiment's plan and code, or the code that a model wrote, as a notebook. Returns its path.

        Its command is `ascientist experiment open`.
        """
        from ascientist.workflow.plans.scratch import scratch_notebook

        return scratch_notebook(self._workspace(), experiment)

    def save_notebook(self, experiment: str) -> Experiment:
        """Saves the notebook that `scratch_notebook` wrote as the experiment's next version.

        Its command is `ascientist experiment save`.
        """
        from ascientist.workflow.plans.scratch import save_notebook

        return save_notebook(self._workspace(), experiment)

    def experiments(self) -> list[Experiment]:
        """Lists the study's experiments."""
        return Listing(self._workspace().store.experiments.all())

    def outline_plan(self, idea: str | None = None) -> Experiment:
        """Makes a new experiment with a plan for you to fill in. No model is asked."""
        from ascientist.workflow.plans.editing import outline

        return outline(self._workspace(), idea)

    def outline_code(self, experiment: str) -> Path:
        """Returns the path of an experiment's experiment.py.

        If there is none, it writes one with the latest run's code, or with a stub for each condition.
        """
        from ascientist.workflow.plans.editing import outline_code

        return outline_code(self._workspace().store, experiment)

    def read_plan(self, experiment: str) -> PlanFile:
        """Returns the `text` of an experiment's plan.yaml, with its `plan` or else its `faults`."""
        from ascientist.workflow.plans.editing import read

        return read(self._workspace(), experiment)

    def check_plan(self, text: str) -> PlanFile:
        """Returns the `plan` that this YAML text gives, or else its `faults`. Nothing is saved."""
        from ascientist.workflow.plans.editing import check

        return check(self._workspace(), text)

    def save_plan(self, experiment: str, text: str, *, base: str | None = None) -> PlanFile:
        """Writes an experiment's plan.yaml, even if the text has faults.

        `base` is the text that you started from. If it is given and the file has changed since, this raises InputError.
        """
        from ascientist.workflow.plans.editing import save

        return save(self._workspace(), experiment, text, base)

    def estimate(self, experiment: str) -> CostEstimate:
        """Estimates what one run of an experiment will spend on writing and repairing its code."""
        from ascientist.workflow.plans.estimate import estimate

        return estimate(self._workspace(), experiment)
