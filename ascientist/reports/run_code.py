"""The report's sections on a run's code and its files."""

from ascientist.lab.protocol import CARRIED_FILE, REPOSITORY_FOLDER
from ascientist.records.plans.carried import repository_in
from ascientist.records.plans.plan import STAGE_WORDS
from ascientist.records.runs.cell_numbers import positions
from ascientist.records.runs.run import CODEBLOCKS_FOLDER, Run
from ascientist.reports.typeset import nodes
from ascientist.reports.typeset.from_markdown import blocks_of
from ascientist.reports.typeset.nodes import Content, Node, heading, strong
from ascientist.store.results import files_of_the_result
from ascientist.text import count


def cell_link(run: Run, number: int | None) -> Node | None:
    """Links to the cell that a flag cites, if the report shows one of that number."""
    if number not in _numbers(run).values():
        return None
    return nodes.page_link(f"See cell {number}.", f"cell-{number}")


def code_section(run: Run) -> list[Node]:
    cells, numbers = run.versions[-1].cells, _numbers(run)
    if not cells and not run.plan.command:
        return []
    blocks = [heading("Code", id="code")]
    for name, command in run.plan.command.items():
        blocks += [nodes.note(strong(f"The command of {name}")), nodes.listing(command, "")]
    if cells:
        blocks.append(nodes.note("Flags and questions cite the cells by these numbers."))
    for position, cell in enumerate(cells, 1):
        if position in numbers:
            label = nodes.note(strong(f"Cell {numbers[position]}"))
            blocks.append(
                Node("cell", [label, nodes.listing(cell.source, "python")], label=f"cell-{numbers[position]}")
            )
        else:
            blocks += blocks_of(cell.source)
    for name, source in run.codeblocks.items():
        blocks.append(nodes.folded(f"The codeblock {name}", nodes.listing(source, "python")))
    in_the_repository = {f"{REPOSITORY_FOLDER}/{path}" for path in repository_in(run.files)}
    for path, source in run.files.items():
        if not path.startswith(f"{CODEBLOCKS_FOLDER}/") and path != CARRIED_FILE and path not in in_the_repository:
            language = "python" if path.endswith(".py") else ""
            blocks.append(nodes.folded(f"The file {path}", nodes.listing(source, language)))
    if in_the_repository:
        files = count(len(in_the_repository), "file")
        blocks.append(nodes.note(f"The repository's {files} of code lie beside this report, in {REPOSITORY_FOLDER}/."))
    return blocks


def files_section(run: Run, bundled: bool) -> list[Node]:
    """Lists the files by name, since not every viewer can follow a link. A bundle has one notebook alone."""
    holds = {}
    if run.status == "completed":
        trials, *others = files_of_the_result(run)
        holds[_beside_the_report(run.notebook or "")] = "The executed notebook"
        holds[trials] = f"The raw {'trials' if run.plan.conditions else 'rows'}, from which the results were computed"
        holds |= dict.fromkeys(others, "More of the same stage's raw results")
    if not bundled:
        for rival in run.rivals:
            if rival.meeting:
                holds[_beside_the_report(rival.meeting.notebook)] = f"The notebook of the rival {rival.name}"
        for attempt in run.attempts:
            about = f"The {STAGE_WORDS[attempt.stage]} of iteration {attempt.iteration}"
            holds.setdefault(_beside_the_report(attempt.notebook), about)
    rows: list[list[Content]] = [[nodes.file_link(path, path), about] for path, about in holds.items()]
    if not rows:
        return []
    hint = nodes.note("In JupyterLab, open them from the file browser, or by the links in the preview of report.md.")
    return [heading("Files", id="files"), nodes.table(["Beside this report", "What it is"], rows), Node("web", [hint])]


def _numbers(run: Run) -> dict[int, int]:
    """Maps each code cell's position to the number that its flags cite."""
    return {
        position: number for number, position in positions(run.versions[-1].cells, run.draw(run.stage).rules).items()
    }


def _beside_the_report(path: str) -> str:
    """A run's paths start with runs/ID/, which is where the report lies."""
    return path.split("/", 2)[2]
