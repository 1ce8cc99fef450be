"""`ascientist.Study`. It adds the widgets to the study's methods, which the widgets themselves are built on."""

from typing import TYPE_CHECKING, Any

from ascientist.study import StudyCore

if TYPE_CHECKING:
    from ascientist.ui.trials import TrialViewer
    from ascientist.ui.workbench import Workbench


class Study(StudyCore):
    """A folder of papers, ideas, experiments and runs. What a command does, a method does here.

    Methods raise InputError for a wrong file, argument or setting, and AscientistError where the work could not be
    done. A run that fails is returned, not raised. Progress goes to standard error, or in a notebook to a bar, unless
    `quiet`.

    Records have the keys of the commands' JSON as attributes, with three differences. Paths are relative to `folder`. A
    run's title and tokens are on `run.plan` and `run.usage`. A rival's retests and notebook are on `rival.meeting`.
    """

    def workbench(self) -> "Workbench":
        """Returns the widget that a notebook shows for a study. Its views are attributes: `workbench().ideas`."""
        from ascientist.ui.workbench import Workbench

        return Workbench(self)

    def view(self, id: str, *, stage: str | None = None) -> "TrialViewer":
        """Returns a widget with the trials of a run, or of an experiment's latest, with their conditions side by side.

        `stage` is "pilot" or "full", and otherwise the last that has a result. The widget's `current` is the seed, item
        or row in view, and can be set and observed.
        """
        from ascientist.ui.trials import TrialViewer

        return TrialViewer(self, id, stage=stage)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.workbench()._repr_mimebundle_(**options)
