"""Commands that give the researcher's say on ideas."""

from typing import Annotated

from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli.app import HERE, Author, Folder, IdeaId, IdeaIds, Json, Remark, ideas
from ascientist.cli.ideas import show_ideas

Undo = Annotated[bool, Option("--undo", help="Take the mark away.")]


@ideas.command()
def comment(idea: IdeaId, text: Remark, author: Author = None, folder: Folder = HERE, as_json: Json = False) -> None:
    """Comment on an idea. The planner reads the comments."""
    show_ideas(as_json, [Study(folder).comment(idea, text, author=author)])


@ideas.command()
def select(ids: IdeaIds, undo: Undo = False, folder: Folder = HERE, as_json: Json = False) -> None:
    """Mark ideas for `discover` to run first."""
    show_ideas(as_json, Study(folder).select(*ids, selected=not undo))


@ideas.command()
def dismiss(ids: IdeaIds, undo: Undo = False, folder: Folder = HERE, as_json: Json = False) -> None:
    """Set ideas aside. None is deleted."""
    show_ideas(as_json, Study(folder).dismiss(*ids, dismissed=not undo))


@ideas.command()
def rate(
    idea: IdeaId,
    stars: Annotated[int, Argument(help="From 1 to 5, or 0.")],
    author: Author = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Give an idea 1 to 5 stars, or 0 to take your rating back."""
    show_ideas(as_json, [Study(folder).rate(idea, stars or None, author=author)])


@ideas.command()
def revise(idea: IdeaId, folder: Folder = HERE, as_json: Json = False) -> None:
    """Have the ideator make a new version that follows the comments."""
    show_ideas(as_json, [Study(folder).revise_idea(idea)])
