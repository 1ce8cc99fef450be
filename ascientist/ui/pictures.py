"""SVG pictures for a page. Each is the address of an image, in which no script runs and nothing is fetched."""

from base64 import b64encode

from ascientist.records.ideas.idea import Idea
from ascientist.study import StudyCore
from ascientist.text import MEGABYTE
from ascientist.ui.view import Page

_MOST_BYTES = 4 * MEGABYTE


def picture(svg: str | bytes, about: str) -> Page:
    content = svg.encode(errors="replace") if isinstance(svg, str) else svg
    return {"src": f"data:image/svg+xml;base64,{b64encode(content).decode()}", "alt": about}


def plot_of(study: StudyCore, idea: Idea) -> Page | None:
    """Gives the plot of an idea from a table, if its file is still there."""
    path = study._plot_of(idea)
    if path is None or path.stat().st_size > _MOST_BYTES:
        return None
    return picture(path.read_bytes(), "The open rows, in which the idea was found")
