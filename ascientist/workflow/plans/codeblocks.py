"""Checking codeblocks in the sandbox, and adding new ones to the study."""

import json
import keyword
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import nbformat
from nbformat import v4

from ascientist.errors import InputError, suggest
from ascientist.experiments.codeblocks import authoring, library
from ascientist.lab.protocol import NOTEBOOK_FILE
from ascientist.models.gateway import Gateway, Playback
from ascientist.records.plans.resources import Codeblock
from ascientist.records.runs.outcome import BlockCheck
from ascientist.sandbox import conversation
from ascientist.sandbox.base import Sandbox
from ascientist.sandbox.environments.packages import Unfetched
from ascientist.store import files
from ascientist.store.folder import is_study
from ascientist.text import decoding, printable, read_text, shorten
from ascientist.workflow.context.datasets import datasets, shown
from ascientist.workflow.context.run_status import runs_of
from ascientist.workflow.context.workspace import Workspace

# The cell that tries one block. The notebook is saved after each, so those before a block that hangs are kept.
_EXAMPLE_CELL = """\
import contextlib, doctest, importlib, io, json, traceback
said = io.StringIO()
try:
    with contextlib.redirect_stdout(said):
        failed, examples = doctest.testmod(importlib.import_module("codeblocks.{name}"), report=False)
    outcome = dict(passed=not failed, examples=examples, problem=said.getvalue() if failed else "")
except BaseException as error:
    outcome = dict(passed=False, problem="".join(traceback.format_exception_only(error)))
display({{"application/json": outcome}}, raw=True)
"""


def check_codeblocks(workspace: Workspace, names: Sequence[str]) -> list[BlockCheck]:
    """Runs the blocks' examples. Blocks with the same needs share a sandbox."""
    blocks = library.load_codeblocks(workspace.folder)
    for name in names:
        if name not in blocks:
            raise InputError(f'There is no codeblock "{name}"; {suggest(name, blocks)}')
    groups: dict[str, list[str]] = {}
    for name in dict.fromkeys(names or blocks):
        groups.setdefault(repr(library.needs(library.freeze(workspace.folder, [name]))), []).append(name)
    workspace.sandbox  # noqa: B018 (no sandbox at all is an error, and no fault of a block)
    checks: list[BlockCheck] = []
    for group in groups.values():
        workspace.progress.step(f"Checking {', '.join(group)}")
        needs = library.needs(library.freeze(workspace.folder, group))
        try:
            sandbox = workspace.sandbox_with(needs.packages, None, needs.programs)
        except (InputError, Unfetched) as error:
            checks += [BlockCheck(name=name, passed=False, problem=str(error)) for name in group]
        else:
            checks += _run_examples(workspace, sandbox, group)
    return sorted(checks, key=lambda check: check.name)


def _run_examples(workspace: Workspace, sandbox: Sandbox, names: Sequence[str]) -> Iterator[BlockCheck]:
    cells = [v4.new_code_cell(_EXAMPLE_CELL.format(name=name)) for name in names]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    sent = {f"codeblocks/{name}.py": text for name, text in library.freeze(workspace.folder, names).items()}
    sent["codeblocks/__init__.py"] = ""
    sent[NOTEBOOK_FILE] = nbformat.writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))
    data = shown(workspace.folder, datasets(workspace.folder)) if is_study(workspace.folder) else []
    seconds = workspace.settings.limits.mini_pilot_seconds
    with closing(Gateway(Playback([]))) as gateway:
        outcome = conversation.execute(sandbox, sent, seconds, lambda *_: None, gateway, data)
    results = []
    with suppress(LookupError, ValueError, TypeError, AttributeError):  # what a sandbox returns may be anything
        returned = [cell for cell in json.loads(outcome.files[NOTEBOOK_FILE])["cells"] if cell["cell_type"] == "code"]
        for name, cell in zip(names, returned, strict=True):
            shown_data = [output["data"] for output in cell["outputs"] if "application/json" in output.get("data", {})]
            results.append(BlockCheck(name=name, **shown_data[-1]["application/json"]))  # a figure may follow it
    if outcome.ending == "finished" and len(results) == len(names):
        for check in results:
            yield check.model_copy(update={"problem": shorten(printable(check.problem).strip("*\n"), 2000)})
    elif len(names) > 1:
        for name in names:
            yield from _run_examples(workspace, sandbox, [name])
    else:
        why = f"{outcome.failure}" if outcome.failure else outcome.ending.replace("_", " ")
        yield BlockCheck(name=names[0], passed=False, problem=f"The example did not run to its end: {why}.")


def import_codeblocks(workspace: Workspace, paths: Sequence[Path], encoding: str | None) -> list[Codeblock]:
    """Adds all the files as codeblocks, or none. Of a folder, the files with no header are passed over."""
    sources: dict[str, str] = {}
    for given in paths:
        found = sorted(given.glob("[!_.]*.py")) if given.is_dir() else [given]
        for path in found:
            with decoding(encoding, workspace.progress.notice):
                text = read_text(path)
            try:
                source = authoring.from_header(text, str(path))
            except InputError as error:
                if path == given:
                    raise
                workspace.progress.notice(f"Skipped: {error}")
                continue
            name = re.sub(r"^(?=\d)", "block_", re.sub(r"\W+", "_", path.stem).strip("_").lower())
            if sources.setdefault(name, source) != source:
                raise InputError(f'Two files would become the codeblock "{name}". Rename {path}.')
            try:
                compile(text, path.name, "exec", dont_inherit=True)
            except SyntaxError as error:
                raise InputError(f"{path} line {error.lineno}: {error.msg}. Correct the file.") from error
            if re.search(r"(?m)^\s*(from|import) experiment_common_library", text):
                workspace.progress.notice(
                    f"{name} imports CodeScientist's common library, which is not here. The builder can read it as an "
                    "example, but cannot import it."
                )
    if not sources:
        raise InputError("No file with CodeScientist's header was given. Name such files, or their folder.")
    return _add(workspace, sources)


def promote(workspace: Workspace, id: str, helper: str, name: str, summary: str) -> Codeblock:
    confirmed = [run for run in runs_of(workspace.store, id) if run.confirmed]
    if not confirmed:
        raise InputError(
            f"{id} has no confirmed finding, so nothing shows that its code works. Copy the helper into a file under "
            f"{library.FOLDER}/ yourself if you vouch for it."
        )
    return _add(workspace, {name: authoring.from_run(confirmed[-1], helper, name, summary)})[0]


def _add(workspace: Workspace, sources: dict[str, str]) -> list[Codeblock]:
    known = library.load_codeblocks(workspace.folder)
    added = []
    for name, source in sources.items():
        if not name.isidentifier() or keyword.iskeyword(name) or name[0] == "_":
            raise InputError(f'"{name}" cannot name a codeblock. Use letters, digits and underscores.')
        if any(name.lower() == other.lower() and block.source != source for other, block in known.items()):
            raise InputError(f'There is another codeblock "{name}" already. Choose another name, or remove that file.')
        added.append(library.read_codeblock(name, source, name).model_copy(update={"own": True}))
    workspace.start_study()
    for block in added:
        files.write(workspace.folder / library.FOLDER / f"{block.name}.py", block.source)
    return added
