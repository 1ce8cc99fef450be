"""Choosing a study's model from the workbench. Its name and address go to study.toml, and its key to no file."""

import os
from itertools import count
from urllib.parse import urlsplit

from pydantic import ValidationError

from ascientist.errors import InputError, suggest
from ascientist.models.providers import recording
from ascientist.records.base import faults
from ascientist.records.settings import PROVIDERS, Endpoint, Settings
from ascientist.records.suggested_models import ANTHROPIC, OPENAI
from ascientist.store.folder import SETTINGS_FILE
from ascientist.store.settings import save_model
from ascientist.workflow.context.workspace import Workspace

_KEYS = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}


def use_model(workspace: Workspace, model: str, key: str, address: str) -> None:
    """Makes this the default model. The key goes into this process's environment, which its jobs inherit."""
    settings, key, address = workspace.settings, key.strip(), address.strip()
    provider, name = _parts(model)
    if not name:
        raise InputError(f"Write the model as provider:name, such as {ANTHROPIC} or {OPENAI}.")
    if (key and key in model) or name.startswith("sk-"):
        raise InputError("That looks like a key in the model's name, which is saved. Put the key in its own field.")
    known = [*PROVIDERS, *settings.endpoints]
    if provider not in known and f"{provider}:{name}" != recording.MODEL:
        raise InputError(
            f'There is no provider "{provider}"; {suggest(provider, known)} '
            f"For a server of your own, write openai:{name} and give its address."
        )
    endpoints = {}
    if address:
        if provider != "openai":
            raise InputError(f"The address is for a model that is written openai:NAME. Leave it empty for {model}.")
        provider, endpoint = _endpoint_at(settings, address, has_key=bool(key))
        endpoints[provider] = settings.endpoints[provider] = endpoint
    model = f"{provider}:{name}"
    variable = _key_variable(settings, model)
    if key and not variable:
        raise InputError(f"{model} takes no key. Name the model that it is for, such as {ANTHROPIC}.")
    save_model(workspace.folder / SETTINGS_FILE, model, endpoints)
    if key and variable:
        os.environ[variable] = key
    if os.environ.get("ASCIENTIST_MODEL"):  # which would override the file
        os.environ["ASCIENTIST_MODEL"] = model


def missing_key(settings: Settings, model: str) -> str | None:
    """The environment variable that this model needs for its key, if it is not set."""
    variable = _key_variable(settings, model)
    if variable is None:
        return None
    provider, _ = _parts(model)
    # A server behind OPENAI_BASE_URL may need no key, and Anthropic also takes a token.
    stand_in = {"openai": "OPENAI_BASE_URL", "anthropic": "ANTHROPIC_AUTH_TOKEN"}.get(provider, variable)
    return None if any(os.environ.get(name, "").strip() for name in (variable, stand_in)) else variable


def _parts(model: str) -> tuple[str, str]:
    provider, _, name = model.partition(":")
    return provider.strip().lower(), name.strip()


def _key_variable(settings: Settings, model: str) -> str | None:
    endpoint = settings.endpoint_of(model)
    return endpoint.key_variable if endpoint else _KEYS.get(_parts(model)[0])


def _endpoint_at(settings: Settings, address: str, *, has_key: bool) -> tuple[str, Endpoint]:
    """The study's endpoint at this address, or a new one, with its name."""
    try:
        new = Endpoint(address=address)
    except ValidationError as error:
        raise InputError(f"The server's address cannot be used. {faults(error)[0][1]}") from error
    if "@" in urlsplit(address).netloc:
        raise InputError("The address is saved, so it cannot hold a name or password. Put the key in its own field.")
    names = ("server" if number == 1 else f"server-{number}" for number in count(1))
    free = next(name for name in names if name not in settings.endpoints)
    same = (pair for pair in settings.endpoints.items() if (pair[1].address, pair[1].api) == (new.address, new.api))
    name, endpoint = next(same, (free, new))
    if has_key and not endpoint.key_variable:
        endpoint.key_variable = f"ASCIENTIST_{name.upper().replace('-', '_')}_KEY"
    return name, endpoint
