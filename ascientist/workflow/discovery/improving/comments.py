"""The researcher's comments on a search."""

from ascientist.errors import InputError
from ascientist.records.ideas.idea import Comment
from ascientist.records.improving.search import Search
from ascientist.store.folder import Store
from ascientist.store.searches import SearchFiles
from ascientist.text import typed
from ascientist.workflow.context.people import signature


def comment(store: Store, id: str, text: str, author: str | None) -> Search:
    with SearchFiles(store).editing(id) as search:
        if not search.takes_comments:
            why = "tries your own patches" if search.patch_files else "has made its last attempt"
            raise InputError(f"{search.id} {why}, so no model would read this. Comment on its run, or on a new search.")
        search.comments.append(Comment(author=signature(author), text=typed(text, "comment")))
    return search
