"""A notebook's figures. Each has a PNG, since GitHub shows no plotly, and JupyterLab no SVG that it does not trust."""

import base64
import copy
from dataclasses import dataclass
from typing import Any

from ascientist.lab.kinds.wording import as_words
from ascientist.records.plans.plan import Plan
from ascientist.records.runs.finding import ClaimResult, Results
from ascientist.reports.exhibits import Drawing, claim_exhibits, metric_exhibits
from ascientist.text import printable

_PAGE = b'#set page(width: auto, height: auto, margin: 8pt)\n#image("figure.svg", width: 664pt)'
_WIDTH, _PIXELS_PER_POINT = 680, 1.5


@dataclass
class Picture:
    drawing: Drawing | None

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        """Its data and metadata, as IPython asks for them."""
        if self.drawing is None:
            return {"text/plain": "There is nothing to draw."}, {}
        data: dict[str, Any] = {
            "image/png": base64.b64encode(_png(self.drawing.svg)).decode(),
            "text/plain": f"{self.drawing.about}.",
        }
        if self.drawing.figure:
            data["application/vnd.plotly.v1+json"] = self.drawing.figure
        return data, {"image/png": {"width": _WIDTH}}


def claim_picture(plan: Plan, claim: ClaimResult, results: Results) -> Picture:
    """Draws what the report does. Where that is nothing, as for single rows, it draws the claim's metric."""
    if drawing := claim_exhibits(plan, [claim], results)[0].drawing:
        return Picture(_with_both_axes_named(drawing, claim.factor or "condition"))
    return metric_picture(plan, claim.metric or claim.y, results)


def metric_picture(plan: Plan, metric: str, results: Results) -> Picture:
    for exhibit in metric_exhibits(plan, results):
        if exhibit.drawing and metric == (exhibit.breakdown.metric if exhibit.breakdown else exhibit.heading):
            return Picture(_with_both_axes_named(exhibit.drawing, "condition"))
    return Picture(None)


def _with_both_axes_named(drawing: Drawing, name: str) -> Drawing:
    if drawing.figure is None or "title" in drawing.figure["layout"].get("xaxis", {"title": ""}):
        return drawing
    figure = {**drawing.figure, "layout": copy.deepcopy(drawing.figure["layout"])}
    figure["layout"]["xaxis"]["title"] = {"text": as_words(name)}
    figure["layout"]["margin"]["b"] = 55
    return Drawing.of(figure, drawing.about)


def _png(svg: str) -> bytes:
    """With Typst's own font where that has all the letters, so that every machine gives the same bytes."""
    import typst

    figure = printable(svg).replace('font-family="sans-serif"', 'font-family="Libertinus Serif"')
    sources: Any = {"main.typ": _PAGE, "figure.svg": figure.encode()}
    is_covered = all(letter < "\u0530" or "\u2010" <= letter <= "\u2212" for letter in svg)
    png = typst.compile(sources, format="png", ppi=72 * _PIXELS_PER_POINT, ignore_system_fonts=is_covered)
    assert isinstance(png, bytes)
    return png
