"""Explores one of DiscoveryBench's sets with its questions, using the model that is set.

    python -m benchmarks.discoverybench SET STUDY

The model gets the first question on each published answer, and the columns' descriptions. The answers are printed
below the digest, for a reader to compare. ASCIENTIST_TEST_DATA names the folder that has data/discoverybench.
"""

import json
import os
import sys
from functools import reduce
from pathlib import Path

import pandas as pd

from ascientist import Study
from ascientist.cli.table_output import digest_lines


def folders() -> dict[str, Path]:
    root = Path(os.environ["ASCIENTIST_TEST_DATA"], "data", "discoverybench")
    return {folder.name: folder for folder in sorted(root.iterdir())}


def table_of(folder: Path) -> pd.DataFrame:
    """A set of several tables is joined on the columns that they share, since `explore` takes one."""
    tables = [*map(pd.read_csv, sorted(folder.glob("*.csv"))), *map(pd.read_stata, sorted(folder.glob("*.dta")))]
    return reduce(pd.merge, tables)


def codebook_of(tasks: list[dict]) -> str:
    lines = [task["domain_knowledge"] for task in tasks]
    for dataset in (dataset for task in tasks for dataset in task["datasets"]):
        lines.append(dataset["description"])
        lines += [f"{column['name']}: {column['description']}" for column in dataset["columns"]["raw"]]
    return "\n".join(dict.fromkeys(filter(None, lines)))


def main(name: str, where: str) -> None:
    folder, study = folders()[name], Study(where).init()
    tasks = [json.loads(path.read_bytes()) for path in sorted(folder.glob("metadata_*.json"))]
    asked = [task["queries"][0][0] for task in tasks]
    data, codebook = study.folder / f"{name}.csv", study.folder / "codebook.txt"
    table_of(folder).to_csv(data, index=False)
    codebook.write_text(codebook_of(tasks), "utf-8")
    question = " ".join(query["question"] for query in asked)
    explored = study.explore(data, question=question, codebook=codebook, agreed=True)
    print("\n".join(digest_lines(study, explored.digest)))
    print("\nPublished", *(f"  {query['true_hypothesis']}" for query in asked), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
