"""What a person declares about a table. The reader settles the rest."""

from dataclasses import dataclass, replace
from typing import Any

from ascientist.lab.decoding import checked_encoding

NO_SEPARATOR = "\x1f"  # for a table of one column: a character that no text has
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "none": NO_SEPARATOR}


class TableError(ValueError):
    """A table cannot be read. The message names the cause and the fix."""

    def about(self, name: object) -> str:
        """The message, after the file's name."""
        message = str(self)
        return f"{name} line {message[5:]}" if message.startswith("Line ") else f"{name}: {message}"


class TableInDoubt(TableError):
    """Only the researcher can say how a table is meant."""


@dataclass(frozen=True)
class Options:
    """Each is None unless it was declared."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header: int | None = None  # its line, or 0 where there is none
    skip: list[int] | None = None  # the lines to leave out; with a 0 among them, no others that might be data
    decimal: str | None = None
    gaps: list[str] | None = None  # all the words that stand for a missing value
    text: list[str] | None = None  # the columns that stay as they are written

    def checked(self) -> "Options":
        """With one spelling for each value. Raises ValueError for one that cannot be meant."""
        separator = _SEPARATORS.get(self.separator or "", self.separator)
        if separator is not None and (len(separator) != 1 or separator in '"\r\n' or not separator.isascii()):
            raise TableError("The separator is one character such as ; or one of the words tab, space and none.")
        if self.decimal not in (None, ".", ","):
            raise TableError(f'The decimal mark is "." or ",", not "{self.decimal}".')
        if any(type(line) is not int or line < 0 for line in [self.header or 0, *(self.skip or [])]):
            raise TableError("--header and --skip take the number of a line, counted from 1, or 0 for none.")
        encoding = None if self.encoding is None else checked_encoding(self.encoding)
        return replace(self, encoding=encoding, separator=separator)

    @property
    def keeps_other_rows(self) -> bool:
        """Whether rows that look like units, totals or notes were declared to be data."""
        return 0 in (self.skip or ())

    def declared(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def __str__(self) -> str:
        return ", ".join(f"{name} {value!r}" for name, value in self.declared().items()) or "none"

    def after_an_edit(self) -> "Options":
        """Without the lines to skip, which may now be other rows."""
        return replace(self, skip=[0] if self.keeps_other_rows else None)

    def over(self, earlier: "Options") -> "Options":
        """These, and the earlier ones where these say nothing."""
        return replace(earlier, **self.declared())
