"""Reading and writing study.toml and the approved packages, and the environment variables that override them."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import ValidationError

from ascientist.errors import InputError, suggest
from ascientist.records import suggested_models
from ascientist.records.base import faults
from ascientist.records.settings import BACKENDS, Endpoint, SandboxSettings, Settings
from ascientist.store import files, toml_text
from ascientist.text import decoding, read_pasted

APPROVED_FILE = "approved-packages.txt"
_DEFAULT = Settings()
TEMPLATE = f"""\
# The study's settings. API keys come from the environment and never belong here.

# For teaching and tests: a full stage's seeds then follow from this, and are not drawn when it is approved.
# seed = 1

[models]
# provider:name, where provider is openai, anthropic, local or an endpoint. ASCIENTIST_MODEL overrides the default.
# default = "{suggested_models.ANTHROPIC}"
# A role (ideator, planner or builder) can have its own:
# builder = "{suggested_models.OPENAI}"
# How hard a role thinks, from none to max; the model's default if left out:
# effort = {{ ideator = "low", planner = "high" }}
# The models that an experiment's trials may call; the default if left out:
# experiment = ["{suggested_models.CHEAP}", "{suggested_models.LOCAL}"]

[endpoints]
# Further servers. A model of this one is written ollama:NAME. Add key_variable = "MY_KEY" if it needs a key.
# ollama = {{ address = "http://localhost:11434/v1" }}

[prices]
# US dollars for a million tokens, for a model whose price is not known:
# "openai:my-model" = {{ input = 0.5, output = 2.0 }}

[limits]
study_usd = {_DEFAULT.limits.study_usd}
run_usd = {_DEFAULT.limits.run_usd}
# A model with no known price is held to these instead:
study_tokens = {_DEFAULT.limits.study_tokens:_}
run_tokens = {_DEFAULT.limits.run_tokens:_}
# Model calls, whatever they cost:
study_calls = {_DEFAULT.limits.study_calls:_}
run_calls = {_DEFAULT.limits.run_calls:_}
# Versions of the code that the builder may try, and its time for them all:
iterations = {_DEFAULT.limits.iterations}
build_seconds = {_DEFAULT.limits.build_seconds}
# One execution of each stage:
mini_pilot_seconds = {_DEFAULT.limits.mini_pilot_seconds}
pilot_seconds = {_DEFAULT.limits.pilot_seconds}
full_seconds = {_DEFAULT.limits.full_seconds}

[sandbox]
cores = {_DEFAULT.sandbox.cores}
memory_mb = {_DEFAULT.sandbox.memory_mb}
disk_mb = {_DEFAULT.sandbox.disk_mb}
processes = {_DEFAULT.sandbox.processes}
gpu = false
network = false
# Beside numpy, pandas, scipy, scikit-learn and plotly:
packages = []
# image = "python:3.12-slim"

[agents]
# A coding agent waits for your approval before it opens sealed rows, unless this is true.
may_open_sealed_rows = false

[cluster]
# A Dask scheduler for the runs. ASCIENTIST_SCHEDULER and --scheduler override it.
# scheduler = "tcp://host:8786"
"""


def load_settings(path: Path) -> Settings:
    """The file's settings, or the defaults where there is no file, under the environment's."""
    settings = _from_file(path) if path.exists() else Settings()
    settings.models.default = os.environ.get("ASCIENTIST_MODEL") or settings.models.default
    settings.cluster.scheduler = os.environ.get("ASCIENTIST_SCHEDULER", "").strip() or settings.cluster.scheduler
    settings.sandbox.packages += _approved(path.parent)
    sandbox_from_environment(settings.sandbox)
    return settings


def _from_file(path: Path) -> Settings:
    text = _read(path)
    try:
        return Settings.model_validate(toml_text.parse(text, path))
    except ValidationError as error:
        found = [f"{path} line {toml_text.line_of(text, where)}: {what}" for where, what in faults(error)[:10]]
        raise InputError("\n".join(found)) from error


def save_model(path: Path, model: str, endpoints: Mapping[str, Endpoint] | None = None) -> None:
    """Sets the default model, and these endpoints. The file's other settings and its comments stay."""
    text = _read(path)
    if _from_file(path).models.default is None:  # the template's example would be a second default once uncommented
        example = re.escape(f'default = "{suggested_models.ANTHROPIC}"')
        text = re.sub(rf"(?m)^(\[models\]\n(?:#.*\n)*?)# ({example})$", r"\1\2", text, count=1)
    text = toml_text.with_value(text, "models", "default", model)
    for name, endpoint in (endpoints or {}).items():
        text = toml_text.with_value(text, "endpoints", name, endpoint.model_dump(exclude_defaults=True))
    files.write(path, text)


def sandbox_from_environment(sandbox: SandboxSettings) -> SandboxSettings:
    sandbox.image = os.environ.get("ASCIENTIST_IMAGE") or sandbox.image
    if name := os.environ.get("ASCIENTIST_SANDBOX", "").strip().lower():
        sandbox.backend = next((backend for backend in BACKENDS if backend == name), None)
        if sandbox.backend is None:
            raise InputError(f'ASCIENTIST_SANDBOX is "{name}"; {suggest(name, BACKENDS)}')
    return sandbox


def _approved(study: Path) -> list[str]:
    text = _read(study / APPROVED_FILE) if (study / APPROVED_FILE).exists() else ""
    return [name for line in text.split("\n") if (name := line.partition("#")[0].strip())]


def approve(study: Path, requirements: Sequence[str]) -> None:
    """Adds to the packages that every sandbox of the study has."""
    path = study / APPROVED_FILE
    earlier = _approved(study)
    text = _read(path).rstrip() if path.exists() else "# Every sandbox of this study has these packages."
    new = [name for name in dict.fromkeys(map(str.strip, requirements)) if name not in earlier]
    files.write(path, "\n".join([text, *new, ""]))


def _read(path: Path) -> str:
    with decoding():  # a command's --encoding is for the files that it was given
        return read_pasted(path)
