"""Commands that give the researcher's say on ideas."""

from typing import Annotated

from typer import Argument, Option

from ascientist.api import Study
from ascientist.cli.app import HERE, Author, Folder, IdeaId, IdeaIds, Json, Remark, ideas
from ascientist.cli.ideas import show_ideas

Undo = Annotated[bool, Option("--undo", help="Take the mark away.")]


@ideas.command()
def comment(idea: IdeaId, text: Remark, author: Author = None, folder: Folder = HERE, as_json: Json = False) -> None:
    """Comment on an idea, for the planner.

    `ideas revise` and `ideas generate` read the comments too.
    """
    show_ideas(as_json, [Study(folder).comment(idea, text, author=author)])


@ideas.command()
def select(ids: IdeaIds, undo: Undo = False, folder: Folder = HERE, as_json: Json = False) -> None:
    """Select ideas to run first.

    `discover` starts with them, and `batch` runs them when it is given no ids.
    """
    show_ideas(as_json, Study(folder).select(*ids, selected=not undo))


@ideas.command()
def dismiss(ids: IdeaIds, undo: Undo = False, folder: Folder = HERE, as_json: Json = False) -> None:
    """Set ideas aside.

    None is deleted. New ideas are steered away from them.
    """
    show_ideas(as_json, Study(folder).dismiss(*ids, dismissed=not undo))


@ideas.command()
def rate(
    idea: IdeaId,
    stars: Annotated[int, Argument(help="From 1 to 5, or 0 to take your rating back.")],
    author: Author = None,
    folder: Folder = HERE,
    as_json: Json = False,
) -> None:
    """Give an idea 1 to 5 stars.

    New ideas are steered towards those above 3, and away from those below.
    """
    show_ideas(as_json, [Study(folder).rate(idea, stars or None, author=author)])


@ideas.command()
def revise(idea: IdeaId, folder: Folder = HERE, as_json: Json = False) -> None:
    """Have a model follow an idea's comments.

    It makes a new version, which replaces the idea in the list.
    """
    show_ideas(as_json, [Study(folder).revise_idea(idea)])
