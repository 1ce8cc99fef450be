"""How `analyse` prints its claims and its breakdown."""

from collections.abc import Iterator, Sequence

from ascientist.lab.factors import level_text
from ascientist.records.runs.breakdown import Breakdown
from ascientist.records.runs.breakdown_words import mean_text, ranking_sentences, with_spread
from ascientist.records.runs.finding import Analysis, ClaimResult
from ascientist.records.runs.headline import part_line, shared_remarks
from ascientist.text import number, one_line

_MOST_SETTINGS = 40
_MOST_PARTS = 12
_INDENT = " " * 4


def analysis_lines(found: Analysis) -> Iterator[str]:
    for each in found.breakdown:
        yield from _breakdown_lines(each)
        yield ""
    shared = shared_remarks(found.claims)
    for claim in found.claims:
        yield from _claim_lines(claim, shared)
        yield f"            By {claim.method}"
    yield from (f"  Note:     {one_line(remark)}" for remark in shared)
    verdict = f"{found.verdict} (not audited)" if found.verdict else "none, as the plan makes no claim"
    yield f"  Verdict:  {verdict}"


def _claim_lines(claim: ClaimResult, shared: Sequence[str]) -> Iterator[str]:
    """Leaves out the `shared` remarks, which the caller prints once for all claims."""
    yield f"  Claim:    {one_line(claim.statement())}: {claim.verdict}"
    details = [f"It tests: {claim.hypothesis}"] if claim.hypothesis else []
    details.append(claim.figures())
    details += [f"- {part_line(part)}" for part in claim.parts[:_MOST_PARTS]]
    if len(claim.parts) > _MOST_PARTS:
        details.append(f"- and {len(claim.parts) - _MOST_PARTS:,} more; --json has all")
    details += [remark for remark in claim.remarks() if remark not in shared]
    yield from (f"{'':12}{one_line(detail)}" for detail in details)


def _breakdown_lines(breakdown: Breakdown) -> Iterator[str]:
    shown = breakdown.rows[:_MOST_SETTINGS]
    if not breakdown.by:
        (row,) = shown
        yield f"  {one_line(breakdown.metric)}, over {row.observations:,} observations"
        table = [["condition", "mean", "SD", "95% interval", "rank"]]
        for name, each in row.conditions.items():
            spread = "" if each.sd is None else number(each.sd)
            interval = "" if None in each.ci else " to ".join(number(end or 0) for end in each.ci)
            table.append([name, mean_text(each.mean), spread, interval, f"{each.rank:g}"])
    else:
        has_spread = any(each.sd is not None for row in shown for each in row.conditions.values())
        title = one_line(f"{breakdown.metric} by {', '.join(breakdown.by)}")
        yield f"  {title}: mean ± SD" if has_spread else f"  {title}"
        table = [[", ".join(breakdown.by), *shown[0].conditions, "n"]]
        for row in shown:
            cells = (with_spread(each.mean, each.sd) for each in row.conditions.values())
            table.append([", ".join(map(level_text, row.setting.values())), *cells, f"{row.observations:,}"])
    yield from _aligned(table)
    if len(shown) < len(breakdown.rows):
        yield f"{_INDENT}and {len(breakdown.rows) - len(shown):,} more; --json has all"
    if breakdown.ranking:
        sentences = ranking_sentences(breakdown.ranking, len(breakdown.rows))
        yield from (f"{_INDENT}{one_line(sentence)}" for sentence in sentences)


def _aligned(table: Sequence[Sequence[str]]) -> Iterator[str]:
    """The first column to the left, and the figures to the right."""
    rows = [[one_line(cell)[:50] for cell in row] for row in table]
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    for label, *figures in rows:
        yield _INDENT + "  ".join([label.ljust(first), *map(str.rjust, figures, others)])
