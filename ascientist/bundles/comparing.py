"""What differs between a bundle and its rerun, each as a sentence that names the place."""

import csv
import io
import json
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from html.parser import HTMLParser
from itertools import islice, repeat, zip_longest
from zipfile import BadZipFile

from ascientist.records.plans.plan import Plan
from ascientist.records.runs.challenge import Rival
from ascientist.records.runs.finding import OPINIONS, ClaimResult, Flag
from ascientist.records.runs.specifications import Curve, Specification
from ascientist.text import count, one_line

# Libraries sum in another order on another processor.
TOLERANCE = 1e-6
MOST_NAMED = 5
_FACT = re.compile(
    r"-?\d+(?:[.,]\d+)*(?:e[-+]?\d+)?|\b(?:support|reject|inconclusive|confirmed|blocked)\b", re.IGNORECASE
)


def close(first: float | None, second: float | None) -> bool:
    if first is None or second is None:
        return first is second
    return math.isclose(first, second, rel_tol=TOLERANCE, abs_tol=1e-12)


def results(name: str, stored: bytes, rerun: bytes, plan: Plan, rules: int) -> list[str]:
    """How one of a stage's files differs from the rerun's."""
    if name.endswith(".csv"):
        found = list(_rows(stored, rerun, plan))
    elif stored == rerun or _alike(name, stored, rerun, rules):
        return []
    else:
        found = [": it does not hold what the rerun gives."]
    sentences = [f"{name}{one_line(sentence)}" for sentence in found[:MOST_NAMED]]
    if len(found) > MOST_NAMED:
        sentences.append(f"{name}: {count(len(found) - MOST_NAMED, 'more value')} differ.")
    return sentences


def _alike(name: str, stored: bytes, rerun: bytes, rules: int) -> bool:
    """Whether two files of predictions or rows differ by rounding alone."""
    import numpy as np

    try:
        if name.endswith(".npz"):
            if len(stored) > len(rerun):
                return False
            first, second = (np.load(io.BytesIO(content), allow_pickle=False) for content in (stored, rerun))
            # The trivial predictor came with version 4 of the rules, and each series' last value with version 5.
            keys = [key for key in second if rules >= 4 or not key.startswith(("typical_", "shares_"))]
            keys = [key for key in keys if rules >= 5 or not key.startswith("last_")]
            return all(np.allclose(first[key], second[key], rtol=TOLERANCE, atol=1e-9) for key in keys)
        return _same_values(list(map(json.loads, stored.splitlines())), list(map(json.loads, rerun.splitlines())))
    except (ValueError, LookupError, TypeError, EOFError, MemoryError, RecursionError, BadZipFile):
        return False


def _same_values(first: object, second: object, tolerance: float = TOLERANCE) -> bool:
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=tolerance, abs_tol=tolerance / 1000)
    if isinstance(first, dict) and isinstance(second, dict):
        return _same_values([list(first), *first.values()], [list(second), *second.values()], tolerance)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_same_values, first, second, repeat(tolerance)))
    return first == second


def _rows(stored: bytes, rerun: bytes, plan: Plan) -> Iterator[str]:
    metrics = [metric for metric, about in plan.metrics.items() if about.repeatable]
    again_reader = csv.DictReader(io.StringIO(rerun.decode(), newline=""))
    labels = [name for name in again_reader.fieldnames or () if name not in plan.metrics]  # condition, seed and more
    fresh = {tuple(row[name] for name in labels): row for row in again_reader}
    reader = csv.DictReader(io.StringIO(stored.decode("utf-8-sig", errors="replace"), newline=""))
    try:
        for row in islice(reader, 2 * len(fresh)):
            key = tuple(str(row.get(name)) for name in labels)
            where = f", line {reader.line_num} ({key[0][:60]}, seed {key[1][:20]})"
            if (again := fresh.pop(key, None)) is None:
                yield f"{where}: the rerun has no such row."
                continue
            for metric in metrics:
                if not close(_number(row.get(metric)), float(again[metric])):
                    yield f"{where}: {metric} is {str(row.get(metric))[:40]}, and the rerun gives {again[metric]}."
    except csv.Error:
        yield f", line {reader.line_num}: it cannot be read."
    yield from (f": the row of {condition} on seed {seed} is missing." for condition, seed, *_ in fresh)


def _number(text: str | None) -> float | None:
    try:
        return float(text or "")
    except ValueError:
        return None


def claim(reported: ClaimResult, found: ClaimResult, *, numbers: bool) -> str | None:
    """What is reported and what was found, where the verdict differs or, with `numbers`, a figure does."""
    if reported.verdict != found.verdict:
        return f"the verdict is reported as {reported.verdict}, and is {found.verdict} ({found.figures()})"
    if reported.statement() != found.statement():
        return f'it is reported as "{reported.statement()}", which the plan does not claim'
    if not numbers:
        return None
    # A difference of two means, and a p far out in the tail, magnify the rows' last digits.
    slack = 1e-4 * max(abs(value or 0) for value in (found.estimate, *found.ci))
    figures = [
        ("the estimate", reported.estimate, found.estimate, slack),
        ("the interval's lower end", reported.ci[0], found.ci[0], slack),
        ("the interval's upper end", reported.ci[1], found.ci[1], slack),
        ("p", reported.p, found.p, 1e-3 * found.p + 1e-12),
        ("the number of trials", reported.trials, found.trials, 0),
        ("the standard error", reported.standard_error, found.standard_error, slack),
    ]
    if reported.power and found.power:
        figures += [
            ("the effect that the power assumes", reported.power.effect, found.power.effect, slack),
            ("the power", reported.power.chance, found.power.chance, 1e-3),
            ("the planned number of trials", reported.power.trials, found.power.trials, 0),
            ("the advised number of trials", reported.power.suggested_trials, found.power.suggested_trials, 1),
        ]
    for what, first, second, allowed in figures:
        if not close(first, second) and (first is None or second is None or abs(first - second) > allowed):
            return f"{what} is reported as {first}, and is {second}"
    if (reported.method, reported.resampled) != (found.method, found.resampled):
        return f'the method is reported as "{reported.method[:200]}", and is "{found.method}"'
    shown = {"parts", "textbook", "rare_failure", "assumption_free", "look", "winners", "pair"}
    shown |= {"unit", "clusters", "seeds", "left_out", "means"}
    for key, value in found.model_dump(mode="json", include=shown).items():
        if not _same_values(reported.model_dump(mode="json", include={key})[key], value, tolerance=1e-3):
            return f'its "{key}" is not as reported'
    if bool(reported.power) != bool(found.power):
        return "the power is not as reported"
    return None


def rival(reported: Rival, found: Rival, *, numbers: bool) -> Iterator[str]:
    """How a rival's meeting differs from its rerun."""
    assert reported.meeting and found.meeting
    before, after = reported.meeting.retests, found.meeting.retests
    if reported.outcome != found.outcome:
        yield f'Against {reported.name} it reports "{reported.outcome}", and the rerun gives "{found.outcome}".'
    elif [(each.claim, each.before) for each in before] != [(each.claim, each.before) for each in after]:
        yield f"The claims that {reported.name} is reported to test are not the finding's."
    elif numbers:
        for one, other in zip(before, after, strict=True):
            if how := claim(one.result, other.result, numbers=True):
                yield f"Claim {one.claim} against {reported.name}: {how}."


def flags(reported: Sequence[Flag], found: Sequence[Flag]) -> Iterator[tuple[Flag, str]]:
    """Each flag of the audit that only one side has."""
    before, now = ({(f.check, f.severity): f for f in each if f.check not in OPINIONS} for each in (reported, found))
    for key, flag in now.items():
        if key not in before:
            yield flag, f"The audit raises {flag.check} ({flag.severity}), which is not reported: {flag.message}"
    for key, flag in before.items():
        if key not in now:
            yield flag, f"The reported flag {flag.check} ({flag.severity}) is not raised again."


def first_difference(name: str, stored: str, fresh: str) -> str | None:
    """The first place where a text is not what its data gives."""
    for number, (line, wanted) in enumerate(zip_longest(stored.splitlines(), fresh.splitlines(), fillvalue=""), 1):
        if line != wanted:
            place = next(place for place, pair in enumerate(zip_longest(line, wanted)) if pair[0] != pair[1])
            start = max(0, place - 40)
            has = one_line(line[start : start + 90])
            gives = one_line(wanted[start : start + 90])
            return f'{name}, line {number}: it has "{has}" in place of "{gives}".'
    return None


def unknown_fact(name: str, stored: str, known: str) -> str | None:
    """The first number or verdict of a text that `known` lacks. That none is found does not make the text true."""
    facts = set(_FACT.findall(known.replace("\\", "").lower()))
    for line in stored.replace("\\", "").splitlines():
        for fact in _FACT.finditer(line):
            if fact[0].lower() not in facts:
                around = one_line(line[max(0, fact.start() - 40) : fact.end() + 40])
                return f'{name}: {fact[0][:40]} in "{around[:120]}" does not follow from the trials.'
    return None


def verdict_line(name: str, report: str, standings: Collection[str]) -> str | None:
    """Every release's report has its verdict after "Verdict:", before anything but the title."""
    text = visible_text(report) if name.endswith(".html") else report.replace("\\", "").replace("**", "")
    stated = re.findall(r"^\s*Verdict: (.*?)\.?\s*$", text, re.MULTILINE)
    if stated and stated[0] in standings:
        return None
    said = f'the verdict "{stated[0][:80]}"' if stated else "no verdict"
    return f'{name}: it gives {said}, and the trials give "{min(standings)}".'


def visible_text(page: str) -> str:
    """What a reader of an HTML page sees, without its figures, and with a line for each block."""
    parser = _VisibleText()
    parser.feed(page)
    return "".join(parser.parts)


class _VisibleText(HTMLParser):
    _HIDDEN = ("style", "script", "svg")
    _INLINE = ("a", "strong", "em", "cite", "code")

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._hidden = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in self._HIDDEN:
            self._hidden += 1
        if tag not in self._INLINE:
            self.parts.append("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag in self._HIDDEN:
            self._hidden = max(0, self._hidden - 1)

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.parts.append(data)


def versions(recorded: Mapping[str, str], here: Mapping[str, str]) -> list[str]:
    return [
        f"{name} {here[name]}, not {version}"
        for name, version in recorded.items()
        if here.get(name, version) != version
    ]


def curves(reported: Sequence[Curve], rerun: Sequence[Curve]) -> list[str]:
    """Names each specification that only one side has, or that came out otherwise."""
    then, now = (
        {(curve.claim, each.about): each for curve in side for each in curve.specifications}
        for side in (reported, rerun)
    )
    differences = []
    for number, about in dict.fromkeys([*then, *now]):
        stored, again = then.get((number, about)), now.get((number, about))
        if stored is None or again is None:
            how = "is left out of the report" if stored is None else "is reported, and the data do not give it"
        elif not _are_the_same(stored, again):
            how = "comes out otherwise than is reported"
        else:
            continue
        differences.append(f"Claim {number}: the analysis {about} {how}.")
    if not differences and [each.not_computed for each in reported] != [each.not_computed for each in rerun]:
        differences.append("The analyses that the rows do not allow are not those that are reported.")
    if not differences and [each.like_neighbours for each in reported] != [each.like_neighbours for each in rerun]:
        differences.append("The report is wrong about whether neighbouring rows are alike.")
    return differences


def _are_the_same(stored: Specification, again: Specification) -> bool:
    tolerance = 1e-4 * (again.ci[1] - again.ci[0])
    pairs = zip((stored.estimate, *stored.ci), (again.estimate, *again.ci), strict=True)
    numbers = {"estimate", "ci"}
    has_the_words = stored.model_dump(exclude=numbers) == again.model_dump(exclude=numbers)
    return has_the_words and all(abs(one - other) <= tolerance for one, other in pairs)
