"""The first process of a container or of bubblewrap. It is sent as text, and needs the standard library alone.

Code inside can neither signal nor trace the first process, and when that ends, the kernel ends all others. So this is
what holds the host's standard input, and what watches the limits.
"""

import ctypes
import json
import os
import resource
import select
import signal
import struct
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

EVERY_SECONDS = 0.05
_PR_SET_DUMPABLE, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 4, 22, 2
_FIRST_TO_GO = b"1000\n"  # a rehearsal's oom_score_adj
_CGROUP_EVENTS = ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")


def read(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError:  # the process has ended
        return b""


def total(text: bytes, *names: bytes) -> int:
    return sum(int(line.split()[1]) for line in text.splitlines() if line.startswith(names))


def passed_limit(limits: dict[str, Any]) -> str | None:
    folders = [os.statvfs(folder) for folder in limits["folders"]]
    stored = sum((folder.f_blocks - folder.f_bfree) * folder.f_frsize for folder in folders) // 1024
    stored += sum(folder.f_files - folder.f_ffree for folder in folders)  # an empty file takes a kilobyte too
    if stored >= limits["disk_mb"] * 1024:
        return "disk_full"
    processes = {path.name: read(f"{path}/status") for path in Path("/proc").glob("[0-9]*")}
    if sum(total(status, b"Threads:") for status in processes.values()) >= limits["processes"]:
        return "too_many_processes"
    room = limits["memory_mb"] * 1024 - stored
    held = {pid: total(status, b"RssAnon:", b"RssShmem:") for pid, status in processes.items()}
    if sum(held.values()) > room:  # forks share most of that, which is slower to find out
        held = {pid: total(read(f"/proc/{pid}/smaps_rollup"), b"Pss_Anon:", b"Pss_Shmem:") or held[pid] for pid in held}
    room -= sum(held.values())
    for pid in sorted(held, key=held.__getitem__, reverse=True):
        if room < 0 and read(f"/proc/{pid}/oom_score_adj") == _FIRST_TO_GO:
            with suppress(OSError):
                os.kill(int(pid), signal.SIGKILL)
            room += held[pid]
    return "out_of_memory" if room < 0 else None


def end(reason: str | None) -> NoReturn:
    with suppress(OSError):
        os.kill(-1, signal.SIGKILL)  # every other process of this PID namespace
    if reason:
        threading.Timer(5, os._exit, [0]).start()
        os.write(1, b"\n" + json.dumps({"event": "limit", "ending": reason}).encode() + b"\n")
    os._exit(0)


def relay(pipe: int) -> None:
    with suppress(OSError), os.fdopen(pipe, "wb") as child:
        while data := os.read(0, 65536):
            child.write(data)
            child.flush()


def has_ended(child: int) -> bool:
    """Also reaps the orphans."""
    while ended := os.waitpid(-1, os.WNOHANG)[0]:
        if ended == child:
            return True
    return False


def filter_system_calls(rules: bytes) -> None:
    code = ctypes.create_string_buffer(rules)
    program = struct.pack("HP", len(rules) // 8, ctypes.addressof(code))
    if ctypes.CDLL(None, use_errno=True).prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), program, 0, 0):
        raise OSError(ctypes.get_errno(), "System calls cannot be filtered")


def start(program: str) -> int:
    prctl = ctypes.CDLL(None).prctl
    prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    source, pipe = os.pipe()
    if (child := os.fork()) == 0:
        os.dup2(source, 0)
        prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0)
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("500")
        os.execv(sys.executable, [sys.executable, "-c", program])
    os.close(source)
    threading.Thread(target=relay, args=[pipe], daemon=True).start()
    return child


def main(program: str, limits: dict[str, Any]) -> None:
    if os.getpid() != 1:
        sys.exit("The sandbox has no PID namespace of its own.")
    if user := limits.get("user"):
        for folder in limits["folders"]:
            Path(folder).chmod(0o1777)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    if most := limits.get("most_tasks"):
        with suppress(ValueError):  # the user's own limit is lower
            resource.setrlimit(resource.RLIMIT_NPROC, (most, most))
    if rules := limits.get("filter"):
        filter_system_calls(bytes.fromhex(rules))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    child, deadline = start(program), time.monotonic() + limits["seconds"]
    host = select.poll()
    host.register(0, select.POLLRDHUP)
    while not has_ended(child):
        began = time.thread_time()
        if reason := passed_limit(limits) or (time.monotonic() > deadline and "timeout"):
            end(reason)
        if host.poll(1000 * max(EVERY_SECONDS, 2 * (time.thread_time() - began))):
            end(None)
    end("out_of_memory" if any(total(read(path), b"oom_kill ") for path in _CGROUP_EVENTS) else None)


if __name__ == "__main__":
    try:
        main(sys.argv[1], json.loads(sys.argv[2]))
    except Exception as error:
        sys.exit(f"The sandbox's first process failed: {error!r}")
