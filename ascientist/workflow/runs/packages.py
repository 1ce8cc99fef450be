"""Packages that wait for the researcher's approval."""

from collections.abc import Sequence

from ascientist.errors import AscientistError, InputError
from ascientist.sandbox.environments.allowed import ALLOWED, is_allowed
from ascientist.sandbox.environments.packages import Unfetched, package_name
from ascientist.store.settings import approve
from ascientist.workflow.context.workspace import Workspace


class Unapproved(AscientistError):
    """The work needs a package that waits for the researcher."""

    code = "needs_package"


def waiting(requirements: Sequence[str]) -> str:
    names = [package_name(text) for text in requirements]
    return (
        f"The allow-list lacks {', '.join(names)}, and models invent names, so installing waits for the researcher: "
        f"check the package index, then run `ascientist packages approve {' '.join(names)}`."
    )


def standing(workspace: Workspace) -> dict[str, list[str]]:
    approved = workspace.settings.sandbox.packages
    proposed = {name for run in workspace.store.runs.all() for name in run.proposed_packages}
    waits = sorted(name for name in proposed if not is_allowed(name, approved))
    return {"approved": approved, "proposed": waits, "allowed": list(ALLOWED)}


def approve_packages(workspace: Workspace, requirements: Sequence[str]) -> None:
    """Approves the packages. Installs them first, so that a name that does not exist is not kept."""
    store = workspace.store
    names = [package_name(text) for text in requirements]
    if not names:
        raise InputError("Name a package to approve. `ascientist packages list` shows those that wait.")
    try:
        workspace.sandbox_with(requirements)
    except Unfetched as error:
        raise AscientistError(f"{error} Nothing was approved.") from error
    approve(workspace.folder, requirements)
    with store.database.transaction():
        for run in store.runs.all():
            left = [name for name in run.proposed_packages if not is_allowed(name, requirements)]
            if left != run.proposed_packages:
                run.proposed_packages = left
                store.runs.save(run)
