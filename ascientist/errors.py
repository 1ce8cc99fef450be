"""The errors that a user sees. Each message names the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class AscientistError(Exception):
    """The work could not be done. Commands print the message and exit with status 1."""

    code = "failed"  # for a program to act on; each stays as it is in later releases

    def _render_traceback_(self) -> list[str]:
        """What IPython shows: the message says all, and our frames would bury it."""
        return [f"\x1b[31m{type(self).__name__}\x1b[0m: {self}"]


class InputError(AscientistError):
    """A file, argument or setting is wrong. Commands print the message and exit with status 2."""

    code = "bad_input"


class PersonsStep(InputError):
    """A coding agent asked for what only a person may do."""

    code = "needs_person"


class Sealed(InputError):
    """A coding agent asked to be shown sealed rows."""

    code = "sealed"


class AwaitsApproval(AscientistError):
    """A coding agent's work has stopped before sealed rows. It goes on when a person approves."""

    code = "needs_approval"


class Declined(AscientistError):
    """A person has refused to let a coding agent's run open sealed rows."""

    code = "declined"


class NeedsAgreement(InputError):
    """A provider would be shown values of the researcher's data, and they have not agreed to that."""

    code = "needs_agreement"

    def __init__(self, message: str, what: str = "") -> None:
        super().__init__(message)
        self.what = what  # would be sent, and to whom


class TooSmallToSeal(InputError):
    """A table has too few rows or clusters to explore some and test on the others."""

    code = "too_small_to_seal"


class LimitReached(AscientistError):
    """The next model call could pass a spending limit, so it was not sent."""

    code = "limit_reached"

    def __init__(self, message: str, source: str) -> None:
        super().__init__(message)
        self.source = source  # "run", "study", or the id of the operation whose budget it is


class OutOfCredit(AscientistError):
    """The provider's account is empty. The work is paused, and can be resumed as it is."""


class BadReply(AscientistError):
    """The model gave no usable reply."""


class Infeasible(AscientistError):
    """The idea cannot be tested with what the sandbox has."""

    def __init__(self, message: str, missing: str = "") -> None:
        super().__init__(message)
        self.missing = missing


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown name: the nearest known one, or all of them."""
    names = list(known)
    # A slip of the finger comes first, then a name that was cut short: "acc" is nearer to "mcc" than to "accuracy".
    longer = [each for each in names if len(name) >= 3 and each.startswith(name)]
    if close := (
        get_close_matches(name, names, n=1, cutoff=0.8)
        or sorted(longer, key=len)
        or get_close_matches(name, names, n=1)
    ):
        return f'did you mean "{close[0]}"?'
    return f"choose from: {', '.join(names)}." if names else "none is defined."


def explain(error: Exception) -> str:
    """Any error as a sentence for the user."""
    if isinstance(error, AscientistError):
        return str(error)
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror or error}. Check the path, its permissions and the disk's room."
    return f"This is a bug in ascientist ({type(error).__name__}: {error}). Please report it."


def code_of(error: Exception) -> str:
    """The kind of any error, for a program."""
    if isinstance(error, AscientistError):
        return error.code
    return "file_error" if isinstance(error, OSError) else "bug"
