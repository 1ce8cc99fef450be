"""Lists of lines and names, for messages. A message about a data set holds none of its values."""

from collections.abc import Collection, Iterable

_MOST_NAMES = 6


def runs(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """The first and last of each run of numbers that follow each other."""
    found: list[tuple[int, int]] = []
    for number in sorted(set(numbers)):
        if found and found[-1][1] == number - 1:
            found[-1] = found[-1][0], number
        else:
            found.append((number, number))
    return found


def lines(numbers: Iterable[int], noun: str = "line") -> str:
    """Every one of them, as in "lines 1-3, 9"."""
    listed = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in runs(numbers))
    return f"{noun} {listed}" if listed.isdigit() else f"{noun}s {listed}"


def names(given: Collection[str]) -> str:
    """The first few, in quotes."""
    listed = ", ".join(f'"{" ".join(name.split())[:60]}"' for name in list(given)[:_MOST_NAMES])
    return f"{listed} and {len(given) - _MOST_NAMES:,} more" if len(given) > _MOST_NAMES else listed
