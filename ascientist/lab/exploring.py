"""In the sandbox, sets the scene for a cell that explores a finding's rows, or a table's."""

import base64
import io
import json
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

TRIALS_FILE = "trials.json"
# Beside a table's or a figure's usual forms, a short one for the run's record.
BRIEF_TYPE = "application/vnd.ascientist.brief+json"
MOST_ROWS = 30
MOST_COLUMNS = 12
MOST_PICTURE_BYTES = 40_000
_PICTURE_WIDTHS = (900, 700, 500)


def frame_text(frame: "pd.DataFrame") -> str:
    """Writes a table with its types, for a sandbox that has no pyarrow."""
    columns = []
    for name, column in frame.items():
        values = column.astype(object).where(column.notna(), None).tolist()
        columns.append([name, str(column.dtype), values])
    return json.dumps(columns)


def read_frame(text: str) -> "pd.DataFrame":
    import pandas as pd

    columns = json.loads(text)
    # Text is left to pandas, whose type for it depends on the version.
    return pd.DataFrame(
        {name: pd.Series(values, dtype=None if dtype == "str" else dtype) for name, dtype, values in columns}
    )


def start(shell: Any) -> "pd.DataFrame":
    """Returns a finding's rows."""
    show_in_brief(shell)
    return read_frame(Path(TRIALS_FILE).read_text("utf-8"))


def show_in_brief(shell: Any) -> None:
    """Has the kernel give tables and figures in brief too."""
    import pandas as pd

    formatter = shell.display_formatter.mimebundle_formatter
    formatter.for_type(pd.DataFrame, _brief_table)
    formatter.for_type(pd.Series, lambda series: _brief_table(series.to_frame(name=_series_name(series))))
    formatter.for_type_by_name("matplotlib.figure", "Figure", _brief_figure)


def _series_name(series: "pd.Series[Any]") -> Any:
    return "value" if series.name is None else series.name


def _brief_table(frame: "pd.DataFrame") -> dict[str, Any]:
    import pandas as pd

    shown = frame.iloc[:MOST_ROWS, :MOST_COLUMNS]
    columns = [_label(name) for name in shown.columns]
    rows = [[_cell(value) for value in row] for row in shown.astype(object).to_numpy().tolist()]
    only_counts_rows = frame.index.names == [None] and frame.index.equals(pd.RangeIndex(len(frame)))
    if not only_counts_rows:
        columns = [*("" if name is None else str(name) for name in shown.index.names), *columns]
        labels = shown.index.tolist() if shown.index.nlevels > 1 else [(label,) for label in shown.index]
        rows = [[*map(_cell, label), *row] for label, row in zip(labels, rows, strict=True)]
    return {BRIEF_TYPE: {"columns": columns, "rows": rows, "shape": list(frame.shape)}}


def _label(name: Any) -> str:
    return " ".join(map(_cell, name)).strip() if isinstance(name, tuple) else _cell(name)


def _cell(value: Any) -> str:
    if isinstance(value, Real) and not isinstance(value, Integral):
        size = abs(float(value))
        return f"{float(value):.0f}" if 1e5 <= size < 1e15 else f"{float(value):.5g}"
    return str(value)


def _brief_figure(figure: Any) -> dict[str, Any]:
    """Draws it with few colours, and as large as fits."""
    from PIL import Image

    for width in _PICTURE_WIDTHS:
        drawn, packed = io.BytesIO(), io.BytesIO()
        dpi = min(100.0, width / figure.get_figwidth())
        figure.savefig(drawn, format="png", dpi=dpi, bbox_inches="tight", facecolor="white")
        picture = Image.open(drawn).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE)
        picture.save(packed, "png", optimize=True)
        if packed.tell() <= MOST_PICTURE_BYTES:
            return {BRIEF_TYPE: {"png": base64.b64encode(packed.getvalue()).decode()}}
    return {}
