"""One topic of ARC-Bench from idea to report, by the model that ASCIENTIST_MODEL names. It never sees the rubric.

python -m benchmarks.topic ML03.yaml FOLDER
"""

import argparse
import re
from pathlib import Path

import yaml

from ascientist import Study


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("topic", type=Path)
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    topic = yaml.safe_load(given.topic.read_text())
    design = yaml.safe_dump(topic["experiment_design"], sort_keys=False, allow_unicode=True, width=200)
    study = Study(given.folder).init()
    if not study.ideas():
        for name in re.findall(r"sklearn\.datasets\.load_(\w+)", design):
            study.add_data(f"sklearn:{name}")
        hypotheses = "\n".join(f"{each['id']}: {each['statement']}" for each in topic["hypotheses"])
        study.add_idea(hypotheses, name=topic["title"], description=f"{topic['synthesis']}\n{design}")
    batch = study.batch([study.ideas()[0].id], stage="full")
    for run in batch.runs:
        print(run.id, run.outcome(), run.reason or "", f"{run.iterations} iterations", *run.flags, sep="\n")
    print(*batch.problems, sep="\n")


if __name__ == "__main__":
    main()
