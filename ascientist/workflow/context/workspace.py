"""What one command works with: the study, its settings as they stand, its models and its sandbox."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, get_args
from urllib.parse import urlsplit

from ascientist.models.scope import Scope
from ascientist.records.plans.resources import Machine, Resources
from ascientist.records.runs.run import RESEARCHER
from ascientist.records.settings import Program, Role, SandboxSettings, Settings
from ascientist.store.folder import SETTINGS_FILE, Store, create_study, is_study
from ascientist.store.settings import load_settings
from ascientist.workflow.context.active_operation import current_operation, outermost_operation
from ascientist.workflow.context.people import acting_agent
from ascientist.workflow.context.progress import Progress

if TYPE_CHECKING:  # imported where they are used, so that `status` and `ideas list` start quickly
    from ascientist.cluster.connection import Cluster
    from ascientist.models.agent import Agent
    from ascientist.models.gateway import Live
    from ascientist.models.outages import Outages
    from ascientist.models.provider import Provider
    from ascientist.sandbox.base import Sandbox


class Workspace:
    def __init__(self, folder: Path, quiet: bool = False) -> None:
        self.folder = folder
        self.progress = Progress(self._spent, quiet)
        if job := outermost_operation():
            self.progress.listeners.append(job.hear)
        self.cluster: Cluster | None = None
        self.runs_a_bundle = False  # whose code is a stranger's, whatever model the settings name
        self._providers: dict[str | None, Provider] = {}
        self._keys_named: set[str] = set()

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.folder / SETTINGS_FILE)

    @cached_property
    def store(self) -> Store:
        """An operation's own, so that its record can be written in one transaction with the work."""
        operation = current_operation(self.folder)
        return operation.store if operation else Store(self.folder)

    @cached_property
    def outages(self) -> "Outages":
        from ascientist.models.outages import Outages

        return Outages(self.settings.models.outage_seconds, self.progress.notice)

    @property
    def scope(self) -> Scope | None:
        """The operation that model calls are now made for."""
        operation = current_operation(self.folder)
        return operation.scope if operation else None

    @contextmanager
    def on(self, scheduler: object) -> Iterator["Workspace"]:
        """Its sandboxes are then on the Dask cluster of this address or client, or of the settings if they name one."""
        if not (scheduler := scheduler or self.settings.cluster.scheduler):
            yield self
            return
        from ascientist.cluster.connection import Cluster

        with closing(Cluster(scheduler, self.settings.cluster, self.progress.step)) as self.cluster:
            yield self

    def start_study(self) -> Store:
        """The store, in a new study if the folder is none yet."""
        if not is_study(self.folder):
            create_study(self.folder)
            self.progress.notice(f"Started a new study in {self.folder}")
        return self.store

    def provider(self, role: Role) -> "Provider":
        """Raises InputError, before anything is spent, where the role has no model or no key."""
        return self.connect(self.settings.models.of(role))

    @property
    def plays_recording(self) -> bool:
        """Whether all its code is the recording's or the researcher's own: no live model is set, or has built a run."""
        from ascientist.models.providers import recording

        if any(self.settings.models.of(role) != recording.MODEL for role in get_args(Role)):
            return False
        runs = self.store.runs.all() if is_study(self.folder) else []
        return all(run.author in (RESEARCHER, recording.LABEL) for run in runs)

    @property
    def _code_is_trusted(self) -> bool:
        """Whether it may run with no isolation where there is no engine. An agent's code or a bundle's never may."""
        if acting_agent() or self.runs_a_bundle or not self.plays_recording:
            return False
        return not (is_study(self.folder) and any(each.agent for each in self.store.experiments.all()))

    def connect(self, model: str | None) -> "Provider":
        from ascientist.models import budget
        from ascientist.models.providers import choice
        from ascientist.models.providers.recording import Player

        if model not in self._providers:
            self._providers[model] = provider = choice.connect(model, self.settings.endpoints)
            self.say_where_the_key_goes(provider.label)
            if isinstance(provider, Player):
                self.progress.notice(
                    f"No model is called: its replies are played from a recording ({provider.origin}), which cannot "
                    "follow new comments or edits. The notebooks really run, and every number is computed here."
                )
            elif budget.cost(provider.label, 1, 1, self.settings) is None:
                self.progress.notice(
                    f"{provider.label} has no known price, so its tokens are counted and limited instead. "
                    f"To count dollars, give its price under [prices] in {SETTINGS_FILE}."
                )
        return self._providers[model]

    def say_where_the_key_goes(self, model: str) -> None:
        """A study.toml may be someone else's, so where it sends a key is said before that happens."""
        endpoint = self.settings.endpoint_of(model)
        if endpoint and endpoint.key_variable and model not in self._keys_named:
            self._keys_named.add(model)
            host = urlsplit(endpoint.address).hostname
            self.progress.notice(f"{model} is at {host}, which is sent the key in {endpoint.key_variable}.")

    def connect_trials(self) -> None:
        """Raises InputError, before anything is spent, where the trials have no model or no key."""
        self.connect(next(iter(self.settings.models.for_trials()), None))
        for model in self.settings.models.for_trials():
            if model.lower().startswith("local:"):  # its download must not count against a stage's time
                from ascientist.models.providers.local import LocalProvider

                if isinstance(provider := self.connect(model), LocalProvider):
                    provider.load(self.progress.step)

    @contextmanager
    def any_store(self) -> Iterator[Store]:
        """The study's store or, outside a study, a temporary one: calls are held to limits all the same."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            yield self.store if is_study(self.folder) else Workspace(Path(scratch), quiet=True).start_study()

    def connect_all_roles(self) -> None:
        """For unattended work, which must not find a key missing half way."""
        for role in get_args(Role):
            self.provider(role)

    def live(self, run: str) -> "Live":
        """What the trials of a run call models with."""
        from ascientist.models.gateway import Live

        return Live(self.settings, self.store.calls, run, self.connect, self.outages, self.scope)

    def agent(self, role: Role, run: str | None = None) -> "Agent":
        from ascientist.models.agent import Agent
        from ascientist.models.prompts import Prompts

        return Agent(
            self.provider(role),
            Prompts(self.folder),
            self.store.calls,
            self.settings,
            self.progress.step,
            run,
            self.outages,
            effort=self.settings.models.effort.get(role),
            scope=self.scope,
        )

    def prepare_sandbox(self) -> None:
        """Raises InputError, before anything is spent, where no back end can start."""
        _ = self.sandbox

    @cached_property
    def sandbox(self) -> "Sandbox":
        """The sandbox, ready to run code."""
        from ascientist.sandbox.choice import choose

        if self.cluster:
            sandbox = self._prepared(self.settings.sandbox, None)
        else:
            sandbox = choose(self.settings.sandbox, shipped_code=self._code_is_trusted, prepare=self.progress.step)
        self.progress.notice(f"Notebooks run in {sandbox.describe()}.")
        return sandbox

    def sandbox_with(
        self, packages: Sequence[str], prefer: Mapping[str, str] | None = None, programs: Sequence[Program] = ()
    ) -> "Sandbox":
        """A sandbox of the same kind that has these packages and programs too."""
        settings = self.sandbox.settings
        wanted = {
            "packages": list(dict.fromkeys([*settings.packages, *packages])),
            "programs": list(dict.fromkeys([*settings.programs, *programs])),
        }
        if wanted == settings.model_dump(include=set(wanted)):
            return self.sandbox
        return self._prepared(settings.model_copy(update=wanted), prefer)

    def _prepared(self, settings: SandboxSettings, prefer: Mapping[str, str] | None) -> "Sandbox":
        from ascientist.sandbox.choice import KINDS

        sandbox: Sandbox
        if self.cluster:
            from ascientist.cluster.remote import RemoteSandbox

            sandbox = RemoteSandbox(self.cluster, settings)
        else:
            sandbox = KINDS[self.sandbox.name](settings)
        sandbox.prepare(self.progress.step, prefer)
        return sandbox

    def resources(self, machine: Machine | None = None) -> Resources:
        from ascientist.experiments.codeblocks.library import load_codeblocks
        from ascientist.sandbox.choice import expected_machine
        from ascientist.sandbox.environments.allowed import ALLOWED
        from ascientist.workflow.context.datasets import datasets

        machine = machine or (self.sandbox.machine() if self.cluster else None)
        return Resources(
            machine=machine or expected_machine(self.settings.sandbox, shipped_code=self._code_is_trusted),
            limits=self.settings.limits,
            codeblocks=load_codeblocks(self.folder),
            data=[item for item in datasets(self.folder) if not item.carried],
            models=self.settings.models.for_trials(),
            embedders=self.settings.models.for_embedding(),
            installable=list(ALLOWED),
        )

    def _spent(self) -> str:
        """The whole study's spending, briefly."""
        if not is_study(self.folder):
            return "$0.00"
        usage = self.store.calls.usage()
        if usage.cost_usd is None:
            return f"{usage.input_tokens + usage.output_tokens:,} tokens"
        return f"${usage.cost_usd:.2f}"
