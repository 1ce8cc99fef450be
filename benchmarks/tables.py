"""The time and peak memory to add and to read a large table, beside those of plain pandas.

    python benchmarks/tables.py [MEGABYTES]

Each figure is of a process of its own. The tables are made up, of 300 MB unless a size is given.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Each with the options that plain pandas needs for it.
TABLES = {
    "plain.csv": "read_csv({!r})",
    "german.csv": "read_csv({!r}, sep=';', decimal=',', skiprows=2, encoding='cp1252')",
    "money.csv": "read_csv({!r}, thousands=',')",
    "wide.csv": "read_csv({!r})",
    "lines.jsonl": "read_json({!r}, lines=True)",
}


def write(path: Path, megabytes: int) -> None:
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(0)
    rows, columns = (50, 20_000) if path.name == "wide.csv" else (100_000, 8)
    block = pd.DataFrame(rng.normal(100, 50, (rows, columns)).round(4)).add_prefix("x")
    block["kind"] = rng.choice(["None", "oak", "elm tree"], rows)
    if path.name == "money.csv":
        block = block.map(lambda cell: f"{cell * 100:,.2f}" if isinstance(cell, float) else cell)
    dialect = {"sep": ";", "decimal": ","} if path.name == "german.csv" else {}
    with path.open("w", encoding="cp1252" if dialect else "utf-8") as file:
        if path.suffix == ".jsonl":
            text = block.to_json(orient="records", lines=True)
        else:
            file.write("A title\n\n" if dialect else "")
            block[:0].to_csv(file, index=False, **dialect)
            text = block.to_csv(index=False, header=False, **dialect)
        for _ in range(max(1, round(megabytes * 1e6 / len(text)))):
            file.write(text)
        if dialect:
            block[:1].assign(kind="Eiche aus Köln").to_csv(file, index=False, header=False, **dialect)


def measure(label: str, folder: Path, *arguments: str) -> None:
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0, arguments
    print(f"{label:26} {time.monotonic() - started:6.1f} s {used.ru_maxrss / 1024:6.0f} MB", flush=True)


def main(megabytes: str = "300") -> None:
    for name, call in TABLES.items():
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            # In another process, since a child starts with its parent's peak memory.
            subprocess.run([sys.executable, __file__, megabytes, str(folder / name)], check=True)
            measure(f"{name}, pandas", folder, "-c", f"import pandas; pandas.{call.format(name)}")
            measure(f"{name}, data add", folder, "-m", "ascientist", "data", "add", name, "--study", "study")
            table = f"from ascientist import lab; lab.table({name!r})"
            measure(f"{name}, lab.table", folder / "study", "-c", table)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        write(Path(sys.argv[2]), int(sys.argv[1]))
    else:
        main(*sys.argv[1:])
