"""How commands print a table's digest."""

import shlex
from collections.abc import Iterator
from typing import Any

from ascientist.api import Study
from ascientist.cli.output import command, labelled, near, pasteable
from ascientist.records.exploring.exploration import HYPOTHESES_FILE, OPEN_ROWS_FILE, TableDigest
from ascientist.records.work.campaign import price
from ascientist.text import one_line


def digest_value(study: Study, digest: TableDigest) -> dict[str, Any]:
    paths = {
        key: path and str(study.folder / path) for key in ("report", "notebook") for path in [getattr(digest, key)]
    }
    rows = digest.notebook and str((study.folder / digest.notebook).with_name(OPEN_ROWS_FILE))
    return {**digest.model_dump(mode="json"), **paths, "open_rows": rows, "summary": digest.summary()}


def digest_lines(study: Study, digest: TableDigest) -> Iterator[str]:
    for outcome, lines in digest.by_outcome().items():
        yield f"\n{outcome.capitalize()}"
        for line in lines:
            yield f"  {line.run or line.idea:9} {one_line(line.hypothesis)}"
            said = [line.answer, *(f"Beware: {warning}" for warning in line.warnings), *line.details]
            yield from (f"{'':12}{pasteable(study, one_line(sentence))}" for sentence in said)
    if digest.set_aside:
        yield "\nSet aside"
        yield from (f"  {one_line(each.hypothesis)} {one_line(each.reason)}" for each in digest.set_aside)
    yield f"\n{digest.id}: {digest.summary()}"
    yield from labelled("Note", digest.notes)
    if digest.usage.calls:
        yield from labelled("Cost", [price(digest.usage)])
    if digest.notebook:
        yield from labelled("Notebook", [near(study.folder / digest.notebook)])
    yield from labelled("Digest", [near(study.folder / f"{digest.report}")])
    yield from _next_steps(study, digest)


def _next_steps(study: Study, digest: TableDigest) -> Iterator[str]:
    explore = f"explore {shlex.quote(digest.data)}"
    own_file = (study.folder / f"{digest.report}").with_name(HYPOTHESES_FILE)
    held = digest.by_outcome().get("held")
    if held:
        yield f"  To hand a finding to a reviewer: {command(study, f'export {held[0].run} result.zip')}"
    elif digest.lines and all(line.outcome == "not tested" for line in digest.lines):
        yield f"  To choose: {command(study, 'ideas select IDEA...')}"
        yield f"  To test those, once: {command(study, f'{explore} --selected')}"
    elif not digest.lines and own_file.exists():
        yield f"  The open rows are in {near(own_file.with_name(OPEN_ROWS_FILE))}. Leave the table's own file unread."
        yield f"  State your hypotheses in {near(own_file)}."
        yield f"  To test them, once: {command(study, f'{explore} --hypotheses {shlex.quote(near(own_file))}')}"
