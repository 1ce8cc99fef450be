"""A run or a batch at the end of a cell: its answer in words, then its evidence, with the rest folded away."""

from collections.abc import Iterator
from html import escape

from ascientist.records import display
from ascientist.records.plans.plan import STAGE_WORDS
from ascientist.records.runs import check_words, headline, summary
from ascientist.records.runs.answer import answer_in_parts, question
from ascientist.records.runs.checks import holding_back
from ascientist.records.runs.claim_answers import claim_question
from ascientist.records.runs.run import Batch, Run
from ascientist.text import count, number

_MOST_CARDS = 3
_FOLDED = {
    "Checks": ("checks", "rivals", "questions"),
    "Files and cost": ("author", "iterations", "usage", "notebook", "report"),
}


def answer_of(run: Run) -> tuple[str, str]:
    """The first sentence and the rest, also for a run that has no result."""
    if run.status == "running":
        return "It is still running.", run.activity
    if run.status != "completed":
        verb = "failed" if run.status == "failed" else f"was {run.status}"
        return f"No answer: the run {verb} {run.where()}.", run.reason or ""
    lead, evidence, caution = answer_in_parts(run.plan, run.finding, run.stage)
    return lead, " ".join([*evidence, caution]).strip()


def run_html(run: Run) -> str:
    lead, rest = answer_of(run)
    about = f"{run.id} of {run.experiment} · {run.plan.title}"
    if run.status == "completed":
        about += f" · {summary.in_a_word(run)}"
    parts = [
        f"<p>{escape(question(run.plan))}</p>",
        f'<p style="font-size:1.15em;white-space:pre-line"><strong>{escape(lead)}</strong> {escape(rest)}</p>',
        _claims(run),
        *(f"<p>{escape(warning)}</p>" for warning in warnings(run)),
        *(f"<p>{step}</p>" for step in _next_steps(run)),
        *_folded(run),
        f'<p style="opacity:.7">{escape(about)}</p>',
    ]
    return "".join(parts)


def batch_html(batch: Batch) -> str:
    parts = []
    if batch.digest:
        parts.append(f"<p><strong>{escape(batch.digest.summary())}</strong> {escape(batch.digest.spending())}</p>")
    if batch.meta:
        parts.append(f"<p><strong>Across the runs: {escape(batch.meta.summary())}.</strong></p>")
        parts += [f"<p>{escape(f'{claim.statement}. {claim.reading()}')}</p>" for claim in batch.meta.claims]
    if len(batch.runs) > _MOST_CARDS:
        parts.append(display.table(batch.runs))
    else:
        parts.append("<hr>".join(map(run_html, batch.runs)))
    parts += [f"<p><strong>Not done:</strong> {escape(problem)}</p>" for problem in batch.problems]
    if batch.operations and not batch.runs:
        parts.append(display.table(batch.operations))
    return "".join(parts) or "<p>There was nothing to run.</p>"


def _claims(run: Run) -> str:
    """Says how sure the answer is. Several claims get a table, which has the figures as they are stored."""
    if len(run.claims) < 2:
        return "".join(f"<p>{escape(sentence)}</p>" for sentence in summary.evidence(run))
    finding = run.finding
    rows = [
        [
            claim_question(run.plan, claim),
            headline.outcome(claim.verdict, finding, run.stage),
            f"{claim.quantity()} {number(claim.estimate)}",
            claim.interval(),
            claim.chance(),
            count(claim.trials, claim.unit),
        ]
        for claim in run.claims
    ]
    head = ["claim", "outcome", "estimate", "95% interval", "p-value", "rests on"]
    return display.html_table(head, [list(map(escape, row)) for row in rows])


def warnings(run: Run) -> Iterator[str]:
    """What a reader must see without unfolding anything."""
    for flag in run.flags:
        if flag.severity != "note" and flag.check != "rival" and flag.message != run.reason:
            yield f"{'Blocked' if flag.severity == 'block' else 'Warning'}: {flag.message}"
    yield from (" ".join(summary.rival_sentences(run, rival)) for rival in run.rivals)
    if run.established:
        yield check_words.establishment(run.confirmed, run.checks)
    yield from summary.on_its_size(run)
    yield from summary.cautions(run)
    yield from run.remarks()


def _next_steps(run: Run) -> Iterator[str]:
    def call(method: str, options: str = "") -> str:
        return "<code>" + escape(f'study.{method}("{run.id}"{options})') + "</code>"

    steps = []
    if run.results:
        steps.append(f"{call('view')} shows its trials, and {call('trials')} gives them as a DataFrame.")
    if run.status == "completed" and run.stage == "pilot" and not run.blocked:
        approval = call("run", ', stage="full"')
        steps.append(f"{approval} approves the {STAGE_WORDS['full']}.")
    if run.confirmed and any(check.name == "challenged" for check in holding_back(run.checks)) and not run.questions:
        steps.append(f"{call('challenge')} has a model challenge it.")
    if run.stopped:
        steps.append(f"{call('resume')} resumes it.")
    if steps:
        yield " ".join(steps)


def _folded(run: Run) -> Iterator[str]:
    remarks = [flag.message for flag in run.flags if flag.severity == "note"]
    remarks += [remark for claim in run.claims for remark in [f"{claim.figures()}.", *claim.remarks()]]
    for title, names in _FOLDED.items():
        fields = {name: getattr(run, name) for name in names}
        if title == "Checks":
            fields["remarks"] = list(dict.fromkeys(remarks))
        if any(fields.values()):
            yield f"<details><summary>{title}</summary>{display.shown(fields)}</details>"
