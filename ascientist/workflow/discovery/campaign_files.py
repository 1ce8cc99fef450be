"""Where campaigns are kept: `campaigns/ID/` has the state that lets one go on, and its digest."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from ascientist.errors import AscientistError, InputError
from ascientist.records.campaign import Campaign
from ascientist.store import files

_STATE = "campaign.json"


def folder(study: Path, id: str) -> Path:
    return study / "campaigns" / id


def save(study: Path, campaign: Campaign) -> None:
    files.write(folder(study, campaign.id) / _STATE, campaign.model_dump_json(indent=2))


def all_campaigns(study: Path) -> list[Campaign]:
    """Oldest first."""
    campaigns = []
    for path in sorted(study.glob(f"campaigns/*/{_STATE}"), key=lambda path: (len(str(path)), path)):
        try:
            campaigns.append(
                Campaign.model_validate_json(path.read_bytes()).model_copy(update={"id": path.parent.name})
            )
        except ValidationError as error:
            raise AscientistError(
                f"{path} cannot be read. Restore it, or remove it to give that campaign up."
            ) from error
    return campaigns


def new_id(study: Path) -> str:
    number = 1
    while folder(study, f"campaign-{number}").exists():
        number += 1
    return f"campaign-{number}"


def cancel_request(study: Path) -> Path:
    return study / ".cache" / "campaign.cancel"


def under_way(study: Path) -> bool:
    try:
        with _lock(study).acquire(blocking=False):
            return False
    except Timeout:
        return True


@contextmanager
def alone(study: Path) -> Iterator[None]:
    """A study has one campaign at a time, since each counts all that the study spends meanwhile."""
    lock = _lock(study)
    try:
        lock.acquire(timeout=1)
    except Timeout as error:
        raise InputError("A campaign is under way in this study. Wait for it, or `ascientist cancel` it.") from error
    try:
        cancel_request(study).unlink(missing_ok=True)
        yield
    finally:
        lock.release()


def _lock(study: Path) -> FileLock:
    return FileLock(study / ".cache" / "campaign.lock")
