"""The text in SVG pictures, made fit for Typst, which is sure of a label only if one font has all of it.

A label with `tspan` parts cannot be replaced by its outline. If it needs two fonts, it may show boxes with no warning.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from xml.etree.ElementTree import Element, SubElement, tostring

from defusedxml.ElementTree import fromstring

from ascientist.reports.typeset.direction import passages
from ascientist.reports.typeset.fonts import SERIF, FontChoice

_SVG = "{http://www.w3.org/2000/svg}"
_EMBEDDED = "\N{RIGHT-TO-LEFT EMBEDDING}%s\N{POP DIRECTIONAL FORMATTING}\N{LEFT-TO-RIGHT MARK}"
_SHARE_BEFORE_ANCHOR = {"middle": 0.5, "end": 1.0}


def labels(pictures: Mapping[str, bytes]) -> str:
    """Joins all the text that the SVG pictures show."""
    trees = [fromstring(content) for name, content in pictures.items() if name.endswith(".svg")]
    return "".join("".join(text.itertext()) for tree in trees for text, _ in _texts(tree))


def with_fonts(svg: bytes, choice: FontChoice, outline: Callable[[str], bytes]) -> bytes:
    """Gives each label a font that has it, or else puts its outline in its place.

    `outline` typesets a label as an SVG that is four times as high as its font, with the baseline in the middle.
    """
    # Typst has no font for a generic family on a machine that has no fonts of its own.
    tree = fromstring(svg.replace(b'font-family="sans-serif"', b'font-family="Libertinus Serif"'))
    for text, anchor in list(_texts(tree)):
        label = "".join(text.itertext())
        family = choice.family_of(label)
        if family == SERIF:
            continue
        if not len(text):
            text.text = "".join(_EMBEDDED % part if rtl else part for part, rtl in passages(label))
        if family:
            for part in text.iter():
                part.set("style", f"{part.get('style', '').rstrip('; ')}; font-family: '{family}'".lstrip("; "))
        elif not len(text):
            _replace(text, anchor, fromstring(outline(text.text or "")))
    return bytes(tostring(tree, encoding="utf-8"))


def _texts(element: Element, anchor: str = "start") -> Iterator[tuple[Element, str]]:
    """Yields each text element with the anchor that it has or inherits."""
    styled = re.search(r"text-anchor:\s*(\w+)", element.get("style", ""))
    anchor = styled[1] if styled else element.get("text-anchor", anchor)
    if element.tag.removeprefix(_SVG) == "text":
        yield element, anchor
    for child in element:
        yield from _texts(child, anchor)


def _replace(text: Element, anchor: str, outline: Element) -> None:
    """Turns the text element into a group that holds the outline, at the text's place and in its size."""
    width, height = map(float, outline.attrib["viewBox"].split()[2:])
    ems = 4 * width / height
    left = -ems * _SHARE_BEFORE_ANCHOR.get(anchor, 0)
    outline.attrib |= {"x": f"{left:.3f}em", "y": "-2em", "width": f"{ems:.3f}em", "height": "4em"}
    for part in outline.iter():
        if part.get("fill") == "#000000":
            del part.attrib["fill"]  # so that it has the text's colour
    text.tag, text.text = f"{_SVG}g", None
    SubElement(text, f"{_SVG}svg", x=text.get("x", "0"), y=text.get("y", "0"), overflow="visible").append(outline)
