"""What came of a campaign's ideas, and what each cost."""

from ascientist.evidence.multiplicity import study_findings
from ascientist.evidence.pilot_ranking import fate
from ascientist.records.exploring.lines import TO_ANSWER
from ascientist.records.runs import check_words, establishment, summary
from ascientist.records.runs.answer import answer, question
from ascientist.records.runs.checks import holding_back
from ascientist.records.runs.claim_answers import claim_evidence
from ascientist.records.runs.design_words import full_stage_data
from ascientist.records.runs.run import Batch, Run
from ascientist.records.work.call import less, total
from ascientist.records.work.campaign import CampaignState, CampaignStatus, Digest, DigestLine, Fate, RoundEntry, Terms
from ascientist.reports.formats import digest_report
from ascientist.store import files
from ascientist.text import count, one_line
from ascientist.workflow.context.active_operation import ActiveOperation
from ascientist.workflow.context.run_status import all_runs

CAMPAIGNS = "campaigns"


def write_digest(operation: ActiveOperation, terms: Terms, campaign: CampaignState, status: CampaignStatus) -> Batch:
    store = operation.store
    id = str(operation.record.subject)
    runs = {run.id: run for run in all_runs(store)}
    q_values = {finding.run: finding.q for finding in study_findings(list(runs.values()))}
    latest = {entry.idea: (number, entry) for number, each in enumerate(campaign.rounds, 1) for entry in each.entries}
    lines = []
    for number, entry in latest.values():
        if not (entry.experiment or entry.problem):  # its turn never came
            continue
        idea = store.ideas.get(entry.idea)
        own = [runs[id] for id in entry.runs]
        first = own[0] if own else None
        lines.append(
            DigestLine(
                idea=idea.id,
                name=idea.name,
                round=number,
                origin=f"follows up {idea.run}" if idea.run else idea.origin,
                fate=_fate(entry, own),
                runs=entry.runs,
                details=[one_line(detail) for detail in _details(entry, own)],
                q=q_values.get(first.id) if first else None,
                usage=total([entry.planning, *(store.calls.usage(run.id) for run in own)]),
                seconds=round(sum(run.seconds + sum(rival.seconds for rival in run.rivals) for run in own), 1),
                report=first.report if first else None,
                established=first is not None and first.established and _fate(entry, own) == "confirmed",
                checks=first.checks if first else [],
                fell_to=[rival.name for rival in establishment.fallen_to(first)] if first else [],
                questions=establishment.open_questions(first) if first else [],
            )
        )
    planning = total([entry.planning for _, entry in latest.values()])
    ideation = less(operation.usage(with_runs=False), planning)
    digest = Digest(
        id=id,
        status=status,
        terms=terms,
        budget_usd=operation.record.budget_usd,
        rounds=sum(each.phase == "done" for each in campaign.rounds),
        usage=total([ideation, *(line.usage for line in lines)]),
        ideation=ideation,
        lines=lines,
    )
    folder = store.folder / CAMPAIGNS / id
    for name, text in digest_report(digest).items():
        files.write(folder / name, text)
    digest.report = store.relative(folder / "digest.html")
    return Batch(runs=[runs[id] for line in lines for id in line.runs], digest=digest)


def _fate(entry: RoundEntry, runs: list[Run]) -> Fate:
    if entry.problem:
        return "failed"
    if not runs or runs[0].out_of_budget:
        return "unfinished"
    return fate(runs)


def _details(entry: RoundEntry, runs: list[Run]) -> list[str]:
    if entry.problem:
        return [entry.problem]
    if not runs or runs[0].out_of_budget:
        return ["The campaign stopped before it had a result."]
    first = runs[0]
    if first.status != "completed":
        return [f"It {first.outcome()}. {first.reason}" if first.status == "failed" else f"{first.outcome()}."]
    details = [*summary.evidence(first), *summary.cautions(first)]
    if fate(runs) == "disputed":  # which has no answer, since that would speak for the first build alone
        details = [*(claim_evidence(first.plan, claim, "in the first build") for claim in first.claims), *details]
    flags = [flag for flag in first.flags if flag.severity != "note" and flag.check != "rival"]
    details += [f"{flag.label()}: {flag.message}" for flag in flags]
    if first.stage != "full":
        details.append("This is the pilot's result. No full stage was run.")
    else:
        resampled = any(claim.resampled for claim in first.claims)
        simulated = " Its data are simulated." if first.finding.simulated else ""
        details.append(f"It was tested on {full_stage_data(first.plan, first.flags, resampled)}.{simulated}")
    if first.confirmed or first.rivals:
        details = [_verdict(runs), *details, *_scrutiny(entry, first)]
    if fate(runs) != "disputed":  # the answer would speak for the first build alone
        details.insert(0, f"{question(first.plan)} {answer(first.plan, first.finding, first.stage)}")
    if others := [
        f"{run.id} {'ran out of budget' if run.out_of_budget else summary.in_a_word(run)}" for run in runs[1:]
    ]:
        details.append(f"Built again {count(len(others), 'time')}: {'; '.join(others)}.")
    return details


def _verdict(runs: list[Run]) -> str:
    if runs[0].established and fate(runs) == "disputed":
        return f"{runs[0].id} passed its checks, but the other builds dispute it, so it is not established."
    return establishment.verdict_sentence(runs[0])


def _scrutiny(entry: RoundEntry, first: Run) -> list[str]:
    """Lists the first run's checks, rivals and open questions."""
    details = []
    if first.confirmed:
        details.append(f"Checks {check_words.tally(first.checks)}.")
        details += [f"Held back by {names}: {why}" for names, why in check_words.reasons(holding_back(first.checks))]
    details += [" ".join(summary.rival_sentences(first, rival)) for rival in first.rivals]
    if entry.challenge_problem and (not first.challengers or any(r.outcome == "waiting" for r in first.rivals)):
        details.append(entry.challenge_problem)
    for query in establishment.open_questions(first):
        details += [f"Open question {query.number}: {query.text}", TO_ANSWER + query.command]
    return details
