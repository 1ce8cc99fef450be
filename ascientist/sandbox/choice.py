"""Which back end runs the code. Nothing falls back to `local` unless the rule here allows it."""

import os
from collections.abc import Callable

from ascientist.records.plans.resources import Machine
from ascientist.records.settings import Backend, SandboxSettings
from ascientist.sandbox.base import Sandbox, Tell, Unavailable
from ascientist.sandbox.bubblewrap import BubblewrapSandbox
from ascientist.sandbox.docker.backend import DockerSandbox
from ascientist.sandbox.environments import packages
from ascientist.sandbox.local import LocalSandbox

KINDS: dict[Backend, Callable[[SandboxSettings], Sandbox]] = {
    "docker": DockerSandbox,
    "bubblewrap": BubblewrapSandbox,
    "local": LocalSandbox,
}


def on_binder() -> bool:
    return any(os.environ.get(name) for name in ("BINDER_LAUNCH_HOST", "BINDER_SERVICE_HOST", "BINDER_REPO_URL"))


def choose(settings: SandboxSettings, *, shipped_code: bool = False, prepare: Tell | None = None) -> Sandbox:
    """Docker, or else bubblewrap; `local` on request, on Binder, or for the code that ships in this package.

    With `prepare`, it is ready to run code. Raises Unavailable, with the ways to get one, where there is none.
    """
    names: list[Backend] = ["docker"] if settings.image else ["docker", "bubblewrap"]
    if settings.backend or on_binder():
        names = [settings.backend or "local"]
    elif shipped_code:
        names.append("local")
    reasons = []
    for name in names:
        try:
            sandbox = KINDS[name](settings)
            if name != names[-1] and shipped_code and not sandbox.versions():
                continue  # nobody should wait for a pull and a build to see the demo
            if prepare:
                sandbox.prepare(prepare)
            return sandbox
        except Unavailable as error:
            reasons.append(str(error))
    raise Unavailable(
        f"There is no sandbox to run the code in. {' '.join(reasons)} "
        "To run code that you trust with no isolation, set ASCIENTIST_SANDBOX=local."
    )


def expected_machine(settings: SandboxSettings, *, shipped_code: bool = False) -> Machine:
    """What the sandbox has. Ideas and plans need none, so without one this is what it will have."""
    try:
        return choose(settings, shipped_code=shipped_code).machine()
    except Unavailable:
        here = LocalSandbox(settings).machine()
        return packages.machine(settings, here.cores, here.memory_mb, {})
