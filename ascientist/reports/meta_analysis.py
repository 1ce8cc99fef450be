"""A meta-analysis as a document."""

from collections import defaultdict
from collections.abc import Sequence

from ascientist.records.findings.meta import Meta, Synthesis
from ascientist.records.findings.meta_answer import answer_across_runs
from ascientist.records.runs.answer import answer
from ascientist.records.runs.run import Run
from ascientist.reports.forest import forest
from ascientist.reports.run_opening import asked
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.nodes import Content, Document, Node, heading, paragraph
from ascientist.text import count


def meta_document(meta: Meta, runs: Sequence[Run], other_runs: int) -> Document:
    """Builds the report on several runs of one plan. `other_runs` counts the experiment's runs that it leaves out."""
    plan = runs[0].plan
    blocks = [asked(plan), _verdict(meta, runs, other_runs)]
    pictures = {}
    for index, claim in enumerate(meta.claims, 1):
        picture = f"forest-{index}.svg"
        pictures[picture] = forest(claim).encode(errors="replace")
        blocks += [
            heading(f"Claim {index}: {claim.statement}"),
            nodes.chart(picture, "Each run's estimate and interval"),
            paragraph(claim.reading()),
        ]
        if words := plan.claims[index - 1].hypothesis:
            blocks.insert(-2, paragraph("It tests: ", Node("emphasis", nodes.text(words))))
        blocks.append(nodes.bullets(_remarks(runs, claim, index - 1)))
    blocks += [heading("The runs"), paragraph(f"Hypothesis behind the plan: {plan.hypothesis}"), _runs_table(runs)]
    blocks += _implementations(meta)
    return Document(
        nodes.text(plan.title), blocks, pictures=pictures, style="report", window_title=f"Across runs: {plan.title}"
    )


def _verdict(meta: Meta, runs: Sequence[Run], other_runs: int) -> Node:
    lead, evidence, caution = answer_across_runs(runs[0].plan, meta)
    box = [paragraph(nodes.strong(lead), " ", " ".join([*evidence, caution]).strip())]
    box.append(paragraph(f"Across runs: {meta.summary()}."))
    if all(run.stage != "full" for run in runs):
        box.append(paragraph("These are pilots, which confirm nothing."))
    if not any(run.built for run in runs):
        box.append(paragraph("All runs have the researcher's code, so only their seeds differ."))
    if runs[0].plan.design.owned:
        box.append(paragraph("All runs have the same data, so their agreement is no test on new data."))
    if any(run.blocked and run.verdict for run in runs):
        box.append(paragraph("A blocked verdict counts as inconclusive."))
    if other_runs:
        box.append(paragraph(f"The experiment has {count(other_runs, 'other run')}, not counted here."))
    return nodes.verdict(box)


def _remarks(runs: Sequence[Run], claim: Synthesis, index: int) -> list[str]:
    """Each remark on the claim, once, with the runs that have it."""
    counted, runs_of = {each.run for each in claim.estimates}, defaultdict(list)
    for run in runs:
        for remark in run.claims[index].remarks() if run.id in counted else ():
            runs_of[remark].append(run.id)
    return [f"{', '.join(ids)}: {remark}" for remark, ids in runs_of.items()]


def _runs_table(runs: Sequence[Run]) -> Node:
    rows: list[list[Content]] = [
        [nodes.document_link(run.id, f"../../runs/{run.id}/report"), _outcome(run), run.author] for run in runs
    ]
    return nodes.table(["Run", "Answer", "Code by"], rows)


def _outcome(run: Run) -> str:
    return answer(run.plan, run.finding, run.stage) if run.result else run.outcome()


def _implementations(meta: Meta) -> list[Node]:
    if not meta.implementations:
        return []
    blocks = [heading("What differs between the implementations")]
    for code in meta.implementations:
        blocks += [heading(f"{code.run}: {code.outcome}", level=2), nodes.bullets(code.facts())]
        blocks += [nodes.listing(source, "python") for source in code.mechanisms.values()]
    return blocks
