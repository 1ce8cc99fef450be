"""The checks on a bundle that run none of its code.

They form a chain: the rows give the record's result, and the record gives every word of the other files.
"""

import re
from collections.abc import Iterator

from ascientist.bundles import archive, comparing
from ascientist.errors import InputError
from ascientist.evidence.rules import conclude_by
from ascientist.evidence.saturation import saturated
from ascientist.experiments.planning.plan_file import read_plan
from ascientist.lab.protocol import DATA_FOLDER
from ascientist.records.findings.bundle import FORMAT
from ascientist.records.runs import earlier_words
from ascientist.records.runs.finding import Results
from ascientist.records.runs.versions import changed_keys
from ascientist.reports.content import Evidence
from ascientist.store import files
from ascientist.store.folder import PLAN_FILE
from ascientist.store.results import BrokenResults, files_of_the_result
from ascientist.workflow.bundles import export, notebook_checks
from ascientist.workflow.bundles.checklist import Checklist
from ascientist.workflow.bundles.export import README_FILE, RECORD_FILE
from ascientist.workflow.bundles.reading import Bundle
from ascientist.workflow.findings.evidence import check_notebook, checked_results, with_results

_FIGURE = re.compile(r"[\w-]+\.svg")
_OTHER_WORDS = "another release wrote it, in other words"


def inspect(bundle: Bundle) -> Checklist:
    checklist = Checklist()
    checklist.differences += _hashes(bundle)
    _check_sources(bundle, checklist)
    results = None
    try:
        if bundle.notebook:
            check_notebook(bundle.run, bundle.notebook)
        results = own_results(bundle)
    except BrokenResults as broken:
        checklist.differs(f"The reported numbers cannot be traced to the bundle's trials: {broken}.")
    notebook_checks.check_cells(bundle, results, checklist)
    if results:
        checklist.differences += _record(bundle, results)
        _check_reports(bundle, with_results(bundle.run, results), checklist)
    if bundle.run.plan.design.owned and bundle.run.stage == "full":
        checklist.notes.append(
            f"The study counts this as look {bundle.run.look} at its sealed rows. A bundle cannot show if that is so."
        )
    if bundle.run.joint:
        checklist.notes.append(
            "The p-values of the hypotheses that were tested together with it are its author's word. Their own bundles "
            "can show them."
        )
    if bundle.run.challengers:
        checklist.notes.append("Nothing can show that its author left out no rival or question.")
    history = bundle.contents.history
    if history.runs > 1 or history.findings > 1 or any(each.run != bundle.run.id for each in history.tries):
        checklist.notes.append("What it says of the study's other runs was not checked, since it lacks their rows.")
    return checklist


def own_results(bundle: Bundle) -> Results:
    run = bundle.run
    return checked_results(run, {name: bundle.read(name) for name in files_of_the_result(run)})


def _hashes(bundle: Bundle) -> Iterator[str]:
    listed, run = bundle.manifest.files, bundle.run
    known = {*export.sources(run), *export.executed(run), RECORD_FILE, "report.html", "report.md"}
    known |= {f"{DATA_FOLDER}/{item.entry}" for item in run.data}
    for name in bundle.names:
        if name == archive.MANIFEST_FILE:
            continue
        in_data = name.startswith(f"{DATA_FOLDER}/") and "/".join(name.split("/")[:2]) in known
        if name not in listed:
            if not in_data:  # a data set that was put in later is checked against the run's own hash of it
                yield f"{name} is not in the manifest."
        elif files.sha256(bundle.folder / name) != listed[name]:
            yield f"{name} was changed after the export: its hash is not the manifest's."
        elif not (name in known or in_data or _FIGURE.fullmatch(name)):
            yield f"{name} is no part of a bundle."  # pytest would run a conftest.py, and the notebook a numpy.py
    yield from (f"{name} is missing." for name in sorted(listed.keys() - set(bundle.names)))


def _check_sources(bundle: Bundle, checklist: Checklist) -> None:
    sources = export.sources(bundle.run)
    try:
        plan = read_plan(bundle.folder / PLAN_FILE)
    except InputError:
        checklist.differs(f"{PLAN_FILE} is missing or is no valid plan.")
    else:
        if keys := changed_keys(bundle.run.plan, plan):
            checklist.differs(f"{PLAN_FILE}: {' and '.join(keys)} differ from the plan that was run.")
        elif bundle.text(PLAN_FILE) != sources[PLAN_FILE]:
            checklist.skip(PLAN_FILE, "it has the run's plan, but with other comments or layout")
    for name, wanted in sources.items():
        if name == README_FILE:
            _check_words(bundle, name, wanted, wanted, checklist)
        elif name != PLAN_FILE:
            checklist.differs(comparing.first_difference(name, bundle.text(name), wanted))


def _record(bundle: Bundle, results: Results) -> Iterator[str]:
    """Where the record's result is not what its rules give for the bundle's own rows."""
    run, result = bundle.run, bundle.result
    found = conclude_by(result.rules, run.plan, results)
    for number, (reported, claim) in enumerate(zip(result.claims, found.claims, strict=False), 1):
        if how := comparing.claim(reported, claim, numbers=True):
            yield f"{RECORD_FILE}, claim {number}: {how} by the bundle's own rows."
        if reported.confirmed and not claim.confirmed:
            yield f'{RECORD_FILE}, claim {number}: its "confirmed" does not follow from the bundle\'s own rows.'
    standing = found.with_flags(run.remarked_flags(), run.stage).standing(run.stage)
    if run.outcome() != standing or len(result.claims) != len(found.claims):
        yield f'{RECORD_FILE}: it reports "{run.outcome()}", and the rows give "{standing}".'
    for flag in found.flags:
        if flag not in result.flags:
            yield f"{RECORD_FILE}: it leaves out the flag {flag.check} ({flag.severity}): {flag.message}"
    for flag in result.flags:
        if flag not in found.flags:
            yield f"{RECORD_FILE}: the rows do not give its flag {flag.check} ({flag.severity}): {flag.message}"
    if (result.checks, result.simulated) != (found.checks, found.simulated):
        yield f"{RECORD_FILE}: its list of checks does not follow from the bundle's own rows."
    if [each.sentence() for each in result.trivial] != [each.sentence() for each in found.trivial]:
        yield f"{RECORD_FILE}: the trivial predictor's scores do not follow from the bundle's own rows."
    if any(each not in saturated(run.plan, found.claims, results) for each in result.saturated):
        yield f"{RECORD_FILE}: the rows are not at the ceiling or the floor that it reports."
    history = bundle.contents.history
    if len(history.tries) > history.runs or any(
        each.run == run.id and each.outcome != standing for each in history.tries
    ):
        yield f"{RECORD_FILE}: its history does not give this run as it is."
    derived = run.model_dump(mode="json", include=set(bundle.restated))
    for key, value in bundle.restated.items():
        if not _restates(value, derived[key], whole=bundle.manifest.format == FORMAT):
            yield f'{RECORD_FILE}: its "{key}" does not follow from its result.'


def _restates(stored: object, derived: object, whole: bool) -> bool:
    """A bundle of an earlier format lacks the keys that have been added since."""
    if isinstance(stored, dict) and isinstance(derived, dict) and not whole:
        return all(key in derived and _restates(value, derived[key], whole) for key, value in stored.items())
    if isinstance(stored, list) and isinstance(derived, list) and len(stored) == len(derived):
        return all(_restates(*pair, whole) for pair in zip(stored, derived, strict=True))
    return stored == derived


def _check_reports(bundle: Bundle, evidence: Evidence, checklist: Checklist) -> None:
    try:
        texts = export.reports(bundle.contents, evidence)
    except Exception:  # a stranger's record can break a report in any way
        checklist.differs(f"No report can be made from {RECORD_FILE}, so the bundle's report cannot come from it.")
        return
    run = bundle.run
    standings = {run.outcome()}
    if evidence.by_todays_rules:  # a release between the two wrote its reports by its own rules
        standings.add(evidence.by_todays_rules.standing(run.stage))
    known = f"{texts['report.md']}\n{comparing.visible_text(texts['report.html'])}\n{bundle.text(RECORD_FILE)}"
    if bundle.result.rules <= earlier_words.LAST_RULES:  # whose reports had numbers that today's leave out
        claims = [*run.claims, *evidence.finding.claims]
        known = "\n".join([known, *map(earlier_words.power, claims)])
    for name in ("report.html", "report.md"):
        if name in bundle.names and bundle.text(name) != texts[name]:
            checklist.differs(comparing.verdict_line(name, bundle.text(name), standings))
        _check_words(bundle, name, texts[name], known, checklist)
    for name in sorted(filter(_FIGURE.fullmatch, {*texts, *bundle.names})):
        _check_words(bundle, name, texts.get(name, ""), None, checklist)


def _check_words(bundle: Bundle, name: str, wanted: str, known: str | None, checklist: Checklist) -> None:
    """A file must be what this release would write.

    One that another release wrote is not checked, though a number or a verdict that `known` lacks still fails it.
    """
    stored = bundle.text(name)
    difference = comparing.first_difference(name, stored, wanted)
    if bundle.worded_alike:
        checklist.differs(difference)
    elif difference and name in bundle.names:
        checklist.skip(name, _OTHER_WORDS)
        if known is not None:
            shown = comparing.visible_text(stored) if name.endswith(".html") else stored
            checklist.differs(comparing.unknown_fact(name, shown, known))
