"""What came of a campaign's ideas, and what each cost."""

from ascientist.evidence.multiplicity import study_findings
from ascientist.evidence.pilot_ranking import fate
from ascientist.records.call import Usage
from ascientist.records.campaign import Campaign, Digest, DigestLine, RoundEntry, total
from ascientist.records.run import Batch, Run
from ascientist.reports.formats import digest_report
from ascientist.store import files
from ascientist.store.folder import Store
from ascientist.text import count, one_line
from ascientist.workflow.context.run_status import all_runs
from ascientist.workflow.discovery import campaign_files


def at_study_limit(run: Run) -> bool:
    """Whether it failed only for lack of money, so that a larger budget takes it on."""
    return run.status == "failed" and "The study reached its" in (run.reason or "")


def write_digest(store: Store, campaign: Campaign) -> Batch:
    runs = {run.id: run for run in all_runs(store)}
    q_values = {finding.run: finding.q for finding in study_findings(list(runs.values()))}
    latest = {entry.idea: (number, entry) for number, each in enumerate(campaign.rounds, 1) for entry in each.entries}
    lines = []
    for number, entry in latest.values():
        if not (entry.experiment or entry.problem):  # its turn never came
            continue
        idea, own = store.ideas.get(entry.idea), [runs[id] for id in entry.runs]
        waits = not own or at_study_limit(own[0])
        lines.append(
            DigestLine(
                idea=idea.id,
                name=idea.name,
                round=number,
                origin=f"follows up {idea.run}" if idea.run else idea.origin,
                fate="failed" if entry.problem else "unfinished" if waits else fate(own),
                runs=entry.runs,
                details=[one_line(detail) for detail in _details(entry, own)],
                q=q_values.get(own[0].id) if own else None,
                usage=total([entry.planning, *(store.calls.usage(run.id) for run in own)]),
                seconds=round(sum(run.seconds for run in own), 1),
                report=own[0].report if own else None,
            )
        )
    apart, planning = store.calls.outside_runs(campaign.calls_before), total([e.planning for _, e in latest.values()])
    ideation = Usage(**{name: max(0, used - getattr(planning, name)) for name, used in apart})
    digest = Digest(
        **campaign.model_dump(include={"id", "status", "terms", "budget_usd"}),
        rounds=sum(each.phase == "done" for each in campaign.rounds),
        usage=total([ideation, *(line.usage for line in lines)]),
        ideation=ideation,
        lines=lines,
    )
    folder = campaign_files.folder(store.folder, campaign.id)
    for name, text in digest_report(digest).items():
        files.write(folder / name, text)
    digest.report = store.relative(folder / "digest.html")
    return Batch(runs=[runs[id] for line in lines for id in line.runs], digest=digest)


def _details(entry: RoundEntry, runs: list[Run]) -> list[str]:
    if entry.problem:
        return [entry.problem]
    if not runs or at_study_limit(runs[0]):
        return ["The campaign stopped before it had a result."]
    first = runs[0]
    if first.status != "completed":
        return [f"It {first.outcome()}. {first.reason}" if first.status == "failed" else f"{first.outcome()}."]
    details = [f"{claim.statement()}: {claim.verdict}. {claim.figures()}." for claim in first.claims]
    details += [f"{flag.label()}: {flag.message}" for flag in first.flags if flag.severity != "note"]
    if first.stage != "full":
        details.append("This is the pilot's result. No full stage was run.")
    if others := [f"{run.id} {'ran out of budget' if at_study_limit(run) else run.outcome()}" for run in runs[1:]]:
        details.append(f"Built again {count(len(others), 'time')}: {'; '.join(others)}.")
    return details
