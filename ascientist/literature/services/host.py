"""What a service asks of those who call it: its pace, and how it wants to be told who calls."""

import os
from dataclasses import dataclass

EMAIL = "ASCIENTIST_EMAIL"


@dataclass(frozen=True)
class Key:
    """An API key, which goes in either a parameter or a header."""

    variables: tuple[str, ...]  # the first that is set counts
    parameter: str = ""
    header: str = ""
    prefix: str = ""
    without: str = ""  # what the service allows with no key

    @property
    def variable(self) -> str:
        """The variable that holds the key, or else the one to set."""
        return next((name for name in self.variables if os.environ.get(name, "").strip()), self.variables[0])

    def read(self) -> str:
        return os.environ.get(self.variable, "").strip()

    @property
    def advice(self) -> str:
        """What a user with no key can do about the limit."""
        if self.read():
            return ""
        return f"with no key it allows {self.without}, so set {self.variable}"


@dataclass(frozen=True, eq=False)
class Host:
    name: str
    interval: float  # seconds between requests
    key: Key | None = None
    email_parameter: str = ""
    throttle_status: int = 429  # a status that means "slow down" there, though nothing else in the reply says so
    quota: str = ""  # tells apart the allowances of one service, which run out separately

    @property
    def secret(self) -> str:
        return self.key.read() if self.key else ""

    def parameters(self) -> dict[str, str]:
        """The parameters that say who calls. They are kept out of the cache."""
        given = {self.email_parameter: os.environ.get(EMAIL, "").strip()}
        if self.key:
            given[self.key.parameter] = self.secret
        return {name: value for name, value in given.items() if name and value}

    def headers(self) -> dict[str, str]:
        if self.key and self.key.header and self.secret:
            return {self.key.header: self.key.prefix + self.secret}
        return {}
