"""What comes of adding papers: those that are in, and the files that were skipped."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from ascientist.records.display import Listing
from ascientist.records.ideas.intake import PartlyAdded
from ascientist.records.ideas.paper import Paper
from ascientist.text import count


class AddedPapers(Listing[Paper]):
    """The papers, new or known. `skipped` has each file of a folder that was passed over, and why."""

    def __init__(self, papers: Iterable[Paper], skipped: dict[Path, str]) -> None:
        super().__init__(papers)
        self.skipped = skipped


class PapersPartlyAdded(PartlyAdded):
    def __init__(self, added: Sequence[Paper], refused: Sequence[str], skipped: dict[Path, str] | None = None) -> None:
        super().__init__(added, refused)
        self.skipped = skipped or {}


def skipped_notice(skipped: dict[Path, str], sources: Sequence[str | PathLike[str]]) -> str:
    """Names them all in one notice, since a job keeps only its last few. Each path starts at the folder given."""
    given = {Path(source).expanduser().absolute() for source in sources}
    names: dict[str, list[str]] = defaultdict(list)
    for file, why in sorted(skipped.items()):
        folder = next((parent for parent in file.parents if parent in given), file)
        names[why].append(file.relative_to(folder.parent).as_posix())
    groups = "; ".join(f"{', '.join(files)} ({why})" for why, files in names.items())
    return f"Skipped {count(len(skipped), 'file')}: {groups}."
