"""The part of a run's notebook that follows the trials: the intervals and the figures.

Stored notebooks import `CheckedRows` from here and call its methods, so those must keep working.
"""

from ascientist.reports.notebook.checked_rows import CheckedRows

__all__ = ["CheckedRows"]
