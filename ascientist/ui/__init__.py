"""The workbench and its views. Each takes a `Study`, and is an ipywidget that can be shown alone."""

from ascientist.ui.findings import FindingsBoard
from ascientist.ui.ideas import IdeaBrowser
from ascientist.ui.methods import MethodTrack
from ascientist.ui.papers import PaperShelf
from ascientist.ui.plans import PlanEditor
from ascientist.ui.runs import RunMonitor
from ascientist.ui.trials import TrialViewer
from ascientist.ui.workbench import Workbench

__all__ = [
    "FindingsBoard",
    "IdeaBrowser",
    "MethodTrack",
    "PaperShelf",
    "PlanEditor",
    "RunMonitor",
    "TrialViewer",
    "Workbench",
]
