"""A search's report as a document, with a function for each section."""

from collections import Counter
from pathlib import Path

from ascientist.records.base import now
from ascientist.records.improving import result_words, search_words
from ascientist.records.improving.course import course
from ascientist.records.improving.search import Change, Outcome, Search
from ascientist.records.runs import check_words, design_words, summary
from ascientist.records.runs.run import Run
from ascientist.reports import run_opening
from ascientist.reports.content import Report
from ascientist.reports.search_figure import search_svg
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.nodes import Content, Document, Node, Tone, bullets, heading, paragraph, strong
from ascientist.text import count, joined, one_line, printable, shorten

_FIGURE = "search.svg"
_LONGEST_DIFF = 20_000  # characters; the record has the rest
_LONGEST_CELL = 300
_MOST_FILES = 40


def search_document(search: Search, run: Run | None, study: Path) -> Document:
    """`run` is the final run as it stands now, and `study` the folder that has the patch."""
    about = f"The {one_line(search.goal.metric)} of each attempt, and of the best version so far"
    points = course(search, run) if search.changes else None
    outcomes = result_words.outcome_words(search, run)
    blocks = [
        paragraph(Node("emphasis", nodes.text(search_words.question(search)))),
        _answer_box(search, run),
        *_result(search, run, study),
        *(_final_run(run) if run else []),
        *_course(search, outcomes, about if points else None),
        *_attempts(search, outcomes),
        *_terms(search),
        *_comments(search),
        *_history(search),
    ]
    pictures = {}
    if points:
        pictures[_FIGURE] = printable(search_svg(points, search.goal, outcomes, about)).encode(errors="replace")
    return Document(nodes.text(f"Improving {search.goal.name}"), blocks, style="report", pictures=pictures)


def _answer_box(search: Search, run: Run | None) -> Node:
    lead, rest = result_words.answer_in_parts(search, run)
    box = [paragraph(strong(lead), f" {rest}")]
    if run and run.confirmed:
        box.append(paragraph(check_words.establishment(run.confirmed, run.checks)))
    if run:
        faults = [flag for flag in run.flags if flag.severity == "block"]
        box += [
            Node("flag", nodes.inlines([strong(f"{flag.label()} (block):"), f" {flag.message}"])) for flag in faults
        ]
        if warnings := sum(flag.severity == "warn" for flag in run.flags if _has_result(run)):
            box.append(run_opening.pointer_to_warnings(warnings))
    if search.notices:
        link = nodes.page_link("the notice" if len(search.notices) == 1 else "the notices", "notices")
        box.append(paragraph("Read ", link, " on how the search was set up."))
    if search.status == "stopped":
        box.append(
            paragraph("The search was cut short. ", _code(f"ascientist resume {search.id}"), " goes on with it.")
        )
    return nodes.verdict(box, _tone(run))


def _tone(run: Run | None) -> Tone:
    if run is None:
        return "neutral"
    if run.blocked or run.status == "failed":
        return "trouble"
    return "confirmed" if run.established else "neutral"


def _has_result(run: Run) -> bool:
    return run.passed == "full" and run.result is not None


def _result(search: Search, run: Run | None, study: Path) -> list[Node]:
    if not search.best:
        return []
    if run and run.confirmed:
        blocks = [heading("The changes", id="changes"), *_how_to_apply(search, run, study)]
    else:
        kept: list[Content] = [" They are kept in ", _code(search.patch), " for you to read."] if search.patch else []
        blocks = [
            heading("The changes that are not confirmed", id="changes"),
            paragraph("These won their races, which is no evidence that they help.", *kept),
        ]
    for change in search.best_changes():
        blocks += [heading(f"Change {change.number}: {change.name}", level=2), *_reason(change)]
        if change.final_gain or change.needed:
            blocks.append(paragraph(strong(search_words.measured_gain(search, change))))
        blocks.append(_diff(change))
    return blocks


def _how_to_apply(search: Search, run: Run, study: Path) -> list[Node]:
    command = result_words.apply_command(search, run, study)
    if command is None:
        return []
    first = result_words.commit_first(search)
    return [
        paragraph("Your files are as you left them. In your folder, this adds a commit for each change:"),
        nodes.listing(command),
        *([paragraph(strong(first))] if first else []),
    ]


def _final_run(run: Run) -> list[Node]:
    name: Content = nodes.document_link(f"the report of {run.id}", f"../../runs/{run.id}/report")
    more: list[Content] = [" The rest is in ", name, "."] if run.report else []
    blocks = [heading("The final run", id="final-run")]
    if not _has_result(run):
        return [*blocks, paragraph(f"{run.id} has no result: {run.outcome()}. {run.reason or ''}".strip(), *more)]
    said = [f"The result met the original in {run.id}, on which nothing was chosen.", *summary.evidence(run)]
    blocks.append(paragraph(" ".join([*said, *summary.cautions(run), *design_words.scope_of(run)]), *more))
    blocks += run_opening.checks(Report(run, None), run.finding)
    if run.rivals:
        blocks.append(heading("Rivals", level=2))
        blocks.append(bullets(" ".join(summary.rival_sentences(run, rival)) for rival in run.rivals))
    if numbers := check_words.open_questions(run.questions):
        blocks.append(heading("Open questions", level=2))
        blocks.append(
            bullets([strong(f"Question {number}:"), f" {run.questions[number - 1].text}"] for number in numbers)
        )
        blocks.append(nodes.note(_code(f"ascientist answer {run.id} NUMBER TEXT"), " answers one."))
    return blocks


def _course(search: Search, outcomes: dict[Outcome, str], figure: str | None) -> list[Node]:
    tally = Counter(change.outcome for change in search.changes)
    counts = "; ".join(f"{words}: {tally[outcome]:,}" for outcome, words in outcomes.items())
    tried = f"It made {count(len(search.changes), 'attempt')} ({counts})." if counts else "No change was tried."
    said = " ".join(filter(None, [search_words.noise(search), tried, search.ending]))
    blocks = [heading("The search", id="search"), paragraph(said)]
    if figure:
        key = (
            "Each attempt stands at the best so far plus its gain in their race, with a 95% interval. The line adds up "
            "the winners' gains, and its band is the original's standard deviation between runs. A triangle on the "
            "edge is a score beyond the axis."
        )
        blocks += [nodes.chart(_FIGURE, figure), nodes.note(key), paragraph(strong(result_words.TOO_HOPEFUL))]
    return blocks


def _attempts(search: Search, outcomes: dict[Outcome, str]) -> list[Node]:
    if not search.changes:
        return []
    rows: list[list[Content]] = [
        [
            str(change.number),
            change.name,
            strong(outcomes["kept"]) if change.outcome == "kept" else outcomes[change.outcome],
            result_words.signed_gain(change.gain),
            str(change.runs),
            shorten(one_line(change.message), _LONGEST_CELL),
        ]
        for change in search.changes
    ]
    return [
        heading("Every attempt", id="attempts"),
        nodes.table(["No.", "Change", "Outcome", "Race gain", "Runs", "Why"], rows),
        nodes.note("A gain is against the best version at that time, with its 95% interval. Positive is better."),
        *(_folded_attempt(change, outcomes[change.outcome]) for change in search.changes),
    ]


def _folded_attempt(change: Change, outcome: str) -> Node:
    blocks = _reason(change)
    if len(change.message) > _LONGEST_CELL:
        blocks.append(paragraph(change.message))
    if change.gain_again:
        blocks.append(
            paragraph(f"Its gain when it was taken out, on new seeds: {result_words.signed_gain(change.gain_again)}.")
        )
    blocks.append(_diff(change))
    if change.output:
        blocks += [nodes.note("The end of what it printed:"), nodes.listing(change.output)]
    return nodes.folded(f"Attempt {change.number}: {change.name} ({outcome})", *blocks)


def _reason(change: Change) -> list[Node]:
    return [*([paragraph(change.reason)] if change.reason else []), nodes.note(result_words.origin(change))]


def _diff(change: Change) -> Node:
    return nodes.listing(shorten(change.diff, _LONGEST_DIFF), "diff") if change.diff else nodes.note("It has no diff.")


def _terms(search: Search) -> list[Node]:
    goal, shown = search.goal, search.editable[:_MOST_FILES]
    if rest := len(search.editable) - len(shown):
        shown.append(count(rest, "more file"))
    items = [f"Editable: {joined(shown) or 'no file that was there'}."]
    if goal.edit:
        items.append(f"Edits had to stay within {joined(goal.edit)}.")
    items.append("Frozen: every other file, the command, and how its metric is read.")
    if goal.check:
        items.append(f"Each change had to pass this check: {goal.check}")
    if search.packages:
        items.append(f"Installed, since the original lacked them: {joined(search.packages)}.")
    blocks = [heading("What could change", id="terms"), bullets(items)]
    if search.notices:
        blocks += [heading("Notices", level=2, id="notices"), bullets(search.notices)]
    return blocks


def _comments(search: Search) -> list[Node]:
    blocks = []
    for place, comment in enumerate(search.comments):
        unread = "" if place < search.comments_read else " (which the model did not read)"
        blocks.append(Node("quotation", nodes.text(f"{comment.author} commented{unread}: {comment.text}")))
    return [heading("Comments"), *blocks] if blocks else []


def _history(search: Search) -> list[Node]:
    goal = search.goal
    is_owned = goal.design is not None and goal.design.owned
    facts = {
        "Metric": f"{goal.metric}, where {'lower' if goal.lower else 'higher'} is better",
        "Score from": "ascientist, which scores the predictions" if is_owned else goal.metrics_file or "the command",
        "Changes by": joined(list(dict.fromkeys(change.author for change in search.changes))),
        "Runs in races": f"{sum(change.runs for change in search.changes):,}",
        "Model cost": str(search.usage),
        "Time": result_words.duration(search.seconds),
        "Started": f"{search.started:%Y-%m-%d %H:%M} UTC",
    }
    written = f"This was written on {now():%Y-%m-%d %H:%M} UTC. In the study's folder, "
    return [
        heading("Command, cost and time"),
        nodes.listing(goal.command),
        nodes.facts({name: fact for name, fact in facts.items() if fact}),
        nodes.note(written, _code(f"ascientist report {search.id}"), " writes it again."),
    ]


def _code(text: str) -> Node:
    return Node("code", text=printable(text))
