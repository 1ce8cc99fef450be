"""Two prompts on the first 200 questions of GSM8K, with a real small model. It needs the extra `local`.

python -m benchmarks.two_prompts gsm8k-test.jsonl FOLDER
"""

import argparse
from collections import Counter
from pathlib import Path

from ascientist import Study
from tests.samples import add_experiment, configure

PLAN = """\
version: 2
title: Does thinking step by step help a small model on GSM8K?
hypothesis: It does.
design: {kind: items, data: gsm200, answer: answer}
conditions:
  direct: asks for the number alone
  stepwise: asks to think step by step
metrics:
  accuracy: {score: accuracy}
uses_model: [direct, stepwise]
claims:
  - {test: difference, metric: accuracy, treatment: stepwise, baseline: direct, min_effect: 0.01}
stages: {mini_pilot: {trials: 2}, pilot: {trials: 8}, full: {trials: all}}
"""
CODE = """\
from ascientist import lab

def reply(trial, request, tokens):
    return trial.ask(f"{trial.item['question']}\\n{request}", temperature=0, max_tokens=tokens, allow_cut=True)

@lab.condition
def direct(trial):
    return reply(trial, "Give only the number.", 24)

@lab.condition
def stepwise(trial):
    return reply(trial, "Think step by step, briefly, and end with the number.", 96)
"""


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("questions", type=Path)
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    study = Study(given.folder / "study").init()
    configure(
        study,
        '[models]\nexperiment = "local:HuggingFaceTB/SmolLM2-135M-Instruct"\n'
        "[limits]\nmini_pilot_seconds = 600\nfull_seconds = 7200\n",
    )
    first = given.folder / "gsm200.jsonl"
    first.write_text("".join(given.questions.read_text().splitlines(keepends=True)[:200]))
    study.add_data(first)
    (run,) = study.run(add_experiment(study, [CODE], PLAN), stage="full").runs
    print(run.outcome(), run.reason or "", *(claim.figures() for claim in run.claims), *run.flags, sep="\n")
    calls = Counter(call.messages[-1].content for call in study.calls())
    print(f"{calls.total()} calls, of {len(calls)} different prompts")


if __name__ == "__main__":
    main()
