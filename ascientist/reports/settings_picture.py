"""Means with their intervals, as SVG: conditions across settings, in one panel or several."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from ascientist.lab.factors import level_text
from ascientist.lab.kinds.wording import as_words
from ascientist.records.runs.breakdown import Breakdown, BreakdownRow, Summary
from ascientist.reports.picture import WIDTH, Scale, clipped, document, round_ticks

MOST_CONDITIONS, MOST_PANELS, MOST_LEVELS = 8, 9, 24
# Okabe and Ito's colours. Each has a shape too, for a page in grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#111827", "#8c6d31")
_SHAPES = ("m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.5-3.5h7v7h-7z", "m0-5l4.5 8h-9z", "m0-5l5 5l-5 5l-5-5z")
_LETTER = 7  # pixels, at the picture's size of font
_AXIS_TITLE, _TICK_LABELS, _LINE = 24, 52, 18


@dataclass
class _Panel:
    title: str
    labels: list[str]
    rows: list[BreakdownRow]


class SettingsPicture:
    """One factor runs along the axis, and each setting of the others has a panel with its own scale."""

    def __init__(self, breakdown: Breakdown, title: str) -> None:
        self._title, self._breakdown = title, breakdown
        self._every_condition = list(breakdown.rows[0].conditions)
        self._conditions = self._every_condition[:MOST_CONDITIONS]
        numeric = [name for name in breakdown.by if _is_a_scale([row.setting[name] for row in breakdown.rows])]
        self._along = (numeric or breakdown.by)[-1]
        self._ordered = bool(numeric)
        panels = self._grouped()
        widest = max(len(panel.rows) for panel in panels)
        self._columns = min(2 if len(panels) == 4 else 3, len(panels), MOST_LEVELS // widest)
        self._panels = panels[: self._columns * MOST_PANELS // 3]

    def portion(self) -> str:
        """Says how much is drawn, where that is not all."""
        drawn, settings = sum(len(panel.rows) for panel in self._panels), len(self._breakdown.rows)
        parts = []
        if drawn < settings:
            parts.append(f"{drawn} of the {settings:,} settings")
        if len(self._conditions) < len(self._every_condition):
            parts.append(f"the first {len(self._conditions)} of the {len(self._every_condition)} conditions")
        return " and ".join(parts)

    def svg(self) -> str:
        parts, top = self._legend()
        panels, columns = self._panels, self._columns
        bands = math.ceil(len(panels) / columns)
        width = (WIDTH - _AXIS_TITLE) // columns
        room = (width - _TICK_LABELS) / max(len(panel.rows) for panel in panels)
        longest = max(len(label) for panel in panels for label in panel.labels) * _LETTER
        slanted = longest > room
        below = min(longest, 16 * _LETTER) * 3 // 4 + _LINE if slanted else _LINE + 8
        above = _LINE + 4 if panels[0].title else 8
        height = {1: 250, 2: 150}.get(bands, 105)
        for index, panel in enumerate(panels):
            left = _AXIS_TITLE + width * (index % columns) + _TICK_LABELS
            start = top + (above + height + below) * (index // columns) + above
            across = Scale(-0.5, len(panel.rows) - 0.5, left, left + width - _TICK_LABELS - 8)
            parts += self._panel(panel, across, start, start + height, slanted)
        bottom = top + (above + height + below) * bands
        if any(panels[0].labels):
            along = escape(as_words(self._along))
            parts.append(f'<text x="{WIDTH // 2 + 30}" y="{bottom + 12}" text-anchor="middle">{along}</text>')
        turned = f"translate(14 {(top + bottom - below) // 2}) rotate(-90)"
        parts.append(f'<text transform="{turned}" text-anchor="middle">{escape(clipped(self._title, 44))}</text>')
        return document(self._title, bottom + 22, parts)

    def _grouped(self) -> list[_Panel]:
        rows, along = self._breakdown.rows, self._along
        if len(self._breakdown.by) == 1 and not self._ordered and len(rows) <= MOST_PANELS and _differ_in_scale(rows):
            return [_Panel(f"{as_words(along)} = {level_text(row.setting[along])}", [""], [row]) for row in rows]
        panels: dict[str, _Panel] = {}
        for row in rows:
            others = {name: level_text(level) for name, level in row.setting.items() if name != along}
            title = ", ".join(f"{as_words(name)} = {level}" for name, level in others.items())
            panel = panels.setdefault(title, _Panel(title, [], []))
            if len(panel.rows) < MOST_LEVELS:
                panel.labels.append(level_text(row.setting[along]))
                panel.rows.append(row)
        return list(panels.values())

    def _legend(self) -> tuple[list[str], int]:
        """Returns its parts, and the height that they take."""
        parts, x, y = [], _AXIS_TITLE + _TICK_LABELS, 14
        for index, condition in enumerate(self._conditions):
            name = clipped(condition, 36)
            if x + 16 + len(name) * _LETTER > WIDTH:
                x, y = _AXIS_TITLE + _TICK_LABELS, y + _LINE
            parts += [_marker(index, x + 4, y), f'<text x="{x + 14}" y="{y + 4}">{escape(name)}</text>']
            x += 36 + len(name) * _LETTER
        return parts, y + 14

    def _panel(self, panel: _Panel, across: Scale, top: int, bottom: int, slanted: bool) -> list[str]:
        summaries = [row.conditions[name] for row in panel.rows for name in self._conditions]
        ticks = round_ticks([value for each in summaries for value in _extent(each)], 6 if bottom - top > 120 else 4)
        up = Scale(ticks[0], ticks[-1], bottom, top)
        title = clipped(panel.title, (across.end - across.start + _TICK_LABELS) // _LETTER)
        middle = (across.start + across.end - _TICK_LABELS // 2) // 2
        parts = [f'<text x="{middle}" y="{top - 10}" text-anchor="middle">{escape(title)}</text>']
        for tick in ticks:
            parts.append(f'<path d="M{across.start} {up(tick)}H{across.end}" stroke="#e5e7eb"/>')
            label = f"{tick:.6g}" if len(f"{tick:.6g}") <= 7 else f"{tick:.3g}"
            parts.append(f'<text x="{across.start - 5}" y="{up(tick) + 4:.1f}" text-anchor="end">{label}</text>')
        for place, label in enumerate(panel.labels):
            at = f"translate({across(place)} {bottom + (12 if slanted else _LINE)})"
            turn = ' rotate(-45)" text-anchor="end' if slanted else '" text-anchor="middle'
            parts.append(f'<text transform="{at}{turn}">{escape(clipped(label, 16) if slanted else label)}</text>')
        step = min(0.7 / len(self._conditions), 0.06 if self._ordered else 0.2)
        for index, name in enumerate(self._conditions):
            shift = (index - (len(self._conditions) - 1) / 2) * step
            points = [(across(place + shift), row.conditions[name]) for place, row in enumerate(panel.rows)]
            parts += self._series(index, points, up)
        return parts

    def _series(self, index: int, points: list[tuple[float, Summary]], up: Scale) -> list[str]:
        """Draws one condition. An interval with no bound runs to the panel's edge."""
        stroke = f'fill="none" stroke="{_COLOURS[index]}"'
        parts = []
        if self._ordered:
            line = "L".join(f"{x} {up(each.mean)}" for x, each in points)
            parts.append(f'<path d="M{line}" {stroke} opacity="0.6"/>')
        for x, each in points:
            low, high = each.ci
            ends = f"{up.start if low is None else up(low)}V{up.end if high is None else up(high)}"
            parts += [f'<path d="M{x} {ends}" {stroke} stroke-width="1.5"/>', _marker(index, x, up(each.mean))]
        return parts


def _marker(index: int, x: float, y: float) -> str:
    return f'<path d="M{x} {y}{_SHAPES[index % len(_SHAPES)]}" fill="{_COLOURS[index]}"/>'


def _extent(summary: Summary) -> list[float]:
    return [value for value in (summary.mean, *summary.ci) if value is not None]


def _is_a_scale(levels: Sequence[object]) -> bool:
    return len(set(levels)) > 1 and all(type(level) in (int, float) for level in levels)


def _differ_in_scale(rows: Sequence[BreakdownRow]) -> bool:
    """Whether one axis for all settings would squeeze some setting's conditions into a dot."""
    extents = [[value for each in row.conditions.values() for value in _extent(each)] for row in rows]
    spans = [max(values) - min(values) for values in extents]
    whole = max(map(max, extents)) - min(map(min, extents))
    return any(0 < span < whole / 20 for span in spans)
