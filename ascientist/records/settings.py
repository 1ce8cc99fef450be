"""The keys of study.toml, with their defaults."""

import re
from typing import Literal, get_args
from urllib.parse import urlsplit

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from ascientist.errors import suggest
from ascientist.records.base import Record
from ascientist.records.plans.plan import StageName
from ascientist.records.suggested_models import EMBEDDERS
from ascientist.records.work.call import Effort

Role = Literal["ideator", "planner", "builder"]
Backend = Literal["docker", "bubblewrap", "local"]
BACKENDS: tuple[Backend, ...] = get_args(Backend)
Program = Literal["java", "graphviz", "wordnet"]
PROGRAMS: tuple[Program, ...] = get_args(Program)
PROVIDERS = ("openai", "anthropic", "local")


class ModelSettings(Record):
    default: str | None = Field(default=None, description="The model, as `provider:name`.")
    ideator: str | None = Field(default=None, description="Another model for ideas.")
    planner: str | None = Field(default=None, description="Another for plans, opinions, methods, papers and reviews.")
    builder: str | None = Field(default=None, description="Another for code.")
    effort: dict[Role, Effort] = Field(
        default_factory=dict,
        description="How hard a model thinks: `none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`. One "
        "word, or one for each role.",
    )
    max_output_tokens: PositiveInt = Field(
        default=25_000, description="Room for a task's thinking and answer together."
    )
    paper_characters: PositiveInt = Field(default=40_000, description="A longer paper is shortened for the model.")
    attempts: PositiveInt = Field(default=3, description="Tries to get a valid reply.")
    experiment: list[str] = Field(
        default_factory=list, description="Models that `trial.ask` may name, its default first; otherwise `default`."
    )
    embedding: list[str] = Field(
        default_factory=list, description="The same for `trial.embed`; otherwise the provider's own, if any."
    )
    trial_output_tokens: PositiveInt = Field(default=2000, description="The default `max_tokens` of `trial.ask`.")
    outage_seconds: NonNegativeFloat = Field(
        default=1800, description="How long to wait for a provider before pausing."
    )
    concurrency: int = Field(default=16, ge=1, le=64, description="Trials that may call a model at once, up to 64.")

    @field_validator("experiment", "embedding", mode="before")
    @classmethod
    def _one_is_a_list(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @field_validator("effort", mode="before")
    @classmethod
    def _one_is_for_all_roles(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if value not in get_args(Effort):
            raise ValueError(f'there is no effort "{value}"; {suggest(value, get_args(Effort))}'.rstrip(".?"))
        return dict.fromkeys(get_args(Role), value)

    def of(self, role: Role) -> str | None:
        return getattr(self, role) or self.default

    def reviewing_role(self) -> Role:
        """Whose model reads a run's code: the planner's where there is one, since the builder's wrote the code."""
        return "planner" if self.of("planner") else "builder"

    def for_trials(self) -> list[str]:
        """The models that `trial.ask` may name. It gets the first where it names none."""
        if self.experiment:
            return self.experiment
        return [self.default] if self.default else []

    def for_embedding(self) -> list[str]:
        if self.embedding:
            return self.embedding
        providers = [model.partition(":")[0].strip().lower() for model in self.for_trials()]
        return [EMBEDDERS[name] for name in providers if name in EMBEDDERS][:1]


def is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and text.isprintable()
    except ValueError:
        return False


class Endpoint(Record):
    """A server of models. Its name takes a provider's place in a model's name."""

    address: str = Field(description="The server's URL.")
    key_variable: str | None = Field(default=None, description="The environment variable with its key.")
    api: Literal["openai", "anthropic"] = Field(default="openai", description="The protocol: `openai` or `anthropic`.")

    @model_validator(mode="before")
    @classmethod
    def _is_a_table(cls, values: object) -> object:
        if isinstance(values, str):
            raise ValueError('write it as { address = "http://localhost:11434/v1" }')
        return values

    @field_validator("address")
    @classmethod
    def _is_on_the_web(cls, address: str) -> str:
        if not is_web_address(address.strip()):
            raise ValueError("write it with http:// or https://, as in http://localhost:11434/v1")
        if "?" in address:
            raise ValueError("leave out the ? and what follows it; Azure's address ends in /openai/v1")
        return address.strip()

    @field_validator("key_variable")
    @classmethod
    def _is_not_the_key(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError("give the name of the variable that holds the key, such as GEMINI_API_KEY, not the key")
        return name


class Price(Record):
    """US dollars for a million tokens."""

    input: NonNegativeFloat = Field(description="For the prompt.")
    output: NonNegativeFloat = Field(description="For the reply.")


class Limits(Record):
    study_usd: NonNegativeFloat = Field(
        default=25, description="The most that all model calls may cost, in US dollars."
    )
    run_usd: NonNegativeFloat = Field(default=5, description="The same for one run.")
    study_tokens: NonNegativeInt = Field(
        default=2_000_000, description="Replaces `study_usd` for models with no known price."
    )
    run_tokens: NonNegativeInt = Field(default=300_000, description="Replaces `run_usd` for those.")
    study_calls: NonNegativeInt = Field(default=100_000, description="The most model calls, whatever they cost.")
    run_calls: NonNegativeInt = Field(default=10_000, description="The same for one run.")
    iterations: PositiveInt = Field(default=8, description="Versions of the code that the builder may try.")
    build_seconds: PositiveFloat = Field(default=3600, description="The builder's time for them all.")
    mini_pilot_seconds: PositiveFloat = Field(default=90, description="Time for one mini pilot.")
    pilot_seconds: PositiveFloat = Field(default=600, description="Time for one pilot, with its audit.")
    full_seconds: PositiveFloat = Field(default=3600, description="Time for one full stage, and again for tuning.")

    def seconds(self, stage: StageName) -> float:
        return float(getattr(self, f"{stage}_seconds"))


class SandboxSettings(Record):
    backend: Backend | None = Field(
        default=None,
        description="`docker`, `bubblewrap`, or `local`, which does not isolate. Otherwise the first of the two "
        "others that works.",
    )
    image: str | None = Field(default=None, description="Docker's base image, with Python 3.11 or later on glibc.")
    cores: PositiveInt = Field(default=2, description="Processor cores.")
    memory_mb: int = Field(default=4096, ge=256, description="Memory, written files included.")
    disk_mb: int = Field(default=1024, ge=16, description="Room for written files.")
    processes: int = Field(default=256, ge=64, description="The most processes and threads.")
    gpu: bool = Field(default=False, description="Whether code can use the GPUs.")
    network: bool = Field(default=False, description="Whether code can reach the network.")
    packages: list[str] = Field(default_factory=list, description="Packages for every experiment.")
    programs: list[Program] = Field(
        default_factory=list, description="Any of `java`, `graphviz` and `wordnet`, for every experiment."
    )


class ClusterSettings(Record):
    scheduler: str | None = Field(default=None, description="A Dask scheduler's address, or its `.json` file.")
    runs: PositiveInt | None = Field(
        default=None, description="Runs at once; otherwise twice the workers' threads, from 2 to 64."
    )
    share_seconds: PositiveFloat = Field(
        default=15, description="The least work of a stage that is worth another worker."
    )
    silence_seconds: float = Field(default=60, ge=1, description="A worker that is silent this long is given up.")


class AgentSettings(Record):
    may_open_sealed_rows: bool = Field(
        default=False, description="Lets a coding agent open sealed rows without your approval."
    )


class Settings(Record):
    seed: NonNegativeInt | None = Field(
        default=None, description="Fixes the full stages' seeds, for teaching and tests."
    )
    models: ModelSettings = Field(default_factory=ModelSettings, description="Which models are called, and how.")
    endpoints: dict[str, Endpoint] = Field(
        default_factory=dict, description="A server of models, which are then written `NAME:model`."
    )
    prices: dict[str, Price] = Field(
        default_factory=dict, description="A model's price, in US dollars for a million tokens."
    )
    limits: Limits = Field(default_factory=Limits, description="Where spending and work stop.")
    sandbox: SandboxSettings = Field(default_factory=SandboxSettings, description="What an experiment's code gets.")
    cluster: ClusterSettings = Field(default_factory=ClusterSettings, description="How work is shared among machines.")
    agents: AgentSettings = Field(default_factory=AgentSettings, description="What coding agents may do.")

    @field_validator("endpoints")
    @classmethod
    def _have_names_of_their_own(cls, endpoints: dict[str, Endpoint]) -> dict[str, Endpoint]:
        for name in endpoints:
            if name in (*PROVIDERS, "recording"):
                raise ValueError(f'"{name}" is a provider already; give the endpoint another name')
            if not re.fullmatch(r"[a-z0-9_-]+", name):
                raise ValueError(f'"{name}" cannot name an endpoint; use small letters, digits and hyphens')
        return endpoints

    def endpoint_of(self, model: str) -> Endpoint | None:
        return self.endpoints.get(model.partition(":")[0].strip().lower())
