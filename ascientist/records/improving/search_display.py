"""A search or its result at the end of a cell: the answer, then the changes, with each attempt folded away."""

from collections.abc import Iterator
from html import escape

from ascientist.records import display, run_display
from ascientist.records.improving import result_words, search_words
from ascientist.records.improving.search import Improvement, Search
from ascientist.records.runs import check_words
from ascientist.records.runs.run import Run
from ascientist.text import count


def improvement_html(improvement: Improvement) -> str:
    search, run = improvement.search, improvement.run
    lead, rest = result_words.answer_in_parts(search, run)
    parts = [
        _paragraph(search_words.question(search)),
        f'<p style="font-size:1.15em;white-space:pre-line"><strong>{escape(lead)}</strong> {escape(rest)}</p>',
    ]
    if run and run.confirmed:
        parts += _result(search)
        if not run.established:  # else the warnings say how it stands
            parts.append(_paragraph(check_words.establishment(run.confirmed, run.checks)))
    if run:
        parts += map(_paragraph, run_display.warnings(run))
    parts += [f"<p><strong>Not done:</strong> {escape(problem)}</p>" for problem in improvement.problems]
    parts += map(_paragraph, search.notices)
    parts.append(f"<p>The report is <code>{escape(improvement.report)}</code>.</p>")
    if search.changes:
        summary = f"<summary>{count(len(search.changes), 'attempt')}</summary>"
        parts.append(f"<details>{summary}{_attempts(search, run)}</details>")
    return "".join([*parts, _about(search)])


def search_html(search: Search) -> str:
    """A search does not hold its final run, so this gives no answer where there is such a run."""
    parts = [_paragraph(search_words.question(search))]
    if search.run:
        report = escape(f'study.report("{search.id}")')
        parts.append(f"<p>Only {escape(search.run)} can confirm a gain. <code>{report}</code> gives its answer.</p>")
    else:
        parts.append(f"<p><strong>{escape(search_words.answer(search, None))}</strong></p>")
    sentences = [search.activity, search_words.noise(search), search.ending, *search.notices]
    parts += [_paragraph(sentence) for sentence in sentences if sentence]
    return "".join([*parts, _attempts(search, None) if search.changes else "", _about(search)])


def _result(search: Search) -> Iterator[str]:
    rows = [
        [change.name, change.reason, search_words.measured_gain(search, change)] for change in search.best_changes()
    ]
    yield display.html_table(["change", "reason", "in the final run"], [list(map(escape, row)) for row in rows])
    if search.patch:
        patch = f"<code>{escape(search.patch)}</code>"
        first = escape(result_words.commit_first(search))
        yield f"<p>Apply them with <code>git am</code> and the file {patch} in the study's folder. {first}</p>"


def _attempts(search: Search, run: Run | None) -> str:
    outcomes = result_words.outcome_words(search, run)
    latest = search.changes[-display.MAX_ROWS :]
    rows = [
        [str(each.number), each.name, outcomes[each.outcome], result_words.signed_gain(each.gain), each.message]
        for each in latest
    ]
    table = display.html_table(["", "change", "outcome", "race gain", "why"], [list(map(escape, row)) for row in rows])
    rest = f"The last {len(latest)} of {len(search.changes):,}. " if len(latest) < len(search.changes) else ""
    return table + _paragraph(rest + result_words.TOO_HOPEFUL)


def _about(search: Search) -> str:
    about = f"{search.id} · {search.status} · {result_words.duration(search.seconds)} · {search.usage}"
    return f'<p style="opacity:.7">{escape(about)}</p>'


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"
