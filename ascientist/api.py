"""`ascientist.Study`. It adds the widgets to the study's methods, which the widgets themselves are built on."""

from typing import TYPE_CHECKING, Any

from ascientist.study import StudyCore

if TYPE_CHECKING:
    from ascientist.ui.trials import TrialViewer
    from ascientist.ui.workbench import Workbench


class Study(StudyCore):
    """A folder of papers, ideas, experiments and runs. Each command has its twin here.

    Methods raise InputError for a wrong file, argument or setting, and AscientistError where the work
    could not be done. Progress goes to standard error, or in a notebook to a bar, unless `quiet`. Paths in records
    are relative to `folder`.
    """

    def workbench(self) -> "Workbench":
        """The widget that a notebook shows for a study. Its views are attributes: `workbench().ideas`."""
        from ascientist.ui.workbench import Workbench

        return Workbench(self)

    def view(self, id: str, *, stage: str | None = None) -> "TrialViewer":
        """A widget with the trials of a run, or of an experiment's latest, and the conditions of each side by side.

        `stage` is "pilot" or "full", and otherwise the last that has a result.
        """
        from ascientist.ui.trials import TrialViewer

        return TrialViewer(self, id, stage=stage)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.workbench()._repr_mimebundle_(**options)
