"""The options of the commands that read a table."""

import re
from typing import Annotated

from typer import Option

from ascientist.errors import InputError

_MOST_LINES = 1_000_000

Separator = Annotated[
    str | None, Option(metavar="MARK", help="What stands between cells: a character, or the word tab, space or none.")
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet that has the table.")]
Header = Annotated[
    int | None,
    Option(metavar="LINE", help="The number of the line with the columns' names, from 1, or 0 if there is none."),
]
Skip = Annotated[
    str | None,
    Option(
        metavar="LINES",
        help="Lines to leave out, such as 2,40-42. With a 0 among them, rows that look like units, totals "
        "or notes stay.",
    ),
]
Decimal = Annotated[
    str | None, Option(metavar=".|,", help="The decimal mark, for columns whose numbers do not show it.")
]


def lines(written: str | None) -> list[int] | None:
    if written is None:
        return None
    numbers: list[int] = []
    for part in written.split(","):
        found = re.fullmatch(r" *([0-9]{1,12})(?:-([0-9]{1,12}))? *", part)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not span or len(numbers) + len(span) > _MOST_LINES:
            raise InputError(f"--skip takes up to {_MOST_LINES:,} lines, written as 2,40-42, or 0 for none.")
        numbers += span
    return numbers
