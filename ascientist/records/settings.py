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
    default: str | None = None
    ideator: str | None = None
    planner: str | None = None
    builder: str | None = None
    effort: dict[Role, Effort] = Field(default_factory=dict)
    max_output_tokens: PositiveInt = 25_000
    paper_characters: PositiveInt = 40_000
    attempts: PositiveInt = 3
    experiment: list[str] = Field(default_factory=list)
    embedding: list[str] = Field(default_factory=list)
    trial_output_tokens: PositiveInt = 2000
    outage_seconds: NonNegativeFloat = 1800
    concurrency: int = Field(default=16, ge=1, le=64)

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

    address: str
    key_variable: str | None = Field(default=None, description="the environment variable that holds its key")
    api: Literal["openai", "anthropic"] = "openai"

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

    input: NonNegativeFloat
    output: NonNegativeFloat


class Limits(Record):
    study_usd: NonNegativeFloat = 25
    run_usd: NonNegativeFloat = 5
    study_tokens: NonNegativeInt = 2_000_000
    run_tokens: NonNegativeInt = 300_000
    study_calls: NonNegativeInt = 100_000
    run_calls: NonNegativeInt = 10_000
    iterations: PositiveInt = 8
    build_seconds: PositiveFloat = 3600
    mini_pilot_seconds: PositiveFloat = 90
    pilot_seconds: PositiveFloat = 600
    full_seconds: PositiveFloat = 3600

    def seconds(self, stage: StageName) -> float:
        return float(getattr(self, f"{stage}_seconds"))


class SandboxSettings(Record):
    backend: Backend | None = None
    image: str | None = None
    cores: PositiveInt = 2
    memory_mb: int = Field(default=4096, ge=256)
    disk_mb: int = Field(default=1024, ge=16)
    processes: int = Field(default=256, ge=64)
    gpu: bool = False
    network: bool = False
    packages: list[str] = Field(default_factory=list)
    programs: list[Program] = Field(default_factory=list)


class ClusterSettings(Record):
    scheduler: str | None = None
    runs: PositiveInt | None = None
    share_seconds: PositiveFloat = 15
    silence_seconds: float = Field(default=60, ge=1)


class AgentSettings(Record):
    may_open_sealed_rows: bool = Field(default=False, description="true approves all of a coding agent's requests")


class Settings(Record):
    seed: NonNegativeInt | None = Field(default=None, description="set, full stages have the same seeds every time")
    models: ModelSettings = Field(default_factory=ModelSettings)
    endpoints: dict[str, Endpoint] = Field(default_factory=dict)
    prices: dict[str, Price] = Field(default_factory=dict)
    limits: Limits = Field(default_factory=Limits)
    sandbox: SandboxSettings = Field(default_factory=SandboxSettings)
    cluster: ClusterSettings = Field(default_factory=ClusterSettings)
    agents: AgentSettings = Field(default_factory=AgentSettings)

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
