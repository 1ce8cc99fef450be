"""Commands on data, packages and bundles."""

import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli import check_output, output
from ascientist.cli import table_options as tables
from ascientist.cli.app import HERE, Encoding, Folder, Json, WorkId, app
from ascientist.cli.command_list import CommandList
from ascientist.records.findings.bundle import Verification
from ascientist.records.plans.resources import Dataset
from ascientist.records.runs.checks import without_support
from ascientist.text import count, one_line

data = typer.Typer(cls=CommandList, help="Add and list the data sets that experiments can read.")
packages = typer.Typer(cls=CommandList, help="List and approve the packages that experiments can import.")
app.add_typer(data, name="data")
app.add_typer(packages, name="packages")


@data.command("add")
def add_data(
    source: Annotated[
        str,
        Argument(
            metavar="PATH",
            help="A file, a folder, a data set of scikit-learn such as sklearn:wine, or a Hugging Face model "
            "as hf:ORG/NAME or hf:ORG/NAME@REVISION.",
        ),
    ],
    name: Annotated[
        str | None,
        Option(help="The name for plans, lab.data and lab.table; the file's name without its ending if left out."),
    ] = None,
    encoding: Encoding = None,
    separator: tables.Separator = None,
    sheet: tables.Sheet = None,
    header: tables.Header = None,
    skip: tables.Skip = None,
    decimal: tables.Decimal = None,
    gaps: Annotated[
        str | None,
        Option(
            metavar="WORDS",
            help='All words that mark a missing value, such as NA,-999, or "" for none. An empty cell always does.',
        ),
    ] = None,
    text: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A column that stays as it is written, such as a postcode. May be repeated."),
    ] = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Copy data into the study.

    It goes to datasets/, which experiments can read and not write. Models are told its shape and columns, and none of
    its values. A folder may have 200,000 files; its hidden files, and links that lead out of it, are left out.

    The options say how a table is read, and are stored. To add to them, add the same file again. To change or remove a
    data set, edit or delete it in datasets/.
    """
    added = Study(folder).add_data(
        source,
        name=name,
        encoding=encoding,
        separator=separator,
        sheet=sheet,
        header=header,
        skip=tables.lines(skip),
        decimal=decimal,
        gaps=None if gaps is None else gaps.split(","),
        text=text or None,
    )
    output.emit(as_json, added.model_dump(mode="json"), _dataset(added))


@data.command("list")
def list_data(folder: Folder = HERE, as_json: Json = False) -> None:
    """List the data sets."""
    found = Study(folder).data()
    lines = []
    for item in found:
        lines += [*_dataset(item), *(f"  {remark}" for remark in item.remarks())]
    lines = lines or ["No data yet. Add some with `ascientist data add PATH`."]
    output.emit(as_json, [item.model_dump(mode="json") for item in found], lines)


def _dataset(item: Dataset) -> Iterator[str]:
    yield f'lab.data("{item.name}")  {item.about}, {item.bytes:,} bytes'
    if item.options.declared():
        yield f"  Declared: {item.options}"
    for part in item.parts:
        yield f"  {part.described(item.code_for(part), most_detail=0 if part.reading else None)}"


@packages.command("list")
def list_packages(folder: Folder = HERE, as_json: Json = False) -> None:
    """List the packages that experiments can import.

    It shows those that are approved, those that a run waits for, and those that need no approval.
    """
    _packages(as_json, Study(folder).packages())


@packages.command()
def approve(
    names: Annotated[
        list[str], Argument(metavar="PACKAGE...", help='The packages, such as networkx or "networkx>=3".')
    ],
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Install packages for the sandbox.

    They are kept in approved-packages.txt, and hold for all the study's experiments. `run` then goes on with a run that
    waited for them.
    """
    _packages(as_json, Study(folder).approve_packages(*names))


def _packages(as_json: bool, found: dict[str, list[str]]) -> None:
    output.emit(as_json, found, [f"{key.capitalize()}: {', '.join(names) or 'none'}" for key, names in found.items()])


@app.command()
def export(
    id: WorkId,
    file: Annotated[Path, Argument(metavar="FILE.zip", help="Where to write the bundle.")],
    no_data: Annotated[
        bool,
        Option(
            "--no-data",
            help="Put in only the hashes of the data sets. Prompts, outputs and predictions can still quote the data.",
        ),
    ] = False,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Write a run as a bundle for a reviewer.

    The bundle is one ZIP file, which `verify` reruns with no key. It has the data sets that the run used, up to 200 MB
    in all, and only the hashes of larger ones. It is refused if a file holds an API key.
    """
    path = Study(folder).export(id, file, data=not no_data)
    lines = [output.near(path), f"To check it: ascientist verify {shlex.quote(output.near(path))}"]
    if no_data:
        lines[-1] += ", with --data PATH for each data set"
        lines.append("It can still hold values from your data: test rows' targets, a claim's columns, and outputs.")
    output.emit(as_json, {"path": str(path)}, lines)


@app.command()
def verify(
    file: Annotated[Path, Argument(metavar="FILE.zip", help="A bundle that `export` wrote.")],
    fresh_seeds: Annotated[
        bool,
        Option(
            "--fresh-seeds",
            help="Run new trials. A claim reproduces if its verdict and blocking flags are the same. An "
            "experiment that calls a model then needs ASCIENTIST_MODEL and its key, and may spend up to "
            "run_usd.",
        ),
    ] = False,
    given: Annotated[
        list[str] | None,
        Option(
            "--data",
            metavar="PATH",
            help="A data set of which the bundle has only the hash: a file, a folder or hf:ORG/NAME@REVISION. "
            "May be repeated.",
        ),
    ] = None,
    folder: Annotated[
        Path | None,
        Option(
            "--study",
            metavar="DIR",
            help="Take the limits and the sandbox from this study. By default no study.toml is read.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Rerun a bundle, and say what reproduced.

    It runs in a sandbox, and needs no study and no key. Values may differ by one part in a million. If anything differs
    or cannot be compared, a new report is written beside the bundle, as NAME.verified.html.

    The exit status is 0 if it reproduced, 1 if it did not, and 2 if it could not be checked.
    """
    with tempfile.TemporaryDirectory() as empty:  # the current folder, and a study.toml in it, may be the stranger's
        found = Study(folder or empty).verify(file, fresh_seeds=fresh_seeds, data=given or [])
    output.emit(as_json, found.model_dump(mode="json"), _verification(found))
    raise typer.Exit(0 if found.reproduced else 1)


def _verification(found: Verification) -> Iterator[str]:
    yield f"\n{found.title}"
    if found.reproduced:
        yield from output.labelled("Asked", [found.question])
        yield from output.labelled("Answer", [found.answer])
    else:
        yield "  This bundle did NOT reproduce. The differences are below."
    if found.by_todays_rules or not found.reproduced:
        yield f"  Verdict:  {found.standing}"
    if found.by_todays_rules:
        yield f"            That is by version {found.rules} of the rules. Today's would give: {found.by_todays_rules}."
    for claim in found.claims:
        yield f"  Claim:    {one_line(claim.statement)}: {'reproduced' if claim.reproduced else 'NOT reproduced'}"
        for label, result in (("reported:", claim.reported), ("rerun:", claim.rerun)):
            if result:
                yield f"            {label:9} {result.verdict}. {result.figures()}"
    for rival in found.rivals:
        yield from output.labelled("Rival", [rival])
    yield from check_output.flag_lines(found.flags)
    if found.reproduced:
        opening = "Established." if found.established and found.confirmed else "Not established."
    else:
        opening = "Not established, since the bundle did not reproduce."
    is_supported = any(claim.reported and claim.reported.verdict == "support" for claim in found.claims)
    checks = found.checks if is_supported else without_support(found.checks)
    yield from check_output.check_lines(checks, found.flags, opening if found.checks else "")
    yield from (f"  Note:     {note}" for note in found.notes)
    yield from (f"  Differs:  {difference}" for difference in found.differences)
    if found.report:
        yield f"  Report:   {output.near(Path(found.report))}, written from the rerun"
    seeds = f" on fresh seeds (seed {found.seed})" if found.fresh_seeds else ""
    if not found.reproduced:
        yield f"NOT reproduced{seeds}: {count(len(found.differences), 'difference')}."
    elif found.unchecked:
        yield f"Reproduced{seeds}. Not checked: {', '.join(found.unchecked)}. Rely on the new report, named above."
    else:
        yield f"Reproduced{seeds}."
