"""The workbench and its views. Each takes a `Study`, and is an ipywidget that can be shown alone.

Traits can be given as keywords, as in `IdeaBrowser(study, query="memory")`. They can be observed and, unless they are
read-only, set. An observer may be called from a background thread. Every view has the trait `author`, which signs its
comments and ratings.

Where there is no kernel, as on GitHub or after `nbconvert`, a view shows a static page. No view loads anything from
the internet, and markup in a paper, a model's reply or a comment is shown as text.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ascientist.ui.findings import FindingsBoard
    from ascientist.ui.ideas import IdeaBrowser
    from ascientist.ui.methods import MethodTrack
    from ascientist.ui.papers import PaperShelf
    from ascientist.ui.plans import PlanEditor
    from ascientist.ui.runs import RunMonitor
    from ascientist.ui.searches import SearchMonitor
    from ascientist.ui.tables import TableExplorer
    from ascientist.ui.trials import TrialViewer
    from ascientist.ui.workbench import Workbench

__all__ = [
    "FindingsBoard",
    "IdeaBrowser",
    "MethodTrack",
    "PaperShelf",
    "PlanEditor",
    "RunMonitor",
    "SearchMonitor",
    "TableExplorer",
    "TrialViewer",
    "Workbench",
]
_MODULES = {
    "FindingsBoard": "findings",
    "IdeaBrowser": "ideas",
    "MethodTrack": "methods",
    "PaperShelf": "papers",
    "PlanEditor": "plans",
    "RunMonitor": "runs",
    "SearchMonitor": "searches",
    "TableExplorer": "tables",
    "TrialViewer": "trials",
    "Workbench": "workbench",
}


def __getattr__(name: str) -> Any:
    # Lazy, so that one view does not wait for the imports of all the others.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
