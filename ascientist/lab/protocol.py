"""What the host, the runner and the kernel say to each other, and the names on which they agree.

The host sends one line of JSON, `[job, files]`. The job has the time limit and the number of model calls that may wait
at once. The files are the notebook, the modules beside it, the source of `lab`, and any finished trials and
checkpoints. The sandbox then prints one JSON object on each line. Standard error is only a log. By its key `event`:

- `progress`, with `done` and `total`: how far the trials are.
- `ask`, with `number` and `question`: the host answers with the line `NUMBER JSON`, in any order.
- `kept`, with `name` and `content` in base64: a checkpoint, curves or logs, which the host stores at once.
- `file`, with the same: an output at the end, such as the executed notebook or a CSV file of trials.
- `end`, with `ending`: `finished`, `timeout` or `kernel_died`.
- `limit`, with `ending`: `timeout`, `out_of_memory`, `disk_full` or `too_many_processes`. It comes from
  sandbox/keeper.py, which watches the runner.
- `ready`: the sandbox is empty again, and takes another `[job, files]`. It comes from standby.py.

The kernel passes a question to the runner over a local socket (host_channel.py). On the host,
experiments/notebooks/handover.py tells most kinds apart, by a key:

- `request`, with its seed, order and condition: a model call. models/gateway.py answers `{reply, sent}`. An error
  there ends the stage, so that no code can catch it.
- `finished` (seeds), with `seconds` and `content`: trials for the host to store, which it never opens. The answer is
  `{enough}`, and true ends the notebook, so that the rest can go to a cluster.
- `dependent`: the trials that the kernel was given depend on each other. The host starts again with none.
- `holder`, which is `start`, `rows`, `take` or `finish`: designs/holder.py gives the number of trials, gives the rows
  that a trial may see, takes predictions, and scores them. The host writes such a stage's files itself.
- `tuning`, which is `next`, `scored` or `failed`: experiments/tuning/search.py gives the values to try next.
- `race`, which is `next`, `ran` or `failed`: experiments/improving/calls.py gives a search's next edits and trial.
"""

import hashlib
import json
from typing import Any

# The closing record is in an output's metadata, which nbval does not compare: versions differ between machines.
CLOSING_KEY = "ascientist"
TRIALS_CELL = "trials"
NOTEBOOK_FILE = "notebook.ipynb"
LEDGER_FILE = "ledger.json"  # the trials that are finished already, and the share of them that is wanted
PROGRESS_FILE = "progress"
FAILED_TRIAL_FILE = "failed-trial.json"  # which trial ended the stage, if one did
# Set by the runner alone. Without it the harness writes no file, so Run All cannot replace a stored result.
OUTPUT_VARIABLE = "ASCIENTIST_LAB_OUTPUT"
# Where the kernel reaches the runner, which passes model calls on to the host, and how many may wait at once.
GATEWAY_VARIABLE = "ASCIENTIST_LAB_GATEWAY"
CONCURRENCY_VARIABLE = "ASCIENTIST_LAB_CONCURRENCY"
CORES_VARIABLE = "ASCIENTIST_LAB_CORES"
# JSON: the path of each data set. The harness notes each one that is used as a file in the output folder.
DATA_VARIABLE = "ASCIENTIST_LAB_DATA"
USED_SUFFIX = ".used"
KEPT_SUFFIX = ".kept"  # of an output that the host gets while the notebook runs, such as a checkpoint
KEPT_LOGS = f"logs{KEPT_SUFFIX}"  # what the trials printed and drew
MAX_LOG_BYTES = 12_000_000
CARRIED_FILE = "carried.json"  # which files came from the experiment's folder, and where its data lay
REPOSITORY_FOLDER = "repository"  # beside a notebook: the frozen files on which its commands run
SECONDS_METRIC = "seconds"  # a command's time by the clock, unless it gives a metric of this name itself
DATA_FOLDER = "datasets"
# The data sets' records: beside a sandbox's harness, in a study's data folder, and in a bundle.
DATA_RECORDS_FILE = "ascientist/datasets.json"
DATA_RECORDS_FOLDER = ".about"
BUNDLE_RECORD_FILE = "run.json"
FILES_DATASET = "design-files"  # the files of a design's column of paths, as a sandbox has them
ITEM_COLUMN = "item"
ORIGIN_COLUMN = "origin"  # of a forecast's rows: the first time that it forecasts
MAX_TRIALS = 100_000
# What follows a reply that did not fit its schema. Stored recordings need these words as they are.
ASKING_AGAIN = "That reply cannot be used: {}. Send the whole JSON again, corrected."


def trials_file(stage: str) -> str:
    return f"{stage}-trials.csv"


def knockout_file(stage: str, mechanism: str) -> str:
    return f"{stage}-without-{mechanism}.csv"


def predictions_file(stage: str) -> str:
    return f"{stage}-predictions.npz"


def answers_file(stage: str) -> str:
    return f"{stage}-predictions.jsonl"


def rows_file(stage: str) -> str:
    return f"{stage}-rows.json"


def calls_file(stage: str) -> str:
    return f"{stage}-calls.jsonl"


def logs_file(stage: str) -> str:
    return f"{stage}-logs.jsonl"


def as_repeated(reply: str) -> str:
    """A reply as it stands in the request that asks again."""
    return reply.strip() or "(nothing)"


def call_key(request: dict[str, Any], seed: int, order: int) -> str:
    """What a trial's call is recorded under. Stored recordings are played by it, so it must never change."""
    return hashlib.sha256(json.dumps([request, seed, order], sort_keys=True).encode()).hexdigest()
