"""Seeded faults in one run that a model writes, repairs and takes to its full stage, with trials that call a model.

The command is a real process. It reports each time that it is about to use the database or to put a file in place,
and a fault strikes at one of those moments, drawn by the seed, or a little later. After a fault that ends the
command, the study may be moved or copied, and `resume` is given until the work is done.
"""

import json
import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil

from ascientist import Study
from tests import scripted
from tests.answering import REFUSALS, AnsweringServer
from tests.samples import add_experiment, configure
from tests.served import ASKING, ASKING_PLAN

OUTAGES = ("429", "500", "dropped reply")
_ENDS = ("kernel", "runner", "container")
_STOPS = ("coordinator", "Ctrl-C", "full disk")
KINDS = {
    "local": (*_STOPS, *_STOPS, "coordinator", "empty account", *OUTAGES, "kernel", "kernel", "runner"),
    "docker": (*_STOPS, *_STOPS, "empty account", "429", "500", "container", "container", "container"),
    "cluster": (*_STOPS, "coordinator", "dropped reply", "kernel", "worker", "worker", "cut off", "cut off"),
}
FASTER = 200  # an outage's ten minutes, and the waits in it, are this much shorter
PLAN = ASKING_PLAN.replace("trials: 6", "trials: 5").replace("trials: 12", "trials: 10")
# The log gets a line when a trial's last arm ends, but not for a rehearsal or for the audit's reruns.
_LOGGED = """\
import contextlib, time
from ascientist.lab import rehearsal

def ended(trial):
    if type(trial) is lab.Trial and trial._off and not rehearsal.rehearsing():
        time.sleep(0.3)
        with contextlib.suppress(OSError), open({log!r}, "a") as log:
            print(trial.seed, file=log)

@lab.condition
def hinted(trial):
    score = float(trial.ask(hint(question(trial))))
    ended(trial)
    return {{"score": score}}"""


@dataclass
class Case:
    results: dict = field(default_factory=dict)
    struck: list[str] = field(default_factory=list)
    moments: int = 0
    commands: int = 0
    trials_again: int = 0  # that had ended, but had not reached the study
    calls_again: int = 0  # that the server had answered, but whose reply had not reached the study
    log: str = ""


def can_mount():
    command = ["unshare", "--mount", "mount", "-t", "tmpfs", "none", "/mnt"]
    return bool(shutil.which("unshare")) and not subprocess.call(command, stderr=subprocess.PIPE)


def draw(seed, kinds, moments):
    """The kinds in some order, each with the number of moments before it and its delay in seconds.

    Three ends of a sandbox never come close together: that is, by design, taken for the code's own crash.
    """
    chance, order = random.Random(seed), []
    while not order or any(sum(kind in _ENDS for kind in order[n : n + 7]) > 2 for n in range(len(order))):
        order = chance.sample(kinds, len(kinds))
    delays = [chance.choice([0, 0, chance.random(), chance.random() / 20]) for _ in order]
    return [
        (kind, chance.randint(1, 2 * moments // len(order)), delay) for kind, delay in zip(order, delays, strict=True)
    ]


def play(folder, faults=(), seed=0, sandbox="local", network=None, faster=FASTER):
    """`folder` is new. With a network, it lies in the folder that its workers cannot see."""
    folder.mkdir(parents=True)
    log = (network.folder if network else folder) / f"{folder.name}-trials.log"
    cells = [*ASKING[:2], ASKING[2].partition("@lab.condition\ndef hinted")[0], _LOGGED.format(log=str(log))]

    def reflect(prompt):
        return scripted.patch(1, cells[0]) if "\n1 / 0" in prompt and "score: mean" not in prompt else scripted.accept()

    with (
        AnsweringServer(Code=lambda _: scripted.code([f"{cells[0]}\n1 / 0", *cells[1:]]), Reflection=reflect) as server,
        _small_disk(folder / "disk", any(fault[0] == "full disk" for fault in faults)),
    ):
        study = Study(folder / "disk" / "study", quiet=True).init()
        configure(study, "[sandbox]\ncores = 1\n[cluster]\nshare_seconds = 1\nsilence_seconds = 8\n")
        add_experiment(study, None, PLAN)
        player = _Player(study.folder, list(faults), random.Random(seed), server, network, faster)
        case = player.finish({**server.variables, "ASCIENTIST_SANDBOX": sandbox})
        case.results = results(Study(player.study))
    ended = Counter(log.read_text().split() if log.exists() else [])
    case.trials_again, case.calls_again = (sum(each.values()) - len(each) for each in (ended, server.served))
    case.results["trials logged"] = len(ended)
    return case


def results(study):
    """All that must be the same with faults as without."""
    (run,) = study.status()
    folder = study.folder / "runs" / run.id
    found = run.model_dump(
        include={"status", "reason", "stage", "verdict", "confirmed", "claims", "flags", "model_usage"}
    )
    found["attempts"] = [(attempt.iteration, attempt.stage, attempt.problem) for attempt in run.attempts]
    found["files"] = sorted(study_file.relative_to(folder).as_posix() for study_file in folder.rglob("*.*"))
    found["rows"] = {path.name: path.read_text() for path in folder.glob("*.csv")}
    found["recordings"] = {
        path.name: [json.loads(line) | {"seconds": 0} for line in path.read_text().splitlines()]
        for path in folder.glob("*-calls.jsonl")
    }
    found["paid"] = sorted(
        (call.step.task, call.step.iteration, call.key or "") for call in study.calls() if call.reply
    )
    return found | {"opinion": bool(run.opinion), "report": run.report, "cost": run.cost_usd}


@contextmanager
def _small_disk(folder, wanted):
    folder.mkdir()
    if wanted:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "none", folder], check=True)
    try:
        yield
    finally:
        if wanted:
            subprocess.run(["umount", "--lazy", folder], check=True)


class _Player:
    def __init__(self, study, faults, chance, server, network, faster):
        self.study, self._faults, self._chance, self._server, self._network = study, faults, chance, server, network
        self._case, self._faster, self._filler = Case(), faster, study.parent / "filler"
        self._since, self._due, self._containers, self._timers = 0, None, [], []

    def finish(self, variables):
        context, log, case = multiprocessing.get_context("forkserver"), self.study.parent.parent / "log.txt", self._case
        context.set_forkserver_preload(
            [
                "ascientist.cli",
                "ascientist.workflow.runs.command",
                "ascientist.models.providers.openai",
                "genai_prices",
                "scipy.stats",
            ]
        )
        there = ["--scheduler", self._network.address] if self._network else []
        while case.commands <= len(case.struck) + 3:
            # A command that was killed before it had written anything has left nothing to resume.
            begun = Study(self.study).operations() or Study(self.study).status()
            arguments = [*(["resume"] if begun else ["run", "exp-1", "--stage", "full"]), "--study", str(self.study)]
            self._line, theirs = context.Pipe()
            self._command = context.Process(
                target=_command, args=([*arguments, *there], variables, theirs, log, self._faster)
            )
            self._command.start()
            theirs.close()
            case.commands += 1
            try:
                self._attend()
            finally:
                self._command.kill()
                self._command.join()
            self._filler.unlink(missing_ok=True)
            if self._server.trouble == "empty account":
                self._server.fail(None, 0)
            if self._command.exitcode == 0 or [run.status for run in Study(self.study).status()] == ["failed"]:
                break
            self._relocate()
        for timer in self._timers:
            timer.join()
        case.log = log.read_text()
        return case

    def _attend(self):
        armed = None  # an outage counts once a request has met it
        while self._command.is_alive():
            news = None
            with suppress(EOFError, OSError):
                news = self._line.recv() if self._line.poll(0.02) else None
            if news and news != "moment":
                self._containers.append(news)
            self._case.moments += bool(news)
            self._since += bool(news)
            if self._faults and self._since >= self._faults[0][1]:
                kind, _, delay = self._faults[0]
                self._due = self._due or time.monotonic() + delay
                if kind in (*OUTAGES, *REFUSALS) and armed is None:
                    armed = self._server.refused
                    self._server.fail(kind, 600 / self._faster)
                if (
                    self._server.refused > armed
                    if armed is not None
                    else time.monotonic() >= self._due and self._strike(kind)
                ):
                    self._case.struck.append(self._faults.pop(0)[0])
                    self._since, self._due, armed = 0, None, None
            if news:
                with suppress(OSError):
                    self._line.send(None)

    def _strike(self, kind):
        """Whether there was anything to strike."""
        network = self._network
        busy = network.busy() if network else []
        if kind in ("coordinator", "Ctrl-C"):
            with suppress(ProcessLookupError):
                os.kill(self._command.pid, signal.SIGKILL if kind == "coordinator" else signal.SIGINT)
        elif kind == "full disk":
            with suppress(OSError), self._filler.open("ab", buffering=0) as filler:
                while filler.write(bytes(2**20)):
                    pass
        elif kind == "container":
            return any(
                not subprocess.run(["docker", "kill", id], capture_output=True).returncode
                for id in self._containers[-1:]
            )
        elif kind in ("kernel", "runner"):
            with suppress(psutil.Error, IndexError, AttributeError):
                runners = psutil.Process(network.workers[busy[0]].pid if network else self._command.pid).children()
                # A runner has threads, unlike a process that only keeps its libraries imported between repairs.
                kernels = [each for each in runners[-1].children(recursive=True) if each.parent().num_threads() > 2]
                (runners[-1] if kind == "runner" else kernels[0]).kill()
                return True
            return False
        elif not busy:
            return False
        else:
            if kind == "worker":
                network.lose(busy[0])
                network.add_worker()
            else:
                network.link(busy[0], "down")
                self._timers.append(threading.Timer(self._chance.choice([3, 12]), network.link, [busy[0], "up"]))
                self._timers[-1].start()
        return True

    def _relocate(self):
        target = self.study.with_name(f"study {self._case.commands}")
        match self._chance.choice(["stay", "move", "copy"]):
            case "move":
                self.study = self.study.rename(target)
            case "copy":
                original, self.study = self.study, shutil.copytree(self.study, target)
                shutil.rmtree(original)


def _command(arguments, variables, line, log, faster):
    from ascientist.cli import main
    from ascientist.models import meter, outages
    from ascientist.sandbox.docker.backend import DockerProcess

    os.environ.update(variables)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT), stream)
    print("$ ascientist", *arguments, flush=True)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for module in (meter, outages):
        vars(module).update(
            {name: value / faster for name, value in vars(module).items() if name.endswith("WAIT_SECONDS")}
        )
    turn, start = threading.Lock(), DockerProcess.__init__

    def report(news):
        with turn:
            line.send(news)
            line.recv()

    def started(process, container):
        start(process, container)
        report(container.id)

    DockerProcess.__init__ = started
    sys.addaudithook(lambda event, _: report("moment") if event in ("sqlite3.connect", "os.rename") else None)
    main(arguments)
