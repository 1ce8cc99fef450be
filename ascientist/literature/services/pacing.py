"""When a host may next be asked. Its limits are on the user, so all their studies and processes share these files."""

import hashlib
from contextlib import suppress
from pathlib import Path
from time import sleep, time

from filelock import FileLock

from ascientist.literature.network import user_cache
from ascientist.literature.services.host import Host
from ascientist.store import files


def wait_for_turn(host: Host) -> None:
    clock = _file(host.name)
    try:
        with FileLock(clock.with_suffix(".lock")):
            with suppress(FileNotFoundError, ValueError):
                sleep(min(host.interval, max(0, float(clock.read_bytes()) + host.interval - time())))
            clock.write_text(str(time()), "ascii")
    except OSError:  # a home that cannot be written to
        sleep(host.interval)


def pause(host: Host, until: float) -> None:
    """Notes that the host is not to be asked before that time."""
    with suppress(OSError):
        files.write(_pause_file(host), str(until))


def paused_until(host: Host) -> float | None:
    with suppress(OSError, ValueError):
        until = float(_pause_file(host).read_bytes())
        if until > time():
            return until
    return None


def _pause_file(host: Host) -> Path:
    # Each key has an allowance of its own, so setting one ends the pause.
    return _file(f"{host.name}\n{host.quota}\n{host.secret}").with_suffix(".pause")


def _file(name: str) -> Path:
    return user_cache() / "services" / hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]
