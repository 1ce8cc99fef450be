"""One snapshot of a study for all its views in this kernel, kept fresh by a thread."""

import contextvars
import logging
import threading
import time
import weakref
from pathlib import Path
from typing import Protocol

from ascientist.errors import explain
from ascientist.records.work.snapshot import Snapshot
from ascientist.study import StudyCore

_SECONDS = 0.5


class Reader(Protocol):
    def _hear(self, changed: set[str]) -> None: ...


class Feed:
    def __init__(self, study: StudyCore) -> None:
        self._study = study
        self.now = Snapshot()
        self.problem = ""  # why the snapshot is out of date
        self.lock = threading.RLock()
        self._readers: weakref.WeakSet[Reader] = weakref.WeakSet()
        self._thread: threading.Thread | None = None

    def add(self, reader: Reader) -> None:
        with self.lock:
            self._readers.add(reader)
            if self._thread is None:
                # ipykernel 7.0 cannot send a widget's update without the context variables of a cell.
                in_cell = contextvars.copy_context().run
                self._thread = threading.Thread(
                    target=in_cell, args=[self._follow], name="ascientist-feed", daemon=True
                )
                self._thread.start()

    def remove(self, reader: Reader) -> None:
        with self.lock:
            self._readers.discard(reader)

    def refresh(self) -> None:
        with self.lock:
            try:
                changed = self._study._refresh(self.now)
                self.problem = self.now.problem
            except Exception as error:  # the views stay up, and say why they stand still
                changed = set()
                self.problem = explain(error)
            for reader in list(self._readers):
                try:
                    reader._hear(changed)
                except Exception:  # it cannot even show its problem, which must not stop the other views
                    logging.getLogger(__name__).exception("A view could not be updated. Run its cell again.")
                    self._readers.discard(reader)

    def _follow(self) -> None:
        while True:
            time.sleep(_SECONDS)
            with self.lock:
                if not self._readers:
                    self._thread = None
                    return
                self.refresh()


_feeds: weakref.WeakValueDictionary[Path, Feed] = weakref.WeakValueDictionary()


def feed_of(study: StudyCore) -> Feed:
    """The study's feed, up to date. An empty folder becomes a study, since the workbench is where one starts."""
    study.init()
    feed = _feeds.setdefault(study.folder, Feed(study))
    feed.refresh()
    return feed
