"""Where a model is served, and with which key."""

import os
from dataclasses import dataclass

from ascientist.errors import InputError
from ascientist.records.settings import Endpoint, is_web_address


@dataclass(frozen=True)
class Server:
    provider: str  # openai, anthropic, or an endpoint's name
    address: str | None  # None for the provider's own
    address_setting: str  # where the user sets that
    key_variable: str | None

    @classmethod
    def from_environment(cls, provider: str) -> "Server":
        """The provider's own variables, as its SDK names them."""
        setting = f"{provider.upper()}_BASE_URL"
        address = os.environ.get(setting, "").strip()
        if address and not is_web_address(address):
            raise InputError(f"{setting} must start with http:// or https://, as in http://localhost:11434/v1.")
        return cls(provider, address or None, setting, f"{provider.upper()}_API_KEY")

    @classmethod
    def from_endpoint(cls, name: str, endpoint: Endpoint) -> "Server":
        """Raises InputError where the endpoint names a key that is not set."""
        # Anthropic's SDK adds the /v1 that OpenAI's expects in the address.
        address = endpoint.address.rstrip("/").removesuffix("/v1") if endpoint.api == "anthropic" else endpoint.address
        server = cls(name, address, f"the address of {name} under [endpoints]", endpoint.key_variable)
        if server.key_variable and not server.key:
            raise server.missing_key(f"The endpoint {name}")
        return server

    @property
    def key(self) -> str:
        key = os.environ.get(self.key_variable, "").strip() if self.key_variable else ""
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{self.key_variable} holds a character that no key has. Paste the key again.")
        return key

    @property
    def key_advice(self) -> str:
        if self.key_variable:
            return f"Check {self.key_variable}."
        return f"Give {self.provider} a key_variable under [endpoints] in study.toml."

    def missing_key(self, who: str) -> InputError:
        variable = self.key_variable
        return InputError(f"{who} needs an API key, and {variable} is not set. Run `export {variable}=...` first.")

    def safe_to_store(self, text: str) -> str:
        """The server's text without the key, and without half characters, which JSON can spell and no file holds."""
        text = text.encode(errors="replace").decode()
        return text.replace(self.key, "***") if len(self.key) >= 12 else text  # a short key may be an ordinary word
