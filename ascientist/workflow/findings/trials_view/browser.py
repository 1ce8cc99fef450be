"""One reader's way through a stage's trials: what is chosen, which trial is in view, and the page that shows it."""

from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from itertools import islice, product
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ascientist.errors import InputError
from ascientist.lab.designs.scores import SCORES
from ascientist.lab.factors import Level, in_words
from ascientist.records.plans.plan import STAGE_WORDS
from ascientist.text import number, one_line
from ascientist.workflow.findings.trials_evidence import StageEvidence
from ascientist.workflow.findings.trials_table import knocked_out, trial_tables
from ascientist.workflow.findings.trials_view.cells import shown
from ascientist.workflow.findings.trials_view.grid import Arm, Grid
from ascientist.workflow.findings.trials_view.outputs import Outputs
from ascientist.workflow.findings.trials_view.selection import Comparison, Selection, first_selection
from ascientist.workflow.findings.trials_view.subjects import Items, Rows, Subjects, Trials

if TYPE_CHECKING:
    from ascientist.workflow.findings.trials_view.predicted_rows import PredictedRows

Page = dict[str, Any]
PAGE_LINES = 50
_MOST_TURNS = 200


@dataclass(frozen=True)
class Focus:
    """What the reader has chosen of the subject in view."""

    turn: tuple[int, int] | None = None  # a setting and a repeat; None for the first that the list was filtered for
    knockouts: bool = False
    first_row: int = 0
    differing_rows: bool = False


class TrialBrowser:
    def __init__(self, evidence: StageEvidence) -> None:
        self._evidence, self._plan = evidence, evidence.plan
        self._settings = self._plan.settings()
        self._subjects: Subjects
        if self._plan.design.kind == "observations":
            self._subjects = Rows(evidence)
        else:
            self._subjects = (Items if self._plan.design.kind == "items" else Trials)(evidence, self._grid)
        self._focus = Focus()
        self._select(first_selection(self._plan))
        self._place = 0

    @property
    def current(self) -> Level:
        """The seed, item or row in view, as `Study.trials` has it."""
        return None if self._position() is None else self._subjects.keys[self._place]

    def go_to(self, key: object) -> None:
        """A filter that hides it is lifted. Raises InputError if the stage has no such seed, item or row."""
        place = self._place_of(key)
        if place is None:
            evidence, name = self._evidence, self._subjects.key_name
            raise InputError(
                f"The {STAGE_WORDS[evidence.result.stage]} of {evidence.run.id} has no {name} {one_line(str(key))}. "
                f'Take one from study.trials("{evidence.run.id}", stage="{evidence.result.stage}").'
            )
        if place not in self._order:
            self._select(replace(self._selection, show="all", search=""))
        self._show(place)

    def change(self, position: int | None = None, **choices: Any) -> None:
        """Takes the keys of `Selection` and `Focus`, and a position in the list, from 0."""
        of_list = {each.name: choices.pop(each.name) for each in fields(Selection) if each.name in choices}
        if (selection := replace(self._selection, **of_list)) != self._selection:
            self._select(selection)
            named = self._place_of(selection.search.strip()) if "search" in of_list else None
            if named is not None and named in self._order:
                self._show(named)
            elif "sort" in of_list or self._position() is None:
                position = position or 0
            else:
                self._show(self._place)
        if position is not None and len(self._order):
            self._show(int(self._order[max(0, min(position, len(self._order) - 1))]))
        self._focus = replace(self._focus, **choices)

    def page(self) -> Page:
        evidence, plan, position = self._evidence, self._plan, self._position()
        first = (position or 0) // PAGE_LINES * PAGE_LINES
        return {
            "run": evidence.run.id,
            "title": plan.title,
            "stage": evidence.result.stage,
            "stages": {result.stage: STAGE_WORDS[result.stage] for result in evidence.run.results},
            "noun": self._subjects.noun,
            "conditions": list(plan.conditions),
            "metrics": list(plan.metrics),
            "settings": [in_words(setting) for setting in self._settings] if plan.factors else [],
            "has_knockouts": bool(knocked_out(evidence)),
            "knockouts": self._focus.knockouts,
            "selection": asdict(self._selection),
            "counts": self._counts,
            "total": len(self._subjects.keys),
            "count": len(self._order),
            "position": position,
            "first": first,
            "size": PAGE_LINES,
            "lines": self._lines(self._order[first : first + PAGE_LINES].tolist()),
            "subject": None if position is None else self._subject(),
        }

    def _select(self, selection: Selection) -> None:
        found = np.ones(len(self._subjects.keys), bool)
        for word in selection.search.casefold().split():
            found &= np.fromiter((word in text for text in self._texts), bool, len(found))
        self._comparison = Comparison(self._plan, self._grid, selection) if self._plan.conditions else None
        kept = self._comparison.kept() if self._comparison else {"all": found}
        order = np.flatnonzero(kept[selection.show] & found)
        self._order: NDArray[Any] = self._comparison.ordered(order) if self._comparison else order
        self._counts = {name: int((each & found).sum()) for name, each in kept.items()}
        self._selection = selection

    def _show(self, place: int) -> None:
        self._place, self._focus = place, replace(self._focus, turn=None, first_row=0)

    def _position(self) -> int | None:
        found = np.flatnonzero(self._order == self._place)
        return int(found[0]) if len(found) else None

    def _place_of(self, key: object) -> int | None:
        if isinstance(key, float) and key.is_integer():  # a row of a DataFrame of numbers has its seed so
            return self._places.get(str(key), self._places.get(str(int(key))))
        return self._places.get(str(key))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {str(key): place for place, key in enumerate(self._subjects.keys)}

    @cached_property
    def _grid(self) -> Grid:
        return Grid(self._plan, trial_tables(self._evidence, knockouts=True))

    @cached_property
    def _outputs(self) -> Outputs:
        return Outputs(self._evidence)

    @cached_property
    def _predicted_rows(self) -> "PredictedRows":
        from ascientist.workflow.findings.trials_view.predicted_rows import PredictedRows  # which imports pandas

        return PredictedRows(self._evidence, len(self._subjects.keys))

    @cached_property
    def _texts(self) -> list[str]:
        """All that can be found of each subject. It is made for the first search."""
        texts = ["\n".join(map(str, values)) for values in zip(*self._subjects.columns(), strict=True)]
        if self._plan.conditions:
            subjects = self._grid.subjects_by_seed()
            for seed, text in self._outputs.texts():
                if seed in subjects:
                    texts[subjects[seed]] += f"\n{text}"
        return list(map(str.casefold, texts))

    def _lines(self, places: list[int]) -> list[Page]:
        subjects, comparison, selection = self._subjects, self._comparison, self._selection
        lines = []
        for place, known in zip(places, subjects.fields(places), strict=True):
            line: Page = {"title": subjects.title(place), "text": subjects.line(known), "scores": "", "gap": None}
            if comparison:
                pair = {selection.baseline: comparison.baseline, selection.treatment: comparison.treatment}
                line["scores"] = " · ".join(f"{name} {number(means[place])}" for name, means in pair.items())
                line["gap"] = _gap(comparison.gaps[place]) if len(pair) > 1 else None
            lines.append(line)
        return lines

    def _subject(self) -> Page:
        subjects, place = self._subjects, self._place
        (known,) = subjects.fields([place])
        expected = subjects.expected(place)
        page: Page = {
            "place": place,
            "title": subjects.title(place),
            "fields": [{"name": name, "text": shown(value)} for name, value in known.items()],
            "notes": subjects.notes(),
            "gap": None,
            "turns": None,
            "arms": [],
            "test_rows": None,
        }
        if comparison := self._comparison:
            setting, repeat = self._turn(comparison)
            arms = [arm for arm in self._grid.scores if self._focus.knockouts or not arm.off]
            outputs = self._outputs.of_trial(int(self._grid.seeds[place, repeat]), setting, arms)
            expected = outputs.expected if expected is None else expected
            page["gap"] = _gap(comparison.gaps[place]) if len(self._plan.conditions) > 1 else None
            page["turns"] = self._turns(comparison, (setting, repeat))
            page["arms"] = [self._arm(arm, setting, repeat) | outputs.arms[arm] for arm in arms]
            page["notes"] += outputs.notes
            if self._plan.design.kind == "prediction":
                focus = self._focus
                page["test_rows"] = self._predicted_rows.page(
                    place, setting, arms, focus.first_row, focus.differing_rows
                )
        return page | {"expected": None if expected is None else shown(expected)}

    def _turn(self, comparison: Comparison) -> tuple[int, int]:
        """The setting and the repeat whose conditions stand side by side."""
        if self._focus.turn:
            return self._focus.turn[0], self._focus.turn[1]
        gaps = comparison.gaps_of_turns(self._place)
        wanted = {"disagree": comparison.differs[self._place], "wins": gaps > 0, "losses": gaps < 0}
        first = int(wanted[self._selection.show].argmax()) if self._selection.show in wanted else 0
        setting, repeat = divmod(first, self._plan.design.repeats)
        return (self._selection.setting or 0) + setting, repeat

    def _turns(self, comparison: Comparison, chosen: tuple[int, int]) -> Page | None:
        """The subject's scores in each setting and repeat, where it has several."""
        gaps, repeats = comparison.gaps_of_turns(self._place), self._plan.design.repeats
        if len(self._settings) * repeats == 1:
            return None
        rows = []
        for at, repeat in islice(product(range(len(gaps)), range(repeats)), _MOST_TURNS):
            setting = (self._selection.setting or 0) + at
            words = [in_words(self._settings[setting]), f"repeat {repeat + 1}" if repeats > 1 else ""]
            rows.append(
                {
                    "turn": [setting, repeat],
                    "chosen": (setting, repeat) == chosen,
                    "title": ", ".join(filter(None, words)),
                    "scores": [shown(float(scores[self._place, at, repeat])) for scores in comparison.scores.values()],
                    "gap": _gap(gaps[at, repeat]) if len(self._plan.conditions) > 1 else None,
                }
            )
        return {"rows": rows, "left_out": gaps.size - len(rows)}

    def _arm(self, arm: Arm, setting: int, repeat: int) -> Page:
        plan = self._plan
        by_condition = np.array(
            [self._grid.scores[Arm(name)][:, self._place, setting, repeat] for name in plan.conditions]
        )
        own = self._grid.scores[arm][:, self._place, setting, repeat].tolist()
        scores = []
        for (name, metric), value, rivals in zip(plan.metrics.items(), own, by_condition.T, strict=True):
            best = rivals.max() if metric.better == "higher" else rivals.min()
            is_best = not arm.off and bool(value == best and np.ptp(rivals) > 0)
            marks_items = plan.design.kind == "items" and metric.score and SCORES["items"][metric.score].binary
            right = value == 1 if marks_items else None
            scores.append({"name": name, "text": shown(value), "best": is_best, "right": right})
        about = f"Knock-out: {plan.mechanisms[arm.off]}, switched off." if arm.off else plan.conditions[arm.condition]
        return {
            "name": f"{arm.condition} without {arm.off}" if arm.off else arm.condition,
            "about": about,
            "off": arm.off,
            "scores": scores,
        }


def _gap(gap: float) -> Page:
    if not gap:
        return {"text": "tie", "tone": "plain"}
    return {"text": f"{'better' if gap > 0 else 'worse'} by {number(abs(gap))}", "tone": "good" if gap > 0 else "bad"}
