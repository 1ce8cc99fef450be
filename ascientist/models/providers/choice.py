"""From a setting, provider:name, to a provider."""

from collections.abc import Mapping

from ascientist.errors import InputError, suggest
from ascientist.models.provider import Provider
from ascientist.models.providers import recording
from ascientist.models.server import Server
from ascientist.records.settings import PROVIDERS, Endpoint
from ascientist.records.suggested_models import ANTHROPIC, OPENAI
from ascientist.shipped import shipped


def connect(model: str | None, endpoints: Mapping[str, Endpoint] | None = None) -> Provider:
    """The model's provider. Raises InputError where no model is set, its provider is unknown or its key is missing."""
    if not model:
        raise InputError(
            f"No model is set. Set ASCIENTIST_MODEL=provider:name, such as {ANTHROPIC} or {OPENAI}, "
            "with that provider's key. `ascientist demo` needs neither, nor do a plan, code or rival that you write."
        )
    if model == recording.MODEL:
        return recording.Player(shipped("demo"))
    provider, _, name = model.partition(":")
    provider = provider.strip().lower()
    name = name.strip()
    if not name:
        raise InputError(f'The model "{model}" must be written provider:name, such as {OPENAI}.')
    endpoints = endpoints or {}
    endpoint = endpoints.get(provider)
    server = Server.from_endpoint(provider, endpoint) if endpoint else None
    match endpoint.api if endpoint else provider:  # each SDK takes a second to import
        case "openai":
            from ascientist.models.providers.openai import OpenAIProvider

            return OpenAIProvider(name, server=server) if server else OpenAIProvider(name)
        case "anthropic":
            from ascientist.models.providers.anthropic import AnthropicProvider

            return AnthropicProvider(name, server=server)
        case "local":
            from ascientist.models.providers.local import LocalProvider

            return LocalProvider(name)
    raise InputError(
        f'The model "{model}" has the unknown provider "{provider}"; {suggest(provider, [*PROVIDERS, *endpoints])} '
        "For another server, such as Ollama, give its address under [endpoints] in study.toml. "
        f"A model behind OPENAI_BASE_URL is written openai:{model}."
    )
