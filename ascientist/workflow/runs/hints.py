"""A researcher's hints to a run's builder."""

from ascientist.errors import InputError
from ascientist.records.ideas.idea import Comment
from ascientist.records.runs.run import Run
from ascientist.store.folder import Store
from ascientist.text import typed
from ascientist.workflow.context.people import signature
from ascientist.workflow.context.run_status import latest_run


def hint(store: Store, id: str, text: str, author: str | None) -> Run:
    with store.runs.editing(latest_run(store, id).id) as run:
        if not run.built:
            raise InputError(
                f"{run.id} runs your own code, so no model could act on a hint. Edit the code and run it again."
            )
        if run.stage == "full":
            raise InputError(
                f"The code of {run.id} was frozen for the full stage. Comment on its idea and start a new run."
            )
        run.hints.append(Comment(author=signature(author), text=typed(text, "hint")))
    return run
