"""The study's findings."""

from contextlib import suppress

from ascientist.errors import AscientistError
from ascientist.evidence.multiplicity import study_findings
from ascientist.records.findings.meta import StudyFinding
from ascientist.records.runs.answer import answer
from ascientist.records.runs.headline import with_claims
from ascientist.records.runs.run import Run
from ascientist.records.runs.stage_result import CURRENT_RULES
from ascientist.store.folder import Store
from ascientist.workflow.context.run_status import all_runs


def list_findings(store: Store) -> list[StudyFinding]:
    runs = {run.id: run for run in all_runs(store)}
    findings = study_findings(list(runs.values()))
    for finding in findings:
        run = runs[finding.run]
        finding.headline = with_claims(run.finding, run.stage)
        finding.answer, finding.claims = answer(run.plan, run.finding, run.stage), run.claims
        if run.results[-1].rules < CURRENT_RULES and (today := _by_todays_rules(store, run)) != finding.outcome:
            finding.by_todays_rules = today
    return findings


def _by_todays_rules(store: Store, run: Run) -> str:
    from ascientist.workflow.findings.evidence import evidence_of  # whose imports most studies can be spared

    with suppress(AscientistError):
        if today := evidence_of(store, run).by_todays_rules:
            return today.standing(run.stage)
    return "unknown, since its rows are lost"
