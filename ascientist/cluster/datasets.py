"""Carries data sets to a worker, which keeps each under its digest."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ascientist.cluster.channel import Channel
from ascientist.errors import AscientistError
from ascientist.sandbox.base import MountedData
from ascientist.sandbox.environments import sites
from ascientist.store.datasets import digest_of, files_of, open_to_all
from ascientist.text import MEGABYTE


def send(channel: Channel, item: MountedData) -> None:
    for path in files_of(item.path):
        name = path.relative_to(item.path.parent).as_posix()
        with path.open("rb") as file:
            channel.send("part", [name, file.read(MEGABYTE)])
            while part := file.read(MEGABYTE):
                channel.send("part", [name, part])
    channel.send("whole")


def fetch(channel: Channel, wanted: Sequence[Sequence[str]]) -> list[MountedData]:
    """Fetches the data sets that this worker lacks, and returns them all.

    `wanted` has the name, the file's or folder's own name, and the digest of each.
    """
    cache = sites.cache().with_name("datasets")
    found = []
    for name, entry, digest in wanted:
        item = MountedData(name, cache / digest / entry, digest)
        found.append(item)
        with sites.lock(f"data-{digest}"):  # another task may be fetching it
            if not item.path.exists():
                channel.send("wanted", name)
                _receive(channel, item)
    return found


def _receive(channel: Channel, item: MountedData) -> None:
    folder = item.path.parent
    folder.mkdir(parents=True, exist_ok=True)
    for left in folder.glob(".partial-*"):  # by a worker that was killed
        shutil.rmtree(left, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as scratch:
        entry = Path(scratch, item.path.name)
        while True:
            kind, content = channel.expect()
            if kind != "part":
                break
            name, part = content
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            with Path(scratch, name).open("ab") as file:
                file.write(part)
        if digest_of(entry) != item.digest:
            raise AscientistError(f"The data set {item.name} changed while it was sent. Resume the run.")
        open_to_all(entry)
        entry.rename(item.path)
